//! The tree as it is saved: no caches, no padding.

use super::bayes::Bayes;
use super::grow::restride;
use super::{Link, Node, Split, Tally, Tree};
use crate::FuzzyHoeffdingParams;
use crate::partition::{Axis, Partition};
use serde::{Deserialize, Serialize};
use stream_core::support::ensure_state;
use stream_core::{Error, Shape};

/// More weight than any stream can supply, and little enough that its sums stay finite.
const HEAVIEST: f64 = 1e40;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTree {
    axes: Vec<Axis>,
    clamped: u64,
    nodes: Vec<SavedNode>,
    rows_since_upkeep: usize,
    mass: f64,
    refused: f64,
}

#[derive(Serialize, Deserialize)]
struct SavedNode {
    split: Option<Split>,
    class_weights: Vec<f64>,
    total: f64,
    tally: Option<SavedTally>,
}

#[derive(Serialize, Deserialize)]
struct SavedTally {
    /// For each class, its weight in each cell.
    table: Vec<f64>,
    count: f64,
    fresh: f64,
    settled: bool,
    bayes: Option<Box<Bayes>>,
}

impl From<Tree> for SavedTree {
    fn from(mut tree: Tree) -> Self {
        let nodes = std::mem::take(&mut tree.nodes);
        let save = |(place, Node { split, tally, .. }): (usize, Node)| {
            let (class_weights, total) = tree.weights(place);
            let tally = tally.is_kept().then(|| SavedTally {
                table: restride(&tally.table, tree.stride, tree.classes, tree.partition.cells),
                count: tally.count,
                fresh: tally.fresh,
                settled: tally.settled,
                bayes: tally.bayes,
            });
            SavedNode { split, class_weights: class_weights.to_vec(), total, tally }
        };
        let nodes = nodes.into_iter().enumerate().map(save).collect();
        let Tree { partition, rows_since_upkeep, mass, refused, .. } = tree;
        let Partition { axes, clamped, .. } = partition;
        Self { axes, clamped, nodes, rows_since_upkeep, mass, refused }
    }
}

fn are_weights<'a>(numbers: impl IntoIterator<Item = &'a f64>) -> bool {
    numbers.into_iter().all(|number| (0.0..=HEAVIEST).contains(number))
}

impl SavedTree {
    /// Checks the tree against the rest of a model and rebuilds it.
    pub(crate) fn restore(
        self,
        shape: &Shape,
        params: &FuzzyHoeffdingParams,
    ) -> Result<Tree, Error> {
        let Self { axes, clamped, nodes, rows_since_upkeep, mass, refused } = self;
        let classes = nodes.first().map_or(0, |root| root.class_weights.len());
        let sound = (1..=params.max_nodes).contains(&nodes.len())
            && classes <= shape.classes()
            && (classes > 0 || nodes.len() == 1)
            && rows_since_upkeep < u32::MAX as usize
            && are_weights([&mass]);
        ensure_state(sound, "the size of the tree is out of range")?;

        let mut tree = Tree::new(Partition::restore(axes, clamped, shape, params)?);
        (tree.rows_since_upkeep, tree.mass, tree.refused) = (rows_since_upkeep, mass, refused);
        (tree.classes, tree.nodes, tree.links, tree.weights) = (classes, vec![], vec![], vec![]);
        let numeric = (0..shape.features()).filter(|&f| shape.cardinality(f).is_none()).count();
        // Each node's parent and depth, filled in by that parent.
        let mut places = vec![None; nodes.len()];
        places[0] = Some((0, 0));
        for (place, node) in nodes.into_iter().enumerate() {
            let Some((parent, depth)) = places[place] else {
                return Err(Error::State("a node has no parent before it".to_owned()));
            };
            let sum: f64 = node.class_weights.iter().sum();
            let sound = node.class_weights.len() == classes
                && are_weights(node.class_weights.iter().chain([&node.total]))
                && sum <= 2.0 * node.total;
            ensure_state(sound, "a node's class weights are out of range")?;
            if let Some(split) = &node.split {
                let children = places.get_mut(split.children()).unwrap_or_default();
                let sound = split.fits(&tree.partition)
                    && !children.is_empty()
                    && children.iter().all(Option::is_none)
                    && depth < params.max_depth
                    && node.tally.is_none();
                ensure_state(sound, "a split does not fit its feature or its children")?;
                children.fill(Some((place as u32, depth + 1)));
            }
            let tally = node.tally.map(|tally| tally.restore(&tree, numeric)).transpose()?;
            tree.tallies += usize::from(tally.is_some());
            tree.links.push(Link::of(node.split.as_ref()));
            tree.weights.extend(node.class_weights.into_iter().chain([node.total]));
            tree.nodes.push(Node { split: node.split, parent, tally: tally.unwrap_or_default() });
        }
        Ok(tree)
    }
}

impl Split {
    fn fits(&self, partition: &Partition) -> bool {
        let branches = match partition.axes.get(self.feature as usize) {
            Some(Axis::Fuzzy { peaks, .. }) if self.values.is_empty() => peaks.len(),
            Some(Axis::Nominal { .. }) if !self.values.is_empty() => self.values.len() + 1,
            _ => return false,
        };
        self.shares.len() == branches && self.shares.iter().all(|share| (0.0..=1.0).contains(share))
    }
}

impl SavedTally {
    fn restore(self, tree: &Tree, numeric_features: usize) -> Result<Tally, Error> {
        let Self { table, count, fresh, settled, bayes } = self;
        let sound = !table.is_empty()
            && table.len() == tree.classes * tree.partition.cells
            && are_weights(table.iter().chain([&count, &fresh]))
            && bayes.iter().all(|bayes| bayes.fits(numeric_features, tree.classes));
        ensure_state(sound, "a leaf's statistics do not fit the partition")?;
        let table = restride(&table, tree.partition.cells, tree.classes, tree.stride);
        Ok(Tally { table, count, fresh, settled, bayes })
    }
}

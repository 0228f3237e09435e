//! The tree as rules, and the rules behind one answer.

use crate::FuzzyHoeffding;
use crate::partition::Axis;
use crate::term::{Condition, FuzzySet, Term};
use crate::tree::Split;
use serde::Serialize;
use stream_core::support::{argmax, normalise};
use stream_core::{Error, Schema};

/// One leaf, read as *IF conditions THEN class*.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// The leaf's place in the printed tree, from 1. The default rule, which answers with the class
    /// shares of the whole stream when a row reaches only empty leaves, has none.
    pub leaf: Option<usize>,
    /// The conditions from the root down.
    pub conditions: Vec<Condition>,
    /// The heaviest class.
    pub class: usize,
    /// The weight of the rows behind the rule, each counted by how far it met the conditions.
    pub support: f64,
    /// The share of `support` in `class`.
    pub confidence: f64,
    /// The share of `support` in each class.
    pub shares: Vec<f64>,
}

impl Rule {
    /// `None` if there is no weight behind it.
    fn new(
        leaf: Option<usize>,
        conditions: Vec<Condition>,
        weights: &[f64],
        classes: usize,
    ) -> Option<Self> {
        let mut shares = weights.to_vec();
        shares.resize(classes, 0.0);
        let class = normalise(&mut shares).then(|| argmax(weights))??;
        let (support, confidence) = (weights.iter().sum(), shares[class]);
        Some(Self { leaf, conditions, class, support, confidence, shares })
    }

    /// The rule in the names of `schema`, such as `IF Light is high THEN occupied`.
    pub fn describe(&self, schema: &Schema) -> String {
        let conditions: Vec<String> = self.conditions.iter().map(|c| c.describe(schema)).collect();
        let premise =
            if conditions.is_empty() { "always".into() } else { conditions.join(" AND ") };
        format!("IF {premise} THEN {}", schema.class_name(self.class))
    }
}

/// A rule's part in the answer for one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Firing {
    /// The rule.
    pub rule: Rule,
    /// The t-norm of the row's memberships of its conditions.
    pub strength: f64,
    /// What it adds to the probability of each class.
    pub votes: Vec<f64>,
}

impl FuzzyHoeffding {
    /// The rule of each leaf that has any weight, in the order of the printed tree.
    pub fn rules(&self) -> Vec<Rule> {
        self.numbered_leaves().filter_map(|(leaf, node)| self.rule(leaf, node)).collect()
    }

    /// The rules that decide the answer for a row, the strongest first.
    ///
    /// Their `votes` add up to the model's probabilities. There are none if it has no prediction.
    pub fn fired_rules(&mut self, values: &[f64]) -> Result<Vec<Firing>, Error> {
        self.shape.check_values(values)?;
        self.tree.locate(values, &self.params, &mut self.work);
        let classes = self.shape.classes();
        let mut numbers = vec![0; self.tree.len()];
        self.numbered_leaves().for_each(|(leaf, node)| numbers[node] = leaf);

        let mut fired = Vec::new();
        self.tree.each_ballot(&self.params, &self.work, |visit, scale, ballot| {
            let mut votes: Vec<f64> = ballot.iter().map(|part| scale * part).collect();
            votes.resize(classes, 0.0);
            let rule = self.rule(numbers[visit.node], visit.node);
            fired.extend(rule.map(|rule| Firing { rule, strength: visit.strength, votes }));
        });
        let total: f64 = fired.iter().flat_map(|firing| &firing.votes).sum();
        if total > 0.0 {
            fired.iter_mut().flat_map(|firing| &mut firing.votes).for_each(|vote| *vote /= total);
            fired.sort_by(|a, b| b.strength.total_cmp(&a.strength));
            return Ok(fired);
        }
        let default = Rule::new(None, Vec::new(), self.shares.weights(), classes);
        let firing = |rule: Rule| Firing { strength: 1.0, votes: rule.shares.clone(), rule };
        Ok(default.map(firing).into_iter().collect())
    }

    /// The fuzzy sets of a feature, from the lowest. A nominal feature has none, and nor has one
    /// that has been constant.
    pub fn fuzzy_sets(&self, feature: usize) -> Vec<FuzzySet> {
        let Some(Axis::Fuzzy { peaks, .. }) = self.tree.partition.axes.get(feature) else {
            return Vec::new();
        };
        (0..peaks.len()).map(|index| FuzzySet::new(peaks, index, self.params.overlap)).collect()
    }

    /// Each leaf's number and node.
    fn numbered_leaves(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.tree.walk().map(|(node, _)| node);
        (1..).zip(nodes.filter(|&node| self.tree.split(node).is_none()))
    }

    fn rule(&self, leaf: usize, node: usize) -> Option<Rule> {
        let path = self.tree.path(node);
        let mut conditions: Vec<_> =
            path.map(|(split, branch)| self.condition(split, branch)).collect();
        conditions.reverse();
        Rule::new(Some(leaf), conditions, self.tree.weights(node).0, self.shape.classes())
    }

    pub(crate) fn condition(&self, split: &Split, branch: usize) -> Condition {
        let feature = split.feature as usize;
        let term = match (&self.tree.partition.axes[feature], split.values.get(branch)) {
            (Axis::Fuzzy { peaks, .. }, _) => {
                Term::In(FuzzySet::new(peaks, branch, self.params.overlap))
            }
            (_, Some(&value)) => Term::Is(value as usize),
            (_, None) => Term::NoneOf(split.values.iter().map(|&value| value as usize).collect()),
        };
        Condition { feature, term, if_missing: split.shares[branch] }
    }
}

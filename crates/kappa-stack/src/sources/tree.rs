use crate::KappaStackParams;
use crate::block::{Block, Opinions};
use crate::kappa::FadingKappa;
use hoeffding_tree::{HoeffdingTree, HoeffdingTreeParams, Member};
use serde::{Deserialize, Serialize};
use stats_incremental::random::{Poisson, Random};
use stream_core::support::vec_bytes;
use stream_core::{Classifier, Error, Schema, Shape};

/// A Hoeffding tree on some of the features, and how well it has been doing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tree {
    tree: HoeffdingTree,
    random: Random,
    kappa: FadingKappa,
    slow: FadingKappa,
    /// Rows learned since it was planted.
    age: u64,
    #[serde(skip)]
    votes: Vec<f64>,
    #[serde(skip)]
    subset: Vec<usize>,
}

impl Tree {
    /// The voters and, last, the candidate.
    pub(crate) fn all(shape: &Shape, params: &KappaStackParams) -> Result<Vec<Self>, Error> {
        let count = if params.members == 0 { 0 } else { params.members + 1 };
        let settings = HoeffdingTreeParams::default()
            .grace(200.0_f64)
            .delta(0.01_f64)
            .tie(0.05_f64)
            .min_variance(1e-3_f64)
            .max_values(64.0_f64 as usize)
            .leaves(if 0.0_f64 > 0.0 {
                hoeffding_tree::Leaves::Majority
            } else {
                hoeffding_tree::Leaves::Adaptive
            })
            .memory_mb((params.memory_mb / 2.0 / count.max(1) as f64).max(0.001));
        let plant = |member| {
            let (kappa, slow, age, votes, subset) = Default::default();
            let tree = HoeffdingTree::with_shape(shape, settings.clone())?;
            Ok(Self {
                tree,
                random: Random::new(params.seed, member as u64),
                kappa,
                slow,
                age,
                votes,
                subset,
            })
        };
        (0..count).map(plant).collect()
    }

    pub(crate) fn fits(&self, shape: &Shape) -> bool {
        self.tree.shape() == shape && self.kappa.is_sound() && self.age < 1 << 62
    }

    pub(crate) fn grow(&mut self, schema: &Schema) -> Result<(), Error> {
        self.tree.grow(schema)
    }

    pub(crate) fn kappa(&self) -> f64 {
        self.kappa.value()
    }

    pub(crate) fn age(&self) -> u64 {
        self.age
    }

    pub(crate) fn nodes(&self) -> f64 {
        self.tree
            .measurements()
            .iter()
            .find(|figure| figure.0 == "nodes")
            .map_or(0.0, |figure| figure.1)
    }

    pub(crate) fn features(&self) -> usize {
        self.tree.features().map_or(self.tree.shape().features(), <[usize]>::len)
    }

    /// Starts afresh on newly drawn features.
    pub(crate) fn replant(&mut self) {
        let features = self.tree.shape().features();
        let share = 0.3_f64 + 0.7_f64 * self.random.uniform();
        let size = ((share * features as f64).ceil() as usize).min(features).min(1e9_f64 as usize);
        self.random.subset_into(features, size, &mut self.subset);
        self.tree.reset_with_features(&self.subset);
        self.kappa.clear();
        self.slow.clear();
        self.age = 0;
    }

    pub(crate) fn run(&mut self, block: &Block, out: &mut Opinions) {
        let poisson = Poisson::new(6.0_f64);
        out.reset(block);
        self.votes.resize(block.classes, 0.0);
        for row in 0..block.len() {
            let (values, lesson) = block.row(row);
            let mut visit = self.tree.visit(values);
            self.votes.fill(0.0);
            let label = visit.add_vote(1.0, &mut self.votes).filter(|&class| class < block.classes);
            out.set(row, &self.votes, 1.0);
            out.says.push(self.kappa.value().max(0.01).powi(4.0_f64 as i32) as f32);
            if let Some(lesson) = lesson {
                visit
                    .learn(lesson.class, lesson.weight * f64::from(poisson.draw(&mut self.random)));
                self.kappa.add(lesson.class, label, 0.01_f64);
                self.slow.add(lesson.class, label, 0.01_f64);
                self.age += 1;
            }
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let scratch = vec_bytes(&self.votes) + vec_bytes(&self.subset);
        self.tree.size_bytes() - size_of::<HoeffdingTree>() + self.kappa.heap_bytes() + scratch
    }
}

/// Lets the candidate replace the weakest voter if it is better, and plants a new candidate.
/// Returns the place of the voter that was replaced.
pub(crate) fn renew(trees: &mut [Tree]) -> Option<usize> {
    let (candidate, voters) = trees.split_last_mut()?;
    let worth =
        |tree: &Tree| tree.slow.value() + 0.0_f64 * (tree.age as f64 / 256.0).max(1.0).log2();
    let (place, weakest) =
        voters.iter_mut().enumerate().min_by(|a, b| worth(a.1).total_cmp(&worth(b.1)))?;
    let better = worth(candidate) > worth(weakest);
    if better {
        std::mem::swap(candidate, weakest);
    }
    candidate.replant();
    better.then_some(place)
}

//! Building, judging and checking the trees and naive Bayes models that ensembles are made of.

use crate::ensemble::Seat;
use hoeffding_tree::{HoeffdingTree, HoeffdingTreeParams, Member, Visit};
use stats_incremental::random::{Poisson, Random};
use stream_core::support::ensure_state;
use stream_core::{Classifier, Error, Shape};

/// The smallest memory limit that a member accepts, in MiB.
const LEAST_MEMORY: f64 = 0.001;

/// The parameters of each of `trees` trees that share `memory` MiB.
pub(crate) fn tree_params(
    grace: f64,
    delta: f64,
    memory: f64,
    trees: usize,
    quirks: bool,
) -> HoeffdingTreeParams {
    let memory = (memory / trees as f64).max(LEAST_MEMORY);
    HoeffdingTreeParams::default().grace(grace).delta(delta).memory_mb(memory).quirks(quirks)
}

/// Whether a member's label is `class`. An abstention counts as the first class.
#[inline]
pub(crate) fn is_right(visit: &mut Visit<'_>, class: usize) -> bool {
    visit.label().unwrap_or(0) == class
}

/// How often a member learns each row in online bagging.
#[derive(Clone, Debug)]
pub(crate) struct Bootstrap(Poisson);

impl Bootstrap {
    pub(crate) fn new(lambda: f64) -> Self {
        Self(Poisson::new(lambda))
    }

    #[inline]
    pub(crate) fn draw(&self, random: &mut Random) -> f64 {
        f64::from(self.0.draw(random))
    }
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self::new(1.0)
    }
}

/// The heap bytes of a member whose own bytes are counted with its container.
pub(crate) fn heap_of<C: Classifier>(member: &C) -> usize {
    member.size_bytes().saturating_sub(size_of::<C>())
}

pub(crate) fn tree_seat(tree: &HoeffdingTree, weight: f64) -> Seat {
    let nodes = tree.measurements().into_iter().find(|&(name, _)| name == "nodes");
    let features = tree.features().map(<[usize]>::to_vec);
    Seat { kind: "tree", weight, nodes: nodes.map(|(_, nodes)| nodes as usize), features }
}

/// Refuses a saved member that expects other rows than its ensemble.
pub(crate) fn check_shape(member: &Shape, ensemble: &Shape) -> Result<(), Error> {
    ensure_state(member == ensemble, "a member's schema is not the ensemble's")
}

/// Refuses a saved ensemble unless its members `fit` its parameters in number.
pub(crate) fn check_count(fit: bool) -> Result<(), Error> {
    ensure_state(fit, "the number of members does not fit the parameters")
}

/// Refuses saved weights or sums of weights that are negative or not finite.
pub(crate) fn check_weights(weights: &[f64]) -> Result<(), Error> {
    let sound = weights.iter().all(|weight| (0.0..=1e200).contains(weight));
    ensure_state(sound, "a member's weight is negative or too large")
}

//! Choosing a leaf's split by fuzzy information gain and the Hoeffding bound.

use super::{Tally, Tree};
use crate::partition::Axis;
use crate::{Attempts, Balance, FuzzyHoeffdingParams};
use stream_core::support::vec_bytes;

/// Gains closer than this differ by rounding alone, and the lower feature keeps the tie.
const TIE: f64 = 1e-13;

/// Working memory: the branches that one feature would have.
#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    /// Which numeric features the path has already tested.
    used: Vec<bool>,
    /// The class weights of each branch, one branch after another.
    branches: Vec<f64>,
    /// The nominal values that get a branch, as weight, value and cell.
    named: Vec<(f64, u32, u32)>,
}

impl Search {
    pub(super) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.used) + vec_bytes(&self.branches) + vec_bytes(&self.named)
    }

    /// How many branches weigh more than `least`, and how many there are.
    fn heavy_branches(&self, classes: usize, least: f64) -> (usize, usize) {
        let branches = self.branches.chunks_exact(classes);
        (branches.clone().filter(|b| b.iter().sum::<f64>() > least).count(), branches.len())
    }
}

/// The entropy of class weights in bits, times their sum.
pub(super) fn impurity(weights: impl Iterator<Item = f64>) -> f64 {
    let (mut total, mut terms, mut present) = (0.0, 0.0, 0);
    for weight in weights.filter(|&weight| weight > 0.0) {
        (total, terms, present) = (total + weight, terms + weight * weight.log2(), present + 1);
    }
    if present < 2 { 0.0 } else { total * total.log2() - terms }
}

/// The impurity of the branches' rows taken together.
pub(super) fn pooled_impurity(branches: &[f64], stride: usize, classes: usize) -> f64 {
    impurity((0..classes).map(|class| branches[class..].iter().step_by(stride).sum()))
}

impl Tree {
    pub(super) fn attempt_split(
        &mut self,
        leaf: usize,
        params: &FuzzyHoeffdingParams,
        search: &mut Search,
    ) {
        let tally = &self.nodes[leaf].tally;
        let (weights, support) = self.weights(leaf);
        let present = weights.iter().filter(|&&weight| weight > 0.0).count();
        let own: f64 = tally.own(self.stride).sum();
        if present < 2 || own <= 0.0 || tally.settled {
            return;
        }
        let (best, runner_up) = self.rank_features(leaf, own, params, search);
        let Some((feature, gain)) = best.filter(|&(_, gain)| gain > params.min_gain) else {
            if params.attempts == Attempts::UntilBarren {
                self.settle(leaf, params);
            }
            return;
        };
        let range = (present as f64).log2();
        let bound = (range * range * -params.delta.ln() / (2.0 * tally.count)).sqrt();
        if gain - runner_up <= bound && bound >= params.tie {
            return;
        }
        self.lay_out_branches(tally, feature, own, params, search);
        let (heavy, branches) = search.heavy_branches(self.classes, params.min_fraction * own);
        let worth = gain * support / self.mass / (branches - 1) as f64;
        if (params.balance == Balance::Every && heavy < branches)
            || params.leaf_cost.is_some_and(|cost| worth <= cost)
        {
            return;
        }
        let nodes = self.len() + branches;
        if nodes > params.max_nodes || self.skeleton_bytes(nodes) > params.memory_bytes() {
            match params.leaf_cost {
                Some(_) => self.refused = self.refused.max(worth),
                None => self.settle(leaf, params),
            }
            return;
        }
        let values = search.named.iter().map(|&(_, value, _)| value).collect();
        self.divide(leaf, feature, values, &search.branches, params);
    }

    /// The best eligible feature with its gain, and the second gain, which is at least 0.
    fn rank_features(
        &self,
        leaf: usize,
        own: f64,
        params: &FuzzyHoeffdingParams,
        search: &mut Search,
    ) -> (Option<(usize, f64)>, f64) {
        let tally = &self.nodes[leaf].tally;
        search.used.clear();
        search.used.resize(self.partition.axes.len(), false);
        for (split, _) in self.path(leaf).filter(|(split, _)| split.values.is_empty()) {
            search.used[split.feature as usize] = true;
        }
        let entropy = impurity(tally.own(self.stride)) / own;
        let least = if params.balance == Balance::Two { params.min_fraction * own } else { -1.0 };
        let (mut best, mut runner_up) = (None::<(usize, f64)>, 0.0_f64);
        for feature in 0..search.used.len() {
            if search.used[feature] {
                continue;
            }
            self.lay_out_branches(tally, feature, own, params, search);
            let observed: f64 = search.branches.iter().sum();
            if observed <= 0.0 || search.heavy_branches(self.classes, least).0 < 2 {
                continue;
            }
            let branches = search.branches.chunks_exact(self.classes);
            let after: f64 = branches.map(|branch| impurity(branch.iter().copied())).sum();
            let gain = if observed > own * (1.0 - 1e-9) {
                entropy - after / observed
            } else {
                // The gain on the rows that had the feature, times their share.
                (pooled_impurity(&search.branches, self.classes, self.classes) - after) / own
            };
            match best {
                Some((_, leader)) if gain <= leader + TIE => runner_up = runner_up.max(gain),
                _ => {
                    runner_up = best.map_or(0.0, |(_, leader)| leader.max(0.0));
                    best = Some((feature, gain));
                }
            }
        }
        (best, runner_up)
    }

    /// Fills `search.branches` and `search.named` for a split of a leaf on `feature`.
    fn lay_out_branches(
        &self,
        tally: &Tally,
        feature: usize,
        own: f64,
        params: &FuzzyHoeffdingParams,
        search: &mut Search,
    ) {
        let Search { branches, named, .. } = search;
        let column = |cell: u32| tally.column(cell as usize, self.stride);
        branches.clear();
        named.clear();
        match &self.partition.axes[feature] {
            Axis::Pending { .. } => {}
            Axis::Fuzzy { peaks, first_cell } => {
                for cell in *first_cell..first_cell + peaks.len() {
                    branches.extend(column(cell as u32));
                }
            }
            Axis::Nominal { known, overflow } => {
                named.extend(known.iter().map(|&(value, cell)| (column(cell).sum(), value, cell)));
                named.retain(|&(weight, ..)| weight > 0.0);
                named.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                // The last branch gets the light values, and always some weight.
                let spilled = overflow.is_some_and(|cell| column(cell).any(|weight| weight > 0.0));
                let heavy = named.partition_point(|value| value.0 > params.min_fraction * own);
                let most = named.len().saturating_sub(usize::from(!spilled));
                let count = heavy.min(most).min(params.max_branches - 1);
                named[..count].sort_unstable_by_key(|&(_, value, _)| value);
                named[..count].iter().for_each(|&(_, _, cell)| branches.extend(column(cell)));
                branches.resize((count + 1) * self.classes, 0.0);
                for cell in named.drain(count..).map(|(_, _, cell)| cell).chain(*overflow) {
                    let rest = branches[count * self.classes..].iter_mut();
                    rest.zip(column(cell)).for_each(|(sum, weight)| *sum += weight);
                }
            }
        }
    }
}

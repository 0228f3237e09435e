//! Choosing a leaf's split by fuzzy information gain and the Hoeffding bound.

use super::{LANES, Tally, Tree};
use crate::partition::{ALL_ROWS, Axis};
use crate::{Attempts, Balance, FuzzyHoeffdingParams};
use stats_incremental::kernels::fearless_simd::{f64x4, prelude::*};
use stats_incremental::kernels::{lanes, with_simd};
use stream_core::support::vec_bytes;

/// Gains closer than this differ by rounding alone, and the lower feature keeps the tie.
const TIE: f64 = 1e-13;

/// Working memory: the branches that one feature would have.
#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    /// Which numeric features the path has already tested.
    used: Vec<bool>,
    /// For each cell of the leaf's table, its weight and its [`impurity`].
    totals: Vec<f64>,
    impurities: Vec<f64>,
    /// The class weights of each branch, one branch after another.
    branches: Vec<f64>,
    /// The nominal values that get a branch, as weight, value and cell.
    named: Vec<(f64, u32, u32)>,
}

impl Search {
    pub(super) fn heap_bytes(&self) -> usize {
        let cells = vec_bytes(&self.totals) + vec_bytes(&self.impurities);
        cells + vec_bytes(&self.used) + vec_bytes(&self.branches) + vec_bytes(&self.named)
    }

    /// Fills `totals` and `impurities`, four cells at a time.
    fn measure_cells(&mut self, tally: &Tally, stride: usize) {
        #[inline(always)]
        fn term<S: Simd>(weight: f64x4<S>) -> f64x4<S> {
            weight * lanes::log2(weight.max(f64::MIN_POSITIVE))
        }
        for sums in [&mut self.totals, &mut self.impurities] {
            sums.clear();
            sums.resize(stride, 0.0);
        }
        let totals = self.totals.as_chunks_mut::<LANES>().0;
        let impurities = self.impurities.as_chunks_mut::<LANES>().0;
        with_simd!(simd => {
            let load = |lanes: &[f64; LANES]| f64x4::simd_from(simd, *lanes);
            for class in tally.table.chunks_exact(stride).filter(|class| class[ALL_ROWS] > 0.0) {
                let sums = totals.iter_mut().zip(&mut *impurities);
                for (weights, (total, terms)) in class.as_chunks().0.iter().zip(sums) {
                    *total = *(load(total) + load(weights));
                    *terms = *(load(terms) + term(load(weights)));
                }
            }
            for (total, terms) in totals.iter().zip(&mut *impurities) {
                *terms = *(term(load(total)) - load(terms));
            }
        });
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
        search.measure_cells(tally, self.stride);
        let entropy = search.impurities[ALL_ROWS] / own;
        let least = if params.balance == Balance::Two { params.min_fraction * own } else { -1.0 };
        let (mut best, mut runner_up) = (None::<(usize, f64)>, 0.0_f64);
        for feature in 0..search.used.len() {
            if search.used[feature] {
                continue;
            }
            let (observed, heavy, after): (f64, usize, f64) = if let Axis::Fuzzy {
                peaks,
                first_cell,
            } = &self.partition.axes[feature]
            {
                let cells = *first_cell..first_cell + peaks.len();
                let totals = search.totals[cells.clone()].iter();
                let heavy = totals.clone().filter(|&&total| total > least).count();
                (totals.sum(), heavy, search.impurities[cells].iter().sum())
            } else {
                self.lay_out_branches(tally, feature, own, params, search);
                let branches = search.branches.chunks_exact(self.classes);
                let after = branches.map(|branch| impurity(branch.iter().copied())).sum();
                (search.branches.iter().sum(), search.heavy_branches(self.classes, least).0, after)
            };
            if observed <= 0.0 || heavy < 2 {
                continue;
            }
            let gain = if observed > own * (1.0 - 1e-9) {
                entropy - after / observed
            } else {
                // The gain on the rows that had the feature, times their share.
                self.lay_out_branches(tally, feature, own, params, search);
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

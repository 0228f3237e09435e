use serde::{Deserialize, Serialize};
use stream_core::limits;

/// Two features over the rows that have both.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pair {
    pub(super) weight: f64,
    pub(super) means: [f64; 2],
    /// Each feature's summed squared deviation.
    pub(super) squares: [f64; 2],
    /// The summed product of their deviations.
    pub(super) product: f64,
}

pub(super) fn is_weight(weight: f64) -> bool {
    (0.0..=1e40).contains(&weight)
}

impl Pair {
    #[inline]
    pub(super) fn merge(&mut self, other: &Self) {
        if self.weight == 0.0 {
            *self = *other;
            return;
        }
        let share = other.weight / (self.weight + other.weight);
        let between = self.weight * share;
        let gaps = [other.means[0] - self.means[0], other.means[1] - self.means[1]];
        for (side, gap) in gaps.into_iter().enumerate() {
            self.means[side] += share * gap;
            self.squares[side] += other.squares[side] + between * gap * gap;
        }
        self.product += other.product + between * gaps[0] * gaps[1];
        self.weight += other.weight;
    }

    pub(super) fn fade(&mut self, factor: f64) {
        self.weight *= factor;
        self.squares = self.squares.map(|squares| squares * factor);
        self.product *= factor;
    }

    pub(super) fn is_sound(&self) -> bool {
        is_weight(self.weight)
            && self.means.iter().all(|mean| mean.abs() <= 2.0 * limits::MAGNITUDE)
            && self.squares.iter().all(|squares| (0.0..=1e250).contains(squares))
            && self.product.abs() <= 1e250
    }
}

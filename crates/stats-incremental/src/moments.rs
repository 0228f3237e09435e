use serde::{Deserialize, Serialize};
use stream_core::{Error, limits, support::ensure_state};

/// More weight than any stream can supply, and little enough that its products stay finite.
pub(crate) const MAX_WEIGHT: f64 = 1e40;

/// What a sum of squared deviations is divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Variance {
    /// The weight n. This is the one to use with fading.
    Population,
    /// n − 1, but at least n/2, so that fractional weights cannot make the variance explode.
    Sample,
}

impl Variance {
    #[inline]
    pub(crate) fn divisor(self, weight: f64) -> f64 {
        match self {
            Self::Population => weight,
            Self::Sample => (weight - 1.0).max(weight / 2.0),
        }
    }
}

/// The weight, mean and variance of a series of numbers.
///
/// It sums deviations from the running mean, so a large offset costs no accuracy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 3]", into = "[f64; 3]")]
pub struct Moments {
    pub(crate) weight: f64,
    pub(crate) mean: f64,
    pub(crate) squares: f64,
}

impl Moments {
    /// The moments of no values.
    pub fn new() -> Self {
        Self::default()
    }

    /// The moments of values with this total weight, mean and population variance.
    pub fn from_parts(weight: f64, mean: f64, variance: f64) -> Self {
        if weight > 0.0 {
            Self { weight, mean, squares: variance.max(0.0) * weight }
        } else {
            Self::new()
        }
    }

    /// Counts a value. NaN, and a weight that is not above 0, change nothing.
    #[inline]
    pub fn add(&mut self, value: f64, weight: f64) {
        if !value.is_nan() {
            self.merge(&Self { weight, mean: value, squares: 0.0 });
        }
    }

    /// Counts all the values of `other`.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        if other.weight > 0.0 {
            let share = other.weight / (self.weight + other.weight);
            let gap = other.mean - self.mean;
            self.squares += other.squares + gap * gap * (self.weight * share);
            self.mean += gap * share;
            self.weight += other.weight;
        }
    }

    /// Multiplies the weight of all values so far by `factor`, from 0 to 1.
    #[inline]
    pub fn fade(&mut self, factor: f64) {
        // Left alone, each field can decay into the subnormal range, where arithmetic is slow.
        let flushed = |x: f64, least: f64| if x.abs() >= least { x } else { 0.0 };
        self.weight = flushed(self.weight * factor, 1e-150);
        let known = self.weight > 0.0;
        self.mean = if known { flushed(self.mean, 1e-120) } else { 0.0 };
        self.squares = if known { flushed(self.squares * factor, 1e-250) } else { 0.0 };
    }

    /// The total weight.
    #[inline]
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The weighted mean; 0 without values.
    #[inline]
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The weighted variance; 0 without values.
    #[inline]
    pub fn variance(&self, kind: Variance) -> f64 {
        if self.squares > 0.0 { self.squares / kind.divisor(self.weight) } else { 0.0 }
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::new();
        values.into_iter().for_each(|value| moments.add(value, 1.0));
        moments
    }
}

impl From<Moments> for [f64; 3] {
    fn from(Moments { weight, mean, squares }: Moments) -> Self {
        [weight, mean, squares]
    }
}

impl TryFrom<[f64; 3]> for Moments {
    type Error = Error;

    /// Checks a weight, a mean and a sum of squared deviations.
    fn try_from([weight, mean, squares]: [f64; 3]) -> Result<Self, Error> {
        let sound = (0.0..=MAX_WEIGHT).contains(&weight)
            && mean.abs() <= 2.0 * limits::MAGNITUDE
            && (0.0..=1e250).contains(&squares)
            && (weight > 0.0 || (mean == 0.0 && squares == 0.0));
        ensure_state(sound, "a weight, mean or variance is out of range")?;
        Ok(Self { weight, mean, squares })
    }
}

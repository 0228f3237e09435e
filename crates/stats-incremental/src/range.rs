use serde::{Deserialize, Serialize};
use stream_core::{Error, limits, support::ensure_state};

/// The least and greatest of a series of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<(f64, f64)>", into = "Option<(f64, f64)>")]
pub struct Range {
    low: f64,
    high: f64,
}

impl Range {
    /// The range of no values.
    pub fn new() -> Self {
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY }
    }

    /// Widens the range to hold `value`. NaN changes nothing.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.merge(&Self { low: value, high: value });
    }

    /// Widens the range to hold `other`.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.low = if other.low < self.low { other.low } else { self.low };
        self.high = if other.high > self.high { other.high } else { self.high };
    }

    /// Shrinks the range about its middle to `factor`, from 0 to 1, of its width.
    pub fn fade(&mut self, factor: f64) {
        if let Some((low, high)) = self.bounds() {
            let step = (high - low) * (1.0 - factor) / 2.0;
            self.low = (low + step).min(high);
            self.high = (high - step).max(self.low);
        }
    }

    /// The least and the greatest value, if there has been one.
    #[inline]
    pub fn bounds(&self) -> Option<(f64, f64)> {
        (self.low <= self.high).then_some((self.low, self.high))
    }

    /// Where `value` lies, from 0 at the least value to 1 at the greatest, and no farther. A value
    /// equal to the only one seen gives 0, and NaN stays NaN.
    #[inline]
    pub fn position(&self, value: f64) -> f64 {
        let mut wide = *self;
        wide.add(value);
        let width = wide.high - wide.low;
        (value - wide.low) / if width > 0.0 { width } else { 1.0 }
    }
}

impl Default for Range {
    fn default() -> Self {
        Self::new()
    }
}

impl FromIterator<f64> for Range {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut range = Self::new();
        values.into_iter().for_each(|value| range.add(value));
        range
    }
}

impl From<Range> for Option<(f64, f64)> {
    fn from(range: Range) -> Self {
        range.bounds()
    }
}

impl TryFrom<Option<(f64, f64)>> for Range {
    type Error = Error;

    fn try_from(bounds: Option<(f64, f64)>) -> Result<Self, Error> {
        let Some((low, high)) = bounds else { return Ok(Self::new()) };
        let sound = -limits::MAGNITUDE <= low && low <= high && high <= limits::MAGNITUDE;
        ensure_state(sound, "a range is inverted or too wide")?;
        Ok(Self { low, high })
    }
}

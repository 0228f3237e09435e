use crate::histogram::{BLOCK, Bucket, Histogram};
use serde::{Deserialize, Serialize};
use stream_core::support::ensure_state;
use stream_core::{Error, ParamError, limits};

/// ADWIN found a change and forgot the older part of its window.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cut {
    /// The estimate before the input that caused the cut.
    pub before: f64,
    /// The estimate after it.
    pub after: f64,
}

impl Cut {
    /// Whether the estimate rose. When the inputs are errors, the model has become worse.
    #[inline]
    pub fn is_alarm(self) -> bool {
        self.after > self.before
    }
}

/// Adaptive windowing: the mean of the longest run of recent inputs that shows no change.
///
/// It holds nothing on the heap, so `size_of` is all its memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedAdwin", into = "SavedAdwin")]
pub struct Adwin {
    delta: f64,
    /// How much of `block` is in use; always below its length.
    filled: usize,
    block: [f64; BLOCK],
    histogram: Histogram,
}

impl Default for Adwin {
    /// An empty detector with δ = 0.002.
    fn default() -> Self {
        Self { delta: 0.002, filled: 0, block: [0.0; BLOCK], histogram: Histogram::default() }
    }
}

impl Adwin {
    /// An empty detector. `delta`, above 0 and at most 1, bounds the chance of a false cut in each
    /// search: the smaller it is, the later a change is found.
    pub fn new(delta: f64) -> Result<Self, Error> {
        if !(delta > 0.0 && delta <= 1.0) {
            return Err(ParamError::value("delta", delta, "a number above 0 and at most 1").into());
        }
        Ok(Self { delta, ..Self::default() })
    }

    /// Takes one input. The bound is made for inputs from 0 to 1, so scale others to that range.
    /// NaN, or a number beyond [`limits::MAGNITUDE`], is an error and changes nothing.
    #[inline]
    pub fn update(&mut self, input: f64) -> Result<Option<Cut>, Error> {
        if is_accepted(input) { Ok(self.push(input)) } else { Err(refusal(input)) }
    }

    /// Takes 1 for `true` and 0 for `false`, such as whether a prediction was wrong.
    #[inline]
    pub fn update_bit(&mut self, bit: bool) -> Option<Cut> {
        self.push(f64::from(bit))
    }

    #[inline]
    fn push(&mut self, input: f64) -> Option<Cut> {
        self.block[self.filled % BLOCK] = input;
        self.filled += 1;
        if self.filled < BLOCK { None } else { self.close_block() }
    }

    #[inline(never)]
    fn close_block(&mut self) -> Option<Cut> {
        let (sum, width) = (self.histogram.total.sum, self.histogram.width);
        self.filled = 0;
        self.histogram.insert(&self.block);
        if !self.histogram.has_cut(self.delta) {
            return None;
        }
        let earlier = &self.block[..BLOCK - 1];
        let before = (sum + Bucket::of(earlier).sum) / (width + earlier.len() as u64) as f64;
        self.histogram.drop_oldest();
        while self.histogram.has_cut(self.delta) {
            self.histogram.drop_oldest();
        }
        Some(Cut { before, after: self.estimate() })
    }

    /// Forgets every input, as if the detector were new.
    pub fn reset(&mut self) {
        self.filled = 0;
        self.histogram.clear();
    }

    /// The δ that it was built with.
    pub fn delta(&self) -> f64 {
        self.delta
    }

    /// How many inputs the window holds.
    pub fn width(&self) -> u64 {
        self.histogram.width + self.filled as u64
    }

    /// The mean of the window; 0 while it is empty.
    pub fn estimate(&self) -> f64 {
        self.window().sum / self.width().max(1) as f64
    }

    /// The population variance of the window; 0 while it is empty.
    pub fn variance(&self) -> f64 {
        self.window().squares / self.width().max(1) as f64
    }

    fn window(&self) -> Bucket {
        let Histogram { total, width, .. } = self.histogram;
        match &self.block[..self.filled] {
            [] => total,
            latest => total.join(width as f64, Bucket::of(latest), latest.len() as f64),
        }
    }
}

#[inline]
fn is_accepted(input: f64) -> bool {
    input.abs() <= limits::MAGNITUDE
}

#[cold]
fn refusal(input: f64) -> Error {
    Error::Unsupported(format!(
        "ADWIN's input is {input:e}, but it must be a number within ±{:e}",
        limits::MAGNITUDE
    ))
}

#[derive(Serialize, Deserialize)]
struct SavedAdwin {
    delta: f64,
    /// The inputs since the last search, oldest first.
    latest: Vec<f64>,
    histogram: Histogram,
}

impl From<Adwin> for SavedAdwin {
    fn from(Adwin { delta, filled, block, histogram }: Adwin) -> Self {
        Self { delta, latest: block[..filled].to_vec(), histogram }
    }
}

impl TryFrom<SavedAdwin> for Adwin {
    type Error = Error;

    fn try_from(SavedAdwin { delta, latest, histogram }: SavedAdwin) -> Result<Self, Error> {
        let sound = latest.len() < BLOCK && latest.iter().copied().all(is_accepted);
        ensure_state(sound, "ADWIN's latest inputs are too many or out of range")?;
        let mut adwin = Self { filled: latest.len(), histogram, ..Self::new(delta)? };
        adwin.block[..latest.len()].copy_from_slice(&latest);
        Ok(adwin)
    }
}

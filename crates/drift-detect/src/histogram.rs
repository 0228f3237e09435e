//! ADWIN's window: an exponential histogram that takes its inputs a block at a time.

use serde::{Deserialize, Serialize};
use stream_core::Error;
use stream_core::support::ensure_state;

/// Inputs between two searches for a cut.
pub(crate) const BLOCK: usize = 32;
/// Buckets of one size.
const SLOTS: usize = 5;
/// Sizes of bucket: 1, 2, 4, …
const LEVELS: usize = 32;
/// The fewest inputs on either side of a cut.
const SIDE: f64 = 7.0;

/// A run of inputs: their sum and their squared deviation from their mean.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Bucket {
    pub(crate) sum: f64,
    pub(crate) squares: f64,
}

impl Bucket {
    /// Joins `count` inputs with `other`'s `other_count`, which is above 0.
    pub(crate) fn join(self, count: f64, other: Self, other_count: f64) -> Self {
        if count == 0.0 {
            return other;
        }
        let gap = self.sum * other_count - other.sum * count;
        let between = gap * gap / (count * other_count * (count + other_count));
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares + between }
    }

    /// Summarises inputs, of which there is at least one.
    #[inline]
    pub(crate) fn of(inputs: &[f64]) -> Self {
        let sum = sum_of(inputs, |x| x);
        let mean = sum / inputs.len() as f64;
        Self { sum, squares: sum_of(inputs, |x| (x - mean) * (x - mean)) }
    }

    fn is_sound(&self) -> bool {
        self.sum.abs() <= 1e120 && (0.0..=1e240).contains(&self.squares)
    }
}

/// Sums in four lanes, since one running total waits on each addition.
#[inline]
fn sum_of(inputs: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (quads, rest) = inputs.as_chunks::<4>();
    let lanes = quads.iter().fold([0.0; 4], |lanes: [f64; 4], quad| {
        std::array::from_fn(|lane| lanes[lane] + term(quad[lane]))
    });
    rest.iter().fold((lanes[0] + lanes[2]) + (lanes[1] + lanes[3]), |sum, &x| sum + term(x))
}

/// The buckets of one size, newest first. Slots from `len` on hold leftovers.
#[derive(Clone, Copy, Debug, Default)]
struct Level {
    len: usize,
    buckets: [Bucket; SLOTS],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "SavedHistogram", into = "SavedHistogram")]
pub(crate) struct Histogram {
    pub(crate) width: u64,
    pub(crate) total: Bucket,
    /// How many levels are in use. None of them is empty.
    depth: usize,
    levels: [Level; LEVELS],
}

impl Histogram {
    pub(crate) fn clear(&mut self) {
        self.levels[..self.depth].iter_mut().for_each(|level| level.len = 0);
        (self.width, self.total, self.depth) = (0, Bucket::default(), 0);
    }

    /// Adds a block, oldest input first. The buckets are those that single inputs would give,
    /// because a level always fuses its oldest two, whenever the newer ones arrive.
    pub(crate) fn insert(&mut self, block: &[f64; BLOCK]) {
        self.total = self.total.join(self.width as f64, Bucket::of(block), BLOCK as f64);
        self.width += BLOCK as u64;

        let mut queue = [Bucket::default(); BLOCK + SLOTS];
        for (bucket, &input) in queue.iter_mut().zip(block.iter().rev()) {
            bucket.sum = input;
        }
        let (mut arriving, mut half_inverse_size) = (BLOCK, 0.5);
        for (index, level) in self.levels.iter_mut().enumerate() {
            queue[arriving..arriving + SLOTS].copy_from_slice(&level.buckets);
            let queued = arriving + level.len;
            arriving = queued.saturating_sub(SLOTS - 1) / 2;
            level.len = queued - 2 * arriving;
            level.buckets.copy_from_slice(&queue[..SLOTS]);
            if arriving == 0 {
                self.depth = self.depth.max(index + 1);
                return;
            }
            for pair in 0..arriving {
                let (a, b) = (queue[level.len + 2 * pair], queue[level.len + 2 * pair + 1]);
                let between = (a.sum - b.sum) * (a.sum - b.sum) * half_inverse_size;
                queue[pair] =
                    Bucket { sum: a.sum + b.sum, squares: a.squares + b.squares + between };
            }
            half_inverse_size *= 0.5;
        }
        // The window is at its limit, and the oldest two buckets have left it.
        self.recount();
    }

    pub(crate) fn drop_oldest(&mut self) {
        let Some(level) = self.levels[..self.depth].last_mut() else { return };
        level.len -= 1;
        self.depth -= usize::from(level.len == 0);
        self.recount();
    }

    /// Sums the buckets afresh. Subtracting one would leave rounding noise of its own magnitude.
    fn recount(&mut self) {
        (self.width, self.total) = (0, Bucket::default());
        for (index, level) in self.levels[..self.depth].iter().enumerate() {
            let size = 1u64 << index;
            for &bucket in &level.buckets[..level.len] {
                self.total = self.total.join(self.width as f64, bucket, size as f64);
                self.width += size;
            }
        }
    }

    /// Whether the means on the two sides of some boundary differ by more than the bound.
    ///
    /// With n₁ inputs after the boundary and D their summed deviation from the window's mean, the
    /// means differ by D·W/(n₀n₁). Since m > W/(n₀n₁), a cut needs
    /// D > 2L/3 + √(2σ²L·n₀n₁/W). That clears most levels in one comparison, using their largest D
    /// and smallest n₀n₁. The rest get the exact test, multiplied out.
    pub(crate) fn has_cut(&self, delta: f64) -> bool {
        let width = self.width as f64;
        if width < 2.0 * SIDE || self.total.squares == 0.0 {
            return false;
        }
        let mean = self.total.sum / width;
        let log = (2.0 * width.ln() / delta).ln();
        let (linear, spread) = (log * (2.0 / 3.0), 2.0 * log * self.total.squares / width);
        let is_cut = |newer: f64, deviation: f64| {
            let older = width - newer;
            let (product, m_over, m_under) =
                (older * newer, width - 8.0, (older - 4.0) * (newer - 4.0));
            let excess = deviation.abs() * width * m_under - linear * m_over * product;
            (newer >= SIDE && older >= SIDE && excess > 0.0)
                && excess * excess > spread * m_over * m_under * product * product
        };

        let (mut newer, mut deviation, mut size) = (0.0, 0.0, 1.0);
        for level in &self.levels[..self.depth] {
            let (mut running, mut largest) = (0.0, 0.0);
            let deviations: [f64; SLOTS] = std::array::from_fn(|slot| {
                let step = level.buckets[slot].sum - size * mean;
                running += if slot < level.len { step } else { 0.0 };
                let here: f64 = deviation + running;
                largest = if here.abs() > largest { here.abs() } else { largest };
                here
            });
            let (first, last) = (newer + size, newer + size * f64::from(level.len as u8));
            let smallest = (first * (width - first)).min(last * (width - last));
            let excess = largest - linear;
            if (excess > 0.0) & (excess * excess * width > spread * smallest) {
                let mut boundaries = (1u8..).zip(&deviations[..level.len]);
                if boundaries.any(|(slot, &here)| is_cut(newer + size * f64::from(slot), here)) {
                    return true;
                }
            }
            (newer, deviation, size) = (last, deviations[SLOTS - 1], size * 2.0);
        }
        false
    }
}

#[derive(Serialize, Deserialize)]
struct SavedHistogram {
    total: Bucket,
    /// For each size from 1 up, its buckets, newest first.
    levels: Vec<Vec<Bucket>>,
}

impl From<Histogram> for SavedHistogram {
    fn from(histogram: Histogram) -> Self {
        let levels = histogram.levels[..histogram.depth].iter();
        let levels = levels.map(|level| level.buckets[..level.len].to_vec()).collect();
        Self { total: histogram.total, levels }
    }
}

impl TryFrom<SavedHistogram> for Histogram {
    type Error = Error;

    fn try_from(SavedHistogram { total, levels }: SavedHistogram) -> Result<Self, Error> {
        let fits = levels.len() <= LEVELS
            && levels.iter().all(|buckets| (1..=SLOTS).contains(&buckets.len()));
        ensure_state(fits, "ADWIN has too many or too few buckets of some size")?;
        let sound = total.is_sound() && levels.iter().flatten().all(Bucket::is_sound);
        ensure_state(sound, "a sum of ADWIN is out of range")?;
        let mut histogram = Self { total, depth: levels.len(), ..Self::default() };
        for (index, (level, buckets)) in histogram.levels.iter_mut().zip(&levels).enumerate() {
            level.len = buckets.len();
            level.buckets[..level.len].copy_from_slice(buckets);
            histogram.width += (level.len as u64) << index;
        }
        Ok(histogram)
    }
}

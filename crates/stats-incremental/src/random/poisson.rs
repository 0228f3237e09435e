//! Poisson counts by inverting the distribution function.

use super::Random;

/// From this mean a rounded normal number stands in.
const NORMAL_FROM: f64 = 100.0;
/// Up to this mean, the counts beyond the table are rarer than one in 2³².
const TABLE_UP_TO: f64 = 20.0;
const COUNTS: usize = 64;

/// A Poisson distribution with a fixed mean, tabulated so that a draw costs one random word and
/// usually one comparison.
///
/// It holds nothing on the heap and no state: rebuild it from its mean after loading a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Poisson {
    mean: f64,
    /// The highest word that gives each count.
    last_word: [u32; COUNTS],
    /// The lowest count that a word with this top byte can give.
    first_count: [u8; 256],
}

impl Poisson {
    /// The distribution with this mean. If the mean is not positive, every draw is 0.
    pub fn new(mean: f64) -> Self {
        let mut last_word = [u32::MAX; COUNTS];
        if mean > 0.0 && mean <= TABLE_UP_TO {
            let (mut chance, mut total) = ((-mean).exp(), 0.0);
            for (count, last) in last_word[..COUNTS - 1].iter_mut().enumerate() {
                total += chance;
                *last = (total * 2f64.powi(32)) as u32;
                chance *= mean / (count + 1) as f64;
            }
        }
        let first_count = std::array::from_fn(|byte| {
            last_word.partition_point(|&last| last < (byte as u32) << 24) as u8
        });
        Self { mean, last_word, first_count }
    }

    /// One count.
    #[inline]
    pub fn draw(&self, random: &mut Random) -> u32 {
        if self.mean > TABLE_UP_TO {
            return draw(random, self.mean);
        }
        let word = random.word();
        let mut count = usize::from(self.first_count[(word >> 24) as usize]);
        while word > self.last_word[count % COUNTS] {
            count += 1;
        }
        count as u32
    }
}

pub(super) fn draw(random: &mut Random, mean: f64) -> u32 {
    if mean.is_nan() || mean <= 0.0 {
        return 0;
    }
    if mean >= NORMAL_FROM {
        let mean = mean.min(f64::from(u32::MAX));
        return (mean + mean.sqrt() * random.normal() + 0.5) as u32;
    }
    let mut left = random.uniform();
    // The chance of 0 is at least this, so small means seldom need the exponential.
    if left < 1.0 - mean {
        return 0;
    }
    let (mut count, mut chance) = (0, (-mean).exp());
    while left >= chance && chance > 0.0 {
        left -= chance;
        count += 1;
        chance *= mean / f64::from(count);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAWS: usize = 40_000;

    #[test]
    fn counts_have_the_mean_as_mean_and_variance() {
        let mut random = Random::new(1, 0);
        for mean in [0.05, 1.0, 6.0, 20.0, 45.0, 400.0] {
            let table = Poisson::new(mean);
            for tabulated in [true, false] {
                let (mut sum, mut squares) = (0.0, 0.0);
                for _ in 0..DRAWS {
                    let count =
                        if tabulated { table.draw(&mut random) } else { random.poisson(mean) };
                    sum += f64::from(count) / DRAWS as f64;
                    squares += (f64::from(count) - mean).powi(2) / DRAWS as f64;
                }
                assert!((sum - mean).abs() < 4.0 * (mean / DRAWS as f64).sqrt(), "{mean}: {sum}");
                assert!((squares / mean - 1.0).abs() < 0.1, "{mean}: {squares}");
            }
        }
    }

    #[test]
    fn the_table_holds_the_textbook_probabilities() {
        let table = Poisson::new(1.0);
        for (last, expected) in table.last_word.iter().zip([0.367879, 0.735759, 0.919699]) {
            assert!((f64::from(*last) / 2f64.powi(32) - expected).abs() < 1e-6);
        }
    }

    #[test]
    fn odd_means_are_harmless() {
        let mut random = Random::new(1, 0);
        for mean in [0.0, -1.0, f64::NAN] {
            assert_eq!((Poisson::new(mean).draw(&mut random), random.poisson(mean)), (0, 0));
        }
        assert!(random.poisson(f64::INFINITY) > 4_000_000_000);
    }
}

//! Seeded random draws that resume exactly after saving.
//!
//! ```
//! use stats_incremental::random::{Poisson, Random};
//!
//! let mut third_member = Random::new(1, 2);
//! let features = third_member.subset(10, 4);
//! let weight = Poisson::new(6.0).draw(&mut third_member);
//! assert!(features.is_sorted() && features.len() == 4 && weight < 30);
//! ```

mod poisson;

pub use poisson::Poisson;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// One of the 2⁶⁴ independent ChaCha8 streams of a seed.
///
/// Each member of an ensemble owns one, so its draws do not depend on the order in which members
/// run. It holds nothing on the heap and is saved as three integers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedRandom", into = "SavedRandom")]
pub struct Random {
    seed: u64,
    generator: ChaCha8Rng,
}

impl Random {
    /// The start of stream number `member` of `seed`.
    pub fn new(seed: u64, member: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(member);
        Self { seed, generator }
    }

    /// 64 random bits, for instance to seed another generator.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.generator.next_u64()
    }

    #[inline]
    fn word(&mut self) -> u32 {
        self.generator.next_u32()
    }

    /// A number from 0 up to but excluding 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A standard normal number, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.uniform()).ln()).sqrt();
        radius * (std::f64::consts::TAU * self.uniform()).cos()
    }

    /// A whole number below `bound`, each as likely as any other; 0 if `bound` is 0.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        // Multiply and keep the high half, redrawing the few products that would bias it.
        let bound = bound as u64;
        loop {
            let product = u128::from(self.bits()) * u128::from(bound);
            let low = product as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 64) as usize;
            }
        }
    }

    /// Puts `items` in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// `size` distinct numbers below `bound`, ascending; all of them if there are no more.
    pub fn subset(&mut self, bound: usize, size: usize) -> Vec<usize> {
        let mut chosen = Vec::with_capacity(size.min(bound));
        self.subset_into(bound, size, &mut chosen);
        chosen
    }

    /// Overwrites `out` with what [`subset`](Self::subset) would return.
    pub fn subset_into(&mut self, bound: usize, size: usize, out: &mut Vec<usize>) {
        out.clear();
        if size >= bound {
            return out.extend(0..bound);
        }
        // Floyd's algorithm: one draw per element chosen.
        for newest in bound - size..bound {
            let drawn = self.below(newest + 1);
            match out.binary_search(&drawn) {
                Ok(_) => out.push(newest),
                Err(place) => out.insert(place, drawn),
            }
        }
    }

    /// A Poisson count with any mean; 0 if the mean is not positive. For a mean that stays the
    /// same, [`Poisson`] is faster.
    ///
    /// From a mean of 100 it rounds a normal number of that mean and variance.
    pub fn poisson(&mut self, mean: f64) -> u32 {
        poisson::draw(self, mean)
    }
}

#[derive(Serialize, Deserialize)]
struct SavedRandom {
    seed: u64,
    member: u64,
    /// 32-bit words drawn so far.
    position: u64,
}

impl From<Random> for SavedRandom {
    fn from(Random { seed, generator }: Random) -> Self {
        Self { seed, member: generator.get_stream(), position: generator.get_word_pos() as u64 }
    }
}

impl From<SavedRandom> for Random {
    fn from(SavedRandom { seed, member, position }: SavedRandom) -> Self {
        let mut random = Self::new(seed, member);
        random.generator.set_word_pos(position.into());
        random
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_zero_is_the_published_chacha8_keystream() {
        // The all-zero key and nonce give the bytes 3e 00 ef 2f 89 5f 40 d6.
        assert_eq!(Random::new(0, 0).bits(), 0xd640_5f89_2fef_003e);
        assert_ne!(Random::new(0, 1).bits(), Random::new(0, 0).bits());
        assert_ne!(Random::new(1, 0).bits(), Random::new(0, 0).bits());
    }

    #[test]
    fn resumes_at_any_position() {
        let mut random = Random::new(7, 3);
        for _ in 0..200 {
            let mut resumed = Random::from(SavedRandom::from(random.clone()));
            assert_eq!((resumed.bits(), resumed.word()), (random.bits(), random.word()));
        }
    }

    #[test]
    fn subsets_and_shuffles_are_uniform() {
        let mut random = Random::new(1, 0);
        let (mut chosen, mut first) = ([0.0f64; 7], [0.0f64; 7]);
        for _ in 0..21_000 {
            let subset = random.subset(7, 3);
            assert!(subset.len() == 3 && subset.is_sorted_by(|a, b| a < b));
            subset.iter().for_each(|&item| chosen[item] += 1.0);
            let mut items = [0, 1, 2, 3, 4, 5, 6];
            random.shuffle(&mut items);
            first[items[0]] += 1.0;
        }
        assert!(chosen.iter().all(|count| (count - 9000.0).abs() < 300.0), "{chosen:?}");
        assert!(first.iter().all(|count| (count - 3000.0).abs() < 220.0), "{first:?}");
        assert_eq!((random.below(0), random.subset(2, 5)), (0, vec![0, 1]));
    }
}

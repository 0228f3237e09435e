use rand::TryRng;
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};
use std::convert::Infallible;

/// The draws that generators make, from Steele, Lea and Flood's SplitMix64.
///
/// A row is little more than its draws, and with ChaCha most generators take twice as long. Any
/// saved state is valid, since it is only a counter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dice(u64);

impl Dice {
    fn new(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).bits().wrapping_add(stream)).bits())
    }

    /// The draws for rows. A combinator shares its seed with its first source, so each takes the
    /// stream numbered by how many generators lie inside it.
    pub(crate) fn for_rows(seed: u64, inside: usize) -> Self {
        Self::new(seed, inside as u64)
    }

    /// The draws that shape a concept, independent of any rows drawn with the same seed.
    pub(crate) fn for_concept(seed: u64) -> Self {
        Self::new(seed, u64::MAX)
    }

    /// The seed of a source that has `before` generators ahead of it in its combinator.
    pub(crate) fn source_seed(seed: u64, before: usize) -> u64 {
        if before == 0 { seed } else { Self::new(seed, u64::MAX - before as u64).bits() }
    }

    #[inline]
    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    #[inline]
    pub(crate) fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    #[inline]
    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    #[inline]
    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        probability > 0.0 && self.uniform() < probability
    }

    /// Fills `values` from `low` up to `high`, two to a draw: 32 bits are plenty for a feature.
    #[inline]
    pub(crate) fn fill(&mut self, values: &mut [f64], low: f64, high: f64) {
        let scale = (high - low) / (1u64 << 32) as f64;
        let (pairs, odd) = values.as_chunks_mut();
        for pair in pairs {
            let bits = self.bits();
            *pair = [bits as u32, (bits >> 32) as u32].map(|half| low + scale * f64::from(half));
        }
        if let [last] = odd {
            *last = low + scale * f64::from(self.bits() as u32);
        }
    }

    /// One index below each of a few small `bounds`, all from one draw. The bias is at most the
    /// product of the bounds over 2⁶⁴.
    #[inline]
    pub(crate) fn indices<const N: usize>(&mut self, bounds: [u8; N]) -> [u8; N] {
        let mut rest = self.bits();
        bounds.map(|bound| {
            let product = u128::from(rest) * u128::from(bound);
            rest = product as u64;
            (product >> 64) as u8
        })
    }

    /// A standard normal number by the ziggurat method, which rarely needs a logarithm.
    #[inline]
    pub(crate) fn gaussian(&mut self) -> f64 {
        StandardNormal.sample(self)
    }

    /// With chance `noise`, the other of two classes.
    #[inline]
    pub(crate) fn flip(&mut self, class: bool, noise: f64) -> usize {
        usize::from(class != self.chance(noise))
    }

    /// Any index below `bound` but `index`, unless there is no other.
    pub(crate) fn other(&mut self, index: usize, bound: usize) -> usize {
        (index + 1 + self.below(bound - 1)) % bound
    }

    /// Overwrites `direction` with numbers from `low` to 1, scaled to the given `length`.
    #[inline]
    pub(crate) fn heading(&mut self, direction: &mut [f64], low: f64, length: f64) {
        self.fill(direction, low, 1.0);
        let norm = direction.iter().map(|x| x * x).sum::<f64>().sqrt();
        let scale = length / norm.max(1e-30);
        direction.iter_mut().for_each(|x| *x *= scale);
    }
}

impl TryRng for Dice {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.bits() as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.bits() as u8);
        Ok(())
    }
}

//! Both detectors against their definitions, and on streams with known change points.

mod adwin;
mod ddm;

use serde::{Serialize, de::DeserializeOwned};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn bit(&mut self, chance: f64) -> bool {
        self.uniform() < chance
    }
}

fn save(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).unwrap()
}

fn load<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<100_000>();
    bincode::serde::decode_from_slice(bytes, config).ok().map(|(value, _)| value)
}

/// Every copy of `bytes` with one byte replaced by a few telling values.
fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).flat_map(move |place| {
        [0, 1, 6, 0x7f, 0xff].map(|byte| {
            let mut copy = bytes.to_vec();
            copy[place] = byte;
            copy
        })
    })
}

//! Tests of the core types.

mod params;
mod rows;
mod schema;

use proptest::test_runner::{Config, RngSeed};
use serde::{Serialize, de::DeserializeOwned};

fn seeded() -> Config {
    Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Saves one type and loads another, so that a test can write states that no value would.
fn recode<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, String> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard()).unwrap();
    let decoded = bincode::serde::decode_from_slice(&bytes, bincode::config::standard());
    decoded.map(|(value, _)| value).map_err(|error| error.to_string())
}

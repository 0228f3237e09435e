//! Tests of the fuzzy Hoeffding tree through its public interface.

mod arithmetic;
mod conformance;
mod exports;
mod production;
mod properties;

use fuzzy_hoeffding::{FuzzyHoeffding, FuzzyHoeffdingParams as Params};
use stream_core::{Classifier, Instance, Learner, Schema};

/// A seeded source of numbers from 0 to 1.
struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> f64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn row<const N: usize>(&mut self) -> [f64; N] {
        [0.0; N].map(|_| self.roll())
    }
}

/// The defaults, on features that are declared to lie from 0 to 1.
fn unit() -> Params {
    Params::default().bounds(vec![0.0, 1.0])
}

fn model(features: usize, params: Params) -> FuzzyHoeffding {
    FuzzyHoeffding::new(&Schema::numeric(features, 2).unwrap(), params).unwrap()
}

fn teach(model: &mut FuzzyHoeffding, values: &[f64], class: impl Into<usize>) {
    model.learn(Instance::labelled(values, class.into())).unwrap();
}

fn probabilities(model: &mut FuzzyHoeffding, values: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    model.probabilities(values, &mut out).unwrap();
    out
}

fn measure(model: &FuzzyHoeffding, name: &str) -> f64 {
    model.measurements().into_iter().find(|(key, _)| *key == name).unwrap().1
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

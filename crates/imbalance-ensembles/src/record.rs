//! The voting weights of the Learn++ family, from errors averaged over time.

use crate::member::{Member, log_weight};
use serde::{Deserialize, Serialize};

/// The sigmoid σ(age) = 1 / (1 + exp(−a(age − b))) that weighs errors.
#[derive(Clone, Copy)]
pub(crate) struct Sigmoid {
    pub(crate) slope: f64,
    pub(crate) midpoint: f64,
}

impl Sigmoid {
    fn at(self, age: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * (age - self.midpoint)).exp())
    }
}

/// A member's past values of β = ε / (1 − ε), as running sums.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    age: f64,
    sigmoids: f64,
    weighted: f64,
}

/// Sets each member's weight to −ln of its mean β, given its error ε on the latest chunk.
///
/// With `quirks` the mean runs across the members' latest errors, not along each one's history.
pub(crate) fn reweigh(members: &mut [Member], errors: &[f64], sigmoid: Sigmoid, quirks: bool) {
    let beta = |error: f64| error / (1.0 - error);
    if !quirks {
        for (member, &error) in members.iter_mut().zip(errors) {
            let record = &mut member.record;
            let sigma = sigmoid.at(record.age);
            record.age += 1.0;
            record.sigmoids += sigma;
            record.weighted += sigma * beta(error.min(0.5));
            member.weight = log_weight(record.weighted / record.sigmoids);
        }
    } else if let [only] = members {
        only.weight = 1.0;
    } else {
        let count = members.len();
        let sigmas: Vec<f64> = (0..count).map(|k| sigmoid.at((count - k) as f64)).collect();
        let omega = |k: usize| sigmas[k] / sigmas[..count - k].iter().sum::<f64>();
        let terms: Vec<f64> = (0..count).map(|k| omega(k) * beta(errors[k])).collect();
        for (k, member) in members.iter_mut().enumerate() {
            member.weight = log_weight(terms[..count - k].iter().sum());
        }
    }
}

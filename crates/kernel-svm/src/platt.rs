//! Platt's sigmoid, fitted by Newton's method with backtracking (Lin, Lin and Weng, 2007).

use serde::{Deserialize, Serialize};
use stream_core::Error;
use stream_core::support::ensure_state;

const MAX_STEPS: usize = 100;
const FLAT_GRADIENT: f64 = 1e-5;
/// Keeps the Hessian invertible when all decisions are equal.
const RIDGE: f64 = 1e-12;
/// A step is taken if it gains this share of what the gradient promises.
const SUFFICIENT_GAIN: f64 = 1e-4;
const MAX_HALVINGS: i32 = 34;

/// The probability 1 / (1 + exp(Af + B)) that a point with decision f is positive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(f64, f64)", into = "(f64, f64)")]
pub struct Platt {
    a: f64,
    b: f64,
}

impl Platt {
    /// The probability of the positive class at this decision value.
    pub fn probability(&self, decision: f64) -> f64 {
        1.0 / (1.0 + (self.a * decision + self.b).exp())
    }

    /// Fits pairs of a decision and whether its point is positive.
    pub(crate) fn fit(examples: &[(f64, bool)]) -> Self {
        let positives = examples.iter().filter(|(_, positive)| *positive).count() as f64;
        let negatives = examples.len() as f64 - positives;
        // Targets short of 0 and 1 keep the slope finite on separable data.
        let (high, low) = ((positives + 1.0) / (positives + 2.0), 1.0 / (negatives + 2.0));
        let target = |&(decision, positive)| (decision, if positive { high } else { low });
        let targets: Vec<(f64, f64)> = examples.iter().map(target).collect();
        let mut sigmoid = Self { a: 0.0, b: ((negatives + 1.0) / (positives + 1.0)).ln() };
        let mut loss = sigmoid.loss(&targets);
        for _ in 0..MAX_STEPS {
            let Some(better) = sigmoid.newton_step(&targets, loss) else { break };
            (sigmoid, loss) = better;
        }
        sigmoid
    }

    /// The cross-entropy, in a form that cannot overflow.
    fn loss(&self, targets: &[(f64, f64)]) -> f64 {
        let term = |&(decision, target): &(f64, f64)| {
            let z = self.a * decision + self.b;
            target * z - z.min(0.0) + (-z.abs()).exp().ln_1p()
        };
        targets.iter().map(term).sum()
    }

    /// A better sigmoid with its loss, unless this one is the optimum.
    fn newton_step(&self, targets: &[(f64, f64)], loss: f64) -> Option<(Self, f64)> {
        let (mut ga, mut gb, mut haa, mut hab, mut hbb) = (0.0, 0.0, RIDGE, 0.0, RIDGE);
        for &(decision, target) in targets {
            let p = self.probability(decision);
            let (residual, spread) = (target - p, p * (1.0 - p));
            ga += decision * residual;
            gb += residual;
            haa += decision * decision * spread;
            hab += decision * spread;
            hbb += spread;
        }
        if ga.abs() < FLAT_GRADIENT && gb.abs() < FLAT_GRADIENT {
            return None;
        }
        let determinant = haa * hbb - hab * hab;
        let (da, db) = ((hab * gb - hbb * ga) / determinant, (hab * ga - haa * gb) / determinant);
        (0..MAX_HALVINGS).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            let next = Self { a: self.a + length * da, b: self.b + length * db };
            let next_loss = next.loss(targets);
            let promised = length * (ga * da + gb * db);
            (next_loss < loss + SUFFICIENT_GAIN * promised).then_some((next, next_loss))
        })
    }
}

impl From<Platt> for (f64, f64) {
    fn from(Platt { a, b }: Platt) -> Self {
        (a, b)
    }
}

impl TryFrom<(f64, f64)> for Platt {
    type Error = Error;

    fn try_from((a, b): (f64, f64)) -> Result<Self, Error> {
        ensure_state(a.is_finite() && b.is_finite(), "a sigmoid is not finite")?;
        Ok(Self { a, b })
    }
}

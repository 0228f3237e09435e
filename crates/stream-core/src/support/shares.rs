use super::{argmax, ensure_state, normalise, vec_bytes};
use crate::Error;
use serde::{Deserialize, Serialize};

/// The weight seen so far of each class: the answer of a model that knows nothing better yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct ClassShares {
    /// Up to the highest class seen.
    weights: Vec<f64>,
}

impl ClassShares {
    /// Counts one row, whose class has been checked against a schema.
    #[inline]
    pub fn add(&mut self, class: usize, weight: f64) {
        if class >= self.weights.len() {
            self.weights.resize(class + 1, 0.0);
        }
        self.weights[class] += weight;
    }

    /// The weight of each class up to the highest seen.
    #[inline]
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The heaviest class, the lowest on ties.
    #[inline]
    pub fn predict(&self) -> Option<usize> {
        argmax(&self.weights).filter(|&class| self.weights[class] > 0.0)
    }

    /// Answers as [`Classifier::probabilities`](crate::Classifier::probabilities) does, for a
    /// schema of `classes` classes.
    pub fn probabilities(&self, classes: usize, out: &mut Vec<f64>) -> Option<usize> {
        out.clear();
        let class = self.predict()?;
        out.extend_from_slice(&self.weights);
        out.resize(classes, 0.0);
        normalise(out);
        Some(class)
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.weights)
    }
}

impl From<ClassShares> for Vec<f64> {
    fn from(shares: ClassShares) -> Self {
        shares.weights
    }
}

impl TryFrom<Vec<f64>> for ClassShares {
    type Error = Error;

    fn try_from(weights: Vec<f64>) -> Result<Self, Error> {
        let sound =
            weights.iter().all(|&weight| weight >= 0.0) && weights.iter().sum::<f64>().is_finite();
        ensure_state(sound, "a class weight is negative or not finite")?;
        Ok(Self { weights })
    }
}

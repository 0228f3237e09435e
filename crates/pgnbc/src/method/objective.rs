//! The objective weight Oₜ (Eqs. 25–28).

use super::Chunk;
use crate::table::are_weights;
use serde::{Deserialize, Serialize};
use stream_core::Error;
use stream_core::support::{ensure_state, vec_bytes};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ObjectiveWeight {
    /// The weight of all rows predicted correctly, and of all rows predicted.
    right: f64,
    scored: f64,
    /// For each class, the mean of the running accuracy and of its sensitivity and specificity on
    /// the last chunk, leaving out any that is undefined.
    pub(super) by_class: Vec<f64>,
}

impl ObjectiveWeight {
    pub(super) fn update(&mut self, chunk: &Chunk<'_>) {
        // For each class, the weight of its rows that were missed and found, and of false claims.
        let mut counts = vec![[0.0; 3]; chunk.scope.classes];
        let mut total = 0.0;
        for (verdict, class, weight) in chunk.outcomes(chunk.verdicts) {
            let is_right = verdict.class == class;
            if let Some(counts) = counts.get_mut(class) {
                counts[usize::from(is_right)] += weight;
            }
            counts[verdict.class][2] += f64::from(!is_right) * weight;
            total += weight;
        }
        self.right += counts.iter().map(|[_, found, _]| found).sum::<f64>();
        self.scored += total;
        let accuracy = self.right / self.scored;
        let objective = |&[missed, found, claimed]: &[f64; 3]| {
            let others = total - (missed + found);
            let terms = [accuracy, found / (missed + found), 1.0 - claimed / others];
            let defined = terms.iter().filter(|term| term.is_finite());
            let sum: f64 = defined.clone().map(|term| term.clamp(0.0, 1.0)).sum();
            sum / defined.count().max(1) as f64
        };
        self.by_class = counts.iter().map(objective).collect();
    }

    /// The mean over the classes that have weight, once a chunk has been predicted.
    pub(super) fn scalar(&self, weights: &[f64]) -> Option<f64> {
        let seen = self.by_class.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let count = seen.clone().count();
        (count > 0).then(|| seen.map(|(objective, _)| objective).sum::<f64>() / count as f64)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let sound = are_weights(&[self.right, self.scored]) && are_weights(&self.by_class);
        ensure_state(sound, "the objective weight is out of range")
    }

    pub(super) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.by_class)
    }
}

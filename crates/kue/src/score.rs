//! How well a member's labels agree with a chunk's.

use crate::Weighting;
use stream_core::Rows;

/// Counts the rows of each class into `totals`.
pub(crate) fn count_classes(rows: Rows<'_>, totals: &mut Vec<u64>) {
    totals.clear();
    totals.resize(rows.shape().classes(), 0);
    rows.classes().iter().flatten().for_each(|&class| totals[class] += 1);
}

/// The sums over a chunk that a score needs. Row weights play no part.
#[derive(Default)]
pub(crate) struct Agreement {
    rows: u64,
    right: u64,
    /// Σ r·c over the classes, which is the sum over the rows of the predicted class's true total.
    chance: u64,
}

impl Agreement {
    /// Adds a label per row, given the whole chunk's `totals`. An abstention is the first class.
    pub(crate) fn add(&mut self, labels: &[Option<usize>], rows: Rows<'_>, totals: &[u64]) {
        self.rows += labels.len() as u64;
        for (label, &class) in labels.iter().zip(rows.classes()) {
            let label = label.unwrap_or(0);
            self.right += u64::from(Some(label) == class);
            self.chance += totals[label];
        }
    }

    pub(crate) fn score(self, weighting: Weighting) -> f64 {
        let Self { rows, right, chance } = self;
        match weighting {
            Weighting::Accuracy => right as f64 / rows as f64,
            Weighting::Kappa if chance == rows * rows => 1.0,
            Weighting::Kappa => {
                ((rows * right) as f64 - chance as f64) / (rows * rows - chance) as f64
            }
        }
    }
}

//! How well a member's labels agree with a chunk's.

use crate::Weighting;

/// The true classes of one chunk, which all members are scored against.
pub(crate) struct Truth<'a> {
    classes: &'a [Option<usize>],
    /// Rows per class.
    totals: &'a [u64],
}

impl<'a> Truth<'a> {
    /// Counts the classes into `totals`, which is working memory.
    pub(crate) fn new(
        classes: &'a [Option<usize>],
        known: usize,
        totals: &'a mut Vec<u64>,
    ) -> Self {
        totals.clear();
        totals.resize(known, 0);
        classes.iter().flatten().for_each(|&class| totals[class] += 1);
        Self { classes, totals }
    }

    /// Scores one label per row, ignoring row weights. An abstention counts as the first class.
    pub(crate) fn score(&self, labels: &[Option<usize>], weighting: Weighting) -> f64 {
        // Σ r·c over the classes is the sum, over the rows, of the predicted class's true total.
        let (mut right, mut chance) = (0, 0);
        for (label, &class) in labels.iter().zip(self.classes) {
            let label = label.unwrap_or(0);
            right += u64::from(Some(label) == class);
            chance += self.totals[label];
        }
        let rows = labels.len() as u64;
        match weighting {
            Weighting::Accuracy => right as f64 / rows as f64,
            Weighting::Kappa if chance == rows * rows => 1.0,
            Weighting::Kappa => {
                ((rows * right) as f64 - chance as f64) / (rows * rows - chance) as f64
            }
        }
    }
}

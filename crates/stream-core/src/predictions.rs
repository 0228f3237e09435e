use crate::{Classifier, Error};

/// The answers for a block of rows. Batch methods append to it; [`clear`](Self::clear) it to
/// reuse its memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    classes: Vec<Option<usize>>,
    wants_probabilities: bool,
    probabilities: Vec<f64>,
    /// Where each row's probabilities end. Rows differ in length as the schema grows.
    ends: Vec<usize>,
    /// Always empty between calls.
    scratch: Vec<f64>,
}

impl Predictions {
    /// Asks for classes alone, which is the faster.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for class probabilities too.
    pub fn with_probabilities() -> Self {
        Self { wants_probabilities: true, ..Self::default() }
    }

    /// Whether probabilities are kept.
    #[inline]
    pub fn wants_probabilities(&self) -> bool {
        self.wants_probabilities
    }

    /// How many rows have been answered.
    #[inline]
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether none has.
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// Drops the answers and keeps their memory.
    pub fn clear(&mut self) {
        self.classes.clear();
        self.probabilities.clear();
        self.ends.clear();
    }

    /// Each row's predicted class; `None` where the model had no prediction.
    #[inline]
    pub fn classes(&self) -> &[Option<usize>] {
        &self.classes
    }

    /// One row's probability for each class. It is empty if the row has no prediction or
    /// probabilities were not asked for.
    #[inline]
    pub fn probabilities(&self, row: usize) -> &[f64] {
        let Some(&end) = self.ends.get(row) else { return &[] };
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.probabilities[start..end]
    }

    /// Appends one row's answer. `probabilities` is ignored unless they are wanted and there is a
    /// prediction.
    #[inline]
    pub fn push(&mut self, class: Option<usize>, probabilities: &[f64]) {
        self.classes.push(class);
        if self.wants_probabilities {
            if class.is_some() {
                self.probabilities.extend_from_slice(probabilities);
            }
            self.ends.push(self.probabilities.len());
        }
    }

    /// Appends what `model` answers for one row.
    #[inline]
    pub fn ask<C: Classifier + ?Sized>(
        &mut self,
        model: &mut C,
        values: &[f64],
    ) -> Result<(), Error> {
        if !self.wants_probabilities {
            self.classes.push(model.predict(values)?);
            return Ok(());
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let class = model.probabilities(values, &mut scratch)?;
        self.push(class, &scratch);
        scratch.clear();
        self.scratch = scratch;
        Ok(())
    }
}

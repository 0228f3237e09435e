/// One borrowed row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance<'a> {
    /// One value per feature. NaN is missing; a nominal value is its index in the schema.
    pub values: &'a [f64],
    /// The true class, if it is known.
    pub class: Option<usize>,
    /// How much the row counts in learning. At 0 it is skipped.
    pub weight: f64,
}

impl<'a> Instance<'a> {
    /// A row of weight 1 with its class.
    #[inline]
    pub fn labelled(values: &'a [f64], class: usize) -> Self {
        Self { values, class: Some(class), weight: 1.0 }
    }

    /// A row without a class. It can be predicted, and learning it does nothing.
    #[inline]
    pub fn unlabelled(values: &'a [f64]) -> Self {
        Self { values, class: None, weight: 1.0 }
    }

    /// The same row with another weight.
    #[inline]
    #[must_use]
    pub fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// The same class and weight with other values.
    #[inline]
    pub fn with_values(self, values: &[f64]) -> Instance<'_> {
        Instance { values, class: self.class, weight: self.weight }
    }

    /// The class, if the row has anything to teach: a label and a weight above 0.
    #[inline]
    pub fn lesson(&self) -> Option<usize> {
        self.class.filter(|_| self.weight > 0.0)
    }
}

/// One owned row, which a [`Stream`](crate::Stream) refills without allocating.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// As [`Instance::values`].
    pub values: Vec<f64>,
    /// As [`Instance::class`].
    pub class: Option<usize>,
    /// As [`Instance::weight`].
    pub weight: f64,
}

impl Record {
    /// An empty, unlabelled row of weight 1.
    pub fn new() -> Self {
        Self { values: Vec::new(), class: None, weight: 1.0 }
    }

    /// Borrows the row.
    #[inline]
    pub fn instance(&self) -> Instance<'_> {
        Instance { values: &self.values, class: self.class, weight: self.weight }
    }

    /// Overwrites the row with a copy of another.
    #[inline]
    pub fn set(&mut self, row: Instance<'_>) {
        self.values.clear();
        self.values.extend_from_slice(row.values);
        (self.class, self.weight) = (row.class, row.weight);
    }
}

impl Default for Record {
    fn default() -> Self {
        Self::new()
    }
}

use super::lanes::{LANES, Lanes};
use stream_core::{Shape, support::vec_bytes};

/// The numeric features of one row, laid out for a [`GaussianTable`](super::GaussianTable).
///
/// Fill it once per row and hand it to any number of tables. It is working memory: make a new one
/// when the schema gains a feature, and do not save it.
#[derive(Clone, Debug, Default)]
pub struct NumericRow {
    features: Vec<usize>,
    pub(super) lanes: Vec<Lanes>,
    /// Whether no value is missing.
    pub(super) complete: bool,
}

impl NumericRow {
    /// Room for the numeric features of `shape`.
    pub fn new(shape: &Shape) -> Self {
        let numeric = (0..shape.features()).filter(|&f| shape.cardinality(f).is_none());
        let features: Vec<usize> = numeric.collect();
        let lanes = vec![Lanes::default(); features.len().div_ceil(LANES)];
        Self { features, lanes, complete: true }
    }

    /// For each column of a table, its feature in the schema.
    #[inline]
    pub fn features(&self) -> &[usize] {
        &self.features
    }

    /// Takes the numeric features from a whole row. Any that it lacks are missing.
    pub fn set(&mut self, values: &[f64]) {
        let dense = self.features.last().is_some_and(|&last| last + 1 == self.features.len());
        if let Some(values) = values.get(..self.features.len()).filter(|_| dense) {
            let (whole, rest) = values.as_chunks::<LANES>();
            self.lanes.iter_mut().zip(whole).for_each(|(lanes, four)| lanes.0 = *four);
            if let Some(last) = self.lanes.get_mut(whole.len()) {
                last.0 = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
            }
            self.complete = !values.iter().fold(false, |any, x| any | x.is_nan());
            return;
        }
        self.complete = true;
        for (column, &feature) in self.features.iter().enumerate() {
            let value = values.get(feature).copied().unwrap_or(f64::NAN);
            self.lanes[column / LANES].0[column % LANES] = value;
            self.complete &= !value.is_nan();
        }
    }

    /// The value in a column; NaN if it is missing or there is no such column.
    #[inline]
    pub fn get(&self, column: usize) -> f64 {
        if column < self.features.len() {
            self.lanes[column / LANES].0[column % LANES]
        } else {
            f64::NAN
        }
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.features) + vec_bytes(&self.lanes)
    }
}

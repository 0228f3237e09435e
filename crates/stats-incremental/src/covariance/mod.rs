//! Covariance and Pearson correlation of weighted rows with missing values.
//!
//! ```
//! use stats_incremental::covariance::Covariance;
//!
//! let mut summary = Covariance::new(2)?;
//! summary.add_block(&[1.0, 8.0, 2.0, 6.0, 3.0, 4.0], &[1.0; 3])?;
//! summary.add(&[10.0, f64::NAN], 1.0)?;
//! assert_eq!(summary.mean(0), Some(4.0));
//! assert!((summary.correlation(0, 1).unwrap() + 1.0).abs() < 1e-12);
//! # Ok::<(), stream_core::Error>(())
//! ```

mod pair;
#[cfg(test)]
mod tests;

use nalgebra::{DMatrix, DVector, DVectorView};
use pair::Pair;
use serde::{Deserialize, Serialize};
use stream_core::support::{ensure_state, vec_bytes};
use stream_core::{Error, Merge, limits};

/// Rows in one matrix product: enough to pay for its set-up, and few enough to stay in cache.
const PANEL: usize = 512;

/// A mergeable summary of how features vary together.
///
/// Each pair of features is summarised over the rows that have both, so with missing values the
/// matrices need not be positive semi-definite. Time per row and memory are quadratic in the
/// features. Complete rows are much the cheaper, above all in [blocks](Self::add_block).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedCovariance", into = "SavedCovariance")]
pub struct Covariance {
    /// The weight, means and summed products of deviations of the complete rows. Only the lower
    /// triangle of `products` is read.
    weight: f64,
    means: DVector<f64>,
    products: DMatrix<f64>,
    /// The lower triangle for the other rows, row by row; empty until there is one.
    pairs: Vec<Pair>,
    /// Working memory.
    gap: DVector<f64>,
}

const fn triangle(side: usize) -> usize {
    side * (side + 1) / 2
}

impl Covariance {
    /// The most features that a summary can have.
    pub const MAX_FEATURES: usize = 2048;

    /// An empty summary of rows with this many values.
    pub fn new(features: usize) -> Result<Self, Error> {
        if features > Self::MAX_FEATURES {
            let what = "features in a covariance summary".to_owned();
            return Err(Error::Limit { what, limit: Self::MAX_FEATURES });
        }
        Ok(Self {
            weight: 0.0,
            means: DVector::zeros(features),
            products: DMatrix::zeros(features, features),
            pairs: Vec::new(),
            gap: DVector::zeros(features),
        })
    }

    /// How many values a row has.
    pub fn features(&self) -> usize {
        self.means.len()
    }

    /// Widens the summary to at least `features`. The rows so far have the new ones missing.
    pub fn grow(&mut self, features: usize) -> Result<(), Error> {
        if features > self.features() {
            let mut wider = Self::new(features)?;
            let lower = (0..self.features()).flat_map(|a| (0..=a).map(move |b| (a, b)));
            wider.pairs.extend(lower.map(|(a, b)| self.pair(a, b).unwrap_or_default()));
            wider.pairs.resize(triangle(features), Pair::default());
            *self = wider;
        }
        Ok(())
    }

    /// Adds one row, in which NaN is a missing value. On an error the summary is unchanged.
    pub fn add(&mut self, values: &[f64], weight: f64) -> Result<(), Error> {
        let has_gaps = self.check(values, &[weight])?;
        if has_gaps {
            self.add_incomplete(values, weight);
        } else {
            self.join_means(values, weight);
        }
        Ok(())
    }

    /// Adds rows that lie one after another in `values`, with one weight each. The complete ones
    /// go through a matrix product. On an error the summary is unchanged.
    pub fn add_block(&mut self, values: &[f64], weights: &[f64]) -> Result<(), Error> {
        let (has_gaps, width) = (self.check(values, weights)?, self.features());
        if width == 0 {
            return Ok(());
        }
        for (values, weights) in values.chunks(PANEL * width).zip(weights.chunks(PANEL)) {
            if !has_gaps && !weights.contains(&0.0) {
                self.add_panel(values.to_vec(), weights);
                continue;
            }
            let (mut complete, mut their_weights) = (Vec::new(), Vec::new());
            for (row, &weight) in values.chunks_exact(width).zip(weights) {
                if row.iter().any(|x| x.is_nan()) {
                    self.add_incomplete(row, weight);
                } else if weight > 0.0 {
                    complete.extend_from_slice(row);
                    their_weights.push(weight);
                }
            }
            self.add_panel(complete, &their_weights);
        }
        Ok(())
    }

    /// Checks rows, and says whether any value is missing.
    fn check(&self, values: &[f64], weights: &[f64]) -> Result<bool, Error> {
        let expected = self.features().saturating_mul(weights.len());
        if values.len() != expected {
            return Err(Error::Width { expected, found: values.len() });
        }
        if let Some(&weight) = weights.iter().find(|w| !(0.0..=limits::WEIGHT).contains(*w)) {
            return Err(Error::Weight(weight));
        }
        if values.iter().fold(true, |all, x| all & (x.abs() <= limits::MAGNITUDE)) {
            return Ok(false);
        }
        match values.iter().position(|x| x.abs() > limits::MAGNITUDE) {
            Some(at) => Err(Error::Number { feature: at % self.features(), value: values[at] }),
            None => Ok(true),
        }
    }

    /// Adds complete rows of positive weight.
    fn add_panel(&mut self, mut values: Vec<f64>, weights: &[f64]) {
        let width = self.features();
        let Some(origin) = values.get(..width).map(<[f64]>::to_vec) else { return };
        // Measuring from the first row makes the deviations of a constant feature exactly 0.
        let weight: f64 = weights.iter().sum();
        let mut means = vec![0.0; width];
        for (row, &row_weight) in values.chunks_exact(width).zip(weights) {
            for ((sum, x), origin) in means.iter_mut().zip(row).zip(&origin) {
                *sum += row_weight * (x - origin);
            }
        }
        means.iter_mut().zip(&origin).for_each(|(mean, origin)| *mean = origin + *mean / weight);
        for (row, row_weight) in values.chunks_exact_mut(width).zip(weights) {
            let scale = row_weight.sqrt();
            row.iter_mut().zip(&means).for_each(|(x, mean)| *x = (*x - mean) * scale);
        }
        let panel = DMatrix::from_vec(width, weights.len(), values);
        self.products.gemm(1.0, &panel, &panel.transpose(), 1.0);
        self.join_means(&means, weight);
    }

    /// Takes in a group of complete rows, apart from its own summed products.
    fn join_means(&mut self, means: &[f64], weight: f64) {
        if self.weight == 0.0 {
            self.means.copy_from_slice(means);
            self.weight = weight;
            return;
        }
        let (share, gap) = (weight / (self.weight + weight), &mut self.gap);
        DVectorView::from_slice(means, means.len()).sub_to(&self.means, gap);
        self.products.syger(self.weight * share, gap, gap, 1.0);
        self.means.axpy(share, gap, 1.0);
        self.weight += weight;
    }

    fn add_incomplete(&mut self, values: &[f64], weight: f64) {
        self.pairs.resize(triangle(values.len()), Pair::default());
        for (a, &x) in values.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
            for (pair, &y) in self.pairs[triangle(a)..].iter_mut().zip(&values[..=a]) {
                if !y.is_nan() {
                    pair.merge(&Pair { weight, means: [x, y], ..Pair::default() });
                }
            }
        }
    }

    /// Multiplies the weight of every row so far by `factor`, from 0 to 1.
    pub fn fade(&mut self, factor: f64) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&factor) {
            let accepted = "a number from 0 to 1";
            return Err(stream_core::ParamError::value("factor", factor, accepted).into());
        }
        self.weight *= factor;
        self.products *= factor;
        self.pairs.iter_mut().for_each(|pair| pair.fade(factor));
        Ok(())
    }

    /// The summary of the rows that have both features, the later feature first.
    fn pair(&self, a: usize, b: usize) -> Option<Pair> {
        let (a, b) = (a.max(b), a.min(b));
        let mut pair = Pair {
            weight: self.weight,
            means: [*self.means.get(a)?, self.means[b]],
            squares: [self.products[(a, a)], self.products[(b, b)]],
            product: self.products[(a, b)],
        };
        if let Some(incomplete) = self.pairs.get(triangle(a) + b) {
            pair.merge(incomplete);
        }
        (pair.weight > 0.0).then_some(pair)
    }

    /// The weight of the rows that have both features.
    pub fn weight(&self, a: usize, b: usize) -> f64 {
        self.pair(a, b).map_or(0.0, |pair| pair.weight)
    }

    /// The mean of a feature, if any row has it.
    pub fn mean(&self, feature: usize) -> Option<f64> {
        self.pair(feature, feature).map(|pair| pair.means[0])
    }

    /// The population covariance of two features, if any row has both.
    pub fn covariance(&self, a: usize, b: usize) -> Option<f64> {
        self.pair(a, b).map(|pair| pair.product / pair.weight)
    }

    /// Pearson's coefficient, if both features vary over the rows that have both.
    pub fn correlation(&self, a: usize, b: usize) -> Option<f64> {
        let pair = self.pair(a, b)?;
        let scale = pair.squares[0].sqrt() * pair.squares[1].sqrt();
        (scale > 0.0).then(|| (pair.product / scale).clamp(-1.0, 1.0))
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        (self.products.len() + 2 * self.features()) * size_of::<f64>() + vec_bytes(&self.pairs)
    }
}

impl Merge for Covariance {
    fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if other.features() != self.features() {
            return Err(Error::Width { expected: self.features(), found: other.features() });
        }
        self.products += &other.products;
        self.join_means(other.means.as_slice(), other.weight);
        self.pairs.resize(self.pairs.len().max(other.pairs.len()), Pair::default());
        self.pairs.iter_mut().zip(&other.pairs).for_each(|(pair, other)| pair.merge(other));
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct SavedCovariance {
    weight: f64,
    means: Vec<f64>,
    /// The lower triangle, row by row.
    products: Vec<f64>,
    pairs: Vec<Pair>,
}

impl From<Covariance> for SavedCovariance {
    fn from(Covariance { weight, means, products, pairs, .. }: Covariance) -> Self {
        let lower = (0..means.len()).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let products = lower.map(|place| products[place]).collect();
        Self { weight, means: means.as_slice().to_vec(), products, pairs }
    }
}

impl TryFrom<SavedCovariance> for Covariance {
    type Error = Error;

    fn try_from(saved: SavedCovariance) -> Result<Self, Error> {
        let SavedCovariance { weight, means, products, pairs } = saved;
        let cells = triangle(means.len().min(Self::MAX_FEATURES + 1));
        let whole = products.len() == cells && (pairs.is_empty() || pairs.len() == cells);
        ensure_state(whole, "a covariance summary is incomplete")?;
        let mut summary = Self { weight, pairs, ..Self::new(means.len())? };
        summary.means.copy_from_slice(&means);
        let mut sound = summary.pairs.iter().all(Pair::is_sound) && pair::is_weight(weight);
        for a in 0..means.len() {
            for b in 0..=a {
                let squares = [a, b].map(|feature| products[triangle(feature) + feature]);
                let product = products[triangle(a) + b];
                sound &= Pair { weight, means: [means[a], means[b]], squares, product }.is_sound();
                summary.products[(a, b)] = product;
            }
        }
        ensure_state(sound, "a covariance summary holds a number out of range")?;
        Ok(summary)
    }
}

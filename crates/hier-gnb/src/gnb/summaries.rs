//! What the nodes know about the features, and how they forget it.

use crate::{Forgetting, HierGnbParams};
use serde::{Deserialize, Serialize};
use stats_incremental::{GaussianTable, NominalTable, NumericRow, Variance};
use stream_core::support::{ensure_state, vec_bytes};
use stream_core::{Error, Instance, Shape, limits};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Summaries {
    pub(super) numeric: GaussianTable,
    pub(super) nominal: NominalTable,
    /// By node, under [`Forgetting::Window`].
    windows: Vec<Ring>,
    /// The numeric features of the row in hand.
    #[serde(skip)]
    row: NumericRow,
}

/// The values and weights of a node's latest rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Ring {
    rows: Vec<(Vec<f64>, f64)>,
    oldest: usize,
}

impl Summaries {
    pub(super) fn new(shape: &Shape, params: &HierGnbParams) -> Self {
        let variance = match params.forgetting {
            Forgetting::TimeFading | Forgetting::NodeFading => Variance::Population,
            _ => Variance::Sample,
        };
        Self {
            numeric: GaussianTable::new(variance, params.min_variance),
            nominal: NominalTable::new(shape),
            windows: Vec::new(),
            row: NumericRow::new(shape),
        }
    }

    pub(super) fn grow(&mut self, shape: &Shape) {
        self.row = NumericRow::new(shape);
        self.nominal.grow(shape);
    }

    /// Checks a loaded state and rebuilds its working memory.
    pub(super) fn restore(&mut self, shape: &Shape, nodes: usize) -> Result<(), Error> {
        self.row = NumericRow::new(shape);
        let fits = self.numeric.columns() == self.row.features().len()
            && self.nominal.fits(shape)
            && self.numeric.rows() == nodes
            && (0..nodes).all(|node| self.numeric.has_row(node));
        ensure_state(fits, "the statistics do not fit the nodes and features")?;
        // A short row dates from before some features, and is not widened merely to be checked.
        let value = |(feature, &x): (usize, &f64)| {
            let in_range = |values| (0.0..values as f64).contains(&x);
            x.is_nan() || shape.cardinality(feature).map_or(x.abs() <= limits::MAGNITUDE, in_range)
        };
        let row = |(values, weight): &(Vec<f64>, f64)| {
            (*weight > 0.0 && *weight <= limits::WEIGHT) && values.iter().enumerate().all(value)
        };
        let ring = |ring: &Ring| ring.oldest < ring.rows.len().max(1) && ring.rows.iter().all(row);
        ensure_state(self.windows.iter().all(ring), "a row of a node's window is damaged")
    }

    /// For each numeric column, its feature in the schema.
    pub(super) fn numeric_features(&self) -> &[usize] {
        self.row.features()
    }

    /// Takes a row in hand, for [`score`](Self::score) and [`add`](Self::add).
    #[inline]
    pub(super) fn take(&mut self, values: &[f64]) {
        self.row.set(values);
    }

    /// Overwrites `out` with the log score of each sibling for the row in hand.
    #[inline]
    pub(super) fn score(&mut self, values: &[f64], siblings: &[usize], out: &mut Vec<f64>) {
        if let [_] = siblings {
            out.clear();
            return out.push(0.0);
        }
        self.numeric.scores_among(&self.row, siblings, out);
        if !self.nominal.is_idle() {
            for (score, &node) in out.iter_mut().zip(siblings) {
                *score += self.nominal.log_likelihood(node, values);
            }
        }
    }

    pub(super) fn fade(&mut self, factor: f64) {
        self.numeric.fade(factor);
        self.nominal.fade(factor);
    }

    /// Counts the row in hand in one node. `admit` lets it bring new nominal values.
    #[inline]
    pub(super) fn add(
        &mut self,
        node: usize,
        row: Instance<'_>,
        params: &HierGnbParams,
        admit: bool,
    ) {
        match params.forgetting {
            Forgetting::Never | Forgetting::TimeFading => {}
            Forgetting::NodeFading => {
                self.numeric.fade_row(node, params.fading);
                self.nominal.fade_row(node, params.fading);
            }
            Forgetting::PseudoWindow => {
                let limit = (params.window - 1) as f64;
                self.nominal.fade_row(node, limit / self.numeric.weight(node));
                self.numeric.limit_row(node, limit);
            }
            Forgetting::Window => self.slide(node, row, params.window),
        }
        self.numeric.add(node, &self.row, row.weight);
        if admit {
            self.nominal.add(node, row.values, row.weight);
        } else {
            self.nominal.add_known(node, row.values, row.weight);
        }
    }

    /// Stores a row that is about to be counted, and takes back the one that it replaces.
    fn slide(&mut self, node: usize, row: Instance<'_>, size: usize) {
        if node >= self.windows.len() {
            self.windows.resize(node + 1, Ring::default());
        }
        let Ring { rows, oldest } = &mut self.windows[node];
        if rows.len() < size {
            return rows.push((row.values.to_vec(), row.weight));
        }
        let (values, weight) = &rows[*oldest];
        self.row.set(values);
        self.nominal.remove(node, values, *weight);
        // Recounting once in each turn of the ring keeps rounding errors from adding up.
        if *oldest + 1 == rows.len() || !self.numeric.remove(node, &self.row, *weight) {
            self.numeric.clear_row(node);
            self.nominal.clear_row(node);
            for (values, weight) in rows[*oldest + 1..].iter().chain(&rows[..*oldest]) {
                self.row.set(values);
                self.numeric.add(node, &self.row, *weight);
                self.nominal.add_known(node, values, *weight);
            }
        }
        let (values, weight) = &mut rows[*oldest];
        row.values.clone_into(values);
        *weight = row.weight;
        *oldest = (*oldest + 1) % rows.len();
        self.row.set(row.values);
    }

    /// The most that one node can take until the schema grows or a nominal value is first seen.
    #[inline]
    pub(super) fn node_bytes(&self, features: usize, params: &HierGnbParams) -> usize {
        let stored = if params.forgetting == Forgetting::Window { params.window } else { 0 };
        let stored = stored.saturating_mul(size_of::<(Vec<f64>, f64)>() + 8 * features);
        let tables = GaussianTable::row_bytes(self.row.features().len()) + self.nominal.row_bytes();
        stored.saturating_add(tables)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let ring = |ring: &Ring| {
            vec_bytes(&ring.rows) + ring.rows.iter().map(|row| vec_bytes(&row.0)).sum::<usize>()
        };
        let windows = vec_bytes(&self.windows) + self.windows.iter().map(ring).sum::<usize>();
        self.numeric.heap_bytes() + self.nominal.heap_bytes() + self.row.heap_bytes() + windows
    }
}

use super::lanes::Cells;
use super::{GaussianTable, NumericRow};
use crate::kernels::with_simd;
use fearless_simd::Simd;

/// ln 2π.
const LN_TAU: f64 = 1.837_877_066_409_345_6;
/// The score of a row that has weight stays finite, however far away the values are.
const LEAST_SCORE: f64 = -1e300;

impl GaussianTable {
    /// Overwrites `out` with a naive Bayes score for each row: the logarithm of its weight plus the
    /// log density of `values`. An empty row scores −∞, and every other score is finite.
    ///
    /// Missing values are left out. A row that has never had a value in some column borrows the
    /// distribution pooled over the rows being scored; if none has, the column is left out.
    ///
    /// Scoring changes only caches.
    pub fn scores(&mut self, values: &NumericRow, out: &mut Vec<f64>) {
        self.score(values, None, out);
    }

    /// As [`scores`](Self::scores), for the given rows in their order.
    pub fn scores_among(&mut self, values: &NumericRow, rows: &[usize], out: &mut Vec<f64>) {
        self.score(values, Some(rows), out);
    }

    /// As [`scores`](Self::scores), without the logarithm of the weight.
    pub fn log_likelihoods(&mut self, values: &NumericRow, out: &mut Vec<f64>) {
        self.score(values, None, out);
        for (score, head) in out.iter_mut().zip(&self.heads).filter(|(_, head)| head.weight > 0.0) {
            *score -= head.log_weight + head.log_fade;
        }
    }

    fn score(&mut self, values: &NumericRow, rows: Option<&[usize]>, out: &mut Vec<f64>) {
        self.grow(0, values.features().len());
        let count = rows.map_or(self.rows(), <[usize]>::len);
        let rows = (0..count).map(|place| rows.map_or(place, |rows| rows[place]));
        let mut gaps = false;
        out.clear();
        out.reserve(count);
        with_simd!(simd => for row in rows.clone() {
            out.push(self.score_row(simd, values, row, &mut gaps));
        });
        if gaps {
            self.score_gaps(values, rows, out);
        }
    }

    #[inline(always)]
    fn score_row<S: Simd>(&mut self, simd: S, x: &NumericRow, row: usize, gaps: &mut bool) -> f64 {
        let Some(head) = self.heads.get_mut(row).filter(|head| head.weight > 0.0) else {
            return f64::NEG_INFINITY;
        };
        let stride = self.ceilings.len();
        if !head.fresh {
            let (cells, count) = (Cells::of(&mut self.cells, row, stride), head.weight);
            (head.log_precision, head.gaps) =
                cells.refresh(simd, &self.ceilings, head.complete.then_some(count), self.variance);
            (head.log_weight, head.fresh) = (count.ln(), true);
        }
        let cells = Cells::of(&mut self.cells, row, stride);
        let (distance, log_precision, skipped) = if x.complete && !head.gaps {
            (cells.distance(simd, &x.lanes), head.log_precision, 0.0)
        } else {
            *gaps |= head.gaps;
            cells.partial_distance(simd, &x.lanes)
        };
        let density = log_precision - (self.floors.len() as f64 - skipped) * LN_TAU - distance;
        (head.log_weight + head.log_fade + 0.5 * density).max(LEAST_SCORE)
    }

    /// Adds the pooled density for each cell that has no values.
    #[cold]
    fn score_gaps(
        &self,
        values: &NumericRow,
        rows: impl Iterator<Item = usize> + Clone,
        out: &mut [f64],
    ) {
        for column in (0..self.columns()).filter(|&column| !values.get(column).is_nan()) {
            let mut borrowed = None;
            for (row, score) in rows.clone().zip(&mut *out) {
                if self.has_row(row) && self.heads[row].gaps && self.cell(row, column).weight == 0.0
                {
                    let density = borrowed.get_or_insert_with(|| {
                        let pooled = self.pool(rows.clone(), column);
                        let variance = pooled.variance(self.variance).max(self.floors[column]);
                        let distance = (values.get(column) - pooled.mean).powi(2) / variance;
                        let density = -0.5 * (LN_TAU + variance.ln() + distance);
                        if pooled.weight > 0.0 { density } else { 0.0 }
                    });
                    *score = (*score + *density).max(LEAST_SCORE);
                }
            }
        }
    }
}

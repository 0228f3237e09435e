//! The paper's preparation of a stream. Each step looks at the whole file, and so ahead.

use anyhow::Result;
use eval_metrics::stats::shapiro_wilk;
use stats_incremental::{Range, YeoJohnson};
use stream_core::Dataset;

/// λ reaches −31 on Insects, so the search must be wide.
const LAMBDA: f64 = 1e4;
/// A prime step that spreads out the rows of a file that is grouped by class.
const STRIDE: usize = 104_729;

/// A stream by feature.
pub(super) struct Columns(Vec<Vec<f64>>);

impl Columns {
    pub(super) fn of(data: &Dataset) -> Self {
        let column = |feature| data.rows().iter().map(|row| row.values[feature]).collect();
        Self((0..data.rows().width()).map(column).collect())
    }

    pub(super) fn min_max(&mut self) {
        for column in &mut self.0 {
            let range: Range = column.iter().copied().collect();
            column.iter_mut().for_each(|value| *value = range.position(*value));
        }
    }

    pub(super) fn yeo_johnson(&mut self) {
        for column in &mut self.0 {
            let power = YeoJohnson::fit(column, -LAMBDA, LAMBDA);
            let limit = stream_core::limits::MAGNITUDE;
            column.iter_mut().for_each(|value| *value = power.apply(*value).clamp(-limit, limit));
        }
    }

    /// The mean Shapiro-Wilk W of the features that are not constant.
    pub(super) fn normality(&self) -> f64 {
        let tests = self.0.iter().filter_map(|column| shapiro_wilk(column).ok());
        let statistics: Vec<f64> = tests.map(|test| test.statistic).collect();
        statistics.iter().sum::<f64>() / statistics.len() as f64
    }

    /// These values with the labels of `data`, in file order or by stride.
    pub(super) fn stream(&self, data: &Dataset, strided: bool) -> Result<Dataset> {
        let (mut stream, mut values, rows) =
            (Dataset::new(data.schema().clone()), Vec::new(), data.rows());
        for place in
            (0..rows.len()).map(|step| if strided { step * STRIDE % rows.len() } else { step })
        {
            values.clear();
            values.extend(self.0.iter().map(|column| column[place]));
            rows.get(place).map(|row| stream.push(row.with_values(&values))).transpose()?;
        }
        Ok(stream)
    }
}

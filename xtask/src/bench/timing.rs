//! Times our side, by the same rule as the peers' drivers.

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use freshet::AnyLearner;
use freshet::report::Cell;
use std::time::Instant;
use stream_core::{Dataset, Predictions, Rows};

/// A measurement is the fastest of this many passes,
pub(super) const PASSES: usize = 30;

/// or of fewer, once they have taken this many seconds together.
pub(super) const BUDGET: f64 = 2.0;

/// Rows in one call of the batch path.
pub(super) const BLOCK: usize = 1024;

/// One pass over a stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pass {
    pub rows: u64,
    /// How many were predicted rightly.
    pub right: u64,
    pub seconds: f64,
}

impl Pass {
    /// The `result ROWS RIGHT SECONDS` lines that a peer's driver printed.
    pub(super) fn parse_all(output: &str) -> Result<Vec<Self>> {
        let parse = |line: &str| {
            let mut words = line.split_whitespace();
            let (rows, right) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            Some(Self { rows, right, seconds: words.next()?.parse().ok()? })
        };
        let lines = output.lines().filter_map(|line| line.strip_prefix("result "));
        lines.map(|line| parse(line).with_context(|| format!("a peer printed `{line}`"))).collect()
    }

    pub(super) fn faster(self, other: Self) -> Self {
        if other.seconds < self.seconds { other } else { self }
    }

    pub(super) fn nanos_per_row(self) -> f64 {
        1e9 * self.seconds / self.rows as f64
    }

    pub(super) fn time_cell(self) -> Cell {
        Cell::number(self.nanos_per_row(), usize::from(self.nanos_per_row() < 100.0))
    }

    pub(super) fn accuracy_cell(self) -> Cell {
        Cell::number(100.0 * self.right as f64 / self.rows as f64, 2)
    }
}

pub(super) fn fastest(mut pass: impl FnMut() -> Result<Pass>) -> Result<Pass> {
    let mut best = pass()?;
    let (mut made, mut spent) = (1, best.seconds);
    while made < PASSES && spent < BUDGET {
        let latest = pass()?;
        (made, spent) = (made + 1, spent + latest.seconds);
        best = best.faster(latest);
    }
    Ok(best)
}

pub(super) fn learner(spec: &str, data: &Dataset) -> Result<Box<dyn AnyLearner>> {
    Ok(freshet::learner(&spec.parse()?, data.schema())?)
}

/// A learner's fastest pass, and the size that any of its passes comes to.
pub(super) struct Learned {
    pub pass: Pass,
    pub model_bytes: usize,
}

/// Times test-then-train by this process's CPU clock, which other programs disturb the least and
/// which counts any helper thread, such as that of OCEIS's k-means.
pub(super) fn learn(spec: &str, data: &Dataset) -> Result<Learned> {
    let mut model_bytes = 0;
    let mut predictions = Predictions::new();
    let pass = fastest(|| {
        let (pass, bytes) = learn_once(spec, data, None, &mut predictions)?;
        model_bytes = bytes;
        Ok(pass)
    })?;
    Ok(Learned { pass, model_bytes })
}

/// One pass, and the model's size after it. With a number of threads, the wall clock is used.
pub(super) fn learn_once(
    spec: &str,
    data: &Dataset,
    threads: Option<usize>,
    predictions: &mut Predictions,
) -> Result<(Pass, usize)> {
    let mut learner = learner(spec, data)?;
    let pass = pass_over(learner.as_mut(), data.rows(), threads, predictions)?;
    Ok((pass, learner.size_bytes()))
}

/// One pass of a learner that may have seen earlier rows. `threads` is as for [`learn_once`].
pub(super) fn pass_over(
    learner: &mut dyn AnyLearner,
    rows: Rows<'_>,
    threads: Option<usize>,
    predictions: &mut Predictions,
) -> Result<Pass> {
    predictions.clear();
    learner.set_threads(threads.unwrap_or(1));
    let (wall, cpu) = (Instant::now(), ProcessTime::now());
    for block in rows.chunks(BLOCK) {
        learner.test_then_train(block, predictions)?;
    }
    let seconds = if threads.is_some() { wall.elapsed() } else { cpu.elapsed() }.as_secs_f64();
    let pairs = predictions.classes().iter().zip(rows.classes());
    let right = pairs.filter(|(predicted, truth)| predicted == truth).count();
    Ok(Pass { rows: rows.len() as u64, right: right as u64, seconds })
}

pub(super) fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

//! Every learner's cost once its size has stopped growing.

use super::Bench;
use super::race::ratio_cell;
use super::timing::{BLOCK, pass_over};
use crate::progress::Progress;
use anyhow::Result;
use freshet::AnyLearner;
use freshet::report::{Cell, Page, Table};
use stream_core::{Batch, Predictions, Stream};

/// Its splits have many branches and its leaves are large, so trees reach their limits soon.
const STREAM: &str = "random-tree:nominal=20,values=10,numeric=20";

/// These keep a number of chunks, which any stream fills, and wide rows would only slow them.
const KERNEL_LEARNERS: [&str; 7] =
    ["oceis", "window-svc", "kmc", "learn-cds", "learn-nie", "rea", "ouse"];
const KERNEL_STREAM: &str = "madelon:informative=3,redundant=0";

/// Rows between two looks at a model's size, and in the shorter of the two timings.
const STRETCH: usize = 50 * BLOCK;

/// A model that still grows after this many stretches is timed as it is, and marked.
const MOST_STRETCHES: usize = 400;

/// A learner with its default settings on an endless stream.
struct Run {
    stream: Box<dyn Stream + Send>,
    learner: Box<dyn AnyLearner>,
    batch: Batch,
    predictions: Predictions,
    /// Rows in a stretch.
    rows: usize,
    /// The largest size so far, at the end of each stretch.
    peaks: Vec<usize>,
}

impl Run {
    fn new(learner: &str, rows: usize) -> Result<Self> {
        let stream = if KERNEL_LEARNERS.contains(&learner) { KERNEL_STREAM } else { STREAM };
        let stream = stream_gen::generator(&stream.parse()?)?;
        let learner = freshet::learner(&learner.parse()?, stream.schema())?;
        let (batch, predictions) = (Batch::new(stream.schema()), Predictions::new());
        Ok(Self { stream: Box::new(stream), learner, batch, predictions, rows, peaks: Vec::new() })
    }

    /// Tests and trains on one more stretch, and returns the learner's CPU seconds.
    fn stretch(&mut self) -> Result<f64> {
        self.stream.read_batch(&mut self.batch, self.rows)?;
        let pass =
            pass_over(self.learner.as_mut(), self.batch.rows(), None, &mut self.predictions)?;
        self.peaks.push(self.peak().max(self.learner.size_bytes()));
        Ok(pass.seconds)
    }

    fn peak(&self) -> usize {
        self.peaks.last().copied().unwrap_or(0)
    }
}

/// Whether the last third of at least six stretches added under 2% to the peak.
pub(super) fn has_settled(peaks: &[usize]) -> bool {
    let length = peaks.len();
    length >= 6 && (peaks[length - 1] as f64) < 1.02 * peaks[length - 1 - length / 3] as f64
}

pub(super) fn at_the_limit(bench: &Bench, page: &mut Page) -> Result<()> {
    let headings =
        ["learner", "settled after (rows)", "size", "size at the end", "ns per row", "10× rows"];
    let mut table = Table::new("Time for ten times the rows, once the size has settled", headings);
    let all: Vec<_> = freshet::learners().iter().map(|info| info.name()).collect();
    let learners = bench.among(&all);
    let progress = Progress::cells("at the limit".to_owned(), learners.len());
    let rows = bench.rows.map_or(STRETCH, |rows| rows.min(STRETCH));
    for learner in learners {
        let mut run = Run::new(learner, rows)?;
        while !has_settled(&run.peaks) && run.peaks.len() < MOST_STRETCHES {
            run.stretch()?;
        }
        let settled = match has_settled(&run.peaks) {
            true => Cell::number((run.peaks.len() * rows) as f64, 0),
            false => "still growing".into(),
        };
        let size = run.peak();
        let seconds = (0..10).map(|_| run.stretch()).collect::<Result<Vec<_>>>()?;
        table.push([
            learner.into(),
            settled,
            Cell::bytes(size as f64),
            Cell::bytes(run.peak() as f64),
            Cell::number(1e9 * seconds[0] / rows as f64, 0),
            ratio_cell(seconds.iter().sum::<f64>() / seconds[0]),
        ]);
        progress.advance(1);
    }
    page.prose(&format!(
        "Each learner takes `gen:{STREAM}`, or `gen:{KERNEL_STREAM}` if it is built on SVMs, \
         until the last third of its rows has added under 2% to its peak size. The next {rows} \
         rows are then timed, and ten times as many."
    ));
    page.table(table);
    Ok(())
}

//! Our learners alone: threads, the time of single rows, growth with the stream, and saved size.

use super::Bench;
use super::race::{Target, ratio_cell};
use super::streams::{SPEED_SET, generated};
use super::timing::{self, Pass, geometric_mean};
use crate::progress::Progress;
use anyhow::{Result, ensure};
use freshet::Model;
use freshet::report::{Cell, Page, Table, Tone};
use std::time::Instant;
use stream_core::{Classifier, Dataset, Predictions};

const ENSEMBLES: &[&str] = &["kue", "arf", "kappa-stack"];
const LEARNERS: &[&str] = &["naive-bayes", "hoeffding-tree", "kue", "arf", "kappa-stack"];
const TURNS: usize = 10;

pub(super) fn threads(bench: &Bench, page: &mut Page) -> Result<()> {
    let headings = ["learner"].iter().chain(SPEED_SET).chain(&["geometric mean", "target"]);
    let title = "Times as fast on two threads as on one, with identical predictions";
    let mut table = Table::new(title, headings.copied());
    for learner in bench.among(ENSEMBLES) {
        let progress = Progress::cells(format!("threads: {learner}"), SPEED_SET.len());
        let mut ratios = Vec::new();
        for name in SPEED_SET {
            let data = bench.streams.get(name)?;
            let mut sides = [1, 2].map(|threads| (threads, f64::INFINITY, Predictions::new()));
            // They take turns, so that a slow spell of the machine falls on both.
            for _ in 0..TURNS {
                for (threads, best, predictions) in &mut sides {
                    let (pass, _) =
                        timing::learn_once(learner, &data, Some(*threads), predictions)?;
                    *best = best.min(pass.seconds);
                }
            }
            let [(_, one, alone), (_, two, shared)] = sides;
            ensure!(
                alone.classes() == shared.classes(),
                "on {name}, two threads change the predictions of {learner}"
            );
            ratios.push(one / two);
            progress.advance(1);
        }
        let mut row = vec![learner.into()];
        row.extend(ratios.iter().copied().map(ratio_cell));
        row.push(ratio_cell(geometric_mean(&ratios)).tone(Tone::Strong));
        row.push(Target::mean(1.6).cell(&ratios));
        table.push(row);
    }
    page.table(table);
    Ok(())
}

pub(super) fn latency(bench: &Bench, page: &mut Page) -> Result<()> {
    let title = "Microseconds to predict and learn one row, chunk ends included";
    let headings = ["learner", "stream", "median", "mean", "99.9th percentile", "longest"];
    let mut table = Table::new(title, headings);
    for learner in bench.among(LEARNERS) {
        let progress = Progress::cells(format!("latency: {learner}"), SPEED_SET.len());
        for name in SPEED_SET {
            let times = sorted_row_times(learner, &*bench.streams.get(name)?)?;
            let mean = times.iter().sum::<f64>() / times.len() as f64;
            let figures =
                [quantile(&times, 0.5), mean, quantile(&times, 0.999), quantile(&times, 1.0)];
            let cells = figures.map(|seconds| Cell::number(1e6 * seconds, 2));
            table.push([learner.into(), (*name).into()].into_iter().chain(cells));
            progress.advance(1);
        }
    }
    page.table(table).paragraph(
        "Rows are given one at a time, in one pass, and each time includes a reading of the clock. \
         With chunks of 1,000 rows, one row in a thousand ends a chunk, so the 99.9th percentile \
         is about the quickest of those ends.",
    );
    Ok(())
}

fn sorted_row_times(spec: &str, data: &Dataset) -> Result<Vec<f64>> {
    let (mut learner, mut predictions) = (timing::learner(spec, data)?, Predictions::new());
    let mut times = Vec::with_capacity(data.rows().len());
    for row in data.rows().chunks(1) {
        predictions.clear();
        let start = Instant::now();
        learner.test_then_train(row, &mut predictions)?;
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times)
}

/// The least value that more than `share` of `sorted` do not exceed, or the last.
pub(super) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let above = sorted.get((share * sorted.len() as f64).ceil() as usize);
    above.or(sorted.last()).copied().unwrap_or(f64::NAN)
}

pub(super) fn growth(bench: &Bench, page: &mut Page) -> Result<()> {
    let rows = bench.streams.rows;
    let streams = [
        ("base", generated("rbf:features=10,classes=2", rows)?),
        ("10× features", generated("rbf:features=100,classes=2", rows)?),
        ("10× classes", generated("rbf:features=10,classes=20", rows)?),
        ("10× rows", generated("rbf:features=10,classes=2", 10 * rows)?),
    ];
    let headings = || ["learner"].into_iter().chain(streams.iter().map(|stream| stream.0));
    let mut times = Table::new("Nanoseconds per row, and their multiple of the base", headings());
    let mut sizes = Table::new("Model size at the end", headings());
    for learner in bench.among(LEARNERS) {
        let progress = Progress::cells(format!("growth: {learner}"), streams.len());
        let (mut passes, mut bytes) = (Vec::new(), Vec::new());
        for (_, data) in &streams {
            let timed = timing::learn(learner, data)?;
            passes.push(timed.pass);
            bytes.push(Cell::bytes(timed.model_bytes as f64));
            progress.advance(1);
        }
        let multiples = passes[1..].iter().map(|p| p.nanos_per_row() / passes[0].nanos_per_row());
        times.push(
            [learner.into(), passes[0].time_cell()].into_iter().chain(multiples.map(ratio_cell)),
        );
        sizes.push([learner.into()].into_iter().chain(bytes));
    }
    page.prose(&format!("The base is {rows} rows of `gen:rbf`, with 10 features and 2 classes."));
    page.table(times).table(sizes);
    Ok(())
}

/// What planning a deployment needs: throughput, and the size and cost of a saved model.
pub(super) fn sizing(bench: &Bench, page: &mut Page) -> Result<()> {
    let data = bench.streams.get("electricity")?;
    let title = format!("After {} rows of Electricity", data.rows().len());
    let headings = ["learner", "rows per second", "in memory", "saved", "save and load (µs)"];
    let mut table = Table::new(title, headings);
    for learner in bench.among(LEARNERS) {
        let timed = timing::learn(learner, &data)?;
        let mut model = Model::new(&learner.parse()?, data.schema(), None)?;
        model.learn_batch(data.rows())?;
        let round_trip = timing::fastest(|| {
            let start = Instant::now();
            Model::from_bytes(&model.to_bytes()?)?;
            Ok(Pass { rows: 1, right: 0, seconds: start.elapsed().as_secs_f64() })
        })?;
        table.push([
            learner.into(),
            Cell::number(1e9 / timed.pass.nanos_per_row(), 0),
            Cell::bytes(timed.model_bytes as f64),
            Cell::bytes(model.to_bytes()?.len() as f64),
            Cell::number(1e6 * round_trip.seconds, 0),
        ]);
    }
    page.table(table);
    Ok(())
}

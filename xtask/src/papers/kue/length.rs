//! Whether short streams, which handicap learners that wait for a chunk, decide KUE's place.

use super::grid::{Grid, Measure, place};
use super::methods::KUE;
use super::{PAPERS_ROWS, RECONSTRUCTED, suite};
use crate::reproduce::{Comparison, Report, Scale, Study, Value};
use anyhow::Result;

/// The rival that comes closest to KUE in most of the paper's figures.
const RIVAL: usize = 1;

pub(super) fn report(
    study: &Study,
    standard: &Grid,
    imbalanced: &Grid,
    report: &mut Report,
) -> Result<()> {
    let mut places = Vec::new();
    for (grid, measure) in [(standard, Measure::Accuracy), (imbalanced, Measure::Kappa)] {
        let ranks = without_start(grid).scores(measure).mean_ranks()?;
        let (place, rank, name) = (place(&ranks, KUE), ranks[KUE], measure.name());
        places.push(format!(
            "place {place} by {name} on the {} streams (mean rank {rank:.2})",
            grid.name
        ));
    }
    report.finding(format!(
        "A chunk learner can only guess until its first chunk ends. Averaging windows of 1,000 rows \
         and leaving out the first fiftieth of each stream, or at least that chunk, KUE takes {}.",
        places.join(" and "),
    ));
    if study.scale() == Scale::Default {
        at_length(study, standard, imbalanced, report)
    } else {
        Ok(())
    }
}

/// The grid with accuracy and kappa averaged over all but the first point of each curve.
fn without_start(grid: &Grid) -> Grid {
    let mut grid = grid.clone();
    for run in grid.rows.iter_mut().flat_map(|row| &mut row.runs) {
        [run.accuracy, run.kappa] = [Measure::Accuracy, Measure::Kappa].map(|measure| {
            let later: Vec<_> = measure.curve(run).skip(1).map(|(_, score)| score).collect();
            later.iter().sum::<f64>() / later.len() as f64
        });
    }
    grid
}

/// Runs KUE and one rival on the six streams that the paper describes, at its own length too.
fn at_length(study: &Study, standard: &Grid, imbalanced: &Grid, report: &mut Report) -> Result<()> {
    let mut short = standard.only(|source| source.curve.is_some());
    short.rows.extend(imbalanced.only(|source| source.curve.is_some()).rows);
    let mut sources = [suite::standard(PAPERS_ROWS), suite::imbalanced(PAPERS_ROWS)].concat();
    sources.retain(|source| source.curve.is_some());
    let long = Grid::run(study, "a million rows", &sources, &short.methods[..=RIVAL])?;

    let title = "Kappa (%) on the six streams that the paper describes";
    let mut table = Comparison::new("million", title, "stream", 2);
    let lengths = [(&short, "this page's length"), (&long, "a million rows")];
    let [before, after] = lengths.map(|(grid, length)| {
        for row in &grid.rows {
            for (name, run) in long.names().zip(&row.runs) {
                table.set(&row.label, format!("{name} at {length}"), Value::new(run.kappa));
            }
        }
        let scores = grid.scores(Measure::Kappa);
        scores.mean(KUE) - scores.mean(RIVAL)
    });
    table.note(RECONSTRUCTED);
    report.heading("The length of the streams").comparison(table);
    report.finding(format!(
        "On the six streams that the paper describes, KUE's mean kappa less that of {}, its closest \
         rival in the paper, is {before:+.2} at this page's length and {after:+.2} at the paper's \
         million rows. `--full` ranks every method at that length.",
        long.methods[RIVAL].name,
    ));
    Ok(())
}

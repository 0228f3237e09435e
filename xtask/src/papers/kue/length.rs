//! Whether short streams, which handicap learners that wait for a chunk, decide KUE's place.

use super::grid::{Grid, Measure, order, place};
use super::methods::KUE;
use super::{PAPERS_ROWS, RECONSTRUCTED, suite, tables};
use crate::reproduce::{Comparison, Report, Scale, Study};
use anyhow::Result;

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

/// Runs the six streams that the paper describes at its own length too.
fn at_length(study: &Study, standard: &Grid, imbalanced: &Grid, report: &mut Report) -> Result<()> {
    let mut short = standard.only(|source| source.curve.is_some());
    short.rows.extend(imbalanced.only(|source| source.curve.is_some()).rows);
    let mut sources = [suite::standard(PAPERS_ROWS), suite::imbalanced(PAPERS_ROWS)].concat();
    sources.retain(|source| source.curve.is_some());
    let long = Grid::run(study, "a million rows", &sources, &short.methods)?;

    let (before, after) =
        (short.scores(Measure::Kappa).mean_ranks()?, long.scores(Measure::Kappa).mean_ranks()?);
    let title = "Kappa (%) on the six streams that the paper describes, at its million rows";
    let mut scores =
        tables::by_stream(Comparison::new("million", title, "stream", 2), &long, Measure::Kappa);
    scores.note(RECONSTRUCTED);
    let mut ranks =
        Comparison::new("million-ranks", "Mean rank of kappa on those six", "method", 2);
    tables::set_ranks(&mut ranks, &short, "at this page's length", &before, &order(&after));
    tables::set_ranks(&mut ranks, &long, "at a million rows", &after, &order(&after));
    ranks.note(RECONSTRUCTED);
    report.heading("The length of the streams").comparison(scores).comparison(ranks);
    report.finding(format!(
        "On the six streams that the paper describes, KUE takes place {} by kappa at this page's \
         length (mean rank {:.2}) and place {} at the paper's million rows ({:.2}), where {} leads. \
         `--full` runs every stream at that length.",
        place(&before, KUE),
        before[KUE],
        place(&after, KUE),
        after[KUE],
        long.methods[order(&after)[0]].name,
    ));
    Ok(())
}

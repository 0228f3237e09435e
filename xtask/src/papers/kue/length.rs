//! Whether short streams, which handicap learners that wait for a chunk, decide KUE's place.

use super::grid::{Grid, Measure, place};
use super::methods::KUE;
use super::{RECONSTRUCTED, Suites};
use crate::reproduce::{Comparison, Report, Value};
use anyhow::Result;

/// Whether it is of the standard suite, and by what score.
const RANKINGS: [(bool, Measure); 6] = [
    (true, Measure::Accuracy),
    (true, Measure::Kappa),
    (false, Measure::Accuracy),
    (false, Measure::Auc),
    (false, Measure::Kappa),
    (false, Measure::Gmean),
];

pub(super) fn report(main: &Suites, short: &Suites, report: &mut Report) -> Result<()> {
    let mut table = Comparison::new("length", "KUE's place among the sixteen", "ranking", 0);
    for (standard, measure) in RANKINGS {
        let (grid, later) = (main.grid(standard), without_start(main.grid(standard)));
        let row = format!("{} on the {} streams", measure.name(), grid.name);
        for (column, grid) in [
            (format!("{} rows", short.rows), short.grid(standard)),
            (format!("{} rows", main.rows), grid),
            ("without the start".to_owned(), &later),
        ] {
            let ranks = grid.scores(measure).mean_ranks()?;
            table.set(&row, &column, Value::new(place(&ranks, KUE) as f64));
            table.set(&row, column + ", mean rank", Value::new(ranks[KUE]).decimals(2));
        }
    }
    table.note(RECONSTRUCTED).note(
        "A chunk learner can only guess until its first chunk ends. The last two columns average \
         windows of 1,000 rows, and leave out the first fiftieth of each stream, or at least that \
         chunk. On shorter streams the positions and widths of changes are scaled to fit; speeds of \
         drift per row are not.",
    );
    report.heading("The length of the streams").comparison(table);
    if main.rows != short.rows {
        report.comparison(head_to_head(short, main)?);
    }
    Ok(())
}

/// KUE against each rival, on the short streams and on the long.
fn head_to_head(short: &Suites, long: &Suites) -> Result<Comparison> {
    let title = "KUE against each rival at both lengths";
    let mut table = Comparison::new("head-to-head", title, "rival, score, suite", 2);
    for (rival, name) in long.standard.names().enumerate().skip(1) {
        for (standard, measure) in RANKINGS {
            for suites in [short, long] {
                let (grid, rows) = (suites.grid(standard), suites.rows);
                let scores = grid.scores(measure);
                let (record, (p, ..)) = (scores.record(rival)?, scores.signed_ranks()?[rival - 1]);
                let row = format!("{name}, {}, {}", measure.name(), grid.name);
                let counts = format!("{}, {}, {}", record.wins, record.ties, record.losses);
                table.text(&row, format!("{rows} rows: wins, ties, losses"), counts);
                let lead = Value::new(scores.mean(KUE) - scores.mean(rival));
                table.set(&row, format!("{rows} rows: lead"), lead);
                table.set(&row, format!("{rows} rows: p"), Value::new(p).decimals(4));
            }
        }
    }
    table.note(
        "The lead is in points of the mean score, and p is Wilcoxon's, two-sided and unadjusted.",
    );
    Ok(table)
}

/// The grid with each score averaged over all but the first point of its curve.
fn without_start(grid: &Grid) -> Grid {
    let mut grid = grid.clone();
    for run in grid.rows.iter_mut().flat_map(|row| &mut row.runs) {
        let scores = [Measure::Accuracy, Measure::Auc, Measure::Kappa, Measure::Gmean];
        [run.accuracy, run.auc, run.kappa, run.gmean] = scores.map(|measure| {
            let later = measure.curve(run).into_iter().skip(1).map(|(_, score)| score);
            let later: Vec<_> = later.filter(|score| score.is_finite()).collect();
            later.iter().sum::<f64>() / later.len() as f64
        });
    }
    grid
}

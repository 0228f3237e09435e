//! The paper's main claims about KUE's rank and cost.

use super::grid::{ALPHA, Grid, Measure, order, place};
use super::methods::KUE;
use super::tables::meta_ranks;
use super::{PAPERS_ROWS, Suites};
use crate::reproduce::Report;
use anyhow::{Context, Result};

/// KUE's place by these mean ranks, in words.
pub(super) fn standing(grid: &Grid, ranks: &[f64]) -> String {
    let (place, first) = (place(ranks, KUE), order(ranks)[0]);
    match place {
        1 => format!("first (mean rank {:.2})", ranks[KUE]),
        _ => format!(
            "in place {place} (mean rank {:.2}; {} leads with {:.2})",
            ranks[KUE], grid.methods[first].name, ranks[first]
        ),
    }
}

/// Whether KUE has the best mean rank by all of `measures`, and its place by each.
pub(super) fn first_by(grid: &Grid, measures: &[Measure]) -> Result<(bool, String)> {
    let (mut first, mut places) = (true, Vec::new());
    for &measure in measures {
        let ranks = grid.scores(measure).mean_ranks()?;
        first &= place(&ranks, KUE) == 1;
        places.push(format!("by {} {}", measure.name(), standing(grid, &ranks)));
    }
    Ok((first, format!("Of {} methods, it is {}.", grid.methods.len(), places.join(", "))))
}

/// Whether a claim holds on a suite, and the evidence.
type Judge = fn(&Grid) -> Result<(bool, String)>;

fn dominates(grid: &Grid) -> Result<(bool, String)> {
    let (beaten, rivals) = (grid.scores(Measure::Accuracy).dominated()?, grid.methods.len() - 1);
    Ok((beaten >= 11, format!("It beats {beaten} of {rivals} so often.")))
}

fn never_low(grid: &Grid) -> Result<(bool, String)> {
    let places = grid.scores(Measure::Accuracy).places(KUE);
    let low = places.iter().filter(|&&own| own > 6).count();
    Ok((
        low == 0,
        format!("Of {} methods, it is below sixth on {low} streams.", grid.methods.len()),
    ))
}

fn cheaper(grid: &Grid) -> Result<(bool, String)> {
    let rival = grid.names().position(|name| name == "OBAD").context("OBAD was not run")?;
    let [time, memory] = [Measure::Training, Measure::RamHours].map(|measure| {
        let costs = grid.scores(measure);
        costs.mean(KUE) / costs.mean(rival)
    });
    let evidence = format!(
        "In our implementations it takes {time:.2} times OBAD's training time and {memory:.2} times \
         its RAM-hours, where the paper has 0.11 and 0.08."
    );
    Ok((time < 1.0 && memory < 1.0, evidence))
}

/// Each claim, whether it is about the standard suite, and its judge.
const CLAIMS: [(&str, bool, Judge); 5] = [
    ("KUE ranks first on the standard streams", true, |grid| {
        first_by(grid, &Measure::STANDARD[..2])
    }),
    ("It beats 11 of its 15 rivals on more than 45 of those 60 streams", true, dominates),
    ("It is never below sixth on a standard stream", true, never_low),
    ("KUE ranks first on the imbalanced streams", false, |grid| {
        first_by(grid, &Measure::ALL[1..4])
    }),
    ("It costs less time and memory there than OBAD, its closest rival", false, cheaper),
];

/// Only streams of the paper's length give a verdict.
pub(super) fn add(main: &Suites, report: &mut Report) -> Result<()> {
    for (text, is_standard, judge) in CLAIMS {
        let grid = main.grid(is_standard);
        let (holds, found) = judge(grid)?;
        let (holds, basis) = match main.rows {
            PAPERS_ROWS if grid.is_complete() => (Some(holds), "At a million rows".to_owned()),
            PAPERS_ROWS => (None, "At a million rows, with some data absent".to_owned()),
            rows => (None, format!("At {rows} rows, too few for a verdict")),
        };
        report.claim(text, holds, format!("{basis}: {found}"));
    }

    let Suites { standard, imbalanced, .. } = main;
    for (grid, measures, main) in [
        (standard, &Measure::STANDARD[..], Measure::Accuracy),
        (imbalanced, &Measure::ALL[..], Measure::Kappa),
    ] {
        let scores = grid.scores(main);
        let tests = scores.signed_ranks()?;
        let decided =
            |side| tests.iter().filter(|&&(_, holm, ahead)| holm < ALPHA && ahead == side).count();
        // A few large leads can give the best mean to a method that loses more often than it wins.
        let negated: Vec<_> = (0..grid.methods.len()).map(|own| -scores.mean(own)).collect();
        report.finding(format!(
            "On {} {} streams, KUE's {} is significantly higher than that of {} rivals and lower \
             than that of {}. By the mean of that score ({:.2}), rather than by rank, it is in place \
             {}. With time and memory ranked beside the scores, it is {}.",
            scores.table.len(),
            grid.name,
            main.name(),
            decided(true),
            decided(false),
            scores.mean(KUE),
            place(&negated, KUE),
            standing(grid, &meta_ranks(grid, measures)?),
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::grid::Row;
    use super::super::methods::compared;
    use super::super::run::Run;
    use super::super::suite::SuiteStream;
    use super::*;

    /// Sixty streams on which the first `ahead` rivals beat KUE, and the others lose.
    fn grid(ahead: usize) -> Grid {
        let run = |method: usize| {
            let score = if method > ahead { -(method as f64) } else { method as f64 };
            Run { accuracy: score, kappa: score, ..Run::default() }
        };
        let runs = (0..16).map(run).collect();
        let row = Row { source: SuiteStream::real("s"), label: String::new(), runs };
        Grid { name: "standard", methods: compared(), rows: vec![row; 60] }
    }

    #[test]
    fn each_claim_fails_once_one_rival_too_many_is_ahead() {
        for (ahead, expected) in [
            (0, [true, true, true]),
            (1, [false, true, true]),
            (4, [false, true, true]),
            (5, [false, false, true]),
            (6, [false, false, false]),
        ] {
            let judge = |claim: usize| CLAIMS[claim].2(&grid(ahead)).unwrap().0;
            assert_eq!([0, 1, 2].map(judge), expected, "{ahead} ahead");
        }
    }
}

//! What the paper's text claims, beside what we find.

use super::RECONSTRUCTED;
use super::grid::{ALPHA, Grid, Measure, order, place};
use super::methods::KUE;
use super::tables::meta_ranks;
use crate::reproduce::{Comparison, Reference, Report, Value};
use anyhow::{Context, Result, bail};

/// KUE's place by these mean ranks, in words.
fn standing(grid: &Grid, ranks: &[f64]) -> String {
    let (place, first) = (place(ranks, KUE), order(ranks)[0]);
    match place {
        1 => format!("first (mean rank {:.2})", ranks[KUE]),
        _ => format!(
            "in place {place} (mean rank {:.2}; {} leads with {:.2})",
            ranks[KUE], grid.methods[first].name, ranks[first]
        ),
    }
}

/// Says whether KUE comes first, as the paper finds for every score.
pub(super) fn first_place(standard: &Grid, imbalanced: &Grid, report: &mut Report) -> Result<()> {
    let (mut firsts, mut claims, mut details) = (0, 0, Vec::new());
    for (grid, measures, main) in [
        (standard, &Measure::STANDARD[..], Measure::Accuracy),
        (imbalanced, &Measure::ALL[..], Measure::Kappa),
    ] {
        let mut parts = Vec::new();
        for &measure in measures.iter().filter(|measure| !measure.is_cost()) {
            let ranks = grid.scores(measure).mean_ranks()?;
            firsts += usize::from(place(&ranks, KUE) == 1);
            claims += 1;
            parts.push(format!("by {} {}", measure.name(), standing(grid, &ranks)));
        }
        let scores = grid.scores(main);
        let tests = scores.signed_ranks()?;
        let decided =
            |side| tests.iter().filter(|&&(_, holm, ahead)| holm < ALPHA && ahead == side).count();
        details.push(format!(
            "On {} {} streams, among {} methods, KUE is {}. In {} it is significantly better than \
             {} rivals and worse than {}. With time and memory ranked too, it is {}.",
            scores.table.len(),
            grid.name,
            grid.methods.len(),
            parts.join(", "),
            main.name(),
            decided(true),
            decided(false),
            standing(grid, &meta_ranks(grid, measures)?),
        ));
    }
    let verdict = match firsts {
        0 => "does not hold",
        _ if firsts == claims => "holds",
        _ => "holds in part",
    };
    report.finding(format!(
        "KUE's claimed first place {verdict} on the reconstructed suites: it has the best mean rank \
         in {firsts} of {claims} rankings by score."
    ));
    details.into_iter().for_each(|detail| _ = report.finding(detail));
    Ok(())
}

/// The figures that the paper's text quotes.
pub(super) fn figures(standard: &Grid, imbalanced: &Grid, report: &mut Report) -> Result<()> {
    let mut table =
        Comparison::new("published", "The figures quoted in the paper's text", "figure", 2);
    let accuracy = standard.scores(Measure::Accuracy);
    // Ranks and counts can be held against the paper's only if all 60 streams ran.
    let complete = accuracy.table.len() == 60;
    for row in Reference::parse(include_str!("paper.csv"))?.rows() {
        let (name, published) = (row.text("method"), row.number("value"));
        let method = standard.names().position(|own| own == name).context("an unknown method")?;
        let mean = |measure: Measure, scale: f64| {
            Value::new(scale * imbalanced.scores(measure).mean(method)).quoted(published)
        };
        let held = |ours: f64, tolerance| match Value::new(ours) {
            value if complete => value.paper(published, tolerance),
            value => value.quoted(published),
        };
        let rank =
            |measure| anyhow::Ok(held(imbalanced.scores(measure).mean_ranks()?[method], 1.0));
        let count = |count: usize, tolerance| held(count as f64, tolerance).decimals(0);
        let (what, value) = match row.text("figure") {
            "auc" => ("mean AUC (%), imbalanced", mean(Measure::Auc, 1.0)),
            "kappa" => ("mean kappa (%), imbalanced", mean(Measure::Kappa, 1.0)),
            "gmean" => ("mean G-mean (%), imbalanced", mean(Measure::Gmean, 1.0)),
            "auc rank" => ("mean AUC rank, imbalanced", rank(Measure::Auc)?),
            "gmean rank" => ("mean G-mean rank, imbalanced", rank(Measure::Gmean)?),
            "training" => {
                ("training time (s), imbalanced", mean(Measure::Training, 1e-3).decimals(4))
            }
            "ram" => {
                let value = mean(Measure::RamHours, 1e9).quoted(published.map(|hours| 1e9 * hours));
                ("RAM-hours × 1e9, imbalanced", value.decimals(0))
            }
            "beats" => (
                "standard streams on which it beats KUE",
                count(accuracy.record(method)?.losses, 5.0),
            ),
            "ties" => (
                "standard streams on which it ties with KUE",
                count(accuracy.record(method)?.ties, 5.0),
            ),
            "worst rank" => {
                let worst = accuracy.places(method).into_iter().max().unwrap_or(0);
                ("worst rank on a standard stream", count(worst, 1.0))
            }
            "dominated" => {
                let wins =
                    (1..standard.methods.len()).map(|rival| Ok(accuracy.record(rival)?.wins));
                let wins = wins.collect::<Result<Vec<_>>>()?;
                let beaten = wins.iter().filter(|&&wins| wins > 45).count();
                ("rivals that it beats on more than 45 standard streams", count(beaten, 1.0))
            }
            other => bail!("paper.csv has an unknown figure `{other}`"),
        };
        table.set(format!("{name}: {what}"), "value", value);
    }
    table.note(RECONSTRUCTED).note(
        "Means depend on the streams and costs on the implementation, so they get no verdict. A rank \
         or a count of rivals matches within 1, and a count of streams within 5. Our training time \
         is for 1,000 rows; the paper's text does not say what its own is for.",
    );
    report.heading("Published figures").comparison(table);
    Ok(())
}

//! Figures 17 to 19: KUE without one mechanism, with more candidates, and with fixed subspaces.

use super::grid::{ALPHA, Grid, Measure};
use super::methods::{KUE, Method};
use super::{figures, tables};
use crate::reproduce::{Comparison, Report, Study, Value};
use anyhow::Result;
use freshet::report::{Figure, Plot};

const ABLATIONS: [(&str, &str); 4] = [
    ("accuracy as weight", "kue:weighting=accuracy"),
    ("no abstaining", "kue:abstain=false"),
    ("all features", "kue:feature_share=1"),
    ("no updates", "kue:update=false"),
];
const ABLATED: [&str; 5] = [
    "led-sudden",
    "rbf-gradual",
    "agrawal-recurring",
    "hyperplane-ir-flip",
    "agrawal-sudden-ir-rising",
];
/// The sweeps run on these and on the six streams that the paper draws.
const SWEPT: [&str; 8] = [
    "adult",
    "electricity",
    "insects-gradual",
    "weather",
    "sea-sudden",
    "tree-sudden",
    "waveform-sudden",
    "sine-sudden-ir10",
];
const CHOSEN: &str =
    "The paper's choice of streams is not known; these are from the reconstructed suites.";

pub(super) fn report(
    study: &Study,
    standard: &Grid,
    imbalanced: &Grid,
    report: &mut Report,
) -> Result<()> {
    let mut kue = Grid { name: "variants", ..standard.clone() };
    kue.rows.extend(imbalanced.rows.iter().cloned());
    kue.methods.truncate(1);
    kue.rows.iter_mut().for_each(|row| row.runs.truncate(1));
    let swept = kue.only(|source| source.curve.is_some() || SWEPT.contains(&&*source.name));

    report.heading("KUE's mechanisms and parameters");
    ablations(study, &kue.only(|source| ABLATED.contains(&&*source.name)), report)?;
    candidates(study, &swept, report)?;
    subspaces(study, &swept, report)
}

fn ablations(study: &Study, kue: &Grid, report: &mut Report) -> Result<()> {
    let grid = kue.with(study, &ABLATIONS.map(|(name, spec)| Method::new(name, spec)))?;
    let all: Vec<_> = (0..grid.methods.len()).collect();
    let mut figure = Figure::new("Figure 17: KUE with one mechanism removed").columns(2);
    for row in &grid.rows {
        figure = figure.titled_panel(&row.label, figures::curves(&grid, row, &all, Measure::Kappa));
    }
    let table = Comparison::new("ablation", "Kappa (%) with one mechanism removed", "stream", 2);
    let mut table = tables::by_stream(table, &grid, Measure::Kappa);
    table.note(CHOSEN);
    report.figure("figure17", &figure).comparison(table);

    let scores = grid.scores(Measure::Kappa);
    let change =
        |(method, name)| format!("{:+.2} for {name}", scores.mean(method) - scores.mean(KUE));
    report.finding(format!(
        "Removing one mechanism changes KUE's mean kappa on {} streams by {}.",
        scores.table.len(),
        grid.names().enumerate().skip(1).map(change).collect::<Vec<_>>().join(", "),
    ));
    Ok(())
}

/// The means of each variant and its test against the default, and those that are significantly
/// better in kappa.
fn sweep(item: &str, title: &str, grid: &Grid) -> Result<(Comparison, usize)> {
    let mut table = Comparison::new(item, title, "variant", 2);
    for (measure, unit) in
        [(Measure::Accuracy, "%"), (Measure::Kappa, "%"), (Measure::Training, "ms")]
    {
        let (scores, column) = (grid.scores(measure), format!("{} ({unit})", measure.name()));
        for (method, name) in grid.names().enumerate() {
            table.set(name, &column, Value::new(scores.mean(method)));
        }
    }
    let tests = grid.scores(Measure::Kappa).signed_ranks()?;
    for (name, (_, holm, _)) in grid.names().skip(1).zip(&tests) {
        table.set(name, "p for kappa against KUE, after Holm", Value::new(*holm).decimals(3));
    }
    let streams: Vec<_> =
        grid.rows.iter().filter(|row| !row.runs.is_empty()).map(|row| &*row.label).collect();
    table.note(format!("Means over {}. {CHOSEN}", streams.join(", ")));
    Ok((table, tests.iter().filter(|&&(_, holm, ahead)| holm < ALPHA && !ahead).count()))
}

fn candidates(study: &Study, kue: &Grid, report: &mut Report) -> Result<()> {
    let variant = |q| Method::new(format!("q = {q}"), format!("kue:candidates={q}"));
    let grid = kue.with(study, &(2..=10).map(variant).collect::<Vec<_>>())?;
    let mut figure = Figure::new("Figure 18: candidates per chunk");
    for (measure, label) in [
        (Measure::Accuracy, "mean accuracy (%)"),
        (Measure::Kappa, "mean kappa (%)"),
        (Measure::Training, "training time (ms)"),
    ] {
        let scores = grid.scores(measure);
        let means = (0..10).map(|method| (method as f64 + 1.0, scores.mean(method)));
        figure = figure.panel(Plot::new("q", label).line("", means));
    }
    let (table, better) = sweep("candidates", "KUE with more candidates per chunk", &grid)?;
    report.figure("figure18", &figure).comparison(table);

    let (kappa, time) = (grid.scores(Measure::Kappa), grid.scores(Measure::Training));
    report.finding(format!(
        "Ten candidates per chunk instead of one change mean kappa by {:+.2} and take {:.1} times as \
         long to train; {better} of the nine larger values are significantly better. The paper finds none.",
        kappa.mean(9) - kappa.mean(KUE),
        time.mean(9) / time.mean(KUE),
    ));
    Ok(())
}

fn subspaces(study: &Study, kue: &Grid, report: &mut Report) -> Result<()> {
    let variant = |tenths: u32| {
        Method::new(
            format!("{}% of the features", 10 * tenths),
            format!("kue:feature_share={}", f64::from(tenths) / 10.0),
        )
    };
    let grid = kue.with(study, &(1..=10).map(variant).collect::<Vec<_>>())?;
    let mut figure = Figure::new("Figure 19: subspaces of fixed and of random size");
    for measure in [Measure::Accuracy, Measure::Kappa] {
        let scores = grid.scores(measure);
        let plot = Plot::new("features in a subspace (%)", format!("mean {} (%)", measure.name()))
            .line("fixed size", (1..=10).map(|tenths| (10.0 * tenths as f64, scores.mean(tenths))))
            .dashed("random size (KUE)", [10.0, 100.0].map(|x| (x, scores.mean(KUE))));
        figure = figure.panel(plot);
    }
    let (table, significant) = sweep("subspaces", "KUE with subspaces of a fixed size", &grid)?;
    report.figure("figure19", &figure).comparison(table);

    let kappa = grid.scores(Measure::Kappa);
    let fixed: Vec<_> = (1..=10).map(|method| kappa.mean(method)).collect();
    report.finding(format!(
        "Subspaces of random size give a mean kappa of {:.2}, against {:.2} averaged over ten fixed \
         sizes. The paper finds random sizes better on average. Of the fixed sizes, {} score higher, \
         {significant} significantly.",
        kappa.mean(KUE),
        fixed.iter().sum::<f64>() / 10.0,
        fixed.iter().filter(|&&mean| mean > kappa.mean(KUE)).count(),
    ));
    Ok(())
}

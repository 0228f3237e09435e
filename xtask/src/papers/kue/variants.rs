//! Figures 17 to 19: KUE without one mechanism, with more candidates, and with fixed subspaces.

use super::grid::{ALPHA, Grid, MARGIN, Measure};
use super::methods::{KUE, Method};
use super::{Suites, figures, tables};
use crate::reproduce::{Comparison, Report, Scale, Study, Value};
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
const CHOSEN: &str =
    "The paper's choice of streams is not known; these are from the reconstructed suites.";

/// KUE alone, on both suites.
fn alone(suites: &Suites) -> Grid {
    let mut kue = Grid { name: "variants", ..suites.standard.clone() };
    kue.rows.extend(suites.imbalanced.rows.iter().cloned());
    kue.methods.truncate(1);
    kue.rows.iter_mut().for_each(|row| row.runs.truncate(1));
    kue
}

pub(super) fn report(
    study: &Study,
    main: &Suites,
    short: &Suites,
    report: &mut Report,
) -> Result<()> {
    report.heading("KUE's mechanisms and parameters");
    ablations(study, &alone(main).only(|source| ABLATED.contains(&&*source.name)), report)?;
    let kue = alone(short);
    let count = kue.scores(Measure::Kappa).table.len();
    let streams =
        format!("{count} streams of both suites, the generated ones of {} rows", short.rows);
    candidates(study, &kue, &streams, report)?;
    subspaces(study, &kue, &streams, report)
}

/// The quick scale tests nothing.
fn verdict(study: &Study, holds: bool) -> Option<bool> {
    (study.scale() != Scale::Quick).then_some(holds)
}

fn ablations(study: &Study, kue: &Grid, report: &mut Report) -> Result<()> {
    let grid = kue.with(study, &ABLATIONS.map(|(name, spec)| Method::new(name, spec)))?;
    let all: Vec<_> = (0..grid.methods.len()).collect();
    let mut figure = Figure::new("Figure 17: KUE with one mechanism removed").columns(3);
    for row in &grid.rows {
        for measure in Measure::ALL.into_iter().filter(|&measure| measure != Measure::Testing) {
            figure = figure.titled_panel(&row.label, figures::curves(&grid, row, &all, measure));
        }
    }
    let table = Comparison::new("ablation", "Kappa (%) with one mechanism removed", "stream", 2);
    let mut table = tables::by_stream(table, &grid, Measure::Kappa);
    table.note(CHOSEN).note("In Figure 17, a variant that scores as KUE does covers KUE's curve.");
    report.figure("figure17", &figure).comparison(table);

    let scores = grid.scores(Measure::Kappa);
    let change =
        |(method, name)| format!("{:+.2} for {name}", scores.mean(method) - scores.mean(KUE));
    let helps = |method| scores.mean(KUE) - scores.mean(method) > MARGIN;
    report.claim(
        "Each of KUE's four mechanisms contributes",
        verdict(study, (1..all.len()).all(helps)),
        format!(
            "Mean kappa on {} streams of our choice changes by {}.",
            scores.table.len(),
            grid.names().enumerate().skip(1).map(change).collect::<Vec<_>>().join(", "),
        ),
    );
    Ok(())
}

/// The means of each variant and its test against the default, and those that are significantly
/// better in kappa.
fn sweep(item: &str, title: &str, grid: &Grid, streams: &str) -> Result<(Comparison, usize)> {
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
    table.note(format!("Means over {streams}."));
    Ok((table, tests.iter().filter(|&&(_, holm, ahead)| holm < ALPHA && !ahead).count()))
}

fn candidates(study: &Study, kue: &Grid, streams: &str, report: &mut Report) -> Result<()> {
    let variant = |q| Method::new(format!("q = {q}"), format!("kue:candidates={q}"));
    let grid = kue.with(study, &(2..=10).map(variant).collect::<Vec<_>>())?;
    let mut figure = Figure::new(format!("Figure 18: candidates per chunk, over {streams}"));
    for (measure, label) in [
        (Measure::Accuracy, "mean accuracy (%)"),
        (Measure::Kappa, "mean kappa (%)"),
        (Measure::Training, "training time (ms)"),
    ] {
        let scores = grid.scores(measure);
        let means = (0..10).map(|method| (method as f64 + 1.0, scores.mean(method)));
        figure = figure.panel(Plot::new("q", label).line("", means));
    }
    let (table, better) =
        sweep("candidates", "KUE with more candidates per chunk", &grid, streams)?;
    report.figure("figure18", &figure).comparison(table);

    let (kappa, time) = (grid.scores(Measure::Kappa), grid.scores(Measure::Training));
    report.claim(
        "More than one candidate per chunk brings no significant gain",
        verdict(study, better == 0),
        format!(
            "Over {streams}, {better} of nine larger numbers are significantly better. Ten change \
             mean kappa by {:+.2}, and take {:.1} times as long to train.",
            kappa.mean(9) - kappa.mean(KUE),
            time.mean(9) / time.mean(KUE),
        ),
    );
    Ok(())
}

fn subspaces(study: &Study, kue: &Grid, streams: &str, report: &mut Report) -> Result<()> {
    let variant = |tenths: u32| {
        Method::new(
            format!("{}% of the features", 10 * tenths),
            format!("kue:feature_share={}", f64::from(tenths) / 10.0),
        )
    };
    let grid = kue.with(study, &(1..=10).map(variant).collect::<Vec<_>>())?;
    let mut figure =
        Figure::new(format!("Figure 19: subspaces of fixed and of random size, over {streams}"));
    for measure in [Measure::Accuracy, Measure::Kappa] {
        let scores = grid.scores(measure);
        let plot = Plot::new("features in a subspace (%)", format!("mean {} (%)", measure.name()))
            .line("fixed size", (1..=10).map(|tenths| (10.0 * tenths as f64, scores.mean(tenths))))
            .dashed("random size (KUE)", [10.0, 100.0].map(|x| (x, scores.mean(KUE))));
        figure = figure.panel(plot);
    }
    let (table, significant) =
        sweep("subspaces", "KUE with subspaces of a fixed size", &grid, streams)?;
    report.figure("figure19", &figure).comparison(table);

    let kappa = grid.scores(Measure::Kappa);
    let fixed: Vec<_> = (1..=10).map(|method| kappa.mean(method)).collect();
    let (random, mean) = (kappa.mean(KUE), fixed.iter().sum::<f64>() / 10.0);
    report.claim(
        "Subspaces of random size are better on average than those of a fixed size",
        verdict(study, random - mean > MARGIN),
        format!(
            "Over {streams}, mean kappa is {random:.2}, against {mean:.2} averaged over ten fixed \
             sizes. Of those, {} have a higher mean, and {significant} are significantly better by ranks.",
            fixed.iter().filter(|&&own| own > random).count(),
        ),
    );
    Ok(())
}

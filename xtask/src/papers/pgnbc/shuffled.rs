//! The paper's protocol and its Figures 4 to 10.

use super::data::{Chunked, Order, Real};
use super::protocol::{self, Measure, Outcome, mean};
use crate::reproduce::{Comparison, Reference, Report, Study, Value};
use anyhow::Result;
use freshet::report::{Figure, Plot};

pub(super) const THRESHOLDS: [&str; 4] = ["0.2", "0.3", "0.4", "0.5"];

/// A method as the paper names it, and its threshold, if it has one.
pub(super) type Variant = (&'static str, &'static str);

pub(super) const METHODS: [Variant; 3] = [("PGNBC", "0.5"), ("RGNBC", "0.5"), ("MReC-DFS", "")];

fn variants() -> impl Iterator<Item = Variant> {
    THRESHOLDS.into_iter().map(|threshold| ("PGNBC", threshold)).chain(METHODS.into_iter().skip(1))
}

pub(super) fn method_label(method: &str) -> &str {
    if method == "MReC-DFS" { "MReC-DFS (approximation)" } else { method }
}

/// Every variant on one dataset, for each number of chunks and five shuffles.
pub(super) struct Sweep<'a> {
    pub real: &'a Real,
    pub counts: &'static [usize],
    outcomes: Vec<(usize, Variant, Outcome)>,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(study: &Study, real: &'a Real) -> Result<Self> {
        const ALL: &[usize] = &[5, 10, 15, 20, 25];
        let mut sweep = Self { real, counts: study.pick(&[5, 25], ALL, ALL), outcomes: Vec::new() };
        let Some(data) = &real.data else { return Ok(sweep) };
        let cells: Vec<(usize, u64)> =
            sweep.counts.iter().flat_map(|&count| (1..=5).map(move |seed| (count, seed))).collect();
        let key = |cell: &(usize, u64)| format!("{} {cell:?}", real.measured);
        let results: Vec<Vec<Outcome>> =
            study.cells("shuffled", &cells, key, |&(count, seed)| {
                let stream = Chunked::new(data, count, Order::Shuffled(seed))?;
                let run = |(method, threshold): Variant| {
                    let setting = if threshold.is_empty() { "" } else { ":threshold=" };
                    let spec = format!("{}{setting}{threshold}", method.to_lowercase());
                    protocol::run(study, &spec, &stream, real.positive)
                };
                variants().map(run).collect()
            })?;
        for (&(count, _), outcomes) in cells.iter().zip(results) {
            sweep.outcomes.extend(
                variants().zip(outcomes).map(|(variant, outcome)| (count, variant, outcome)),
            );
        }
        Ok(sweep)
    }

    /// The mean over the shuffles, and over the numbers of chunks unless one is given.
    pub(super) fn get(
        &self,
        variant: Variant,
        count: Option<usize>,
        measure: Measure,
    ) -> Option<f64> {
        let chosen = self
            .outcomes
            .iter()
            .filter(|o| o.1 == variant && count.is_none_or(|count| count == o.0));
        mean(chosen.map(|(.., outcome)| outcome.get(measure)))
    }

    /// How far two means of five shuffles may lie apart, in points.
    pub(super) fn tolerance(&self, measure: Measure) -> f64 {
        let all =
            if self.real.claimed == "skin" { [0.5, 0.1, 0.1, 0.3] } else { [1.5, 0.4, 2.0, 10.0] };
        all.get(measure as usize).copied().unwrap_or(0.0)
    }

    fn plot(&self, measure: Measure, series: impl Iterator<Item = (String, Variant)>) -> Plot {
        let (mut plot, mut middle) = (Plot::new("chunks", measure.label()), 0.0);
        for (name, variant) in series {
            let point =
                |&count: &usize| Some((count as f64, self.get(variant, Some(count), measure)?));

            plot = plot.line(name, self.counts.iter().filter_map(point));
            middle = self.get(variant, None, measure).unwrap_or(0.0).round();
        }
        // A fixed span keeps differences of a tenth of a point from looking like findings.
        let span = if measure == Measure::Fdp && self.real.positive.is_none() { 8.0 } else { 2.5 };
        if measure == Measure::Delay {
            plot.log_y()
        } else {
            plot.y_range(middle - span, middle + span)
        }
    }
}

pub(super) fn add(sweeps: &[Sweep<'_>; 2], report: &mut Report) -> Result<()> {
    report.heading("The paper's protocol").prose(
        "The rows are shuffled and cut into 5 to 25 chunks. Each chunk after the first is predicted \
         and then learned, and scores are means over five shuffles. Skin is the positive class. \
         Localization's features are the tag, x, y and z, and its scores but accuracy are means \
         over its 11 classes. FDP is the share of positive predictions that are wrong. The update \
         delay is the CPU time to learn one chunk. Shuffling removes all drift, so the curves are flat \
         and every update is a false alarm.",
    );
    for (number, sweep) in (4..).zip(sweeps).filter(|(_, sweep)| sweep.real.data.is_some()) {
        let mut figure = Figure::new(format!(
            "Figure {number}: PGNBC on {} at each threshold",
            sweep.real.label
        ));
        for &measure in &Measure::SCORES[..3] {
            let series = THRESHOLDS.into_iter().map(|t| (format!("threshold {t}"), ("PGNBC", t)));
            figure = figure.panel(sweep.plot(measure, series));
        }
        report.figure(&format!("figure{number}"), &figure);
    }
    for (number, measure) in (6..).zip(Measure::ALL) {
        let mut figure =
            Figure::new(format!("Figure {number}: {} of the three methods", measure.label()));
        for sweep in sweeps {
            let series =
                METHODS.into_iter().map(|variant| (method_label(variant.0).to_owned(), variant));
            figure = figure.titled_panel(&sweep.real.label, sweep.plot(measure, series));
        }
        let item = format!("figure{number}");
        if measure == Measure::Accuracy {
            report.key_figure(&item, &figure)
        } else {
            report.figure(&item, &figure)
        };
    }

    let measured = Reference::parse(include_str!("measured_protocol.csv"))?;
    for sweep in sweeps {
        let title = format!("The values of Figures 4 to 10 on {}", sweep.real.label);
        let mut table =
            Comparison::new(format!("values-{}", sweep.real.claimed), title, "method", 2);
        for variant @ (method, threshold) in variants() {
            for &count in sweep.counts {
                let name = format!("{} {threshold}", method_label(method));
                let row = format!("{}, {count} chunks", name.trim_end());
                let keys = [
                    ("dataset", sweep.real.measured),
                    ("method", method),
                    ("t_cod", threshold),
                    ("chunks", &count.to_string()),
                ];
                for measure in Measure::ALL {
                    let independent =
                        (measure != Measure::Delay).then(|| measured.number(&keys, measure.key()));
                    let value = Value::new(sweep.get(variant, Some(count), measure));
                    table.set(
                        &row,
                        measure.label(),
                        value.check(independent.flatten(), sweep.tolerance(measure)),
                    );
                }
            }
        }
        report.comparison(table);
    }
    Ok(())
}

//! Each method's G-mean on each stream, and the figures that differ from the authors'.

use super::means::{look_up, published};
use super::runs::Outcome;
use super::streams::Kind;
use super::{OCEIS, OURS, PERCEPTRON, compared};
use crate::reproduce::{Comparison, Reference, Report, Tolerance, Value};
use anyhow::Result;

const GMEAN: Tolerance = Tolerance::absolute("G-mean on one stream", 0.04);

/// How far OCEIS may lie from its rerun in Python.
fn allowed(outcome: &Outcome) -> f64 {
    match outcome.source.kind() {
        Kind::Synthetic => 0.01,
        // There the seed alone moves the rerun between 0.35 and 0.62.
        Kind::Real if outcome.source.name == "yeast3" => 0.2,
        Kind::Real => 0.04,
    }
}

pub(super) fn section(report: &mut Report, outcomes: &[Outcome]) -> Result<()> {
    let (paper, measured) = (published()?, Reference::parse(include_str!("measured_oceis.csv"))?);
    report.heading("Stream by stream");
    for kind in [Kind::Real, Kind::Synthetic] {
        let title = format!("G-mean on each {} stream", kind.name());
        let mut table = Comparison::new(format!("gmean-{}", kind.name()), title, "stream", 3);
        for outcome in outcomes.iter().filter(|outcome| outcome.source.kind() == kind) {
            let source = &outcome.source;
            for method in compared() {
                let rerun = look_up(&measured, source, "gmean").filter(|_| method == OCEIS);
                let value = Value::new(outcome.gmean(method)).check(rerun, allowed(outcome));
                let theirs = look_up(&paper, source, method.name);
                table.set(&source.name, method.name, value.paper(theirs, GMEAN));
            }
            for method in OURS {
                table.set(&source.name, method.name, Value::new(outcome.gmean(method)));
            }
        }
        if kind == Kind::Real {
            table.note("On `australian` the unscaled kernel underflows, so one class always wins.");
        }
        report.comparison(table);
    }
    strays(report, outcomes, [&paper, &measured])
}

/// Sets each figure that differs beside the spread of our seeds, and beside a rerun in Python.
fn strays(
    report: &mut Report,
    outcomes: &[Outcome],
    [paper, measured]: [&Reference; 2],
) -> Result<()> {
    let rivals = Reference::parse(include_str!("measured_rivals.csv"))?;
    let mut table =
        Comparison::new("strays", "The figures that differ, but for MLPC's", "method, stream", 3);
    // The figures, those that differ, and those that differ from each of our seeds on the same side.
    let mut counts = [[0; 3]; 2];
    for method in compared() {
        let [all, differing, beyond] = &mut counts[usize::from(method == PERCEPTRON)];
        for outcome in outcomes {
            let source = &outcome.source;
            let both = outcome.gmean(method).zip(look_up(paper, source, method.name));
            let Some((ours, theirs)) = both else { continue };
            let differs =
                |ours: f64| Value::new(ours).paper(theirs, GMEAN).matches() == Some(false);
            *all += 1;
            if !differs(ours) {
                continue;
            }
            let [low, high] = [f64::min, f64::max]
                .map(|pick| outcome.gmeans(method).reduce(pick).unwrap_or(ours));
            *differing += 1;
            *beyond += usize::from(differs(theirs.clamp(low, high)));
            let rerun = match method {
                PERCEPTRON => continue,
                OCEIS => look_up(measured, source, "gmean"),
                _ => look_up(&rivals, source, method.name),
            };
            let figures = [Some(theirs), rerun, Some(ours), Some(low), Some(high)];
            let columns = ["authors", "rerun in Python", "ours", "lowest seed", "highest seed"];
            for (column, figure) in columns.into_iter().zip(figures) {
                let text = figure.map(|figure| format!("{figure:.3}")).unwrap_or_default();
                table.text(format!("{}, {}", method.name, source.name), column, text);
            }
        }
    }
    let [[all, differing, beyond], [its_all, its_differing, its_beyond]] = counts;
    report.finding(format!(
        "Stream by stream, {differing} of {all} figures of OCEIS and the five ensembles differ from \
         the authors', {beyond} of them by lying more than the tolerance outside the range of our \
         seeds. For MLPC, which turns on its first weights, that is {its_differing} of {its_all}, \
         and {its_beyond}."
    ));
    table.note(
        "The authors' figures are single runs, and their own differ as much: `jm1` and `kc1` are the \
         same rows, yet they have 0.300 and 0.176 for KMC, and 0.292 and 0.237 for OUSE.",
    );
    report.comparison(table);
    Ok(())
}

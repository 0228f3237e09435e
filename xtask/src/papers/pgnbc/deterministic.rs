//! Chunks that need no random numbers, so that another implementation must agree closely.

use super::data::{Chunked, Order, Real};
use super::protocol::{self, Measure};
use crate::reproduce::{Comparison, Reference, Report, Study, Value};
use anyhow::Result;

const METHODS: [(&str, &str); 3] =
    [("PGNBC", "pgnbc"), ("RGNBC", "rgnbc"), ("GNB", "rgnbc:threshold=1,variance=exact")];

pub(super) fn add(
    study: &Study,
    [skin, localization]: [&Real; 2],
    report: &mut Report,
) -> Result<()> {
    let measured = Reference::parse(include_str!("measured_deterministic.csv"))?;
    let splits = [
        (skin, "round_robin", Order::RoundRobin),
        (localization, "round_robin", Order::RoundRobin),
        (localization, "file_order", Order::Recorded),
    ];
    let mut table = Comparison::new("deterministic", "Fixed chunks", "run", 2);
    for (real, split, order) in splits {
        let (counts, key) =
            ([5, 10, 25], |count: &usize| format!("{} {split} {count}", real.measured));
        let results = study.cells("deterministic", &counts, key, |&count| {
            let Some(data) = &real.data else { return Ok(Vec::new()) };
            let stream = Chunked::new(data, count, order)?;
            METHODS
                .iter()
                .map(|(_, spec)| protocol::run(study, spec, &stream, real.positive))
                .collect()
        })?;
        for (count, outcomes) in counts.into_iter().zip(results) {
            for (place, (method, _)) in METHODS.into_iter().enumerate() {
                let row = format!(
                    "{}, {}, {count} chunks, {method}",
                    real.label,
                    split.replace('_', " ")
                );
                let keys = [
                    ("dataset", real.measured),
                    ("split", split),
                    ("chunks", &count.to_string()),
                    ("method", method),
                ];
                let ours = outcomes.get(place);
                for measure in Measure::SCORES {
                    // A class that is predicted a handful of times moves the mean FDP a long way.
                    let tolerance =
                        if measure == Measure::Fdp && real.positive.is_none() { 1.0 } else { 0.02 };
                    let value = Value::new(ours.map(|outcome| outcome.get(measure)));
                    table.set(
                        &row,
                        measure.label(),
                        value.check(measured.number(&keys, measure.key()), tolerance),
                    );
                }
                let updates = Value::new(ours.map(|outcome| outcome.updates)).decimals(0);
                table.set(&row, "updates", updates.check(measured.number(&keys, "updates"), 0.0));
            }
        }
    }
    table.note("In round robin, row i joins chunk i modulo the number of chunks. GNB is plain naive Bayes, which learns every chunk. `--check` holds these scores to 0.02 of an independent implementation, and Localization's FDP to 1.");
    report.heading("Against another implementation").comparison(table);
    Ok(())
}

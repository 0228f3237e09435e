//! How often COD notices a drift, and how often it sees one that is not there.

use super::data::Real;
use super::protocol::{learn, learner, mean, measurement};
use super::streams::Kind;
use crate::reproduce::{Comparison, Report, Study, Value};
use anyhow::Result;

pub(super) fn add(study: &Study, skin: &Real, report: &mut Report) -> Result<()> {
    const TRIALS: usize = 400;
    let mut cells = vec![(Kind::Sea, 1000), (Kind::Shift(1.0), 1000)];
    let others = [
        (Kind::Shift(0.5), 1000),
        (Kind::Swap, 1000),
        (Kind::Skin, 1000),
        (Kind::Sea, 250),
        (Kind::Sea, 5000),
    ];
    cells.extend(&others[..study.pick(0, others.len(), others.len())]);
    // For each trial, the COD of a chunk of the same concept and of one of the next.
    let results: Vec<Vec<[f64; 2]>> = study.cells(
        "detection",
        &cells,
        |cell| format!("{cell:?}"),
        |&(kind, rows)| {
            let trial = |trial: usize| {
                let concepts = [trial, trial, trial + 1].map(|concept| concept % kind.concepts());
                let data = kind.generate(&concepts, rows, trial as u64, skin.data.as_deref())?;
                // At a threshold of 0 the first chunk stays the reference for both others.
                let mut model = learner(study, "pgnbc:threshold=0", data.schema())?;
                let mut cods = Vec::new();
                for chunk in data.rows().chunks(rows) {
                    learn(model.as_mut(), chunk)?;
                    cods.push(measurement(model.as_ref(), "cod"));
                }
                Ok([cods[1], cods[2]])
            };
            (0..if kind == Kind::Skin && skin.data.is_none() { 0 } else { TRIALS })
                .map(trial)
                .collect()
        },
    )?;

    let title =
        format!("Drifts found at each threshold, and false alarms at 0.5 (% of {TRIALS} trials)");
    let mut table = Comparison::new("detection", title, "stream, rows per chunk", 1);
    for (place, ((kind, rows), trials)) in cells.into_iter().zip(results).enumerate() {
        let row = format!("{}, {rows}", kind.label());
        let below = |which: usize, threshold| {
            mean(trials.iter().map(|cods| 100.0 * f64::from(cods[which] < threshold)))
        };
        for threshold in [0.2, 0.3, 0.4] {
            table.set(&row, format!("found at {threshold}"), Value::new(below(1, threshold)));
        }
        let (found, false_alarms, checked) = (below(1, 0.5), below(0, 0.5), place < 2);
        table.set(&row, "found at 0.5", Value::new(found).at_least(checked.then_some(95.0)));
        table.set(&row, "false alarms", Value::new(false_alarms).at_most(checked.then_some(3.0)));
        if let (0, Some(found), Some(false_alarms)) = (place, found, false_alarms) {
            report.finding(format!(
                "The paper leaves its drift measure undefined. Our definition finds {found:.1}% of \
                 SEA's drifts in chunks of 1,000 rows, with {false_alarms:.1}% false alarms."
            ));
        }
    }
    report.heading("Drift detection").prose(
        "Beyond the paper. Each trial learns one chunk, then measures COD on a chunk of the same \
         concept and on one of the next. The Gaussian streams have two classes a unit apart in \
         each of four features, and a shift moves all four.",
    );
    report.comparison(table);
    Ok(())
}

mod basics;
mod growth;
mod memory;
mod repeatability;
mod robustness;

use crate::subject::{Model, Outcome, Subject, require};
use stream_core::{Instance, Predictions, Rows};

type Check = fn(&Subject) -> Outcome;

pub(crate) const ALL: [(&str, Check); 15] = [
    ("untrained", basics::untrained),
    ("bad rows", basics::bad_rows),
    ("answers", basics::answers),
    ("learning", basics::learning),
    ("batches", repeatability::batches),
    ("threads", repeatability::threads),
    ("resuming", repeatability::resuming),
    ("late classes and values", growth::late_classes),
    ("late features", growth::late_features),
    ("third class", growth::third_class),
    ("extremes", robustness::extremes),
    ("awkward files", robustness::awkward_files),
    ("damaged state", robustness::damaged_state),
    ("allocation", memory::allocation),
    ("size", memory::size),
];

/// Predicts one row, checks that the probabilities are sound, and learns it.
fn step(
    model: &mut dyn Model,
    classes: usize,
    row: Instance<'_>,
    out: &mut Predictions,
) -> Outcome {
    let (place, mut shares) = (out.len() + 1, vec![f64::NAN]);
    let class = model.probabilities(row.values, &mut shares)?;
    match class {
        None => {
            require!(
                shares.is_empty(),
                "row {place}: probabilities {shares:?} without a prediction"
            );
        }
        Some(class) => {
            require!(class < classes, "row {place}: class {class} is not in the schema");
            let sound = shares.len() == classes
                && shares.iter().all(|share| (0.0..=1.0 + 1e-9).contains(share))
                && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-6;
            require!(sound, "row {place}: {shares:?} are not probabilities of {classes} classes");
        }
    }
    out.push(class, &shares);
    Ok(model.learn(row)?)
}

/// The answers of the plain loop, which every other way of running must match.
fn row_by_row(model: &mut dyn Model, rows: Rows<'_>) -> Outcome<Predictions> {
    let mut out = Predictions::with_probabilities();
    rows.iter().try_for_each(|row| step(model, rows.shape().classes(), row, &mut out))?;
    Ok(out)
}

/// Requires `found` to equal `expected`.
fn same_answers(expected: &Predictions, found: &Predictions, how: &str) -> Outcome {
    require!(
        found.len() == expected.len(),
        "{how}: {} answers for {} rows",
        found.len(),
        expected.len()
    );
    for row in 0..found.len() {
        let want = (expected.classes()[row], expected.probabilities(row));
        let got = (found.classes()[row], found.probabilities(row));
        let same = want.0 == got.0 && (!found.wants_probabilities() || want.1 == got.1);
        require!(same, "{how}: row {} gave {got:?}, not {want:?}", row + 1);
    }
    Ok(())
}

//! Predicting and then learning a stream chunk by chunk, and the paper's measures.

use super::data::Chunked;
use crate::reproduce::Study;
use anyhow::Result;
use cpu_time::ThreadTime;
use eval_metrics::ConfusionMatrix;
use serde::{Deserialize, Serialize};
use stream_core::{Classifier, Predictions, Rows, Schema};

/// The paper's measures, in the order of its Figures 6 to 10.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Sensitivity,
    Specificity,
    Accuracy,
    Fdp,
    Delay,
}

impl Measure {
    pub(super) const ALL: [Self; 5] =
        [Self::Sensitivity, Self::Specificity, Self::Accuracy, Self::Fdp, Self::Delay];
    pub(super) const SCORES: [Self; 4] =
        [Self::Sensitivity, Self::Specificity, Self::Accuracy, Self::Fdp];

    /// Its name in the reference tables.
    pub(super) fn key(self) -> &'static str {
        ["sensitivity", "specificity", "accuracy", "fdp", "update_delay"][self as usize]
    }

    pub(super) fn label(self) -> &'static str {
        ["sensitivity (%)", "specificity (%)", "accuracy (%)", "FDP (%)", "update delay (ms)"]
            [self as usize]
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Outcome {
    /// A value for each [`Measure`].
    pub values: [f64; 5],
    pub drifts: f64,
    /// Chunks merged after the first; NaN for a learner that merges all.
    pub updates: f64,
}

impl Outcome {
    pub(super) fn get(&self, measure: Measure) -> f64 {
        self.values[measure as usize]
    }
}

/// A learner whose chunks end only when it is flushed.
pub(super) fn learner(study: &Study, spec: &str, schema: &Schema) -> Result<Box<dyn Classifier>> {
    let separator = if spec.contains(':') { ',' } else { ':' };
    Ok(study.learner(&format!("{spec}{separator}chunk=1000000"), schema, 1)?)
}

pub(super) fn learn(model: &mut dyn Classifier, chunk: Rows<'_>) -> Result<()> {
    model.learn_batch(chunk)?;
    Ok(model.flush()?)
}

pub(super) fn measurement(model: &dyn Classifier, name: &str) -> f64 {
    model.measurements().iter().find(|figure| figure.0 == name).map_or(f64::NAN, |figure| figure.1)
}

/// Scores all chunks but the first together. Without a positive class, the measures other than
/// accuracy are means over the classes.
pub(super) fn run(
    study: &Study,
    spec: &str,
    stream: &Chunked,
    positive: Option<usize>,
) -> Result<Outcome> {
    let mut model = learner(study, spec, stream.data.schema())?;
    let (mut answers, mut seconds) = (Predictions::new(), 0.0);
    for (place, chunk) in stream.chunks().enumerate() {
        if place == 0 {
            learn(model.as_mut(), chunk)?;
            continue;
        }
        model.predict_batch(chunk, &mut answers)?;
        let start = ThreadTime::now();
        learn(model.as_mut(), chunk)?;
        seconds += start.elapsed().as_secs_f64();
    }
    let truths = stream.data.rows().classes();
    let matrix = ConfusionMatrix::of(&truths[truths.len() - answers.len()..], answers.classes())?;
    let [recall, specificity, precision] = match positive.map(|class| matrix.class(class)) {
        Some(counts) => [counts.recall(), counts.specificity(), counts.precision()],
        None => [matrix.recall(), matrix.specificity(), matrix.precision()],
    }
    .map(|share| 100.0 * share.unwrap_or(f64::NAN));
    let accuracy = 100.0 * matrix.accuracy().unwrap_or(f64::NAN);
    let delay = 1000.0 * seconds / (stream.count - 1) as f64;
    Ok(Outcome {
        values: [recall, specificity, accuracy, 100.0 - precision, delay],
        drifts: measurement(model.as_ref(), "drifts"),
        updates: measurement(model.as_ref(), "updates"),
    })
}

/// `None` if there are no values.
pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

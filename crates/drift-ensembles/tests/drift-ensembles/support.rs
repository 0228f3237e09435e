//! Streams and shortcuts that the tests share.

use drift_ensembles::*;
use stream_core::explanation::Cell;
use stream_core::params::Spec;
use stream_core::{Classifier, Dataset, Instance, Learner, Predictions, Schema};

macro_rules! learners {
    ($($learner:ty),*) => {
        pub(crate) const NAMES: [&str; 16] = [$(<$learner>::NAME),*];

        /// A learner from its text form.
        pub(crate) fn build(text: &str, schema: &Schema) -> Box<dyn Classifier> {
            let spec: Spec = text.parse().unwrap();
            match spec.name() {
                $(<$learner>::NAME => {
                    Box::new(<$learner>::new(schema, spec.params().unwrap()).unwrap())
                })*
                other => panic!("no learner is called {other}"),
            }
        }
    };
}
learners! {
    AdaptiveRandomForest, StreamingRandomPatches, LeveragingBagging, OnlineBagging, AdwinBagging,
    AdaptiveSizeBagging, OnlineBoosting, CoordinateBoosting, AccuracyWeighted, AccuracyUpdated1,
    AccuracyUpdated2, LearnNse, DynamicWeightedMajority, Dacc, Adacc, Blast
}

/// Five uniform features and two classes, with one label in twenty flipped. The class depends on
/// the first two features, then for `period` rows on the next two, and so on in turn.
pub(crate) fn switching(rows: usize, period: usize) -> Dataset {
    let mut state = 1_u64;
    let mut uniform = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut data = Dataset::new(Schema::numeric(5, 2).unwrap());
    for row in 0..rows {
        let x = [(); 5].map(|()| uniform());
        let class = if (row / period).is_multiple_of(2) { x[0] + x[1] > 0.9 } else { x[2] > x[3] };
        data.push(Instance::labelled(&x, usize::from(class != (uniform() < 0.05)))).unwrap();
    }
    data
}

/// Tests and trains on all of `data`, and gives the accuracy in percent from row `first` on.
pub(crate) fn accuracy(model: &mut dyn Classifier, data: &Dataset, first: usize) -> f64 {
    let mut out = Predictions::new();
    model.test_then_train(data.rows(), &mut out).unwrap();
    let pairs = out.classes().iter().zip(data.rows().classes()).skip(first);
    100.0 * pairs.filter(|(answer, truth)| answer == truth).count() as f64
        / (out.len() - first) as f64
}

pub(crate) fn measured(model: &dyn Classifier, name: &str) -> f64 {
    model.measurements().into_iter().find(|&(key, _)| key == name).unwrap().1
}

/// One column of the table of members.
pub(crate) fn column(model: &dyn Classifier, schema: &Schema, name: &str) -> Vec<Cell> {
    let table = model.explain(schema).unwrap().tables.remove(0);
    let place = table.columns.iter().position(|column| column == name).unwrap();
    table.rows.into_iter().map(|mut row| row.remove(place)).collect()
}

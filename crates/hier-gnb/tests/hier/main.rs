//! The two hierarchical learners, against the battery and against their definitions.

mod gnb;
mod knn;

use hier_gnb::stream_core::{Classifier, Dataset, Instance, Predictions, Schema};

const PATHS: [&str; 6] = ["a/x/1", "a/x/2", "a/y", "b/x", "b/z/1", "c"];

/// Overlapping, slowly moving classes of uneven depth, with three features.
fn stream(rows: usize, seed: u64) -> Dataset {
    let mut schema = Schema::numeric(3, 0).unwrap();
    let classes =
        PATHS.map(|path| schema.add_class_path(&Vec::from_iter(path.split('/'))).unwrap());
    let mut state = seed;
    let mut uniform = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut data = Dataset::new(schema);
    for row in 0..rows {
        let label = (uniform() * 6.0) as usize;
        let centres = [label as f64, (label % 2) as f64, (label * row) as f64 / 500.0];
        let values = centres.map(|centre| centre + 3.0 * uniform());
        data.push(Instance::labelled(&values, classes[label])).unwrap();
    }
    data
}

fn answers(model: &mut impl Classifier, data: &Dataset) -> Vec<Option<usize>> {
    let mut out = Predictions::new();
    model.test_then_train(data.rows(), &mut out).unwrap();
    out.classes().to_vec()
}

/// `bat` lies under both `mammal` and `flier`.
fn graph() -> (Schema, [usize; 5]) {
    let mut schema = Schema::numeric(1, 0).unwrap();
    let ids = ["mammal", "flier", "dog", "bat", "crow"].map(|name| schema.add_class(name).unwrap());
    for (class, parent) in [(2, 0), (3, 0), (3, 1), (4, 1)] {
        schema.add_class_parent(class, parent).unwrap();
    }
    (schema, ids)
}

use crate::{Random, measurement, new, teach};
use pgnbc::stream_core::{Classifier, Instance, Learner, Schema};
use pgnbc::{MrecDfs, MrecDfsParams, Pgnbc, PgnbcParams};

#[test]
fn memory_does_not_grow_with_the_stream() {
    fn check(mut model: impl Classifier) {
        let mut random = Random(1);
        let [early, late] = [0..100, 100..500].map(|chunks| {
            for chunk in chunks {
                teach(&mut model, (0..250).map(|_| random.row(chunk / 2)));
            }
            model.size_bytes() as f64
        });
        assert!(measurement(&model, "drifts") > 100.0);
        assert!(late < 1.05 * early, "{early} bytes became {late}");
    }
    check(new::<Pgnbc>(2, 2, PgnbcParams::default().threshold(0.9)));
    check(new::<Pgnbc>(2, 2, PgnbcParams::tuned()));
    check(new::<MrecDfs>(2, 2, MrecDfsParams::default()));
}

#[test]
fn a_column_of_identifiers_stops_at_the_memory_limit() {
    let mut schema = Schema::numeric(0, 2).unwrap();
    let id = schema.add_nominal("id").unwrap();
    for value in 0..20_000 {
        schema.add_value(id, &value.to_string()).unwrap();
    }
    schema.add_numeric("x").unwrap();
    let params = PgnbcParams::default().threshold(1.0).memory_mb(0.01);
    let (mut model, mut random) = (Pgnbc::new(&schema, params).unwrap(), Random(1));
    let mut accuracy = 0.0;
    for chunk in 0..100 {
        let rows = (0..200).map(|i| (random.row(0), f64::from(200 * chunk + i)));
        accuracy = teach(&mut model, rows.map(|(([x, _], class), id)| ([id, x], class)));
    }
    // The buffered chunk comes on top of the limit. Without one, the scorer alone takes 640 KB.
    assert!(model.size_bytes() < 35_000 && accuracy > 0.75, "{}, {accuracy}", model.size_bytes());
}

#[test]
fn twenty_thousand_features_need_no_matrix_of_pairs() {
    let (mut model, mut random) = (new::<Pgnbc>(20_000, 2, PgnbcParams::default()), Random(1));
    let mut row = |class| (0..20_000).map(|_| class as f64 / 2.0 + random.uniform()).collect();
    let rows: Vec<Vec<f64>> = (0..22).map(|i| row(i % 2)).collect();
    for (i, values) in rows[..20].iter().enumerate() {
        model.learn(Instance::labelled(values, i % 2)).unwrap();
    }
    model.flush().unwrap();
    assert_eq!([20, 21].map(|i| model.predict(&rows[i]).unwrap()), [Some(0), Some(1)]);
}

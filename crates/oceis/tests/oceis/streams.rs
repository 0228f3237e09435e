use oceis::{Oceis, OceisParams, Score};
use stats_incremental::random::Random;
use stream_core::{Classifier, Instance, Learner, Schema};

fn model(params: OceisParams) -> Oceis {
    Oceis::new(&Schema::numeric(2, 4).unwrap(), params).unwrap()
}

/// Teaches `rows` rows of a class, scattered around (`centre`, `centre`).
fn teach(model: &mut Oceis, class: usize, centre: f64, rows: usize) {
    let random = &mut Random::new(class as u64, rows as u64);
    for _ in 0..rows {
        let values = [(); 2].map(|()| centre + 0.5 * random.normal());
        model.learn(Instance::labelled(&values, class)).unwrap();
    }
}

fn class_at(model: &mut Oceis, centre: f64) -> usize {
    model.predict(&[centre; 2]).unwrap().unwrap()
}

fn figure(model: &Oceis, name: &str) -> f64 {
    model.measurements().into_iter().find(|(key, _)| *key == name).unwrap().1
}

fn both_presets() -> [Oceis; 2] {
    [OceisParams::default(), OceisParams::tuned()].map(|params| model(params.chunk(30).window(3)))
}

#[test]
fn the_margin_is_the_papers_score() {
    // A machine on one point has α = ρ = ν, so f(x) = ν(exp(−‖x − z‖²/2) − 1).
    let mut model = model(OceisParams::default().chunk(2));
    model.learn(Instance::labelled(&[0.0, 0.0], 0)).unwrap();
    model.learn(Instance::labelled(&[3.0, 0.0], 1)).unwrap();
    let mut shares = Vec::new();
    assert_eq!(model.probabilities(&[2.0, 0.0], &mut shares).unwrap(), Some(1));
    let gap = 0.1 * ((-0.5f64).exp() - (-2.0f64).exp());
    assert!(((shares[1] / shares[0]).ln() - gap).abs() < 1e-12);
}

#[test]
fn only_the_log_ratio_tells_distant_rows_apart() {
    for (score, expected) in [(Score::Margin, [0, 0]), (Score::LogRatio, [0, 1])] {
        let mut model = model(OceisParams::default().chunk(2).score(score));
        teach(&mut model, 0, 0.0, 1);
        teach(&mut model, 1, 1e4, 1);
        assert_eq!([4e3, 6e3].map(|centre| class_at(&mut model, centre)), expected);
    }
}

#[test]
fn an_absent_class_keeps_its_last_machines_and_a_late_one_joins() {
    for mut model in both_presets() {
        teach(&mut model, 0, 0.0, 28);
        teach(&mut model, 1, 5.0, 2);
        teach(&mut model, 0, 0.0, 30 * 8 + 20);
        teach(&mut model, 3, -5.0, 10);
        assert_eq!([0.0, 5.0, -5.0].map(|centre| class_at(&mut model, centre)), [0, 1, 3]);
    }
}

#[test]
fn the_window_forgets_a_concept() {
    for mut model in both_presets() {
        for (zero, one) in [(0.0, 6.0), (6.0, 0.0)] {
            for _ in 0..3 {
                teach(&mut model, 0, zero, 20);
                teach(&mut model, 1, one, 10);
            }
            assert_eq!([zero, one].map(|centre| class_at(&mut model, centre)), [0, 1]);
        }
    }
}

#[test]
fn a_large_class_is_sampled_down() {
    let mut model = model(OceisParams::default().chunk(20_000).max_rows(40).nu(1.0));
    teach(&mut model, 0, 0.0, 19_990);
    teach(&mut model, 1, 5.0, 10);
    assert_eq!(figure(&model, "support_vectors"), 50.0);
}

#[test]
fn learning_goes_on_at_the_memory_limit() {
    let mut model = model(OceisParams::tuned().chunk(100).window(1000).memory_mb(0.01));
    for chunk in 0..60 {
        teach(&mut model, 0, 0.0, 80);
        teach(&mut model, 1, if chunk < 50 { 5.0 } else { -5.0 }, 20);
    }
    assert!(model.size_bytes() < 20_000, "{}", model.size_bytes());
    assert_eq!(class_at(&mut model, -5.0), 1);
}

#[test]
fn a_nominal_feature_decides_when_the_number_is_missing() {
    let mut schema = Schema::numeric(1, 2).unwrap();
    let bed = schema.add_nominal("bed").unwrap();
    for name in ["sand", "clay", "rock"] {
        schema.add_value(bed, name).unwrap();
    }
    for params in [OceisParams::default(), OceisParams::tuned()] {
        let mut model = Oceis::new(&schema, params.chunk(30)).unwrap();
        for row in 0..30 {
            let values = [if row % 4 == 0 { f64::NAN } else { 1.0 }, (row % 3) as f64];
            model.learn(Instance::labelled(&values, usize::from(row % 3 == 1))).unwrap();
        }
        let answers = [0.0, 1.0, 2.0].map(|bed| model.predict(&[f64::NAN, bed]).unwrap());
        assert_eq!(answers, [Some(0), Some(1), Some(0)]);
        let why = model.explain_row(&schema, &[1.0, 1.0]).unwrap().unwrap().to_string();
        assert!(why.starts_with(&format!("`{}` scores highest", schema.classes()[1])), "{why}");
    }
}

#[test]
fn a_flushed_remainder_does_not_claim_distant_rows() {
    let mut model = model(OceisParams::tuned().chunk(100));
    teach(&mut model, 0, 0.0, 90);
    teach(&mut model, 1, 3.0, 11);
    model.flush().unwrap();
    assert_eq!([-3.0, 6.0].map(|centre| class_at(&mut model, centre)), [0, 1]);
}

//! Scores against the equations, on cases small enough to work out.

use crate::{Random, assert_close, log_odds, measurement, new, teach};
use pgnbc::stream_core::{Classifier, Instance, Learner, Schema};
use pgnbc::{Objective, Pgnbc, PgnbcParams, Rgnbc, VarianceUpdate};

const NAN: f64 = f64::NAN;

/// Class 0 has means 1 and 2, variances 1 and 4, and r = 1. Class 1 has means 3 and 1, variances 1
/// and 1, and r = 0.
const ROWS: [([f64; 2], usize); 6] = [
    ([0.0, 0.0], 0),
    ([2.0, 4.0], 0),
    ([2.0, 0.0], 1),
    ([2.0, 2.0], 1),
    ([4.0, 0.0], 1),
    ([4.0, 2.0], 1),
];

fn density(x: f64, mean: f64, variance: f64) -> f64 {
    -0.5 * (variance.ln() + (x - mean).powi(2) / variance)
}

#[test]
fn a_score_is_prior_times_densities_times_the_correlation_factor() {
    let mut pgnbc: Pgnbc = new(2, 3, PgnbcParams::default());
    let mut rgnbc: Rgnbc = new(2, 3, PgnbcParams::default());
    teach(&mut pgnbc, ROWS);
    teach(&mut rgnbc, ROWS);
    let first = density(2.5, 3.0, 1.0) - density(2.5, 1.0, 1.0);
    let second = density(3.0, 1.0, 1.0) - density(3.0, 2.0, 4.0);
    assert_close(log_odds(&mut rgnbc, &[2.5, 3.0]), 2f64.ln() + first + second);
    // The factors 0.5 and 1 cancel the priors.
    assert_close(log_odds(&mut pgnbc, &[2.5, 3.0]), first + second);
    assert_close(log_odds(&mut pgnbc, &[2.5, NAN]), first);

    let schema = Schema::numeric(2, 3).unwrap();
    let text = pgnbc.explain(&schema).unwrap().to_string();
    assert!(text.contains("1       4.000  0.6667              0.5000"), "{text}");
    let text = pgnbc.explain_row(&schema, &[2.5, 3.0]).unwrap().unwrap().to_string();
    assert!(
        text.contains("for 0 against 1") && text.contains("x2       3.000     1.182"),
        "{text}"
    );
}

#[test]
fn the_correlation_factor_is_the_mean_over_pairs_at_any_width() {
    for width in [1, 2, 7, 32, 33, 90] {
        let mut random = Random(width as u64);
        // Feature 2 is constant.
        let mut row = |_| {
            let common = random.normal();
            (0..width).map(|k| if k == 2 { 0.1 } else { common + random.normal() }).collect()
        };
        let rows: Vec<Vec<f64>> = (0..40).map(&mut row).collect();
        let sum = |a: usize, b: usize| {
            let mean = |k: usize| rows.iter().map(|row| row[k]).sum::<f64>() / 40.0;
            let (x, y) = (mean(a), mean(b));
            rows.iter().map(|row| (row[a] - x) * (row[b] - y)).sum::<f64>()
        };
        let r =
            |a, b| if a == 2 || b == 2 { 0.0 } else { sum(a, b) / (sum(a, a) * sum(b, b)).sqrt() };
        let pairs: Vec<f64> = (0..width).flat_map(|a| (0..a).map(move |b| r(a, b))).collect();
        let factor = 0.5 + pairs.iter().sum::<f64>() / (2 * pairs.len().max(1)) as f64;

        // Class 0 is one row of equal weight, whose factor is 0.5.
        let mut model: Pgnbc = new(width, 2, PgnbcParams::default());
        model.learn(Instance::labelled(&rows[0], 0).with_weight(40.0)).unwrap();
        rows.iter().for_each(|row| model.learn(Instance::labelled(row, 1)).unwrap());
        model.flush().unwrap();
        assert_close(log_odds(&mut model, &vec![NAN; width]), (factor / 0.5).ln());
    }
}

#[test]
fn merging_follows_the_printed_equations_or_is_exact() {
    // Class 0 gains four rows with means 7 and 1, variances 1 and 1, and r = 0.
    let later = [([6.0, 0.0], 0), ([6.0, 2.0], 0), ([8.0, 0.0], 0), ([8.0, 2.0], 0)];
    for (update, variance) in [(VarianceUpdate::Printed, 1.0), (VarianceUpdate::Exact, 9.0)] {
        let mut model: Pgnbc = new(2, 2, PgnbcParams::default().threshold(1.0).variance(update));
        teach(&mut model, ROWS);
        teach(&mut model, later);
        let priors = (4.0 * 0.5 / (6.0 * 0.75f64)).ln();
        let expected = priors + density(4.0, 3.0, 1.0) - density(4.0, 5.0, variance);
        assert_close(log_odds(&mut model, &[4.0, NAN]), expected);
    }
}

#[test]
fn a_new_feature_forces_an_update_and_other_classes_borrow_it() {
    let mut model: Rgnbc = new(1, 3, PgnbcParams::default().threshold(0.0));
    teach(&mut model, [([0.0], 0), ([2.0], 0)]);
    teach(&mut model, [([5.0], 1)]);
    assert_eq!(measurement(&model, "updates"), 0.0);
    model.grow(&Schema::numeric(2, 3).unwrap()).unwrap();
    teach(&mut model, [([NAN, 0.0], 1), ([NAN, 2.0], 1), ([NAN, 4.0], 2), ([NAN, 6.0], 2)]);
    assert_eq!((measurement(&model, "updates"), model.drift_events().len()), (1.0, 0));
    assert_close(
        log_odds(&mut model, &[9.0, 2.0]),
        density(2.0, 1.0, 1.0) - density(2.0, 3.0, 5.0),
    );
}

#[test]
fn nominal_features_follow_laplace_over_the_values_seen() {
    let mut schema = Schema::numeric(0, 2).unwrap();
    let colour = schema.add_nominal("colour").unwrap();
    for value in ["red", "unseen", "blue", "late"] {
        schema.add_value(colour, value).unwrap();
    }
    let mut model = Pgnbc::new(&schema, PgnbcParams::default()).unwrap();
    teach(&mut model, [([0.0], 0), ([0.0], 0), ([NAN], 0), ([0.0], 1), ([2.0], 1), ([2.0], 1)]);
    assert_close(log_odds(&mut model, &[2.0]), (0.6f64 / 0.25).ln());
    for value in [1.0, 3.0, NAN] {
        assert_close(log_odds(&mut model, &[value]), 0.0);
    }
}

#[test]
fn many_classes_are_scored_alike() {
    let mut model: Rgnbc = new(1, 13, PgnbcParams::default());
    teach(&mut model, (0..26).map(|i| ([f64::from(i)], i as usize / 2)));
    for class in 0..13 {
        assert_eq!(model.predict(&[2.0 * class as f64 + 0.4]).unwrap(), Some(class));
    }
}

#[test]
fn selection_keeps_the_feature_of_least_entropy() {
    // The first feature's values have shares 1, 3 and 2 in 6; the second's 3, 1 and 2; the third
    // has two values.
    let rows = ROWS.map(|([a, b], class)| ([a, b, f64::from(a > 0.0 && b > 0.0)], class));
    let mut model: Rgnbc = new(3, 2, PgnbcParams::default().features(Some(1)));
    teach(&mut model, rows);
    assert_close(log_odds(&mut model, &[9.0, -9.0, 1.0]), 2f64.ln());
}

#[test]
fn the_objective_weight_counts_only_when_it_is_per_class() {
    // Two of three are right. Class 0 has sensitivity 1 and specificity 1/2, and class 1 the
    // reverse. The third chunk has no row of class 0, whose sensitivity is then undefined.
    let second = [([0.0, 0.0], 0), ([0.0, 0.0], 1), ([4.0, 1.0], 1)];
    let third = [([4.0, 1.0], 1), ([0.0, 0.0], 1), ([4.0, 1.0], 1), ([0.0, 0.0], 2)];
    let odds = |objective| {
        let mut model: Pgnbc =
            new(2, 3, PgnbcParams::default().threshold(0.0).objective(objective));
        teach(&mut model, ROWS);
        teach(&mut model, second);
        assert_close(measurement(&model, "objective"), (2.0 / 3.0 + 1.5) / 3.0);
        teach(&mut model, third);
        log_odds(&mut model, &[NAN, NAN])
    };
    assert_close(odds(Objective::Scalar), 0.0);
    let (zero, one) = ((4.0 / 7.0 + 0.5) / 2.0, (4.0 / 7.0 + 2.0 / 3.0 + 1.0) / 3.0f64);
    assert_close(odds(Objective::Class), (one / zero).ln());
}

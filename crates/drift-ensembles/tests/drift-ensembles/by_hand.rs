//! Weights worked out by hand from the published formulas.
//!
//! The rows have no features, so a member's probabilities are the class shares that it has learned.

use crate::support::{build, column, measured};
use drift_ensembles::stream_core::explanation::Cell;
use drift_ensembles::stream_core::{Classifier, Instance, Schema};

fn schema() -> Schema {
    Schema::numeric(0, 2).unwrap()
}

/// A learner that has learned these classes, written as digits.
fn after(learner: &str, classes: &str) -> Box<dyn Classifier> {
    let mut model = build(learner, &schema());
    for class in classes.chars().filter_map(|digit| digit.to_digit(2)) {
        model.learn(Instance::labelled(&[], class as usize)).unwrap();
    }
    model
}

#[track_caller]
fn assert_weights(model: &dyn Classifier, expected: &[f64]) {
    let shares = column(model, &schema(), "share of vote");
    let total: f64 = expected.iter().map(|weight| weight.abs()).sum();
    let close = |(share, weight): (&Cell, &f64)| match share {
        Cell::Number(share) => (share - weight / total).abs() < 1e-6,
        _ => false,
    };
    assert_eq!(shares.len(), expected.len());
    assert!(shares.iter().zip(expected).all(close), "{shares:?} against {expected:?}");
}

#[test]
fn aue2_weights_by_squared_error() {
    // Guessing has an error of 3/16 on the second chunk, and the first tree (9·3 + 1)/64 = 7/16.
    let mut model = after("aue2:chunk=4", "0001 1110");
    assert_weights(&*model, &[16.0 / 10.0, 16.0 / 3.0]);
    // The first tree has now learned both chunks: (1.6·1/2 + 16/3·3/4) / (1.6 + 16/3) = 9/13.
    let mut shares = Vec::new();
    assert_eq!(model.probabilities(&[], &mut shares).unwrap(), Some(1));
    assert!((shares[1] - 9.0 / 13.0).abs() < 1e-6);
}

#[test]
fn aue2_survives_a_chunk_of_one_class_unless_it_imitates_moa() {
    assert_eq!(after("aue2:chunk=4", "0101 1111").predict(&[]).unwrap(), Some(1));
    assert_eq!(after("aue2:chunk=4,preset=reference", "0101 1111").predict(&[]).unwrap(), Some(0));
}

#[test]
fn awe_and_aue1_cross_validate_the_newcomer() {
    // Each fold of the second chunk has one row of each class: an error of (1/4 + 1/4)/4 = 1/8.
    // The first tree's is (1 + 9)·2/64 = 5/16, which is worse than guessing at 1/4.
    assert_weights(&*after("aue1:chunk=4,folds=2", "0001 0101"), &[16.0 / 5.0, 8.0]);
    assert_weights(&*after("awe:chunk=4,folds=2", "0001 0101"), &[0.0, 1.0 / 8.0]);
    assert_weights(&*after("aue1:chunk=4,folds=2,members=1", "0001 0101"), &[0.0, 1.0]);
}

#[test]
fn learn_nse_averages_errors_on_hard_rows() {
    // The first model errs on a quarter of its own chunk. On the second the ensemble's error is
    // 3/4, so the one row it gets right weighs 3/4 against 3 for the others.
    let sigmoid = |age: f64| 1.0 / (1.0 + (-0.5 * (age - 10.0)).exp());
    let beta = (sigmoid(0.0) / 3.0 + sigmoid(1.0)) / (sigmoid(0.0) + sigmoid(1.0));
    assert_weights(&*after("lnse:chunk=4", "0001 1110"), &[-beta.ln(), 4_f64.ln()]);
    assert_eq!(measured(&*after("lnse:chunk=1,members=3", "01010101"), "members"), 3.0);
}

#[test]
fn dwm_halves_wrong_experts_and_adds_one_when_the_vote_is_wrong() {
    // The fourth row adds an expert that has seen only class 1. The next two halve the first.
    assert_weights(&*after("dwm:period=1", "000111"), &[0.25, 1.0]);
    assert_weights(&*after("dwm:period=1,theta=0.3", "000111"), &[1.0]);
}

#[test]
fn coordinate_boosting_follows_its_recurrence() {
    // Both trees are right about the one row. The first gets A = 3/2 and B = 1/2, and passes on
    // d = 1/√3, which is also the factor of the second's masses: A = 3/2·d and B = 1/2·d.
    assert_weights(&*after("ocb:members=2", "0"), &[1.0, 1.0]);
    // Both are then wrong. The first has A = B, so e^Δ = 1/√3 and d = 1. The second's overlaps are
    // 1, so its masses grow by √3: A = 3/2 and B = 1/2 + 1.
    let mut model = after("ocb:members=2", "01");
    let mut shares = Vec::new();
    model.probabilities(&[], &mut shares).unwrap();
    assert!((shares[1] - 0.5).abs() < 1e-9);
    // After one row of class 0, the margin is −2·½·ln 3.
    after("ocb:members=2", "0").probabilities(&[], &mut shares).unwrap();
    assert!((shares[1] - 0.1).abs() < 1e-9);
}

#[test]
fn a_chunk_learner_answers_with_class_shares_until_it_has_members() {
    assert_eq!(after("awe", "110").predict(&[]).unwrap(), Some(1));
    assert_eq!(after("awe:preset=reference", "110").predict(&[]).unwrap(), Some(0));
    let mut model = after("aue2", "110");
    model.flush().unwrap();
    assert_eq!(measured(&*model, "members"), 1.0);
}

//! Small cases worked out from the paper's equations.

use crate::{Params, assert_close, measure, model, probabilities, teach, unit};
use fuzzy_hoeffding::{Attempts, Balance, FuzzyHoeffding, Leaves, TNorm, Training, Vote};
use stream_core::{Classifier, Instance};

/// Four rows that end the first grace period. The class weights are then 1.5 : 0 on `low`,
/// 0.5 : 1.3 on `medium` and 0 : 0.7 on `high`, for a gain of 1 - 0.45 H(5/18) = 0.6164 bits.
fn stump(params: Params) -> FuzzyHoeffding {
    let mut model = model(1, params.grace(3.0));
    for (x, class) in [(0.0, false), (0.25, false), (0.5, true), (0.85, true)] {
        assert_eq!(measure(&model, "nodes"), 1.0);
        teach(&mut model, &[x], class);
    }
    model
}

#[test]
fn children_inherit_the_fuzzy_cardinalities() {
    let rules = stump(unit()).rules();
    let each =
        |field: fn(&fuzzy_hoeffding::Rule) -> f64| rules.iter().map(field).collect::<Vec<_>>();
    assert_close(&each(|rule| rule.support), &[1.5, 1.8, 0.7]);
    assert_close(&each(|rule| rule.confidence), &[1.0, 1.3 / 1.8, 1.0]);
    assert_close(&each(|rule| rule.class as f64), &[0.0, 1.0, 1.0]);
    assert!(stump(unit().inherit(false)).rules().is_empty());
}

#[test]
fn each_way_of_voting() {
    // 0.3 is low to 0.4 and medium to 0.6.
    let second = |params| probabilities(&mut stump(params), &[0.3])[1];
    let found =
        [unit(), unit().leaves(Leaves::Weights), unit().vote(Vote::MaxMatching)].map(second);
    assert_close(&found, &[0.6 * 1.3 / 1.8, 0.6 * 1.3 / (0.4 * 1.5 + 0.6 * 1.8), 1.3 / 1.8]);
}

#[test]
fn a_missing_value_is_spread_by_the_weights_of_the_branches() {
    let mut model = stump(unit());
    model.learn(Instance::labelled(&[f64::NAN], 0).with_weight(2.0)).unwrap();
    let supports: Vec<f64> = model.rules().iter().map(|rule| rule.support).collect();
    assert_close(&supports, &[1.5 * 1.5, 1.8 * 1.5, 0.7 * 1.5]);
    assert_close(&probabilities(&mut model, &[f64::NAN]), &[4.0 / 6.0, 2.0 / 6.0]);
}

#[test]
fn a_split_needs_its_gain_its_bound_and_its_branches() {
    let splits = |params| measure(&stump(params), "nodes") > 1.0;
    assert!(splits(unit().min_gain(0.616)) && !splits(unit().min_gain(0.617)));
    // The bound is the root of ln(1/delta) / 8: 1.4194 by default, and the gain at 0.0479.
    assert!(splits(unit().tie(1.42)) && !splits(unit().tie(1.419)));
    let strict = |delta| unit().tie(0.0).delta(delta);
    assert!(splits(strict(0.048)) && !splits(strict(0.047)));
    // The branches hold 37.5%, 45% and 17.5%.
    assert!(splits(unit().min_fraction(0.37)) && !splits(unit().min_fraction(0.38)));
    let every = |fraction| unit().balance(Balance::Every).min_fraction(fraction);
    assert!(splits(every(0.17)) && !splits(every(0.18)));
}

#[test]
fn a_feature_that_is_often_missing_has_its_gain_scaled() {
    // The first feature gains 1 bit on a third of the rows; the second 0.459 on all of them.
    let mut model = model(2, unit().grace(5.0));
    let none = f64::NAN;
    let rows = [[0.0, 0.0], [1.0, 1.0], [none, 0.0], [none, 1.0], [none, 1.0], [none, 1.0]];
    rows.iter().enumerate().for_each(|(place, row)| teach(&mut model, row, place % 2));
    assert_eq!(model.rules()[0].conditions[0].feature, 1);
}

#[test]
fn strongest_training_feeds_one_leaf() {
    let mut model = stump(unit().training(Training::Strongest).t_norm(TNorm::Minimum));
    teach(&mut model, &[0.3], true);
    let supports: Vec<f64> = model.rules().iter().map(|rule| rule.support).collect();
    assert_close(&supports, &[1.5, 2.4, 0.7]);
}

#[test]
fn a_mistake_can_count_for_more() {
    let mut model = model(1, unit().mistake_weight(2.0));
    // The first row finds no prediction, and the last a wrong one.
    [false, false, false, true].into_iter().for_each(|class| teach(&mut model, &[0.5], class));
    assert_close(&probabilities(&mut model, &[0.5]), &[4.0 / 6.0, 2.0 / 6.0]);
}

#[test]
fn a_barren_leaf_can_be_told_to_give_up() {
    for (attempts, nodes) in [(Attempts::Periodic, 4.0), (Attempts::UntilBarren, 1.0)] {
        let mut model = model(1, unit().grace(3.0).attempts(attempts));
        (0..4_usize).for_each(|row| teach(&mut model, &[0.0], row % 2));
        (0..4_usize).for_each(|row| teach(&mut model, &[(row % 2) as f64], row % 2));
        assert_eq!(measure(&model, "nodes"), nodes);
    }
}

#[test]
fn an_adaptive_leaf_answers_with_the_gaussian_posterior() {
    let mut model = model(1, unit().leaves(Leaves::Adaptive));
    for (x, class) in [(0.1, false), (0.7, true), (0.3, false), (0.9, true)] {
        teach(&mut model, &[x], class);
    }
    // Means 0.2 and 0.8, variances 0.01: at 0.52 the log odds are (0.32² - 0.28²) / 0.02.
    let second = 1.0 / (1.0 + (-1.2_f64).exp());
    assert_close(&probabilities(&mut model, &[0.52]), &[1.0 - second, second]);
}

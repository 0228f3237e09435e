//! Raw ranges, nominal features, limits and drift.

use crate::{Dice, Params, assert_close, measure, model, probabilities, teach, unit};
use fuzzy_hoeffding::FuzzyHoeffding;
use stream_core::{Classifier, Learner, Schema};

/// Tests then trains on `rows` random rows, and returns the share that were right.
fn run<const N: usize>(
    model: &mut FuzzyHoeffding,
    dice: &mut Dice,
    rows: usize,
    concept: impl Fn([f64; N]) -> bool,
) -> f64 {
    let right = (0..rows).filter(|_| {
        let row = dice.row();
        let answer = model.predict(&row).unwrap();
        teach(model, &row, concept(row));
        answer == Some(concept(row).into())
    });
    right.count() as f64 / rows as f64
}

fn plane<const N: usize>(row: [f64; N]) -> bool {
    row.iter().sum::<f64>() > N as f64 / 2.0
}

#[test]
fn a_replayed_warm_up_is_the_same_as_knowing_its_ranges() {
    let mut dice = Dice(1);
    let mut rows: Vec<[f64; 2]> = (0..400).map(|_| dice.row()).collect();
    (rows[70], rows[90]) = ([0.0, 1.0], [1.0, 0.0]);
    let raw = |[a, b]: [f64; 2]| [1e6 + 512.0 * a, b / 1024.0 - 3.0];
    let (mut warmed, mut told) =
        (model(2, Params::default().warmup(100).trim(0.0)), model(2, unit()));
    for &row in &rows {
        teach(&mut warmed, &raw(row), plane(row));
        teach(&mut told, &row, plane(row));
    }
    assert_eq!(measure(&warmed, "nodes"), 13.0);
    for &row in &rows {
        assert_close(&probabilities(&mut warmed, &raw(row)), &probabilities(&mut told, &row));
    }
}

#[test]
fn an_outlier_does_not_stretch_a_range_and_is_counted() {
    let mut model = model(1, Params::default().warmup(101));
    (0..100).for_each(|x| teach(&mut model, &[f64::from(x)], x > 50));
    teach(&mut model, &[1e9], true);
    let medium = &model.fuzzy_sets(0)[1];
    assert_eq!((medium.rise, medium.fall), (Some([1.0, 50.0]), Some([50.0, 99.0])));
    assert_eq!(measure(&model, "clamped_values"), 2.0);
}

#[test]
fn flushing_takes_the_ranges_from_every_row_so_far() {
    let mut model = model(1, Params::default().trim(0.0));
    (0..=100).for_each(|x| teach(&mut model, &[f64::from(x)], x > 80));
    model.flush().unwrap();
    assert_eq!(model.fuzzy_sets(0)[2].rise, Some([50.0, 100.0]));
}

#[test]
fn a_feature_that_was_constant_in_the_warm_up_is_used_once_it_varies() {
    let (mut model, mut dice) = (model(1, Params::default().warmup(50)), Dice(2));
    (0..60_usize).for_each(|row| teach(&mut model, &[0.0], row % 2));
    assert!(model.fuzzy_sets(0).is_empty());
    run::<1>(&mut model, &mut dice, 300, plane);
    assert!(run::<1>(&mut model, &mut dice, 300, plane) > 0.9);
}

#[test]
fn nominal_values_past_the_cap_share_a_branch_that_can_split_again() {
    let mut schema = Schema::numeric(0, 2).unwrap();
    schema.add_nominal("city").unwrap();
    for city in ["Bath", "Cork", "Derry", "Ely"] {
        schema.add_value(0, city).unwrap();
    }
    let mut model = FuzzyHoeffding::new(&schema, Params::default().max_branches(3)).unwrap();
    for row in 0..600 {
        let city = [0, 0, 0, 1, 1, 1, 2, 2, 3][row % 9];
        teach(&mut model, &[city as f64], city % 2_usize);
    }
    let rules: Vec<String> = model.rules().iter().map(|rule| rule.describe(&schema)).collect();
    let expected = [
        "IF city is Bath THEN 0",
        "IF city is Cork THEN 1",
        "IF city is not Bath or Cork AND city is Derry THEN 0",
        "IF city is not Bath or Cork AND city is not Derry THEN 1",
    ];
    assert_eq!(rules, expected);
}

#[test]
fn limits_hold_and_the_tree_goes_on_learning() {
    let grown = |params| {
        let (mut model, mut dice) = (model(8, params), Dice(3));
        run::<8>(&mut model, &mut dice, 3000, plane);
        let support: f64 = model.rules().iter().map(|rule| rule.support).sum();
        assert!(support > 2000.0 && run::<8>(&mut model, &mut dice, 300, plane) > 0.65);
        model
    };
    let free = grown(unit());
    assert!(measure(&free, "nodes") > 200.0 && free.size_bytes() > 60_000);
    assert_eq!(measure(&grown(unit().max_depth(2)), "nodes"), 13.0);
    assert!(grown(unit().memory_mb(0.03)).size_bytes() <= 31_457);
    let full = grown(unit().max_nodes(50));
    assert_eq!((measure(&full, "nodes"), measure(&full, "active_leaves")), (49.0, 0.0));
    let fired = |mut model: FuzzyHoeffding| model.fired_rules(&[0.4; 8]).unwrap().len();
    assert!(2 * fired(grown(unit().min_strength(0.05))) < fired(free));
}

#[test]
fn the_tuned_tree_regrows_around_a_new_concept() {
    let (mut model, mut dice) = (model(6, Params::tuned().max_nodes(13)), Dice(4));
    run(&mut model, &mut dice, 5000, |row: [f64; 6]| plane([row[0], row[1]]));
    let later = |row: [f64; 6]| plane([row[4], row[5]]);
    // Ten half-lives.
    run(&mut model, &mut dice, 20_000, later);
    assert!(run(&mut model, &mut dice, 1000, later) > 0.85);
    assert!(model.rules().iter().all(|rule| rule.conditions[0].feature >= 4));
}

#[test]
fn the_tuned_tree_grows_where_each_feature_says_little() {
    let (mut model, mut dice) = (model(20, Params::tuned()), Dice(5));
    run::<20>(&mut model, &mut dice, 8000, plane);
    // One feature alone is right on 57% of the rows.
    assert!(run::<20>(&mut model, &mut dice, 2000, plane) > 0.63);
}

#[test]
fn a_half_life_halves_the_weights() {
    let mut model = model(1, unit().half_life(Some(500.0)));
    (0..1000).for_each(|row| teach(&mut model, &[0.5], row >= 500));
    assert_close(&probabilities(&mut model, &[0.5]), &[1.0 / 3.0, 2.0 / 3.0]);
}

#[test]
fn bounds_must_be_ordered_pairs_for_every_feature() {
    let schema = Schema::numeric(3, 2).unwrap();
    let refusal = |bounds: &[f64]| {
        FuzzyHoeffding::new(&schema, Params::default().bounds(bounds.to_vec()))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[1.0, 0.0]).contains("no low above its high"));
    assert!(refusal(&[0.0, 1.0, 2.0]).contains("pairs of low/high"));
    assert!(refusal(&[0.0, 1.0, 0.0, 1.0]).contains("each of 3 features"));
}

//! What must hold for any parameters and any stream.

use crate::{Dice, Params, assert_close, probabilities};
use fuzzy_hoeffding::{FuzzyHoeffding, Leaves, TNorm, Vote};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use stream_core::support::argmax;
use stream_core::{Classifier, Instance, Learner, Schema};

fn any_params() -> impl Strategy<Value = (Params, TNorm, Leaves)> {
    let presets = [Params::default, Params::literal, Params::strongest, Params::tuned];
    (
        select(presets.map(|preset| preset()).to_vec()),
        2..9_usize,
        select(vec![1.0, 0.4]),
        select(vec![TNorm::Product, TNorm::Minimum]),
        select(vec![Vote::Weighted, Vote::MaxMatching]),
        select(vec![Leaves::Shares, Leaves::Weights, Leaves::Adaptive]),
        select(vec![0.0, 0.2]),
    )
        .prop_map(|(preset, sets, overlap, t_norm, vote, leaves, floor)| {
            let params = preset.warmup(30).grace(8.0).max_nodes(60).sets(sets).overlap(overlap);
            (params.t_norm(t_norm).vote(vote).leaves(leaves).min_strength(floor), t_norm, leaves)
        })
}

/// Three numbers on different scales and a nominal value, any of which may be missing.
fn schema() -> Schema {
    let mut schema = Schema::numeric(3, 4).unwrap();
    schema.add_nominal("kind").unwrap();
    for value in ["a", "b", "c"] {
        schema.add_value(3, value).unwrap();
    }
    schema
}

fn row(dice: &mut Dice) -> ([f64; 4], usize) {
    let [a, b, c, d] = dice.row();
    let values = [a, 500.0 * b - 100.0, c * c, (3.0 * d).floor()];
    (values.map(|x| if dice.roll() < 0.1 { f64::NAN } else { x }), (a + b + d) as usize)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_rules_that_fire_add_up_to_the_prediction((params, t_norm, leaves) in any_params(), seed: u64) {
        let (mut model, mut dice) = (FuzzyHoeffding::new(&schema(), params).unwrap(), Dice(seed));
        for _ in 0..250 {
            let (values, class) = row(&mut dice);
            let (fired, expected) = (model.fired_rules(&values).unwrap(), probabilities(&mut model, &values));
            prop_assert_eq!(fired.is_empty(), expected.is_empty());
            let total = |class: usize| fired.iter().map(|firing| firing.votes[class]).sum();
            let sums: Vec<f64> = (0..expected.len()).map(total).collect();
            assert_close(&sums, &expected);
            if let Some((answer, heaviest)) = model.predict(&values).unwrap().zip(argmax(&sums)) {
                assert_close(&[sums[answer]], &[sums[heaviest]]);
            }

            // A reader can work out each strength from the rule's own breakpoints,
            let strengths: f64 = fired.iter().map(|firing| firing.strength).sum();
            for firing in &fired {
                let memberships = firing.rule.conditions.iter().map(|c| c.membership(&values));
                let strength = match t_norm {
                    TNorm::Product => memberships.product(),
                    _ => memberships.fold(1.0, f64::min),
                };
                assert_close(&[firing.strength], &[strength]);
                // and with faithful leaves each vote from the strength and the class shares.
                if leaves == Leaves::Shares {
                    let votes = firing.rule.shares.iter().map(|share| share * strength / strengths);
                    assert_close(&firing.votes, &votes.collect::<Vec<_>>());
                }
            }
            model.learn(Instance::labelled(&values, class).with_weight(0.5 + dice.roll())).unwrap();
        }
    }

    #[test]
    fn the_fuzzy_sets_of_a_feature_sum_to_one((params, ..) in any_params(), seed: u64) {
        let (mut model, mut dice) = (FuzzyHoeffding::new(&schema(), params).unwrap(), Dice(seed));
        for _ in 0..30 {
            let (values, class) = row(&mut dice);
            model.learn(Instance::labelled(&values, class)).unwrap();
        }
        let sets = model.fuzzy_sets(1);
        for value in (-20..50).map(|step| f64::from(step) * 10.0) {
            assert_close(&[sets.iter().map(|set| set.membership(value)).sum()], &[1.0]);
        }
    }
}

use crate::streams::{self, Dice, accuracy, assert_close, probabilities, schema};
use hoeffding_tree::stream_core::{Classifier, Instance, Learner, Merge, Rows, Schema};
use hoeffding_tree::{Majority, NaiveBayes, NaiveBayesParams, NoChange};

fn trained(schema: &Schema, rows: Rows<'_>) -> NaiveBayes {
    let mut model = NaiveBayes::new(schema, NaiveBayesParams::default()).unwrap();
    model.learn_batch(rows).unwrap();
    model
}

/// The textbook formula, in two passes over all the rows.
fn textbook(rows: Rows<'_>, values: &[f64]) -> Vec<f64> {
    let joint = |class: usize| {
        let own = rows.iter().filter(|row| row.lesson() == Some(class));
        let mut product: f64 = own.clone().map(|row| row.weight).sum();
        for (feature, &x) in values.iter().enumerate().filter(|(_, x)| !x.is_nan()) {
            let seen = own.clone().map(|row| (row.values[feature], row.weight));
            let seen = seen.filter(|(value, _)| !value.is_nan());
            let sum = |of: &dyn Fn(f64) -> f64| seen.clone().map(|(v, w)| w * of(v)).sum::<f64>();
            let total = sum(&|_| 1.0);
            product *= if rows.shape().cardinality(feature).is_some() {
                let known = seen.clone().fold(0.0, |most, (value, _)| f64::max(most, value + 1.0));
                (sum(&|value| f64::from(value == x)) + 1.0) / (total + known)
            } else {
                let mean = sum(&|value| value) / total;
                let variance = sum(&|value| (value - mean).powi(2)) / (total - 1.0);
                (-(x - mean).powi(2) / (2.0 * variance)).exp() / variance.sqrt()
            };
        }
        product
    };
    let joints: Vec<f64> = (0..rows.shape().classes()).map(joint).collect();
    joints.iter().map(|joint| joint / joints.iter().sum::<f64>()).collect()
}

#[test]
fn probabilities_follow_the_textbook() {
    for seed in 0..40 {
        let data = streams::random(seed, 330);
        let mut model = trained(data.schema(), data.rows().slice(..300));
        for row in data.rows().slice(300..).iter() {
            let expected = textbook(data.rows().slice(..300), row.values);
            assert_close(&probabilities(&mut model, row.values), &expected);
        }
    }
}

#[test]
fn accuracy_is_that_of_moa() {
    // MOA 2024.07's NaiveBayes on the same rows.
    let data = streams::mixed(20_000);
    let mut model = NaiveBayes::new(data.schema(), NaiveBayesParams::reference()).unwrap();
    assert!((accuracy(&mut model, data.rows()) - 75.34).abs() < 0.05);
}

#[test]
fn merging_equals_learning_both_parts() {
    for seed in 0..40 {
        let data = streams::random(seed, 300);
        let (rows, cut) = (data.rows(), Dice(seed).below(4) * 70);
        let mut merged = trained(data.schema(), rows.slice(..cut));
        merged.merge(&trained(data.schema(), rows.slice(cut..))).unwrap();
        for row in rows.slice(..20).iter() {
            assert_close(&probabilities(&mut merged, row.values), &textbook(rows, row.values));
        }
    }
}

#[test]
fn models_of_other_schemas_do_not_merge() {
    let new = |schema| NaiveBayes::new(&schema, NaiveBayesParams::default()).unwrap();
    let error = new(schema(1, &[], 2)).merge(&new(schema(0, &[2], 2))).unwrap_err();
    assert!(error.to_string().contains("cannot be merged"), "{error}");
}

/// Learns 30 rows of two alternating classes and returns how many of the next 10 it gets right.
fn right_of_ten(
    params: NaiveBayesParams,
    width: usize,
    value: fn(usize, usize, f64) -> f64,
) -> usize {
    let (mut model, mut dice) = (NaiveBayes::new(&schema(width, &[], 2), params).unwrap(), Dice(5));
    let mut right = 0;
    for row in 0..40 {
        let noise = |feature| value(row % 2, feature, dice.below(1000) as f64 / 1000.0);
        let values: Vec<f64> = (0..width).map(noise).collect();
        if row < 30 {
            model.learn(Instance::labelled(&values, row % 2)).unwrap();
        } else {
            right += usize::from(model.predict(&values).unwrap() == Some(row % 2));
        }
    }
    right
}

#[test]
fn awkward_numbers_are_learned() {
    let wide = |class, _, noise| (class as f64 + noise) * 1e6;
    let offset = |class, _, noise| 1e9 + class as f64 * 0.01 + noise * 0.003;
    let constant =
        |class, feature, noise| [class as f64 * 3.0 + noise, 5.0, class as f64 * noise][feature];
    assert_eq!(right_of_ten(NaiveBayesParams::default(), 100, wide), 10);
    assert_eq!(right_of_ten(NaiveBayesParams::default(), 1, offset), 10);
    assert_eq!(right_of_ten(NaiveBayesParams::default(), 3, constant), 10);
    // MOA's product of densities underflows, and it answers with the first class.
    assert_eq!(right_of_ten(NaiveBayesParams::reference(), 100, wide), 5);
}

#[test]
fn the_baselines_ignore_the_features() {
    let schema = schema(1, &[], 3);
    let mut majority = Majority::new(&schema, Default::default()).unwrap();
    let mut no_change = NoChange::new(&schema, Default::default()).unwrap();
    for (class, weight) in [(0, 1.0), (2, 2.5), (1, 1.5), (0, 0.0)] {
        let row = Instance::labelled(&[0.0], class).with_weight(weight);
        majority.learn(row).unwrap();
        no_change.learn(row).unwrap();
    }
    assert_close(&probabilities(&mut majority, &[9.0]), &[0.2, 0.3, 0.5]);
    assert_close(&probabilities(&mut no_change, &[9.0]), &[0.0, 1.0, 0.0]);
}

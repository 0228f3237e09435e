//! Seeded streams, and ways to run a model on them.

use hoeffding_tree::stream_core::{Classifier, Dataset, Instance, Predictions, Rows, Schema};

/// Knuth's linear congruential generator, which is easy to repeat in another language.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// Numeric features `x0`, `x1`, …, then nominal ones with these numbers of values.
pub(crate) fn schema(numeric: usize, nominal: &[usize], classes: usize) -> Schema {
    let mut schema = Schema::new();
    for feature in 0..numeric {
        schema.add_numeric(&format!("x{feature}")).unwrap();
    }
    for (place, &values) in nominal.iter().enumerate() {
        let feature = schema.add_nominal(&format!("kind{place}")).unwrap();
        for value in 0..values {
            schema.add_value(feature, &format!("v{value}")).unwrap();
        }
    }
    for class in 0..classes {
        schema.add_class(&format!("c{class}")).unwrap();
    }
    schema
}

/// Five numbers, two nominal features and five classes, with label noise and missing values.
pub(crate) fn mixed(rows: usize) -> Dataset {
    let (mut data, mut dice) = (Dataset::new(schema(5, &[4, 2], 5)), Dice(1));
    for _ in 0..rows {
        let v = [1000, 1000, 1000, 1000, 1000, 4, 2].map(|bound| dice.below(bound));
        let class = match v[5] {
            0 => usize::from(v[0] > 400),
            1 => 1 + usize::from(v[1] + v[2] > 1000),
            2 => 3 * usize::from(v[3] < 700),
            _ if v[6] == 1 => 4,
            _ => usize::from(v[4] > v[0]),
        };
        let class = if dice.below(10) == 0 { dice.below(5) } else { class };
        let mut values = v.map(|value| value as f64);
        if let Some(value) = values.get_mut(dice.below(100)) {
            *value = f64::NAN;
        }
        data.push(Instance::labelled(&values, class)).unwrap();
    }
    data
}

/// A stream whose width, classes, weights and share of missing values all depend on the seed.
pub(crate) fn random(seed: u64, rows: usize) -> Dataset {
    let mut dice = Dice(seed);
    let (numeric, classes, gaps) = (dice.below(11), 2 + dice.below(9), dice.below(3));
    let nominal: Vec<_> = (0..dice.below(7)).map(|_| 1 + dice.below(9)).collect();
    let mut data = Dataset::new(schema(numeric, &nominal, classes));
    for row in 0..rows {
        let class = dice.below(classes);
        let mut values: Vec<_> =
            (0..numeric).map(|at| (class * at % 5 * 30 + dice.below(100)) as f64 / 7.0).collect();
        // Later values appear only as the stream goes on.
        let known = |values: usize| 1 + values * row / rows;
        values.extend(nominal.iter().map(|&n| ((class + dice.below(3)) % known(n)) as f64));
        values.iter_mut().filter(|_| dice.below(60) < gaps).for_each(|value| *value = f64::NAN);
        let weight = [0.0, 0.5, 1.0, 1.0, 4.0][dice.below(5)];
        data.push(Instance::labelled(&values, class).with_weight(weight)).unwrap();
    }
    data
}

/// The percentage of rows predicted rightly, test-then-train.
pub(crate) fn accuracy(model: &mut dyn Classifier, rows: Rows<'_>) -> f64 {
    let mut out = Predictions::new();
    model.test_then_train(rows, &mut out).unwrap();
    let right = out.classes().iter().zip(rows.classes()).filter(|(a, b)| a == b).count();
    100.0 * right as f64 / rows.len() as f64
}

pub(crate) fn probabilities(model: &mut dyn Classifier, values: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    model.probabilities(values, &mut out).unwrap();
    out
}

pub(crate) fn measurement(model: &dyn Classifier, name: &str) -> f64 {
    model.measurements().into_iter().find(|found| found.0 == name).unwrap().1
}

#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-7);
    assert!(close && found.len() == expected.len(), "{found:?} for {expected:?}");
}

//! The generated streams that the checks share.

use crate::subject::{Needs, Outcome};
use stream_core::{Dataset, Instance, Schema};

/// A small seeded generator. The checks need variety, not quality.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn uniform(&mut self) -> f64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        (self.uniform() * bound as f64) as usize
    }

    /// A value near a centre of the class's own, within 0 to 1.
    pub(crate) fn near(&mut self, class: usize, classes: usize) -> f64 {
        (class as f64 + (self.uniform() + self.uniform()) / 2.0) / classes as f64
    }
}

/// The index of the nominal feature in [`schema`].
pub(crate) const NOMINAL: usize = 2;

/// Four numeric features with a nominal one among them.
pub(crate) fn schema(classes: usize, values: usize) -> Outcome<Schema> {
    let mut schema = Schema::numeric(NOMINAL, classes)?;
    schema.add_nominal("kind")?;
    for value in 0..values {
        schema.add_value(NOMINAL, &format!("v{value}"))?;
    }
    schema.add_numeric("x3")?;
    schema.add_numeric("x4")?;
    Ok(schema)
}

/// Rows whose classes every feature tells apart.
pub(crate) fn easy(needs: Needs) -> Outcome<Dataset> {
    let (mut data, mut dice) = (Dataset::new(schema(needs.classes, 3)?), Dice(1));
    for _ in 0..needs.rows {
        let class = if dice.below(3) == 0 { 0 } else { dice.below(needs.classes) };
        let mut values = [0.0; 5].map(|_| dice.near(class, needs.classes));
        values[NOMINAL] = class as f64;
        data.push(Instance::labelled(&values, class))?;
    }
    Ok(data)
}

/// Rows with noise, a drift, missing values, weights, absent labels, and a last class and nominal
/// value that come late.
pub(crate) fn rough(needs: Needs) -> Outcome<Dataset> {
    let (mut data, mut dice) = (Dataset::new(schema(needs.classes, 4)?), Dice(2));
    for row in 0..needs.rows {
        let third = 3 * row / needs.rows;
        let seen = if third == 0 { 2 } else { needs.classes };
        let cluster = dice.below(seen);
        let mut values = [0.0; 5].map(|_| dice.near(cluster, needs.classes) + 0.2 * dice.uniform());
        values[NOMINAL] = (cluster + dice.below(1 + third.min(1))) as f64;
        if dice.below(8) == 0 {
            values[dice.below(5)] = f64::NAN;
        }
        let class =
            if dice.below(20) == 0 { dice.below(seen) } else { (cluster + third / 2) % seen };
        data.push(match dice.below(25) {
            0 => Instance::unlabelled(&values),
            1 => Instance::labelled(&values, class).with_weight(0.0),
            2 | 3 => Instance::labelled(&values, class).with_weight(0.25 + 3.0 * dice.uniform()),
            _ => Instance::labelled(&values, class),
        })?;
    }
    Ok(data)
}

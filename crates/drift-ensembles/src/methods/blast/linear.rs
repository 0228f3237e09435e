//! BLAST's two linear models. They take raw values, skip missing ones and ignore row weights.

use super::{Contender, Settings};
use serde::{Deserialize, Serialize};
use stats_incremental::random::Random;
use stream_core::support::{argmax, ensure_state, vec_bytes};
use stream_core::{Error, Instance, Shape};

/// A bias, and then a weight per feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Unit(Vec<f64>);

fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

impl Unit {
    fn output(&self, values: &[f64]) -> f64 {
        self.0[1..].iter().zip(values).fold(self.0[0], |sum, (w, &x)| sum + w * or_zero(x))
    }

    /// Scales the weights by `keep`, and moves them and the bias by `step` along the row.
    fn update(&mut self, keep: f64, step: f64, values: &[f64]) {
        self.0[0] += step;
        self.0[1..].iter_mut().zip(values).for_each(|(w, &x)| *w = *w * keep + step * or_zero(x));
    }

    fn check(&self, shape: &Shape) -> Result<(), Error> {
        let sound = self.0.len() == shape.features() + 1 && self.0.iter().all(|w| w.abs() < 1e150);
        ensure_state(sound, "a linear model's weights do not fit the schema")
    }
}

/// One logistic unit per class, trained on squared error at rate 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Perceptron {
    /// Up to the highest class seen, as far as memory allows.
    units: Vec<Unit>,
    #[serde(skip)]
    outputs: Vec<f64>,
    #[serde(skip)]
    seed: u64,
    #[serde(skip)]
    bytes: usize,
}

impl Perceptron {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { units: Vec::new(), outputs: Vec::new(), seed: settings.seed, bytes: settings.bytes }
    }

    pub(super) fn restore(&mut self, shape: &Shape, settings: &Settings) -> Result<(), Error> {
        (self.seed, self.bytes) = (settings.seed, settings.bytes);
        ensure_state(self.units.len() <= shape.classes(), "the perceptron has too many units")?;
        self.units.iter().try_for_each(|unit| unit.check(shape))
    }

    fn most_units(&self, features: usize) -> usize {
        self.bytes / ((features + 1) * size_of::<f64>())
    }

    /// Gives new features a weight of 0.
    pub(super) fn grow(&mut self, features: usize) {
        self.units.truncate(self.most_units(features));
        self.units.iter_mut().for_each(|unit| unit.0.resize(features + 1, 0.0));
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let units: usize = self.units.iter().map(|unit| vec_bytes(&unit.0)).sum();
        units + vec_bytes(&self.units) + vec_bytes(&self.outputs)
    }
}

fn logistic(input: f64) -> f64 {
    1.0 / (1.0 + (-input).exp())
}

impl Contender for Perceptron {
    fn step(&mut self, row: Instance<'_>, sums: Option<&mut [f64]>) -> Option<usize> {
        self.outputs.clear();
        self.outputs.extend(self.units.iter().map(|unit| logistic(unit.output(row.values))));
        let label = argmax(&self.outputs);
        sums.into_iter().flatten().zip(&self.outputs).for_each(|(sum, output)| *sum += output);

        let Some(class) = row.lesson() else { return label };
        for new in self.units.len()..self.most_units(row.values.len()).min(class + 1) {
            let mut random = Random::new(self.seed, new as u64);
            let unit = Unit((0..=row.values.len()).map(|_| 0.2 * random.uniform() - 0.1).collect());
            self.outputs.push(logistic(unit.output(row.values)));
            self.units.push(unit);
        }
        for (own, (unit, &output)) in self.units.iter_mut().zip(&self.outputs).enumerate() {
            let step = (f64::from(own == class) - output) * output * (1.0 - output);
            unit.update(1.0, step, row.values);
        }
        label
    }
}

/// The first class against all others, by stochastic gradient descent on the hinge loss.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hinge {
    unit: Unit,
    learned: u64,
}

impl Hinge {
    /// The learning rate η, and also the regularisation λ.
    const RATE: f64 = 1e-4;

    pub(super) fn new(features: usize) -> Self {
        Self { unit: Unit(vec![0.0; features + 1]), learned: 0 }
    }

    pub(super) fn check(&self, shape: &Shape) -> Result<(), Error> {
        self.unit.check(shape)
    }

    pub(super) fn grow(&mut self, features: usize) {
        self.unit.0.resize(features + 1, 0.0);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.unit.0)
    }
}

impl Contender for Hinge {
    fn step(&mut self, row: Instance<'_>, sums: Option<&mut [f64]>) -> Option<usize> {
        let output = self.unit.output(row.values);
        let label = usize::from(output > 0.0);
        if let Some(sum) = sums.and_then(|sums| sums.get_mut(label)) {
            *sum += 1.0;
        }
        if let Some(class) = row.lesson() {
            self.learned = self.learned.saturating_add(1);
            let sign = if class == 0 { -1.0 } else { 1.0 };
            let step = if sign * output < 1.0 { Self::RATE * sign } else { 0.0 };
            let keep = 1.0 - Self::RATE * Self::RATE / self.learned as f64;
            self.unit.update(keep, step, row.values);
        }
        Some(label)
    }
}

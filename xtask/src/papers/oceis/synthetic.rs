//! The paper's 24 synthetic streams, row for row.
//!
//! They came from the February 2019 generator of stream-learn, which draws from NumPy's legacy
//! MT19937. Every draw here is therefore made in that order and in that way.

use anyhow::Result;
use rand_mt::Mt;
use std::f64::consts::FRAC_PI_2;
use stream_core::{Dataset, Instance, Schema};

pub(super) const CHUNK: usize = 500;
const CHUNKS: usize = 201;
/// Five drifts make six spans, and mixing in the last needs a seventh concept.
const SPANS: usize = 6;
const CONCEPT_ROWS: usize = CHUNK * CHUNKS / SPANS;
const INFORMATIVE: usize = 5;
const FEATURES: usize = 2 * INFORMATIVE;

/// Features, and whether the row is positive.
type Row = ([f64; FEATURES], bool);

#[derive(Clone, Copy)]
pub(super) struct Recipe {
    /// Whether two concepts are mixed, which the paper calls incremental drift.
    pub incremental: bool,
    pub minority: f64,
    pub noise: f64,
    pub seed: u32,
}

impl Recipe {
    pub(super) fn all() -> Vec<Self> {
        let recipe = |place: usize| Self {
            incremental: place < 12,
            minority: [0.1, 0.2, 0.3][place / 4 % 3],
            noise: [0.0, 0.1][place / 2 % 2],
            seed: [111, 222][place % 2],
        };
        (0..24).map(recipe).collect()
    }

    pub(super) fn name(self) -> String {
        let drift = if self.incremental { "incremental" } else { "sudden" };
        format!("{drift}_b{:.1}_n{:.1}_rs{}", self.minority, self.noise, self.seed)
    }

    /// Its whole chunks. A sudden stream is short of rows wherever a concept runs out.
    pub(super) fn chunks(self) -> usize {
        if self.incremental { CHUNKS } else { CHUNKS - 2 }
    }

    pub(super) fn build(self) -> Result<Dataset> {
        let mut draws = Draws { engine: Mt::new(self.seed), spare: None };
        let mut concepts: Vec<_> =
            (0..=SPANS).map(|_| self.concept(&mut draws).into_iter()).collect();
        let mut data = Dataset::new(schema(FEATURES)?);
        for chunk in 0..CHUNKS {
            let (span, progress) = (SPANS * chunk / CHUNKS, SPANS * chunk % CHUNKS);
            let angle = FRAC_PI_2 * progress as f64 / CHUNKS as f64;
            let own = if self.incremental {
                (CHUNK as f64 * angle.cos()).round() as usize
            } else {
                CHUNK
            };
            for (concept, rows) in [(span, own), (span + 1, CHUNK - own)] {
                for (values, positive) in concepts[concept].by_ref().take(rows) {
                    data.push(Instance::labelled(&values, usize::from(positive)))?;
                }
            }
        }
        Ok(data)
    }

    /// Four distorted Gaussian clusters at corners of a cube, as in the Madelon data.
    fn concept(self, draws: &mut Draws) -> Vec<Row> {
        let shares = [self.minority, 1.0 - self.minority].repeat(2);
        let mut sizes: Vec<usize> =
            shares.iter().map(|share| (CONCEPT_ROWS as f64 * share / 2.0) as usize).collect();
        let leftover = CONCEPT_ROWS - sizes.iter().sum::<usize>();
        sizes[..leftover].iter_mut().for_each(|size| *size += 1);

        let corners = draws.permutation(1 << INFORMATIVE);
        let mut points: Vec<[f64; INFORMATIVE]> =
            (0..CONCEPT_ROWS).map(|_| [(); INFORMATIVE].map(|()| draws.normal())).collect();
        let mut positive = Vec::with_capacity(CONCEPT_ROWS);
        for (cluster, &size) in sizes.iter().enumerate() {
            let distortion = draws.matrix();
            for point in &mut points[positive.len()..][..size] {
                *point = product(point, &distortion);
                for (axis, x) in point.iter_mut().rev().enumerate() {
                    *x += if corners[cluster] >> axis & 1 == 1 { 1.0 } else { -1.0 };
                }
            }
            positive.resize(positive.len() + size, cluster % 2 == 0);
        }
        let mixing = draws.matrix();
        let noisy: Vec<usize> =
            (0..CONCEPT_ROWS).filter(|_| draws.uniform() < self.noise).collect();
        for row in noisy {
            positive[row] = draws.engine.next_u32() & 1 == 0;
        }
        let shift = [(); FEATURES].map(|()| draws.signed());
        let (rows, columns) = (draws.permutation(CONCEPT_ROWS), draws.permutation(FEATURES));
        let finish = |row: usize| {
            let halves = [points[row], product(&points[row], &mixing)];
            let value =
                |place: usize| halves.as_flattened()[columns[place]] + shift[columns[place]];
            (std::array::from_fn(value), positive[row])
        };
        rows.into_iter().map(finish).collect()
    }
}

/// Numeric features, and the classes `negative` and `positive`.
pub(super) fn schema(features: usize) -> Result<Schema> {
    let mut schema = Schema::numeric(features, 0)?;
    schema.add_class("negative")?;
    schema.add_class("positive")?;
    Ok(schema)
}

type Matrix = [[f64; INFORMATIVE]; INFORMATIVE];

fn product(row: &[f64; INFORMATIVE], matrix: &Matrix) -> [f64; INFORMATIVE] {
    std::array::from_fn(|column| row.iter().zip(matrix).map(|(x, line)| x * line[column]).sum())
}

struct Draws {
    engine: Mt,
    /// The second of a pair of normal numbers.
    spare: Option<f64>,
}

impl Draws {
    fn uniform(&mut self) -> f64 {
        let (high, low) = (self.engine.next_u32() >> 5, self.engine.next_u32() >> 6);
        (u64::from(high) << 26 | u64::from(low)) as f64 / (1u64 << 53) as f64
    }

    fn signed(&mut self) -> f64 {
        2.0 * self.uniform() - 1.0
    }

    /// By Marsaglia's polar method.
    fn normal(&mut self) -> f64 {
        if let Some(spare) = self.spare.take() {
            return spare;
        }
        loop {
            let (first, second) = (self.signed(), self.signed());
            let square = first * first + second * second;
            if square > 0.0 && square < 1.0 {
                let factor = (-2.0 * square.ln() / square).sqrt();
                self.spare = Some(factor * first);
                return factor * second;
            }
        }
    }

    fn matrix(&mut self) -> Matrix {
        [(); INFORMATIVE].map(|()| [(); INFORMATIVE].map(|()| self.signed()))
    }

    fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        for last in (1..len).rev() {
            let mask = (last + 1).next_power_of_two() - 1;
            let mut words = std::iter::repeat_with(|| self.engine.next_u32() as usize & mask);
            order.swap(last, words.find(|&place| place <= last).unwrap_or(last));
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reproduce::Reference;

    #[test]
    fn the_streams_are_those_of_stream_learn() {
        let oracle = Reference::parse(include_str!("measured_synthetic.csv")).unwrap();
        for recipe in Recipe::all() {
            let (name, data) = (recipe.name(), recipe.build().unwrap());
            let rows = data.rows();
            assert_eq!(rows.len() / CHUNK, recipe.chunks());
            let figures = [
                ("rows", rows.len() as f64),
                ("positives", rows.classes().iter().flatten().sum::<usize>() as f64),
                (
                    "mean_of_first",
                    rows.iter().map(|row| row.values[0]).sum::<f64>() / rows.len() as f64,
                ),
                ("last_cell", rows.values()[rows.values().len() - 1]),
            ];
            for (column, ours) in figures {
                let theirs = oracle.number(&[("stream", &name)], column).unwrap();
                assert!((ours - theirs).abs() < 1e-8, "{name} {column}: {ours} for {theirs}");
            }
        }
    }
}

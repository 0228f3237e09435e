//! Streams whose concept is chosen chunk by chunk.

use anyhow::{Context, Result};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use stream_core::{Dataset, Instance, Record, Schema, Stream};
use stream_gen::Generator;

const FEATURES: usize = 20;
const CLASSES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Four concepts of unit normals, whose class means are drawn with deviation 0.5.
    Gaussian,
    /// The same, with eight features hidden afresh every third chunk.
    Vanishing,
    Sea,
    /// Rows drawn from Skin, with its three channels rotated once more in each concept.
    Skin,
    /// Two classes of four unit normals, a unit apart; each concept adds this to every feature.
    Shift(f64),
    /// The same two classes, which swap their labels.
    Swap,
}

impl Kind {
    pub(super) fn label(self) -> String {
        match self {
            Self::Gaussian => "Gaussian".to_owned(),
            Self::Vanishing => "Gaussian, changing features".to_owned(),
            Self::Sea => "SEA".to_owned(),
            Self::Skin => "rotating skin".to_owned(),
            Self::Shift(step) => format!("Gaussian, shifted by {step}σ"),
            Self::Swap => "Gaussian, labels swapped".to_owned(),
        }
    }

    pub(super) fn concepts(self) -> usize {
        match self {
            Self::Gaussian | Self::Vanishing | Self::Sea => 4,
            Self::Skin => 3,
            Self::Shift(_) | Self::Swap => 2,
        }
    }

    /// A chunk of `rows` rows for each of `concepts`.
    pub(super) fn generate(
        self,
        concepts: &[usize],
        rows: usize,
        seed: u64,
        skin: Option<&Dataset>,
    ) -> Result<Dataset> {
        let (width, classes) = match self {
            Self::Gaussian | Self::Vanishing => (FEATURES, CLASSES),
            Self::Sea | Self::Skin => (3, 2),
            Self::Shift(_) | Self::Swap => (4, 2),
        };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let normal = |random: &mut ChaCha8Rng| random.sample::<f64, _>(StandardNormal);
        let means: Vec<f64> =
            (0..self.concepts() * classes * width).map(|_| 0.5 * normal(&mut random)).collect();
        let (mut features, mut values): (Vec<usize>, _) = ((0..width).collect(), vec![0.0; width]);
        let (mut data, mut record) =
            (Dataset::new(Schema::numeric(width, classes)?), Record::new());
        for (chunk, &concept) in concepts.iter().enumerate() {
            if self == Self::Sea {
                let mut sea: Generator =
                    format!("sea:function={},seed={}", concept + 1, random.random::<u32>())
                        .parse()?;
                for _ in 0..rows {
                    sea.read(&mut record)?;
                    data.push(record.instance())?;
                }
                continue;
            }
            if chunk % 3 == 0 {
                features.shuffle(&mut random);
            }
            for _ in 0..rows {
                let mut class = random.random_range(0..classes);
                match self {
                    Self::Skin => {
                        let all = skin.context("Skin is absent")?.rows();
                        let row =
                            all.get(random.random_range(0..all.len())).context("Skin is empty")?;
                        values.copy_from_slice(row.values);
                        values.rotate_right(concept);
                        class = row.class.context("a row of Skin has no class")?;
                    }
                    Self::Shift(step) => values
                        .fill_with(|| (class as f64 + step * concept as f64) + normal(&mut random)),
                    Self::Swap => {
                        values.fill_with(|| (class ^ concept) as f64 + normal(&mut random))
                    }
                    _ => {
                        let centre = &means[(concept * classes + class) * width..];
                        values
                            .iter_mut()
                            .zip(centre)
                            .for_each(|(value, mean)| *value = mean + normal(&mut random));
                    }
                }
                if self == Self::Vanishing {
                    features[..8].iter().for_each(|&hidden| values[hidden] = f64::NAN);
                }
                data.push(Instance::labelled(&values, class))?;
            }
        }
        Ok(data)
    }
}

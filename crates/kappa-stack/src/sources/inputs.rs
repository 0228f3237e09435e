use serde::{Deserialize, Serialize};
use stream_core::{Shape, support::vec_bytes};

/// An input of a layer and its value.
pub(super) type Signal = (u32, f32);

/// Stands for a nominal value that has not been learned, and for one that needs no input.
const UNSEEN: u32 = u32::MAX;
const USUAL: u32 = u32::MAX - 1;

/// How many bins of equal width a number has, within ±[`REACH`]. The outer two are open-ended.
const BINS: u32 = 16;
const REACH: f64 = 2.5;
/// The value of a bin's signal.
const BIN_SIGNAL: f32 = 0.5;

/// Turns a row into signals. Input 0 is always 1, a number has an input, and so has each nominal
/// value that has been learned. The first value of a feature has none, which keeps flags sparse.
///
/// A number may also have an input for each of its bins, which makes thresholds easy to learn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Inputs {
    /// Each numeric feature with its input.
    numeric: Vec<(u32, u32)>,
    /// Each binned feature with the input of its first bin.
    binned: Vec<(u32, u32)>,
    /// Each nominal feature with the input of each value.
    nominal: Vec<(u32, Vec<u32>)>,
    /// How many features have been considered. Some may have found no room.
    features: usize,
    /// How many inputs there are, besides input 0.
    count: u32,
}

impl Inputs {
    pub(super) fn len(&self) -> usize {
        self.count as usize + 1
    }

    /// The most signals that a row can give.
    pub(super) fn most_signals(&self) -> usize {
        1 + self.numeric.len() + self.binned.len() + self.nominal.len()
    }

    pub(super) fn fits(&self, shape: &Shape) -> bool {
        let is = |feature: u32, nominal: bool| {
            let feature = feature as usize;
            feature < shape.features() && shape.cardinality(feature).is_some() == nominal
        };
        let numeric = |list: &[(u32, u32)], more: u32| {
            list.iter().all(|&(feature, input)| {
                is(feature, false) && input.saturating_add(more) <= self.count
            })
        };
        let known = |&input: &u32| input <= self.count || input >= USUAL;
        self.features == shape.features()
            && numeric(&self.numeric, 0)
            && numeric(&self.binned, BINS - 1)
            && self
                .nominal
                .iter()
                .all(|(feature, inputs)| is(*feature, true) && inputs.iter().all(known))
    }

    /// Takes in new features while there are fewer than `most` inputs. Bins get a quarter of them.
    pub(super) fn grow(&mut self, shape: &Shape, most: usize, bins: bool) {
        for feature in self.features..shape.features() {
            if shape.cardinality(feature).is_some() {
                self.nominal.push((feature as u32, Vec::new()));
            } else if self.len() < most {
                self.count += 1;
                self.numeric.push((feature as u32, self.count));
                if bins && self.len() < most / 4 {
                    self.binned.push((feature as u32, self.count + 1));
                    self.count += BINS;
                }
            }
        }
        self.features = shape.features();
    }

    /// Writes the signals of a scaled row to the start of `out`, which has room for the most
    /// that there can be. Returns how many there are, and whether a value was new.
    #[inline(always)]
    pub(super) fn encode(&self, values: &[f64], out: &mut [Signal]) -> (usize, bool) {
        out[0] = (0, 1.0);
        let (mut count, mut novel) = (1, false);
        for &(feature, input) in &self.numeric {
            let value = values[feature as usize];
            out[count] = (input, value as f32);
            count += usize::from(value.abs() > 1e-6);
        }
        for &(feature, first) in &self.binned {
            let value = values[feature as usize];
            let bin = ((value + REACH) * (f64::from(BINS) / (2.0 * REACH))) as u32;
            out[count] = (first + bin.min(BINS - 1), BIN_SIGNAL);
            count += usize::from(!value.is_nan());
        }
        for (feature, inputs) in &self.nominal {
            let value = values[*feature as usize];
            let input = inputs.get(value as u32 as usize).copied().unwrap_or(UNSEEN);
            let input = if value.is_nan() { USUAL } else { input };
            out[count] = (input, 1.0);
            count += usize::from(input < USUAL);
            novel |= input == UNSEEN;
        }
        (count, novel)
    }

    /// Gives the new nominal values of a row inputs, while there are fewer than `most`.
    pub(super) fn admit(&mut self, values: &[f64], most: usize) {
        for (feature, inputs) in &mut self.nominal {
            let value = values[*feature as usize];
            if value.is_nan() || self.count as usize >= most {
                continue;
            }
            let (first, value) = (inputs.is_empty(), value as usize);
            inputs.resize(inputs.len().max(value + 1), UNSEEN);
            if inputs[value] == UNSEEN {
                self.count += u32::from(!first);
                inputs[value] = if first { USUAL } else { self.count };
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let values: usize = self.nominal.iter().map(|(_, inputs)| vec_bytes(inputs)).sum();
        vec_bytes(&self.numeric) + vec_bytes(&self.binned) + vec_bytes(&self.nominal) + values
    }
}

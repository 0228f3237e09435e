use serde::{Deserialize, Serialize};
use stream_core::{Shape, support::vec_bytes};

/// An input of a layer and its value.
pub(super) type Signal = (u32, f32);

/// Stands for a nominal value that has not been learned, and for one that needs no input.
const UNSEEN: u32 = u32::MAX;
const USUAL: u32 = u32::MAX - 1;

/// Turns a row into signals. Input 0 is always 1, a number has an input, and so has each nominal
/// value that has been learned. The first value of a feature has none, which keeps flags sparse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Inputs {
    /// Each numeric feature with its input.
    numeric: Vec<(u32, u32)>,
    /// Each nominal feature with the input of each value.
    nominal: Vec<(u32, Vec<u32>)>,
    /// How many inputs there are, besides input 0.
    count: u32,
}

impl Inputs {
    pub(super) fn len(&self) -> usize {
        self.count as usize + 1
    }

    pub(super) fn fits(&self, shape: &Shape) -> bool {
        let is = |feature: u32, nominal: bool| {
            let feature = feature as usize;
            feature < shape.features() && shape.cardinality(feature).is_some() == nominal
        };
        let known = |&input: &u32| input <= self.count || input >= USUAL;
        self.numeric.len() + self.nominal.len() == shape.features()
            && self
                .numeric
                .iter()
                .all(|&(feature, input)| is(feature, false) && input <= self.count)
            && self
                .nominal
                .iter()
                .all(|(feature, inputs)| is(*feature, true) && inputs.iter().all(known))
    }

    pub(super) fn grow(&mut self, shape: &Shape) {
        for feature in self.numeric.len() + self.nominal.len()..shape.features() {
            if shape.cardinality(feature).is_some() {
                self.nominal.push((feature as u32, Vec::new()));
            } else {
                self.count += 1;
                self.numeric.push((feature as u32, self.count));
            }
        }
    }

    /// Writes the signals of a scaled row to the start of `out`, which has room for one per
    /// feature and one more. Returns how many there are, and whether a value was new.
    #[inline(always)]
    pub(super) fn encode(&self, values: &[f64], out: &mut [Signal]) -> (usize, bool) {
        out[0] = (0, 1.0);
        let (mut count, mut novel) = (1, false);
        for &(feature, input) in &self.numeric {
            let value = values[feature as usize];
            out[count] = (input, value as f32);
            count += usize::from(value.abs() > 1e-6);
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
        vec_bytes(&self.numeric) + vec_bytes(&self.nominal) + values
    }
}

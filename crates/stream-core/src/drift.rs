use serde::{Deserialize, Serialize};

/// A change of concept that a learner noticed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DriftEvent {
    /// How many rows the learner had learned when it noticed.
    pub row: u64,
    /// How strong the change was, from 0 to 1. Each learner documents its measure.
    pub strength: f64,
    /// The stored concept that the learner went back to, if any.
    pub recalled: Option<usize>,
}

impl DriftEvent {
    /// An event with the given fields.
    pub fn new(row: u64, strength: f64, recalled: Option<usize>) -> Self {
        Self { row, strength, recalled }
    }
}

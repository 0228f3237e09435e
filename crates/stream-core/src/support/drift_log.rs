use crate::DriftEvent;
use serde::{Deserialize, Serialize};

/// The latest drift events of a learner, at most [`KEPT`](Self::KEPT) of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriftLog {
    events: Vec<DriftEvent>,
}

impl DriftLog {
    /// How many events are kept.
    pub const KEPT: usize = 256;

    /// Records an event, forgetting the oldest if need be.
    pub fn push(&mut self, event: DriftEvent) {
        self.events.drain(..(self.events.len() + 1).saturating_sub(Self::KEPT));
        self.events.reserve_exact(Self::KEPT - self.events.len());
        self.events.push(event);
    }

    /// The events, oldest first.
    pub fn events(&self) -> &[DriftEvent] {
        &self.events
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        super::vec_bytes(&self.events)
    }
}

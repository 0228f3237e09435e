//! A member's record on the latest rows.

use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use stream_core::Error;
use stream_core::support::ensure_state;

/// Whether each of the latest predictions was right, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Hits {
    latest: VecDeque<bool>,
    #[serde(skip)]
    count: usize,
}

impl Hits {
    /// Records one prediction and keeps the last `window`.
    #[inline]
    pub(crate) fn push(&mut self, hit: bool, window: usize) {
        if self.latest.len() >= window {
            self.count -= usize::from(self.latest.pop_front() == Some(true));
        }
        self.latest.push_back(hit);
        self.count += usize::from(hit);
    }

    /// How many were right.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn clear(&mut self) {
        self.latest.clear();
        self.count = 0;
    }

    /// Completes a record that has just been decoded, and checks it.
    pub(crate) fn restore(&mut self, window: usize) -> Result<(), Error> {
        self.count = self.latest.iter().filter(|&&hit| hit).count();
        ensure_state(self.latest.len() <= window, "a member's record is longer than the window")
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.latest.capacity()
    }
}

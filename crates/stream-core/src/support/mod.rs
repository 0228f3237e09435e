//! Parts for writing a learner. A program that only uses learners needs none of them.

mod chunk;
mod drift_log;
mod shares;
mod votes;
#[cfg(feature = "threads")]
mod workers;

use crate::Error;
pub use chunk::{ChunkBuffer, test_then_train_by_chunk};
pub use drift_log::DriftLog;
pub use shares::ClassShares;
pub use votes::{argmax, normalise, softmax};
#[cfg(feature = "threads")]
pub use workers::Workers;

/// The heap bytes behind a vector, spare capacity included.
#[inline]
pub fn vec_bytes<T>(vector: &Vec<T>) -> usize {
    vector.capacity() * size_of::<T>()
}

/// Refuses a saved state, giving `fault` as the reason, unless `holds`.
pub fn ensure_state(holds: bool, fault: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::State(fault.to_owned())) }
}

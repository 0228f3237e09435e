//! Classify data streams: every Freshet learner by name, and the command line.

mod registry;
pub mod report;

pub use registry::{AnyLearner, DEFAULT_LEARNER, LearnerInfo, learner, learners};
pub use {eval_metrics, stream_core, stream_gen, stream_io};

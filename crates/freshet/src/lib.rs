#![doc = include_str!("../README.md")]

pub mod compare;
mod model;
mod registry;
pub mod report;
mod source;
mod summary;

pub use model::Model;
pub use registry::{AnyLearner, DEFAULT_LEARNER, LearnerInfo, learner, learners};
pub use source::{Input, Source};
pub use stats_incremental::Scaling;
pub use {eval_metrics, stream_core, stream_gen, stream_io};

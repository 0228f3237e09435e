#![doc = include_str!("../README.md")]

mod protocol;
mod score;
pub mod stats;

pub use protocol::{
    Chunk, Evaluation, Evaluator, LateLabels, Protocol, evaluate, evaluate_chunks, evaluate_with,
};
pub use score::{ClassCounts, ConfusionMatrix, CurvePoint, Scorer, Scores, auc};
pub use stream_core;

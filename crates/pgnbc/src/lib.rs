#![doc = include_str!("../README.md")]

mod engine;
mod explain;
mod learners;
mod method;
mod params;
mod scope;
mod scorer;
mod table;

pub use learners::{MrecDfs, Pgnbc, Rgnbc};
pub use params::{MrecDfsParams, Objective, PgnbcParams, RgnbcParams, VarianceUpdate};
pub use stream_core;

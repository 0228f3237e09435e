#![doc = include_str!("../README.md")]

mod ensemble;
mod expert;
mod explain;
mod params;
mod saved;
mod score;
mod vote;

pub use ensemble::Kue;
pub use params::{KueParams, Weighting};
pub use stream_core;

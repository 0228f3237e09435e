#![doc = include_str!("../README.md")]

mod blend;
mod block;
mod kappa;
mod lanes;
mod params;
mod scale;
mod sources;
mod stack;

pub use params::{Goal, KappaStackParams};
pub use stack::KappaStack;
pub use stream_core;

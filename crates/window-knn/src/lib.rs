#![doc = include_str!("../README.md")]

mod float;
mod saved;
mod search;
mod window;

pub use float::Float;
pub use search::{Metric, Neighbour, Ties};
pub use stream_core;
pub use window::Window;

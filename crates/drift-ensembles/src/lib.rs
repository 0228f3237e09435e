#![doc = include_str!("../README.md")]

mod ensemble;
mod learners;
mod methods;
mod parts;

pub use learners::*;
pub use stream_core;

#![doc = include_str!("../README.md")]

mod build;
mod catalogue;
mod combinators;
mod concepts;
mod dice;
mod generator;
mod source;

pub use catalogue::{Entry, catalogue};
pub use generator::{Generator, generator};
pub use stream_core;

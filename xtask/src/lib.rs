//! Reproduces the papers and measures speed.

pub mod bench;
mod data;
mod files;
mod papers;
mod progress;
pub mod reproduce;

pub use data::fetch_all;

//! Reproduces the papers and measures speed.

mod data;
mod files;
mod papers;
mod progress;
pub mod reproduce;

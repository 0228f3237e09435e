#![doc = include_str!("../README.md")]

mod committees;
mod explain;
mod params;
#[doc(hidden)]
pub mod parts;

pub use params::{OceisParams, Score};
pub use parts::Nominal;
pub use stream_core;

parts::chunk_learner! {
    /// The one-class ensemble for imbalanced streams. See the [crate's front page](crate).
    Oceis(committees::Committees), OceisParams, "oceis"
}

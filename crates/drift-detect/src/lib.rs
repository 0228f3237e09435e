#![doc = include_str!("../README.md")]

mod adwin;
mod ddm;
mod histogram;

pub use adwin::{Adwin, Cut};
pub use ddm::{Ddm, Status};
pub use stream_core;

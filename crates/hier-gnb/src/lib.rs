#![doc = include_str!("../README.md")]

mod gnb;
mod knn;
mod nodes;
mod params;

pub use gnb::HierGnb;
pub use knn::HierKnn;
pub use params::{Forgetting, HierGnbParams, HierKnnParams, Search};
pub use stream_core;

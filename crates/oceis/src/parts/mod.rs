//! What this crate shares with `imbalance-ensembles`. It is not part of the stable interface.

mod chunked;
mod encoder;
mod kmeans;
mod model;
mod rows;
mod scores;
mod silhouette;

pub use crate::__chunk_learner as chunk_learner;
pub use chunked::Chunked;
pub use encoder::{Encoder, Nominal};
pub use kmeans::KMeans;
pub use model::{Block, Chunk, Model, Schedule, mebibytes};
pub use rows::{group, relative_weights};
pub use scores::{highest, ranking};
pub use silhouette::{best_partition, silhouettes};

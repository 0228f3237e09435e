//! Streaming CSV, ARFF and KEEL, and model files.
#![allow(dead_code, missing_docs)]
mod atomic; mod error; mod layout; pub mod limits; pub mod model; mod notation; mod options; mod stopgap; mod text; mod writer;
pub use atomic::write_atomically;
pub use error::ReadError;
pub use layout::{Column, Layout, Role, Summary};
pub use notation::{DateOrder, Decimal, Format, Separator};
pub use options::ReadOptions;
pub use stopgap::{LabelMap, Reader};
pub use stream_core;
pub use writer::{Writer, csv_cell};

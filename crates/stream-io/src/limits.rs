//! The largest input that is accepted, beside the limits on a schema in [`stream_core::limits`].

/// Bytes in one line.
pub const LINE_BYTES: usize = 16 << 20;
/// Columns in a file, the ignored ones included.
pub const COLUMNS: usize = 110_000;
/// Line breaks inside the quoted cells of one CSV row.
pub const ROW_LINES: usize = 100;
/// Bytes in one column name, nominal value or label.
pub const TEXT_BYTES: usize = 4096;
/// Bytes in an ARFF header or a label map, and in all the nominal values that a reader adds.
pub const NAMES_BYTES: usize = 16 << 20;
/// Bytes in a model file, and in the state decoded from it.
pub const MODEL_BYTES: usize = 1 << 30;

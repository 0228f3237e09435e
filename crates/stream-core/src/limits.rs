//! The largest input that is accepted. Anything beyond is refused with an [`Error`](crate::Error).

/// Features in a schema.
pub const FEATURES: usize = 100_000;
/// Classes in a schema, the inner nodes of a hierarchy included.
pub const CLASSES: usize = 10_000;
/// Values of one nominal feature.
pub const NOMINAL_VALUES: usize = 100_000;
/// Levels of a class hierarchy.
pub const HIERARCHY_DEPTH: usize = 64;
/// Magnitude of a numeric value. It leaves room to square values and sum the squares.
pub const MAGNITUDE: f64 = 1e100;
/// Weight of one row.
pub const WEIGHT: f64 = 1e12;
/// Values (rows times features) that a chunk learner buffers.
pub const CHUNK_VALUES: usize = 1 << 28;
/// Bytes in a learner or generator string.
pub const SPEC_BYTES: usize = 16_384;
/// Depth of parentheses in a learner or generator string.
pub const SPEC_DEPTH: usize = 32;

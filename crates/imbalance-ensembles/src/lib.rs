//! Chunk ensembles for imbalanced data streams.

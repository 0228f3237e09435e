//! An ensemble of one-class SVMs for imbalanced data streams.

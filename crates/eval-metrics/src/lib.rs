//! Metrics, protocols and statistical tests for stream classifiers.

//! Gaussian naive Bayes for hierarchical data streams.

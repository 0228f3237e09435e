//! Pearson Gaussian naive Bayes for streams with recurring drift.

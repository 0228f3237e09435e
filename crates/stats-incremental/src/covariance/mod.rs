//! A mergeable covariance summary.

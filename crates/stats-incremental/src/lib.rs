//! Mergeable, weighted running summaries and online scalers.

#[cfg(feature = "covariance")]
pub mod covariance;
pub mod kernels;
#[cfg(feature = "random")]
pub mod random;

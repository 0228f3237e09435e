//! The Kappa Updated Ensemble for drifting data streams.

//! Seeded stream generators with drift, imbalance and noise.

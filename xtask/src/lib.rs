//! Reproduces the papers and measures speed.

//! Seeded random streams that can be saved, and the draws that ensembles need.

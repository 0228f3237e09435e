//! The ADWIN and DDM change detectors.

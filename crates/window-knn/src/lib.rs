//! A sliding window of rows with a vectorised nearest-neighbour search.

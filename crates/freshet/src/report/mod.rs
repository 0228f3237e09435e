//! Tables, charts and self-contained pages.

//! Streaming CSV, ARFF and KEEL, and model files.

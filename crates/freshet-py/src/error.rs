//! Freshet's errors as Python's exceptions.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;
use std::error::Error;
use std::io::{self, ErrorKind};

/// An `OSError` if the system refused something, and otherwise a `ValueError`.
pub(crate) fn raise(error: impl Error + 'static) -> PyErr {
    let first: &(dyn Error + 'static) = &error;
    let mut causes = std::iter::successors(Some(first), |&cause| cause.source());
    let kind = causes.find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
    match kind {
        None
        | Some(ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof) => {
            PyValueError::new_err(error.to_string())
        }
        Some(kind) => io::Error::new(kind, error.to_string()).into(),
    }
}

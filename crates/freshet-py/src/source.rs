//! Files and generators, read a row at a time.

use crate::error::raise;
use freshet::Input;
use freshet::stream_core::params::Spec;
use freshet::stream_core::{Record, Stream};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// A learner or generator string, with further settings in place of its own.
pub(crate) fn spec(text: &str, settings: &[(String, String)]) -> PyResult<Spec> {
    let mut spec: Spec = text.parse().map_err(raise)?;
    settings.iter().for_each(|(key, value)| spec.set(key, value));
    Ok(spec)
}

#[pyclass(module = "freshet._native", frozen)]
pub(crate) struct Source {
    pub(crate) inner: freshet::Source,
}

#[pymethods]
impl Source {
    #[new]
    fn new(
        names: Vec<PathBuf>,
        options: Vec<(String, String)>,
        limit: Option<u64>,
        seed: Option<u64>,
    ) -> PyResult<Self> {
        let mut source = freshet::Source::new(names);
        source = limit.into_iter().fold(source, freshet::Source::limit);
        source = seed.into_iter().fold(source, freshet::Source::seed);
        let inner = options.iter().try_fold(source, |source, (key, value)| source.set(key, value));
        Ok(Self { inner: inner.map_err(raise)? })
    }

    /// The stream name of a generator with these settings.
    #[staticmethod]
    fn generator(text: &str, settings: Vec<(String, String)>) -> PyResult<String> {
        Ok(format!("gen:{}", spec(text, &settings)?))
    }

    fn open(&self, py: Python<'_>) -> PyResult<Rows> {
        let input = Mutex::new(py.detach(|| self.inner.open()).map_err(raise)?);
        Ok(Rows { input, record: Record::new(), keys: Vec::new() })
    }
}

#[pyclass(module = "freshet._native")]
pub(crate) struct Rows {
    /// A Python object must be `Sync`. The lock is never contended: every method borrows mutably.
    input: Mutex<Input>,
    record: Record,
    keys: Vec<Py<PyString>>,
}

type Row<'py> = (Bound<'py, PyDict>, Option<String>, f64);

#[pymethods]
impl Rows {
    /// The next row's values, label and weight.
    fn read<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Row<'py>>> {
        let input = self.input.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !py.detach(|| input.read(&mut self.record)).map_err(raise)? {
            return Ok(None);
        }
        let (schema, x) = (input.schema(), PyDict::new(py));
        let new = &schema.features()[self.keys.len()..];
        self.keys.extend(new.iter().map(|feature| PyString::new(py, feature.name()).unbind()));
        for ((key, feature), &value) in
            self.keys.iter().zip(schema.features()).zip(&self.record.values)
        {
            match feature.values().get(value as usize) {
                _ if value.is_nan() => x.set_item(key, py.None())?,
                Some(category) => x.set_item(key, category)?,
                None => x.set_item(key, value)?,
            }
        }
        let label = self.record.class.and_then(|class| schema.classes().get(class));
        Ok(Some((x, label.cloned(), self.record.weight)))
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.input.get_mut().unwrap_or_else(PoisonError::into_inner).take_warnings()
    }
}

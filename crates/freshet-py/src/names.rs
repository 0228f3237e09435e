//! Python's keys, categories and labels as the ids of a schema, which names each by its `str`.

use crate::error::raise;
use freshet::stream_core::{Error, Schema, limits};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyString};

pub(crate) struct Names {
    /// It may be ahead of the model's.
    pub(crate) schema: Schema,
    hierarchical: bool,
    /// The object behind each class, where Python has given one.
    labels: Vec<Option<Py<PyAny>>>,
    /// The keys of the last row with their features. Most rows repeat the very same objects.
    recent_keys: Vec<(Py<PyAny>, usize)>,
}

impl Names {
    pub(crate) fn new(schema: Schema, hierarchical: bool) -> Self {
        Self { schema, hierarchical, labels: Vec::new(), recent_keys: Vec::new() }
    }

    /// Overwrites `row` with a dict's values. A new key becomes a feature only if `may_add`.
    pub(crate) fn read(
        &mut self,
        x: &Bound<'_, PyDict>,
        may_add: bool,
        row: &mut Vec<f64>,
    ) -> PyResult<()> {
        row.clear();
        row.resize(self.schema.features().len(), f64::NAN);
        // A copy, since converting a value can run Python code that changes the dict.
        for (place, (key, value)) in x.copy()?.iter().enumerate() {
            let feature = match self.recent_keys.get(place) {
                Some((recent, feature)) if key.is(recent) => *feature,
                _ => {
                    let Some(feature) = self.feature(&key, &value, may_add)? else { continue };
                    row.resize(self.schema.features().len(), f64::NAN);
                    self.recent_keys.truncate(place);
                    self.recent_keys.push((key.unbind(), feature));
                    feature
                }
            };
            row[feature] = self.value(feature, &value)?;
        }
        Ok(())
    }

    fn feature(
        &mut self,
        key: &Bound<'_, PyAny>,
        value: &Bound<'_, PyAny>,
        may_add: bool,
    ) -> PyResult<Option<usize>> {
        let name = key.str()?;
        let name = name.to_str()?;
        let known = self.schema.feature_id(name);
        // A missing value does not tell whether its feature is numeric or nominal.
        if known.is_some() || !may_add || is_missing(value) {
            return Ok(known);
        }
        let added = if value.is_instance_of::<PyString>() {
            self.schema.add_nominal(name)
        } else {
            number(name, value)?;
            self.schema.add_numeric(name)
        };
        added.map(Some).map_err(raise)
    }

    fn value(&mut self, feature: usize, value: &Bound<'_, PyAny>) -> PyResult<f64> {
        let column = &self.schema.features()[feature];
        if value.is_none() {
            Ok(f64::NAN)
        } else if !column.is_nominal() {
            number(column.name(), value)
        } else if is_missing(value) {
            Ok(f64::NAN)
        } else {
            Ok(self.schema.add_value(feature, value.str()?.to_str()?).map_err(raise)? as f64)
        }
    }

    /// The class of a label, which may be new.
    pub(crate) fn class(&mut self, label: &Bound<'_, PyAny>) -> PyResult<Option<usize>> {
        if is_missing(label) {
            return Ok(None);
        }
        let few = self.labels.iter().take(8);
        if let Some(class) = { few }.position(|own| own.as_ref().is_some_and(|own| label.is(own))) {
            return Ok(Some(class));
        }
        let class = self.add_class(label.str()?.to_str()?).map_err(raise)?;
        self.set_label(class, label.clone().unbind());
        Ok(Some(class))
    }

    pub(crate) fn add_class(&mut self, name: &str) -> Result<usize, Error> {
        match self.schema.class_id(name) {
            Some(class) => Ok(class),
            None if self.hierarchical => {
                self.schema.add_class_path(&name.split('/').collect::<Vec<_>>())
            }
            None => self.schema.add_class(name),
        }
    }

    pub(crate) fn set_label(&mut self, class: usize, label: Py<PyAny>) {
        self.labels.resize_with(self.labels.len().max(class + 1), || None);
        self.labels[class] = Some(label);
    }

    /// The object that Python gave for a class, or else its name.
    pub(crate) fn label(&self, py: Python<'_>, class: usize) -> Py<PyAny> {
        match self.labels.get(class) {
            Some(Some(label)) => label.clone_ref(py),
            _ => PyString::new(py, &self.schema.classes()[class]).into_any().unbind(),
        }
    }
}

fn is_missing(value: &Bound<'_, PyAny>) -> bool {
    value.is_none() || value.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
}

fn number(feature: &str, value: &Bound<'_, PyAny>) -> PyResult<f64> {
    let Ok(number) = value.extract::<f64>() else {
        let value = value.repr()?;
        return Err(PyTypeError::new_err(format!(
            "feature {feature:?} is {value}; a feature holds numbers or strings, the same in every \
             row, or None"
        )));
    };
    if number.abs() > limits::MAGNITUDE {
        let limit = limits::MAGNITUDE;
        let fault = format!("feature {feature:?} is {number:e}, but must lie within ±{limit:e}");
        return Err(PyValueError::new_err(fault));
    }
    Ok(number)
}

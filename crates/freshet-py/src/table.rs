//! A matrix from NumPy or pandas as rows of a schema.

use crate::names::Names;
use freshet::stream_core::{Batch, Error, Instance};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Values per block: enough rows to repay a batch call, few enough to stay in cache.
const BLOCK_VALUES: usize = 1 << 15;

/// `freshet._table.Table`. Categories and labels come as codes, with -1 or NaN for missing.
#[derive(FromPyObject)]
pub(crate) struct PyTable<'py> {
    values: PyReadonlyArray2<'py, f64>,
    columns: Vec<String>,
    categories: Vec<Option<Vec<String>>>,
    codes: Option<PyReadonlyArray1<'py, i64>>,
    pub(crate) labels: Vec<Bound<'py, PyAny>>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
}

/// The same data without any Python object, so that it can be read without the GIL.
pub(crate) struct Table<'a> {
    values: &'a [f64],
    columns: &'a [String],
    categories: &'a [Option<Vec<String>>],
    codes: Option<&'a [i64]>,
    labels: Vec<String>,
    weights: Option<&'a [f64]>,
    rows: usize,
}

impl PyTable<'_> {
    pub(crate) fn borrow(&self) -> PyResult<Table<'_>> {
        let labels = self.labels.iter().map(|label| Ok(label.str()?.to_str()?.to_owned()));
        let table = Table {
            values: self.values.as_slice()?,
            columns: &self.columns,
            categories: &self.categories,
            codes: self.codes.as_ref().map(|codes| codes.as_slice()).transpose()?,
            labels: labels.collect::<PyResult<_>>()?,
            weights: self.weights.as_ref().map(|weights| weights.as_slice()).transpose()?,
            rows: self.values.shape()[0],
        };
        let (rows, width) = (table.rows, self.values.shape()[1]);
        let lengths =
            [("y", table.codes.map(<[_]>::len)), ("sample_weight", table.weights.map(<[_]>::len))];
        for (name, length) in lengths {
            if let Some(length) = length.filter(|&length| length != rows) {
                return Err(PyValueError::new_err(format!(
                    "X has {rows} rows, but {name} has {length}"
                )));
            }
        }
        if table.columns.len() != width || table.categories.len() != width {
            return Err(PyValueError::new_err("X does not have one name for each column"));
        }
        Ok(table)
    }
}

/// The ids behind a table's columns and codes.
pub(crate) struct Ids {
    /// For each column, its feature, unless it is left out, and the ids of its categories.
    columns: Vec<(Option<usize>, Option<Vec<f64>>)>,
    pub(crate) classes: Vec<usize>,
}

impl Table<'_> {
    /// Adds the table's categories and labels to the schema, and its new columns if `may_add`.
    pub(crate) fn declare(&self, names: &mut Names, may_add: bool) -> Result<Ids, Error> {
        let mut columns = Vec::new();
        for (name, categories) in self.columns.iter().zip(self.categories) {
            let schema = &mut names.schema;
            let feature = match (schema.feature_id(name), categories) {
                (None, _) if !may_add => None,
                (known, Some(none)) if none.is_empty() => known,
                (_, Some(_)) => Some(schema.add_nominal(name)?),
                (_, None) => Some(schema.add_numeric(name)?),
            };
            let ids = feature.zip(categories.as_ref()).map(|(feature, categories)| {
                categories
                    .iter()
                    .map(|value| Ok(schema.add_value(feature, value)? as f64))
                    .collect()
            });
            columns.push((feature, ids.transpose().map_err(|error: Error| error)?));
        }
        let classes = self.labels.iter().map(|label| names.add_class(label));
        Ok(Ids { columns, classes: classes.collect::<Result<_, _>>()? })
    }

    /// Finds a bad number or weight before any row is learned.
    pub(crate) fn check(&self) -> Result<(), Error> {
        use freshet::stream_core::limits::{MAGNITUDE, WEIGHT};
        let too_large = |value: &f64| value.abs() > MAGNITUDE;
        // The first pass has no early exit, so it is vectorised.
        let any = self.values.iter().fold(false, |any, value| any | too_large(value));
        if let Some(place) = any.then(|| self.values.iter().position(too_large)).flatten() {
            let (row, column) =
                (place / self.columns.len(), &self.columns[place % self.columns.len()]);
            return Err(Error::Unsupported(format!(
                "X has {:e} at index {row} of column {column:?}, but a number must lie within ±{MAGNITUDE:e}",
                self.values[place]
            )));
        }
        let bad = self.weights.and_then(|all| all.iter().find(|w| !(0.0..=WEIGHT).contains(*w)));
        bad.map_or(Ok(()), |&weight| Err(Error::Weight(weight)))
    }

    /// Fills `batch` with one block of rows after another.
    pub(crate) fn for_each_block(
        &self,
        ids: &Ids,
        batch: &mut Batch,
        mut each: impl FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (width, features) = (self.columns.len(), batch.rows().width());
        let as_it_is = width == features
            && (ids.columns.iter().enumerate())
                .all(|(column, (feature, ids))| *feature == Some(column) && ids.is_none());
        let (mut row, block) = (vec![f64::NAN; features], (BLOCK_VALUES / features.max(1)).max(16));
        for start in (0..self.rows).step_by(block) {
            batch.clear();
            for place in start..self.rows.min(start + block) {
                let mut values = &self.values[place * width..][..width];
                if !as_it_is {
                    ids.translate(values, &mut row);
                    values = &row;
                }
                let code = self.codes.and_then(|codes| usize::try_from(codes[place]).ok());
                let mut instance = Instance::unlabelled(values);
                instance.class = code.and_then(|code| ids.classes.get(code).copied());
                batch.push(
                    instance.with_weight(self.weights.map_or(1.0, |weights| weights[place])),
                )?;
            }
            each(batch)?;
        }
        Ok(())
    }
}

impl Ids {
    fn translate(&self, values: &[f64], row: &mut [f64]) {
        for ((feature, ids), &value) in self.columns.iter().zip(values) {
            let Some(feature) = *feature else { continue };
            row[feature] = match ids {
                None => value,
                Some(ids) => {
                    ids.get(value as usize).filter(|_| value >= 0.0).map_or(f64::NAN, |id| *id)
                }
            };
        }
    }
}

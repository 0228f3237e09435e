//! Arrays from NumPy or pandas as rows of a schema.

use crate::names::Names;
use freshet::stream_core::limits::{MAGNITUDE, WEIGHT};
use freshet::stream_core::{Batch, Error, Instance};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::ops::Range;

/// Values per block: enough rows to repay a batch call, few enough to stay in cache.
const BLOCK_VALUES: usize = 1 << 15;
/// Values that are turned from columns into rows at a time, within the fastest cache.
const TILE_VALUES: usize = 1 << 12;

/// `freshet._table.Table`.
#[derive(FromPyObject)]
pub(crate) struct PyTable<'py> {
    values: PyValues<'py>,
    rows: usize,
    columns: Vec<String>,
    categories: Vec<Option<Vec<String>>>,
    codes: Option<PyReadonlyArray1<'py, i64>>,
    pub(crate) labels: Vec<Bound<'py, PyAny>>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
}

#[derive(FromPyObject)]
enum PyValues<'py> {
    Matrix(PyReadonlyArray2<'py, f64>),
    Columns(Vec<PyColumn<'py>>),
}

#[derive(FromPyObject)]
enum PyColumn<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Codes(PyReadonlyArray1<'py, i64>),
    /// As pandas keeps a column of few categories.
    SmallCodes(PyReadonlyArray1<'py, i8>),
}

/// The same data without any Python object, so that it can be read without the GIL.
pub(crate) struct Table<'a> {
    /// Empty unless the values came as one matrix.
    matrix: &'a [f64],
    columns: Vec<Column<'a>>,
    names: &'a [String],
    categories: &'a [Option<Vec<String>>],
    codes: Option<&'a [i64]>,
    labels: Vec<String>,
    weights: Option<&'a [f64]>,
    rows: usize,
}

#[derive(Clone, Copy)]
enum Column<'a> {
    Numbers(&'a [f64]),
    Codes(&'a [i64]),
    SmallCodes(&'a [i8]),
    OfMatrix,
}

impl PyTable<'_> {
    pub(crate) fn borrow(&self) -> PyResult<Table<'_>> {
        let (rows, width) = (self.rows, self.columns.len());
        let (matrix, columns) = match &self.values {
            PyValues::Matrix(matrix) => (matrix.as_slice()?, vec![Column::OfMatrix; width]),
            PyValues::Columns(columns) => {
                (&[][..], columns.iter().map(PyColumn::borrow).collect::<PyResult<_>>()?)
            }
        };
        let codes = self.codes.as_ref().map(|codes| codes.as_slice()).transpose()?;
        let weights = self.weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        let own = columns.iter().map(|column| match column {
            Column::Numbers(numbers) => ("a column", Some(numbers.len())),
            Column::Codes(codes) => ("a column", Some(codes.len())),
            Column::SmallCodes(codes) => ("a column", Some(codes.len())),
            Column::OfMatrix => ("its matrix", Some(matrix.len() / width)),
        });
        let others = [("y", codes.map(<[_]>::len)), ("sample_weight", weights.map(<[_]>::len))];
        for (name, length) in own.chain(others) {
            if let Some(length) = length.filter(|&length| length != rows) {
                let fault = format!("X has {rows} rows, but {name} has {length}");
                return Err(PyValueError::new_err(fault));
            }
        }
        let labels = self.labels.iter().map(|label| Ok(label.str()?.to_str()?.to_owned()));
        let (labels, names) = (labels.collect::<PyResult<_>>()?, &self.columns);
        Ok(Table {
            matrix,
            columns,
            names,
            categories: &self.categories,
            codes,
            labels,
            weights,
            rows,
        })
    }
}

impl PyColumn<'_> {
    fn borrow(&self) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Numbers(numbers) => Column::Numbers(numbers.as_slice()?),
            Self::Codes(codes) => Column::Codes(codes.as_slice()?),
            Self::SmallCodes(codes) => Column::SmallCodes(codes.as_slice()?),
        })
    }
}

impl Column<'_> {
    /// The codes below `count` that occur, in the order that a file's values would be numbered in.
    fn codes_as_they_appear(self, count: usize) -> Vec<usize> {
        let Self::SmallCodes(codes) = self else { return (0..count).collect() };
        let mut unseen = [false; 256];
        unseen[..count.min(128)].fill(true);
        let codes = codes.iter().map(|&code| usize::from(code.cast_unsigned()));
        codes
            .filter(|&code| unseen[code] && std::mem::take(&mut unseen[code]))
            .take(count)
            .collect()
    }
}

/// The ids behind a table's columns and codes.
pub(crate) struct Ids {
    /// For each column, its feature, unless it is left out, and the ids of its categories.
    columns: Vec<(Option<usize>, Vec<f64>)>,
    pub(crate) classes: Vec<usize>,
}

impl Table<'_> {
    /// Finds a bad number or weight before any row is learned.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let too_large = |value: &f64| value.abs() > MAGNITUDE;
        // The first pass has no early exit, so it is vectorised.
        let find = |values: &[f64]| {
            let any = values.iter().fold(false, |any, value| any | too_large(value));
            any.then(|| values.iter().position(too_large)).flatten()
        };
        let width = self.names.len();
        let in_columns = self.columns.iter().enumerate().find_map(|(place, column)| match column {
            Column::Numbers(numbers) => Some((find(numbers)?, place)),
            _ => None,
        });
        if let Some((row, column)) =
            in_columns.or(find(self.matrix).map(|at| (at / width, at % width)))
        {
            let name = &self.names[column];
            let fault =
                format!("the number at index {row} of column {name:?} is beyond ±{MAGNITUDE:e}");
            return Err(Error::Unsupported(fault));
        }
        let bad = self.weights.and_then(|all| all.iter().find(|w| !(0.0..=WEIGHT).contains(*w)));
        bad.map_or(Ok(()), |&weight| Err(Error::Weight(weight)))
    }

    /// Adds the table's categories and labels to the schema, and its new columns if `may_add`.
    pub(crate) fn declare(&self, names: &mut Names, may_add: bool) -> Result<Ids, Error> {
        let mut columns = Vec::new();
        for ((name, categories), column) in
            self.names.iter().zip(self.categories).zip(&self.columns)
        {
            let schema = &mut names.schema;
            let feature = match (schema.feature_id(name), categories) {
                (None, _) if !may_add => None,
                (known, Some(none)) if none.is_empty() => known,
                (_, Some(_)) => Some(schema.add_nominal(name)?),
                (_, None) => Some(schema.add_numeric(name)?),
            };
            let mut ids = Vec::new();
            if let Some((feature, categories)) = feature.zip(categories.as_ref()) {
                ids = vec![f64::NAN; categories.len()];
                for code in column.codes_as_they_appear(categories.len()) {
                    ids[code] = schema.add_value(feature, &categories[code])? as f64;
                }
            }
            columns.push((feature, ids));
        }
        let classes = self.labels.iter().map(|label| names.add_class(label));
        Ok(Ids { columns, classes: classes.collect::<Result<_, _>>()? })
    }

    /// Fills `batch` with one block of rows after another.
    pub(crate) fn for_each_block(
        &self,
        ids: &Ids,
        batch: &mut Batch,
        mut each: impl FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let width = batch.rows().width();
        let in_place = ids.columns.iter().enumerate().all(|(column, id)| id.0 == Some(column));
        let as_it_is = in_place && ids.columns.len() == width && !self.matrix.is_empty();
        let block = (BLOCK_VALUES / width.max(1)).max(16);
        let tile = (TILE_VALUES / width.max(1)).max(16);
        let mut gathered = vec![f64::NAN; if as_it_is { 0 } else { tile.min(self.rows) * width }];
        for first in (0..self.rows).step_by(block) {
            let end = self.rows.min(first + block);
            batch.clear();
            for start in (first..end).step_by(tile) {
                let rows = start..end.min(start + tile);
                let values = if as_it_is {
                    &self.matrix[start * width..]
                } else {
                    self.gather(ids, rows.clone(), width, &mut gathered);
                    &gathered
                };
                self.append(ids, rows, values, batch)?;
            }
            each(batch)?;
        }
        Ok(())
    }

    /// Appends `rows`, whose values begin `values`.
    fn append(
        &self,
        ids: &Ids,
        rows: Range<usize>,
        values: &[f64],
        batch: &mut Batch,
    ) -> Result<(), Error> {
        let width = batch.rows().width();
        let mut instances = rows.clone().enumerate().map(|(place, row)| {
            let mut instance = Instance::unlabelled(&values[place * width..][..width]);
            instance.class = self.codes.and_then(|codes| decode(codes[row], &ids.classes));
            instance
        });
        if let Some(weights) = self.weights {
            let mut weighted = instances.zip(&weights[rows]);
            return weighted.try_for_each(|(row, &weight)| batch.push(row.with_weight(weight)));
        }
        batch.push_with(rows.len(), |out| {
            let row = instances.next().inspect(|row| out.copy_from_slice(row.values));
            Ok(row.and_then(|row| row.class))
        })
    }

    /// Writes `rows` into `out`, `width` values to a row, a column at a time.
    fn gather(&self, ids: &Ids, rows: Range<usize>, width: usize, out: &mut [f64]) {
        for (place, (column, (feature, ids))) in self.columns.iter().zip(&ids.columns).enumerate() {
            let Some(feature) = *feature else { continue };
            let cells = out.chunks_exact_mut(width).map(|row| &mut row[feature]);
            match *column {
                Column::Numbers(numbers) => {
                    cells.zip(&numbers[rows.clone()]).for_each(|(cell, &number)| *cell = number);
                }
                Column::Codes(codes) => cells
                    .zip(&codes[rows.clone()])
                    .for_each(|(cell, &code)| *cell = decode(code, ids).unwrap_or(f64::NAN)),
                Column::SmallCodes(codes) => cells
                    .zip(&codes[rows.clone()])
                    .for_each(|(cell, &code)| *cell = decode(code, ids).unwrap_or(f64::NAN)),
                Column::OfMatrix => cells
                    .zip(rows.clone())
                    .for_each(|(cell, row)| *cell = self.matrix[row * self.names.len() + place]),
            }
        }
    }
}

fn decode<T: Copy>(code: impl Into<i64>, ids: &[T]) -> Option<T> {
    ids.get(usize::try_from(code.into()).ok()?).copied()
}

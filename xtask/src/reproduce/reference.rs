//! The small tables of published and independently measured figures kept beside each paper.

use anyhow::{Context, Result};
use csv::StringRecord;

/// A CSV table with a header. Lines that start with `#` are comments.
#[derive(Clone, Debug)]
pub struct Reference {
    columns: StringRecord,
    records: Vec<StringRecord>,
}

/// One row of a [`Reference`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    columns: &'a StringRecord,
    record: &'a StringRecord,
}

impl Reference {
    /// Reads a table.
    pub fn parse(text: &str) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(text.as_bytes());
        let columns = reader.headers()?.clone();
        let records = reader.records().collect::<Result<_, _>>();
        Ok(Self { records: records.with_context(|| format!("in table {columns:?}"))?, columns })
    }

    /// Every row.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { columns: &self.columns, record })
    }

    /// The rows that have each of these texts in its column.
    pub fn filter<'a>(&'a self, keys: &[(&str, &str)]) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let fits = |row: &Row<'_>| keys.iter().all(|(column, text)| row.text(column) == *text);
        self.rows().filter(fits).collect::<Vec<_>>().into_iter()
    }

    /// The number in `column` of the first row that [`filter`](Self::filter) gives.
    pub fn number(&self, keys: &[(&str, &str)], column: &str) -> Option<f64> {
        self.filter(keys).next()?.number(column)
    }
}

impl<'a> Row<'a> {
    /// The text in `column`.
    ///
    /// # Panics
    ///
    /// If there is no such column. Tables are compiled in, so that is a mistake in the code, and
    /// one that would otherwise turn a check off unnoticed.
    pub fn text(&self, column: &str) -> &'a str {
        match self.columns.iter().position(|name| name == column) {
            Some(place) => &self.record[place],
            None => panic!("no column `{column}` among {:?}", self.columns),
        }
    }

    /// The number in `column`, if the cell holds one.
    pub fn number(&self, column: &str) -> Option<f64> {
        self.text(column).trim().parse().ok()
    }
}

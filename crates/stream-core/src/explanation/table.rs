use super::printable;
use crate::Schema;
use serde::Serialize;
use std::fmt;

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Cell {
    /// Words, aligned left.
    Text(String),
    /// A count, aligned right.
    Count(u64),
    /// A number, printed to four significant digits and aligned right. NaN prints as `-`.
    Number(f64),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) => f.write_str(&printable(text)),
            Self::Count(count) => write!(f, "{count}"),
            Self::Number(number) if number.is_nan() => f.write_str("-"),
            Self::Number(0.0) => f.write_str("0"),
            Self::Number(number) if !(1e-4..1e15).contains(&number.abs()) => {
                write!(f, "{number:.3e}")
            }
            Self::Number(number) => {
                let decimals = (3.0 - number.abs().log10().floor()).max(0.0) as usize;
                write!(f, "{number:.decimals$}")
            }
        }
    }
}

/// Rows of cells under named columns. It prints with its columns aligned.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// What the table shows. An empty title is not printed.
    pub title: String,
    /// The column names.
    pub columns: Vec<String>,
    /// One cell per column in each row.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(
        title: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            columns: columns.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// The classes that have any probability, the likeliest first.
    pub fn probabilities(schema: &Schema, probabilities: &[f64]) -> Self {
        let mut ranked: Vec<_> =
            probabilities.iter().enumerate().filter(|(_, p)| **p > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(a.1));
        let mut table = Self::new("Probabilities", ["class", "probability"]);
        for (class, &probability) in ranked {
            table.push([schema.class_name(class).into(), probability.into()]);
        }
        table
    }

    /// Appends a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.rows.push(row.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.title.is_empty() {
            writeln!(f, "{}", printable(&self.title))?;
        }
        let header = self.columns.iter().map(|name| printable(name)).collect();
        let body = self.rows.iter().map(|row| row.iter().map(Cell::to_string).collect());
        let lines: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
        let layout: Vec<(usize, bool)> = (0..self.columns.len())
            .map(|column| {
                let width = lines
                    .iter()
                    .filter_map(|line| line.get(column))
                    .map(|text| text.chars().count())
                    .max();
                let numeric = |row: &Vec<Cell>| {
                    matches!(row.get(column), Some(Cell::Count(_) | Cell::Number(_)))
                };
                (width.unwrap_or(0), self.rows.iter().any(numeric))
            })
            .collect();
        for line in &lines {
            let padded = line.iter().zip(&layout).map(|(text, &(width, right))| {
                let gap = " ".repeat(width - text.chars().count());
                if right { gap + text } else { format!("{text}{gap}") }
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

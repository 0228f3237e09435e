//! The awkward files, read without `stream-io` so that a learner's tests need not build it.

use crate::subject::Outcome;
use stream_core::{Record, Schema};

macro_rules! inputs {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../inputs/", $name)))),*] };
}

pub(crate) const FILES: [(&str, &str); 7] = inputs![
    "large-offset.csv",
    "late-class-and-category.csv",
    "missing-cells.csv",
    "one-class-chunks.csv",
    "uneven-hierarchy.csv",
    "wide-underflow.csv",
    "zero-variance.csv"
];

fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "?" | "NA" | "NaN")
}

/// The features of a file, before any nominal value or class is known, and its rows of cells.
pub(crate) fn open(text: &str) -> Outcome<(Schema, Vec<Vec<&str>>)> {
    let mut lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let header = lines.remove(0);
    let mut schema = Schema::new();
    for (column, name) in header[..header.len() - 1].iter().enumerate() {
        if lines
            .iter()
            .all(|cells| is_missing(cells[column]) || cells[column].parse::<f64>().is_ok())
        {
            schema.add_numeric(name)?;
        } else {
            schema.add_nominal(name)?;
        }
    }
    Ok((schema, lines))
}

/// One row, with anything new in it added to the schema.
pub(crate) fn record(schema: &mut Schema, cells: &[&str]) -> Outcome<Record> {
    let mut record = Record::new();
    let (label, features) = cells.split_last().ok_or("an empty row")?;
    for (column, cell) in features.iter().enumerate() {
        record.values.push(match schema.features()[column].is_nominal() {
            _ if is_missing(cell) => f64::NAN,
            true => schema.add_value(column, cell)? as f64,
            false => cell.parse()?,
        });
    }
    if !is_missing(label) {
        record.class = Some(schema.add_class_path(&label.split('/').collect::<Vec<_>>())?);
    }
    Ok(record)
}

//! The CSV file of `evaluate --predictions`.

use crate::output::{self, cannot_write};
use anyhow::{Context, Result};
use freshet::stream_core::{Rows, Schema};
use freshet::stream_io::csv_cell;
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// A class as a CSV cell. No class is an empty one.
pub(crate) fn class_cell(schema: &Schema, class: Option<usize>) -> Cow<'_, str> {
    class.and_then(|class| schema.classes().get(class)).map_or("".into(), |name| csv_cell(name))
}

pub(crate) struct PredictionFile<'a> {
    path: &'a Path,
    out: BufWriter<Box<dyn Write>>,
    row: u64,
}

impl<'a> PredictionFile<'a> {
    /// The first learner's column is `prediction`, and each further one is named after its learner.
    pub(crate) fn create(path: &'a Path, learners: &[&str], rows_before: u64) -> Result<Self> {
        let mut out = output::create(path)?;
        let others: String =
            learners.iter().skip(1).map(|name| format!(",{}", csv_cell(name))).collect();
        writeln!(out, "row,truth,prediction{others}").with_context(|| cannot_write(path))?;
        Ok(Self { path, out, row: rows_before })
    }

    /// Appends rows, with one list of answers for each learner.
    pub(crate) fn append(
        &mut self,
        schema: &Schema,
        rows: Rows<'_>,
        answers: &[&[Option<usize>]],
    ) -> Result<()> {
        let mut write = || -> io::Result<()> {
            for (place, &truth) in rows.classes().iter().enumerate() {
                self.row += 1;
                write!(self.out, "{},{}", self.row, class_cell(schema, truth))?;
                for classes in answers {
                    write!(self.out, ",{}", class_cell(schema, classes[place]))?;
                }
                writeln!(self.out)?;
            }
            self.out.flush()
        };
        write().with_context(|| cannot_write(self.path))
    }
}

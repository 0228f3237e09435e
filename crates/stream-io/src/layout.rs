//! What a reader made of a file: the part that a model keeps, and the part that a person reads.

use crate::{DateOrder, Decimal, Format, LabelMap, Separator};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What a column is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// A numeric feature.
    Numeric,
    /// A numeric feature: seconds since the start of 1970, or since midnight for a bare time.
    Date,
    /// A nominal feature.
    Nominal,
    /// The label, or one level of it.
    Target,
    /// The row's weight.
    Weight,
    /// Nothing.
    Ignored,
}

impl Role {
    pub(crate) fn is_feature(self) -> bool {
        matches!(self, Self::Numeric | Self::Date | Self::Nominal)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One column of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name. Columns without one are called `column1`, `column2`, ….
    pub name: String,
    /// What it is used for.
    pub role: Role,
    /// Its index among the schema's features.
    pub feature: Option<usize>,
}

/// What a schema does not say about a file, and is needed to read another like it.
///
/// Pass it to [`ReadOptions::continuing`](crate::ReadOptions::continuing).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub(crate) columns: Vec<Column>,
    /// From the top of the hierarchy down.
    pub(crate) targets: Vec<String>,
    pub(crate) named: bool,
    pub(crate) decimal: Decimal,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) missing: Vec<String>,
    pub(crate) label_delimiter: Option<String>,
    pub(crate) label_map: Option<LabelMap>,
}

impl Layout {
    /// The names of the target columns, from the top of the hierarchy down.
    pub fn targets(&self) -> Vec<&str> {
        self.targets.iter().map(String::as_str).collect()
    }
}

/// How the current file is being read, with the warnings and skipped rows of all files so far.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The path or name of the input.
    pub name: String,
    /// Its syntax.
    pub format: Format,
    /// Whether it is compressed.
    pub gzip: bool,
    /// What stands between its cells.
    pub separator: Separator,
    /// Its decimal mark.
    pub decimal: Decimal,
    /// Whether it names its columns.
    pub header: bool,
    /// Lines passed over above the table.
    pub skipped_lines: u64,
    /// Its columns, in order.
    pub columns: Vec<Column>,
    /// Guesses and oddities that the user should know of.
    pub warnings: Vec<String>,
    /// Rows passed over as bad.
    pub skipped_rows: u64,
    /// What was wrong with the first few of them.
    pub skipped_examples: Vec<String>,
}

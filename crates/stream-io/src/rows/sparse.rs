//! ARFF's `{index value, …}` rows, and the `{weight}` that may end any row.

use crate::ReadError;
use crate::error::shown;
use crate::text::cells::{Cells, Dialect, unclosed};

/// Which of the cells belongs to each column.
#[derive(Default)]
pub(super) struct Sparse {
    pub(super) places: Vec<Option<usize>>,
}

impl Sparse {
    /// Reads what follows the `{` of a row.
    pub(super) fn split(
        &mut self,
        row: &[u8],
        columns: usize,
        cells: &mut Cells,
    ) -> Result<(), ReadError> {
        let fault = |cause: &str| Err(ReadError::bad_row(cause));
        let Some(mut rest) = row.strip_suffix(b"}") else {
            return fault("the sparse row has no closing `}`");
        };
        cells.clear();
        self.places.clear();
        self.places.resize(columns, None);
        while let start @ [_, ..] = rest.trim_ascii_start() {
            let (index, value) =
                start.split_at(start.iter().take_while(|b| !b.is_ascii_whitespace()).count());
            let index = String::from_utf8_lossy(index);
            let Some(place) = index.parse().ok().and_then(|at: usize| self.places.get_mut(at))
            else {
                return fault(&format!(
                    "{} is not an index from 0 to {}",
                    shown(&index),
                    columns - 1
                ));
            };
            if place.replace(cells.len()).is_some() {
                return fault(&format!("the index {index} occurs twice"));
            }
            rest = match cells.cell(value, Dialect::ARFF)?.trim_ascii_start() {
                _ if cells.is_open() => return Err(unclosed()),
                [] => &[],
                [b',', after @ ..] => after,
                _ => return fault(&format!("a comma must follow the value at index {index}")),
            };
            if cells.used() < cells.len() {
                return fault(&format!("the index {index} has no value"));
            }
        }
        Ok(())
    }
}

/// A row without its final `, {weight}`, and that weight.
pub(super) fn split_weight(row: &[u8]) -> (&[u8], Option<f64>) {
    let parts = || {
        let open = row.strip_suffix(b"}")?.iter().rposition(|&byte| byte == b'{')?;
        let weight = str::from_utf8(&row[open + 1..row.len() - 1]).ok()?.trim().parse().ok()?;
        Some((row[..open].trim_ascii_end().strip_suffix(b",")?.trim_ascii_end(), Some(weight)))
    };
    parts().unwrap_or((row, None))
}

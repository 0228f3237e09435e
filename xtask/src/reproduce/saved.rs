//! Finished cells, kept so that an interrupted run resumes.

use crate::files::{sha256, write_whole};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCell {
    origin: String,
    /// The datasets that it read.
    pub datasets: Vec<String>,
    pub result: Vec<u8>,
}

/// A directory with one file for each cell.
pub(super) struct SavedCells {
    pub directory: PathBuf,
    /// Identifies the program and the data. A cell of another origin is computed afresh.
    pub origin: String,
    /// Whether to take cells of any origin.
    pub reuse: bool,
}

impl SavedCells {
    fn path(&self, key: &str) -> PathBuf {
        self.directory.join(&sha256(key.as_bytes())[..32])
    }

    pub(super) fn get(&self, key: &str) -> Option<SavedCell> {
        let format = bincode::config::standard().with_limit::<{ 1 << 30 }>();
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (cell, _): (SavedCell, _) = bincode::serde::decode_from_slice(&bytes, format).ok()?;
        (self.reuse || cell.origin == self.origin).then_some(cell)
    }

    pub(super) fn put(&self, key: &str, datasets: Vec<String>, result: Vec<u8>) -> Result<()> {
        let cell = SavedCell { origin: self.origin.clone(), datasets, result };
        let bytes = bincode::serde::encode_to_vec(cell, bincode::config::standard())?;
        write_whole(&self.path(key), bytes)
    }
}

//! Reads a dataset's files as the manifest says, and counts what they hold.

use super::manifest::{Entry, Manifest, Reading};
use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;
use std::io::Read;
use std::path::{Path, PathBuf};
use stream_core::Dataset;

/// The content of a file, unpacked if its name ends in `.gz`.
pub(super) fn content(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        match path.extension().is_some_and(|extension| extension == "gz") {
            true => MultiGzDecoder::new(file).read_to_end(&mut bytes)?,
            false => file.read_to_end(&mut bytes)?,
        };
        std::io::Result::Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The files one after another, each ending its last line.
pub(super) fn text(paths: &[PathBuf]) -> Result<String> {
    let mut all = String::new();
    for path in paths {
        all += &String::from_utf8_lossy(&content(path)?);
        if !all.ends_with('\n') {
            all.push('\n');
        }
    }
    Ok(all)
}

pub(super) fn dataset(_: &Manifest, entry: &Entry, _: &Reading, _: &[PathBuf]) -> Result<Dataset> {
    anyhow::bail!("this build has no reader for {}", entry.name)
}

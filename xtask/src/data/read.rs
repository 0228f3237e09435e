//! Reads a dataset's files as the manifest says, and counts what they hold.

use super::manifest::{Dialect, Entry, Manifest, Reading};
use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use std::collections::BTreeSet;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use stream_core::{Dataset, Stream};
use stream_io::ReadOptions;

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

/// Reads the files and checks the counts of rows, features and classes against the entry's.
pub(super) fn dataset(
    manifest: &Manifest,
    entry: &Entry,
    reading: &Reading,
    paths: &[PathBuf],
) -> Result<Dataset> {
    let options = options(manifest, reading)?;
    let reader = match reading.dialect {
        None => options.open_all(paths)?,
        Some(dialect) => {
            options.from_reader(&entry.name, Cursor::new(to_csv(dialect, &text(paths)?)))?
        }
    };
    let data = Dataset::collect(reader.take(reading.limit.unwrap_or(u64::MAX)))?;
    let classes: BTreeSet<_> = data.rows().classes().iter().flatten().collect();
    let found = (data.rows().len(), data.rows().width(), classes.len());
    let expected = (entry.rows, entry.features, entry.classes);
    ensure!(found == expected, "rows, features and classes number {found:?}, not {expected:?}");
    Ok(data)
}

fn options(manifest: &Manifest, reading: &Reading) -> Result<ReadOptions> {
    let mut options = reading.ignore.iter().fold(ReadOptions::new(), ReadOptions::ignore);
    for column in reading.nominal.iter().flat_map(|&(first, last)| first..=last) {
        options = options.nominal(column.to_string());
    }
    if let Some(header) = reading.header {
        options = options.header(header);
    }
    if let Some(target) = &reading.target {
        options = options.target(target);
    }
    if let Some(delimiter) = &reading.label_delimiter {
        options = options.label_delimiter(delimiter);
    }
    if let Some(name) = &reading.labels {
        let map = manifest.labels.get(name).with_context(|| format!("no [labels.{name}]"))?;
        options = options.label_map(map.clone().into_iter().collect());
    }
    Ok(options)
}

/// Plain CSV without a header.
fn to_csv(dialect: Dialect, text: &str) -> String {
    let line = |(number, line): (usize, &str)| match dialect {
        Dialect::IndexValue => {
            let mut cells = line.split_whitespace();
            let label = cells.next()?.split(';').next();
            let values = cells.map(|cell| cell.split_once(':').map_or(cell, |(_, value)| value));
            Some(values.chain(label).collect::<Vec<_>>().join(","))
        }
        Dialect::C45 => (!line.starts_with('|')).then(|| line.trim_end_matches('.').to_owned()),
        Dialect::RowNames => Some(line.split_once(',').filter(|_| number > 0)?.1.to_owned()),
    };
    text.lines().map(str::trim).enumerate().filter_map(line).map(|line| line + "\n").collect()
}

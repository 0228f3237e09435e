//! Where results and messages go.

use anyhow::{Context, Result, bail};
use indicatif::HumanCount;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes a line to standard error. Unlike `eprintln!`, it survives a closed one.
pub(crate) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub(crate) fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Writes to standard output. Unlike `print!`, it survives a closed one.
pub(crate) fn show(text: impl Display) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, "{text}")?;
    out.flush()
}

pub(crate) fn show_line(text: impl Display) -> io::Result<()> {
    show(format_args!("{text}\n"))
}

/// Whether the reader of our output has gone, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// An error and its causes, leaving out a cause that the message before it already quotes.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| {
        if text.contains(&cause) { text } else { format!("{text}: {cause}") }
    })
}

/// `1 row`, `12,000 rows`.
pub(crate) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count), if count == 1 { one } else { many })
}

/// The place of a learner's error in a block of rows, which follows `before` others.
pub(crate) fn among(learner: &str, before: u64, rows: usize) -> String {
    format!("learner `{learner}`, in rows {} to {}", before + 1, before + rows as u64)
}

/// Refuses, before any work is done, a path that cannot be written or that is also being read.
pub(crate) fn check_target(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let shown = path.display();
    if let Ok(target) = path.canonicalize() {
        if target.is_dir() {
            bail!("cannot write {shown}: it is a directory");
        }
        if !target.is_file() {
            return Ok(());
        }
        if inputs.iter().any(|input| input.as_ref().canonicalize().is_ok_and(|p| p == target)) {
            bail!("cannot write {shown}: this command also reads it");
        }
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    tempfile::tempfile_in(folder.unwrap_or(Path::new(".")))
        .with_context(|| format!("cannot write {shown}"))?;
    Ok(())
}

/// A new file, or standard output for `-`.
pub(crate) fn create(path: &Path) -> Result<BufWriter<Box<dyn Write>>> {
    if path == Path::new("-") {
        return Ok(BufWriter::new(Box::new(io::stdout())));
    }
    let file = File::create(path).with_context(|| cannot_write(path))?;
    Ok(BufWriter::new(Box::new(file)))
}

pub(crate) fn write_file(path: &Path, text: &str) -> Result<()> {
    let mut file = create(path)?;
    file.write_all(text.as_bytes()).and_then(|()| file.flush()).with_context(|| cannot_write(path))
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

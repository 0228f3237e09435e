//! Places in the checkout, and writing files whole.

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use std::io::Write;
use std::path::{Path, PathBuf};

/// A path within the checkout.
pub(crate) fn in_checkout(path: &str) -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).join(path)
}

/// Writes a file, and any directory above it, so that an interruption never leaves a part of it.
pub(crate) fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = |content: &[u8]| {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let part = path.with_added_extension(format!("{}.part", std::process::id()));
        std::fs::File::create(&part)?.write_all(content)?;
        std::fs::rename(part, path)
    };
    write(content.as_ref()).with_context(|| format!("cannot write {}", path.display()))
}

/// The SHA-256 of `bytes`, in hexadecimal.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

//! Opens an input and turns its bytes into UTF-8.

use super::lines::Lines;
use crate::ReadError;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) type Bytes = Box<dyn Read + Send>;

/// An input that is open but not yet read.
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self, ReadError> {
        if path == Path::new("-") {
            return Ok(Self { name: "standard input".into(), bytes: Box::new(io::stdin()) });
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| ReadError::io(error).in_file(&name))?;
        Ok(Self { name, bytes: Box::new(file) })
    }

    /// The bytes in a regular file. One that does not exist is an error.
    pub(crate) fn size(path: &Path) -> Result<Option<u64>, ReadError> {
        if path == Path::new("-") {
            return Ok(None);
        }
        let fault = |error| ReadError::io(error).in_file(&path.display().to_string());
        let metadata = path.metadata().map_err(fault)?;
        Ok(metadata.is_file().then_some(metadata.len()))
    }
}

/// The lines of `bytes`, and whether they were gzipped. Bytes read are added to `consumed`.
pub(crate) fn lines(bytes: Bytes, consumed: Arc<AtomicU64>) -> Result<(Lines, bool), ReadError> {
    let mut bytes = Counted { bytes, consumed };
    let mut magic = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut magic).map_err(ReadError::io)?;
    let gzip = magic == [0x1f, 0x8b];
    let bytes = Cursor::new(magic).chain(bytes);
    let bytes: Bytes = if gzip { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok((Lines::new(Box::new(text)), gzip))
}

struct Counted {
    bytes: Bytes,
    consumed: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.consumed.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

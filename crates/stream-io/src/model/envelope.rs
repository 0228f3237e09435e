//! The bytes around a model. Integers are little-endian.
//!
//! | Bytes | Field |
//! | --- | --- |
//! | 8 | magic |
//! | 4 | format version |
//! | 1 + n | the learner's kind: its length, then UTF-8 |
//! | 3 × 8 | the length of each section |
//! | | the sections: context, scaler (empty if there is none), learner |
//! | 4 | CRC-32 of all that precedes it |

use super::ModelErrorKind as Fault;
use crate::limits::MODEL_BYTES;
use std::io::Read;

/// The first byte is not ASCII, so no text file starts like this.
const MAGIC: &[u8; 8] = b"\x89FRESHET";
pub(super) const VERSION: u32 = 1;

fn check_size(lengths: [u64; 3]) -> Result<(), Fault> {
    let bytes = lengths.into_iter().fold(0, u64::saturating_add);
    if bytes > MODEL_BYTES as u64 { Err(Fault::TooLarge { bytes }) } else { Ok(()) }
}

pub(super) fn seal(kind: &str, sections: [&[u8]; 3]) -> Result<Vec<u8>, Fault> {
    let lengths = sections.map(|section| section.len() as u64);
    check_size(lengths)?;
    let too_long = |_| Fault::Invalid("the learner's name is longer than 255 bytes".to_owned());
    let kind_length = [u8::try_from(kind.len()).map_err(too_long)?];
    let lengths = lengths.map(u64::to_le_bytes);
    let header =
        [MAGIC, &VERSION.to_le_bytes()[..], &kind_length, kind.as_bytes(), lengths.as_flattened()];
    let mut bytes = [&header[..], &sections].concat().concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// The kind and the sections. Memory follows the bytes that are there, not those that are claimed.
pub(super) fn open(input: &mut dyn Read) -> Result<(String, [Vec<u8>; 3]), Fault> {
    let mut input = Summed { input, sum: crc32fast::Hasher::new() };
    let magic = input.up_to(MAGIC.len() as u64)?;
    if magic.is_empty() || !MAGIC.starts_with(&magic) {
        return Err(Fault::NotAModel);
    }
    match u32::from_le_bytes(input.array()?) {
        VERSION => {}
        0 => return Err(Fault::Corrupt),
        version => return Err(Fault::Newer { version }),
    }
    let [kind_length] = input.array()?;
    let kind = input.exactly(kind_length.into())?;
    let lengths = [input.array()?, input.array()?, input.array()?].map(u64::from_le_bytes);
    check_size(lengths)?;
    let sections =
        [input.exactly(lengths[0])?, input.exactly(lengths[1])?, input.exactly(lengths[2])?];
    let sum = input.sum.clone().finalize();
    if u32::from_le_bytes(input.array()?) != sum || !input.up_to(1)?.is_empty() {
        return Err(Fault::Corrupt);
    }
    Ok((String::from_utf8(kind).map_err(|_| Fault::Corrupt)?, sections))
}

struct Summed<'a> {
    input: &'a mut dyn Read,
    sum: crc32fast::Hasher,
}

impl Summed<'_> {
    fn up_to(&mut self, length: u64) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        self.input.take(length).read_to_end(&mut bytes).map_err(Fault::Io)?;
        self.sum.update(&bytes);
        Ok(bytes)
    }

    fn exactly(&mut self, length: u64) -> Result<Vec<u8>, Fault> {
        Some(self.up_to(length)?)
            .filter(|bytes| bytes.len() as u64 == length)
            .ok_or(Fault::Truncated)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        self.up_to(N as u64)?.try_into().map_err(|_| Fault::Truncated)
    }
}

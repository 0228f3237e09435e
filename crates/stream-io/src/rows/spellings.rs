//! Finds the id of a nominal value or a label from its text.

use crate::error::{listed, shown};
use crate::{ReadError, limits};
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::mem::replace;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// The values of one column.
#[derive(Default)]
pub(super) struct Spellings {
    /// The ids, plus one, of the values `0` to `9`. This spares indicator columns the hashing.
    digits: [u32; 10],
    /// Every spelling that has been read, or declared.
    met: HashMap<Box<[u8]>, u32>,
    /// The first name of each value, by its `identity` and by its `likeness`.
    identical: HashMap<Arc<str>, Arc<str>>,
    alike: HashMap<Arc<str>, Arc<str>>,
    /// The values of an ARFF attribute. No other is accepted.
    declared: Option<Vec<String>>,
    warned_of_joining: bool,
    warned_of_parting: bool,
}

impl Spellings {
    /// For a column that may bring new values beside those `known`.
    pub(super) fn open(known: &[String]) -> Self {
        let mut spellings = Self::default();
        known.iter().for_each(|name| drop(spellings.introduce(name)));
        spellings
    }

    /// For a column that declares its values. `add` gives the id of each, if it is to have one. A
    /// spelling of `missing` gets none, or the quick path would take it for a value.
    pub(super) fn closed(
        declared: Vec<String>,
        missing: &[String],
        mut add: impl FnMut(&str) -> Result<Option<usize>, ReadError>,
    ) -> Result<Self, ReadError> {
        let mut spellings = Self::default();
        for value in &declared {
            check_length(value)?;
            if !missing.contains(value)
                && let Some(id) = add(value)?
            {
                spellings.remember(value, id);
            }
            spellings.introduce(value);
        }
        Ok(Self { declared: Some(declared), ..spellings })
    }

    /// The id of a spelling that has been met.
    #[inline]
    pub(super) fn id(&self, text: &[u8]) -> Option<u32> {
        match *text {
            [digit @ b'0'..=b'9'] => self.digits[usize::from(digit - b'0')].checked_sub(1),
            _ => self.met.get(text).copied(),
        }
    }

    pub(super) fn remember(&mut self, text: &str, id: usize) {
        match *text.as_bytes() {
            [digit @ b'0'..=b'9'] => self.digits[usize::from(digit - b'0')] = id as u32 + 1,
            // Spellings outnumber values, and must not do so without bound.
            _ if self.met.len() > 1000 + 2 * self.identical.len() => {}
            _ => drop(self.met.insert(text.as_bytes().into(), id as u32)),
        }
    }

    /// Refuses text that cannot be a value of this column.
    pub(super) fn check(&self, text: &str) -> Result<(), ReadError> {
        check_length(text)?;
        match &self.declared {
            Some(values)
                if self.id(text.as_bytes()).is_none()
                    && !self.identical.contains_key(identity(text).as_str()) =>
            {
                let (text, values) = (shown(text), listed(values));
                Err(ReadError::bad_row(format!(
                    "{text} is not among the declared values: {values}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The name under which `text` belongs in the schema, and perhaps a warning about it.
    pub(super) fn name(&mut self, text: &str) -> (String, Option<String>) {
        if let Some(name) = self.identical.get(identity(text).as_str()) {
            return (name.to_string(), None);
        }
        let twin = self.alike.get(likeness(text).as_str());
        if let Some(twin) = twin.filter(|twin| same_words(text, twin)) {
            let warning = (!replace(&mut self.warned_of_joining, true)).then(|| {
                let (text, twin) = (shown(text), shown(twin));
                format!("{text} is read as {twin}, which differs from it only in letter case")
            });
            return (twin.to_string(), warning);
        }
        let twin = self.introduce(text).filter(|_| !replace(&mut self.warned_of_parting, true));
        let warning = twin.map(|twin| {
            let (text, twin) = (shown(text), shown(&twin));
            format!(
                "{text} is read as a value apart from {twin}; if they are one, spell them alike"
            )
        });
        (text.to_owned(), warning)
    }

    /// Records a new name, and returns an earlier one that looks like it.
    fn introduce(&mut self, name: &str) -> Option<Arc<str>> {
        // Most names are their own keys, and are then stored once.
        let stored = Arc::<str>::from(name);
        let key = |key: String| if key == name { stored.clone() } else { key.into() };
        self.identical.entry(key(identity(name))).or_insert_with(|| stored.clone());
        match self.alike.entry(key(likeness(name))) {
            Entry::Occupied(earlier) => Some(earlier.get().clone()),
            Entry::Vacant(place) => {
                place.insert(stored);
                None
            }
        }
    }
}

fn check_length(text: &str) -> Result<(), ReadError> {
    if text.len() <= limits::TEXT_BYTES {
        return Ok(());
    }
    let (text, limit) = (shown(text), limits::TEXT_BYTES);
    Err(ReadError::bad_row(format!("{text} is over the limit of {limit} bytes for a value")))
}

/// Equal for spellings that programs swap without being asked: `TRUE` and `true`, `1.0` and `1`,
/// and accents composed or not.
fn identity(text: &str) -> String {
    if ["true", "false", "yes", "no"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return text.to_ascii_lowercase();
    }
    match text.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if whole.parse::<i64>().is_ok() => whole.to_owned(),
        _ if text.is_ascii() => text.to_owned(),
        _ => text.nfc().collect(),
    }
}

/// Whether two texts are the same words as people type them: `north`, `North` or `NORTH`. Codes
/// such as `Aa` and `mW` are not words.
fn same_words(one: &str, other: &str) -> bool {
    let is_typed = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphabetic());
        let is_plain = |word: &str| {
            !word.chars().any(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase)
        };
        words.clone().all(is_plain) && words.any(|word| word.chars().count() >= 3)
    };
    is_typed(one) && is_typed(other) && one.to_lowercase().nfc().eq(other.to_lowercase().nfc())
}

/// Equal for spellings that may be a slip, but may also differ on purpose, like `Aa` and `AA`.
fn likeness(text: &str) -> String {
    text.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

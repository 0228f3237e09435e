//! Model files: a learner and its schema, in a checksummed and versioned envelope.
//!
//! [`save`] and [`load`] are enough for a program that knows its learner's type. [`ModelFile`]
//! gives the kind before the learner is decoded, and the rest of the [`Context`].

mod envelope;
mod error;

use crate::{Layout, limits::MODEL_BYTES, write_atomically};
pub use error::{ModelError, ModelErrorKind};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use stream_core::{Learner, Schema};

/// Saves a learner and its schema. On an error the file is as it was.
pub fn save<L: Learner>(
    path: impl AsRef<Path>,
    learner: &L,
    schema: &Schema,
) -> Result<(), ModelError> {
    ModelFile::new(learner, Context::new(schema.clone()))?.save(path)
}

/// Loads a learner and its schema. A model that was trained behind a scaler is refused, since it
/// would misread raw rows; [`ModelFile`] opens it.
pub fn load<L: Learner>(path: impl AsRef<Path>) -> Result<(L, Schema), ModelError> {
    let file = ModelFile::load(path)?;
    if file.context.scaler.is_some() {
        return Err(file.invalid("it was trained behind a scaler, so open it with `ModelFile`"));
    }
    Ok((file.learner()?, file.context.schema))
}

/// With integers at full width, the decoder's limit counts the very bytes that were written.
fn encoding() -> impl bincode::config::Config {
    bincode::config::standard().with_fixed_int_encoding().with_limit::<MODEL_BYTES>()
}

/// A value in the encoding of model files.
#[derive(Clone, Debug, PartialEq)]
pub struct State(Vec<u8>);

impl State {
    /// Encodes a value.
    pub fn encode(value: &impl Serialize) -> Result<Self, ModelError> {
        bincode::serde::encode_to_vec(value, encoding()).map(Self).map_err(ModelError::invalid)
    }

    /// Decodes the value, which must take up all the bytes.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, ModelError> {
        match bincode::serde::decode_from_slice(&self.0, encoding()) {
            Ok((value, used)) if used == self.0.len() => Ok(value),
            Ok(_) => Err(ModelError::invalid("a state is followed by stray bytes")),
            Err(error) => Err(ModelError::undecodable(error)),
        }
    }
}

/// All that a model file holds beside the learner.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The names of the learner's features, nominal values and classes.
    pub schema: Schema,
    /// How its training file was read.
    pub layout: Option<Layout>,
    /// How many rows it has been given.
    pub rows_seen: u64,
    /// The scaler in front of it.
    pub scaler: Option<State>,
    /// Whatever the application wants to keep.
    pub settings: BTreeMap<String, String>,
}

impl Context {
    /// A schema and nothing else.
    pub fn new(schema: Schema) -> Self {
        Self { schema, layout: None, rows_seen: 0, scaler: None, settings: BTreeMap::new() }
    }
}

/// The first section of a version-1 body.
#[derive(Serialize, Deserialize)]
struct SavedContext {
    schema: Schema,
    layout: Option<Layout>,
    rows_seen: u64,
    settings: BTreeMap<String, String>,
}

/// The contents of a model file, with the learner still encoded.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// All but the learner.
    pub context: Context,
    kind: String,
    learner: State,
    /// Where it was loaded from, for messages.
    path: Option<PathBuf>,
}

impl ModelFile {
    /// Encodes a learner.
    pub fn new<L: Learner>(learner: &L, context: Context) -> Result<Self, ModelError> {
        Ok(Self { context, kind: L::NAME.to_owned(), learner: State::encode(learner)?, path: None })
    }

    /// The learner's [`NAME`](Learner::NAME).
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Decodes the learner, and checks its state and that it fits the schema.
    pub fn learner<L: Learner>(&self) -> Result<L, ModelError> {
        self.check_kind(L::NAME)?;
        let mut learner: L = self.learner.decode().map_err(|e| e.at(self.path.as_deref()))?;
        learner.grow(&self.context.schema).map_err(|error| self.invalid(error))?;
        Ok(learner)
    }

    fn check_kind(&self, wanted: &'static str) -> Result<(), ModelError> {
        if self.kind == wanted {
            return Ok(());
        }
        let kind = ModelErrorKind::OtherLearner { found: self.kind.clone(), wanted };
        Err(ModelError::from(kind).at(self.path.as_deref()))
    }

    /// An error that names this file, for a fault that the caller finds in it.
    pub fn invalid(&self, cause: impl Display) -> ModelError {
        ModelError::invalid(cause).at(self.path.as_deref())
    }

    /// The bytes of the file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        let Context { schema, layout, rows_seen, scaler, settings } = self.context.clone();
        let context = State::encode(&SavedContext { schema, layout, rows_seen, settings })?;
        let scaler = scaler.map(|scaler| scaler.0).unwrap_or_default();
        Ok(envelope::seal(&self.kind, [&context.0, &scaler, &self.learner.0])?)
    }

    /// Opens the bytes of a file.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, ModelError> {
        Self::read(&mut bytes)
    }

    /// Writes the file with [`write_atomically`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ModelError> {
        let write =
            |bytes: Vec<u8>| Ok(write_atomically(&path, &bytes).map_err(ModelErrorKind::Io)?);
        self.to_bytes().and_then(write).map_err(|error| error.at(Some(path.as_ref())))
    }

    /// Opens a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let opened = std::fs::File::open(path).map_err(|error| ModelErrorKind::Io(error).into());
        let file =
            opened.and_then(|mut file| Self::read(&mut file)).map_err(|e| e.at(Some(path)))?;
        Ok(Self { path: Some(path.to_owned()), ..file })
    }

    fn read(input: &mut dyn std::io::Read) -> Result<Self, ModelError> {
        let (kind, [context, scaler, learner]) = envelope::open(input)?;
        let SavedContext { schema, layout, rows_seen, settings } = State(context).decode()?;
        let scaler = (!scaler.is_empty()).then_some(State(scaler));
        let context = Context { schema, layout, rows_seen, scaler, settings };
        Ok(Self { context, kind, learner: State(learner), path: None })
    }
}

//! Parameters that are declared once and can be set in code or from text.
//!
//! [`params!`](crate::params!) declares a builder with its help, defaults, ranges and presets.
//! [`Spec`] reads the `name:key=value,key=value` strings that name learners and generators.

mod macros;
mod spec;
mod value;

pub use spec::Spec;
pub use value::ParamValue;

/// Why a name, key or value was refused. The message says what would be accepted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParamError {
    /// Nothing has this name.
    #[error("unknown {kind} `{name}`; accepted: {}", list_or_none(.accepted))]
    Unknown {
        /// What was looked for, such as `learner` or `parameter`.
        kind: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        accepted: Vec<&'static str>,
    },
    /// A parameter cannot take this value.
    #[error("`{key}` cannot be `{value}`; accepted: {accepted}")]
    Value {
        /// The parameter.
        key: &'static str,
        /// The value given.
        value: String,
        /// What it can take.
        accepted: String,
    },
    /// The text is not of the form `name:key=value,key=value`.
    #[error("{0}; write `name` or `name:key=value,key=value`")]
    Syntax(String),
}

fn list_or_none(names: &[&str]) -> String {
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

impl ParamError {
    /// Refuses a value for a reason that its range cannot express.
    pub fn value(key: &'static str, value: impl ToString, accepted: impl Into<String>) -> Self {
        Self::Value { key, value: value.to_string(), accepted: accepted.into() }
    }

    /// Refuses a name that is not one of `accepted`.
    pub fn unknown(
        kind: &'static str,
        name: &str,
        accepted: impl IntoIterator<Item = &'static str>,
    ) -> Self {
        Self::Unknown { kind, name: name.to_owned(), accepted: accepted.into_iter().collect() }
    }
}

/// One parameter or preset, described for a person.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ParamInfo {
    /// The key of a parameter, or the name of a preset.
    pub key: &'static str,
    /// The value that a parameter has, or the `key=value` pairs that a preset sets.
    pub value: String,
    /// What a parameter can take.
    pub accepted: String,
    /// What it does.
    pub help: String,
}

/// A set of parameters. Implement it with [`params!`](crate::params!).
pub trait Params: Clone + Default + Send + Sync + 'static {
    /// Every parameter, with its present value.
    fn describe(&self) -> Vec<ParamInfo>;

    /// Every preset.
    fn presets() -> Vec<ParamInfo>;

    /// The defaults with the named preset applied.
    fn preset(name: &str) -> Result<Self, ParamError>;

    /// Sets one parameter from text.
    fn set(&mut self, key: &str, value: &str) -> Result<(), ParamError>;

    /// Checks that every parameter is within its range.
    fn check(&self) -> Result<(), ParamError>;

    /// The defaults, then a `preset` wherever it stands among the settings, then the others.
    fn from_settings(settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self, ParamError> {
        let pairs = settings.iter().map(|(key, value)| (key.as_ref(), value.as_ref()));
        let (presets, others): (Vec<_>, Vec<_>) =
            pairs.partition(|(key, _)| same_name(key, "preset"));
        let mut params = match presets.last() {
            Some((_, name)) => Self::preset(name)?,
            None => Self::default(),
        };
        for (key, value) in others {
            params.set(key, value)?;
        }
        params.check()?;
        Ok(params)
    }
}

/// Whether two names differ at most in letter case and in `-` for `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    let fold = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    a.bytes().map(fold).eq(b.bytes().map(fold))
}

#[doc(hidden)]
pub use macros::expansion as __expansion;

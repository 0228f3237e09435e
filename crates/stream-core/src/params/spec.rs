use super::{ParamError, Params, same_name};
use crate::limits;
use std::{fmt, str::FromStr};

/// A learner or generator as text: `name` or `name:key=value,key=value`.
///
/// Parentheses around a value protect its commas, so that one string can hold another.
///
/// ```
/// use stream_core::params::Spec;
///
/// let spec: Spec = "drift:to=(sea:function=2,noise=0.1), at=500".parse()?;
/// assert_eq!(spec.name(), "drift");
/// assert_eq!(spec.get("to"), Some("sea:function=2,noise=0.1"));
/// # Ok::<(), stream_core::ParamError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    settings: Vec<(String, String)>,
}

impl Spec {
    /// A name without settings.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), settings: Vec::new() }
    }

    /// The part before the colon.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The keys and values, in the order written.
    pub fn settings(&self) -> &[(String, String)] {
        &self.settings
    }

    /// The value written for `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|(k, _)| same_name(k, key)).map(|(_, value)| value.as_str())
    }

    /// Sets `key`, in place of any value it had.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.remove(key);
        self.settings.push((key.to_owned(), value.to_string()));
    }

    /// Takes `key` out and returns its value.
    pub fn remove(&mut self, key: &str) -> Option<String> {
        let place = self.settings.iter().position(|(k, _)| same_name(k, key))?;
        Some(self.settings.remove(place).1)
    }

    /// Reads the settings as a set of parameters.
    pub fn params<P: Params>(&self) -> Result<P, ParamError> {
        P::from_settings(&self.settings)
    }
}

impl FromStr for Spec {
    type Err = ParamError;

    fn from_str(text: &str) -> Result<Self, ParamError> {
        if text.len() > limits::SPEC_BYTES {
            return Err(ParamError::Syntax(format!(
                "the text is longer than {} bytes",
                limits::SPEC_BYTES
            )));
        }
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim();
        if name.is_empty() || name.contains(['=', ',', '(', ')']) {
            return Err(ParamError::Syntax(format!("`{text}` does not start with a name")));
        }
        let mut spec = Self { name: name.to_owned(), settings: Vec::new() };
        for setting in split_outside_parentheses(rest)?.into_iter().filter(|part| !part.is_empty())
        {
            let pair = setting.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
            let Some((key, value)) = pair.filter(|(key, _)| !key.is_empty() && !key.contains('('))
            else {
                return Err(ParamError::Syntax(format!("`{setting}` is not a key and a value")));
            };
            if spec.get(key).is_some() {
                return Err(ParamError::Syntax(format!("`{key}` is set twice")));
            }
            spec.settings.push((key.to_owned(), unwrap_parentheses(value).to_owned()));
        }
        Ok(spec)
    }
}

fn split_outside_parentheses(text: &str) -> Result<Vec<&str>, ParamError> {
    let unbalanced = || ParamError::Syntax(format!("the parentheses in `{text}` do not pair up"));
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (place, byte) in text.bytes().enumerate() {
        match byte {
            b'(' if depth == limits::SPEC_DEPTH => {
                return Err(ParamError::Syntax(format!(
                    "parentheses are nested more than {depth} deep"
                )));
            }
            b'(' => depth += 1,
            b')' => depth = depth.checked_sub(1).ok_or_else(unbalanced)?,
            b',' if depth == 0 => {
                parts.push(text[start..place].trim());
                start = place + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    if depth == 0 { Ok(parts) } else { Err(unbalanced()) }
}

/// Strips one pair of parentheses that encloses the whole value.
fn unwrap_parentheses(value: &str) -> &str {
    let inner = value.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inner.filter(|inner| split_outside_parentheses(inner).is_ok()).map_or(value, str::trim)
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (place, (key, value)) in self.settings.iter().enumerate() {
            let lead = if place == 0 { ':' } else { ',' };
            if value.contains(',') || unwrap_parentheses(value) != value {
                write!(f, "{lead}{key}=({value})")?;
            } else {
                write!(f, "{lead}{key}={value}")?;
            }
        }
        Ok(())
    }
}

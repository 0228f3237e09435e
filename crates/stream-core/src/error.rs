use crate::{ParamError, limits};

/// Why a row, a schema or a saved state was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A row has more or fewer values than the schema has features.
    #[error("the row has {found} values, but the schema has {expected} features")]
    Width {
        /// Features in the schema.
        expected: usize,
        /// Values in the row.
        found: usize,
    },
    /// A numeric value is infinite or beyond [`limits::MAGNITUDE`].
    #[error(
        "feature {feature} is {value:e}, but a number must lie within ±{:e}",
        limits::MAGNITUDE
    )]
    Number {
        /// Index of the feature.
        feature: usize,
        /// The value refused.
        value: f64,
    },
    /// A nominal value is not an index that the schema has given out.
    #[error("feature {feature} is {value}, which is not the index of one of its {known} values")]
    Nominal {
        /// Index of the feature.
        feature: usize,
        /// The value refused.
        value: f64,
        /// How many values the feature has.
        known: usize,
    },
    /// A class is not an id that the schema has given out.
    #[error("class {class} is not among the {known} classes of the schema")]
    Class {
        /// The id refused.
        class: usize,
        /// How many classes there are.
        known: usize,
    },
    /// A weight is negative, NaN or beyond [`limits::WEIGHT`].
    #[error("the row's weight is {0}, but it must lie between 0 and {max:e}", max = limits::WEIGHT)]
    Weight(f64),
    /// Something grew past a stated limit.
    #[error("too many {what}: the limit is {limit}")]
    Limit {
        /// What there is too much of, as a plural.
        what: String,
        /// The most that is accepted.
        limit: usize,
    },
    /// A schema change is not an addition, or two schemas do not fit together.
    #[error("{0}")]
    Schema(String),
    /// The method cannot do what was asked, such as learn a third class.
    #[error("{0}")]
    Unsupported(String),
    /// A saved state contradicts itself.
    #[error("invalid saved state: {0}")]
    State(String),
    /// A name, key or value of a parameter is wrong.
    #[error(transparent)]
    Param(#[from] ParamError),
    /// A stream could not be read. Downcast the inner error for the place and cause.
    #[error(transparent)]
    Input(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn check_room(count: usize, limit: usize, what: &str) -> Result<(), Self> {
        if count < limit {
            return Ok(());
        }
        let what = what.to_owned();
        Err(Self::Limit { what, limit })
    }
}

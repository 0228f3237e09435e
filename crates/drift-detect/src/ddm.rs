use serde::{Deserialize, Serialize};
use stream_core::Error;
use stream_core::support::ensure_state;

/// The first input that can give a warning or a drift.
const ARMED: u64 = 30;

/// What [`Ddm`] makes of the errors so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The error rate is near its best.
    Stable,
    /// It is more than two standard errors above its best.
    Warning,
    /// It is more than three above. The detector restarts with the next input.
    Drift,
}

/// The drift detection method: it signals when a model's error rate climbs above its best.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedDdm", into = "SavedDdm")]
pub struct Ddm(SavedDdm);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct SavedDdm {
    min_errors: u64,
    inputs: u64,
    errors: u64,
    /// The rate p and its standard error s when p + s was smallest.
    best: Option<(f64, f64)>,
    drifted: bool,
}

impl Ddm {
    /// The detector as published.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it wait for this many errors before it notes a best rate. At the default of 0, a
    /// faultless start has a standard error of 0, so the first error is a drift.
    #[must_use]
    pub fn min_errors(mut self, errors: u64) -> Self {
        self.0.min_errors = errors;
        self
    }

    /// Takes whether one prediction was wrong.
    pub fn update(&mut self, error: bool) -> Status {
        if self.0.drifted {
            self.reset();
        }
        let state = &mut self.0;
        state.inputs = state.inputs.saturating_add(1);
        state.errors = state.errors.saturating_add(u64::from(error));
        if state.inputs < ARMED - 1 || state.errors < state.min_errors {
            return Status::Stable;
        }
        let rate = state.errors as f64 / state.inputs as f64;
        let spread = (rate * (1.0 - rate) / state.inputs as f64).sqrt();
        let level = rate + spread;
        let (best_rate, best_spread) =
            state.best.filter(|(p, s)| p + s < level).unwrap_or((rate, spread));
        state.best = Some((best_rate, best_spread));
        if level > best_rate + 3.0 * best_spread {
            state.drifted = true;
            Status::Drift
        } else if level > best_rate + 2.0 * best_spread {
            Status::Warning
        } else {
            Status::Stable
        }
    }

    /// Forgets every input, as if the detector were new.
    pub fn reset(&mut self) {
        self.0 = SavedDdm { min_errors: self.0.min_errors, ..SavedDdm::default() };
    }

    /// How many inputs it has taken since it last started.
    pub fn width(&self) -> u64 {
        self.0.inputs
    }

    /// The error rate over those inputs; 0 if there are none.
    pub fn estimate(&self) -> f64 {
        self.0.errors as f64 / self.0.inputs.max(1) as f64
    }
}

impl From<Ddm> for SavedDdm {
    fn from(ddm: Ddm) -> Self {
        ddm.0
    }
}

impl TryFrom<SavedDdm> for Ddm {
    type Error = Error;

    fn try_from(state: SavedDdm) -> Result<Self, Error> {
        ensure_state(state.errors <= state.inputs, "DDM has more errors than inputs")?;
        let is_share = |x: f64| (0.0..=1.0).contains(&x);
        let sound = state.best.is_none_or(|(p, s)| is_share(p) && is_share(s));
        ensure_state(sound, "DDM's best error rate is not between 0 and 1")?;
        Ok(Self(state))
    }
}

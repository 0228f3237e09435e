//! The conditions that rules are made of, in the units of the data.

use serde::Serialize;
use stream_core::Schema;

/// One fuzzy set of a numeric feature, such as *high*.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FuzzySet {
    /// Its place among the feature's sets, from the lowest.
    pub index: usize,
    /// Its name: `low`, `medium` and so on, or `level 3 of 9` where words run out.
    pub label: String,
    /// The values between which membership rises from 0 to 1. The lowest set has none.
    pub rise: Option<[f64; 2]>,
    /// The values between which it falls from 1 to 0. The highest set has none.
    pub fall: Option<[f64; 2]>,
}

impl FuzzySet {
    pub(crate) fn new(peaks: &[f64], index: usize, overlap: f64) -> Self {
        let slope = |lower: usize| {
            let (from, to) = (peaks[lower], *peaks.get(lower + 1)?);
            let flat = (to - from) * (1.0 - overlap) / 2.0;
            Some([from + flat, to - flat])
        };
        let label = match LABELS.get(peaks.len() - 2) {
            Some(labels) => labels[index].to_owned(),
            None => format!("level {} of {}", index + 1, peaks.len()),
        };
        Self { index, label, rise: index.checked_sub(1).and_then(slope), fall: slope(index) }
    }

    /// How far a value belongs to the set, from 0 to 1.
    pub fn membership(&self, value: f64) -> f64 {
        let along = |[from, to]: [f64; 2]| match value {
            _ if value >= to => 1.0,
            _ if value <= from => 0.0,
            _ => (value - from) / (to - from),
        };
        self.rise.map_or(1.0, along) - self.fall.map_or(0.0, along)
    }

    /// Writes a breakpoint with just enough digits to tell it from its neighbours.
    fn show(&self, value: f64) -> String {
        let width =
            self.rise.iter().chain(&self.fall).map(|[from, to]| to - from).fold(0.0, f64::max);
        let step = width.log10().floor() - 2.0;
        if (-9.0..=9.0).contains(&step) && value.abs() < 1e15 {
            let decimals = (-step).max(0.0) as i32;
            let scale = 10_f64.powi(decimals);
            // Adding 0 turns -0 into 0.
            return ((value * scale).round() / scale + 0.0).to_string();
        }
        let digits = (value.abs().log10().floor() - step).clamp(0.0, 16.0) as usize;
        format!("{value:.digits$e}")
    }

    /// Where membership is above 0, in words.
    pub(crate) fn extent(&self) -> String {
        self.interval(
            self.rise.map(|rise| rise[0]),
            self.fall.map(|fall| fall[1]),
            "below",
            "above",
        )
    }

    /// Where membership is 1, in words.
    pub(crate) fn core(&self) -> String {
        self.interval(self.rise.map(|rise| rise[1]), self.fall.map(|fall| fall[0]), "up to", "from")
    }

    fn interval(&self, from: Option<f64>, to: Option<f64>, below: &str, above: &str) -> String {
        match (from.map(|from| self.show(from)), to.map(|to| self.show(to))) {
            (Some(from), Some(to)) if from == to => format!("at {from}"),
            (Some(from), Some(to)) => format!("{from} to {to}"),
            (Some(from), None) => format!("{above} {from}"),
            (None, to) => format!("{below} {}", to.unwrap_or_default()),
        }
    }
}

const LABELS: [&[&str]; 6] = [
    &["low", "high"],
    &["low", "medium", "high"],
    &["very low", "low", "high", "very high"],
    &["very low", "low", "medium", "high", "very high"],
    &["very low", "low", "fairly low", "fairly high", "high", "very high"],
    &["very low", "low", "fairly low", "medium", "fairly high", "high", "very high"],
];

/// What a [`Condition`] asks of its feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Term {
    /// A number belongs to this fuzzy set.
    In(FuzzySet),
    /// A nominal value is this one.
    Is(usize),
    /// A nominal value is none of these.
    NoneOf(Vec<usize>),
}

/// One step on the way to a leaf, such as *Light is high*.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Condition {
    /// The feature's index in the schema.
    pub feature: usize,
    /// What its value must be.
    pub term: Term,
    /// The membership of a missing value: the share of the rows that met the condition when the
    /// split was made.
    pub if_missing: f64,
}

impl Condition {
    /// How far a row meets the condition, from 0 to 1.
    pub fn membership(&self, values: &[f64]) -> f64 {
        let Some(&value) = values.get(self.feature).filter(|value| !value.is_nan()) else {
            return self.if_missing;
        };
        match &self.term {
            Term::In(set) => set.membership(value),
            Term::Is(named) => f64::from(value == *named as f64),
            Term::NoneOf(named) => f64::from(named.iter().all(|&named| value != named as f64)),
        }
    }

    /// The condition in the names of `schema`.
    pub fn describe(&self, schema: &Schema) -> String {
        format!("{} {}", schema.feature_name(self.feature), self.test(schema))
    }

    /// The condition without its feature's name.
    pub(crate) fn test(&self, schema: &Schema) -> String {
        let names = schema.features().get(self.feature).map_or(&[][..], |feature| feature.values());
        let name =
            |value: usize| names.get(value).cloned().unwrap_or_else(|| format!("value {value}"));
        match &self.term {
            Term::In(set) => format!("is {}", set.label),
            Term::Is(value) => format!("is {}", name(*value)),
            Term::NoneOf(named) => {
                let mut others = (0..names.len()).filter(|value| !named.contains(value));
                match (others.next(), others.next()) {
                    (Some(only), None) => format!("is {}", name(only)),
                    _ => {
                        let named: Vec<String> = named.iter().copied().map(name).collect();
                        format!("is not {}", named.join(" or "))
                    }
                }
            }
        }
    }
}

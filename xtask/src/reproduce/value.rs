//! One computed figure, and what it is held against.

use std::fmt;

/// How our figure stands to the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Match,
    Differs,
    Reported,
    NoData,
}

impl Verdict {
    pub(super) const ALL: [Self; 4] = [Self::Match, Self::Differs, Self::Reported, Self::NoData];
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Match => "match",
            Self::Differs => "differs",
            Self::Reported => "reported",
            Self::NoData => "no-data",
        })
    }
}

/// A closed range.
#[derive(Clone, Copy, Debug)]
struct Bounds(f64, f64);

impl Bounds {
    fn around(centre: f64, tolerance: f64) -> Self {
        Self(centre - tolerance, centre + tolerance)
    }

    /// The slack forgives binary rounding, by which 0.55 − 0.5 exceeds 0.05.
    fn hold(self, value: f64) -> bool {
        let slack = 1e-9 * value.abs().max(1e-3);
        value.is_finite() && self.0 - slack <= value && value <= self.1 + slack
    }
}

/// One entry of a [`Comparison`](super::Comparison).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Value {
    ours: Option<f64>,
    /// The ends of the published range, which are equal for a single figure.
    published: Option<Bounds>,
    matching: Option<Bounds>,
    checks: Vec<Bounds>,
    decimals: Option<usize>,
    pub(super) strong: bool,
}

impl Value {
    /// Our figure: `None` if its data is absent, NaN if it is undefined.
    pub fn new(ours: impl Into<Option<f64>>) -> Self {
        Self { ours: ours.into(), ..Self::default() }
    }

    /// Sets the published figure, which ours matches if it is within `tolerance`.
    pub fn paper(mut self, published: impl Into<Option<f64>>, tolerance: f64) -> Self {
        let published = published.into();
        self.matching = published.map(|figure| Bounds::around(figure, tolerance));
        self.quoted(published)
    }

    /// Sets a published range, which ours matches if it lies inside.
    pub fn paper_within(mut self, low: f64, high: f64) -> Self {
        self.published = Some(Bounds(low, high));
        self.matching = self.published;
        self
    }

    /// Shows a published figure that cannot be compared with ours, such as a speed.
    pub fn quoted(mut self, published: impl Into<Option<f64>>) -> Self {
        self.published = published.into().map(|figure| Bounds(figure, figure));
        self
    }

    /// Makes `--check` fail unless ours is within `tolerance` of an independent measurement.
    pub fn check(mut self, measured: impl Into<Option<f64>>, tolerance: f64) -> Self {
        self.checks.extend(measured.into().map(|figure| Bounds::around(figure, tolerance)));
        self
    }

    /// Makes `--check` fail if ours is below `least`.
    pub fn at_least(mut self, least: impl Into<Option<f64>>) -> Self {
        self.checks.extend(least.into().map(|least| Bounds(least, f64::INFINITY)));
        self
    }

    /// Makes `--check` fail if ours is above `most`.
    pub fn at_most(mut self, most: impl Into<Option<f64>>) -> Self {
        self.checks.extend(most.into().map(|most| Bounds(f64::NEG_INFINITY, most)));
        self
    }

    /// Shows this many decimals, whatever the table's own number.
    pub fn decimals(mut self, decimals: usize) -> Self {
        self.decimals = Some(decimals);
        self
    }

    /// Shows ours in bold.
    pub fn strong(mut self) -> Self {
        self.strong = true;
        self
    }

    pub(super) fn verdict(&self) -> Verdict {
        match (self.ours, self.matching) {
            (None, _) => Verdict::NoData,
            (_, None) => Verdict::Reported,
            (Some(ours), Some(bounds)) if bounds.hold(ours) => Verdict::Match,
            _ => Verdict::Differs,
        }
    }

    /// How many checks apply. None does to a figure without data.
    pub(super) fn checks(&self) -> usize {
        self.ours.map_or(0, |_| self.checks.len())
    }

    /// Why `--check` fails on this figure, if it does.
    pub(super) fn failure(&self) -> Option<String> {
        let ours = self.ours?;
        let Bounds(low, high) = *self.checks.iter().find(|bounds| !bounds.hold(ours))?;
        Some(match (low.is_finite(), high.is_finite()) {
            (true, false) => format!("{ours:.4} is below {low:.4}"),
            (false, true) => format!("{ours:.4} is above {high:.4}"),
            _ => format!("{ours:.4} is outside {low:.4} to {high:.4}"),
        })
    }

    pub(super) fn is_published(&self) -> bool {
        self.published.is_some()
    }

    pub(super) fn ours_text(&self, decimals: usize) -> String {
        self.ours.map(|ours| self.format(ours, decimals)).unwrap_or_default()
    }

    pub(super) fn paper_text(&self, decimals: usize) -> String {
        match self.published {
            None => String::new(),
            Some(Bounds(low, high)) if low == high => self.format(low, decimals),
            Some(Bounds(low, high)) => {
                format!("{} to {}", self.format(low, decimals), self.format(high, decimals))
            }
        }
    }

    fn format(&self, figure: f64, decimals: usize) -> String {
        freshet::report::Cell::number(figure, self.decimals.unwrap_or(decimals)).text().to_owned()
    }
}

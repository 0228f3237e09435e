use serde::{Deserialize, Serialize};
use stream_core::support::vec_bytes;

/// Cohen's kappa over fading counts, at a cost per row that does not depend on the classes.
///
/// Instead of fading the counts, each row weighs a little more than the last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FadingKappa {
    /// By class: the weight of the rows that had it, and of those predicted to.
    margins: Vec<[f64; 2]>,
    total: f64,
    right: f64,
    /// The sum over the classes of the product of their margins.
    chance: f64,
}

impl FadingKappa {
    /// Counts a row, so that it makes up `rate` of all the weight.
    #[inline]
    pub(crate) fn add(&mut self, truth: usize, predicted: Option<usize>, rate: f64) {
        let classes = truth.max(predicted.unwrap_or(0)) + 1;
        if classes > self.margins.len() {
            self.margins.resize(classes, [0.0; 2]);
        }
        let step = (self.total * rate).max(1.0);
        self.total += step;
        self.chance += step * self.margins[truth][1];
        self.margins[truth][0] += step;
        if let Some(predicted) = predicted {
            self.right += step * f64::from(predicted == truth);
            self.chance += step * self.margins[predicted][0];
            self.margins[predicted][1] += step;
        }
        if self.total > 1e30 {
            self.shrink(1e-20);
        }
    }

    #[cold]
    fn shrink(&mut self, factor: f64) {
        let shrunk = |count: f64| if count > 1e-30 { count * factor } else { 0.0 };
        self.margins.iter_mut().for_each(|pair| *pair = pair.map(shrunk));
        (self.total, self.right) = (shrunk(self.total), shrunk(self.right));
        self.chance = self.margins.iter().map(|[truth, predicted]| truth * predicted).sum();
    }

    /// Kappa, a little towards 0, so that it is defined while all rows have one class.
    #[inline]
    pub(crate) fn value(&self) -> f64 {
        let all = self.total * self.total;
        ((self.right * self.total - self.chance) / (all * 1.001 - self.chance).max(1.0))
            .clamp(-1.0, 1.0)
    }

    /// The share of the rows that had each class, times `factor`.
    #[inline]
    pub(crate) fn shares(&self, factor: f64) -> impl Iterator<Item = f64> {
        let scale = factor / self.total.max(1.0);
        self.margins.iter().map(move |pair| pair[0] * scale).chain(std::iter::repeat(0.0))
    }

    pub(crate) fn clear(&mut self) {
        self.margins.clear();
        (self.total, self.right, self.chance) = (0.0, 0.0, 0.0);
    }

    pub(crate) fn is_sound(&self) -> bool {
        let counts = self.margins.as_flattened().iter().chain([&self.total, &self.right]);
        counts.into_iter().all(|count| (0.0..=1e31).contains(count))
            && (0.0..=1e62).contains(&self.chance)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.margins)
    }
}

/// The place of the largest score, the first on ties. NaN never wins over a number; `None` means
/// that there are no scores.
#[inline]
pub fn argmax(scores: &[f64]) -> Option<usize> {
    let (mut best, mut highest) = (0, f64::NEG_INFINITY);
    for (place, &score) in scores.iter().enumerate() {
        if score > highest {
            (best, highest) = (place, score);
        }
    }
    (!scores.is_empty()).then_some(best)
}

/// Scales votes to sum to 1. If their sum is not positive and finite, it leaves them and returns
/// `false`.
#[inline]
pub fn normalise(votes: &mut [f64]) -> bool {
    let total: f64 = votes.iter().sum();
    let usable = total > 0.0 && total.is_finite();
    if usable {
        votes.iter_mut().for_each(|vote| *vote /= total);
    }
    usable
}

/// Turns log scores into probabilities; NaN counts as −∞. If the largest is not finite, it leaves
/// them and returns `false`.
#[inline]
pub fn softmax(scores: &mut [f64]) -> bool {
    let highest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if !highest.is_finite() {
        return false;
    }
    for score in scores.iter_mut() {
        *score = if score.is_nan() { 0.0 } else { (*score - highest).exp() };
    }
    normalise(scores)
}

use super::normal::{range_quantile, upper_quantile};
use super::{StatsError, Test, check_count, check_paired, check_value, ranks_and_ties};
use statrs::function::{beta::checked_beta_reg, gamma::checked_gamma_ur};

/// Which end of a measure is the good one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Better {
    /// As for accuracy.
    Higher,
    /// As for time or log-loss.
    Lower,
}

/// The result of [`friedman`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Friedman {
    /// Each learner's mean rank; 1 is the best.
    pub mean_ranks: Vec<f64>,
    /// Friedman's χ², corrected for ties.
    pub chi_square: Test,
    /// Iman and Davenport's F, which is less conservative. It is infinite if every stream ranks
    /// the learners alike.
    pub iman_davenport: Test,
}

/// Friedman's test that several learners rank alike. `table` has a row for each stream and a column
/// for each learner.
pub fn friedman(table: &[impl AsRef<[f64]>], better: Better) -> Result<Friedman, StatsError> {
    check_count(table.len(), 2, "streams")?;
    let first = table[0].as_ref();
    check_count(first.len(), 2, "learners")?;
    let (n, k) = (table.len() as f64, first.len() as f64);
    let (mut sums, mut ties) = (vec![0.0; first.len()], 0.0);
    for row in table {
        check_paired(first, row.as_ref())?;
        let (ranks, tied) = ranks_and_ties(row.as_ref());
        ties += tied;
        for (sum, rank) in sums.iter_mut().zip(ranks) {
            *sum += if better == Better::Higher { k + 1.0 - rank } else { rank };
        }
    }
    let spread: f64 = sums.iter().map(|sum| (sum - n * (k + 1.0) / 2.0).powi(2)).sum();
    let untied = n * (k * k * k - k) - ties;
    // Kendall's W. Both terms are exact, so full agreement gives exactly 1.
    let concordance = if untied > 0.0 { 12.0 * spread / (n * untied) } else { 0.0 };
    let (chi_square, freedom) = (n * (k - 1.0) * concordance, k - 1.0);
    Ok(Friedman {
        mean_ranks: sums.iter().map(|sum| sum / n).collect(),
        chi_square: Test {
            statistic: chi_square,
            p_value: checked_gamma_ur(freedom / 2.0, chi_square / 2.0).unwrap_or(1.0),
        },
        iman_davenport: Test {
            statistic: (n - 1.0) * concordance / (1.0 - concordance),
            p_value: checked_beta_reg(freedom * (n - 1.0) / 2.0, freedom / 2.0, 1.0 - concordance)
                .unwrap_or(0.0),
        },
    })
}

/// The standard error of a difference between two mean ranks.
fn rank_error(learners: usize, streams: usize, alpha: f64) -> Result<f64, StatsError> {
    check_count(learners, 2, "learners")?;
    check_count(streams, 1, "stream")?;
    check_value((1e-6..1.0).contains(&alpha), "alpha", alpha, "at least 1e-6 and below 1")?;
    let k = learners as f64;
    Ok((k * (k + 1.0) / (6.0 * streams as f64)).sqrt())
}

/// The critical difference in mean rank for comparing one learner with each of the others, at the
/// two-sided level `alpha`.
pub fn bonferroni_dunn(learners: usize, streams: usize, alpha: f64) -> Result<f64, StatsError> {
    let error = rank_error(learners, streams, alpha)?;
    Ok(error * upper_quantile(alpha / (2.0 * (learners - 1) as f64)))
}

/// The critical difference in mean rank for comparing every pair of learners, at level `alpha`.
pub fn nemenyi(learners: usize, streams: usize, alpha: f64) -> Result<f64, StatsError> {
    let error = rank_error(learners, streams, alpha)?;
    Ok(error * range_quantile(learners, alpha) / std::f64::consts::SQRT_2)
}

/// Holm's correction for multiple tests: the adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>, StatsError> {
    for &p in p_values {
        check_value((0.0..=1.0).contains(&p), "a p-value", p, "from 0 to 1")?;
    }
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (vec![0.0; p_values.len()], 0.0_f64);
    for (smaller, &place) in order.iter().enumerate() {
        highest = highest.max(p_values[place] * (p_values.len() - smaller) as f64);
        adjusted[place] = highest.min(1.0);
    }
    Ok(adjusted)
}

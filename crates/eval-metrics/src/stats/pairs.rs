use super::normal::tail;
use super::{
    StatsError, Test, check_count, check_finite, check_paired, check_value, ranks_and_ties,
};

/// What a test of two samples looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alternative {
    /// A difference either way.
    TwoSided,
    /// That the first sample is the higher.
    Greater,
    /// That the first sample is the lower.
    Less,
}

impl Alternative {
    fn p_value(self, z: f64) -> f64 {
        match self {
            Self::TwoSided => (2.0 * tail(z.abs())).min(1.0),
            Self::Greater => tail(z),
            Self::Less => tail(-z),
        }
    }
}

/// Wilcoxon's signed-rank test of paired samples. The statistic is W⁺, the sum of the ranks of the
/// pairs in which `a` is higher.
///
/// Equal pairs are dropped; if all are, p is 1. It uses the normal approximation, with a correction
/// for ties and none for continuity, which is rough below about ten pairs.
pub fn wilcoxon_signed_rank(
    a: &[f64],
    b: &[f64],
    alternative: Alternative,
) -> Result<Test, StatsError> {
    check_paired(a, b)?;
    check_count(a.len(), 1, "pair")?;
    let differences: Vec<_> = a.iter().zip(b).map(|(a, b)| a - b).filter(|&d| d != 0.0).collect();
    if differences.is_empty() {
        return Ok(Test { statistic: 0.0, p_value: 1.0 });
    }
    let (ranks, ties) = ranks_and_ties(&differences.iter().map(|d| d.abs()).collect::<Vec<_>>());
    let positive = ranks.iter().zip(&differences).filter(|&(_, &d)| d > 0.0);
    let statistic = positive.fold(0.0, |sum, (rank, _)| sum + rank);
    let n = differences.len() as f64;
    let variance = n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - ties / 48.0;
    let z = (statistic - n * (n + 1.0) / 4.0) / variance.sqrt();
    Ok(Test { statistic, p_value: alternative.p_value(z) })
}

/// Wilcoxon's rank-sum test of independent samples. The statistic is z, positive when `a` ranks
/// higher.
///
/// It uses mid-ranks and the normal approximation, with no correction for ties or continuity.
pub fn rank_sum(a: &[f64], b: &[f64], alternative: Alternative) -> Result<Test, StatsError> {
    check_count(a.len().min(b.len()), 1, "value in each sample")?;
    let pooled = [a, b].concat();
    check_finite(&pooled)?;
    let sum: f64 = ranks_and_ties(&pooled).0[..a.len()].iter().sum();
    let (m, n) = (a.len() as f64, b.len() as f64);
    let z = (sum - m * (m + n + 1.0) / 2.0) / (m * n * (m + n + 1.0) / 12.0).sqrt();
    Ok(Test { statistic: z, p_value: alternative.p_value(z) })
}

/// How often one learner beat another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WinTieLoss {
    /// Pairs in which the first was higher by more than the margin.
    pub wins: usize,
    /// Pairs within the margin.
    pub ties: usize,
    /// Pairs in which the first was lower by more than the margin.
    pub losses: usize,
}

/// Counts the pairs in which `a` is above, within `margin` of, and below `b`. A difference that
/// exceeds the margin only by rounding, as 0.55 − 0.5 does 0.05, is a tie.
pub fn win_tie_loss(a: &[f64], b: &[f64], margin: f64) -> Result<WinTieLoss, StatsError> {
    check_paired(a, b)?;
    check_value(margin >= 0.0, "the margin", margin, "at least 0")?;
    let mut counts = WinTieLoss::default();
    for (a, b) in a.iter().zip(b) {
        let rounding = 2.0 * f64::EPSILON * a.abs().max(b.abs());
        match a - b {
            lead if lead.abs() <= margin + rounding => counts.ties += 1,
            lead if lead > 0.0 => counts.wins += 1,
            _ => counts.losses += 1,
        }
    }
    Ok(counts)
}

use crate::{cases, near, oracle};
use eval_metrics::stats::Alternative::{Greater, Less, TwoSided};
use eval_metrics::stats::*;
use proptest::{collection::vec, prelude::*};
use serde::Deserialize;

#[track_caller]
fn agrees(test: Test, [statistic, p_value]: [f64; 2], what: &str) {
    near(test.statistic, statistic, 1e-7, what);
    near(test.p_value, p_value, 1e-5 * p_value, what);
}

#[test]
fn tests_of_two_samples_are_scipys() {
    #[derive(Deserialize)]
    struct Case {
        a: Vec<f64>,
        b: Vec<f64>,
        ranks: Vec<f64>,
        signed_rank: [[f64; 2]; 3],
        rank_sum: [[f64; 2]; 3],
    }
    for case in oracle::<Case>("pairs") {
        let (a, b) = (&case.a, &case.b);
        assert_eq!(ranks(a).unwrap(), case.ranks);
        for (place, side) in [TwoSided, Greater, Less].into_iter().enumerate() {
            agrees(
                wilcoxon_signed_rank(a, b, side).unwrap(),
                case.signed_rank[place],
                "signed rank",
            );
            agrees(rank_sum(a, b, side).unwrap(), case.rank_sum[place], "rank sum");
        }
    }
}

#[test]
fn friedman_and_the_critical_differences_are_scipys() {
    #[derive(Deserialize)]
    struct Case {
        table: Vec<Vec<f64>>,
        mean_ranks: Vec<f64>,
        chi_square: [f64; 2],
        iman_davenport: [f64; 2],
        bonferroni_dunn: f64,
        nemenyi: f64,
    }
    for case in oracle::<Case>("friedman") {
        let (streams, learners) = (case.table.len(), case.mean_ranks.len());
        let [high, low] =
            [Better::Higher, Better::Lower].map(|b| friedman(&case.table, b).unwrap());
        for (place, &rank) in case.mean_ranks.iter().enumerate() {
            near(high.mean_ranks[place], rank, 1e-12, "rank");
            near(low.mean_ranks[place], learners as f64 + 1.0 - rank, 1e-12, "reversed rank");
        }
        agrees(high.chi_square, case.chi_square, "chi square");
        agrees(high.iman_davenport, case.iman_davenport, "Iman-Davenport");
        near(bonferroni_dunn(learners, streams, 0.05).ok(), case.bonferroni_dunn, 1e-7, "Dunn");
        near(nemenyi(learners, streams, 0.05).ok(), case.nemenyi, 1e-6, "Nemenyi");
    }
}

#[test]
fn shapiro_wilk_is_scipys_at_any_scale() {
    #[derive(Deserialize)]
    struct Case {
        values: Vec<f64>,
        test: [f64; 2],
    }
    for case in oracle::<Case>("shapiro") {
        for scale in [1.0, -1e300, 1e-300] {
            let values: Vec<_> = case.values.iter().map(|x| x * scale).collect();
            agrees(shapiro_wilk(&values).unwrap(), case.test, "Shapiro-Wilk");
        }
    }
}

/// Tieppo, Barddal and Nievola, BRACIS 2021, report p = 0.2209, 0.0005 and 0.0009 on 14 streams,
/// where their tables give W⁺ = 72, 105 and 102.
#[test]
fn signed_ranks_give_the_published_p_values() {
    for (losses, side, sum, published) in [
        (&[6, 13, 14][..], TwoSided, 72.0, 0.2209),
        (&[], Greater, 105.0, 0.0005),
        (&[3], Greater, 102.0, 0.0009),
    ] {
        let signed = |rank| f64::from(if losses.contains(&rank) { -rank } else { rank });
        let leads: Vec<_> = (1..=14).map(signed).collect();
        let test = wilcoxon_signed_rank(&leads, &[0.0; 14], side).unwrap();
        assert_eq!(test.statistic, sum);
        near(test.p_value, published, 5e-5, "p");
    }
}

#[test]
fn holm_steps_down_and_a_margin_makes_ties() {
    let adjusted = holm(&[0.04, 0.01, 0.6, 0.03, 0.005, 0.7]).unwrap();
    for (found, expected) in adjusted.into_iter().zip([0.12, 0.05, 1.0, 0.12, 0.03, 1.0]) {
        near(found, expected, 1e-12, "Holm");
    }
    let counts = win_tie_loss(&[0.55, 0.56, 0.45, 0.1, 0.9], &[0.5; 5], 0.05).unwrap();
    assert_eq!((counts.wins, counts.ties, counts.losses), (2, 2, 1));
}

#[test]
fn degenerate_samples_get_an_answer_or_a_reason() {
    assert_eq!(wilcoxon_signed_rank(&[1.0; 5], &[1.0; 5], TwoSided).unwrap().p_value, 1.0);
    let tied = friedman(&[[1.0; 3]; 4], Better::Higher).unwrap();
    assert_eq!((tied.chi_square.p_value, tied.iman_davenport.p_value), (1.0, 1.0));
    let unanimous = friedman(&[[1.0, 2.0, 3.0]; 4], Better::Higher).unwrap().iman_davenport;
    assert_eq!((unanimous.statistic, unanimous.p_value), (f64::INFINITY, 0.0));
    for (error, expected) in [
        (wilcoxon_signed_rank(&[1.0], &[], Less).err(), "have 1 and 0 values"),
        (rank_sum(&[f64::NAN], &[1.0], Less).err(), "must be finite"),
        (friedman(&[[1.0, 2.0]], Better::Lower).err(), "at least 2 streams"),
        (friedman(&[vec![1.0, 2.0], vec![1.0]], Better::Lower).err(), "equally long"),
        (nemenyi(3, 5, 0.0).err(), "alpha is 0"),
        (bonferroni_dunn(1, 5, 0.05).err(), "at least 2 learners"),
        (holm(&[1.5]).err(), "from 0 to 1"),
        (win_tie_loss(&[], &[], f64::NAN).err(), "the margin"),
        (shapiro_wilk(&[2.0; 9]).err(), "all the values are equal"),
    ] {
        let message = error.unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn swapping_the_samples_swaps_the_sides(pairs in vec((-4..4, -4..4), 1..30)) {
        let (a, b): (Vec<_>, Vec<_>) = pairs.iter().map(|&(a, b)| (f64::from(a), f64::from(b))).unzip();
        for test in [wilcoxon_signed_rank, rank_sum] {
            near(test(&a, &b, Greater)?.p_value, test(&b, &a, Less)?.p_value, 1e-12, "p");
        }
        let (ours, theirs) = (win_tie_loss(&a, &b, 1.0)?, win_tie_loss(&b, &a, 1.0)?);
        prop_assert_eq!((ours.wins, ours.ties + ours.losses), (theirs.losses, a.len() - ours.wins));
    }

    #[test]
    fn any_finite_numbers_give_a_probability(values in vec(any::<f64>(), 6..24)) {
        let (a, b) = (&values[..values.len() / 2], &values[values.len().div_ceil(2)..]);
        let ranking = friedman(&[a, b], Better::Higher)?;
        let pairs = [wilcoxon_signed_rank(a, b, TwoSided)?, rank_sum(a, b, Less)?];
        let several = [ranking.chi_square, ranking.iman_davenport];
        for test in pairs.into_iter().chain(several).chain(shapiro_wilk(&values)) {
            prop_assert!((0.0..=1.0).contains(&test.p_value), "{test:?}");
        }
    }
}

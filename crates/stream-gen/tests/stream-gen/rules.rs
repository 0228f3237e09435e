//! Each generator's rows against its definition, which is written out here a second time.

use crate::{centre, distance, mean, near, rate, sample, share};
use std::collections::HashMap;
use std::f64::consts::PI;
use stream_core::Rows;

fn agreement(spec: &str, class: impl Fn(&[f64]) -> bool) -> f64 {
    rate(sample(spec, 20_000).rows(), |x, label| usize::from(class(x)) == label)
}

#[test]
fn sea_sine_mixed_and_stagger_follow_their_rules() {
    for (function, limit) in [(1, 8.0), (2, 9.0), (3, 7.0), (4, 9.5)] {
        let rule = |x: &[f64]| x[0] + x[1] > limit;
        assert_eq!(agreement(&format!("sea:function={function},noise=0"), rule), 1.0);
        near(agreement(&format!("sea:function={function}"), rule), 0.9, 0.01, "noise");
    }
    let under = |x: f64, y: f64| y < 0.5 + 0.3 * (3.0 * PI * x).sin();
    assert_eq!(agreement("sine", |x| x[1] >= x[0].sin()), 1.0);
    assert_eq!(
        agreement("sine:function=2,irrelevant=no", |x| x.len() == 2 && x[1] < x[0].sin()),
        1.0
    );
    assert_eq!(agreement("sine:function=3", |x| !under(x[0], x[1])), 1.0);
    assert_eq!(agreement("sine:function=4", |x| under(x[0], x[1])), 1.0);
    let votes = |x: &[f64]| x[0] + x[1] + f64::from(under(x[2], x[3]));
    assert_eq!(agreement("mixed", |x| votes(x) < 2.0), 1.0);
    assert_eq!(agreement("mixed:function=2", |x| votes(x) >= 2.0), 1.0);
    assert_eq!(agreement("stagger", |x| x[..2] == [0.0, 0.0]), 1.0);
    assert_eq!(agreement("stagger:function=2", |x| x[1] == 2.0 || x[2] == 0.0), 1.0);
    assert_eq!(agreement("stagger:function=3", |x| x[0] > 0.0), 1.0);
}

#[test]
fn balanced_classes_alternate() {
    for spec in ["sea:noise=0,", "agrawal:function=10,", "mixed:", "sine:", "stagger:"] {
        let data = sample(&format!("{spec}balance=true"), 200);
        assert_eq!(data.rows().classes(), [Some(1), Some(0)].repeat(100), "{spec}");
    }
}

fn agrawal_group_a(function: usize, x: &[f64]) -> bool {
    let (salary, pay, level, loan) = (x[0] / 1e3, (x[0] + x[1]) / 1e3, x[3], x[8] / 1e3);
    let by_age = |value: f64, [young, middle, old]: [(i32, i32); 3]| {
        let (low, high) = if x[2] < 40.0 {
            young
        } else if x[2] < 60.0 {
            middle
        } else {
            old
        };
        (f64::from(low)..=f64::from(high)).contains(&value)
    };
    let paid = |value| by_age(value, [(50, 100), (75, 125), (25, 75)]);
    let schooled = by_age(level, [(0, 1), (1, 3), (2, 4)]);
    let income = pay * 2.0 / 3.0;
    match function {
        1 => x[2] < 40.0 || x[2] >= 60.0,
        2 => paid(salary),
        3 => schooled,
        4 if schooled => by_age(salary, [(25, 75), (50, 100), (50, 100)]),
        4 => paid(salary),
        5 if paid(salary) => by_age(loan, [(100, 300), (200, 400), (300, 500)]),
        5 => by_age(loan, [(200, 400), (300, 500), (100, 300)]),
        6 => paid(pay),
        7 => income - loan / 5.0 > 20.0,
        8 => income - 5.0 * level > 20.0,
        9 => income - 5.0 * level - loan / 5.0 > 10.0,
        _ => income - 5.0 * level + x[6] / 5e4 * (x[7] - 20.0).max(0.0) > 10.0,
    }
}

#[test]
fn agrawal_is_perturbed_as_much_as_moas() {
    // The percentage of MOA's labels that the rule contradicts once the values are perturbed.
    for (function, moa) in (1..).zip([4.9, 7.5, 2.4, 6.3, 8.2, 7.5, 3.2, 0.6, 3.2, 0.1]) {
        let (spec, rule) =
            (format!("agrawal:function={function}"), |x: &[f64]| !agrawal_group_a(function, x));
        assert_eq!(agreement(&format!("{spec},perturbation=0"), rule), 1.0, "{spec}");
        near(100.0 - 100.0 * agreement(&spec, rule), moa, 0.6, spec);
    }
    let data = sample("agrawal", 20_000);
    near(rate(data.rows(), |x, _| x[6] == 135e3), 0.885, 0.01, "houses at the ceiling");
    assert_eq!(rate(data.rows(), |x, _| x[2].fract() == 0.0 && x[7].fract() == 0.0), 1.0);
}

#[test]
fn asset_offers_are_uniform_over_the_patterns() {
    let functions: [&[&str]; 5] = [
        &["* normal * high *", "brown veryLow * * high"],
        &["* high * veryHigh high"],
        &["* veryLow 0 high *", "red low 30 * *"],
        &["black * 90 * veryLow", "magenta high * * veryLow"],
        &["blue * 60 low normal", "cyan * * low normal"],
    ];
    // The first pattern's share of the matching offers, and their share of all 23,040.
    let sizes = [(360.0, 432.0), (72.0, 72.0), (40.0, 80.0), (64.0, 136.0), (8.0, 80.0)];
    for (function, (patterns, (first, all))) in (1..).zip(functions.iter().zip(sizes)) {
        let data = sample(&format!("asset:function={function},noise=0"), 20_000);
        let fits = |pattern: &str, x: &[f64]| {
            let mut cells = pattern.split(' ').zip(data.schema().features()).zip(x);
            cells.all(|((word, feature), &x)| word == "*" || feature.values()[x as usize] == word)
        };
        let matches = |x: &[f64]| patterns.iter().any(|pattern| fits(pattern, x));
        let of_class = |holds: &dyn Fn(&[f64], usize) -> bool| 2.0 * rate(data.rows(), holds);
        assert_eq!(of_class(&|x, class| class == 0 && matches(x)), 1.0);
        near(of_class(&|x, class| class == 0 && fits(patterns[0], x)), first / all, 0.02, function);
        near(of_class(&|x, class| class == 1 && matches(x)), all / 23_040.0, 0.004, function);
    }
}

#[test]
fn led_shows_the_digits_in_the_stated_columns() {
    let digits = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011";
    for swapped in [0, 3, 7] {
        let data = sample(&format!("led:swapped={swapped}"), 30_000);
        for (digit, segments) in digits.split(' ').enumerate() {
            let mut expected = [0.5; 24];
            for (place, lit) in segments.chars().enumerate() {
                let column = if place < swapped { place + 7 } else { place };
                expected[column] = if lit == '1' { 0.9 } else { 0.1 };
            }
            for (found, expected) in centre(data.rows(), digit).into_iter().zip(expected) {
                near(found, expected, 0.04, digit);
            }
        }
    }
    assert_eq!(sample("led:irrelevant=false,swapped=7", 1).rows().width(), 7);
}

#[test]
fn waveform_blends_its_triangles_in_the_stated_columns() {
    let plain = sample("waveform:irrelevant=true", 15_000);
    let moved = sample("waveform:irrelevant=true,swapped=10,columns=29/13", 15_000);
    for (class, (a, b)) in [(7, 15), (7, 11), (15, 11)].into_iter().enumerate() {
        let height = |peak: i32, j: i32| f64::from((6 - (j - peak).abs()).max(0));
        let mut means: Vec<_> = (1..=40).map(|j| (height(a, j) + height(b, j)) / 2.0).collect();
        near(distance(&centre(plain.rows(), class), &means), 0.0, 0.2, class);
        (12..22).for_each(|column| means.swap(column, column + 16));
        near(distance(&centre(moved.rows(), class), &means), 0.0, 0.2, class);
    }
    near(mean(plain.rows().iter().map(|row| row.values[30].powi(2))), 1.0, 0.04, "variance");
}

/// The direction from the centre of class 0 to that of class 1.
fn axis(rows: Rows<'_>) -> Vec<f64> {
    let (low, high) = (centre(rows, 0), centre(rows, 1));
    low.iter().zip(&high).map(|(a, b)| (b - a) / distance(&low, &high)).collect()
}

#[test]
fn a_hyperplane_halves_the_cube_and_turns_only_if_told() {
    let still = sample("hyperplane:noise=0", 40_000);
    let normal = axis(still.rows().slice(..20_000));
    let side = |x: &[f64]| x.iter().zip(&normal).map(|(x, w)| (x - 0.5) * w).sum::<f64>() > 0.0;
    assert!(rate(still.rows().slice(20_000..), |x, class| usize::from(side(x)) == class) > 0.97);
    near(share(still.rows(), 1), 0.5, 0.01, "share");
    near(agreement("hyperplane:seed=5,concept=1,noise=0.3", side), 0.7, 0.02, "noise");
    assert!(agreement("hyperplane:seed=5,noise=0", side) < 0.95);
    // Without reversals the first weight grows until it alone decides.
    let turning = sample("hyperplane:drifting=1,speed=0.1,reversal=0,noise=0", 4000);
    assert!(rate(turning.rows().slice(2000..), |x, class| usize::from(x[0] > 0.5) == class) > 0.98);
}

#[test]
fn an_rbf_cloud_has_a_normal_radius_and_bounces_at_its_speed() {
    let still = sample("rbf:centroids=1,features=4", 40_000);
    let class = still.rows().classes()[0].unwrap();
    let start = centre(still.rows(), class);
    let moment =
        |power| mean(still.rows().iter().map(|row| distance(row.values, &start).powi(power)));
    near(moment(4) / moment(2).powi(2), 3.0, 0.15, "kurtosis of the radius");

    // The same seed gives the same offsets, so the difference is the path of the centre.
    let moving = sample("rbf:centroids=1,features=4,speed=0.001", 40_000);
    let path: Vec<Vec<f64>> = (moving.rows().iter().zip(still.rows().iter()))
        .map(|(a, b)| (0..4).map(|j| a.values[j] - b.values[j] + start[j]).collect())
        .collect();
    near(mean(path.windows(2).map(|pair| distance(&pair[0], &pair[1]))), 0.001, 1e-5, "speed");
    assert!(path.iter().flatten().all(|x| (-0.02..1.02).contains(x)));
    let none_moving = sample("rbf:centroids=1,features=4,speed=0.001,drifting=0", 40_000);
    assert_eq!(none_moving.rows().values(), still.rows().values());
}

#[test]
fn a_random_tree_is_a_function_of_its_concept_alone() {
    let table = |settings: &str| {
        let spec = format!("random-tree:numeric=0,nominal=3,values=3,classes=4,{settings}");
        let mut table = HashMap::new();
        for row in sample(&spec, 2000).rows().iter() {
            assert_eq!(*table.entry(format!("{:?}", row.values)).or_insert(row.class), row.class);
        }
        assert_eq!(table.len(), 27);
        table
    };
    assert_eq!(table("seed=1"), table("seed=2"));
    assert_ne!(table("concept=1"), table("concept=2"));

    let stump = sample("random-tree:numeric=1,nominal=0,depth=1,classes=1000", 2000);
    let mut rows: Vec<_> = stump.rows().iter().collect();
    rows.sort_by(|a, b| a.values[0].total_cmp(&b.values[0]));
    assert_eq!(rows.chunk_by(|a, b| a.class == b.class).count(), 2);
}

#[test]
fn relatives_in_a_hierarchy_lie_close_together() {
    let data = sample("hierarchy:depth=2,features=30", 9000);
    let id = |name| data.schema().class_id(name).unwrap();
    assert_eq!(data.schema().classes().len(), 12);
    assert_eq!(data.schema().taxonomy().lineage(id("a2/b3")), [id("a2"), id("a2/b3")]);
    assert_eq!(share(data.rows(), id("a2")), 0.0);
    near(share(data.rows(), id("a2/b3")), 1.0 / 9.0, 0.015, "share");
    // Per feature, siblings differ with variance 2 × 1² and cousins with 2 × (2² + 1²).
    let apart = |a, b| distance(&centre(data.rows(), id(a)), &centre(data.rows(), id(b)));
    near(apart("a1/b1", "a1/b2"), 60.0_f64.sqrt(), 3.0, "siblings");
    near(apart("a1/b1", "a2/b1"), 300.0_f64.sqrt(), 6.0, "cousins");

    let uneven = sample("hierarchy:leaf_chance=0.4,branching=5", 2000);
    let depth = |class| uneven.schema().taxonomy().depth(class);
    assert!((2..=3).all(|level| rate(uneven.rows(), |_, class| depth(class) == level) > 0.0));
    let moving = sample("hierarchy:depth=1,speed=0.001", 20_000);
    let halves = [0..10_000, 10_000..20_000].map(|half| centre(moving.rows().slice(half), 0));
    near(distance(&halves[0], &halves[1]), 10.0, 0.4, "travel");
}

#[test]
fn madelon_is_imbalanced_and_changes_on_time() {
    near(share(sample("madelon", 30_000).rows(), 1), 0.1, 0.006, "minority");
    near(share(sample("madelon:minority=0.2,noise=0.1", 30_000).rows(), 1), 0.26, 0.01, "noisy");
    near(share(sample("madelon:classes=4", 30_000).rows(), 0), 0.3, 0.01, "majority");

    let at = |drift: &str, start: usize| {
        let data = sample(&format!("madelon:every=40000,drift={drift}"), start as u64 + 4000);
        centre(data.rows().slice(start..), 0)
    };
    let (first, second) = (at("sudden", 0), at("sudden", 40_000));
    let whole = distance(&first, &second);
    assert!(whole > 2.0, "{whole}");
    let progress = |drift, start| distance(&first, &at(drift, start)) / whole;
    near(progress("sudden", 36_000), 0.0, 0.07, "sudden");
    near(progress("none", 40_000), 0.0, 0.07, "none");
    near(progress("incremental", 18_000), 0.5, 0.05, "incremental");
    near(progress("gradual", 18_000), 1.0 - (PI / 4.0).cos(), 0.05, "gradual");
}

#[test]
fn madelons_redundant_features_are_linear_in_the_others() {
    let data = sample("madelon:informative=1,redundant=1,clusters=1,minority=0.5", 50);
    let points: Vec<_> = data.rows().iter().map(|row| (row.values[0], row.values[1])).collect();
    let slope = |(x, y): (f64, f64)| (y - points[0].1) / (x - points[0].0);
    points[2..].iter().for_each(|&point| near(slope(point), slope(points[1]), 1e-6, "slope"));
}

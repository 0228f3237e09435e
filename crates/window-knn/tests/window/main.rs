//! The window against a plain list that is searched by sorting.

use proptest::prelude::*;
use window_knn::stream_core::{Instance, Schema, Shape};
use window_knn::{Float, Metric, Ties, Window};

/// Two numeric features, a nominal one and three classes.
fn schema() -> Schema {
    let mut schema = Schema::numeric(2, 3).unwrap();
    schema.add_nominal("kind").unwrap();
    for value in ["a", "b", "c", "d"] {
        schema.add_value(2, value).unwrap();
    }
    schema
}

fn reloaded<T: Float>(window: &Window<T>) -> Window<T> {
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(window, config).unwrap();
    bincode::serde::decode_from_slice(&bytes, config).unwrap().0
}

fn search<T: Float>(window: &mut Window<T>, values: &[f64], k: usize) -> Vec<(f64, usize)> {
    window.measure(values, Metric::Manhattan).unwrap();
    window.nearest(k, Ties::Older).iter().map(|row| (row.distance, row.class)).collect()
}

type Row = ([u8; 3], usize);

fn agrees_with_sorting<T: Float>(rows: &[Row], capacity: usize, per_class: usize, k: usize) {
    let mut window = Window::<T>::new(&Shape::of(&schema()), capacity, per_class);
    window.set_scale(1, 2.0, 5.0);
    let mut kept: Vec<(usize, [f64; 3], usize)> = Vec::new();
    for (time, &(values, class)) in rows.iter().enumerate() {
        let mut x = values.map(f64::from);
        if time % 90 > 20 {
            // Long runs of one value, which the search skips.
            x[time / 90] = 1.0;
        }
        let metric = [Metric::Manhattan, Metric::SquaredEuclidean][time % 2];
        let ties = [Ties::Older, Ties::Newer][time / 2 % 2];
        let banned = time % 5;
        let mut expected: Vec<(f64, u64, usize)> = Vec::new();
        for &(then, y, class) in kept.iter().filter(|row| row.2 != banned) {
            let capped = (2.0 * (x[1] - y[1]).abs()).min(5.0);
            let gaps = [(x[0] - y[0]).abs(), capped, f64::from(x[2] != y[2])];
            let distance = gaps.iter().map(|gap| gap.powi(1 + time as i32 % 2)).sum();
            expected.push((distance, (time - then - 1) as u64, class));
        }
        if ties == Ties::Newer {
            expected.reverse();
        }
        expected.sort_by(|a, b| a.0.total_cmp(&b.0));
        expected.truncate(k);

        window.measure(&x, metric).unwrap();
        window.restrict(|class| class != banned);
        let found = window.nearest(k, ties).iter().map(|row| (row.distance, row.age, row.class));
        assert_eq!(found.collect::<Vec<_>>(), expected, "row {time}");

        if kept.iter().filter(|row| row.2 == class).count() == per_class {
            kept.remove(kept.iter().position(|row| row.2 == class).unwrap());
        } else if kept.len() == capacity {
            kept.remove(0);
        }
        kept.push((time, x, class));
        window.push(Instance::labelled(&x, class)).unwrap();
        if time % 37 == 0 {
            window = reloaded(&window);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_search_is_exact(
        rows in prop::collection::vec(([0..30_u8, 0..6_u8, 0..4_u8], 0..3_usize), 0..220),
        capacity in 1..130_usize,
        per_class in 1..70_usize,
        k in 0..45_usize,
    ) {
        agrees_with_sorting::<f32>(&rows, capacity, per_class, k);
        agrees_with_sorting::<f64>(&rows, capacity, per_class, k / 8);
    }
}

#[test]
fn missing_values_take_the_mean_or_are_left_out() {
    let mut window = Window::<f64>::new(&Shape::of(&schema()), 9, 9);
    let nan = f64::NAN;
    for (values, class) in [([2.0, nan, 0.0], 0), ([6.0, 7.0, 1.0], 1), ([nan, 9.0, nan], 2)] {
        window.push(Instance::labelled(&values, class)).unwrap();
    }
    assert_eq!(search(&mut window, &[4.0, nan, nan], 3), [(0.0, 2), (2.0, 0), (2.0, 1)]);
    assert_eq!(search(&mut window, &[nan, 7.0, 0.0], 3), [(0.0, 0), (1.0, 1), (3.0, 2)]);
}

#[test]
fn a_window_gains_features_and_loses_capacity() {
    let mut window = Window::<f32>::new(&Shape::of(&Schema::numeric(1, 2).unwrap()), 99, 99);
    for value in 0..70 {
        window.push(Instance::labelled(&[f64::from(value)], value as usize % 2)).unwrap();
    }
    window.grow(&Shape::of(&schema())).unwrap();
    assert_eq!(search(&mut window, &[41.0, 5.0, 0.0], 1), [(1.0, 1)]);
    window.set_capacity(10);
    assert_eq!((window.len(), window.class_len(0)), (10, 5));
    assert_eq!(search(&mut window, &[41.0, 5.0, 0.0], 1), [(20.0, 0)]);
    assert!(window.grow(&Shape::of(&Schema::new())).is_err());
    assert!(window.measure(&[0.0], Metric::Manhattan).is_err());
}

#[test]
fn huge_values_keep_a_finite_distance() {
    let mut window = Window::<f32>::new(&Shape::of(&schema()), 9, 9);
    window.push(Instance::labelled(&[1e100, -1e100, 0.0], 1)).unwrap();
    window.measure(&[-1e100, 1e100, 0.0], Metric::SquaredEuclidean).unwrap();
    assert!(window.nearest(1, Ties::Older)[0].distance.is_finite());
}

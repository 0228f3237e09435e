//! The generators against MOA's figures, against their definitions, and as a family.

mod combinators;
mod contract;
mod moa;
mod rules;

use stream_core::{Dataset, Rows, Stream};
use stream_gen::Generator;

fn open(spec: &str) -> Generator {
    spec.parse().unwrap_or_else(|error| panic!("{spec}: {error}"))
}

fn sample(spec: &str, rows: u64) -> Dataset {
    Dataset::collect(open(spec).take(rows)).unwrap()
}

fn mean(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = terms.fold((0.0, 0.0), |(sum, count), term| (sum + term, count + 1.0));
    sum / count
}

/// The share of rows, given as values and class, for which `holds`.
fn rate(rows: Rows<'_>, holds: impl Fn(&[f64], usize) -> bool) -> f64 {
    mean(rows.iter().map(|row| f64::from(holds(row.values, row.class.unwrap()))))
}

fn share(rows: Rows<'_>, class: usize) -> f64 {
    rate(rows, |_, own| own == class)
}

/// The mean of each feature over the rows of a class.
fn centre(rows: Rows<'_>, class: usize) -> Vec<f64> {
    let own = || rows.iter().filter(|row| row.class == Some(class));
    (0..rows.width()).map(|feature| mean(own().map(|row| row.values[feature]))).collect()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

#[track_caller]
fn near(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Display) {
    assert!((found - expected).abs() <= tolerance, "{what}: {found}, expected {expected}");
}

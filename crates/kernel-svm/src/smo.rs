//! Sequential minimal optimisation with second-order working-set selection.
//!
//! Both machines are the problem
//!
//! ```text
//! maximise tᵀβ − ½ βᵀKβ   with   lowᵢ ≤ βᵢ ≤ highᵢ   and   Σβᵢ fixed,
//! ```
//!
//! where β is the signed coefficient yα, and t is the label ±1 (C-SVC) or 0 (one class). With the
//! gradient g = t − Kβ, β is optimal when no coefficient that can rise has a larger g than one that
//! can fall.

use crate::cache::KernelCache;
use crate::points::LANES;
use stats_incremental::kernels::vectorise;

/// Stands in for the curvature between identical points (τ of Fan, Chen and Lin).
const LEAST_CURVATURE: f64 = 1e-12;

/// One variable of the problem. With `low == high` it takes no part.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub(crate) target: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) value: f64,
}

pub(crate) struct Solution {
    pub(crate) coefficients: Vec<f64>,
    pub(crate) rho: f64,
    /// The decision value at each point, those that took no part included.
    pub(crate) decisions: Vec<f64>,
    pub(crate) iterations: usize,
    pub(crate) converged: bool,
}

/// The vectors are padded to whole blocks, with lanes that can neither rise nor fall.
struct Smo {
    variables: Vec<Variable>,
    gradient: Vec<f64>,
    /// 0 where the coefficient can rise and −∞ elsewhere, so that adding it masks a lane.
    can_rise: Vec<f64>,
    /// Likewise for falling.
    can_fall: Vec<f64>,
    merit: Vec<f64>,
}

pub(crate) fn solve(
    kernel: &mut KernelCache<'_>,
    variables: Vec<Variable>,
    tolerance: f64,
    max_iterations: usize,
) -> Solution {
    vectorise(
        #[inline(always)]
        || {
            let mut smo = Smo::new(kernel, variables);
            let mut iterations = 0;
            let converged = loop {
                let Some(rising) = smo.worst_violator(tolerance) else { break true };
                if iterations == max_iterations {
                    break false;
                }
                let falling = smo.best_partner(rising, kernel.row(rising));
                smo.step(rising, falling, kernel.pair(rising, falling));
                iterations += 1;
            };
            smo.finish(iterations, converged)
        },
    )
}

impl Smo {
    #[inline(always)]
    fn new(kernel: &mut KernelCache<'_>, variables: Vec<Variable>) -> Self {
        let padded = variables.len().next_multiple_of(LANES);
        let mut gradient: Vec<f64> = variables.iter().map(|variable| variable.target).collect();
        gradient.resize(padded, 0.0);
        for (point, variable) in variables.iter().enumerate().filter(|(_, v)| v.value != 0.0) {
            for (slope, similarity) in gradient.iter_mut().zip(kernel.row(point)) {
                *slope -= variable.value * similarity;
            }
        }
        let masked = || vec![f64::NEG_INFINITY; padded];
        let mut smo =
            Self { variables, gradient, can_rise: masked(), can_fall: masked(), merit: masked() };
        (0..smo.variables.len()).for_each(|point| smo.mark(point));
        smo
    }

    fn mark(&mut self, point: usize) {
        let Variable { low, high, value, .. } = self.variables[point];
        let mask = |open| if open { 0.0 } else { f64::NEG_INFINITY };
        (self.can_rise[point], self.can_fall[point]) = (mask(value < high), mask(value > low));
    }

    /// The largest gradient that can rise, and the smallest that can fall. It leaves the former's
    /// candidates in `merit`.
    #[inline(always)]
    fn extremes(&mut self) -> (f64, f64) {
        for ((merit, slope), mask) in self.merit.iter_mut().zip(&self.gradient).zip(&self.can_fall)
        {
            *merit = mask - slope;
        }
        let lowest = -largest(&self.merit);
        for ((merit, slope), mask) in self.merit.iter_mut().zip(&self.gradient).zip(&self.can_rise)
        {
            *merit = mask + slope;
        }
        (largest(&self.merit), lowest)
    }

    /// The coefficient to raise, unless the optimality conditions hold within `tolerance`.
    #[inline(always)]
    fn worst_violator(&mut self, tolerance: f64) -> Option<usize> {
        let (highest, lowest) = self.extremes();
        (highest - lowest >= tolerance).then(|| last_place(&self.merit, highest))
    }

    /// The coefficient to lower: the one whose unclipped step gains most.
    #[inline(always)]
    fn best_partner(&mut self, rising: usize, row: &[f64]) -> usize {
        let highest = self.gradient[rising];
        let candidates = self.gradient.iter().zip(&self.can_fall).zip(row);
        for (merit, ((slope, mask), &similarity)) in self.merit.iter_mut().zip(candidates) {
            let gap = highest - slope;
            *merit = gap * gap.abs() / curvature(similarity) + mask;
        }
        last_place(&self.merit, largest(&self.merit))
    }

    #[inline(always)]
    fn step(&mut self, rising: usize, falling: usize, (up_row, down_row): (&[f64], &[f64])) {
        let (up, down) = (self.variables[rising], self.variables[falling]);
        let (headroom, legroom) = (up.high - up.value, down.value - down.low);
        let newton = (self.gradient[rising] - self.gradient[falling]) / curvature(up_row[falling]);
        let step = newton.min(headroom).min(legroom);
        // A clipped step lands exactly on its bound, which adding might miss by a rounding.
        self.variables[rising].value = if step < headroom { up.value + step } else { up.high };
        self.variables[falling].value = if step < legroom { down.value - step } else { down.low };
        self.mark(rising);
        self.mark(falling);
        for ((slope, up), down) in self.gradient.iter_mut().zip(up_row).zip(down_row) {
            *slope -= step * (up - down);
        }
    }

    /// ρ is the mean of −g over the free coefficients or, without any, the middle of the interval
    /// that the bounded ones leave.
    fn finish(mut self, iterations: usize, converged: bool) -> Solution {
        let (highest, lowest) = self.extremes();
        let pairs = || self.variables.iter().zip(&self.gradient);
        let mut slopes: Vec<f64> = pairs()
            .filter(|(variable, _)| variable.low < variable.value && variable.value < variable.high)
            .map(|(_, &slope)| slope)
            .collect();
        if slopes.is_empty() {
            slopes.extend([highest, lowest].into_iter().filter(|end| end.is_finite()));
        }
        let rho = -slopes.iter().sum::<f64>() / slopes.len().max(1) as f64;
        Solution {
            coefficients: self.variables.iter().map(|variable| variable.value).collect(),
            rho,
            decisions: pairs().map(|(variable, slope)| variable.target - slope - rho).collect(),
            iterations,
            converged,
        }
    }
}

/// Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ; the RBF kernel has 1 on its diagonal.
#[inline(always)]
fn curvature(similarity: f64) -> f64 {
    let curvature = 2.0 - 2.0 * similarity;
    if curvature > LEAST_CURVATURE { curvature } else { LEAST_CURVATURE }
}

#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let mut best = [f64::NEG_INFINITY; LANES];
    for block in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            best[lane] = if block[lane] > best[lane] { block[lane] } else { best[lane] };
        }
    }
    best.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

#[inline(always)]
fn last_place(values: &[f64], wanted: f64) -> usize {
    let blocks = values.as_chunks::<LANES>().0;
    let holds = |block: &[f64; LANES]| block.iter().fold(false, |any, &x| any | (x == wanted));
    let block = blocks.iter().rposition(holds).unwrap_or(0);
    block * LANES + blocks[block].iter().rposition(|&x| x == wanted).unwrap_or(0)
}

//! The two machines, posed as problems for the solver.

use crate::cache::KernelCache;
use crate::smo::{self, Solution, Variable};
use crate::{Machine, Platt, Points};
use stats_incremental::random::Random;
use stream_core::{Error, ParamError, Params, limits};

/// Folds of the cross-validation behind Platt's probabilities.
const FOLDS: usize = 5;

stream_core::params! {
    /// The kernel and the limits of the solver. Its methods fit machines.
    pub struct Solver {
        /// γ of the kernel exp(−γ‖x − z‖²); `none` is 1 divided by the width of the points.
        gamma: Option<f64> = None => 1e-12..=1e12;
        /// The largest violation of the optimality conditions that counts as solved.
        tolerance: f64 = 1e-3 => 1e-12..=1.0;
        /// Megabytes of kernel rows kept during a fit. It changes the speed, never the result.
        cache_mb: f64 = 64.0 => 0.0..=1e6;
        /// Steps after which the solver stops with the best solution so far.
        max_iterations: usize = 200_000 => 1..=1e9;
    }
}

/// A fitted machine and how the solver fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The decision function.
    pub machine: Machine,
    /// The signed coefficient of each training point; 0 unless it is a support vector.
    pub coefficients: Vec<f64>,
    /// Steps taken.
    pub iterations: usize,
    /// `false` if the iteration limit came first. The machine is usable either way.
    pub converged: bool,
}

impl Solver {
    /// Fits a one-class SVM: minimises ½αᵀKα with 0 ≤ αᵢ ≤ `weights[i]` and Σα = ν Σ`weights`.
    ///
    /// `nu`, above 0 and at most 1, bounds the share of the weight that lies outside the boundary.
    /// Weights of 1 give the usual machine.
    pub fn one_class(&self, points: &Points, weights: &[f64], nu: f64) -> Result<Fit, Error> {
        if !(nu > 0.0 && nu <= 1.0) {
            return Err(ParamError::value("nu", nu, "a number above 0 and at most 1").into());
        }
        let mut kernel = self.kernel(points, weights)?;
        // When the total is whole, a range of ρ may be optimal and its rounding picks one of them.
        // Summing term by term picks the one that scikit-learn does.
        let mut left: f64 = weights.iter().map(|weight| nu * weight).sum();
        let fill = |&high: &f64| {
            let value = left.min(high);
            left -= value;
            Variable { target: 0.0, low: 0.0, high, value }
        };
        let solution = self.solve(&mut kernel, weights.iter().map(fill).collect());
        Ok(self.package(points, solution))
    }

    /// Fits a C-SVC whose decision is positive for the points marked in `positive`.
    ///
    /// `costs[i]` is C times the weight of point i. If only one class is present, the decision is
    /// the constant 1 or −1.
    pub fn svc(&self, points: &Points, positive: &[bool], costs: &[f64]) -> Result<Fit, Error> {
        let mut kernel = self.kernel(points, costs)?;
        let solution = self.solve(&mut kernel, two_classes(positive, costs)?);
        Ok(self.package(points, solution))
    }

    /// Fits what [`svc`](Self::svc) does, and a sigmoid from its decisions to probabilities.
    ///
    /// The sigmoid is fitted to five-fold cross-validated decisions; `seed` draws the folds.
    pub fn svc_with_platt(
        &self,
        points: &Points,
        positive: &[bool],
        costs: &[f64],
        seed: u64,
    ) -> Result<(Fit, Platt), Error> {
        let mut kernel = self.kernel(points, costs)?;
        let variables = two_classes(positive, costs)?;
        let mut order: Vec<usize> = (0..points.len()).filter(|&point| costs[point] > 0.0).collect();
        Random::new(seed, 0).shuffle(&mut order);
        let mut examples = Vec::with_capacity(order.len());
        for fold in 0..FOLDS {
            // Pinning a coefficient at 0 holds its point out, so all folds share one cache.
            let held_out = &order[fold * order.len() / FOLDS..(fold + 1) * order.len() / FOLDS];
            let mut rest = variables.clone();
            for &point in held_out {
                (rest[point].low, rest[point].high) = (0.0, 0.0);
            }
            let decisions = self.solve(&mut kernel, rest).decisions;
            examples.extend(held_out.iter().map(|&point| (decisions[point], positive[point])));
        }
        let solution = self.solve(&mut kernel, variables);
        Ok((self.package(points, solution), Platt::fit(&examples)))
    }

    fn gamma_for(&self, points: &Points) -> f64 {
        self.gamma.unwrap_or(1.0 / points.width() as f64)
    }

    /// Checks the settings and weights, which every fit begins with.
    fn kernel<'a>(&self, points: &'a Points, weights: &[f64]) -> Result<KernelCache<'a>, Error> {
        self.check()?;
        one_each(points.len(), weights.len(), "weights")?;
        if let Some(&weight) = weights.iter().find(|w| !(0.0..=limits::WEIGHT).contains(*w)) {
            return Err(Error::Weight(weight));
        }
        if !weights.iter().any(|&weight| weight > 0.0) {
            return Err(Error::Unsupported("a fit needs a point with a weight above 0".into()));
        }
        Ok(KernelCache::new(points, self.gamma_for(points), (self.cache_mb * 1e6) as usize))
    }

    fn solve(&self, kernel: &mut KernelCache<'_>, variables: Vec<Variable>) -> Solution {
        smo::solve(kernel, variables, self.tolerance, self.max_iterations)
    }

    fn package(&self, points: &Points, solution: Solution) -> Fit {
        let Solution { coefficients, rho, iterations, converged, .. } = solution;
        let (places, nonzero): (Vec<usize>, Vec<f64>) =
            coefficients.iter().enumerate().filter(|(_, value)| **value != 0.0).unzip();
        let machine = Machine::new(points.select(&places), &nonzero, self.gamma_for(points), rho);
        Fit { machine, coefficients, iterations, converged }
    }
}

fn two_classes(positive: &[bool], costs: &[f64]) -> Result<Vec<Variable>, Error> {
    one_each(costs.len(), positive.len(), "labels")?;
    let variable = |(&positive, &cost): (&bool, &f64)| {
        let (target, low, high) = if positive { (1.0, 0.0, cost) } else { (-1.0, -cost, 0.0) };
        Variable { target, low, high, value: 0.0 }
    };
    Ok(positive.iter().zip(costs).map(variable).collect())
}

fn one_each(points: usize, found: usize, what: &str) -> Result<(), Error> {
    if points == found {
        return Ok(());
    }
    Err(Error::Unsupported(format!("there are {points} points but {found} {what}")))
}

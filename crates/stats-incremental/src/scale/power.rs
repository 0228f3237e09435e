/// The Yeo-Johnson power transform, which makes a skewed distribution more nearly normal.
///
/// For x ≥ 0 it gives ((1 + x)^λ − 1) / λ, and for x < 0 it gives −((1 − x)^(2−λ) − 1) / (2 − λ);
/// a zero exponent gives the logarithm. At λ = 1 it changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YeoJohnson {
    lambda: f64,
}

impl YeoJohnson {
    /// The transform with this λ.
    pub fn new(lambda: f64) -> Self {
        Self { lambda }
    }

    /// The transform of greatest normal likelihood for `values`, with λ from `low` to `high`.
    /// Values that are not finite are ignored, and constant values give λ = 1.
    pub fn fit(values: &[f64], low: f64, high: f64) -> Self {
        let mut logs: Vec<f64> =
            values.iter().filter(|x| x.is_finite()).map(|&x| signed_log(x)).collect();
        Self::fit_logs(&mut logs, low, high)
    }

    /// Fits to the [`signed_log`] of each value, and leaves those sorted.
    pub(super) fn fit_logs(logs: &mut [f64], low: f64, high: f64) -> Self {
        logs.sort_unstable_by(f64::total_cmp);
        let [least, .., greatest] = *logs else { return Self::new(1.0) };
        if least == greatest {
            return Self::new(1.0);
        }
        // Beyond these, the square of a transformed value overflows.
        let low = low.max(2.0 - 300.0 / (-least).max(1e-6));
        let high = high.min(300.0 / greatest.max(1e-6)).max(low);
        let (count, jacobian) = (logs.len() as f64, logs.iter().sum::<f64>());
        let loss = |lambda: f64| {
            let power = Self::new(lambda);
            let origin = power.of_log(logs[logs.len() / 2]);
            let (mut sum, mut squares) = (0.0, 0.0);
            for run in logs.chunk_by(|a, b| a == b) {
                let y = power.of_log(run[0]) - origin;
                sum += y * run.len() as f64;
                squares += y * y * run.len() as f64;
            }
            let variance = squares / count - (sum / count).powi(2);
            // A variance of 0 means that rounding has merged all the values.
            let spread = if variance > 0.0 { variance.ln() } else { 1e3 };
            count / 2.0 * spread - (lambda - 1.0) * jacobian
        };
        // On this axis the search is as fine near 1, where λ usually lies, as it is coarse far out.
        let axis = |lambda: f64| (lambda - 1.0).asinh();
        Self::new(1.0 + minimise(&|t| loss(1.0 + t.sinh()), axis(low), axis(high)).sinh())
    }

    /// Its λ.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// Transforms one value. NaN stays NaN.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        if self.lambda == 1.0 { value } else { self.of_log(signed_log(value)) }
    }

    #[inline]
    pub(super) fn of_log(&self, log: f64) -> f64 {
        let exponent = if log >= 0.0 { self.lambda } else { self.lambda - 2.0 };
        if exponent.abs() < 1e-12 { log } else { (exponent * log).exp_m1() / exponent }
    }
}

/// ln(1 + |x|) with the sign of x.
#[inline]
pub(super) fn signed_log(value: f64) -> f64 {
    value.abs().ln_1p().copysign(value)
}

/// The minimum of a function with one valley: parabolic steps while they shrink fast enough, and
/// golden sections otherwise.
fn minimise(loss: &dyn Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    const TOLERANCE: f64 = 1e-5;
    let start = low.max(0.0).min(high);
    // The three best points so far, the best first.
    let mut best = [(start, loss(start)); 3];
    let mut steps = [f64::INFINITY; 2];
    for _ in 0..100 {
        let [(x, fx), (y, fy), (z, fz)] = best;
        let far = if high - x > x - low { high - x } else { low - x };
        if far.abs() <= 2.0 * TOLERANCE {
            break;
        }
        let (a, b) = ((x - y) * (fx - fz), (x - z) * (fx - fy));
        let vertex = ((x - z) * b - (x - y) * a) / (2.0 * (a - b));
        let trusted = vertex.abs() < steps[0] / 2.0 && low < x + vertex && x + vertex < high;
        let step = if trusted { vertex } else { GOLDEN * far };
        let step = if step.abs() < TOLERANCE { TOLERANCE.copysign(far) } else { step };
        steps = [steps[1], if trusted { step.abs() } else { far.abs() }];
        let next = (x + step, loss(x + step));
        if next.1 < fx {
            *(if step > 0.0 { &mut low } else { &mut high }) = x;
            best = [next, best[0], best[1]];
        } else {
            *(if step > 0.0 { &mut high } else { &mut low }) = next.0;
            if next.1 < fy || y == x {
                best = [best[0], next, best[1]];
            } else if next.1 < fz || z == x || z == y {
                best[2] = next;
            }
        }
    }
    best[0].0
}

//! The two precisions, and the vector loops of each.

use stats_incremental::kernels::fearless_simd::{f32x8, f64x4, prelude::*};

/// How many rows are compared with a query at once.
pub(crate) const LANES: usize = 32;

/// The precision of a [`Window`](crate::Window): `f64`, or `f32` at twice the speed.
pub trait Float: Arithmetic {}

impl Float for f32 {}
impl Float for f64 {}

/// How a feature's gap is found.
#[derive(Clone, Copy)]
pub enum Gap<T> {
    /// The absolute difference.
    Plain,
    /// This much, unless the values are equal.
    Nominal(T),
    /// The absolute difference times a scale, up to a cap.
    Scaled(T, T),
}

/// Other crates cannot name this, which seals [`Float`].
pub trait Arithmetic: Copy + PartialOrd + Into<f64> {
    const ZERO: Self;
    const INFINITY: Self;
    /// No value or gap counts for more than this, so a sum of squares stays finite.
    const LIMIT: f64;

    /// Undoes a conversion to `f64`.
    fn exactly(value: f64) -> Self;

    /// The nearest number within the limit.
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        Self::exactly(value.clamp(-Self::LIMIT, Self::LIMIT))
    }

    /// Adds the gap between `value` and each cell, or its square, to that cell's sum.
    fn add_gaps<S: Simd>(
        simd: S,
        sums: &mut [Self; LANES],
        cells: &[Self; LANES],
        value: Self,
        gap: Gap<Self>,
        squared: bool,
    );

    /// A finite distance within which the `k` nearest rows lie, and usually few others: the `k`-th
    /// least of the least distances in each lane.
    fn bound<'a, S: Simd>(
        simd: S,
        distances: impl Iterator<Item = &'a [Self; LANES]>,
        k: usize,
    ) -> Self
    where
        Self: 'a;

    /// A bit for each distance that is at most `bound`.
    fn within<S: Simd>(simd: S, distances: &[Self; LANES], bound: Self) -> u32;
}

macro_rules! arithmetic {
    ($kind:ty, $vector:ident, $width:literal, $limit:literal) => {
        impl Arithmetic for $kind {
            const ZERO: Self = 0.0;
            const INFINITY: Self = <$kind>::INFINITY;
            const LIMIT: f64 = $limit;

            #[inline(always)]
            fn exactly(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn add_gaps<S: Simd>(
                simd: S,
                sums: &mut [Self; LANES],
                cells: &[Self; LANES],
                value: Self,
                gap: Gap<Self>,
                squared: bool,
            ) {
                let (sums, cells) = (sums.as_chunks_mut::<$width>().0, cells.as_chunks().0);
                for part in 0..LANES / $width {
                    let cells = $vector::load_array_ref(simd, &cells[part]);
                    let gap = match gap {
                        Gap::Plain => (cells - value).abs(),
                        Gap::Nominal(gap) => cells
                            .simd_eq(value)
                            .select($vector::splat(simd, 0.0), $vector::splat(simd, gap)),
                        Gap::Scaled(scale, cap) => ((cells - value).abs() * scale).min(cap),
                    };
                    let sum = $vector::load_array_ref(simd, &sums[part]);
                    (sum + if squared { gap * gap } else { gap }).store_array(&mut sums[part]);
                }
            }

            #[inline(always)]
            fn bound<'a, S: Simd>(
                simd: S,
                distances: impl Iterator<Item = &'a [Self; LANES]>,
                k: usize,
            ) -> Self {
                let (zero, far) = ($vector::splat(simd, 0.0), $vector::splat(simd, Self::MAX));
                let mut minima = [far; LANES / $width];
                for lanes in distances {
                    for (least, part) in minima.iter_mut().zip(lanes.as_chunks().0) {
                        *least = least.min($vector::load_array_ref(simd, part));
                    }
                }
                // Ranking every lane against every other takes no branch, so it beats a selection.
                let mut ranks = [zero; LANES / $width];
                for &other in minima.map(|least| *least).as_flattened() {
                    for (rank, least) in ranks.iter_mut().zip(&minima) {
                        *rank += least.simd_ge(other).select($vector::splat(simd, 1.0), zero);
                    }
                }
                let mut bound = far;
                for (rank, &least) in ranks.iter().zip(&minima) {
                    bound = bound.min(rank.simd_ge(k as Self).select(least, far));
                }
                bound.reduce_min()
            }

            #[inline(always)]
            fn within<S: Simd>(simd: S, distances: &[Self; LANES], bound: Self) -> u32 {
                let mut bits = 0;
                for (part, lanes) in distances.as_chunks().0.iter().enumerate() {
                    let close = $vector::load_array_ref(simd, lanes).simd_le(bound);
                    bits |= (close.to_bitmask() as u32) << (part * $width);
                }
                bits
            }
        }
    };
}

arithmetic!(f32, f32x8, 8, 1e16);
arithmetic!(f64, f64x4, 4, 1e150);

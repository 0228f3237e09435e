use std::ops::{Add, Mul, Sub};

/// The precision of a [`Window`](crate::Window): `f64`, or `f32` at twice the speed.
pub trait Float: sealed::Arithmetic {}

impl Float for f32 {}
impl Float for f64 {}

pub(crate) mod sealed {
    use super::{Add, Mul, Sub};

    pub trait Arithmetic:
        Copy + PartialOrd + Into<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
    {
        const ZERO: Self;
        const MAX: Self;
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

        fn magnitude(self) -> Self;

        /// The lesser of two numbers, in one instruction.
        #[inline(always)]
        fn least(self, other: Self) -> Self {
            if self < other { self } else { other }
        }
    }

    macro_rules! arithmetic {
        ($kind:ty, $limit:literal) => {
            impl Arithmetic for $kind {
                const ZERO: Self = 0.0;
                const MAX: Self = <$kind>::MAX;
                const INFINITY: Self = <$kind>::INFINITY;
                const LIMIT: f64 = $limit;

                #[inline(always)]
                fn exactly(value: f64) -> Self {
                    value as Self
                }

                #[inline(always)]
                fn magnitude(self) -> Self {
                    self.abs()
                }
            }
        };
    }

    arithmetic!(f32, 1e16);
    arithmetic!(f64, 1e150);
}

//! Points laid out for measuring many distances at once.

use stats_incremental::kernels::fearless_simd::{f64x4, prelude::*};
use stats_incremental::kernels::{lanes::exp, with_simd};
use stream_core::support::vec_bytes;
use stream_core::{Error, limits};

/// Points in a block.
pub(crate) const LANES: usize = 8;
/// One number for each point of a block.
pub(crate) type Lanes = [f64; LANES];
/// The same in registers.
pub(crate) type Halves<S> = [f64x4<S>; 2];

/// Points of one width, stored in blocks so that distances to them are computed in vector lanes.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    width: usize,
    len: usize,
    /// Block after block, and within a block coordinate after coordinate. Spare lanes hold 0.
    lanes: Vec<Lanes>,
}

impl Points {
    /// Copies `values`, which holds points of `width` coordinates one after another.
    ///
    /// The width must be at least 1, and every coordinate within [`limits::MAGNITUDE`].
    pub fn new(values: &[f64], width: usize) -> Result<Self, Error> {
        if width == 0 {
            return Err(Error::Unsupported("a point needs at least one coordinate".into()));
        }
        if !values.len().is_multiple_of(width) {
            return Err(Error::Width { expected: width, found: values.len() % width });
        }
        if let Some(place) = values.iter().position(|x| x.is_nan() || x.abs() > limits::MAGNITUDE) {
            return Err(Error::Number { feature: place % width, value: values[place] });
        }
        Ok(Self::build(values.len() / width, width, |point, axis| values[point * width + axis]))
    }

    fn build(len: usize, width: usize, coordinate: impl Fn(usize, usize) -> f64) -> Self {
        let mut lanes = vec![[0.0; LANES]; len.div_ceil(LANES) * width];
        for point in 0..len {
            for (axis, lane) in lanes[point / LANES * width..][..width].iter_mut().enumerate() {
                lane[point % LANES] = coordinate(point, axis);
            }
        }
        Self { width, len, lanes }
    }

    /// The points at these places, which exist.
    pub(crate) fn select(&self, places: &[usize]) -> Self {
        let coordinate =
            |point, axis: usize| self.block(places[point])[axis][places[point] % LANES];
        Self::build(places.len(), self.width, coordinate)
    }

    /// How many points there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Coordinates per point.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Overwrites `out` with the squared Euclidean distance from `query` to each point. A query of
    /// another width gives NaN.
    pub fn squared_distances(&self, query: &[f64], out: &mut Vec<f64>) {
        if query.len() != self.width {
            out.clear();
            return out.resize(self.len, f64::NAN);
        }
        out.resize(self.len.next_multiple_of(LANES), 0.0);
        with_simd!(simd => {
            for (block, out) in self.blocks().zip(out.as_chunks_mut().0) {
                store(block_distances(simd, block, query), out);
            }
        });
        out.truncate(self.len);
    }

    /// Fills `out`, a whole number of blocks, with the RBF kernel between `query` and each point.
    pub(crate) fn kernel_row(&self, gamma: f64, query: &[f64], out: &mut [f64]) {
        with_simd!(simd => {
            for (block, out) in self.blocks().zip(out.as_chunks_mut().0) {
                store(block_distances(simd, block, query), out);
            }
            for out in out.as_chunks_mut().0 {
                let [low, high] = load(simd, out);
                store([exp(low * -gamma), exp(high * -gamma)], out);
            }
        });
    }

    pub(crate) fn coordinates(&self, point: usize) -> impl Iterator<Item = f64> {
        self.block(point).iter().map(move |lane| lane[point % LANES])
    }

    fn block(&self, point: usize) -> &[Lanes] {
        &self.lanes[point / LANES * self.width..][..self.width]
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &[Lanes]> {
        self.lanes.chunks_exact(self.width)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.lanes)
    }
}

/// Sums squared differences: expanding the square would cancel badly on unscaled data.
#[inline(always)]
pub(crate) fn block_distances<S: Simd>(simd: S, block: &[Lanes], query: &[f64]) -> Halves<S> {
    let mut sums = [f64x4::splat(simd, 0.0); 2];
    for (coordinates, &x) in block.iter().zip(query) {
        let [low, high] = load(simd, coordinates);
        let (low, high) = (low - x, high - x);
        sums = [low.mul_add(low, sums[0]), high.mul_add(high, sums[1])];
    }
    sums
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, lanes: &Lanes) -> Halves<S> {
    let halves = lanes.as_chunks::<4>().0;
    [f64x4::simd_from(simd, halves[0]), f64x4::simd_from(simd, halves[1])]
}

#[inline(always)]
pub(crate) fn store<S: Simd>([low, high]: Halves<S>, out: &mut Lanes) {
    out[..4].copy_from_slice(&*low);
    out[4..].copy_from_slice(&*high);
}

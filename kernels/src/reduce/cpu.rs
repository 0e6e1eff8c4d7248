//! The values are cut into blocks of a fixed size, so the number of threads does not change the
//! result.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::{Number, Reduction, Scan};

const BLOCK: usize = 1 << 14;
/// The number of independent sums, which the compiler keeps in SIMD registers.
const LANES: usize = 16;

/// Unnameable outside the crate, which seals [`Number`].
pub trait Arithmetic: Pod + Send + Sync {
    const IS_FLOAT: bool = false;
    const IS_SIGNED: bool = true;
    /// The type in which sums accumulate.
    type Total: Pod + Send + Sync;

    fn widen(self) -> Self::Total;
    fn narrow(total: Self::Total) -> Self;
    fn add(a: Self::Total, b: Self::Total) -> Self::Total;
    /// The minimum or the maximum: `other` if it compares to `self` as `wanted`. A NaN always wins.
    fn extreme(self, other: Self, wanted: Ordering) -> Self;
    fn reduce(reduction: Reduction, values: &[Self]) -> Self;
    fn scan(kind: Scan, values: &[Self], sums: &mut [Self]);
}

/// The same for each type. Default methods would be generic, and so compiled in the caller's crate.
macro_rules! kernels {
    () => {
        fn reduce(reduction: Reduction, values: &[Self]) -> Self {
            reduce(reduction, values)
        }

        fn scan(kind: Scan, values: &[Self], sums: &mut [Self]) {
            scan(kind, values, sums);
        }
    };
}

impl Arithmetic for f32 {
    const IS_FLOAT: bool = true;
    type Total = f64;

    fn widen(self) -> f64 {
        self.into()
    }

    fn narrow(total: f64) -> Self {
        total as Self
    }

    fn add(a: f64, b: f64) -> f64 {
        a + b
    }

    fn extreme(self, other: Self, wanted: Ordering) -> Self {
        let better = !self.is_nan() && other.total_cmp(&self) == wanted;
        if better || other.is_nan() { other } else { self }
    }

    kernels!();
}

macro_rules! integer {
    ($type:ty) => {
        impl Arithmetic for $type {
            const IS_SIGNED: bool = Self::MIN != 0;
            type Total = Self;

            fn widen(self) -> Self {
                self
            }

            fn narrow(total: Self) -> Self {
                total
            }

            fn add(a: Self, b: Self) -> Self {
                a.wrapping_add(b)
            }

            fn extreme(self, other: Self, wanted: Ordering) -> Self {
                if other.cmp(&self) == wanted { other } else { self }
            }

            kernels!();
        }
    };
}
integer!(u32);
integer!(i32);

fn block_totals<T: Number>(values: &[T]) -> Vec<T::Total> {
    let total = |block: &[T]| {
        let (rows, rest) = block.as_chunks::<LANES>();
        let mut lanes = [T::Total::zeroed(); LANES];
        for row in rows {
            lanes = std::array::from_fn(|lane| T::add(lanes[lane], row[lane].widen()));
        }
        let terms = lanes.into_iter().chain(rest.iter().map(|value| value.widen()));
        terms.fold(Zeroable::zeroed(), T::add)
    };
    values.par_chunks(BLOCK).map(total).collect()
}

pub(crate) fn sum<T: Number>(values: &[T]) -> T {
    T::narrow(block_totals(values).into_iter().fold(Zeroable::zeroed(), T::add))
}

fn reduce<T: Number>(reduction: Reduction, values: &[T]) -> T {
    let wanted = match reduction {
        Reduction::Sum => return sum(values),
        Reduction::Min => Ordering::Less,
        Reduction::Max => Ordering::Greater,
    };
    let best = |block: &[T]| block.iter().fold(block[0], |best, &next| best.extreme(next, wanted));
    best(&values.par_chunks(BLOCK).map(best).collect::<Vec<_>>())
}

fn scan<T: Number>(scan: Scan, values: &[T], sums: &mut [T]) {
    let mut starts = block_totals(values);
    let mut running_sum = Zeroable::zeroed();
    for start in &mut starts {
        (*start, running_sum) = (running_sum, T::add(running_sum, *start));
    }
    let blocks = sums.par_chunks_mut(BLOCK).zip(values.par_chunks(BLOCK)).zip(starts);
    blocks.for_each(|((sums, values), mut before)| {
        for (sum, value) in sums.iter_mut().zip(values) {
            let after = T::add(before, value.widen());
            *sum = T::narrow(if scan == Scan::Inclusive { after } else { before });
            before = after;
        }
    });
}

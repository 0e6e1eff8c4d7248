//! Sum, minimum, maximum and prefix sums, of `f32`, `u32` or `i32`.
//!
//! Floats are added as a tree, so the error grows with the logarithm of the length. Integers wrap.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::reduce::{Reduction, Scan};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! assert_eq!(kernels.reduce(Reduction::Max, &[1.5, 4.0, -2.0]).await?.value, 4.0);
//! assert_eq!(kernels.scan(Scan::Exclusive, &[1, 2, 3]).await?.value, [0, 1, 3]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod cpu;
mod gpu;

use gigaplate_runtime::Buffer;

pub(crate) use self::cpu::sum;
use crate::call::{Done, Family, Kernels, Report};
use crate::error::{Error, Result, check_len, elements};
use crate::plan::{Plan, Planner};

/// `f32`, `u32` or `i32`.
pub trait Number: cpu::Arithmetic {}

impl Number for f32 {}
impl Number for u32 {}
impl Number for i32 {}

/// How to combine all the values into one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Zero for no values.
    Sum,
    /// An error for no values.
    Min,
    /// An error for no values.
    Max,
}

impl Reduction {
    fn check(self, len: usize) -> Result<()> {
        match elements("the input", &[len])? {
            0 if self != Self::Sum => Err(Error::Empty("the input of a minimum or maximum")),
            _ => Ok(()),
        }
    }
}

/// Which prefix each sum covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scan {
    /// Up to and including its own element, as NumPy's `cumsum`.
    Inclusive,
    /// The elements before its own, so the first is zero.
    Exclusive,
}

impl Kernels {
    /// The sum, minimum or maximum of `values`.
    pub async fn reduce<T: Number>(&self, reduction: Reduction, values: &[T]) -> Result<Done<T>> {
        reduction.check(values.len())?;
        let cpu = || vec![T::reduce(reduction, values)];
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.reduce(reduction, input, output).await
        };
        Ok(self.call_unary(Family::Reduce, values, 1, cpu, plan).await?.map(|found| found[0]))
    }

    /// The prefix sums of `values`.
    pub async fn scan<T: Number>(&self, scan: Scan, values: &[T]) -> Result<Done<Vec<T>>> {
        let mut sums = bytemuck::zeroed_vec(values.len());
        Ok(self.scan_into(scan, values, &mut sums).await?.with(sums))
    }

    /// [`Kernels::scan`], into the caller's slice.
    pub async fn scan_into<T: Number>(
        &self,
        scan: Scan,
        values: &[T],
        sums: &mut [T],
    ) -> Result<Report> {
        check_len("the output", sums.len(), elements("the input", &[values.len()])?)?;
        let cpu = |sums: &mut [T]| T::scan(scan, values, sums);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.scan(scan, input, output).await
        };
        self.call_into(Family::Reduce, values, sums, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::reduce`], into a buffer of one element.
    pub async fn reduce<T: Number>(
        &self,
        reduction: Reduction,
        values: &Buffer<T>,
        output: &Buffer<T>,
    ) -> Result<Plan> {
        reduction.check(values.len())?;
        let mut builder = self.unary_builder(values, output, 1)?;
        builder.reduce(reduction, values, output, 0).await?;
        builder.build().await
    }

    /// Plans [`Kernels::scan`].
    pub async fn scan<T: Number>(
        &self,
        scan: Scan,
        values: &Buffer<T>,
        sums: &Buffer<T>,
    ) -> Result<Plan> {
        let mut builder = self.unary_builder(values, sums, values.len())?;
        builder.scan(scan, values, sums).await?;
        builder.build().await
    }
}

//! The sum, mean and count of the values that share each key.
//!
//! A GPU adds in no fixed order, so there the values are added as 96-bit integers, on a scale set
//! by the largest in each bin. The result does not depend on the order, and is far more precise
//! than an `f32`.
//!
//! ```
//! use gigaplate_kernels::{Kernels, binning::Binning};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! let bins = kernels.binning(&Binning::new(2), &[1, 0, 1], &[1.0, 5.0, 2.0]).await?.value;
//! assert_eq!((bins[1].sum, bins[1].mean, bins[1].count), (3.0, 1.5, 2));
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod cpu;
mod gpu;

use bytemuck::{Pod, Zeroable};
use gigaplate_runtime::Buffer;

pub(crate) use self::cpu::binning;
use crate::call::{Done, Family, GpuCall, Kernels};
use crate::error::{Result, at_least_one, check_len, elements};
use crate::plan::{Plan, Planner};

/// The statistics of the values that share a key.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bin {
    /// Zero for an empty bin.
    pub sum: f32,
    /// NaN for an empty bin.
    pub mean: f32,
    /// How many values.
    pub count: u32,
}

/// The shape of a binning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binning {
    keys: usize,
    columns: usize,
}

impl Binning {
    /// A bin for each key below `keys`. Values with a higher key are left out.
    pub fn new(keys: usize) -> Self {
        Self { keys, columns: 1 }
    }

    /// Makes each value a row of this many columns, which are binned separately. A key's bins are
    /// adjacent in the output.
    #[must_use]
    pub fn columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    /// Checks the lengths of the inputs, and returns the number of bins.
    fn check(&self, keys: usize, values: usize) -> Result<usize> {
        at_least_one("the number of columns", self.columns)?;
        check_len("the array of values", values, elements("the input", &[keys, self.columns])?)?;
        elements("the output", &[self.keys, self.columns])
    }
}

impl Kernels {
    /// Gathers each of `values` into the bin of its key.
    pub async fn binning(
        &self,
        binning: &Binning,
        keys: &[u32],
        values: &[f32],
    ) -> Result<Done<Vec<Bin>>> {
        let len = binning.check(keys.len(), values.len())?;
        let gpu = async |call: &mut GpuCall| {
            let (keys, values) = (call.input(keys).await?, call.input(values).await?);
            let bins = call.output(len).await?;
            call.run(call.planner().binning(binning, &keys, &values, &bins).await?).await?;
            call.read(&bins).await
        };
        let cpu = || Ok(cpu::binning(binning, keys, values));
        self.call(Family::Binning, &[values.len()], cpu, gpu).await
    }
}

impl Planner {
    /// Plans [`Kernels::binning`].
    pub async fn binning(
        &self,
        binning: &Binning,
        keys: &Buffer<u32>,
        values: &Buffer<f32>,
        bins: &Buffer<Bin>,
    ) -> Result<Plan> {
        check_len("the output", bins.len(), binning.check(keys.len(), values.len())?)?;
        let mut builder =
            self.builder(&[keys.cast(), values.cast()], &[("the output", bins.cast())])?;
        builder.binning(binning, keys, values, bins).await?;
        builder.build().await
    }
}

//! The sum, mean and count of the values that share each key.
//!
//! A GPU adds in no fixed order, so there the values are added as 96-bit integers, on a scale set
//! by the largest in each bin. That is the same every time, and far finer than an `f32`.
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

pub(crate) use self::cpu::binning;
use crate::call::Trip;
use crate::error::{check_len, elements, require};
use crate::{Buffer, Done, Family, Kernels, Plan, Planner, Result};

/// What one key gathered.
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

    /// Gives each key a row of this many values, and as many bins side by side.
    #[must_use]
    pub fn columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    /// The number of bins.
    fn check(&self, keys: usize, values: usize) -> Result<usize> {
        require(self.columns > 0, "the number of columns", self.columns, "at least 1")?;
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
        let gpu = async |trip: &mut Trip| {
            let (keys, values) = (trip.input(keys).await?, trip.input(values).await?);
            let bins = trip.output(len).await?;
            trip.run(trip.planner().binning(binning, &keys, &values, &bins).await?).await?;
            trip.read(&bins).await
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
        let mut draft =
            self.draft(&[keys.cast(), values.cast()], &[("the output", bins.cast())])?;
        draft.binning(binning, keys, values, bins).await?;
        draft.finish().await
    }
}

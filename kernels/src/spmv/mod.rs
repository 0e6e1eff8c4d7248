//! A sparse matrix in compressed rows, times a vector.
//!
//! The work is cut by nonzeros and not by rows: short rows share a block, and a long one is cut
//! into several. So one huge row holds nothing up.
//!
//! ```
//! use gigaplate_kernels::{Kernels, spmv::Csr};
//!
//! # pollster::block_on(async {
//! // [2 0 1]
//! // [0 3 0]
//! let matrix = Csr::new(2, 3, &[0, 2, 3], &[0, 2, 1], &[2.0, 1.0, 3.0])?;
//! let product = Kernels::auto().await?.spmv(&matrix, &[1.0, 10.0, 100.0]).await?;
//! assert_eq!(product.value, [102.0, 30.0]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod blocks;
mod cpu;

use self::blocks::{BLOCK, Block, Blocks, LongRow};
use crate::call::Trip;
use crate::error::{check_len, elements};
use crate::plan::Pass;
use crate::{Buffer, Done, Error, Family, Gpu, Kernels, Plan, Planner, Result};

/// A matrix whose indices have been checked. It borrows SciPy's three arrays.
#[derive(Debug, Clone)]
pub struct Csr<'a> {
    width: usize,
    offsets: &'a [u32],
    columns: &'a [u32],
    values: &'a [f32],
    blocks: Blocks,
}

impl<'a> Csr<'a> {
    /// Row `r` has the nonzeros from `offsets[r]` to `offsets[r + 1]`. Within a row, columns may
    /// come in any order, and more than once.
    pub fn new(
        height: usize,
        width: usize,
        offsets: &'a [u32],
        columns: &'a [u32],
        values: &'a [f32],
    ) -> Result<Self> {
        elements("a row", &[width])?;
        check_len("the array of offsets", offsets.len(), elements("a column", &[height])? + 1)?;
        let nonzeros = elements("the matrix", &[values.len()])?;
        check_len("the array of columns", columns.len(), nonzeros)?;
        let bad_offset = |index: usize, allowed| {
            Err(Error::Csr { array: "offsets", index, found: offsets[index], allowed })
        };
        if offsets[0] != 0 {
            return bad_offset(0, "0".into());
        }
        if let Some(row) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            return bad_offset(row + 1, format!("at least the {} before it", offsets[row]));
        }
        if offsets[height] as usize != nonzeros {
            return bad_offset(height, format!("{nonzeros}, the number of values"));
        }
        if let Some(index) = columns.iter().position(|&column| column as usize >= width) {
            let allowed = format!("below {width}, the number of columns");
            return Err(Error::Csr { array: "columns", index, found: columns[index], allowed });
        }
        Ok(Self { width, offsets, columns, values, blocks: Blocks::cut(offsets) })
    }

    /// A copy on the device, for any number of plans.
    pub async fn upload(&self, gpu: &Gpu) -> Result<DeviceCsr> {
        Ok(DeviceCsr {
            width: self.width,
            offsets: gpu.buffer_from("the array of offsets", self.offsets).await?,
            columns: gpu.buffer_from("the array of columns", self.columns).await?,
            values: gpu.buffer_from("the array of values", self.values).await?,
            short: gpu.buffer_from("blocks of rows", &self.blocks.short).await?,
            pieces: gpu.buffer_from("pieces of rows", &self.blocks.pieces).await?,
            long: gpu.buffer_from("long rows", &self.blocks.long).await?,
        })
    }
}

/// A checked matrix on the device. Its indices cannot be changed there.
#[derive(Debug, Clone)]
pub struct DeviceCsr {
    width: usize,
    offsets: Buffer<u32>,
    columns: Buffer<u32>,
    values: Buffer<f32>,
    short: Buffer<Block>,
    pieces: Buffer<Block>,
    long: Buffer<LongRow>,
}

impl DeviceCsr {
    /// The nonzeros, which can be.
    pub fn values(&self) -> &Buffer<f32> {
        &self.values
    }
}

impl Kernels {
    /// `matrix` times `x`.
    pub async fn spmv(&self, matrix: &Csr<'_>, x: &[f32]) -> Result<Done<Vec<f32>>> {
        check_len("x", x.len(), matrix.width)?;
        let gpu = async |trip: &mut Trip| {
            let (x, y) = (trip.input(x).await?, trip.output(matrix.offsets.len() - 1).await?);
            let matrix = matrix.upload(trip.planner().gpu()).await?;
            trip.run(trip.planner().spmv(&matrix, &x, &y).await?).await?;
            trip.read(&y).await
        };
        self.call(Family::Spmv, &[matrix.values.len()], || Ok(cpu::multiply(matrix, x)), gpu).await
    }
}

impl Planner {
    /// Plans [`Kernels::spmv`].
    pub async fn spmv(&self, matrix: &DeviceCsr, x: &Buffer<f32>, y: &Buffer<f32>) -> Result<Plan> {
        check_len("x", x.len(), matrix.width)?;
        check_len("y", y.len(), matrix.offsets.len() - 1)?;
        let mut draft = self.draft(&[x.cast(), matrix.values.cast()], &[("y", y.cast())])?;
        let partials = draft.scratch::<f32>(matrix.pieces.len()).await?;
        let pass = |label, wgsl, groups| {
            Pass::groups(label, wgsl, groups).include(include_str!("fold.wgsl"))
        };
        for (blocks, sums, are_pieces) in
            [(&matrix.short, y, false), (&matrix.pieces, &partials, true)]
        {
            draft.add(
                pass("spmv", include_str!("blocks.wgsl"), blocks.len())
                    .constant("BLOCK", BLOCK)
                    .flag("ARE_PIECES", are_pieces)
                    .reads("blocks", "array<u32, 4>", blocks)
                    .reads("offsets", "u32", &matrix.offsets)
                    .reads("columns", "u32", &matrix.columns)
                    .reads("values", "f32", &matrix.values)
                    .reads("x", "f32", x)
                    .writes("sums", "f32", sums),
            );
        }
        draft.add(
            pass("spmv's long rows", include_str!("long.wgsl"), matrix.long.len())
                .reads("rows", "array<u32, 3>", &matrix.long)
                .reads("partials", "f32", &partials)
                .writes("y", "f32", y),
        );
        draft.finish().await
    }
}

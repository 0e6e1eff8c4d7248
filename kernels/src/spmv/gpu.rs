//! A matrix on the device, and its passes.

use gigaplate_runtime::{Buffer, Gpu};

use super::Csr;
use super::bands::Bands;
use super::blocks::{BLOCK, Block, Blocks, LongRow};
use crate::error::{Result, check_len};
use crate::plan::{Pass, Plan, Planner, THREADS};

const REORDER: &str = "fn each(i: u32) { values[i] = input[order[i]]; }";
const ADD_BANDS: &str = "fn each(row: u32) {
    var sum = 0.0;
    for (var band = 0u; band < BANDS; band++) { // unrolled
        sum += sums[band * params.items + row];
    }
    y[row] = sum;
}";

/// A checked matrix on the device. [`Planner::set_nonzeros`] changes its values there.
#[derive(Debug, Clone)]
pub struct DeviceCsr {
    size: [usize; 2],
    offsets: Buffer<u32>,
    columns: Buffer<u32>,
    values: Buffer<f32>,
    /// [`Bands::order`], if it is kept in bands.
    order: Option<Buffer<u32>>,
    short: Buffer<Block>,
    pieces: Buffer<Block>,
    long: Buffer<LongRow>,
}

impl Csr<'_> {
    /// A copy on the device, arranged for many products.
    pub async fn upload(&self, gpu: &Gpu) -> Result<DeviceCsr> {
        let Some(bands) = Bands::split(self) else { return self.upload_unbanded(gpu).await };
        let (columns, values) = (&bands.reorder(self.columns), &bands.reorder(self.values));
        let (offsets, blocks) = (&bands.offsets, Blocks::split(&bands.offsets));
        let stack = Csr { width: self.width, offsets, columns, values, blocks };
        Ok(DeviceCsr {
            size: self.size(),
            order: Some(gpu.buffer_from("the order of the nonzeros", &bands.order).await?),
            ..stack.upload_unbanded(gpu).await?
        })
    }

    pub(super) async fn upload_unbanded(&self, gpu: &Gpu) -> Result<DeviceCsr> {
        Ok(DeviceCsr {
            size: self.size(),
            offsets: gpu.buffer_from("the array of offsets", self.offsets).await?,
            columns: gpu.buffer_from("the array of columns", self.columns).await?,
            values: gpu.buffer_from("the array of values", self.values).await?,
            order: None,
            short: gpu.buffer_from("blocks of rows", &self.blocks.short).await?,
            pieces: gpu.buffer_from("pieces of rows", &self.blocks.pieces).await?,
            long: gpu.buffer_from("long rows", &self.blocks.long).await?,
        })
    }
}

impl Planner {
    /// Plans [`Kernels::spmv`](crate::Kernels::spmv).
    pub async fn spmv(&self, matrix: &DeviceCsr, x: &Buffer<f32>, y: &Buffer<f32>) -> Result<Plan> {
        check_len("x", x.len(), matrix.size[1])?;
        check_len("y", y.len(), matrix.size[0])?;
        let mut builder = self.builder(&[x.cast()], &[("y", y.cast())])?;
        let partials = builder.scratch::<f32>(matrix.pieces.len()).await?;
        let sums = match matrix.order {
            Some(_) => &builder.scratch(matrix.offsets.len() - 1).await?,
            None => y,
        };
        for (blocks, sums, are_pieces) in
            [(&matrix.short, sums, false), (&matrix.pieces, &partials, true)]
        {
            builder.add(
                Pass::groups("spmv", include_str!("blocks.wgsl"), blocks.len())
                    .constant("BLOCK", BLOCK)
                    .constant("NONZEROS_PER_THREAD", BLOCK / THREADS)
                    .flag("ARE_PIECES", are_pieces)
                    .reads("blocks", "vec4u", blocks)
                    .reads("offsets", "u32", &matrix.offsets)
                    .reads("columns", "u32", &matrix.columns)
                    .reads("values", "f32", &matrix.values)
                    .reads("x", "f32", x)
                    .writes("sums", "f32", sums),
            );
        }
        builder.add(
            Pass::groups("spmv's long rows", include_str!("long_rows.wgsl"), matrix.long.len())
                .reads("rows", "array<u32, 3>", &matrix.long)
                .reads("partials", "f32", &partials)
                .writes("y", "f32", sums),
        );
        if sums.len() > y.len() {
            let pass = Pass::each("spmv's bands", ADD_BANDS, y.len());
            let pass = pass.constant("BANDS", sums.len() / y.len());
            builder.add(pass.reads("sums", "f32", sums).writes("y", "f32", y));
        }
        builder.build().await
    }

    /// Plans to replace the values of `matrix`. They come in the order that [`Csr::new`] took.
    pub async fn set_nonzeros(&self, matrix: &DeviceCsr, values: &Buffer<f32>) -> Result<Plan> {
        check_len("the array of values", values.len(), matrix.values.len())?;
        let mut builder =
            self.builder(&[values.cast()], &[("the output", matrix.values.cast())])?;
        match &matrix.order {
            None => builder.copy(values, 0, &matrix.values),
            Some(order) => builder.add(
                Pass::each("arrange nonzeros", REORDER, values.len())
                    .reads("order", "u32", order)
                    .reads("input", "u32", values)
                    .writes("values", "u32", &matrix.values),
            ),
        }
        builder.build().await
    }
}

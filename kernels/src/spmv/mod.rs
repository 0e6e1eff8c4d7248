//! A sparse matrix in compressed rows, times a vector.
//!
//! The work is split by nonzeros and not by rows: short rows share a block, and a long row is split
//! into several. So one huge row does not stall the rest.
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

mod bands;
mod blocks;
mod cpu;
mod gpu;

use self::blocks::Blocks;
pub use self::gpu::DeviceCsr;
use crate::call::{Done, Family, GpuCall, Kernels, Report};
use crate::error::{Error, Result, check_len, elements};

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
    // Inlined into a caller that is optimised for size, its loops would be slower.
    #[inline(never)]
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
        Ok(Self { width, offsets, columns, values, blocks: Blocks::split(offsets) })
    }

    fn size(&self) -> [usize; 2] {
        [self.offsets.len() - 1, self.width]
    }
}

impl Kernels {
    /// `matrix` times `x`.
    pub async fn spmv(&self, matrix: &Csr<'_>, x: &[f32]) -> Result<Done<Vec<f32>>> {
        let mut y = bytemuck::zeroed_vec(matrix.size()[0]);
        Ok(self.spmv_into(matrix, x, &mut y).await?.with(y))
    }

    /// [`Kernels::spmv`], into the caller's slice.
    pub async fn spmv_into(&self, matrix: &Csr<'_>, x: &[f32], y: &mut [f32]) -> Result<Report> {
        check_len("the output", y.len(), matrix.size()[0])?;
        check_len("x", x.len(), matrix.width)?;
        let gpu = async |call: &mut GpuCall, y: &mut [f32]| {
            let (x, product) = (call.input(x).await?, call.output(y.len()).await?);
            let matrix = matrix.upload_unbanded(call.planner().gpu()).await?;
            call.run(call.planner().spmv(&matrix, &x, &product).await?).await?;
            call.read_into(&product, y).await
        };
        self.fill(y, Family::Spmv, &[matrix.values.len()], |y| cpu::multiply(matrix, x, y), gpu)
            .await
    }
}

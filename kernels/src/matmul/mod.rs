//! Products of dense `f32` matrices: C = alpha · A · B + beta · C, one or a batch.
//!
//! ```
//! use gigaplate_kernels::{Kernels, matmul::Matmul};
//!
//! # pollster::block_on(async {
//! let a = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]; // 2 × 3
//! let gram = Kernels::auto().await?.matmul(&Matmul::new(2, 2, 3).transpose_b(), &a, &a).await?;
//! assert_eq!(gram.value, [14.0, 32.0, 32.0, 77.0]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod aligned;
mod cpu;
mod gpu;

use gigaplate_runtime::Buffer;

use crate::call::{Done, Family, GpuCall, Kernels, Report};
use crate::error::{Result, check_len, elements, finite};
use crate::plan::{Plan, Planner, UniformFields};

/// The shape of a product.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Matmul {
    m: usize,
    n: usize,
    k: usize,
    batch: usize,
    transpose_a: bool,
    transpose_b: bool,
}

impl Matmul {
    /// An `m × k` matrix times a `k × n` one.
    pub fn new(m: usize, n: usize, k: usize) -> Self {
        Self { m, n, k, batch: 1, transpose_a: false, transpose_b: false }
    }

    /// A is stored as `k × m`.
    #[must_use]
    pub fn transpose_a(self) -> Self {
        Self { transpose_a: true, ..self }
    }

    /// B is stored as `n × k`.
    #[must_use]
    pub fn transpose_b(self) -> Self {
        Self { transpose_b: true, ..self }
    }

    /// This many products, with the matrices of each array one after another.
    #[must_use]
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Checks the lengths of A and B, and returns that of C.
    fn check(&self, a: usize, b: usize) -> Result<usize> {
        check_len("A", a, elements("A", &[self.batch, self.m, self.k])?)?;
        check_len("B", b, elements("B", &[self.batch, self.k, self.n])?)?;
        elements("C", &[self.batch, self.m, self.n])
    }

    /// The strides of A along rows and k, and of B along columns and k.
    fn strides(&self) -> [[usize; 2]; 2] {
        let a = if self.transpose_a { [1, self.m] } else { [self.k, 1] };
        [a, if self.transpose_b { [self.k, 1] } else { [1, self.n] }]
    }
}

/// The factors in C = alpha · A · B + beta · C.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Weights {
    /// Of A · B.
    pub alpha: f32,
    /// Of C. With zero, C is not read, so it may hold anything.
    pub beta: f32,
}

impl Weights {
    /// C = A · B.
    pub const PLAIN: Self = Self { alpha: 1.0, beta: 0.0 };

    fn uniform_fields(&self) -> Result<UniformFields> {
        finite("alpha or beta", &[self.alpha, self.beta])?;
        Ok(UniformFields::default().float("alpha", self.alpha).float("beta", self.beta))
    }
}

impl Kernels {
    /// A · B.
    pub async fn matmul(&self, shape: &Matmul, a: &[f32], b: &[f32]) -> Result<Done<Vec<f32>>> {
        let mut c = vec![0.0; shape.check(a.len(), b.len())?];
        Ok(self.matmul_into(shape, Weights::PLAIN, a, b, &mut c).await?.with(c))
    }

    /// alpha · A · B + beta · C.
    pub async fn matmul_add(
        &self,
        shape: &Matmul,
        weights: Weights,
        a: &[f32],
        b: &[f32],
        c: &[f32],
    ) -> Result<Done<Vec<f32>>> {
        let mut c = c.to_vec();
        Ok(self.matmul_into(shape, weights, a, b, &mut c).await?.with(c))
    }

    /// [`Kernels::matmul_add`], with C in place.
    pub async fn matmul_into(
        &self,
        shape: &Matmul,
        weights: Weights,
        a: &[f32],
        b: &[f32],
        c: &mut [f32],
    ) -> Result<Report> {
        let len = shape.check(a.len(), b.len())?;
        check_len("C", c.len(), len)?;
        weights.uniform_fields()?;
        let cpu = |c: &mut [f32]| cpu::multiply(shape, weights, a, b, c);
        let gpu = async |call: &mut GpuCall, c: &mut [f32]| {
            let (a, b) = (call.input(a).await?, call.input(b).await?);
            let result =
                if weights.beta == 0.0 { call.output(len).await } else { call.input(c).await }?;
            call.run(call.planner().matmul(shape, weights, &a, &b, &result).await?).await?;
            call.read_into(&result, c).await
        };
        self.fill(c, Family::Matmul, &[len, shape.k], cpu, gpu).await
    }
}

impl Planner {
    /// Plans [`Kernels::matmul_add`], with C in place.
    pub async fn matmul(
        &self,
        shape: &Matmul,
        weights: Weights,
        a: &Buffer<f32>,
        b: &Buffer<f32>,
        c: &Buffer<f32>,
    ) -> Result<Plan<Weights>> {
        check_len("C", c.len(), shape.check(a.len(), b.len())?)?;
        let mut builder = self.builder(&[a.cast(), b.cast()], &[("C", c.cast())])?;
        gpu::multiply(&mut builder, shape, a, b, c).await?;
        builder.build_with(&weights, Weights::uniform_fields).await
    }
}

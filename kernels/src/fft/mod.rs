//! Fourier, cosine and sine transforms of any length, over any axes, as `scipy.fft` defines them.
//!
//! An input that holds several arrays of the shape, one after another, is a batch. Lengths with no
//! prime factor above 13 are the fastest.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::fft::{Fft, Type, rfftfreq};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! let tone: Vec<f32> = (0..101).map(|i| (i as f32 * 7.0 / 101.0 * std::f32::consts::TAU).cos()).collect();
//! let fft = Fft::new(tone.len());
//! let spectrum = kernels.rfft(&fft, &tone).await?.value;
//! assert!((spectrum[7].re - 50.5).abs() < 1e-3);
//! assert_eq!(rfftfreq(101, 1.0 / 101.0)?[7], 7.0);
//! let again = kernels.irfft(&fft, &spectrum).await?.value;
//! assert!((again[100] - tone[100]).abs() < 1e-5);
//!
//! let down_columns = Fft::shape(&[3, 2]).axes(&[0]);
//! let cosines = kernels.dct(&down_columns, Type::Two, &[1.0, 5.0, 1.0, 5.0, 1.0, 5.0]).await?.value;
//! assert!((cosines[0] - 6.0).abs() < 1e-5 && (cosines[1] - 30.0).abs() < 1e-5);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod block;
mod bluestein;
mod butterfly;
mod cpu;
mod cpu_cosine;
mod cpu_lines;
mod factors;
mod frequencies;
mod gpu;
mod real;
mod roots;
mod shape;
mod stockham;
mod wrapped;

use bytemuck::Pod;
use gigaplate_runtime::Buffer;
use num_complex::Complex32;
use rustfft::FftDirection as Direction;
use rustfft::FftDirection::{Forward, Inverse};

pub(crate) use self::factors::padded_len;
pub use self::frequencies::{fftfreq, fftshift, fftshift2, ifftshift, ifftshift2, rfftfreq};
use self::shape::Transform;
pub use self::shape::{Fft, Norm};
use crate::call::{Done, Family, Kernels, Report};
use crate::error::{Result, check_len};
use crate::plan::{Plan, Planner};

/// The type of a cosine or sine transform. Each is the inverse of the other, up to a factor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Type {
    /// Type II, which is the usual one.
    #[default]
    Two,
    /// Type III.
    Three,
}

/// Declares each transform as a call that gives a vector, a call that fills a slice, and a plan.
macro_rules! transforms {
    ($($(#[$doc:meta])* $name:ident, $into:ident($($kind:ident)?): $from:ty => $to:ty = $transform:expr;)*) => {
        impl Kernels {$(
            $(#[$doc])*
            pub async fn $name(&self, fft: &Fft, $($kind: Type,)? input: &[$from]) -> Result<Done<Vec<$to>>> {
                let mut output = bytemuck::zeroed_vec(fft.output_len($transform, input.len())?);
                Ok(self.transform(fft, $transform, input, &mut output).await?.with(output))
            }

            #[doc = concat!("[`Kernels::", stringify!($name), "`], into the caller's slice.")]
            pub async fn $into(&self, fft: &Fft, $($kind: Type,)? input: &[$from], output: &mut [$to]) -> Result<Report> {
                self.transform(fft, $transform, input, output).await
            }
        )*}

        impl Planner {$(
            #[doc = concat!("Plans [`Kernels::", stringify!($name), "`]. It leaves the input as it is.")]
            pub async fn $name(&self, fft: &Fft, $($kind: Type,)? input: &Buffer<$from>, output: &Buffer<$to>) -> Result<Plan> {
                self.transform(fft, $transform, input, output).await
            }
        )*}
    };
}

transforms! {
    /// The forward transform.
    fft, fft_into(): Complex32 => Complex32 = Transform::Complex(Forward);
    /// The inverse transform.
    ifft, ifft_into(): Complex32 => Complex32 = Transform::Complex(Inverse);
    /// The forward transform of real input, without the negative frequencies of its last axis.
    rfft, rfft_into(): f32 => Complex32 = Transform::Real(Forward);
    /// The inverse of [`Kernels::rfft`], to the length that `fft` gives. The imaginary parts at
    /// zero frequency and at Nyquist's are ignored.
    irfft, irfft_into(): Complex32 => f32 = Transform::Real(Inverse);
    /// The discrete cosine transform, as SciPy's `dctn`.
    dct, dct_into(kind): f32 => f32 = Transform::Cosine(Forward, kind);
    /// The inverse of [`Kernels::dct`] of the same type.
    idct, idct_into(kind): f32 => f32 = Transform::Cosine(Inverse, kind);
    /// The discrete sine transform, as SciPy's `dstn`.
    dst, dst_into(kind): f32 => f32 = Transform::Sine(Forward, kind);
    /// The inverse of [`Kernels::dst`] of the same type.
    idst, idst_into(kind): f32 => f32 = Transform::Sine(Inverse, kind);
}

impl Kernels {
    async fn transform<A: Pod, B: Pod>(
        &self,
        fft: &Fft,
        transform: Transform,
        input: &[A],
        output: &mut [B],
    ) -> Result<Report> {
        check_len("the output", output.len(), fft.output_len(transform, input.len())?)?;
        let cpu = |output: &mut [B]| self.cpu_fft.transform(fft, transform, input, output);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.transform(fft, transform, input, output).await
        };
        self.call_batch(Family::Fft, fft.array_lens(transform)?, input, output, cpu, plan).await
    }
}

impl Planner {
    async fn transform<A: Pod, B: Pod>(
        &self,
        fft: &Fft,
        transform: Transform,
        input: &Buffer<A>,
        output: &Buffer<B>,
    ) -> Result<Plan> {
        let len = fft.output_len(transform, input.len())?;
        let mut builder = self.unary_builder(input, output, len)?;
        builder.steps(fft, transform, &input.cast(), &output.cast()).await?;
        builder.build().await
    }
}

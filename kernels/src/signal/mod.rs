//! Windows, a spectrum analyser, convolution and image filters, all on the FFT.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::signal::{Analyser, Extent, Window};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! let tone: Vec<f32> = (0..256).map(|i| 0.1 * (i as f32 * 0.8).sin()).collect();
//! let levels = kernels.spectrum(&Analyser::new(256).window(Window::FlatTop), &tone).await?.value;
//! assert!((levels[33] + 20.0).abs() < 0.02); // a tenth is -20 dB, even between two bins
//!
//! let smooth = kernels.convolve(Extent::Valid, &[0.0, 2.0, 6.0], &[0.5, 0.5]).await?.value;
//! assert!((smooth[0] - 1.0).abs() < 1e-5 && (smooth[1] - 4.0).abs() < 1e-5);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod convolve;
mod filter;
mod spectrum;
mod window;

pub use convolve::Extent;
pub use filter::ImageFilter;
pub use spectrum::Analyser;
pub use window::{Taper, Window};

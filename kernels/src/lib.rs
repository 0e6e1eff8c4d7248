#![doc = include_str!("../README.md")]
//!
//! Plans also record into another wgpu program's encoder, through [`interop`], and [`custom`]
//! makes one from your own WGSL.
//!
//! # What holds for every kernel
//!
//! - Arrays are row by row, and hold at most 2³¹ elements. On a GPU each must fit one binding.
//! - The same input on the same device gives the same bits. No float is added by an atomic.
//! - **NaN is a missing number.** Whatever is computed from one is NaN, even a minimum.
//!   It is in no bin, pixel or cluster, and a heatmap leaves it transparent.
//! - A GPU may take numbers below 1.2e-38 as zero.
//! - Calls are futures, and never block on the GPU. The CPU paths run on rayon's threads while
//!   the future is polled.

// wgpu's handles are not `Send` in a browser, where there is one thread.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

pub mod binning;
mod cache;
mod call;
pub mod custom;
mod error;
pub mod fft;
pub mod fluid;
mod grid;
pub mod heatmap;
pub mod histogram;
pub mod interop;
pub mod kmeans;
mod mask;
pub mod matmul;
pub mod nbody;
pub mod particles;
mod plan;
pub mod points;
mod random;
pub mod reduce;
pub mod signal;
pub mod spmv;
pub mod wave;

pub use call::{Backend, Done, Family, Kernels, Reason, Report};
pub use error::{Error, Result};
pub use gigaplate_runtime::{self as runtime, Buffer, Gpu, GpuOptions};
pub use num_complex::Complex32;
pub use plan::{Plan, Planner};

//! Where a call runs, and why.

use std::fmt;
use std::time::Duration;

/// Where a kernel runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// All cores, through rayon.
    Cpu,
    /// Compute shaders.
    Gpu,
}

/// A group of kernels that share a threshold for using the GPU. Each variant says how a call's work
/// is counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// Input elements.
    Fft,
    /// Input elements.
    Signal,
    /// Multiplications.
    Matmul,
    /// Nonzeros.
    Spmv,
    /// Cells × steps.
    Fluid,
    /// Cells × steps.
    Wave,
    /// Bodies² × steps.
    NBody,
    /// Particles × steps.
    Particles,
    /// Coordinates × clusters.
    KMeans,
    /// Input elements.
    Histogram,
    /// Input elements.
    Binning,
    /// Input elements.
    Heatmap,
    /// Points.
    Points,
    /// Input elements, of a reduction, a scan, or a fluid's field or force.
    Reduce,
}

impl Family {
    /// The least work at which an H100 beats 16 cores, as measured by `benches/crossover.rs`. A call
    /// pays for an upload and a readback, so the lightest kernels never win.
    pub(super) fn default_threshold(self) -> u64 {
        match self {
            Self::Fluid | Self::Points => 1 << 16,
            Self::Signal | Self::Wave => 1 << 18,
            Self::Histogram | Self::Particles => 1 << 20,
            Self::NBody | Self::KMeans => 1 << 22,
            Self::Matmul => 1 << 32,
            Self::Fft | Self::Spmv | Self::Binning | Self::Heatmap | Self::Reduce => u64::MAX,
        }
    }
}

/// Why a call ran where it did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The caller chose the backend.
    Asked,
    /// No GPU could be opened, with the cause.
    NoGpu(String),
    /// The device is a driver that runs shaders on the CPU, more slowly than the CPU path.
    SoftwareGpu,
    /// The GPU takes calls whose work reaches the threshold.
    Size {
        /// As the call's [`Family`] counts it.
        work: u64,
        /// `u64::MAX` where the transfers cost more than the CPU path at any size.
        threshold: u64,
    },
}

/// How a call ran.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The backend that ran it.
    pub backend: Backend,
    /// Why that backend was chosen.
    pub reason: Reason,
    /// The whole call, with planning and transfers.
    pub elapsed: Duration,
}

impl Report {
    pub(crate) fn with<T>(self, value: T) -> Done<T> {
        Done { value, report: self }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backend = if self.backend == Backend::Gpu { "GPU" } else { "CPU" };
        write!(f, "{:.1?} on the {backend} (", self.elapsed)?;
        match &self.reason {
            Reason::Asked => write!(f, "as asked)"),
            Reason::NoGpu(cause) => write!(f, "{cause})"),
            Reason::SoftwareGpu => write!(f, "the device is a software driver)"),
            Reason::Size { threshold: u64::MAX, .. } => write!(f, "transfers would cost more)"),
            Reason::Size { work, threshold } => {
                write!(f, "its work is {work}, and the GPU takes {threshold} or more)")
            }
        }
    }
}

/// A call's result, with its report.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Done<T> {
    /// The result.
    pub value: T,
    /// The backend, the reason and the time.
    pub report: Report,
}

impl<T> Done<T> {
    /// Changes the result, and keeps the report.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Done<U> {
        Done { value: change(self.value), report: self.report }
    }
}

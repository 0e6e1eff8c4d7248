//! What can go wrong on a device.

use crate::diagnostic::Diagnostic;

/// A result whose error is the runtime's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the device, or a request that it cannot meet.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter meets the options.
    #[error("no GPU to use: {0}")]
    NoAdapter(String),
    /// A resource exceeds one of the device's limits.
    #[error("{label} needs {needed} {unit}, and the device allows {limit}")]
    TooLarge {
        /// The resource.
        label: &'static str,
        /// What was asked for.
        needed: u64,
        /// The device's limit.
        limit: u64,
        /// What both numbers count.
        unit: &'static str,
    },
    /// The device's memory, or the budget set for it, is spent.
    #[error("out of GPU memory for {label}, with {in_use} bytes in use")]
    OutOfMemory {
        /// What was being made.
        label: &'static str,
        /// Bytes that this [`Gpu`](crate::Gpu) held when the request failed.
        in_use: u64,
    },
    /// The device is gone, and everything on it.
    #[error("the GPU was lost: {0}")]
    DeviceLost(String),
    /// The request broke a rule of WebGPU.
    #[error("the GPU refused {label}: {message}")]
    Invalid {
        /// What was being made or run.
        label: &'static str,
        /// The cause.
        message: String,
    },
    /// A shader does not compile.
    #[error("{label} does not compile: {}", lines(.diagnostics))]
    Shader {
        /// The kernel.
        label: &'static str,
        /// Its errors and warnings.
        diagnostics: Vec<Diagnostic>,
    },
    /// The batch that would have delivered a result was dropped, or failed.
    #[error("the batch that holds this read was never submitted")]
    NotSubmitted,
    /// Timing was asked of a device without timestamp queries.
    #[error("this device has no timestamp queries")]
    NoTimestamps,
}

fn lines(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
}

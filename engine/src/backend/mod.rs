//! The backends, which hold a world and run the model's rules on it: one on the CPU, one on a GPU.

pub(crate) mod capacity;
pub(crate) mod cpu;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod ensemble;
pub(crate) mod gpu;
#[cfg(test)]
pub(crate) mod oracle;
#[cfg(test)]
mod random_kernels;
pub(crate) mod schedule;
pub(crate) mod stepper;
pub(crate) mod table;
#[cfg(test)]
mod tests;

use std::fmt;

use gigaplate_runtime::Gpu;

use crate::backend::capacity::{Contents, MemoryLimits};
use crate::backend::gpu::ensemble::member::Member;
use crate::common::error::Result;
use crate::common::size::Size;

/// Where a world lives and runs. The choice changes its speed and nothing else.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Backend {
    /// In memory, on the threads of the current rayon pool.
    Cpu,
    /// On a device.
    Gpu(Gpu),
    /// On a device, in a place of an ensemble.
    #[doc(hidden)]
    Member(Member),
}

impl Backend {
    /// `"gpu"` or `"cpu"`.
    pub fn kind(&self) -> &'static str {
        self.gpu().map_or("cpu", |_| "gpu")
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu => None,
            Self::Gpu(gpu) => Some(gpu),
            Self::Member(member) => Some(member.gpu()),
        }
    }

    /// Fails as [`Simulation::new`](crate::Simulation::new) would for a world that is known to be
    /// too large, without making one.
    pub fn check_room(&self, size: Size) -> Result<()> {
        self.memory_limits().check(size, Contents::usual())
    }

    /// The largest world of this shape within the known limits. A graphics card does not say how
    /// much memory it has, so there a smaller one may still run out.
    pub fn largest_world(&self, shape: Size) -> Option<Size> {
        self.memory_limits().largest(shape, Contents::usual())
    }

    pub(crate) fn memory_limits(&self) -> MemoryLimits {
        MemoryLimits::on(self.gpu())
    }
}

#[cfg(test)]
impl Backend {
    pub(crate) fn both() -> [Self; 2] {
        let options = gigaplate_runtime::GpuOptions::default().allow_software(true);
        let gpu = pollster::block_on(Gpu::request(&options));
        [Self::Cpu, Self::Gpu(gpu.unwrap())]
    }
}

/// The adapter's name, or the number of threads.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.gpu(), rayon::current_num_threads()) {
            (Some(gpu), _) => f.write_str(&gpu.report().name),
            (None, 1) => f.write_str("CPU, 1 thread"),
            (None, threads) => write!(f, "CPU, {threads} threads"),
        }
    }
}

//! Choosing a backend. It is in this layer because a GPU is tested by running a simulation on it.

use gigaplate_runtime::{Gpu, GpuOptions};

use crate::backend::Backend;
use crate::common::error::Result;
use crate::common::size::Size;

// Round figures in seconds, from an H100 and its host.
/// Opening a GPU, and loading its shaders.
const GPU_START: f64 = 0.5;
/// A tick on a GPU, however few positions it has. The worlds of an ensemble share it.
const GPU_TICK: f64 = 40e-6;
/// A tick on one of the CPU's threads, and each position in it.
const CPU_TICK: f64 = 2e-6;
const CPU_POSITION: f64 = 25e-9;

impl Backend {
    /// Whether the CPU would run this many worlds for this many ticks sooner than a GPU could.
    /// [`u64::MAX`] ticks stand for a run of any length.
    pub fn cpu_is_faster(size: Size, worlds: u64, ticks: u64) -> bool {
        let rounds = worlds as f64 / worlds.clamp(1, rayon::current_num_threads() as u64) as f64;
        // Setting a world up takes about as long as these few ticks.
        let ticks = ticks as f64 + 10.0;
        rounds * ticks * (CPU_TICK + CPU_POSITION * size.area() as f64)
            < GPU_START + ticks * GPU_TICK
    }

    /// A hardware GPU if there is one that passes its [self-test](Self::self_test), and otherwise
    /// the CPU, which is faster than a software adapter.
    pub async fn auto() -> Self {
        Self::try_auto().await.unwrap_or(Self::Cpu)
    }

    /// Like [`Backend::auto`], but a GPU that fails its self-test is an error.
    pub async fn try_auto() -> Result<Self> {
        let backend = Gpu::request(&GpuOptions::default()).await.map_or(Self::Cpu, Self::Gpu);
        #[cfg(not(target_arch = "wasm32"))]
        backend.self_test().await?;
        Ok(backend)
    }
}

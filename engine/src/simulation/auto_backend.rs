//! Choosing a backend. It is in this layer because a GPU is tested by running a simulation on it.

use gigaplate_runtime::{Gpu, GpuOptions};

use crate::backend::Backend;
use crate::common::error::Result;

impl Backend {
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

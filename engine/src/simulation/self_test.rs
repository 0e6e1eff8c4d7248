//! Checking a new adapter and driver once against the CPU.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use gigaplate_runtime::AdapterReport;

use crate::backend::Backend;
use crate::common::error::{Error, Result};
use crate::common::size::Size;
use crate::scenario::Scenario;
use crate::simulation::parity::{Verdict, compare};

/// Few enough that most of the time goes to compiling shaders, which a run needs anyway.
const TICKS: u64 = 40;

/// An empty file at this path means that this build has passed on this adapter and driver.
fn marker_path(adapter: &AdapterReport) -> Option<PathBuf> {
    let program = std::env::current_exe().and_then(fs::metadata).ok()?;
    let mut hasher = DefaultHasher::new();
    (&adapter.name, adapter.api, &adapter.driver, program.modified().ok()).hash(&mut hasher);
    Some(dirs::cache_dir()?.join(format!("gigaplate/checked/{:016x}", hasher.finish())))
}

impl Backend {
    /// Fails if a GPU's driver refuses a shader, or if a small world runs differently there than
    /// on the CPU. A pass is remembered in the user's cache folder.
    pub async fn self_test(&self) -> Result<()> {
        for device in self.devices() {
            device.test_device().await?;
        }
        Ok(())
    }

    async fn test_device(&self) -> Result<()> {
        let Self::Gpu(gpu) = self else { return Ok(()) };
        let marker = marker_path(gpu.report());
        if marker.as_ref().is_some_and(|marker| marker.exists()) {
            return Ok(());
        }
        let scenario = Scenario::built_in("crowded")?.size(Size::new(65, 33)?).build_with(None)?;
        let cause = match compare(&scenario, [self, &Self::Cpu], TICKS, TICKS).await {
            Ok(Verdict::Agree(..)) => {
                // If this cannot be written, the test runs again next time.
                let _ = marker.map(|marker| {
                    fs::create_dir_all(marker.with_file_name(""))?;
                    fs::write(marker, "")
                });
                return Ok(());
            }
            Ok(Verdict::Differ(mismatch)) => format!("it differs from the CPU at {mismatch}"),
            Err(error) => error.to_string(),
        };
        Err(Error::SelfTest { adapter: self.to_string(), cause })
    }
}

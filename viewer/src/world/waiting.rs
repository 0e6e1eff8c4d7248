//! Waiting for a backend to finish its work.

use std::time::Duration;

use gigaplate_engine::{Backend, Result};
use web_time::Instant;

/// Waits for all the work that a backend has been given.
pub async fn finish(backend: &Backend) -> Result<()> {
    match backend {
        Backend::Gpu(gpu) => Ok(gpu.finished().await?),
        _ => Ok(()),
    }
}

/// How long a wait for an idle backend takes. Firefox answers on a timer of 100 ms.
pub async fn latency(backend: &Backend) -> Result<Duration> {
    let mut shortest = Duration::MAX;
    finish(backend).await?;
    for _ in 0..3 {
        let start = Instant::now();
        finish(backend).await?;
        shortest = shortest.min(start.elapsed());
    }
    Ok(shortest)
}

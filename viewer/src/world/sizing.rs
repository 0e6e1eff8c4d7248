//! Choosing a size of world that a device runs fast.

use std::time::Duration;

use gigaplate_engine::{Backend, Result, Scenario, Simulation, Size};
use web_time::Instant;

use super::waiting::{finish, latency};

/// Each has about twice the positions of the one before.
pub const SIZES: [&str; 11] = [
    "256x128",
    "384x192",
    "512x256",
    "768x384",
    "1024x512",
    "1536x768",
    "2048x1024",
    "3072x1536",
    "4096x2048",
    "6144x3072",
    "8192x4096",
];

/// Hunters are at work in `genesis` by tick 3,000 or so. With a third of the time going to the
/// window, this rate gets there in 15 seconds.
const TARGET_TICKS_PER_SECOND: f64 = 300.0;
/// A scenario keeps a size that it asks for, up to this many times the area of the fast size.
const MAX_AREA_FACTOR: u64 = 16;
/// Built-in scenarios that need more room than the first of [`SIZES`]. In less, a wave of hunters
/// meets itself and eats the last of the prey.
const MIN_SIZES: [(&str, &str); 1] = [("predator-prey", "512x256")];
const PROBE_DURATION: Duration = Duration::from_millis(40);

/// The ticks per second of a crowded world: the best of three short runs.
async fn probe(backend: &Backend, size: Size, latency: Duration) -> Result<f64> {
    let scenario = Scenario::built_in("crowded")?.size(size).build()?;
    let mut world = Simulation::new(&scenario, backend).await?;
    let (mut ticks, mut best) = (1, 0.0_f64);
    for _ in 0..3 {
        finish(backend).await?;
        let start = Instant::now();
        world.step(ticks).await?;
        finish(backend).await?;
        // Work too short to show beside the latency counts as an eighth of it, so that a larger
        // size is tried.
        let work = start.elapsed().saturating_sub(latency).max(latency / 8);
        best = best.max(ticks as f64 / work.as_secs_f64().max(1e-5));
        ticks = ((best * PROBE_DURATION.max(4 * latency).as_secs_f64()) as u64).clamp(1, 40);
    }
    Ok(best)
}

/// The largest of [`SIZES`] that is expected to be fast enough, and to fit.
pub async fn measure_fast_size(backend: &Backend) -> Result<Size> {
    let sizes = SIZES.iter().map(|size| size.parse()).collect::<Result<Vec<Size>>>()?;
    let (mut tried, latency) = (sizes[0], latency(backend).await?);
    loop {
        // A small world leaves the device partly idle, so this underestimates. The size that it
        // gives is probed next.
        let affordable =
            probe(backend, tried, latency).await? * tried.area() as f64 / TARGET_TICKS_PER_SECOND;
        let is_suitable =
            |size: &&Size| size.area() as f64 <= affordable && backend.check_room(**size).is_ok();
        let best = *sizes.iter().rfind(is_suitable).unwrap_or(&sizes[0]);
        if best.area() <= tried.area() || best == Size::FULL {
            return Ok(best);
        }
        tried = best;
    }
}

/// The size to give a scenario on a device with this fast size. It keeps the aspect ratio.
pub fn fit(scenario: &Scenario, fast_size: Size) -> Result<Size> {
    let (own_size, mut area) = (scenario.size(), fast_size.area());
    if let Some((_, min_size)) = MIN_SIZES.iter().find(|(name, _)| *name == scenario.name()) {
        area = area.max(min_size.parse::<Size>()?.area());
    }
    if own_size.area() <= area * if own_size == Size::FULL { 1 } else { MAX_AREA_FACTOR } {
        return Ok(own_size);
    }
    let scale = (area as f64 / own_size.area() as f64).sqrt();
    let shrink = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(shrink(own_size.width()), shrink(own_size.height()))
}

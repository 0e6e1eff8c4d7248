//! The size of world that a device can make lively.

use std::time::Duration;

use gigaplate_engine::{Backend, Result, Scenario, Simulation, Size};
use web_time::Instant;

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
const TICKS_A_SECOND: f64 = 300.0;
/// A scenario keeps a size that it has asked for, up to this many times the lively one.
const BEARABLE: u64 = 16;
/// Built-in scenarios that need more room than the first of [`SIZES`]. In less, a wave of hunters
/// meets itself and eats the last of the prey.
const LEAST: [(&str, &str); 1] = [("predator-prey", "512x256")];
const PROBE: Duration = Duration::from_millis(40);

/// Ticks a second of a full world, the best of three short runs.
async fn probe(backend: &Backend, size: Size, latency: Duration) -> Result<f64> {
    let scenario = Scenario::built_in("crowded")?.size(size).build()?;
    let mut world = Simulation::new(&scenario, backend).await?;
    let (mut ticks, mut best) = (1, 0.0_f64);
    for _ in 0..3 {
        super::finish(backend).await?;
        let start = Instant::now();
        world.step(ticks).await?;
        super::finish(backend).await?;
        // Work that hides within the wait is taken for an eighth of it, and a larger size is tried.
        let work = start.elapsed().saturating_sub(latency).max(latency / 8);
        best = best.max(ticks as f64 / work.as_secs_f64().max(1e-5));
        ticks = ((best * PROBE.max(4 * latency).as_secs_f64()) as u64).clamp(1, 40);
    }
    Ok(best)
}

/// The largest of [`SIZES`] that is expected to be fast enough, and to fit.
pub async fn choose(backend: &Backend) -> Result<Size> {
    let sizes = SIZES.iter().map(|size| size.parse()).collect::<Result<Vec<Size>>>()?;
    let (mut tried, latency) = (sizes[0], super::latency(backend).await?);
    loop {
        // A small world leaves a device partly idle, so this is too low, and is tried in its turn.
        let affordable =
            probe(backend, tried, latency).await? * tried.area() as f64 / TICKS_A_SECOND;
        let suits =
            |size: &&Size| size.area() as f64 <= affordable && backend.check_room(**size).is_ok();
        let best = *sizes.iter().rfind(suits).unwrap_or(&sizes[0]);
        if best.area() <= tried.area() || best == Size::FULL {
            return Ok(best);
        }
        tried = best;
    }
}

/// The size to give a scenario, in its own shape, on a device where `lively` is.
pub fn fit(scenario: &Scenario, lively: Size) -> Result<Size> {
    let (own, mut area) = (scenario.size(), lively.area());
    if let Some((_, least)) = LEAST.iter().find(|(name, _)| *name == scenario.name()) {
        area = area.max(least.parse::<Size>()?.area());
    }
    if own.area() <= area * if own == Size::FULL { 1 } else { BEARABLE } {
        return Ok(own);
    }
    let scale = (area as f64 / own.area() as f64).sqrt();
    let shrink = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(shrink(own.width()), shrink(own.height()))
}

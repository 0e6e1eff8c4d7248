//! Measures how long a world stands still for a snapshot: the longest wait for ten ticks, with no
//! snapshot, and with captures that drain while it runs.
//!
//!     cargo run --release -p gigaplate-engine --example stall -- [SCENARIO [SIZE]]

use std::error::Error;
use std::time::{Duration, Instant};

use gigaplate_engine::runtime::{Gpu, GpuOptions};
use gigaplate_engine::{Backend, Draining, Scenario, Simulation};

const TICKS: u64 = 10;
const WARM_UP: u64 = 500;
const ROUNDS: usize = 3;

type Saving = Draining<gigaplate_engine::Result<Vec<u8>>>;

async fn capture(world: &mut Simulation) -> Result<Saving, Box<dyn Error>> {
    let capture = world.capture().await?.ok_or("the GPU has no room for a copy")?;
    Ok(capture.drain(async |capture| {
        let mut bytes = Vec::new();
        capture.save(&mut bytes).await.map(|()| bytes)
    }))
}

/// Runs from one census to another, past the end of `saving`. Returns the longest time that ten
/// ticks took, of which the first began at `start`.
async fn run_on(
    (world, gpu): (&mut Simulation, &Gpu),
    mut start: Instant,
    saving: Option<&Saving>,
) -> Result<Duration, Box<dyn Error>> {
    let (interval, mut longest) = (world.scenario().census_interval(), Duration::ZERO);
    let end = world.tick() + 3 * interval;
    while world.tick() < end
        || world.ticks_to_census() < interval
        || saving.is_some_and(|saving| !saving.is_finished())
    {
        world.step(TICKS.min(world.ticks_to_census())).await?;
        gpu.finished().await?;
        longest = longest.max(std::mem::replace(&mut start, Instant::now()).elapsed());
        if let Some(stop) = world.stopped() {
            return Err(format!("the world has stopped: {stop:?}").into());
        }
    }
    Ok(longest)
}

async fn measure() -> Result<(), Box<dyn Error>> {
    let argument = |nth, default: &str| std::env::args().nth(nth).unwrap_or(default.into());
    let scenario = Scenario::built_in(&argument(1, "crowded"))?;
    let scenario = scenario.size(argument(2, "8192x4096").parse()?).build()?;
    let gpu = Gpu::request(&GpuOptions::default().allow_software(true)).await?;
    let mut world = Simulation::new(&scenario, &Backend::Gpu(gpu.clone())).await?;
    world.step(WARM_UP).await?;

    let (saving, mut saved) = (capture(&mut world).await?, Vec::new());
    world.save(&mut saved).await?;
    run_on((&mut world, &gpu), Instant::now(), Some(&saving)).await?;
    if saving.finish().await? != saved {
        return Err("a capture gives other bytes than a save".into());
    }

    println!("{} on {}", scenario.size(), gpu.report().name);
    let usual = run_on((&mut world, &gpu), Instant::now(), None).await?;
    println!("with no snapshot, {TICKS} ticks take at most {usual:.1?}");
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let saving = capture(&mut world).await?;
        let captured = start.elapsed();
        let longest = run_on((&mut world, &gpu), start, Some(&saving)).await?;
        saving.finish().await?;
        println!(
            "with a capture of {captured:.1?}, at most {longest:.1?}; saved within {:.1?}",
            start.elapsed()
        );
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    pollster::block_on(measure())
}

//! Evolves a small world, and prints the genome that leads it.
//!
//! `cargo run --release -p gigaplate-engine --example evolve`

use gigaplate_engine::{Backend, Result, Scenario, Simulation};

async fn evolve() -> Result<()> {
    let scenario = Scenario::built_in("genesis")?.size("512x256".parse()?).seed(7).build()?;
    let mut world = Simulation::new(&scenario, &Backend::auto().await).await?;
    for _ in 0..10 {
        world.step(1000).await?;
        let now = world.statistics().await?;
        println!("tick {}: {} cells, {} of them hunters", now.tick, now.population, now.hunters);
    }
    if let Some(leader) = &world.statistics().await?.leader {
        println!("\n{} leads with {} cells:\n{}", leader.id, leader.population, leader.genome);
    }
    println!("hash {}", world.hash().await?);
    Ok(())
}

fn main() -> Result<()> {
    pollster::block_on(evolve())
}

//! The worlds that a benchmark times: one, or an ensemble of seeds.

use anyhow::ensure;
use gigaplate_engine::{Backend, Ensemble, Scenario, ScenarioBuilder, Simulation, StateHash};

use crate::doctor::{SELF_TEST_SCENARIO, SELF_TEST_SIZE, SELF_TEST_TICKS};

pub struct Worlds {
    /// In the order of the ensemble's places.
    all: Vec<Simulation>,
    ensemble: Ensemble,
}

impl Worlds {
    /// Worlds with the scenario's seed, and with those that follow it.
    pub async fn new(
        scenario: &ScenarioBuilder,
        count: usize,
        backend: &Backend,
    ) -> anyhow::Result<Self> {
        let first = scenario.build()?;
        backend.check_room(first.size())?;
        let mut ensemble = Ensemble::new(backend, first.size(), count).await?;
        let seeds = (0..count as u64).map(|nth| first.seed().wrapping_add(nth)).collect();
        let all = ensemble.run(seeds, async |seed, backend| {
            Simulation::new(&scenario.clone().seed(seed).build()?, backend).await
        });
        Ok(Self { all: all.into_iter().collect::<Result<_, _>>()?, ensemble })
    }

    /// Does something to all at once.
    pub fn each<T: Send>(
        &mut self,
        task: impl AsyncFn(&mut Simulation) -> anyhow::Result<T> + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let outcomes =
            self.ensemble.run(self.all.iter_mut().collect(), async |world, _| task(world).await);
        outcomes.into_iter().collect()
    }

    /// The only one.
    #[cfg(feature = "window")]
    pub fn into_world(mut self) -> Simulation {
        self.all.swap_remove(0)
    }
}

/// Runs the first tick of other worlds like those to be timed, since a driver takes longer to compile
/// their shaders than a fast world takes for thousands of ticks.
pub async fn compile_shaders(
    scenario: &ScenarioBuilder,
    count: usize,
    backend: &Backend,
) -> anyhow::Result<()> {
    let mut worlds = Worlds::new(scenario, count, backend).await?;
    worlds.each(async |world| Ok(world.step(1).await?)).map(drop)
}

/// Checks a small ensemble against the CPU.
pub async fn self_test(backend: &Backend) -> anyhow::Result<()> {
    let small = Scenario::built_in(SELF_TEST_SCENARIO)?.size(SELF_TEST_SIZE.parse()?);
    let hashes = async |backend| -> anyhow::Result<Vec<StateHash>> {
        Worlds::new(&small, 3, backend).await?.each(async |world| {
            world.step(SELF_TEST_TICKS).await?;
            Ok(world.hash().await?)
        })
    };
    ensure!(
        hashes(backend).await? == hashes(&Backend::Cpu).await?,
        "an ensemble on {backend} differs from the CPU"
    );
    Ok(())
}

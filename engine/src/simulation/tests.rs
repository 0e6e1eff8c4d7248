//! Worlds past tick 2³² or with a full species table, which take too long to reach by stepping.

use std::io::Cursor;

use pollster::FutureExt as _;

use crate::backend::Backend;
use crate::backend::capacity::Contents;
use crate::backend::local::LocalStepper;
use crate::backend::stepper::Stepper;
use crate::common::error::Result;
use crate::lineage::Lineage;
use crate::model::maps::{Map, Maps};
use crate::model::rules::Context;
use crate::model::rules_1::RulesVersion;
use crate::model::world::World;
use crate::pictures::View;
use crate::scenario::Scenario;
use crate::simulation::{Picture, Simulation};
use crate::statistics::Statistics;
use crate::storage::Snapshot;

const WRAP: u64 = 1 << 32;
/// Between two censuses, so that new species are born on both sides of the wrap.
const START: u64 = WRAP - 146;

async fn run_across_the_wrap(backend: &Backend) -> Result<(Statistics, Lineage, Picture, Vec<u8>)> {
    let events = format!(
        "[{{ do = 'kill', share = 0.3, at = {} }}, {{ do = 'inoculate', organism = 'mat', count = 50, at = {} }}]",
        WRAP - 1,
        WRAP + 1
    );
    let scenario = Scenario::built_in("crowded")?.size("80x48".parse()?).set("events", &events);
    let scenario = scenario.set("mutation.scale", "10").set("seasons.length", "70").build()?;
    let mut world = Simulation::new(&scenario, backend).await?;
    world.submit_collection().await?;
    let stored = world.statistics().await?.stored_energy();
    (world.elapsed, world.cached_statistics) = (START, None);
    world.totals.births += WRAP - 100;
    world.totals.energy_light += WRAP - 100;
    world.totals.energy_heat += WRAP - 100;
    let before = world.totals;
    if let Stepper::Whole(LocalStepper::Gpu(gpu)) = &mut world.stepper {
        gpu.fill_low_words().await?;
    }

    world.step(170).await?;
    let mut saved = Vec::new();
    world.save(&mut saved).await?;
    let mut loaded =
        Simulation::load(Snapshot::open("aged", Cursor::new(&saved))?, backend).await?;
    for world in [&mut world, &mut loaded] {
        world.step(150).await?;
    }
    let (statistics, lineage) = (world.statistics().await?, world.lineage().await?);
    assert!(statistics == loaded.statistics().await? && lineage == loaded.lineage().await?);

    let (totals, since) = (statistics.totals, statistics.totals.since(&before));
    assert_eq!(statistics.tick, START + 320);
    assert!(totals.births > WRAP && totals.energy_light > WRAP && totals.energy_heat > WRAP);
    assert!(since.deaths_command > 500 && since.inoculated > 40, "{since:?}");
    assert_eq!(i128::from(statistics.stored_energy()) - i128::from(stored), since.net_energy());
    Ok((statistics, lineage, world.picture(View::Clade, 128).await?, saved))
}

#[test]
fn ticks_and_totals_go_past_two_to_the_32nd_on_both_backends() {
    let [ours, theirs] =
        Backend::both().map(|backend| run_across_the_wrap(&backend).block_on().unwrap());
    assert!(ours == theirs);
    let species = ours.1.species;
    let born_within = |from, to| species.iter().any(|each| (from..to).contains(&each.id.born()));
    assert!(born_within(START, WRAP) && born_within(WRAP, WRAP + 174) && !born_within(1, START));
    assert!(species.is_sorted_by_key(|each| each.id.number()));
    assert!(species.iter().enumerate().all(|(nth, each)| each.parent < Some(nth)));
}

#[test]
fn a_table_at_its_limit_is_used_to_the_end_and_then_fails_the_run() {
    let scenario = Scenario::built_in("crowded").unwrap().size("40x40".parse().unwrap());
    let scenario = scenario.set("mutation.point", "0.3").set("death.background", "0.03");
    let scenario = scenario.set("world.species_slots", "300").build().unwrap();
    let run = async |backend: &Backend, most: u32| {
        let mut world = Simulation::new(&scenario, backend).await?;
        match &mut world.stepper {
            Stepper::Whole(LocalStepper::Cpu(cpu)) => cpu.table.used.most = most,
            Stepper::Strips(_) => unreachable!(),
            Stepper::Whole(LocalStepper::Gpu(gpu)) => gpu.budget.used.most = most,
        }
        let stepped = world.step(150).await;
        assert!(world.stepper.slots() <= most as usize);
        assert_eq!(world.save(Vec::new()).await, stepped, "only a whole world is saved");
        Result::<_>::Ok((world.hash().await?, world.statistics().await?))
    };
    let (hash, statistics) = run(&Backend::Cpu, 1 << 20).block_on().unwrap();
    // Too few for a GPU's bound on one tick's mutants, so it has to count them.
    let enough = 256 + statistics.species as u32 + 150;
    assert!(statistics.totals.new_species > 2 * u64::from(enough));
    for backend in Backend::both() {
        assert_eq!(run(&backend, enough).block_on(), Ok((hash, statistics.clone())));
        assert_eq!(
            run(&backend, 400).block_on(),
            Err(crate::common::error::Error::TooManySpecies { most: 400 })
        );
    }
}

/// Fronts that move at full speed start at the edges of areas, and lists are used to their last tick.
#[test]
fn skipping_idle_tiles_changes_nothing() {
    let text = "
        world.census_interval = 1000
        light.rate = 60
        aim.diagonal = 1
        death = { age = 0, background = 0 }
        toxin = { decay = 0, diffusion = 0.25 }
        mutation.scale = 0
        organisms.runner.genome = 'otherwise: move'
        organisms.poisoner.genome = 'otherwise: secrete'
        cost = { move = 0, upkeep = 0 }";
    let [_, gpu] = Backend::both();
    for (size, along, headings) in
        [("1300x16", "x", ["east", "west"]), ("24x1001", "y", ["south", "north"])]
    {
        let at = |line: u32| format!("where = {{ {along} = {line} }}");
        let events = format!(
            "[{{ do = 'inoculate', organism = 'runner', heading = '{}', {} }},
              {{ do = 'inoculate', organism = 'runner', heading = '{}', {} }},
              {{ do = 'inoculate', organism = 'poisoner', count = 3, at = 130, {} }},
              {{ do = 'kill', at = 200 }}]",
            headings[0],
            at(127),
            headings[1],
            at(96),
            at(640)
        );
        let scenario = Scenario::from_toml("fronts", text).size(size.parse().unwrap());
        let scenario = scenario.set("events", &events).build().unwrap();
        let run = async |backend| {
            let (mut world, mut seen) = (Simulation::new(&scenario, backend).await?, Vec::new());
            for (ticks, is_listed) in [(100, true), (23, true), (6, true), (31, false), (80, true)]
            {
                world.step(ticks).await?;
                if let Stepper::Whole(LocalStepper::Gpu(gpu)) = &world.stepper {
                    assert_eq!(gpu.activity.is_listed(), is_listed, "{size}, {}", world.elapsed);
                }
                seen.push((world.hash().await?, world.statistics().await?));
            }
            Result::<_>::Ok(seen)
        };
        let [ours, theirs] = [&gpu, &Backend::Cpu].map(|backend| run(backend).block_on().unwrap());
        assert!(ours == theirs && ours[4].1.toxin > 0 && ours[0].1.totals.moves > 3000, "{size}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn every_vector_width_gives_one_history() {
    use fearless_simd::{Level, Simd as _};
    let best = Level::new();
    let narrower =
        [best.as_avx2().map(|simd| simd.level()), best.as_sse4_2().map(|simd| simd.level())];
    let levels: Vec<_> =
        [best, Level::baseline()].into_iter().chain(narrower.into_iter().flatten()).collect();
    for (name, size) in
        [("crowded", "530x19"), ("crowded", "37x29"), ("plasmid", "70x20"), ("phage", "300x9")]
    {
        let scenario =
            Scenario::built_in(name).unwrap().size(size.parse().unwrap()).build().unwrap();
        let run = async |simd| {
            let mut world = Simulation::new(&scenario, &Backend::Cpu).await?;
            if let Stepper::Whole(LocalStepper::Cpu(cpu)) = &mut world.stepper {
                cpu.simd = simd;
            }
            world.step(60).await?;
            Result::<_>::Ok((world.hash().await?, world.statistics().await?))
        };
        let results: Vec<_> = levels.iter().map(|&simd| run(simd).block_on().unwrap()).collect();
        assert!(results.iter().all(|result| *result == results[0]), "{name} at {size}");
    }
}

#[test]
#[ignore = "takes a software driver half a minute; tests/run --full runs it"]
fn species_in_the_last_corner_of_the_largest_world_have_sites_beyond_32_bits() {
    let builder = Scenario::built_in("crowded").unwrap().set("mutation.scale", "100");
    let small = builder.size("300x8".parse().unwrap()).build().unwrap();
    let whole = World::new("65536x65536".parse().unwrap(), false);
    let strip = whole.strip(65_528..65_536, 8);
    let run = async |backend| {
        let mut source = Simulation::new(&small, &Backend::Cpu).await?;
        let rules = RulesVersion::CURRENT;
        let mut stepper = LocalStepper::new(strip, Contents::usual(), backend, rules).await?;
        for map in Map::ALL {
            stepper.set_map(&Maps::new(strip.size()), map).await?;
        }
        let (species, origins) = source.stepper.read_table().await?;
        stepper.set_table(&species, &origins).await?;
        for y in 0..8 {
            let row = source.stepper.read_positions(source.world.indices_of(y..y + 1)).await?;
            stepper.write_positions(strip.index_at([65_536 - 300, 12 + y]), &row).await?;
        }
        for tick in 0..25 {
            stepper.run_steps(&Context { world: strip, ..source.tick_context(tick) }, 0..4).await?;
        }
        let slots = stepper.list_newborn(1..=25, 0..0).await?;
        let entries = stepper.read_entries(&slots).await?;
        let mut born: Vec<_> = entries.iter().map(|(_, own)| (own.id(), own.position)).collect();
        born.sort_unstable();
        stepper.hash().await?;
        Result::<_>::Ok((born, stepper.take_tallies().await?.0.map(|tally| tally as u32)))
    };
    let [on_cpu, on_gpu] = Backend::both().each_ref().map(|own| run(own).block_on().unwrap());
    assert!(on_cpu == on_gpu);
    assert!(on_cpu.0.iter().all(|&(id, position)| id.site() == 256 + u64::from(position)));
    assert!(on_cpu.0.iter().any(|(id, _)| id.site() >= WRAP), "{:?}", on_cpu.0);
}

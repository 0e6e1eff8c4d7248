//! Random kernels on each backend, against the oracle.

use std::sync::Arc;

use gigaplate_runtime::{Gpu, GpuOptions};
use pollster::FutureExt as _;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::cpu::CpuStepper;
use super::gpu::GpuStepper;
use super::gpu::device::Device;
use super::local::LocalStepper;
use super::oracle::Oracle;
use super::random_kernels::{KernelMaker, Purpose, layout, random_steps};
use super::stepper::Stepper;
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::declared::kernel::{FIRINGS, Plane};
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::declared::{Conditions, Model};
use crate::model::layout::*;
use crate::model::maps::{Grid, Map, Maps};
use crate::model::planes::Planes;
use crate::model::rates::{CERTAIN, ExactRates, Heredity, Rates};
use crate::model::rules::edit::{AMONG_ALL, Edit, KILL, SET_NUTRIENT, selects};
use crate::model::rules::random::DitherSequence;
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::SPECIATIONS;
use crate::model::rules::{Context, Tick, Ticks};
use crate::model::rules_1::RulesVersion;
use crate::model::world::World;
use crate::statistics::census::SurveyMode;

/// The last two have several bands on the CPU, and the last several tiles in a row on a GPU.
const SIZES: [[u32; 2]; 9] =
    [[1, 1], [2, 2], [1, 9], [7, 1], [2, 19], [13, 10], [130, 3], [256, 67], [517, 35]];
const TICKS: usize = 4;

fn random_value<T: bytemuck::Pod>(random: &mut Pcg32) -> T {
    let mut value = T::zeroed();
    random.fill_bytes(bytemuck::bytes_of_mut(&mut value));
    value
}

/// Every other block has a patch.
fn random_maps(random: &mut Pcg32, world: &World) -> Maps {
    let mut seasons = || Seasons(random.next_u32() & 0x7fff_7fff);
    let mut maps = Maps::new(world.size());
    for grid in &mut maps.0 {
        let count = world.map_size().area() as u32;
        let block = |nth| if nth % 2 == 0 { seasons().0 } else { FIRST_PATCH + nth / 2 };
        let blocks = (0..count).map(block).collect();
        let patches = (0..count / 2).map(|_| std::array::from_fn(|_| seasons())).collect();
        *grid = Arc::new(Grid::of_parts(world.map_size(), blocks, patches));
    }
    maps
}

fn random_planes(random: &mut Pcg32, world: &World) -> Planes {
    let mut planes =
        Planes::new(world.padded_area as usize, PlaneLayout { scratch: 0, ..layout() });
    for plane in planes.state_planes() {
        let rows = planes.plane_mut(plane).chunks_mut(world.pitch as usize);
        for word in rows.flat_map(|row| &mut row[..world.width as usize]) {
            let drawn = random.next_u32();
            *word = match (plane, drawn % 8) {
                (Plane::Occupancy, 0) => WALL,
                (Plane::Occupancy, 1 | 2) => 0,
                (Plane::Occupancy, slot) => {
                    Occupancy(drawn).with_slot(slot).with_wall(0).with_alive(1).0
                }
                _ => drawn,
            };
        }
    }
    planes
}

fn random_stencil(random: &mut Pcg32, world: &World) -> Stencil {
    let [columns, rows] = [world.width, world.height].map(|side| {
        let ends = [(); 2].map(|()| random.next_u32() % side);
        ends[0].min(ends[1])..ends[0].max(ends[1]) + 1
    });
    let words = columns.len().div_ceil(32) * rows.len() * (random.next_u32() as usize % 2);
    Stencil::new(&columns, &rows, (0..words).map(|_| random.next_u32()).collect())
}

async fn random_world(
    random: &mut Pcg32,
    gpu: Option<&Gpu>,
    world: World,
) -> Result<(Stepper, Maps)> {
    let slots = RESERVED_SLOTS + 4;
    let mut stepper = Stepper::Whole(match gpu {
        Some(gpu) => LocalStepper::Gpu(Box::new(
            GpuStepper::new(&Device::Whole(gpu.clone()), world, layout(), slots).await?,
        )),
        None => LocalStepper::Cpu(Box::new(CpuStepper::new(
            world,
            layout(),
            slots,
            RulesVersion::CURRENT,
        ))),
    });
    let maps = random_maps(random, &world);
    for map in Map::ALL {
        stepper.set_map(&maps, map).await?;
    }
    for founder in 0..8 {
        let species = Species { founder, taken: LISTED, hue: founder, ..random_value(random) };
        let origin = Origin { parent: NO_PARENT, site: founder, ..Origin::default() };
        stepper.set_founder(&species, &origin).await?;
    }
    stepper.write_positions(0, &random_planes(random, &world)).await?;
    Ok((stepper, maps))
}

/// Runs some ticks and then two commands, and returns the tallies.
async fn run_beside_oracle(
    gpu: Option<&Gpu>,
    [width, height]: [u32; 2],
    seed: u64,
) -> Result<Vec<u64>> {
    let (random, case) = (&mut Pcg32::new(seed, 0), format!("{width}x{height}, seed {seed}"));
    let world = World::new(Size { width, height }, seed % 2 == 1);
    let (mut stepper, maps) = random_world(random, gpu, world).await?;
    let mut oracle = Oracle::copy_of(&mut stepper, world, &maps).await?;

    let conditions = Conditions { world, has_walls: true, values: Vec::new() };
    let mut model = Model::compile(&Arc::default(), conditions)?;
    // Some kernels are too long to unroll.
    model.steps = random_steps(random, if seed % 5 == 4 { 6 } else { 3 }).into();
    model.founding_chance = 1.0 / 32.0;
    if let (Stepper::Whole(LocalStepper::Gpu(gpu)), 0) = (&mut stepper, seed % 3) {
        // No tick's bound fits this table, so each has to count its founders.
        (model.founding_chance, gpu.budget.used.most) =
            (1.0, RESERVED_SLOTS + 16 + world.padded_area / 4);
    }
    if let (Stepper::Whole(LocalStepper::Gpu(gpu)), 2..) = (&mut stepper, seed % 4) {
        gpu.slices = 3;
        gpu.fill_low_words().await?;
    }
    stepper.set_model(&model);

    // Each call has new rates, so that stale ones show.
    let mut ticks_after = |done: usize| {
        let [whole, fractions] = [(); 2].map(|()| random_value::<Rates>(random));
        let rates = ExactRates { whole, fractions, heredity: Heredity::default() }.into();
        let (elapsed, dither) = (done as u64, Some(DitherSequence::new(seed)));
        Ticks { elapsed, count: TICKS - done, seed, season_length: 7, rates, dither, world }
    };
    let mut done = 0;
    while done < TICKS {
        let ticks = ticks_after(done).part(0..TICKS - 1);
        let count = stepper.run(&ticks).await?;
        (0..count).for_each(|nth| oracle.run_tick(stepper.steps(), &ticks.context(nth)));
        done += count;
    }
    let (cx, steps) = (ticks_after(done).context(0), stepper.steps().len());
    oracle.run_tick(stepper.steps(), &cx);
    assert_eq!(stepper.run_steps(&cx, 0..steps).await?.len(), steps);
    oracle.assert_matches(&mut stepper, &case).await?;

    let (key, operation) = (random_value(random), [KILL, SET_NUTRIENT][seed as usize / 2 % 2]);
    let edit = Edit { key, operation, chance: CERTAIN / 2, among: AMONG_ALL, ..Edit::default() };
    for edit in [None, Some(&edit)] {
        let purpose = Purpose::Command { reads_neighbours: edit.is_none() };
        let (kernel, stencil) =
            (KernelMaker::new(random, purpose).kernel(2), random_stencil(random, &world));
        stepper.set_stencil(&stencil).await?;
        stepper.run_kernel(&kernel, &cx, edit).await?;
        let tick = Tick { key: edit.map_or(cx.tick.key, |edit| edit.key), ..cx.tick };
        oracle.run_kernel(&kernel, &Context { tick, ..cx }, |[x, y], cell| {
            let offset = [x.wrapping_sub(stencil.bounds.left), y.wrapping_sub(stencil.bounds.top)];
            offset[0] < stencil.bounds.width
                && offset[1] < stencil.bounds.height
                && stencil.covers(offset)
                && edit.is_none_or(|edit| selects(edit, world.position_at([x, y]), cell))
        });
        oracle.assert_matches(&mut stepper, &format!("{case}, a command")).await?;
    }

    // Declared tallies come with either kind of reading, or with none before them.
    stepper.set_stencil(&Stencil::default()).await?;
    let early =
        if seed.is_multiple_of(3) { Some(stepper.take_declared_tallies().await?) } else { None };
    let standard = match seed % 3 {
        1 => stepper.survey(SurveyMode::Count).await?.0,
        _ => stepper.take_tallies().await?,
    };
    let late = stepper.take_declared_tallies().await?;
    assert!(early.is_none() || late.iter().all(|&tally| tally == 0), "{case}");
    assert_eq!([&standard.0[..], &early.unwrap_or(late)].concat(), oracle.tallies, "{case}");
    Ok(oracle.tallies)
}

/// Each case is an index into [`SIZES`] and a seed. Odd seeds have walled edges.
fn agrees_with_the_oracle(gpu: Option<&Gpu>, cases: impl IntoIterator<Item = (usize, u64)>) {
    let (mut species, mut firings) = (0, 0);
    for (size, seed) in cases {
        let tallies = run_beside_oracle(gpu, SIZES[size], seed).block_on().unwrap();
        species += tallies[SPECIATIONS as usize];
        firings += tallies[FIRINGS as usize..].iter().filter(|&&tally| tally != 0).count();
    }
    assert!(species > 100 && firings > 10, "{species} species, {firings} tallies");
}

fn adapter(name: &str, is_checked: bool) -> Gpu {
    let options = GpuOptions::default().allow_software(true).named(name);
    Gpu::request(&options.browser_conditions(is_checked)).block_on().unwrap()
}

#[test]
fn the_cpu_agrees_with_the_oracle() {
    let small = (0..280).map(|seed| (seed as usize % 7, seed));
    agrees_with_the_oracle(None, small.chain([(7, 0), (7, 1), (8, 2), (8, 3)]));
}

#[test]
fn lavapipe_agrees_with_the_oracle() {
    let cases = [(0, 10), (1, 12), (2, 13), (3, 14), (4, 15), (8, 18)];
    agrees_with_the_oracle(Some(&adapter("llvmpipe", false)), cases);
}

#[test]
fn swiftshader_with_checks_agrees_with_the_oracle() {
    agrees_with_the_oracle(Some(&adapter("swiftshader", true)), [(5, 20), (7, 23)]);
}

#[test]
fn stirring_carries_variables_with_cells_and_fields_with_the_ground() {
    let stirred = async |gpu| {
        let (random, world) =
            (&mut Pcg32::new(1, 0), World::new(Size { width: 21, height: 9 }, false));
        let (mut stepper, _) = random_world(random, gpu, world).await?;
        let mut before = random_planes(random, &world);
        before.variables[1] = before.plane(Plane::Vitals).to_vec();
        before.fields[1] = before.plane(Plane::Ground).to_vec();
        stepper.write_positions(0, &before).await?;
        stepper.set_stencil(&Stencil::new(&(0..21), &(0..9), Vec::new())).await?;
        for _ in 0..4 {
            stepper.stir(random_value(random)).await?;
        }
        let after = stepper.read_positions(0..world.padded_area as usize).await?;
        assert!(
            after.variables[1] == after.plane(Plane::Vitals)
                && after.fields[1] == after.plane(Plane::Ground)
        );
        assert!(after.variables[0] != before.variables[0] && after.fields[0] != before.fields[0]);
        Result::<_>::Ok([after.variables, after.fields])
    };
    let gpu = adapter("llvmpipe", false);
    assert_eq!(stirred(None).block_on().unwrap(), stirred(Some(&gpu)).block_on().unwrap());
}

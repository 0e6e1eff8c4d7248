//! A model's steps in the plainest way, a position and an operation at a time. Tests hold both
//! backends to it.

use crate::backend::stepper::Stepper;
use crate::common::error::Result;
use crate::model::declared::kernel::*;
use crate::model::layout::{NO_PARENT, Occupancy, Origin, Species, UNLISTED, WALL};
use crate::model::maps::Maps;
use crate::model::planes::Planes;
use crate::model::rules::Context;
use crate::model::rules::directions::{neighbour, offsets, opposite};
use crate::model::rules::founding::founded_species;
use crate::model::rules::tally::{MUTANTS, SPECIATIONS};
use crate::model::world::World;

/// More scratch planes than any model has.
const SCRATCH_PLANES: usize = 8;

pub(crate) struct Oracle {
    world: World,
    planes: Planes,
    table: (Vec<Species>, Vec<Origin>),
    maps: Maps,
    amounts: Vec<u8>,
    founders: Vec<[u32; 2]>,
    /// All of them, standard and declared.
    pub tallies: Vec<u64>,
}

fn positions(World { width, height, .. }: World) -> impl Iterator<Item = [u32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

fn word_of(value: &impl bytemuck::Pod, nth: u8) -> u32 {
    bytemuck::cast_slice(bytemuck::bytes_of(value))[nth as usize]
}

impl Oracle {
    /// Its scratch planes start full of junk.
    pub async fn copy_of(stepper: &mut Stepper, world: World, maps: &Maps) -> Result<Self> {
        let area = world.padded_area as usize;
        let scratch = vec![vec![0xdead_beef; area]; SCRATCH_PLANES];
        Ok(Self {
            world,
            planes: Planes { scratch, ..stepper.read_positions(0..area).await? },
            table: stepper.read_table().await?,
            maps: maps.clone(),
            amounts: stepper.read_scratch(0..area).await?.amounts,
            founders: Vec::new(),
            tallies: vec![0; ALL_TALLIES as usize],
        })
    }

    pub fn run_tick(&mut self, steps: &[Step], cx: &Context) {
        for step in steps {
            match step {
                Step::Standard(_) => panic!("the oracle runs only a blank lattice"),
                Step::Everywhere(_, kernel) => self.run_kernel(kernel, cx, |_, _| true),
                Step::Contacts { claims, kernels } => self.run_contacts(*claims, kernels, cx),
                Step::FoundSpecies => self.found_species(cx),
            }
        }
    }

    pub fn run_kernel(
        &mut self,
        kernel: &Kernel,
        cx: &Context,
        is_selected: impl Fn([u32; 2], Occupancy) -> bool,
    ) {
        let before = self.planes.clone();
        for at in positions(self.world) {
            let selected = is_selected(at, before.occupancy[self.world.index_at(at)]);
            self.run_at(kernel, cx, &before, at, 0, selected);
        }
    }

    fn run_contacts(&mut self, claims: Plane, kernels: &[Kernel], cx: &Context) {
        let (before, world) = (self.planes.clone(), self.world);
        let claim_at = |at| Claim(before.plane(claims)[world.index_at(at)]);
        for at in positions(world).filter(|&at| claim_at(at).is_own() != 0) {
            let (claim, direction) = (claim_at(at), claim_at(at).direction());
            let answer = claim_at(neighbour(&world, at, direction));
            if answer.is_neighbours() != 0 && answer.direction() == opposite(direction) {
                self.run_at(&kernels[claim.contact() as usize], cx, &before, at, direction, true);
            }
        }
    }

    fn run_at(
        &mut self,
        kernel: &Kernel,
        cx: &Context,
        before: &Planes,
        at: [u32; 2],
        direction: u32,
        selected: bool,
    ) {
        let world = self.world;
        // None beyond a walled edge.
        let index = |place| match place {
            Place::Here => Some(world.index_at(at)),
            Place::Partner => Some(world.index_at(neighbour(&world, at, direction))),
            Place::Neighbour(to) => {
                let [x, y] = offsets(to.into());
                let is_inside = (1..=world.width).contains(&(at[0] + x))
                    && (1..=world.height).contains(&(at[1] + y));
                let wrapped = world.index_at(neighbour(&world, at, to.into()));
                (is_inside || world.walled == 0).then_some(wrapped)
            }
        };
        let word = |plane, place| match index(place) {
            Some(index) => before.plane(plane)[index],
            None if plane == Plane::Occupancy => WALL,
            None => 0,
        };
        let input = |&input: &Input| match input {
            Input::Word(plane, place) => word(plane, place),
            Input::Species(nth, place) => {
                let slot = Occupancy(word(Plane::Occupancy, place)).slot();
                word_of(&self.table.0[slot as usize], nth)
            }
            Input::X => at[0],
            Input::Y => at[1],
            Input::Map(_) => self.maps.environment(at, cx.tick.winter, cx.tick.map_dither).0,
            Input::Amount => self.amounts[world.index_at(at)].into(),
            Input::Direction => direction,
            Input::Selected => selected.into(),
            Input::Tick(nth) => word_of(&cx.tick, nth),
            Input::Rate(nth) => word_of(&cx.rates, nth),
        };
        let outputs =
            kernel.program.evaluate(input, |purpose, position| cx.draw(purpose, position));
        for (&effect, output) in kernel.effects.iter().zip(outputs) {
            match effect {
                Effect::Store(plane, place) => {
                    self.planes.plane_mut(plane)[index(place).unwrap()] = output
                }
                Effect::Count { tally, shift } => {
                    assert!(output <= MAX_COUNT, "{output} is too much for tally {tally}");
                    self.tallies[tally as usize] += u64::from(output) << shift;
                }
                Effect::ListFounder => self.founders.extend((output == 1).then_some(at)),
                Effect::Unselect => unreachable!("no tick has a stencil"),
            }
        }
    }

    fn found_species(&mut self, cx: &Context) {
        let (species, origins) = &mut self.table;
        for at in std::mem::take(&mut self.founders) {
            let cell = &mut self.planes.occupancy[self.world.index_at(at)];
            assert_eq!(cell.alive(), 1, "the founder at {at:?} is no cell");
            let (parent, position) = (&species[cell.slot() as usize], self.world.position_at(at));
            let (founded, origin) = founded_species(cx, cell.slot(), parent, position);
            *cell = cell.with_slot(species.len() as u32);
            species.push(founded);
            origins.push(origin);
            self.tallies[MUTANTS as usize] += 1;
            self.tallies[SPECIATIONS as usize] += 1;
        }
    }

    /// Panics at the first word or species that differs. Slots may, and so may stale words.
    pub async fn assert_matches(&self, stepper: &mut Stepper, case: &str) -> Result<()> {
        let World { width, pitch, padded_area, .. } = self.world;
        let planes = stepper.read_positions(0..padded_area as usize).await?;
        let table = stepper.read_table().await?;
        for (index, (&ours, &theirs)) in
            self.planes.occupancy.iter().zip(&planes.occupancy).enumerate()
        {
            let at = [index as u32 % pitch, index as u32 / pitch];
            assert_eq!(theirs.with_slot(0), ours.with_slot(0), "{case}: occupancy at {at:?}");
            let lineage = |(species, origins): &(Vec<Species>, Vec<Origin>), cell: Occupancy| {
                let origin = origins[cell.slot() as usize];
                let is_new =
                    origin.parent != NO_PARENT && species[cell.slot() as usize].taken == UNLISTED;
                let parent = is_new.then(|| origins[origin.parent as usize].id());
                (species[cell.slot() as usize], Origin { parent: 0, ..origin }, parent)
            };
            assert_eq!(lineage(&table, theirs), lineage(&self.table, ours), "{case}: {at:?}");
            for plane in planes.state_planes().skip(1) {
                let of_ground = matches!(plane, Plane::Ground | Plane::Fields(_));
                if of_ground || ours.alive() != 0 || at[0] >= width {
                    let [ours, theirs] =
                        [&self.planes, &planes].map(|side| side.plane(plane)[index]);
                    assert_eq!(theirs, ours, "{case}: {plane:?} at {at:?}");
                }
            }
        }
        Ok(())
    }
}

//! A world that is cut into strips: bands of rows, each with its own planes and species table. The same
//! strips serve several buffers on one GPU, several GPUs, and several processes.
//!
//! A strip also holds a **halo** of its neighbours' rows at each end, and runs them as if they were its
//! own, but counts nothing there. Its outermost rows go wrong, by the tick's reach in each tick. Before
//! that gets through the halo, an **exchange** overwrites them. Beyond a walled edge the halo is wall.
//!
//! | For | See |
//! |---|---|
//! | the world as a simulation sees it | this file, `positions`, `table` and `picture` |
//! | sending work to every strip | `team`, `request` and `ranks` |
//! | the strips of one process, and the order of an exchange | `section` |
//! | one strip | `strip`, `halo` and `residents` |

mod halo;
mod picture;
mod positions;
#[cfg(feature = "ranks")]
pub mod ranks;
mod request;
mod residents;
mod section;
mod strip;
mod table;
mod team;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use self::request::{Order, Reply, Request, outputs};
use self::team::Team;
use crate::backend::Backend;
use crate::backend::plan::Plan;
use crate::backend::schedule::Schedule;
use crate::common::error::Result;
use crate::model::declared::kernel::{Kernel, Plane};
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::MAX_SLOTS;
use crate::model::maps::{Map, Maps};
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::Tallies;
use crate::model::rules::{Context, Ticks};
use crate::model::world::World;

/// The methods with no comment are as in [`Stepper`](super::stepper::Stepper).
pub(crate) struct Strips {
    pub world: World,
    layout: PlaneLayout,
    halo: u32,
    /// The dimensions of each.
    strips: Vec<World>,
    pub team: Team,
    pub schedule: Schedule,
    schedule_is_sent: bool,
    /// False once anything but a tick has changed the planes, or freed slots.
    halos_are_current: bool,
    stencil: Stencil,
    maps: Maps,
    clade_colours: Arc<[u32]>,
    /// False once a strip may have taken in a species that it has no colour for.
    colours_are_sent: bool,
}

fn sum_each(counts: impl Iterator<Item = Vec<u64>>) -> Vec<u64> {
    let add =
        |sums: Vec<u64>, more| sums.iter().zip(more).map(|(a, b)| a.wrapping_add(b)).collect();
    counts.reduce(add).unwrap_or_default()
}

impl Strips {
    pub async fn new(world: World, plan: &Plan, backend: &Backend) -> Result<Self> {
        Ok(Self {
            world,
            layout: plan.contents.layout,
            halo: plan.halo,
            strips: plan.parts(world).collect(),
            team: Team::new(world, plan, backend).await?,
            schedule: Schedule::default(),
            schedule_is_sent: true,
            halos_are_current: true,
            stencil: Stencil::default(),
            maps: Maps::new(world.size()),
            clade_colours: Arc::default(),
            colours_are_sent: true,
        })
    }

    /// Asks something of every strip, given its number and its dimensions.
    async fn ask_each(&mut self, request: impl Fn(usize, &World) -> Request) -> Result<Vec<Reply>> {
        let requests = self.strips.iter().enumerate().map(|(nth, own)| (nth, request(nth, own)));
        self.team.ask(requests.collect()).await
    }

    /// The number of the strip that owns a whole row.
    fn owner_of(&self, row: u32) -> usize {
        self.strips.partition_point(|strip| strip.owned().end <= row)
    }

    pub fn set_schedule(&mut self, schedule: Schedule) {
        (self.schedule, self.schedule_is_sent) = (schedule, false);
    }

    async fn refresh_halos(&mut self) -> Result<()> {
        if !self.halos_are_current {
            self.team.order_all(&|| Order::Exchange { depth: self.halo }).await?;
            (self.halos_are_current, self.colours_are_sent) = (true, false);
        }
        Ok(())
    }

    async fn prepare_to_run(&mut self) -> Result<()> {
        if !self.schedule_is_sent {
            let schedule = self.schedule.clone();
            self.ask_each(|_, _| Request::SetSchedule(schedule.clone())).await?;
        }
        (self.schedule_is_sent, self.colours_are_sent) = (true, false);
        self.refresh_halos().await
    }

    pub async fn run(&mut self, ticks: &Ticks) -> Result<usize> {
        self.prepare_to_run().await?;
        // No strip can stop for a collection on its own, so they get no more than their tables can take.
        let (first, reach) = (ticks.context(0), self.schedule.reach());
        let births = |&world: &World| self.schedule.expected_species(&Context { world, ..first });
        let safe = f64::from(MAX_SLOTS / 4) / self.strips.iter().map(births).fold(0.0, f64::max);
        let safe = (safe as usize).clamp(1, ticks.count);
        let count = safe.next_multiple_of((self.halo / reach) as usize).min(ticks.count);
        self.team
            .order_all(&|| Order::Run { ticks: ticks.part(0..count), reach })
            .await
            .map(|()| count)
    }

    /// The times are summed over the strips.
    pub async fn run_steps(&mut self, cx: &Context, steps: Range<usize>) -> Result<Vec<Duration>> {
        self.prepare_to_run().await?;
        let replies = self.ask_each(|_, _| Request::RunSteps(Box::new(*cx), steps.clone())).await?;
        let times: Vec<_> = outputs!(replies, Times).collect();
        if steps.end == self.schedule.steps().len() {
            self.team.order_all(&|| Order::Exchange { depth: self.schedule.reach() }).await?;
        }
        Ok((0..steps.len()).map(|nth| times.iter().map(|own| own[nth]).sum()).collect())
    }

    pub async fn run_kernel(
        &mut self,
        kernel: &Kernel,
        cx: &Context,
        edit: Option<&Edit>,
    ) -> Result<()> {
        self.run_kernels(vec![Some(kernel.clone()); self.strips.len()], cx, edit).await
    }

    /// Runs the nth kernel, if there is one, in the nth strip.
    pub async fn run_kernels(
        &mut self,
        kernels: Vec<Option<Kernel>>,
        cx: &Context,
        edit: Option<&Edit>,
    ) -> Result<()> {
        if kernels.iter().flatten().any(Kernel::reads_any_neighbour) {
            self.refresh_halos().await?;
        }
        let mut requests = Vec::new();
        for (nth, kernel) in kernels.into_iter().enumerate() {
            let Some(kernel) = kernel else { continue };
            self.halos_are_current &=
                kernel.stores().all(|(_, plane, _)| matches!(plane, Plane::Scratch(_)));
            requests.push((nth, Request::RunKernel(Box::new((kernel, *cx, edit.copied())))));
        }
        self.team.ask(requests).await.map(drop)
    }

    pub async fn set_map(&mut self, maps: &Maps, map: Map) -> Result<()> {
        let grid = &maps.0[map as usize];
        self.maps.0[map as usize] = grid.clone();
        self.ask_each(|_, strip| Request::SetMap(map, grid.under(strip))).await.map(drop)
    }

    pub async fn set_stencil(&mut self, stencil: &Stencil) -> Result<()> {
        self.stencil.clone_from(stencil);
        self.ask_each(|_, strip| Request::SetStencil(stencil.within(strip))).await.map(drop)
    }

    pub async fn set_regions(&mut self, stencils: &Arc<[Stencil]>) -> Result<()> {
        let within = |strip: &World| stencils.iter().map(|own| own.within(strip)).collect();
        self.ask_each(|_, strip| Request::SetRegions(within(strip))).await.map(drop)
    }

    pub async fn select_region(&mut self, nth: usize) -> Result<()> {
        self.ask_each(|_, _| Request::SelectRegion(nth)).await.map(drop)
    }

    pub async fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.halos_are_current = false;
        self.ask_each(|_, _| Request::Edit(*edit)).await.map(drop)
    }

    pub async fn narrow_mask(&mut self, edit: &Edit) -> Result<Vec<u32>> {
        let replies = self.ask_each(|_, _| Request::NarrowMask(*edit)).await?;
        Ok(outputs!(replies, Words).flatten().collect())
    }

    pub async fn hash(&mut self) -> Result<()> {
        self.ask_each(|_, _| Request::Hash).await.map(drop)
    }

    pub async fn take_tallies(&mut self) -> Result<Tallies> {
        let replies = self.ask_each(|_, _| Request::TakeTallies).await?;
        Ok(outputs!(replies, Tallies).fold(Tallies::default(), |sums, own| sums.plus(*own)))
    }

    pub async fn take_declared_tallies(&mut self) -> Result<Vec<u64>> {
        let replies = self.ask_each(|_, _| Request::TakeDeclaredTallies).await?;
        Ok(sum_each(outputs!(replies, Counts)))
    }

    pub async fn count_traits(&mut self) -> Result<Vec<u64>> {
        let replies = self.ask_each(|_, _| Request::CountTraits).await?;
        Ok(sum_each(outputs!(replies, Counts)))
    }
}

//! Turns steps and kernels into jobs, which are a dispatch each, and compiles those when needed.

use std::ops::Range;

use gigaplate_language::ir::{Builder, Interval};

use super::device::{Batch, BoundKernel};
use super::generate::{self, Occasion, Source};
use super::planes::Placement;
use super::shaders::{Shader, THREADS, TILE_ROWS, tile_width};
use super::table::upper_bound;
use super::ticks::creates_species;
use super::{GpuStepper, tiles};
use crate::common::error::Result;
use crate::model::declared::kernel::{Effect, Input, Kernel, Place, Plane, Step};
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::Bounds;
use crate::model::rules::tally::TALLIES;
use crate::model::rules::{Context, Pass};

/// The most workgroups that create species. With more of those than threads, each takes several.
const MAX_SPECIATE_GROUPS: u32 = 512;
/// Every command may have a kernel of its own, so they are forgotten once there are this many jobs.
const MAX_BOUND_JOBS: usize = 64;

/// What a dispatch runs. Planes are named by their bits in a [`Placement`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Job {
    /// The nth step of a tick, with these of its planes away.
    Step { nth: usize, away: u32 },
    /// Copies planes home from their spares.
    BringHome(u32),
    /// A kernel between ticks.
    Single(Box<Kernel>, Occasion),
}

pub struct Dispatch {
    pub job: Job,
    /// The step that its time counts toward.
    pub step: usize,
    /// The slot of its tick's uniforms.
    pub slot: u32,
    pub groups: [u32; 3],
}

/// How a step uses the planes that have a spare.
struct PlaneUse {
    needs_home: u32,
    touched: u32,
    /// These go from home to their spares, or back.
    moved: u32,
}

impl PlaneUse {
    fn of(step: &Step, placement: Placement<'_>) -> Self {
        let kernels = step.kernels().iter();
        let read = kernels.clone().flat_map(Kernel::reads).map(|(plane, _)| plane);
        let stored = kernels.clone().flat_map(Kernel::stores).map(|(_, plane, _)| plane);
        let claims = if let Step::Contacts { claims, .. } = step { Some(*claims) } else { None };
        let needs_home = placement.spared.iter().copied().filter(|&plane| match step {
            Step::Standard(_) => !matches!(plane, Plane::Fields(_)),
            Step::FoundSpecies => plane == Plane::Occupancy,
            _ => false,
        });
        Self {
            needs_home: placement.bits(needs_home),
            touched: placement.bits(read.chain(stored).chain(claims)),
            moved: placement.bits(kernels.flat_map(Kernel::spared)),
        }
    }
}

/// A kernel that stores each of these planes as it finds it.
fn copying(planes: impl Iterator<Item = Plane>) -> Kernel {
    let mut builder = Builder::default();
    let copy = |plane| {
        let word = builder.input(Input::Word(plane, Place::Here), Interval::WORD);
        (word, Effect::Store(plane, Place::Here))
    };
    let (outputs, effects): (Vec<_>, _) = planes.map(copy).unzip();
    Kernel { program: builder.finish(&outputs), effects }
}

fn counts_declared_tallies(kernel: &Kernel) -> bool {
    let is_declared = |effect| matches!(effect, Effect::Count { tally, .. } if tally >= TALLIES);
    kernel.effects.iter().copied().any(is_declared)
}

impl GpuStepper {
    fn placement(&self, away: u32) -> Placement<'_> {
        Placement { spared: &self.buffers.spared, away }
    }

    /// Makes a spare for each of these planes that has none. Every plane must be home.
    async fn make_spares(&mut self, planes: impl IntoIterator<Item = Plane>) -> Result<()> {
        let missing = planes.into_iter().filter(|plane| !self.buffers.spared.contains(plane));
        let missing: Vec<_> = missing.collect();
        if !missing.is_empty() {
            self.kernels.jobs.clear();
            self.buffers.add_spares(missing, &self.world).await?;
        }
        Ok(())
    }

    /// A step that can do nothing has no workgroups.
    fn step_workgroups(&self, cx: &Context, step: &Step) -> [u32; 3] {
        match step {
            _ if creates_species(step) => {
                let mut most = upper_bound(self.schedule.expected_species(cx));
                if most > 0 && self.device().member().is_some() {
                    // The same for any rate of mutation, so that members can share the dispatch.
                    most = self.world.padded_area.div_ceil(256);
                }
                [most.div_ceil(THREADS).min(MAX_SPECIATE_GROUPS), 1, 1]
            }
            &Step::Standard(pass) => (self.activity.workgroups(pass))
                .unwrap_or_else(|| tiles(self.world.width, self.world.height, tile_width(pass))),
            _ => self.world_workgroups(4),
        }
    }

    fn bring_home(&self, planes: u32, step: usize) -> Option<Dispatch> {
        let (job, groups) = (Job::BringHome(planes), self.world_workgroups(4));
        (planes != 0).then_some(Dispatch { job, step, slot: 0, groups })
    }

    /// The dispatches of these steps of so many ticks from `cx` on, ready to record. They leave every plane at home.
    pub(super) async fn plan(
        &mut self,
        cx: &Context,
        ticks: usize,
        range: Range<usize>,
    ) -> Result<Vec<Dispatch>> {
        self.make_spares(self.schedule.spared()).await?;
        let steps = &self.schedule.steps()[range.clone()];
        let needs = |step| (PlaneUse::of(step, self.placement(0)), self.step_workgroups(cx, step));
        let mut uses: Vec<_> = range.clone().zip(steps.iter().map(needs)).collect();
        uses.retain(|(_, (_, groups))| !groups.contains(&0));
        let (mut dispatches, mut away) = (Vec::with_capacity(ticks * uses.len()), 0);
        for slot in 0..ticks as u32 {
            for &(nth, (ref planes, groups)) in &uses {
                dispatches.extend(self.bring_home(away & planes.needs_home, nth));
                away &= !planes.needs_home;
                let job = Job::Step { nth, away: away & planes.touched };
                dispatches.push(Dispatch { job, step: nth, slot, groups });
                away ^= planes.moved;
            }
        }
        dispatches.extend(self.bring_home(away, range.end.saturating_sub(1)));
        self.totals.has_unread_declared |= self.schedule.kernels().any(counts_declared_tallies);
        self.bind_jobs(&dispatches).await?;
        Ok(dispatches)
    }

    pub async fn run_kernel(
        &mut self,
        kernel: &Kernel,
        cx: &Context,
        edit: Option<&Edit>,
    ) -> Result<()> {
        if self.kernels.jobs.len() >= MAX_BOUND_JOBS {
            self.kernels.jobs.retain(|job, _| !matches!(job, Job::Single(..)));
        }
        self.make_spares(kernel.spared()).await?;
        if kernel.stores().any(|(_, plane, _)| matches!(plane, Plane::Occupancy | Plane::Ground)) {
            self.activity.forget();
        }
        let Bounds { left, top, width, height, .. } = self.bounds;
        let groups = match kernel.keeps_to_stencil() {
            true => tiles(left % 4 + width, top % TILE_ROWS + height, 4 * THREADS),
            false => self.world_workgroups(4),
        };
        let occasion = if edit.is_some() { Occasion::Edit } else { Occasion::Stencil };
        let job = Job::Single(Box::new(kernel.clone()), occasion);
        let mut dispatches = vec![Dispatch { job, step: 0, slot: 0, groups }];
        dispatches.extend(self.bring_home(self.placement(0).bits(kernel.spared()), 0));
        self.bind_jobs(&dispatches).await?;

        self.set_context(cx).await?;
        if let Some(edit) = edit {
            self.device().upload(&self.buffers.edit, 0, &[*edit]).await?;
        }
        self.totals.has_unread_declared |= counts_declared_tallies(kernel);
        Ok(self.record(&dispatches).await?.submit().await?)
    }

    /// A batch with these dispatches, or with the last of them if work is sliced.
    pub(super) async fn record(&self, dispatches: &[Dispatch]) -> Result<Batch<'_>> {
        let mut batch = self.device().batch();
        for Dispatch { job, slot, groups, .. } in dispatches {
            self.dispatch_sliced(&mut batch, self.bound(job), *slot, *groups).await?;
        }
        Ok(batch)
    }

    /// The standard pass that a job is, if any. Those stay bound when the model changes.
    fn standard_pass(&self, job: &Job) -> Option<Pass> {
        let Job::Step { nth, .. } = *job else { return None };
        if let Step::Standard(pass) = self.schedule.steps()[nth] { Some(pass) } else { None }
    }

    pub(super) fn bound(&self, job: &Job) -> &BoundKernel {
        match self.standard_pass(job) {
            Some(pass) => self.kernels.get(&Shader::of_pass(pass, self.activity.is_listed())),
            None => &self.kernels.jobs[job],
        }
    }

    async fn bind_jobs(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        let mut is_bound = [false; Pass::TICK.len()];
        for Dispatch { job, .. } in dispatches {
            if let Some(pass) = self.standard_pass(job) {
                if !std::mem::replace(&mut is_bound[pass as usize], true) {
                    self.bind(&[Shader::of_pass(pass, self.activity.is_listed())]).await?;
                }
            } else if !self.kernels.jobs.contains_key(job) {
                let bound = match self.generate(job) {
                    Some(Source { files, text, .. }) => {
                        let parts = [&files[..], &[&text]].concat();
                        self.buffers.bind(&Shader::generated(&parts)).await?
                    }
                    None => self.buffers.bind(&Shader::FOUND_SPECIES).await?,
                };
                self.kernels.jobs.insert(job.clone(), bound);
            }
        }
        Ok(())
    }

    /// None for a step whose shader is hand-written.
    fn generate(&self, job: &Job) -> Option<Source> {
        let everywhere = |kernel: &Kernel, occasion, away, moved: u32| {
            let placements = [away, away ^ moved].map(|away| self.placement(away));
            generate::everywhere(kernel, occasion, &self.world, placements)
        };
        let moved_by = |kernel: &Kernel| self.placement(0).bits(kernel.spared());
        match *job {
            Job::Step { nth, away } => match &self.schedule.steps()[nth] {
                Step::Everywhere(_, kernel) => {
                    Some(everywhere(kernel, Occasion::Step(nth), away, moved_by(kernel)))
                }
                Step::Contacts { claims, kernels } => {
                    Some(generate::contacts(*claims, kernels, nth, self.placement(away)))
                }
                Step::Standard(_) | Step::FoundSpecies => None,
            },
            Job::BringHome(away) => {
                let is_away = |&plane: &Plane| self.placement(0).bits([plane]) & away != 0;
                let kernel = copying(self.buffers.spared.iter().copied().filter(is_away));
                Some(everywhere(&kernel, Occasion::Stencil, away, away))
            }
            Job::Single(ref kernel, occasion) => {
                Some(everywhere(kernel, occasion, 0, moved_by(kernel)))
            }
        }
    }
}

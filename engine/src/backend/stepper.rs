//! [`Stepper`]: the interface through which a simulation drives either backend.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use gigaplate_runtime as runtime;

use crate::backend::Backend;
use crate::backend::capacity::{Contents, MemoryLimits, exceeds_limits};
use crate::backend::cpu::CpuStepper;
use crate::backend::gpu::GpuStepper;
use crate::backend::gpu::device::Device;
use crate::backend::schedule::Schedule;
use crate::common::error::{Error, Result};
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::{Kernel, Plane, Step};
use crate::model::declared::{Conditions, Model};
use crate::model::layout::{NewSpecies, Origin, Species};
use crate::model::maps::{Map, Maps};
use crate::model::planes::{Planes, Scratch};
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::Tallies;
use crate::model::rules::{Context, Tick, Ticks};
use crate::model::rules_1::RulesVersion;
use crate::model::world::World;
use crate::pictures::{DrawRequest, Pixels};
use crate::scenario::Scenario;
use crate::statistics::census::{CellCounts, SurveyMode};

pub(crate) enum Stepper {
    Cpu(Box<CpuStepper>),
    Gpu(Box<GpuStepper>),
}

/// Forwards methods that both backends have. On the CPU they finish at once and cannot fail.
macro_rules! forward_to_backend {
    ($($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        impl Stepper {
            $(
                $(#[$meta])*
                pub async fn $name(&mut self, $($argument: $type),*) -> Result<$output> {
                    match self {
                        Self::Cpu(cpu) => Ok(cpu.$name($($argument),*)),
                        Self::Gpu(gpu) => Ok(gpu.$name($($argument),*).await?),
                    }
                }
            )*
        }
    };
}

/// The spare planes that a tick needs, with the values that the scenario starts from.
fn spares_needed(declarations: &Arc<Declarations>, world: World) -> Result<u32> {
    let values = declarations.values.iter().map(|&(_, value)| value).collect();
    let model = Model::compile(declarations, Conditions { world, has_walls: true, values })?;
    Ok(Schedule(Some(Arc::new(model))).spared().len() as u32)
}

impl Stepper {
    /// Fails if a world of this scenario is known not to fit.
    pub fn check_room(scenario: &Scenario, backend: &Backend) -> Result<Contents> {
        let Scenario { size, species_slots, ref declarations, .. } = *scenario;
        let (layout, extends_genomes) =
            (declarations.plane_layout(), declarations.extends_genomes());
        // A `World`, and so a model, needs a size within the limits.
        let spares =
            if exceeds_limits(size) { 0 } else { spares_needed(declarations, scenario.world())? };
        let contents = Contents { slots: species_slots, layout, spares, extends_genomes };
        backend.memory_limits().check(size, contents)?;
        if cfg!(target_arch = "wasm32") && matches!(backend, Backend::Cpu) {
            MemoryLimits::by_reserving(size, contents).check(size, contents)?;
        }
        Ok(contents)
    }

    /// An empty world, with the contents that [`Self::check_room`] gave.
    pub async fn new(
        scenario: &Scenario,
        contents: Contents,
        backend: &Backend,
        rules_version: RulesVersion,
    ) -> Result<Self> {
        let (world, size, layout) = (scenario.world(), scenario.size, contents.layout);
        let slots = contents.slots.for_size(size);
        let device = match backend {
            Backend::Cpu => {
                return Ok(Self::Cpu(Box::new(CpuStepper::new(
                    world,
                    layout,
                    slots,
                    rules_version,
                ))));
            }
            Backend::Gpu(gpu) => Device::Whole(gpu.clone()),
            Backend::Member(member) => Device::Shared(member.clone()),
        };
        let stepper = GpuStepper::new(&device, world, layout, slots).await;
        if let Err(Error::Gpu(runtime::Error::OutOfMemory { in_use, .. })) = stepper {
            MemoryLimits::after_failed_allocation(device.gpu(), in_use).check(size, contents)?;
        }
        Ok(Self::Gpu(Box::new(stepper?)))
    }

    /// Sets what later ticks run. Until then a tick is the four standard passes. The model must have
    /// the scenario's planes.
    pub fn set_model(&mut self, model: Arc<Model>) {
        let schedule = Schedule(Some(model));
        match self {
            Self::Cpu(cpu) => cpu.set_schedule(schedule),
            Self::Gpu(gpu) => gpu.set_schedule(schedule),
        }
    }

    /// What a tick runs.
    pub fn steps(&self) -> &[Step] {
        match self {
            Self::Cpu(cpu) => cpu.schedule.steps(),
            Self::Gpu(gpu) => gpu.schedule.steps(),
        }
    }

    /// Runs ticks until a collection is due, and returns how many ran: at least one. On a GPU they
    /// may still be running when this returns.
    pub async fn run(&mut self, ticks: Ticks<'_>) -> Result<usize> {
        match self {
            Self::Cpu(cpu) => cpu.run(&ticks.contexts().collect::<Vec<_>>()),
            Self::Gpu(gpu) => gpu.run(ticks).await,
        }
    }

    /// Runs some [steps](Self::steps) of one tick, waits for them, and returns the time of each.
    pub async fn run_steps(&mut self, cx: &Context, steps: Range<usize>) -> Result<Vec<Duration>> {
        match self {
            Self::Cpu(cpu) => cpu.run_steps(cx, steps),
            Self::Gpu(gpu) => gpu.run_steps(cx, steps).await,
        }
    }

    /// Runs a kernel over at least the stencil's rectangle, and perhaps beyond it. With an edit, the
    /// edit's key takes the place of the tick's. It lists no founder.
    pub async fn run_kernel(
        &mut self,
        kernel: &Kernel,
        cx: &Context,
        edit: Option<&Edit>,
    ) -> Result<()> {
        let key = edit.map_or(cx.tick.key, |edit| edit.key);
        let cx = &Context { tick: Tick { key, ..cx.tick }, ..*cx };
        match self {
            Self::Cpu(cpu) => cpu.run_kernel(kernel, cx, edit),
            Self::Gpu(gpu) => gpu.run_kernel(kernel, cx, edit).await?,
        }
        Ok(())
    }

    /// Puts species in free slots of the table, and returns those.
    pub async fn add_species(&mut self, entries: &[(Species, Origin)]) -> Result<Vec<u32>> {
        match self {
            Self::Cpu(cpu) => cpu.add_species(entries),
            Self::Gpu(gpu) => gpu.add_species(entries).await,
        }
    }

    pub fn collection_due(&self) -> bool {
        match self {
            Self::Cpu(cpu) => cpu.collection_due(),
            Self::Gpu(gpu) => gpu.collection_due(),
        }
    }

    /// The length of the species table, which never shrinks.
    pub fn slots(&self) -> usize {
        match self {
            Self::Cpu(cpu) => cpu.slots(),
            Self::Gpu(gpu) => gpu.slots(),
        }
    }

    pub async fn read_table(&mut self) -> Result<(Vec<Species>, Vec<Origin>)> {
        self.read_slots(0..self.slots()).await
    }

    pub async fn read_planes(
        &mut self,
        planes: &[Plane],
        indices: Range<usize>,
    ) -> Result<Vec<Vec<u32>>> {
        let mut copies = vec![Vec::new(); planes.len()];
        self.read_planes_into(planes, indices, &mut copies).await.map(|()| copies)
    }

    pub async fn read_positions(&mut self, indices: Range<usize>) -> Result<Planes> {
        self.read_ranges(&[indices]).await
    }
}

forward_to_backend! {
    fn set_map(maps: &Maps, map: Map) -> ();
    /// Stores an inoculated organism's species in its reserved slot.
    fn set_founder(species: &Species, origin: &Origin) -> ();
    /// Fills an empty table from its first slot.
    fn set_table(species: &[Species], origins: &[Origin]) -> ();
    /// Overwrites each plane for which the excerpt has words.
    fn write_positions(start: usize, excerpt: &Planes) -> ();
    /// Sets the positions that later edits, stirring and surveys act on.
    fn set_stencil(stencil: &Stencil) -> ();
    /// Keeps the stencils of the scenario's named regions, which every census counts.
    fn set_regions(stencils: &Arc<[Stencil]>) -> ();
    /// [`Self::set_stencil`] with the nth of those.
    fn select_region(nth: usize) -> ();
    fn edit(edit: &Edit) -> ();
    /// The stencil's mask, without the positions that the edit would not act on.
    fn narrow_mask(edit: &Edit) -> Vec<u32>;
    /// Runs one round of stirring.
    fn stir(key: [u32; 4]) -> ();
    /// Counts what lies under the stencil, and takes the tallies.
    fn survey(mode: SurveyMode) -> (Tallies, CellCounts);
    /// The new species that the last survey listed, in any order. It does not wait for work
    /// submitted since.
    fn take_new_species() -> Vec<NewSpecies>;
    /// Hashes the planes and species into the tallies `HASH_LOW` and `HASH_HIGH`.
    fn hash() -> ();
    /// What has been tallied since the last call. It waits for all earlier work.
    fn take_tallies() -> Tallies;
    /// Likewise for the tallies from `FIRINGS` to `ALL_TALLIES`. It need not wait if no kernel has
    /// run since a survey or [`Self::take_tallies`].
    fn take_declared_tallies() -> Vec<u64>;
    /// Sets a colour for each slot, from the first on.
    fn set_clade_colours(clade_colours: &[u32]) -> ();
    fn draw(request: &DrawRequest) -> Pixels;
    /// Copies these ranges of the planes, joined end to end.
    fn read_ranges(ranges: &[Range<usize>]) -> Planes;
    /// Copies this range of each of these planes into a vector of `copies`, whose memory it reuses.
    fn read_planes_into(planes: &[Plane], indices: Range<usize>, copies: &mut [Vec<u32>]) -> ();
    /// Copies the last tick's intents, amounts and claims. Both ends of `indices` must be multiples
    /// of four.
    fn read_scratch(indices: Range<usize>) -> Scratch;
    fn read_slots(slots: Range<usize>) -> (Vec<Species>, Vec<Origin>);
    fn read_origins(slots: Range<usize>) -> Vec<Origin>;
}

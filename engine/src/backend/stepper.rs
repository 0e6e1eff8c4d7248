//! [`Stepper`]: the interface through which a simulation drives its world, whole or in strips.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use gigaplate_runtime as runtime;

use crate::backend::Backend;
use crate::backend::capacity::{Contents, Processor, exceeds_limits, fit};
use crate::backend::local::{LocalStepper, forward_to_backend};
use crate::backend::plan::Plan;
use crate::backend::schedule::{Schedule, longest_reach};
use crate::backend::strips::Strips;
use crate::common::error::{Error, Result};
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::{Kernel, Plane, Step};
use crate::model::declared::{Conditions, Model};
use crate::model::layout::{NewSpecies, Origin, RESERVED_SLOTS, Species};
use crate::model::maps::{Map, Maps};
use crate::model::planes::{Planes, Scratch};
use crate::model::rules::edit::Edit;
use crate::model::rules::stencil::Stencil;
use crate::model::rules::tally::Tallies;
use crate::model::rules::{Context, Ticks};
use crate::model::rules_1::RulesVersion;
use crate::model::species_id::SpeciesId;
use crate::model::world::World;
use crate::pictures::{DrawRequest, Pixels};
use crate::scenario::Scenario;
use crate::statistics::census::{CellCounts, SurveyMode};

pub(crate) enum Stepper {
    Whole(LocalStepper),
    Strips(Box<Strips>),
}

/// Forwards methods that a world has whether it is whole or in strips.
macro_rules! forward_to_holder {
    ($($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        impl Stepper {
            $(
                $(#[$meta])*
                pub async fn $name(&mut self, $($argument: $type),*) -> Result<$output> {
                    match self {
                        Self::Whole(whole) => whole.$name($($argument),*).await,
                        Self::Strips(strips) => Box::pin(strips.$name($($argument),*)).await,
                    }
                }
            )*
        }
    };
}

/// Likewise, and on from a whole world to its backend.
macro_rules! forward {
    ($($methods:tt)*) => {
        forward_to_holder! { $($methods)* }
        forward_to_backend! { $($methods)* }
    };
}

/// The spare planes that a tick needs, with the values that the scenario starts from.
fn spares_needed(declarations: &Arc<Declarations>, world: World) -> Result<u32> {
    let values = declarations.values.iter().map(|&(_, value)| value).collect();
    let model = Model::compile(declarations, Conditions { world, has_walls: true, values })?;
    Ok(Schedule::of(&model).spared().len() as u32)
}

impl Stepper {
    /// Fails if a world of this scenario is known not to fit.
    pub fn plan(scenario: &Scenario, backend: &Backend, rules: RulesVersion) -> Result<Plan> {
        let Scenario { size, species_slots, ref declarations, .. } = *scenario;
        let (layout, extends_genomes) =
            (declarations.plane_layout(), declarations.extends_genomes());
        // A `World`, and so a model, needs a size within the limits.
        let spares =
            if exceeds_limits(size) { 0 } else { spares_needed(declarations, scenario.world())? };
        // Under earlier rules slots are part of the history, so there must be one table.
        let can_be_cut = rules.is_current() && !matches!(backend, Backend::Member(_));
        let reach = can_be_cut.then(|| longest_reach(declarations));
        let contents = Contents { slots: species_slots, layout, spares, extends_genomes, reach };
        let plan = fit(size, contents, &backend.processors())?;
        if cfg!(target_arch = "wasm32") && matches!(backend, Backend::Cpu) {
            fit(size, contents, &[Processor::by_reserving(size, contents)])?;
        }
        Ok(plan)
    }

    /// An empty world, held as [`Self::plan`] said.
    pub async fn new(
        world: World,
        plan: &Plan,
        backend: &Backend,
        rules: RulesVersion,
    ) -> Result<Self> {
        let stepper = match plan.halo {
            0 => LocalStepper::new(world, plan.contents, backend, rules).await.map(Self::Whole),
            _ => Box::pin(Strips::new(world, plan, backend)).await.map(Box::new).map(Self::Strips),
        };
        if let (Err(Error::Gpu(runtime::Error::OutOfMemory { in_use, .. })), Some(gpu)) =
            (&stepper, backend.gpu())
        {
            fit(world.size(), plan.contents, &[Processor::after_failed_allocation(gpu, *in_use)])?;
        }
        stepper
    }

    /// Whether its planes have walls that the world has not, which kernels must then look for.
    pub fn has_hidden_walls(&self) -> bool {
        matches!(self, Self::Strips(strips) if strips.world.walled != 0)
    }

    /// Sets what later ticks run. Until then a tick is the four standard passes. The model must have
    /// the scenario's planes.
    pub fn set_model(&mut self, model: &Model) {
        match self {
            Self::Whole(whole) => whole.set_schedule(Schedule::of(model)),
            Self::Strips(strips) => strips.set_schedule(Schedule::of(model)),
        }
    }

    /// What a tick runs.
    pub fn steps(&self) -> &[Step] {
        match self {
            Self::Whole(whole) => whole.schedule().steps(),
            Self::Strips(strips) => strips.schedule.steps(),
        }
    }

    /// The planes and tables that this process holds.
    pub fn local_parts(&mut self) -> Vec<&mut LocalStepper> {
        match self {
            Self::Whole(whole) => vec![whole],
            Self::Strips(strips) => {
                strips.team.section.strips.iter_mut().map(|strip| &mut strip.stepper).collect()
            }
        }
    }

    /// [Runs](Self::run_kernel) a kernel that names species, and so differs from table to table.
    /// `kernel` takes the slot of each of `ids`.
    pub async fn run_kernel_naming(
        &mut self,
        ids: &[SpeciesId],
        kernel: impl Fn(&[Option<u32>]) -> Result<Option<Kernel>>,
        (cx, edit): (&Context, &Edit),
    ) -> Result<()> {
        if let Self::Strips(strips) = self {
            let slots = Box::pin(strips.find_species(ids)).await?;
            let kernels = slots.iter().map(|slots| kernel(slots)).collect::<Result<_>>()?;
            return Box::pin(strips.run_kernels(kernels, cx, Some(edit))).await;
        }
        let origins = match ids.is_empty() {
            true => Vec::new(),
            false => self.read_origins(0..self.slots()).await?,
        };
        // A slot that was never used has the id of the first organism.
        let find = |&id: &SpeciesId| {
            let first = id.site.min(RESERVED_SLOTS.into()) as u32;
            let end = if first < RESERVED_SLOTS { first + 1 } else { origins.len() as u32 };
            (first..end).find(|&slot| origins[slot as usize].id() == id)
        };
        let Some(kernel) = kernel(&ids.iter().map(find).collect::<Vec<_>>())? else {
            return Ok(());
        };
        self.run_kernel(&kernel, cx, Some(edit)).await
    }

    pub fn collection_due(&self) -> bool {
        match self {
            Self::Whole(whole) => whole.collection_due(),
            Self::Strips(strips) => strips.team.collection_due(),
        }
    }

    /// The length of the species table, which never shrinks.
    pub fn slots(&self) -> usize {
        match self {
            Self::Whole(whole) => whole.slots(),
            Self::Strips(strips) => strips.slots(),
        }
    }

    pub async fn read_table(&mut self) -> Result<(Vec<Species>, Vec<Origin>)> {
        self.read_slots(0..self.slots()).await
    }

    pub async fn read_positions(&mut self, indices: Range<usize>) -> Result<Planes> {
        self.read_ranges(&[indices]).await
    }
}

forward_to_holder! {
    /// Runs ticks until a collection is due, and returns how many ran: at least one. On a GPU they
    /// may still be running when this returns.
    fn run(ticks: &Ticks) -> usize;
    /// Runs some [steps](Self::steps) of one tick, waits for them, and returns the time of each.
    fn run_steps(cx: &Context, steps: Range<usize>) -> Vec<Duration>;
    /// Runs a kernel over at least the stencil's rectangle, and perhaps beyond it. With an edit, the
    /// edit's key takes the place of the tick's. It lists no founder.
    fn run_kernel(kernel: &Kernel, cx: &Context, edit: Option<&Edit>) -> ();
    /// Fills an empty table from its first slot.
    fn set_table(species: &[Species], origins: &[Origin]) -> ();
    /// Puts species in free slots of the table, and returns those.
    fn add_species(entries: &[(Species, Origin)]) -> Vec<u32>;
    /// The cells in each bin of the standard traits' histograms.
    fn count_traits() -> Vec<u64>;
}

forward! {
    fn set_map(maps: &Maps, map: Map) -> ();
    /// Stores an inoculated organism's species in its reserved slot.
    fn set_founder(species: &Species, origin: &Origin) -> ();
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
    /// Copies this range of each of these planes into `copy`, whose memory it reuses.
    fn read_planes_into(planes: &[Plane], indices: Range<usize>, copy: &mut Planes) -> ();
    /// Copies the last tick's intents, amounts and claims. Both ends of `indices` must be multiples
    /// of four.
    fn read_scratch(indices: Range<usize>) -> Scratch;
    fn read_slots(slots: Range<usize>) -> (Vec<Species>, Vec<Origin>);
    fn read_origins(slots: Range<usize>) -> Vec<Origin>;
}

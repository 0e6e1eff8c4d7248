//! [`LocalStepper`]: one set of planes and one species table, on either backend. It holds a whole
//! world, or a strip of one.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use gigaplate_kernels::Kernels;
use gigaplate_kernels::histogram::Bins;

use crate::backend::Backend;
use crate::backend::capacity::Contents;
use crate::backend::cpu::CpuStepper;
use crate::backend::gpu::GpuStepper;
use crate::backend::gpu::device::Device;
use crate::backend::schedule::Schedule;
use crate::common::error::{Result, from_kernels};
use crate::model::declared::kernel::Kernel;
use crate::model::layout::{Origin, Species};
use crate::model::rules::edit::Edit;
use crate::model::rules::{Context, Tick, Ticks};
use crate::model::rules_1::RulesVersion;
use crate::model::world::World;
use crate::pictures::{Node, Viewport};
use crate::statistics::traits::BIN_COUNT;

/// Positions whose traits are binned at a time. Each takes four bytes a trait.
const BINNED_AT_ONCE: u32 = 1 << 20;

pub(crate) enum LocalStepper {
    Cpu(Box<CpuStepper>),
    Gpu(Box<GpuStepper>),
}

/// Forwards methods that both backends have. On the CPU they finish at once and cannot fail.
macro_rules! forward_to_backend {
    ($($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        impl LocalStepper {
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

pub(super) use forward_to_backend;

/// The methods with no comment are as in [`Stepper`](super::stepper::Stepper).
impl LocalStepper {
    /// Empty planes, on the first of the backend's devices.
    pub async fn new(
        world: World,
        Contents { slots, layout, .. }: Contents,
        backend: &Backend,
        rules_version: RulesVersion,
    ) -> Result<Self> {
        let slots = slots.for_size(world.size());
        let device = match backend.devices()[0] {
            Backend::Gpu(gpu) => Device::Whole(gpu.clone()),
            Backend::Member(member) => Device::Shared(member.clone()),
            _ => return Ok(Self::Cpu(CpuStepper::new(world, layout, slots, rules_version).into())),
        };
        Ok(Self::Gpu(GpuStepper::new(&device, world, layout, slots).await?.into()))
    }

    pub fn set_schedule(&mut self, schedule: Schedule) {
        match self {
            Self::Cpu(cpu) => cpu.set_schedule(schedule),
            Self::Gpu(gpu) => gpu.set_schedule(schedule),
        }
    }

    pub fn schedule(&self) -> &Schedule {
        match self {
            Self::Cpu(cpu) => &cpu.schedule,
            Self::Gpu(gpu) => &gpu.schedule,
        }
    }

    pub async fn run(&mut self, ticks: &Ticks) -> Result<usize> {
        match self {
            Self::Cpu(cpu) => cpu.run(ticks),
            Self::Gpu(gpu) => gpu.run(ticks).await,
        }
    }

    pub async fn run_steps(&mut self, cx: &Context, steps: Range<usize>) -> Result<Vec<Duration>> {
        match self {
            Self::Cpu(cpu) => cpu.run_steps(cx, steps),
            Self::Gpu(gpu) => gpu.run_steps(cx, steps).await,
        }
    }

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

    pub async fn add_species(&mut self, entries: &[(Species, Origin)]) -> Result<Vec<u32>> {
        match self {
            Self::Cpu(cpu) => cpu.add_species(entries),
            Self::Gpu(gpu) => gpu.add_species(entries).await,
        }
    }

    pub async fn set_table(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        match self {
            Self::Cpu(cpu) => cpu.set_table(species, origins),
            Self::Gpu(gpu) => gpu.set_table(species, origins).await,
        }
    }

    pub async fn count_traits(&mut self) -> Result<Vec<u64>> {
        let bins = Bins::linear(BIN_COUNT, 0.0, BIN_COUNT as f64).map_err(from_kernels)?;
        let world = match self {
            Self::Cpu(cpu) => cpu.cx.world,
            Self::Gpu(gpu) => gpu.world,
        };
        let (width, rows) = (world.width, BINNED_AT_ONCE.div_ceil(world.width));
        let band = |top| {
            let height = rows.min(world.own_bottom - top);
            Viewport { top, width, height, ..Viewport::default() }
        };
        let bands: Vec<_> = world.own_rows().step_by(rows as usize).map(band).collect();
        let mut counts = Vec::new();
        match self {
            Self::Gpu(gpu) => {
                counts = gpu.count_traits(&bands, &bins).await.map_err(from_kernels)?
            }
            Self::Cpu(cpu) => {
                for &band in &bands {
                    let counted = Kernels::cpu().histogram(&bins, &cpu.trait_bins(band)).await;
                    counts.push(counted.map_err(from_kernels)?.value);
                }
            }
        }
        Ok((0..BIN_COUNT).map(|bin| counts.iter().map(|band| u64::from(band[bin])).sum()).collect())
    }

    pub fn collection_due(&self) -> bool {
        match self {
            Self::Cpu(cpu) => cpu.collection_due(),
            Self::Gpu(gpu) => gpu.collection_due(),
        }
    }

    pub fn slots(&self) -> usize {
        match self {
            Self::Cpu(cpu) => cpu.slots(),
            Self::Gpu(gpu) => gpu.slots(),
        }
    }
}

forward_to_backend! {
    fn read_entries(slots: &[u32]) -> Vec<(Species, Origin)>;
    /// Makes a survey that follows at once count one more cell in each of these slots, so that it
    /// frees none of them.
    fn keep_species(slots: &[u32]) -> ();
    /// The slots of the species that were born in these ticks, but not in these whole rows.
    fn list_newborn(ticks: RangeInclusive<u64>, outside: Range<u32>) -> Vec<u32>;
    /// The unreserved slots of the cells at these indices, in order.
    fn list_slots(indices: Range<usize>) -> Vec<u32>;
    /// Gives the nth of the second list to each cell there that has the nth of the first, which is in order.
    fn renumber(indices: Range<usize>, slots: [&[u32]; 2]) -> ();
    /// Copies a part of the pyramid.
    fn read_nodes(indices: Range<usize>) -> Vec<Node>;
}

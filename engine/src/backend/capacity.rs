//! Whether a world fits, and the largest that would.

use gigaplate_runtime::{AdapterKind, Gpu};

use crate::backend::gpu::planes::planes_in_buffers;
use crate::backend::plan::Plan;
use crate::common::error::{Error, Result};
use crate::common::size::Size;
use crate::model::declared::declarations::Declarations;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{NewSpecies, Origin, Species};
use crate::model::world::{InitialSlots, World};
use crate::pictures::{self, Node};

/// Four planes, and a byte each of intent, amount and claim.
const BYTES_PER_POSITION: u64 = 4 * 4 + 3;
/// A word of each of the four maps, and one of their levels in this tick.
const BYTES_PER_MAP_BLOCK: u64 = 5 * 4;
/// Three words beside a species and its origin, such as its count of cells and its colour.
const EXTRA_BYTES_PER_SLOT: u64 = 3 * 4;
/// Memory set aside for pictures, snapshots, the lineage and the like.
const SPARE_BYTES: u64 = 32 << 20;
/// More of the same for each position, up to [`MAX_SPARE_AREA`] of them.
const SPARE_BYTES_PER_POSITION: u64 = 32;
const MAX_SPARE_AREA: u64 = 4 << 20;
/// How many CPU threads a graphics card counts as, when rows are shared out.
const CARD_SPEED: u64 = 256;

/// What a world's memory depends on, beside its size.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Contents {
    pub slots: InitialSlots,
    pub layout: PlaneLayout,
    /// The planes that need a spare, all of which share a buffer.
    pub spares: u32,
    pub extends_genomes: bool,
    /// A bound on how many rows away a tick has an effect. With none, the world cannot be cut.
    pub reach: Option<u32>,
}

impl Contents {
    pub fn usual() -> Self {
        Self {
            slots: InitialSlots::Usual,
            layout: PlaneLayout::default(),
            spares: 0,
            extends_genomes: false,
            reach: Some(super::schedule::longest_reach(&Declarations::default())),
        }
    }
}

/// A GPU or the cores of a process, with the memory that a world may use there.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Processor {
    pub rank: usize,
    /// Its number among those of its rank.
    pub device: usize,
    pub is_gpu: bool,
    /// Roughly, in CPU threads.
    pub speed: u64,
    /// Bytes in one buffer, and in all.
    pub buffer_bytes: u64,
    pub memory: u64,
    /// False if that is the host's memory.
    pub has_own_memory: bool,
}

impl Processor {
    /// A GPU, or with `None` the CPU.
    pub fn of(gpu: Option<&Gpu>) -> Self {
        let mut own = Self {
            rank: 0,
            device: 0,
            is_gpu: gpu.is_some(),
            speed: rayon::current_num_threads() as u64,
            buffer_bytes: u64::MAX,
            memory: u64::MAX,
            has_own_memory: false,
        };
        let Some(gpu) = gpu else { return Self { memory: host_memory(), ..own } };
        let kind = gpu.report().kind;
        own.buffer_bytes = gpu.report().limits.buffer_bytes;
        own.speed = if kind == AdapterKind::Software { 1 } else { CARD_SPEED };
        let budget =
            gpu.memory().budget.map_or(u64::MAX, |all| all.saturating_sub(gpu.memory().in_use));
        let shares_memory = matches!(kind, AdapterKind::Software | AdapterKind::Integrated);
        let host = shares_memory.then(host_memory).filter(|&host| host < budget);
        Self { memory: host.unwrap_or(budget), has_own_memory: host.is_none(), ..own }
    }

    /// A GPU does not report its memory, so this takes what it held when an allocation failed.
    pub fn after_failed_allocation(gpu: &Gpu, held_at_failure: u64) -> Self {
        let memory = held_at_failure.saturating_sub(gpu.memory().in_use);
        Self { memory, ..Self::of(Some(gpu)) }
    }

    /// A browser does not report its memory, so this tries to reserve some. WebAssembly memory
    /// never shrinks, so it asks for no more than the world needs.
    pub fn by_reserving(size: Size, contents: Contents) -> Self {
        let (_, wanted) = bytes_needed(&World::new(size, false), contents);
        let granted = reservable(wanted);
        // If memory is short, the suggested size should leave room for snapshots.
        let memory = if granted < wanted { granted / 4 * 3 } else { granted };
        Self { memory, ..Self::of(None) }
    }
}

/// How to hold a world, or why it does not fit.
fn try_fit(size: Size, contents: Contents, processors: &[Processor]) -> Result<Plan, String> {
    if exceeds_limits(size) {
        let (side, area) = (Size::MAX_SIDE, Size::MAX_AREA);
        return Err(format!("the limits are {side} a side and {area} positions"));
    }
    let plan = Plan::new(size, contents, processors)?;
    for &Processor { rank, device, memory, has_own_memory, .. } in processors {
        let parts = plan.shares.iter().zip(plan.parts(World::new(size, false)));
        let parts = parts.filter(|(share, _)| (share.rank, share.device) == (rank, device));
        let total: u64 = parts.map(|(_, world)| bytes_needed(&world, contents).1).sum();
        if total > memory {
            let (needed, free) = (total.div_ceil(1 << 20), memory >> 20);
            let name = if has_own_memory { "GPU memory" } else { "memory" };
            let has_ranks = processors.iter().any(|other| other.rank != 0);
            let who = if has_ranks { &format!("rank {rank}") } else { "it" };
            return Err(format!("{who} needs {needed} MiB of {name} and {free} are free"));
        }
    }
    Ok(plan)
}

pub fn largest(shape: Size, contents: Contents, processors: &[Processor]) -> Option<Size> {
    let sides: Vec<u32> = (1..=Size::MAX_SIDE).collect();
    let fitting =
        sides.partition_point(|&side| try_fit(shape.scaled_to(side), contents, processors).is_ok());
    // A round number is easier to type, and leaves a margin as free memory moves.
    let side = if fitting >= 1024 { fitting / 256 * 256 } else { fitting };
    (side > 0).then(|| shape.scaled_to(side as u32))
}

/// How to hold a world on these devices.
pub fn fit(size: Size, contents: Contents, processors: &[Processor]) -> Result<Plan> {
    try_fit(size, contents, processors).map_err(|cause| Error::TooLarge {
        size,
        cause,
        largest: largest(size, contents, processors),
    })
}

/// Whether no amount of memory would allow this size.
pub fn exceeds_limits(size: Size) -> bool {
    size.width().max(size.height()) > Size::MAX_SIDE || size.area() > Size::MAX_AREA
}

/// The bytes of the largest buffer of a world or a strip, and of all of it.
pub fn bytes_needed(world: &World, contents: Contents) -> (u64, u64) {
    let Contents { slots, layout, spares, extends_genomes, .. } = contents;
    let (size, positions) = (world.size(), u64::from(world.pitch) * u64::from(world.height));
    let (slots, plane) = (u64::from(slots.for_size(size)), 4 * positions);
    let further = u64::from(layout.variables + layout.fields + layout.scratch) + u64::from(spares);
    let shared = planes_in_buffers(layout).into_iter().fold(spares, u32::max);
    let pyramid = pictures::node_count(world) as u64 * size_of::<Node>() as u64;
    let table =
        slots * (NewSpecies::most_entries(extends_genomes) * size_of::<NewSpecies>()) as u64;
    let largest_buffer = (u64::from(shared) * plane).max(pyramid).max(table);
    let mask_and_maps = positions / 8 + BYTES_PER_MAP_BLOCK * world.map_size().area();
    let spare = SPARE_BYTES + SPARE_BYTES_PER_POSITION * size.area().min(MAX_SPARE_AREA);
    let total = BYTES_PER_POSITION * positions
        + further * plane
        + (pyramid + table + mask_and_maps + spare)
        + slots * (size_of::<(Species, Origin)>() as u64 + EXTRA_BYTES_PER_SLOT);
    (largest_buffer, total)
}

/// As much of `bytes` as the allocator grants. Reserving touches no page, so this is cheap.
fn reservable(mut bytes: u64) -> u64 {
    loop {
        let mut probe = Vec::<u8>::new();
        let granted = probe.try_reserve_exact(bytes as usize).is_ok();
        std::hint::black_box(probe);
        if granted {
            return bytes;
        }
        bytes -= bytes.div_ceil(16);
    }
}

/// Free memory, within the limits of this process's control group and address space.
#[cfg(not(target_arch = "wasm32"))]
fn host_memory() -> u64 {
    let free = sysinfo::System::new().map_or(u64::MAX, |mut system| {
        system.refresh_memory();
        // A batch job's limit is on its own control group, not on the root group.
        let own = sysinfo::Pid::from_u32(std::process::id());
        let (only, nothing) =
            (sysinfo::ProcessesToUpdate::Some(&[own]), sysinfo::ProcessRefreshKind::nothing());
        system.refresh_processes_specifics(only, false, nothing);
        let group = system.process(own).and_then(sysinfo::Process::cgroup_limits);
        let in_group = group.map(|group| group.total_memory.saturating_sub(group.rss));
        system.available_memory().min(in_group.unwrap_or(u64::MAX))
    });
    // Threads take address space when they first allocate, so let them do that first.
    rayon::broadcast(|_| std::hint::black_box(Box::new(0)));
    reservable(free)
}

/// Half of the address space: a browser does not say how much memory is free.
#[cfg(target_arch = "wasm32")]
fn host_memory() -> u64 {
    2 << 30
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planes_that_share_a_buffer_need_more_strips_or_else_a_smaller_world() {
        let gpu = [Processor { buffer_bytes: 128 << 20, memory: u64::MAX, ..Processor::of(None) }];
        let (layout, usual) =
            (PlaneLayout { fields: 3, ..PlaneLayout::default() }, Contents::usual());
        assert_eq!(fit(Size::FULL, usual, &gpu).unwrap().shares.len(), 1);
        for contents in [Contents { layout, ..usual }, Contents { spares: 4, ..usual }] {
            assert_eq!(fit(Size::FULL, contents, &gpu).unwrap().shares.len(), 5);
            let uncut = fit(Size::FULL, Contents { reach: None, ..contents }, &gpu);
            let Err(Error::TooLarge { cause, largest, .. }) = uncut else {
                panic!("four planes fit where one does");
            };
            assert_eq!(cause, "it needs a buffer of 512 MiB and the GPU allows 128");
            assert_eq!(largest, Some(Size { width: 4096, height: 2048 }));
        }
    }
}

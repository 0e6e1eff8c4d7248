//! Whether a world fits, and the largest that would.

use gigaplate_runtime::{AdapterKind, Gpu};

use crate::backend::gpu::planes::planes_in_buffers;
use crate::common::error::{Error, Result};
use crate::common::size::Size;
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

/// What a world's memory depends on, beside its size.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    pub slots: InitialSlots,
    pub layout: PlaneLayout,
    /// The planes that need a spare, all of which share a buffer.
    pub spares: u32,
    pub extends_genomes: bool,
}

impl Contents {
    pub fn usual() -> Self {
        Self {
            slots: InitialSlots::Usual,
            layout: PlaneLayout::default(),
            spares: 0,
            extends_genomes: false,
        }
    }
}

/// The memory that a world may use: in one buffer, and in all.
pub(crate) struct MemoryLimits {
    buffer_bytes: u64,
    pub memory: u64,
    memory_name: &'static str,
}

impl MemoryLimits {
    /// The limits of a GPU, or with `None` of the CPU.
    pub fn on(gpu: Option<&Gpu>) -> Self {
        let host =
            |buffer_bytes| Self { buffer_bytes, memory: host_memory(), memory_name: "memory" };
        let Some(gpu) = gpu else { return host(u64::MAX) };
        let buffer_bytes = gpu.report().limits.buffer_bytes;
        let budget =
            gpu.memory().budget.map_or(u64::MAX, |all| all.saturating_sub(gpu.memory().in_use));
        let shares_memory =
            matches!(gpu.report().kind, AdapterKind::Software | AdapterKind::Integrated);
        let host = shares_memory.then(|| host(buffer_bytes)).filter(|host| host.memory < budget);
        host.unwrap_or(Self { buffer_bytes, memory: budget, memory_name: "GPU memory" })
    }

    /// A GPU does not report its memory, so this takes what it held when an allocation failed.
    pub fn after_failed_allocation(gpu: &Gpu, held_at_failure: u64) -> Self {
        let memory = held_at_failure.saturating_sub(gpu.memory().in_use);
        Self { memory, ..Self::on(Some(gpu)) }
    }

    /// A browser does not report its memory, so this tries to reserve some. WebAssembly memory
    /// never shrinks, so it asks for no more than the world needs.
    pub fn by_reserving(size: Size, contents: Contents) -> Self {
        let (_, wanted) = bytes_needed(size, contents);
        let granted = reservable(wanted);
        // If memory is short, the suggested size should leave room for snapshots.
        let memory = if granted < wanted { granted / 4 * 3 } else { granted };
        Self { buffer_bytes: u64::MAX, memory, memory_name: "memory" }
    }

    /// Why a world does not fit, if it does not.
    fn why_too_large(&self, size: Size, contents: Contents) -> Option<String> {
        if exceeds_limits(size) {
            let (side, area) = (Size::MAX_SIDE, Size::MAX_AREA);
            return Some(format!("the limits are {side} a side and {area} positions"));
        }
        let (largest_buffer, total) = bytes_needed(size, contents);
        if largest_buffer > self.buffer_bytes {
            let (needed, limit) = (largest_buffer.div_ceil(1 << 20), self.buffer_bytes >> 20);
            return Some(format!("it needs a buffer of {needed} MiB and the GPU allows {limit}"));
        }
        (total > self.memory).then(|| {
            let (needed, free) = (total.div_ceil(1 << 20), self.memory >> 20);
            format!("it needs {needed} MiB of {} and {free} are free", self.memory_name)
        })
    }

    pub fn largest(&self, shape: Size, contents: Contents) -> Option<Size> {
        let sides: Vec<u32> = (1..=Size::MAX_SIDE).collect();
        let fitting = sides
            .partition_point(|&side| self.why_too_large(shape.scaled_to(side), contents).is_none());
        // A round number is easier to type, and leaves a margin as free memory moves.
        let side = if fitting >= 1024 { fitting / 256 * 256 } else { fitting };
        (side > 0).then(|| shape.scaled_to(side as u32))
    }

    pub fn check(&self, size: Size, contents: Contents) -> Result<()> {
        match self.why_too_large(size, contents) {
            Some(cause) => {
                Err(Error::TooLarge { size, cause, largest: self.largest(size, contents) })
            }
            None => Ok(()),
        }
    }
}

/// Whether no amount of memory would allow this size.
pub fn exceeds_limits(size: Size) -> bool {
    size.width().max(size.height()) > Size::MAX_SIDE || size.area() > Size::MAX_AREA
}

/// The bytes of a world's largest buffer, and of all of it.
fn bytes_needed(size: Size, contents: Contents) -> (u64, u64) {
    let Contents { slots, layout, spares, extends_genomes } = contents;
    let (world, slots) = (World::new(size, false), u64::from(slots.for_size(size)));
    let plane = 4 * u64::from(world.padded_area);
    let further = u64::from(layout.variables + layout.fields + layout.scratch) + u64::from(spares);
    let shared = planes_in_buffers(layout).into_iter().fold(spares, u32::max);
    let pyramid = pictures::node_count(size) as u64 * size_of::<Node>() as u64;
    let table =
        slots * (NewSpecies::most_entries(extends_genomes) * size_of::<NewSpecies>()) as u64;
    let largest_buffer = (u64::from(shared) * plane).max(pyramid).max(table);
    let mask_and_maps =
        u64::from(world.padded_area) / 8 + BYTES_PER_MAP_BLOCK * world.map_size().area();
    let spare = SPARE_BYTES + SPARE_BYTES_PER_POSITION * size.area().min(MAX_SPARE_AREA);
    let total = BYTES_PER_POSITION * u64::from(world.padded_area)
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
    fn planes_that_share_a_buffer_lower_the_largest_size() {
        let limits = MemoryLimits { buffer_bytes: 128 << 20, memory: u64::MAX, memory_name: "" };
        let size = Size { width: 8192, height: 4096 };
        assert_eq!(limits.check(size, Contents::usual()), Ok(()));
        let layout = PlaneLayout { fields: 3, ..PlaneLayout::default() };
        let usual = Contents::usual();
        for contents in [Contents { layout, ..usual }, Contents { spares: 4, ..usual }] {
            let Err(Error::TooLarge { cause, largest, .. }) = limits.check(size, contents) else {
                panic!("four planes fit where one does");
            };
            assert_eq!(cause, "it needs a buffer of 512 MiB and the GPU allows 128");
            assert_eq!(largest, Some(Size { width: 4096, height: 2048 }));
        }
    }
}

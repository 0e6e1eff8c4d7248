//! Helpers for vectorised loops over rows. A band is the rows of one thread's task, and a chunk is
//! [`CHUNK`] columns of one row.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use fearless_simd::{prelude::*, u8x64};

use crate::model::layout::{MAP_BLOCK, MAX_SLOTS, Occupancy, Physiology};
use crate::model::world::World;

/// Columns worked on at a time. Every stage of a pass then finds its input in the L1 cache, and
/// its loop has a fixed length, which is what the compiler vectorises reliably.
pub const CHUNK: usize = 128;

/// The fewest positions that are worth a task.
const TASK_POSITIONS: u32 = 8192;

/// A value for each column of a chunk, aligned so that no vector spans two cache lines.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Chunk<T, const N: usize = CHUNK>(pub [T; N]);

impl<T: Copy> Chunk<T> {
    #[inline(always)]
    pub fn of(value: T) -> Self {
        Self([value; CHUNK])
    }
}

impl<T, const N: usize> Deref for Chunk<T, N> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Chunk<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A copy of the first `count` values, padded with zeros.
#[inline(always)]
pub fn load<T: Pod>(values: &[T], count: usize) -> Chunk<T> {
    if let (Some(whole), CHUNK) = (values.first_chunk(), count) {
        return Chunk(*whole);
    }
    let mut padded = Chunk::of(T::zeroed());
    padded[..count].copy_from_slice(&values[..count]);
    padded
}

/// Prefetches the chunk that follows the first of `_values`. Only a few cache lines can be in
/// flight at once, so passes spread these calls between their stages.
#[inline(always)]
pub fn prefetch<T>(_values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..size_of::<[T; CHUNK]>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let next = _values.as_ptr().wrapping_add(CHUNK).cast::<i8>().wrapping_add(line);
        // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
        #[expect(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(next)
        };
    }
}

/// Prefetches for a chunk `distance` after index `first`, unless that is beyond the plane.
#[inline(always)]
pub fn prefetch_ahead<T>(plane: &[T], first: usize, distance: u32) {
    if let Some(ahead) = plane.get(first + distance as usize..) {
        prefetch(ahead);
    }
}

/// [`load`] and [`prefetch`].
#[inline(always)]
pub fn load_and_prefetch<T: Pod>(values: &[T], count: usize) -> Chunk<T> {
    prefetch(values);
    load(values, count)
}

/// Storage for a padded copy, which only the short chunk at the end of a row needs.
pub type PaddedCopy<T> = Option<Chunk<T>>;

/// The first `count` values as a chunk: borrowed in place if they fill one, and otherwise copied
/// and padded with zeros.
#[inline(always)]
pub fn chunk_ref<'a, T: Pod>(
    values: &'a [T],
    count: usize,
    copy: &'a mut PaddedCopy<T>,
) -> &'a [T; CHUNK] {
    match (values.first_chunk(), count) {
        (Some(whole), CHUNK) => whole,
        _ => copy.insert(load(values, count)),
    }
}

/// Like [`chunk_ref`], but mutable. Call [`write_back`] afterwards.
#[inline(always)]
pub fn chunk_mut<'a, T: Pod>(
    values: &'a mut [T],
    count: usize,
    copy: &'a mut PaddedCopy<T>,
) -> &'a mut [T; CHUNK] {
    match count {
        CHUNK => &mut values[..CHUNK].as_chunks_mut().0[0],
        _ => copy.insert(load(values, count)),
    }
}

/// Copies a padded chunk from [`chunk_mut`] back into its row.
#[inline(always)]
pub fn write_back<T: Pod>(values: &mut [T], count: usize, copy: &PaddedCopy<T>) {
    if let Some(padded) = copy {
        values[..count].copy_from_slice(&padded[..count]);
    }
}

/// Undoes [`load`].
#[inline(always)]
pub fn store<T: Pod>(values: &mut [T], count: usize, chunk: &Chunk<T>) {
    match (values.first_chunk_mut(), count) {
        (Some(whole), CHUNK) => *whole = chunk.0,
        _ => values[..count].copy_from_slice(&chunk[..count]),
    }
}

/// The chunk from column `start` of a row that is padded at its end.
#[inline(always)]
pub fn chunk_at<T>(row: &[T], start: usize) -> &[T; CHUNK] {
    &row[start..][..CHUNK].as_chunks().0[0]
}

/// Whether any word has any of these bits. It stops at the first chunk that has.
pub fn any_has_bits(words: &[u32], bits: u32) -> bool {
    words.chunks(CHUNK).any(|chunk| {
        let mut all = 0;
        for word in chunk {
            all |= word;
        }
        all & bits != 0
    })
}

/// Reads a slice by indices that are known to be within it. Clamping them in place of a bounds check
/// lets the compiler use a vector's gather.
#[inline(always)]
pub fn gatherer<T: Copy>(values: &[T]) -> impl Fn(u32) -> T + Copy {
    assert!(!values.is_empty());
    // A gather takes signed indices.
    let last = (values.len() - 1).min(i32::MAX as usize) as u32;
    let values = &values[..last as usize + 1];
    #[inline(always)]
    move |index| values[index.min(last) as usize]
}

/// Finds the physiology of each position's species. Empty ones read slot 0.
#[inline(always)]
pub fn look_up_physiologies(
    found: &mut Chunk<Physiology>,
    table: &[Physiology],
    occupancy: &[Occupancy; CHUNK],
) {
    let physiology_of = gatherer(table);
    for nth in 0..CHUNK {
        found[nth] = physiology_of(occupancy[nth].slot());
    }
}

/// The first lane of each vector of bytes in a chunk.
#[inline(always)]
pub fn vector_starts<S: Simd>() -> impl Iterator<Item = usize> {
    (0..CHUNK / S::u8s::LEN).map(|nth| nth * S::u8s::LEN)
}

/// The vector of a chunk's bytes from `start` on.
#[inline(always)]
pub fn vector_at<S: Simd>(simd: S, bytes: &[u8; CHUNK], start: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[start..][..S::u8s::LEN])
}

/// The cells of one species within one vector of a chunk.
pub struct SpeciesLanes<S: Simd> {
    pub slot: usize,
    pub kin: S::mask32s,
}

/// Groups the cells of each vector by species. Relatives live side by side, so there are few
/// groups. It is one flat loop, since the end of a loop for each vector would often be
/// mispredicted.
#[inline(always)]
pub fn species_lanes<S: Simd>(
    simd: S,
    occupancy: &[Occupancy; CHUNK],
) -> impl Iterator<Item = SpeciesLanes<S>> {
    const ALIVE: u32 = Occupancy(0).with_alive(1).0;
    let cells: &[u32; CHUNK] = bytemuck::cast_ref(occupancy);
    let mut pending = 0_u128;
    for (nth, vector) in cells.chunks_exact(S::u32s::LEN).enumerate() {
        let alive = (S::u32s::from_slice(simd, vector) & ALIVE).simd_eq(ALIVE);
        pending |= u128::from(alive.to_bitmask()) << (nth * S::u32s::LEN);
    }
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let first = (pending != 0).then(|| pending.trailing_zeros() as usize % CHUNK)?;
            let (slot, start) = (occupancy[first].slot(), first & !(S::u32s::LEN - 1));
            let slots = S::u32s::from_slice(simd, &cells[start..][..S::u32s::LEN])
                & (ALIVE | (MAX_SLOTS - 1));
            let kin = slots.simd_eq(ALIVE | slot);
            pending ^= u128::from(kin.to_bitmask()) << start;
            Some(SpeciesLanes { slot: slot as usize, kin })
        },
    )
}

/// Rows in one thread's task: whole blocks of the maps, and enough positions to be worth a task.
pub fn band_rows(world: &World) -> u32 {
    let for_balance = world.height / (8 * rayon::current_num_threads() as u32);
    for_balance.min(16).max(TASK_POSITIONS / world.pitch).max(1).next_multiple_of(MAP_BLOCK)
}

/// The fewest rows that are worth a task, in a pass that takes them one by one.
pub fn least_rows(world: &World) -> usize {
    1 + TASK_POSITIONS as usize / world.pitch as usize
}

/// The positions in one band, with the padding of its rows.
pub fn band_length(world: &World) -> usize {
    (band_rows(world) * world.pitch) as usize
}

/// The rows that `length` positions from index `start` span.
pub fn rows_of(world: &World, start: usize, length: usize) -> Range<u32> {
    let pitch = world.pitch as usize;
    (start / pitch) as u32..((start + length) / pitch) as u32
}

#[inline(always)]
pub fn chunks(world: &World) -> impl Iterator<Item = Range<usize>> + use<> {
    let width = world.width as usize;
    (0..width).step_by(CHUNK).map(move |start| start..width.min(start + CHUNK))
}

/// Whether any byte is not zero.
#[inline(always)]
pub fn any_set<S: Simd>(simd: S, bytes: &[u8; CHUNK]) -> bool {
    let mut all = S::u8s::splat(simd, 0);
    for start in vector_starts::<S>() {
        all |= vector_at(simd, bytes, start);
    }
    all.simd_ne(0).any_true()
}

/// The indices of the bytes that are not zero.
#[inline(always)]
pub fn nonzero_indices<S: Simd>(
    simd: S,
    flags: &Chunk<u8>,
) -> impl Iterator<Item = usize> + use<S> {
    indices_with(simd, flags, u8::MAX)
}

/// The indices of the bytes that have any of these bits.
#[inline(always)]
pub fn indices_with<S: Simd>(
    simd: S,
    flags: &Chunk<u8>,
    bits: u8,
) -> impl Iterator<Item = usize> + use<S> {
    let mut found = 0_u128;
    for (nth, half) in flags.as_chunks::<64>().0.iter().enumerate() {
        let has_none = (u8x64::from_slice(simd, half) & bits).simd_eq(0);
        found |= u128::from(!has_none.to_bitmask()) << (64 * nth);
    }
    set_bits(found)
}

#[inline(always)]
pub fn set_bits(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let nth = (bits != 0).then(|| bits.trailing_zeros() as usize % CHUNK);
            bits &= bits.wrapping_sub(1);
            nth
        },
    )
}

//! Packs the few positions of a line that need more work, so that it too runs on full vectors.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::lines::Lanes;
use super::rows::{CHUNK, Chunk, indices_with, vector_at, vector_starts};

/// Entries worked on at a time: the words in the widest vector.
pub const BATCH: usize = 16;

/// A queue is emptied once it holds a chunk, so it needs room for one more.
const CAPACITY: usize = 2 * CHUNK;

/// A value for each entry of a queue.
pub type Entries<T> = Chunk<T, CAPACITY>;

#[inline(always)]
pub fn entries<T: Copy>(value: T) -> Entries<T> {
    Chunk([value; CAPACITY])
}

/// Positions of one line, each with `N` bytes. Entries from `count` on are stale.
#[repr(C, align(64))]
pub struct Queue<const N: usize> {
    /// The low and the high byte of each offset in the line.
    offsets: [[u8; CAPACITY]; 2],
    pub bytes: [[u8; CAPACITY]; N],
    count: usize,
}

impl<const N: usize> Queue<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { offsets: [[0; _]; _], bytes: [[0; _]; _], count: 0 }
    }

    /// Adds the positions of a chunk whose flag has any of these bits.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "without LTO a zip is not always inlined")]
    pub fn push<S: Simd>(
        &mut self,
        simd: S,
        lanes: &Lanes<'_>,
        (flags, bits): (&Chunk<u8>, u8),
        bytes: [&Chunk<u8>; N],
    ) {
        let (every_lane, length) = (S::u8s::from_fn(simd, |lane| lane as u8), S::u8s::LEN);
        // Vectors this narrow take longer to pack than their few entries take to copy.
        if length <= 16 {
            for lane in indices_with(simd, flags, bits) {
                let end = self.count % CAPACITY;
                [self.offsets[0][end], self.offsets[1][end]] =
                    ((lanes.start + lane) as u16).to_le_bytes();
                for nth in 0..N {
                    self.bytes[nth][end] = bytes[nth][lane];
                }
                self.count += 1;
            }
            return;
        }
        for start in vector_starts::<S>() {
            let wanted = (vector_at(simd, flags, start) & bits).simd_ne(0);
            let (picked, end) = (every_lane.compress(wanted), self.count.min(CAPACITY - length));
            let [low, high] = ((lanes.start + start) as u16).to_le_bytes();
            (picked + low).store_slice(&mut self.offsets[0][end..][..length]);
            self.offsets[1][end..][..length].fill(high);
            for nth in 0..N {
                let packed = vector_at(simd, bytes[nth], start).swizzle_dyn(picked);
                packed.store_slice(&mut self.bytes[nth][end..][..length]);
            }
            self.count = end + wanted.to_bitmask().count_ones() as usize;
        }
    }

    /// If it must be emptied after this chunk, empties it and returns how many entries it had. They
    /// can be read until the next push.
    #[inline(always)]
    pub fn take_if_due(&mut self, lanes: &Lanes<'_>) -> Option<usize> {
        let is_due = self.count >= if lanes.is_last { 1 } else { CHUNK };
        is_due.then(|| std::mem::take(&mut self.count).min(CAPACITY))
    }

    #[inline(always)]
    pub fn offset(&self, nth: usize) -> u32 {
        u32::from(self.offsets[0][nth]) | u32::from(self.offsets[1][nth]) << 8
    }
}

/// The whole batches that cover this many entries. A loop of fixed length needs no scalar tail.
#[inline(always)]
pub fn batches(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count.div_ceil(BATCH)).map(|nth| nth * BATCH % CAPACITY).map(|start| start..start + BATCH)
}

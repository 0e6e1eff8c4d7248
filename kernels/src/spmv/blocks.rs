//! Splitting a matrix into blocks of similar work.

/// The most nonzeros, and the most rows, of a block.
pub(super) const BLOCK: usize = 1024;

/// The start and end of a block's outputs, and then the start and end of its nonzeros.
pub(super) type Block = [u32; 4];
/// A row's index, and the start and end of its pieces.
pub(super) type LongRow = [u32; 3];

#[derive(Debug, Clone, Default)]
pub(super) struct Blocks {
    /// Runs of whole rows.
    pub short: Vec<Block>,
    /// Parts of the rows that no block can hold, with one partial sum each.
    pub pieces: Vec<Block>,
    pub long: Vec<LongRow>,
}

impl Blocks {
    pub fn split(offsets: &[u32]) -> Self {
        let (mut blocks, mut row) = (Self::default(), 0);
        while row + 1 < offsets.len() {
            let first = offsets[row];
            let ends = &offsets[row + 1..offsets.len().min(row + 1 + BLOCK)];
            let rows = ends.partition_point(|&end| end - first <= BLOCK as u32);
            if rows > 0 {
                blocks.short.push([row as u32, (row + rows) as u32, first, ends[rows - 1]]);
            } else {
                let first_piece = blocks.pieces.len() as u32;
                for (nth, start) in (first_piece..).zip((first..ends[0]).step_by(BLOCK)) {
                    blocks.pieces.push([nth, nth + 1, start, ends[0].min(start + BLOCK as u32)]);
                }
                blocks.long.push([row as u32, first_piece, blocks.pieces.len() as u32]);
            }
            row += rows.max(1);
        }
        blocks
    }
}

//! A workgroup reduces a block, and the blocks' results are reduced in turn. A scan takes one
//! pass through memory: see `scan.wgsl`.

use gigaplate_runtime::{AdapterKind, Buffer};

use super::{Number, Reduction, Scan};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, THREADS};

const REDUCE_ITEMS_PER_THREAD: usize = 32;
/// In quads of values. A word for each, and three more for each thread, fit 16 KiB.
const SCAN_ITEMS_PER_THREAD: usize = 11;
/// A block's total is posted this many blocks before it is scanned. With fewer, a scan waits for
/// totals, and with more, its block has left an H100's cache.
const LEAD: usize = 128;
/// How often a scan's thread looks for a total before it leaves its block for later.
const POLLS: usize = 256;

fn with_add<T: Number>(pass: Pass) -> Pass {
    pass.include(include_str!("add.wgsl")).flag("IS_FLOAT", T::IS_FLOAT)
}

fn reduce_blocks<T: Number>(
    reduction: Reduction,
    input: &Buffer<T>,
    output: &Buffer<T>,
    at: usize,
) -> Pass {
    let groups = input.len().div_ceil(THREADS * REDUCE_ITEMS_PER_THREAD).max(1);
    with_add::<T>(Pass::groups("reduce", include_str!("reduce.wgsl"), groups))
        .constant("ITEMS_PER_THREAD", REDUCE_ITEMS_PER_THREAD)
        .flag("IS_SIGNED", T::IS_SIGNED)
        .flag("IS_SUM", reduction == Reduction::Sum)
        .flag("IS_MIN", reduction == Reduction::Min)
        .count("len", input.len())
        .count("at", at)
        .reads("input", "u32", input)
        .writes("output", "u32", output)
}

impl PlanBuilder<'_> {
    /// Writes the result to `output[at]`.
    pub async fn reduce<T: Number>(
        &mut self,
        reduction: Reduction,
        input: &Buffer<T>,
        output: &Buffer<T>,
        at: usize,
    ) -> Result<()> {
        let mut below = input.clone();
        while below.len() > THREADS * REDUCE_ITEMS_PER_THREAD {
            let above =
                self.scratch(below.len().div_ceil(THREADS * REDUCE_ITEMS_PER_THREAD)).await?;
            self.add(reduce_blocks(reduction, &below, &above, 0));
            below = above;
        }
        self.add(reduce_blocks(reduction, &below, output, at));
        Ok(())
    }

    pub(super) async fn scan<T: Number>(
        &mut self,
        scan: Scan,
        input: &Buffer<T>,
        output: &Buffer<T>,
    ) -> Result<()> {
        let (quads, is_inclusive) = (input.len() / 4, u32::from(scan == Scan::Inclusive));
        let blocks = quads.div_ceil(THREADS * SCAN_ITEMS_PER_THREAD);
        let (sections, words_of_marks) = (blocks.div_ceil(THREADS), blocks.div_ceil(32));
        let board = self.scratch::<u32>(blocks + sections + words_of_marks).await?;
        self.fill(&board, 0);
        // A software driver runs workgroups far apart at the same time, so waiting gains nothing.
        let is_software = self.planner.gpu().report().kind == AdapterKind::Software;
        let sweeps = [
            if blocks > 0 { 2 * (blocks + LEAD) } else { 0 },
            sections.saturating_sub(1),
            words_of_marks,
        ];
        for (sweep, groups) in sweeps.into_iter().enumerate() {
            self.add(
                with_add::<T>(Pass::groups("scan", include_str!("scan.wgsl"), groups))
                    .in_order()
                    .constant("ITEMS_PER_THREAD", SCAN_ITEMS_PER_THREAD)
                    .constant("LEAD", LEAD)
                    .count("len", quads)
                    .count("sweep", sweep)
                    .count("blocks", blocks)
                    .count("sections", sections)
                    .count("polls", if is_software || sweep > 0 { 1 } else { POLLS })
                    .word("inclusive", is_inclusive)
                    .reads("input", "vec4u", &input.cast::<[u32; 4]>())
                    .writes("board", "atomic<u32>", &board)
                    .writes("output", "vec4u", &output.cast::<[u32; 4]>()),
            );
        }
        let tail = Pass::each("the end of a scan", include_str!("scan_tail.wgsl"), input.len() % 4);
        self.add(
            (with_add::<T>(tail).count("first", 4 * quads).word("inclusive", is_inclusive))
                .reads("input", "u32", input)
                .writes("output", "u32", output),
        );
        Ok(())
    }
}

//! A workgroup reduces a block, and the blocks' results are reduced in turn. A scan goes up that
//! tree for the totals, and down again with what comes before each block.

use gigaplate_runtime::Buffer;

use super::{Number, Reduction, Scan};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder, THREADS};

const REDUCE_ITEMS_PER_THREAD: usize = 32;
/// A scan's block, with one more word for each thread, fills 16 KiB of workgroup memory.
const SCAN_ITEMS_PER_THREAD: usize = 15;

fn over_blocks<T: Number>(
    label: &'static str,
    wgsl: &str,
    input: &Buffer<T>,
    items: usize,
) -> Pass {
    Pass::groups(label, wgsl, input.len().div_ceil(THREADS * items).max(1))
        .include(include_str!("add.wgsl"))
        .constant("ITEMS_PER_THREAD", items)
        .flag("IS_FLOAT", T::IS_FLOAT)
        .flag("IS_SIGNED", T::IS_SIGNED)
        .count("len", input.len())
        .reads("input", "u32", input)
}

fn reduce_blocks<T: Number>(
    reduction: Reduction,
    input: &Buffer<T>,
    items: usize,
    output: &Buffer<T>,
    at: usize,
) -> Pass {
    over_blocks("reduce", include_str!("reduce.wgsl"), input, items)
        .flag("IS_SUM", reduction == Reduction::Sum)
        .flag("IS_MIN", reduction == Reduction::Min)
        .count("at", at)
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
        let levels = self.reduce_levels(reduction, input, REDUCE_ITEMS_PER_THREAD).await?;
        self.add(reduce_blocks(
            reduction,
            levels.last().unwrap_or(input),
            REDUCE_ITEMS_PER_THREAD,
            output,
            at,
        ));
        Ok(())
    }

    pub(super) async fn scan<T: Number>(
        &mut self,
        scan: Scan,
        input: &Buffer<T>,
        output: &Buffer<T>,
    ) -> Result<()> {
        if input.is_empty() {
            return Ok(());
        }
        let scan_blocks = |input, starts: &Buffer<T>, output: &Buffer<T>, scan| {
            over_blocks("scan", include_str!("scan.wgsl"), input, SCAN_ITEMS_PER_THREAD)
                .word("inclusive", u32::from(scan == Scan::Inclusive))
                .reads("starts", "u32", starts)
                .writes("output", "u32", output)
        };
        let levels = self.reduce_levels(Reduction::Sum, input, SCAN_ITEMS_PER_THREAD).await?;
        let mut starts = self.planner.table("a zero", &[], || vec![T::zeroed()]).await?;
        for totals in levels.iter().rev() {
            let below = self.scratch(totals.len()).await?;
            self.add(scan_blocks(totals, &starts, &below, Scan::Exclusive));
            starts = below;
        }
        self.add(scan_blocks(input, &starts, output, scan));
        Ok(())
    }

    /// Reduces each block, then each block of those results, and so on until one block is left.
    /// Returns the results of each level.
    async fn reduce_levels<T: Number>(
        &mut self,
        reduction: Reduction,
        input: &Buffer<T>,
        items: usize,
    ) -> Result<Vec<Buffer<T>>> {
        let (mut levels, mut below) = (Vec::new(), input.clone());
        while below.len() > THREADS * items {
            let above = self.scratch(below.len().div_ceil(THREADS * items)).await?;
            self.add(reduce_blocks(reduction, &below, items, &above, 0));
            levels.push(above.clone());
            below = above;
        }
        Ok(levels)
    }
}

//! A workgroup reduces a block, and the blocks' results are reduced in turn. A scan goes up that
//! tree for the totals, and down again with what comes before each block.

use super::{Number, Reduction, Scan};
use crate::plan::{Draft, Pass, THREADS};
use crate::{Buffer, Result};

/// The items of a thread. A scan's block, with a word for each thread, fills 16 KiB.
const REDUCED: usize = 32;
const SCANNED: usize = 15;

fn over_blocks<T: Number>(
    label: &'static str,
    wgsl: &str,
    input: &Buffer<T>,
    items: usize,
) -> Pass {
    Pass::groups(label, wgsl, input.len().div_ceil(THREADS * items).max(1))
        .include(include_str!("add.wgsl"))
        .constant("ITEMS_A_THREAD", items)
        .flag("IS_FLOAT", T::IS_FLOAT)
        .flag("IS_SIGNED", T::IS_SIGNED)
        .count("len", input.len())
        .reads("input", "u32", input)
}

fn reduce_blocks<T: Number>(
    how: Reduction,
    input: &Buffer<T>,
    items: usize,
    output: &Buffer<T>,
    at: usize,
) -> Pass {
    over_blocks("reduce", include_str!("reduce.wgsl"), input, items)
        .flag("IS_SUM", how == Reduction::Sum)
        .flag("IS_MIN", how == Reduction::Min)
        .count("at", at)
        .writes("output", "u32", output)
}

impl Draft<'_> {
    /// Writes the result to `output[at]`.
    pub async fn reduce<T: Number>(
        &mut self,
        reduction: Reduction,
        input: &Buffer<T>,
        output: &Buffer<T>,
        at: usize,
    ) -> Result<()> {
        let levels = self.climb(reduction, input, REDUCED).await?;
        self.add(reduce_blocks(reduction, levels.last().unwrap_or(input), REDUCED, output, at));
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
            over_blocks("scan", include_str!("scan.wgsl"), input, SCANNED)
                .word("inclusive", u32::from(scan == Scan::Inclusive))
                .reads("starts", "u32", starts)
                .writes("output", "u32", output)
        };
        let levels = self.climb(Reduction::Sum, input, SCANNED).await?;
        let mut starts = self.planner.table("a zero", &[], || vec![T::zeroed()]).await?;
        for totals in levels.iter().rev() {
            let below = self.scratch(totals.len()).await?;
            self.add(scan_blocks(totals, &starts, &below, Scan::Exclusive));
            starts = below;
        }
        self.add(scan_blocks(input, &starts, output, scan));
        Ok(())
    }

    /// The results of blocks, of blocks of those, and so on until one block holds them.
    async fn climb<T: Number>(
        &mut self,
        how: Reduction,
        input: &Buffer<T>,
        items: usize,
    ) -> Result<Vec<Buffer<T>>> {
        let (mut levels, mut below) = (Vec::new(), input.clone());
        while below.len() > THREADS * items {
            let above = self.scratch(below.len().div_ceil(THREADS * items)).await?;
            self.add(reduce_blocks(how, &below, items, &above, 0));
            levels.push(above.clone());
            below = above;
        }
        Ok(levels)
    }
}

//! Each step overwrites the older grid, so the two grids alternate as current and previous.

use gigaplate_runtime::Buffer;

use super::{Wave, Weights};
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder};

const SWAP: &str = "fn each(cell: u32) {
    let first = state[cell];
    state[cell] = state[params.items + cell];
    state[params.items + cell] = first;
    if cell == 0u { clock[0] = clock[1]; }
}";

pub(super) async fn advance(
    builder: &mut PlanBuilder<'_>,
    wave: &Wave,
    weights: &Weights,
    state: &Buffer<f32>,
    steps: usize,
) -> Result<()> {
    let (gpu, cells) = (builder.planner.gpu(), state.len() / 2);
    let (mut sources, mut samples) = (Vec::new(), Vec::<f32>::new());
    for source in wave.sources.iter().filter(|source| !source.signal.is_empty()) {
        let fields =
            [wave.cell(source.position), samples.len(), source.signal.len(), source.repeats.into()];
        sources.push(fields.map(|field| field as u32));
        samples.extend(&source.signal);
    }
    // This sort shares its code with others, which keeps the web's modules small.
    sources.sort_by_cached_key(|[cell, ..]| *cell);
    let sources = gpu.buffer_from("sources", &sources).await?;
    let samples = gpu.buffer_from("the samples of the sources", &samples).await?;
    let clock = gpu.buffer_from("a clock", &[wave.first_step; 2]).await?;
    let barriers = gpu.buffer_from("barriers", wave.barriers.words()).await?;

    let step = |builder: &mut PlanBuilder<'_>, now: usize| {
        let next = cells - now;
        builder.add(
            Pass::prefetching("wave", include_str!("step.wgsl"), cells)
                .flag("WRAPS", wave.wraps)
                .flag("HAS_BARRIERS", !barriers.is_empty())
                .count("width", wave.size[0])
                .count("now", now)
                .count("next", next)
                .float("now_weight", weights.now)
                .float("before_weight", weights.before)
                .float("laplacian_weight", weights.laplacian)
                .reads("barriers", "u32", &barriers)
                .writes("state", "f32", state),
        );
        builder.add(
            Pass::each("wave sources", include_str!("sources.wgsl"), sources.len())
                .word("clock_slot", (now > 0).into())
                .count("next", next)
                .reads("sources", "Source", &sources)
                .reads("samples", "f32", &samples)
                .writes("clock", "u32", &clock)
                .writes("state", "f32", state),
        );
    };
    if steps > 1 {
        step(builder, 0);
        step(builder, cells);
        builder.repeat(steps / 2);
    }
    if !steps.is_multiple_of(2) {
        step(builder, 0);
        builder.add(
            Pass::each("swap", SWAP, cells)
                .writes("state", "u32", state)
                .writes("clock", "u32", &clock),
        );
    }
    Ok(())
}

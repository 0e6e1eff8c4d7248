//! The copy floor: a tick that only read and wrote each position's 16 bytes could go no faster.

use std::time::{Duration, Instant};

use anyhow::ensure;
use gigaplate_engine::{Backend, Size};
use gigaplate_runtime::{Binding, Gpu, KernelDescriptor};
use rayon::prelude::*;

use crate::bench::median;

const PLANES: usize = 4;
const SAMPLES: usize = 7;
/// Each sample repeats the copy for about this long, so that its round trip does not count.
const SAMPLE_TIME: Duration = Duration::from_millis(50);

const THREADS: usize = 256;
const COPY: &str = "
    @group(0) @binding(0) var<storage, read> source: array<vec4<u32>>;
    @group(0) @binding(1) var<storage, read_write> copy: array<vec4<u32>>;
    @compute @workgroup_size(256)
    fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
        let index = id.y * groups.x * 256u + id.x;
        if index < arrayLength(&source) {
            copy[index] = source[index];
        }
    }";

/// Whole copies of the four planes a second.
pub async fn ticks_per_second(backend: &Backend, size: Size) -> anyhow::Result<f64> {
    let quads = size.area().div_ceil(4) as usize;
    match backend {
        Backend::Gpu(gpu) => on_gpu(gpu, quads).await,
        _ => on_cpu(quads).await,
    }
}

/// Hardware can move zeros faster than real data.
fn noise(quad: usize) -> [u32; 4] {
    [1, 2, 3, 4].map(|lane| (4 * quad as u32 + lane).wrapping_mul(0x9e37_79b1).rotate_left(13))
}

/// The median rate of `copy`, which does as many whole copies as it is told.
async fn rate(mut copy: impl AsyncFnMut(u32) -> anyhow::Result<()>) -> anyhow::Result<f64> {
    let (mut repeats, mut rates) = (1, Vec::new());
    copy(repeats).await?;
    for _ in 0..SAMPLES {
        let start = Instant::now();
        copy(repeats).await?;
        let rate = f64::from(repeats) / start.elapsed().as_secs_f64();
        repeats = ((rate * SAMPLE_TIME.as_secs_f64()) as u32).clamp(1, 1000);
        rates.push(rate);
    }
    Ok(median(rates))
}

async fn on_gpu(gpu: &Gpu, quads: usize) -> anyhow::Result<f64> {
    let kernel = gpu
        .kernel(&KernelDescriptor::new("copy", COPY, &[Binding::READ, Binding::READ_WRITE]))
        .await?;
    let mut planes = Vec::new();
    for _ in 0..PLANES {
        let (source, copy) =
            (gpu.buffer("a plane", quads).await?, gpu.buffer::<[u32; 4]>("its copy", quads).await?);
        for start in (0..quads).step_by(1 << 20) {
            gpu.upload(
                &source,
                start,
                &(start..quads.min(start + (1 << 20))).map(noise).collect::<Vec<_>>(),
            )
            .await?;
        }
        planes.push((gpu.bind(&kernel, &[source.resource(), copy.resource()]).await?, copy));
    }
    let groups = quads.div_ceil(THREADS) as u32;
    let across = groups.min(1 << 15);
    let rate = rate(async |repeats| {
        for _ in 0..repeats {
            let mut batch = gpu.batch();
            planes
                .iter()
                .for_each(|(bound, _)| batch.dispatch(bound, [across, groups.div_ceil(across), 1]));
            batch.submit().await?;
        }
        Ok(gpu.finished().await?)
    });
    let rate = rate.await?;

    let mut batch = gpu.batch();
    let last = batch.read(&planes[PLANES - 1].1, quads - 1..quads);
    batch.submit().await?;
    ensure!(last.collect().await? == [noise(quads - 1)], "the floor's copy is incomplete");
    Ok(rate)
}

async fn on_cpu(quads: usize) -> anyhow::Result<f64> {
    const CHUNK: usize = 1 << 14;
    let source: Vec<_> = (0..PLANES * quads).into_par_iter().map(noise).collect();
    let mut copy = vec![[0; 4]; source.len()];
    let rate = rate(async |repeats| {
        for _ in 0..repeats {
            copy.par_chunks_mut(CHUNK)
                .zip(source.par_chunks(CHUNK))
                .for_each(|(to, from)| to.copy_from_slice(from));
        }
        Ok(())
    });
    let rate = rate.await?;
    ensure!(copy == source, "the floor's copy is incomplete");
    Ok(rate)
}

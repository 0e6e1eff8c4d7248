//! The copy floor: the time to read and write each position's 16 bytes once. No tick can take less.

use std::time::{Duration, Instant};

use anyhow::ensure;
use gigaplate_engine::Backend;
use gigaplate_runtime::{Binding, Gpu, KernelDescriptor};
use rayon::prelude::*;

use super::median::median;

const PLANES: usize = 4;
const SAMPLES: usize = 7;
/// Each sample repeats the copy for about this long, so that the wait for the device does not count.
const SAMPLE_TIME: Duration = Duration::from_millis(50);

/// Quads (four words) in one buffer: the most that every device allows, and far more than any cache
/// holds. The rate for a larger world is scaled from planes of this length. An H100 copied gigabytes at
/// half that rate, which would make the tick look closer to the floor than it is.
const BUFFER_QUADS: usize = 1 << 23;
const COPIES_PER_BATCH: usize = 16;
const THREADS: usize = 256;
const COPY: &str = "
    @group(0) @binding(0) var<storage, read> source: array<vec4<u32>>;
    @group(0) @binding(1) var<storage, read_write> copy: array<vec4<u32>>;
    @compute @workgroup_size(THREADS)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        if id.x < arrayLength(&source) {
            copy[id.x] = source[id.x];
        }
    }";

/// Whole copies of the four planes a second, on a backend of one device.
pub async fn ticks_per_second(backend: &Backend, area: u64) -> anyhow::Result<Option<f64>> {
    let quads = area.div_ceil(4) as usize;
    match backend {
        Backend::Gpu(gpu) => {
            let copied = quads.min(BUFFER_QUADS);
            Ok(Some(on_gpu(gpu, copied).await? * copied as f64 / quads as f64))
        }
        Backend::Cpu => on_cpu(quads).await.map(Some),
        _ => Ok(None),
    }
}

/// The data to copy, since hardware can move zeros faster than real data.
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
    let wgsl = format!("const THREADS = {THREADS};{COPY}");
    let kernel = gpu
        .kernel(&KernelDescriptor::new("copy", &wgsl, &[Binding::READ, Binding::READ_WRITE]))
        .await?;
    let mut buffers = Vec::new();
    for start in (0..PLANES * quads).step_by(BUFFER_QUADS) {
        let words: Vec<_> =
            (start..(PLANES * quads).min(start + BUFFER_QUADS)).map(noise).collect();
        let source = gpu.buffer_from("a plane", &words).await?;
        let copy = gpu.buffer::<[u32; 4]>("its copy", words.len()).await?;
        buffers.push((gpu.bind(&kernel, &[source.resource(), copy.resource()]).await?, copy));
    }
    let rate = rate(async |repeats| {
        for done in (0..repeats as usize).step_by(COPIES_PER_BATCH) {
            let mut batch = gpu.batch();
            let copies = COPIES_PER_BATCH.min(repeats as usize - done);
            for (bound, copy) in buffers.iter().cycle().take(copies * buffers.len()) {
                batch.dispatch(bound, [copy.len().div_ceil(THREADS) as u32, 1, 1]);
            }
            batch.submit().await?;
        }
        Ok(gpu.finished().await?)
    });
    let rate = rate.await?;

    let mut batch = gpu.batch();
    let (_, copy) = &buffers[buffers.len() - 1];
    let last = batch.read(copy, copy.len() - 1..copy.len());
    batch.submit().await?;
    ensure!(last.collect().await? == [noise(PLANES * quads - 1)], "the floor's copy is incomplete");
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

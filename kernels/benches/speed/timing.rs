//! Timing a plan, and a whole call.

use std::time::Instant;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use gigaplate_kernels::fft::Fft;
use gigaplate_kernels::interop::wgpu::PollType;
use gigaplate_kernels::{Buffer, Complex32, Done, Gpu, Kernels, Plan, Planner, interop};
use serde::Serialize;

const SAMPLES: usize = 7;
const CALLS: usize = 3;
/// A sample repeats a plan for about this long, so that the wait at its end hardly counts.
const SECONDS_PER_SAMPLE: f64 = 0.08;
const MAX_RUNS: f64 = 1000.0;
const SUBMISSIONS: usize = 16;

/// The measured times, in seconds.
#[derive(Default, Serialize)]
pub struct Times {
    /// The time to plan, including the compiling of shaders.
    first_plan: Option<f64>,
    plan: Option<f64>,
    run: Option<f64>,
    /// The time of each dispatch, if the device has timestamps.
    dispatches: Vec<(&'static str, f64)>,
    call: Option<f64>,
    upload: Option<f64>,
    download: Option<f64>,
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The mean time of a run, over at least `runs` runs. The device works on one submission while the
/// host queues the next, as it does for the libraries that we compare with.
async fn sample<P>(gpu: &Gpu, plan: &Plan<P>, runs: usize) -> Result<f64> {
    let runs_per_submission = runs.div_ceil(SUBMISSIONS);
    let encode = |_| {
        let mut encoder = interop::device(gpu).create_command_encoder(&Default::default());
        (0..runs_per_submission).for_each(|_| interop::record(plan, &mut encoder));
        encoder.finish()
    };
    let submissions: Vec<_> = (0..runs.div_ceil(runs_per_submission)).map(encode).collect();
    let (runs, start) = (runs_per_submission * submissions.len(), Instant::now());
    let mut running = None;
    for commands in submissions {
        // Waiting for one also frees its commands, which would otherwise all be left to the end.
        if let submission_index @ Some(_) = running.replace(interop::queue(gpu).submit([commands]))
        {
            interop::device(gpu).poll(PollType::Wait { submission_index, timeout: None })?;
        }
    }
    plan.finished().await?;
    Ok(start.elapsed().as_secs_f64() / runs as f64)
}

/// The median time of `work`, after one run to warm up.
async fn time_on_host(mut work: impl AsyncFnMut() -> Result<()>) -> Result<Option<f64>> {
    let mut times = Vec::new();
    for _ in 0..=SAMPLES {
        let start = Instant::now();
        work().await?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(Some(median(times.split_off(1))))
}

impl Times {
    /// Times an upload, a download and a transform, all between slices. Returns the spectra.
    pub async fn of_transfers(
        kernels: &Kernels,
        fft: &Fft,
        input: &[Complex32],
    ) -> Result<(Self, Vec<Complex32>)> {
        let (mut times, mut output) = (Self::default(), bytemuck::zeroed_vec(input.len()));
        if let Some(gpu) = kernels.planner().map(Planner::gpu) {
            let buffer = gpu.buffer("an array", input.len()).await?;
            let upload = async || {
                gpu.upload(&buffer, 0, input).await?;
                Ok(gpu.finished().await?)
            };
            times.upload = time_on_host(upload).await?;
            times.download =
                time_on_host(async || Ok(gpu.read_into(&buffer, &mut output).await?)).await?;
            ensure!(output == input, "the download is not what was uploaded");
        }
        let call = async || Ok(kernels.fft_into(fft, input, &mut output).await.map(drop)?);
        times.call = time_on_host(call).await?;
        Ok((times, output))
    }

    /// Times planning and running. Returns `output` as the first run left it.
    pub async fn time_plan<P, T: Pod>(
        &mut self,
        gpu: &Gpu,
        output: &Buffer<T>,
        make: impl AsyncFn() -> gigaplate_kernels::Result<Plan<P>>,
    ) -> Result<Vec<T>> {
        let timed = async || {
            gpu.finished().await?;
            let start = Instant::now();
            anyhow::Ok((make().await?, Some(start.elapsed().as_secs_f64())))
        };
        let plan;
        (_, self.first_plan) = timed().await?;
        (plan, self.plan) = timed().await?;
        plan.run().await?;
        let result = gpu.read(output).await?;

        let runs =
            (SECONDS_PER_SAMPLE / sample(gpu, &plan, 4).await?).clamp(1.0, MAX_RUNS) as usize;
        let mut samples = Vec::new();
        for _ in 0..=SAMPLES {
            samples.push(sample(gpu, &plan, runs).await?);
        }
        self.run = Some(median(samples.split_off(1)));
        if gpu.report().timestamps {
            let times = plan.profile().await?.into_iter();
            self.dispatches = times.map(|time| (time.label, time.duration.as_secs_f64())).collect();
        }
        Ok(result)
    }

    /// Times a whole call. Returns the result of the warm-up call.
    pub async fn time_call<T>(
        &mut self,
        call: impl AsyncFn() -> gigaplate_kernels::Result<Done<T>>,
    ) -> Result<T> {
        let result = call().await?.value;
        let mut times = Vec::new();
        for _ in 0..CALLS {
            times.push(call().await?.report.elapsed.as_secs_f64());
        }
        self.call = Some(median(times));
        Ok(result)
    }
}

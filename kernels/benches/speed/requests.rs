//! Each kernel of the benchmark, as a plan and as a whole call.

use std::fs::File;
use std::io::Read as _;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use bytemuck::Pod;
use gigaplate_kernels::binning::Binning;
use gigaplate_kernels::fft::{Fft, Type};
use gigaplate_kernels::fluid::{Fluid, Side};
use gigaplate_kernels::heatmap::{ColourMap, Span};
use gigaplate_kernels::histogram::Bins;
use gigaplate_kernels::kmeans::KMeans;
use gigaplate_kernels::matmul::{Matmul, Weights};
use gigaplate_kernels::nbody::Gravity;
use gigaplate_kernels::particles::Motion;
use gigaplate_kernels::reduce::{Reduction, Scan};
use gigaplate_kernels::spmv::Csr;
use gigaplate_kernels::wave::Wave;
use gigaplate_kernels::{Buffer, Done, Kernels, Plan, Planner};
use serde::Deserialize;

use crate::timing::Times;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Gpu,
    Browser,
    Cpu,
}

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
enum Kernel {
    Transfers { len: usize },
    Fft { shape: Vec<usize> },
    Dct { len: usize },
    Rfft { len: usize },
    Matmul { m: usize, n: usize, k: usize },
    Spmv,
    Nbody { time_step: f32, softening: f32 },
    Fluid { size: [usize; 2], steps: usize, half: bool },
    Wave { size: [usize; 2], steps: usize },
    Particles,
    Heatmap,
    Reduce,
    Scan,
    Histogram { bins: usize },
    Binning { keys: usize },
    Kmeans { clusters: usize, dimensions: usize, iterations: usize },
}

#[derive(Deserialize)]
pub struct Request {
    kernel: Kernel,
    pub on: Target,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    /// Whether to time the whole call on a GPU too.
    call: bool,
}

/// Loads a request's inputs, times its kernel, and writes the result.
struct Benchmark<'a> {
    request: &'a Request,
    kernels: &'a Kernels,
}

impl Benchmark<'_> {
    fn input<T: Pod>(&self, nth: usize) -> Result<Vec<T>> {
        let mut file = File::open(self.request.inputs.get(nth).context("an input is missing")?)?;
        let mut array = bytemuck::zeroed_vec(file.metadata()?.len() as usize / size_of::<T>());
        file.read_exact(bytemuck::cast_slice_mut(&mut array))?;
        Ok(array)
    }

    /// `prepare` uploads the inputs, and allocates a buffer for the result.
    async fn time<S, T: Pod, P>(
        &self,
        call: impl AsyncFn(&Kernels) -> gigaplate_kernels::Result<Done<Vec<T>>>,
        prepare: impl AsyncFnOnce(&Planner) -> Result<(S, Buffer<T>)>,
        plan: impl AsyncFn(&Planner, &S, &Buffer<T>) -> gigaplate_kernels::Result<Plan<P>>,
    ) -> Result<Times> {
        let (mut times, mut result) = (Times::default(), Vec::new());
        if let Some(planner) = self.kernels.planner() {
            let (inputs, output) = prepare(planner).await?;
            let plan = async || plan(planner, &inputs, &output).await;
            result = times.time_plan(planner.gpu(), &output, plan).await?;
        }
        if self.kernels.planner().is_none() {
            result = times.time_call(async || call(self.kernels).await).await?;
        } else if self.request.call {
            times.time_call(async || call(self.kernels).await).await?;
        }
        std::fs::write(&self.request.output, bytemuck::cast_slice(&result))?;
        Ok(times)
    }

    /// Times a kernel with one input, and one output whose length follows from the input's.
    async fn map<A: Pod, B: Pod, P>(
        &self,
        len: impl FnOnce(usize) -> usize,
        call: impl AsyncFn(&Kernels, &[A]) -> gigaplate_kernels::Result<Done<Vec<B>>>,
        plan: impl AsyncFn(&Planner, &Buffer<A>, &Buffer<B>) -> gigaplate_kernels::Result<Plan<P>>,
    ) -> Result<Times> {
        let input = self.input(0)?;
        let prepare = async |p: &Planner| {
            Ok((upload(p, &input).await?, allocate(p, len(input.len())).await?))
        };
        self.time(async |k| call(k, &input).await, prepare, plan).await
    }

    /// Times a kernel that works in place.
    async fn update<T: Pod, P>(
        &self,
        call: impl AsyncFn(&Kernels, &[T]) -> gigaplate_kernels::Result<Done<Vec<T>>>,
        plan: impl AsyncFn(&Planner, &Buffer<T>) -> gigaplate_kernels::Result<Plan<P>>,
    ) -> Result<Times> {
        let state = self.input(0)?;
        let prepare = async |p: &Planner| Ok(((), upload(p, &state).await?));
        self.time(async |k| call(k, &state).await, prepare, async |p, (), s| plan(p, s).await).await
    }
}

async fn upload<T: Pod>(planner: &Planner, data: &[T]) -> Result<Buffer<T>> {
    Ok(planner.gpu().buffer_from("an input", data).await?)
}

async fn allocate<T: Pod>(planner: &Planner, len: usize) -> Result<Buffer<T>> {
    Ok(planner.gpu().buffer("the output", len).await?)
}

/// A cylinder in a channel.
fn cylinder_in_channel(size @ [width, height]: [usize; 2]) -> Fluid {
    let channel = Fluid::new(size, 0.05).left_right(Side::Inflow(0.05), Side::Outflow);
    channel.obstacles(|[x, y]| {
        x.abs_diff(width / 4).pow(2) + y.abs_diff(height / 2).pow(2) < (height / 16).pow(2)
    })
}

impl Request {
    pub async fn run(&self, kernels: &Kernels) -> Result<Times> {
        let benchmark = Benchmark { request: self, kernels };
        let same = |len| len;
        match self.kernel {
            Kernel::Transfers { len } => {
                let (times, spectra) =
                    Times::of_transfers(kernels, &Fft::new(len), &benchmark.input(0)?).await?;
                std::fs::write(&self.output, bytemuck::cast_slice(&spectra))?;
                Ok(times)
            }
            Kernel::Dct { len } => {
                let fft = &Fft::new(len);
                benchmark
                    .map(
                        same,
                        async |k, x| k.dct(fft, Type::Two, x).await,
                        async |p, x, y| p.dct(fft, Type::Two, x, y).await,
                    )
                    .await
            }
            Kernel::Fft { ref shape } => {
                let fft = &Fft::shape(shape);
                benchmark
                    .map(
                        same,
                        async |k, x| k.fft(fft, x).await,
                        async |p, x, y| p.fft(fft, x, y).await,
                    )
                    .await
            }
            Kernel::Rfft { len } => {
                let fft = &Fft::new(len);
                let bins = |samples| samples / len * fft.real_bins();
                benchmark
                    .map(
                        bins,
                        async |k, x| k.rfft(fft, x).await,
                        async |p, x, y| p.rfft(fft, x, y).await,
                    )
                    .await
            }
            Kernel::Matmul { m, n, k } => {
                let (shape, a, b) =
                    (&Matmul::new(m, n, k), benchmark.input(0)?, benchmark.input(1)?);
                benchmark
                    .time(
                        async |k| k.matmul(shape, &a, &b).await,
                        async |p| {
                            Ok((
                                [upload(p, &a).await?, upload(p, &b).await?],
                                allocate(p, m * n).await?,
                            ))
                        },
                        async |p, [a, b], c| p.matmul(shape, Weights::PLAIN, a, b, c).await,
                    )
                    .await
            }
            Kernel::Spmv => {
                let (offsets, columns) = (benchmark.input(0)?, benchmark.input(1)?);
                let (values, x) = (benchmark.input(2)?, benchmark.input(3)?);
                let matrix = Csr::new(x.len(), x.len(), &offsets, &columns, &values)?;
                benchmark
                    .time(
                        async |k| k.spmv(&matrix, &x).await,
                        async |p| {
                            Ok((
                                (matrix.upload(p.gpu()).await?, upload(p, &x).await?),
                                allocate(p, x.len()).await?,
                            ))
                        },
                        async |p, (matrix, x), y| p.spmv(matrix, x, y).await,
                    )
                    .await
            }
            Kernel::Nbody { time_step, softening } => {
                let gravity = &Gravity::new(time_step).softening(softening);
                benchmark
                    .update(
                        async |k, s| k.nbody(gravity, s, 1).await,
                        async |p, s| p.nbody(gravity, s, 1).await,
                    )
                    .await
            }
            Kernel::Fluid { size, steps, half } => {
                let fluid = cylinder_in_channel(size);
                let fluid = &if half { fluid.half_precision() } else { fluid };
                benchmark
                    .update(
                        async |k, s| k.fluid(fluid, s, steps).await,
                        async |p, s| p.fluid(fluid, s, steps).await,
                    )
                    .await
            }
            Kernel::Wave { size, steps } => {
                let wave = &Wave::new(size, 0.5);
                benchmark
                    .update(
                        async |k, s| k.wave(wave, s, steps).await,
                        async |p, s| p.wave(wave, s, steps).await,
                    )
                    .await
            }
            Kernel::Particles => {
                let motion = &Motion::new([0.0; 2], [1.0; 2], 0.01).gravity([0.0, -1.0]);
                benchmark
                    .update(
                        async |k, s| k.particles(motion, s, 1).await,
                        async |p, s| p.particles(motion, s, 1).await,
                    )
                    .await
            }
            Kernel::Heatmap => {
                let (map, span) = (ColourMap::Viridis, Span::new(0.0, 1.0));
                benchmark
                    .map(
                        same,
                        async |k, x| k.heatmap(map, span, x).await,
                        async |p, x, y| p.heatmap(map, span, x, y).await,
                    )
                    .await
            }
            Kernel::Reduce => {
                let call = async |k: &Kernels, x: &[f32]| {
                    Ok(k.reduce(Reduction::Sum, x).await?.map(|sum| vec![sum]))
                };
                benchmark
                    .map(|_| 1, call, async |p, x, y| p.reduce(Reduction::Sum, x, y).await)
                    .await
            }
            Kernel::Scan => {
                let call = async |k: &Kernels, x: &[f32]| k.scan(Scan::Inclusive, x).await;
                benchmark.map(same, call, async |p, x, y| p.scan(Scan::Inclusive, x, y).await).await
            }
            Kernel::Histogram { bins: count } => {
                let bins = &Bins::linear(count, 0.0, 1.0)?;
                benchmark
                    .map(
                        |_| count,
                        async |k, x| k.histogram(bins, x).await,
                        async |p, x, y| p.histogram(bins, x, y).await,
                    )
                    .await
            }
            Kernel::Binning { keys: count } => {
                let (shape, keys, values) =
                    (&Binning::new(count), benchmark.input(0)?, benchmark.input(1)?);
                benchmark
                    .time(
                        async |k| k.binning(shape, &keys, &values).await,
                        async |p| {
                            Ok((
                                (upload(p, &keys).await?, upload(p, &values).await?),
                                allocate(p, count).await?,
                            ))
                        },
                        async |p, (keys, values), bins| p.binning(shape, keys, values, bins).await,
                    )
                    .await
            }
            Kernel::Kmeans { clusters, dimensions, iterations } => {
                let shape = &KMeans::new(clusters, dimensions).iterations(iterations);
                let (points, centres) = (benchmark.input(0)?, benchmark.input(1)?);
                let prepare = async |p: &Planner| {
                    let labels = allocate(p, points.len() / dimensions).await?;
                    Ok((
                        (upload(p, &points).await?, labels, allocate(p, 1).await?),
                        upload(p, &centres).await?,
                    ))
                };
                benchmark
                    .time(
                        async |k| Ok(k.kmeans(shape, &points).await?.map(|found| found.centres)),
                        prepare,
                        async |p, (points, labels, inertia), centres| {
                            p.kmeans(shape, points, centres, labels, inertia).await
                        },
                    )
                    .await
            }
        }
    }
}

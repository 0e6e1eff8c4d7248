//! Where a whole call, slices in and vector out, becomes faster on the GPU than on the CPU.
//! The default thresholds of `Kernels::auto` come from this.
//!
//!     cargo bench -p gigaplate-kernels --bench crossover [FAMILY...]

use std::time::Duration;

use anyhow::{Result, ensure};
use gigaplate_kernels::binning::Binning;
use gigaplate_kernels::fft::Fft;
use gigaplate_kernels::fluid::{Fluid, Side};
use gigaplate_kernels::heatmap::{ColourMap, Span};
use gigaplate_kernels::histogram::Bins;
use gigaplate_kernels::kmeans::KMeans;
use gigaplate_kernels::matmul::Matmul;
use gigaplate_kernels::nbody::{Body, Gravity};
use gigaplate_kernels::particles::Motion;
use gigaplate_kernels::points::Camera;
use gigaplate_kernels::reduce::Reduction;
use gigaplate_kernels::signal::Analyser;
use gigaplate_kernels::spmv::Csr;
use gigaplate_kernels::wave::Wave;
use gigaplate_kernels::{Backend, Done, Family, Gpu, GpuOptions, Kernels};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;
use rayon::prelude::*;

const SAMPLES: usize = 5;
const STEPS: usize = 64;
const MAX_ELEMENTS_LOG2: u32 = 26;
/// Each family, with the smallest and the largest work to try, as powers of two.
const WORK_RANGES: [(Family, u32, u32); 14] = [
    (Family::Fft, 12, MAX_ELEMENTS_LOG2),
    (Family::Signal, 12, MAX_ELEMENTS_LOG2),
    (Family::Matmul, 18, 36),
    (Family::Spmv, 14, MAX_ELEMENTS_LOG2),
    (Family::Fluid, 12, 26),
    (Family::Wave, 12, 28),
    (Family::NBody, 12, 28),
    (Family::Particles, 12, 28),
    (Family::KMeans, 14, 28),
    (Family::Histogram, 14, MAX_ELEMENTS_LOG2),
    (Family::Binning, 14, MAX_ELEMENTS_LOG2),
    (Family::Heatmap, 14, MAX_ELEMENTS_LOG2),
    (Family::Points, 14, 24),
    (Family::Reduce, 14, MAX_ELEMENTS_LOG2),
];

/// A call's time, and the sum of squares of its result, by which the backends are compared.
type Measurement = (Duration, f64);

fn measure<T, N: Into<f64> + Send, I: IntoParallelIterator<Item = N>>(
    done: Done<T>,
    numbers: impl FnOnce(T) -> I,
) -> Measurement {
    let squares = numbers(done.value).into_par_iter().map(|number| number.into().powi(2));
    (done.report.elapsed, squares.sum())
}

/// A typical call of the family with this much work. `noise` holds numbers from 0 to 1.
async fn call(
    kernels: &Kernels,
    family: Family,
    work: usize,
    noise: &[f32],
) -> Result<Measurement> {
    let measure_floats = |done: Done<Vec<f32>>| measure(done, |values| values);
    let side = (work / STEPS).isqrt();
    let keys = |len: usize, end: usize| -> Vec<u32> {
        noise[..len].par_iter().map(|value| (value * end as f32) as u32 % end as u32).collect()
    };
    Ok(match family {
        Family::Fft => {
            let points = bytemuck::cast_slice(&noise[..2 * work]);
            measure(kernels.fft(&Fft::new(1024), points).await?, |bins| {
                bins.into_par_iter().map(|bin| bin.re)
            })
        }
        Family::Signal => {
            measure_floats(kernels.spectrum(&Analyser::new(1024), &noise[..work]).await?)
        }
        Family::Matmul => {
            let side = (work as f64).cbrt().round() as usize;
            let square = &noise[..side * side];
            measure_floats(kernels.matmul(&Matmul::new(side, side, side), square, square).await?)
        }
        Family::Spmv => {
            let rows = work / 8;
            let (starts, columns): (Vec<_>, _) =
                ((0..=work as u32).step_by(8).collect(), keys(work, rows));
            let matrix = Csr::new(rows, rows, &starts, &columns, &noise[..work])?;
            measure_floats(kernels.spmv(&matrix, &noise[..rows]).await?)
        }
        Family::Fluid => {
            let cavity = Fluid::new([side; 2], 0.1).bottom_top(Side::Wall, Side::Moving(0.1));
            measure_floats(kernels.fluid(&cavity, &vec![0.0; cavity.state_len()], STEPS).await?)
        }
        Family::Wave => {
            let wave = Wave::new([side; 2], 0.5);
            measure_floats(kernels.wave(&wave, &noise[..wave.state_len()], STEPS).await?)
        }
        Family::NBody => {
            let positions = noise.as_chunks().0[..work.isqrt()].iter();
            let body = |&position| Body { position, mass: 1e-6, velocity: [0.0; 3] };
            let bodies: Vec<_> = positions.map(body).collect();
            let done = kernels.nbody(&Gravity::new(1e-3), &bodies, 1).await?;
            measure(done, |bodies| bodies.into_par_iter().map(|body| body.position[0]))
        }
        Family::Particles => {
            let particles: &[[[f32; 2]; 2]] = bytemuck::cast_slice(&noise[..4 * work / STEPS]);
            let motion = Motion::new([0.0; 2], [1.0; 2], 0.01);
            let done = kernels.particles(&motion, particles, STEPS).await?;
            measure(done, |particles| particles.into_par_iter().map(|particle| particle[0][0]))
        }
        Family::KMeans => {
            let done = kernels.kmeans(&KMeans::new(16, 16), &noise[..work / 16]).await?;
            measure(done, |found| [found.inertia])
        }
        Family::Histogram => {
            let done = kernels.histogram(&Bins::linear(256, 0.0, 1.0)?, &noise[..work]).await?;
            measure(done, |counts| counts)
        }
        Family::Binning => {
            let done =
                kernels.binning(&Binning::new(256), &keys(work, 256), &noise[..work]).await?;
            measure(done, |bins| bins.into_par_iter().map(|bin| bin.sum))
        }
        Family::Heatmap => {
            let done = kernels.heatmap(ColourMap::Viridis, Span::new(0.0, 1.0), &noise[..work]);
            measure(done.await?, |pixels| pixels.into_par_iter().map(|pixel| pixel[1]))
        }
        Family::Points => {
            let camera = Camera::new(std::array::from_fn(|at| f32::from(at % 5 == 0)));
            let done = kernels.density(&camera, [1024; 2], &noise.as_chunks().0[..work]).await?;
            measure(done, |counts| counts)
        }
        _ => measure(kernels.reduce(Reduction::Sum, &noise[..work]).await?, |sum| [sum]),
    })
}

/// The median time of a call. The first call compiles shaders, so it is not timed.
async fn median(
    kernels: &Kernels,
    family: Family,
    work: usize,
    noise: &[f32],
) -> Result<Measurement> {
    let (_, result) = call(kernels, family, work, noise).await?;
    let mut times = Vec::new();
    for _ in 0..SAMPLES {
        times.push(call(kernels, family, work, noise).await?.0);
    }
    times.sort();
    Ok((times[SAMPLES / 2], result))
}

async fn run() -> Result<()> {
    let gpu = Gpu::request(&GpuOptions::default()).await?;
    println!("{} beside {} CPU threads", gpu.report().name, rayon::current_num_threads());
    let backends = [Kernels::cpu(), Kernels::on(gpu).only(Backend::Gpu)];
    let mut random = Pcg32::new(1, 1);
    let noise: Vec<_> = (0..2 << MAX_ELEMENTS_LOG2)
        .map(|_| (random.next_u32() >> 8) as f32 / 16_777_216.0)
        .collect();

    let names: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (family, min, max) in WORK_RANGES {
        if !names.is_empty() && !names.contains(&format!("{family:?}")) {
            continue;
        }
        let mut wins_from = None;
        print!("{family:?}, in ms on the CPU/GPU:");
        for power in (min..=max).step_by(2) {
            let (cpu, expected) = median(&backends[0], family, 1 << power, &noise).await?;
            let (gpu, found) = median(&backends[1], family, 1 << power, &noise).await?;
            ensure!((found / expected - 1.0).abs() < 0.01, "{found} is not the CPU's {expected}");
            print!(" 2^{power} {:.2}/{:.2}", cpu.as_secs_f64() * 1e3, gpu.as_secs_f64() * 1e3);
            wins_from = if gpu < cpu { wins_from.or(Some(power)) } else { None };
        }
        match wins_from {
            Some(power) => println!("\n    the GPU wins from 2^{power}"),
            None => println!("\n    the CPU wins at the largest size"),
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    pollster::block_on(run())
}

//! Each scene is a grid of numbers from one family of kernels, through the heatmap.

use std::f32::consts::TAU;

use gigaplate_kernels::fluid::{Field, Fluid, Side};
use gigaplate_kernels::heatmap::{ColourMap, Pixel, Span};
use gigaplate_kernels::kmeans::KMeans;
use gigaplate_kernels::nbody::{Body, Gravity};
use gigaplate_kernels::particles::Motion;
use gigaplate_kernels::points::{Camera, Point};
use gigaplate_kernels::signal::{Analyser, ImageFilter, Window};
use gigaplate_kernels::wave::Wave;
use gigaplate_kernels::{Kernels, Result};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

pub const SIZE: [usize; 2] = [WIDTH, HEIGHT];
const WIDTH: usize = 512;
const HEIGHT: usize = 256;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Scene {
    /// Vortices behind a cylinder
    Fluid,
    /// A tone through two slits
    Wave,
    /// Two discs of stars after a close pass
    Nbody,
    /// A fountain that bounces
    Particles,
    /// Lorenz's attractor as a point cloud
    Points,
    /// The spectrogram of a siren
    Spectrum,
    /// Noise through a narrow band
    Filter,
    /// Clusters of the attractor
    Kmeans,
}

/// The values, with their colours and the ends of their scale.
type Drawing = (Vec<f32>, ColourMap, [f32; 2]);

impl Scene {
    pub async fn draw(self, kernels: &Kernels) -> Result<Vec<Pixel>> {
        let (values, map, [first, last]) = match self {
            Self::Fluid => fluid(kernels).await?,
            Self::Wave => wave(kernels).await?,
            Self::Nbody => nbody(kernels).await?,
            Self::Particles => particles(kernels).await?,
            Self::Points => {
                (log_density(kernels, &lorenz(), 1.0).await?, ColourMap::Magma, [0.0, 5.5])
            }
            Self::Spectrum => spectrum(kernels).await?,
            Self::Filter => filter(kernels).await?,
            Self::Kmeans => kmeans(kernels).await?,
        };
        Ok(kernels.heatmap(map, Span::new(first, last), &values).await?.value)
    }
}

/// A source of random numbers from 0 to 1.
fn noise() -> impl FnMut() -> f32 {
    let mut random = Pcg32::new(1, 1);
    move || random.next_u32() as f32 / u32::MAX as f32
}

/// Leaves the solid cells transparent.
fn mask_solids(mut values: Vec<f32>, is_solid: impl Fn([usize; 2]) -> bool) -> Vec<f32> {
    let cells = (0..).zip(&mut values).filter(|(cell, _)| is_solid([cell % WIDTH, cell / WIDTH]));
    cells.for_each(|(_, value)| *value = f32::NAN);
    values
}

/// Looks down the z axis, at y from `-half_height` to `half_height`.
fn camera(half_height: f32) -> Camera {
    let mut matrix = [0.0; 16];
    (matrix[0], matrix[5], matrix[14], matrix[15]) =
        (HEIGHT as f32 / WIDTH as f32, 1.0, 0.5 * half_height, half_height);
    Camera::new(matrix)
}

/// The logarithm of the number of points in each pixel.
async fn log_density(kernels: &Kernels, points: &[Point], half_height: f32) -> Result<Vec<f32>> {
    let counts = kernels.density(&camera(half_height), SIZE, points).await?.value;
    Ok(counts.into_iter().map(|count| (count as f32).ln_1p()).collect())
}

async fn fluid(kernels: &Kernels) -> Result<Drawing> {
    let cylinder = |[x, y]: [usize; 2]| (x as f32 - 70.0).hypot(y as f32 - 124.0) < 15.0;
    let fluid = Fluid::new(SIZE, 0.02).left_right(Side::Inflow(0.1), Side::Outflow);
    let fluid = fluid.bottom_top(Side::Periodic, Side::Periodic).obstacles(cylinder);
    // A cross-wind at the start sets the wake swinging.
    let start = fluid.state(|[x, _]| (1.0, [0.1, if x < 150 { 0.03 } else { 0.0 }]))?;
    let state = kernels.fluid(&fluid, &start, 8000).await?.value;
    let vorticity = kernels.fluid_field(&fluid, Field::Vorticity, &state).await?.value;
    let top_down = mask_solids(vorticity, cylinder).rchunks(WIDTH).flatten().copied().collect();
    Ok((top_down, ColourMap::BlueRed, [-0.012, 0.012]))
}

async fn wave(kernels: &Kernels) -> Result<Drawing> {
    let screen =
        |[x, y]: [usize; 2]| (40..44).contains(&x) && y.abs_diff(HEIGHT / 2).abs_diff(30) > 4;
    let tone: Vec<_> = (0..32_u8).map(|step| (TAU * f32::from(step) / 32.0).sin()).collect();
    let tank = Wave::new(SIZE, 0.5).damping(0.002);
    let tank = (0..HEIGHT).fold(tank.wrapped(), |tank, y| tank.repeating_source([30, y], &tone));
    let tank = tank.barriers(|[x, y]| x == 0 || screen([x, y]));
    let mut state = kernels.wave(&tank, &vec![0.0; tank.state_len()], 900).await?.value;
    state.truncate(WIDTH * HEIGHT);
    Ok((mask_solids(state, screen), ColourMap::BlueRed, [-8.0, 8.0]))
}

async fn nbody(kernels: &Kernels) -> Result<Drawing> {
    let (mut random, mut bodies) = (noise(), Vec::new());
    for sign in [-1.0, 1.0] {
        let (centre, drift) = ([-2.5 * sign, 1.6 * sign], 0.42 * sign);
        bodies.push(Body {
            position: [centre[0], centre[1], 0.0],
            mass: 1.0,
            velocity: [drift, 0.0, 0.0],
        });
        for _ in 0..3000 {
            let (radius, (sin, cos)) = (0.1 + 0.9 * random(), (TAU * random()).sin_cos());
            let position = [centre[0] + radius * cos, centre[1] + radius * sin, 0.0];
            let speed = radius * radius.hypot(0.15).powf(-1.5);
            bodies.push(Body {
                position,
                mass: 1e-5,
                velocity: [drift + speed * sin, -speed * cos, 0.0],
            });
        }
    }
    let gravity = |time_step| Gravity::new(time_step).softening(0.15);
    bodies = kernels.nbody(&gravity(0.03), &bodies, 260).await?.value;
    // A long exposure.
    let mut points = Vec::new();
    for _ in 0..16 {
        bodies = kernels.nbody(&gravity(0.01), &bodies, 1).await?.value;
        points.extend(bodies.iter().map(|body| body.position));
    }
    Ok((log_density(kernels, &points, 2.0).await?, ColourMap::Inferno, [0.0, 3.6]))
}

async fn particles(kernels: &Kernels) -> Result<Drawing> {
    let motion = Motion::new([-2.0, -1.0], [2.0, 1.0], 0.01).gravity([0.0, -1.0]).restitution(0.8);
    let (mut random, mut drops) = (noise(), Vec::new());
    for _ in 0..900 {
        drops.extend(
            (0..200).map(|_| [[-2.0, 0.0], [0.42 + 0.06 * random(), 1.25 + 0.1 * random()]]),
        );
        drops = kernels.particles(&motion, &drops, 1).await?.value;
    }
    let points: Vec<_> = drops.iter().map(|&[[x, y], _]| [x, y, 0.0]).collect();
    Ok((log_density(kernels, &points, 1.0).await?, ColourMap::Viridis, [0.0, 4.0]))
}

fn lorenz() -> Vec<Point> {
    let step = |&[x, y, z]: &Point| {
        Some([
            x + 0.02 * (y - x),
            y + 0.002 * (x * (28.0 - z) - y),
            z + 0.002 * (x * y - 8.0 / 3.0 * z),
        ])
    };
    let path = std::iter::successors(Some([-5.0, -7.0, 20.0]), step).take(1_000_000);
    path.map(|[x, y, z]| [x / 11.0, (z - 25.0) / 24.0, y / 30.0]).collect()
}

async fn spectrum(kernels: &Kernels) -> Result<Drawing> {
    let (analyser, mut random) =
        (Analyser::new(2 * HEIGHT).hop(64).window(Window::Blackman), noise());
    let sample = |nth: usize| {
        let phase = 0.35 * nth as f64 + 300.0 * (nth as f64 / 1800.0).sin();
        (2.0 * phase.sin()).tanh() as f32
            + 0.4 * (2.0 * phase).sin() as f32
            + 0.01 * (random() - 0.5)
    };
    let signal: Vec<_> = (0..2 * HEIGHT + 64 * (WIDTH - 1)).map(sample).collect();
    let levels = kernels.spectrum(&analyser, &signal).await?.value;
    let level = |pixel: usize| levels[pixel % WIDTH * analyser.bins() + HEIGHT - 1 - pixel / WIDTH];
    Ok(((0..WIDTH * HEIGHT).map(level).collect(), ColourMap::Magma, [-80.0, 0.0]))
}

async fn filter(kernels: &Kernels) -> Result<Drawing> {
    let noise: Vec<_> = std::iter::repeat_with(noise()).take(WIDTH * HEIGHT).collect();
    let stripes = kernels.filter(&ImageFilter::band_pass(SIZE, 0.04, 0.05), &noise).await?.value;
    Ok((stripes, ColourMap::Cividis, [-0.02, 0.02]))
}

async fn kmeans(kernels: &Kernels) -> Result<Drawing> {
    let points = kernels.downsample(&lorenz(), 300_000, 0).await?.value;
    let labels = kernels.kmeans(&KMeans::new(16, 3), points.as_flattened()).await?.value.labels;
    let mut values = vec![-1.0; WIDTH * HEIGHT];
    let positions = kernels.project(&camera(1.0), SIZE, &points).await?.value;
    for ([x, y, _], label) in positions.into_iter().zip(labels).filter(|([x, ..], _)| !x.is_nan()) {
        values[y as usize * WIDTH + x as usize] = label as f32;
    }
    Ok((values, ColourMap::Turbo, [-1.0, 16.0]))
}

//! Point clouds: projection through a camera, density images, and downsampling.
//!
//! ```
//! use gigaplate_kernels::{Kernels, points::Camera};
//!
//! # pollster::block_on(async {
//! let identity = std::array::from_fn(|i| if i % 5 == 0 { 1.0 } else { 0.0 });
//! let points = [[-0.5, 0.5, 0.5], [-0.6, 0.9, 0.1], [0.5, -0.5, 0.5], [3.0, 0.0, 0.5]];
//! let kernels = Kernels::auto().await?;
//! let image = kernels.density(&Camera::new(identity), [2, 2], &points).await?;
//! assert_eq!(image.value, [2, 0, 0, 1]);
//! assert_eq!(kernels.downsample(&points, 2, 0).await?.value.len(), 2);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

mod downsample;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use crate::call::{Done, Family, Kernels, Report};
use crate::error::{Result, check_len, elements, finite, require};
use crate::plan::{Pass, Plan, Planner, UniformFields};

/// Past this a pixel's coordinate no longer fits an `f32`.
const MAX_SIDE: usize = 1 << 24;
const POINTS_PER_TASK: usize = 1 << 12;

/// x, y and z.
pub type Point = [f32; 3];

/// A view and a projection in one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera([f32; 16]);

impl Camera {
    /// A matrix, column by column as glam's `to_cols_array` gives it, into wgpu's clip space:
    /// x to the right and y up from -1 to 1, and depth from 0 to 1.
    pub fn new(matrix: [f32; 16]) -> Self {
        Self(matrix)
    }

    fn uniform_fields(&self) -> Result<UniformFields> {
        finite("an element of the camera's matrix", &self.0)?;
        Ok(UniformFields::default().vectors("camera", "mat4x4f", &self.0))
    }

    #[inline(always)]
    fn project(&self, [width, height]: [usize; 2], p: Point) -> Option<Point> {
        let m = &self.0;
        let row = |i: usize| m[i] * p[0] + m[4 + i] * p[1] + m[8 + i] * p[2] + m[12 + i];
        let [x, y, z, w] = [row(0), row(1), row(2), row(3)];
        let (width, height) = (width as f32, height as f32);
        let [x, y, depth] = [(0.5 + 0.5 * x / w) * width, (0.5 - 0.5 * y / w) * height, z / w];
        let in_frame = (0.0..width).contains(&x) && (0.0..height).contains(&y);
        (w > 0.0 && in_frame && (0.0..=1.0).contains(&depth)).then_some([x, y, depth])
    }
}

/// Checks the arguments, and returns the number of pixels.
fn check(camera: &Camera, size: [usize; 2], points: usize) -> Result<usize> {
    camera.uniform_fields()?;
    elements("the input", &[points])?;
    require(
        size.iter().all(|&side| side <= MAX_SIDE),
        "the image's size",
        size,
        "at most 2^24 a side",
    )?;
    elements("the image", &size)
}

fn project_on_cpu(camera: &Camera, size: [usize; 2], points: &[Point], projected: &mut [Point]) {
    let tasks = projected.par_iter_mut().zip(points).with_min_len(POINTS_PER_TASK);
    tasks.for_each(|(to, &from)| *to = camera.project(size, from).unwrap_or([f32::NAN; 3]));
}

fn density_on_cpu(camera: &Camera, size: [usize; 2], points: &[Point]) -> Vec<u32> {
    let counts: Vec<_> = (0..size[0] * size[1]).map(|_| AtomicU32::new(0)).collect();
    let tasks = points.par_iter().with_min_len(POINTS_PER_TASK);
    tasks.filter_map(|&point| camera.project(size, point)).for_each(|[x, y, _]| {
        counts[y as usize * size[0] + x as usize].fetch_add(1, Relaxed);
    });
    counts.into_iter().map(AtomicU32::into_inner).collect()
}

impl Kernels {
    /// Each point as x and y in pixels from the top left of an image of `size`, and its depth.
    /// A point out of view becomes NaN.
    pub async fn project(
        &self,
        camera: &Camera,
        size: [usize; 2],
        points: &[Point],
    ) -> Result<Done<Vec<Point>>> {
        let mut projected = bytemuck::zeroed_vec(points.len());
        Ok(self.project_into(camera, size, points, &mut projected).await?.with(projected))
    }

    /// [`Kernels::project`], into the caller's slice.
    pub async fn project_into(
        &self,
        camera: &Camera,
        size: [usize; 2],
        points: &[Point],
        projected: &mut [Point],
    ) -> Result<Report> {
        check_len("the output", projected.len(), points.len())?;
        check(camera, size, points.len())?;
        let cpu = |projected: &mut [Point]| project_on_cpu(camera, size, points, projected);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.project(camera, size, input, output).await
        };
        self.call_batch(Family::Points, [1, 1], points, projected, cpu, plan).await
    }

    /// How many points fall in each pixel of an image of `size`, which is its width and height.
    pub async fn density(
        &self,
        camera: &Camera,
        size: [usize; 2],
        points: &[Point],
    ) -> Result<Done<Vec<u32>>> {
        let pixels = check(camera, size, points.len())?;
        let cpu = || density_on_cpu(camera, size, points);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.density(camera, size, input, output).await
        };
        self.call_unary(Family::Points, points, pixels, cpu, plan).await
    }
}

fn camera_pass(label: &'static str, wgsl: &str, size: [usize; 2], points: &Buffer<Point>) -> Pass {
    Pass::each(label, wgsl, points.len())
        .include(include_str!("camera.wgsl"))
        .count("width", size[0])
        .count("height", size[1])
        .reads("points", "array<f32, 3>", points)
}

impl Planner {
    /// Plans [`Kernels::project`].
    pub async fn project(
        &self,
        camera: &Camera,
        size: [usize; 2],
        points: &Buffer<Point>,
        projected: &Buffer<Point>,
    ) -> Result<Plan<Camera>> {
        check(camera, size, points.len())?;
        let mut builder = self.unary_builder(points, projected, points.len())?;
        let pass = camera_pass("project", include_str!("project.wgsl"), size, points);
        builder.add(pass.writes("projected", "array<u32, 3>", projected));
        builder.build_with(camera, Camera::uniform_fields).await
    }

    /// Plans [`Kernels::density`]. Each run starts the counts from zero.
    pub async fn density(
        &self,
        camera: &Camera,
        size: [usize; 2],
        points: &Buffer<Point>,
        counts: &Buffer<u32>,
    ) -> Result<Plan<Camera>> {
        let mut builder = self.unary_builder(points, counts, check(camera, size, points.len())?)?;
        builder.fill(counts, 0);
        let pass = camera_pass("density", include_str!("density.wgsl"), size, points);
        builder.add(pass.checked().writes("counts", "atomic<u32>", counts));
        builder.build_with(camera, Camera::uniform_fields).await
    }
}

//! Colours for a grid of numbers.
//!
//! As in Matplotlib, the range is cut into 256 equal steps, and values beyond it take the colour
//! of its ends. NaN is transparent. The pixels are sRGB bytes with alpha, in the order of the values.
//!
//! ```
//! use gigaplate_kernels::Kernels;
//! use gigaplate_kernels::heatmap::{ColourMap, Span};
//!
//! # pollster::block_on(async {
//! let kernels = Kernels::auto().await?;
//! let pixels = kernels.heatmap(ColourMap::Viridis, Span::new(0.0, 1.0), &[0.0, 1.0]).await?;
//! assert_eq!(pixels.value, [[68, 1, 84, 255], [253, 231, 37, 255]]);
//! # Ok::<(), gigaplate_kernels::Error>(()) }).unwrap();
//! ```

use gigaplate_runtime::Buffer;
use rayon::prelude::*;

use crate::call::{Done, Family, Kernels, Report};
use crate::error::{Result, check_len, elements, require};
use crate::plan::{Pass, Plan, Planner, UniformFields};

const STEPS: usize = 256;

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// A scale of colours, from the `colorous` crate, which rounds a little differently from Matplotlib.
/// All but turbo suit colour-blind eyes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum ColourMap {
    /// Violet through green to yellow.
    #[default]
    Viridis,
    /// Black through purple to cream.
    Magma,
    /// Black through red to yellow.
    Inferno,
    /// Blue through magenta to yellow.
    Plasma,
    /// Navy through grey to yellow.
    Cividis,
    /// A smooth rainbow.
    Turbo,
    /// Black to white.
    Grey,
    /// Blue through white to red, for values about a middle.
    BlueRed,
}

impl ColourMap {
    /// Its 256 colours, as for a legend.
    pub fn colours(self) -> Vec<Pixel> {
        let colour = |step: usize| {
            let (gradient, step) = match self {
                Self::Viridis => (colorous::VIRIDIS, step),
                Self::Magma => (colorous::MAGMA, step),
                Self::Inferno => (colorous::INFERNO, step),
                Self::Plasma => (colorous::PLASMA, step),
                Self::Cividis => (colorous::CIVIDIS, step),
                Self::Turbo => (colorous::TURBO, step),
                Self::Grey => return [step as u8, step as u8, step as u8, u8::MAX],
                Self::BlueRed => (colorous::RED_BLUE, STEPS - 1 - step),
            };
            let colorous::Color { r, g, b } = gradient.eval_rational(step, STEPS);
            [r, g, b, u8::MAX]
        };
        (0..STEPS).map(colour).collect()
    }
}

/// The values at the two ends of the scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    first: f32,
    last: f32,
}

impl Span {
    /// With `first` above `last` the scale is reversed. If they are equal, it has one colour.
    pub fn new(first: f32, last: f32) -> Self {
        Self { first, last }
    }

    fn steps_per_unit(&self) -> Result<f32> {
        let width = self.last - self.first;
        require(width.is_finite(), "the span of a heatmap", [self.first, self.last], "finite")?;
        Ok(if width == 0.0 { 0.0 } else { (STEPS as f32 / width).clamp(f32::MIN, f32::MAX) })
    }
}

fn heatmap_on_cpu(map: ColourMap, first: f32, scale: f32, values: &[f32], pixels: &mut [Pixel]) {
    let colours = map.colours();
    let pixel = |&value: &f32| match value.is_nan() {
        true => [0; 4],
        false => colours[(((value - first) * scale) as usize).min(STEPS - 1)],
    };
    pixels
        .par_iter_mut()
        .zip(values)
        .with_min_len(1 << 14)
        .for_each(|(to, from)| *to = pixel(from));
}

impl Kernels {
    /// A pixel for each of `values`.
    pub async fn heatmap(
        &self,
        map: ColourMap,
        span: Span,
        values: &[f32],
    ) -> Result<Done<Vec<Pixel>>> {
        let mut pixels = bytemuck::zeroed_vec(values.len());
        Ok(self.heatmap_into(map, span, values, &mut pixels).await?.with(pixels))
    }

    /// [`Kernels::heatmap`], into the caller's slice.
    pub async fn heatmap_into(
        &self,
        map: ColourMap,
        span: Span,
        values: &[f32],
        pixels: &mut [Pixel],
    ) -> Result<Report> {
        check_len("the output", pixels.len(), elements("the input", &[values.len()])?)?;
        let scale = span.steps_per_unit()?;
        let cpu = |pixels: &mut [Pixel]| heatmap_on_cpu(map, span.first, scale, values, pixels);
        let plan = async |planner: &Planner, input: &_, output: &_| {
            planner.heatmap(map, span, input, output).await
        };
        self.call_batch(Family::Heatmap, [1, 1], values, pixels, cpu, plan).await
    }
}

impl Planner {
    /// Plans [`Kernels::heatmap`].
    pub async fn heatmap(
        &self,
        map: ColourMap,
        span: Span,
        values: &Buffer<f32>,
        pixels: &Buffer<Pixel>,
    ) -> Result<Plan<Span>> {
        let mut builder = self.unary_builder(values, pixels, values.len())?;
        let colours = self.table("colours", &[map as usize], || map.colours()).await?;
        builder.add(
            Pass::prefetching("heatmap", include_str!("heatmap.wgsl"), values.len())
                .constant("STEPS", STEPS)
                .reads("values", "u32", values)
                .reads("colours", "u32", &colours)
                .writes("pixels", "u32", pixels),
        );
        let fields_of = |span: &Span| {
            Ok(UniformFields::default()
                .float("first", span.first)
                .float("scale", span.steps_per_unit()?))
        };
        builder.build_with(&span, fields_of).await
    }
}

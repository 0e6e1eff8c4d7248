//! Each kernel's options, from JSON to the library's types. `src/options.ts` describes them.

use gigaplate_kernels::binning::Binning;
use gigaplate_kernels::fft::{Fft, Norm, Type};
use gigaplate_kernels::fluid::{Field, Fluid, Side};
use gigaplate_kernels::heatmap::{ColourMap, Span};
use gigaplate_kernels::histogram::Bins;
use gigaplate_kernels::kmeans::KMeans;
use gigaplate_kernels::matmul::{Matmul, Weights};
use gigaplate_kernels::nbody::Gravity;
use gigaplate_kernels::particles::Motion;
use gigaplate_kernels::points::Camera;
use gigaplate_kernels::reduce::{Reduction, Scan};
use gigaplate_kernels::signal::{Analyser, Extent, ImageFilter, Taper, Window};
use gigaplate_kernels::wave::Wave;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{ApiError, Result};

pub fn parse_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    // Goes through a `Value`, so that errors give no line and column: the caller never saw this JSON.
    let value: serde_json::Value = serde_json::from_str(json).map_err(ApiError::input)?;
    serde_path_to_error::deserialize(value).map_err(ApiError::input)
}

/// Declares a deserialisable copy of each of the library's enums, and its conversion.
macro_rules! enum_names {
    ($($name:ident for $enum:ident { $($variant:ident $(($value:ident: $type:ty))?),* })*) => {$(
        #[derive(Deserialize, Clone, Copy)]
        #[serde(rename_all = "camelCase")]
        pub enum $name { $($variant $(($type))?),* }

        impl From<$name> for $enum {
            fn from(name: $name) -> Self {
                match name { $($name::$variant $(($value))? => Self::$variant $(($value))?),* }
            }
        }
    )*};
}

enum_names! {
    NormName for Norm { Backward, Ortho, Forward }
    WindowName for Window { Rectangular, Hann, Hamming, Blackman, FlatTop }
    ExtentName for Extent { Full, Same, Valid }
    FieldName for Field { Density, VelocityX, VelocityY, Speed, Vorticity }
    MapName for ColourMap { Viridis, Magma, Inferno, Plasma, Cividis, Turbo, Grey, BlueRed }
    ReductionName for Reduction { Sum, Min, Max }
    ScanName for Scan { Inclusive, Exclusive }
    SideName for Side {
        Wall, Outflow, Periodic, Moving(speed: f32), Inflow(speed: f32), ParabolicInflow(speed: f32)
    }
}

macro_rules! options {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }
    )*};
}

options! {
    FftOptions {
        length: Option<usize>, rows: Option<usize>,
        shape: Option<Vec<usize>>, axes: Option<Vec<isize>>, norm: Option<NormName>,
    }
    WindowOptions { window: WindowName, length: usize, periodic: Option<bool> }
    SpectrumOptions { frame: usize, hop: Option<usize>, window: Option<WindowName> }
    ConvolveOptions { extent: ExtentName }
    FilterOptions { width: usize, height: usize, above: Option<f32>, up_to: Option<f32>, gaussian: Option<bool> }
    MatmulOptions {
        m: usize, n: usize, k: usize, batch: Option<usize>,
        transpose_a: Option<bool>, transpose_b: Option<bool>, alpha: Option<f32>, beta: Option<f32>,
    }
    MatrixSize { rows: usize, columns: usize }
    FluidOptions {
        width: usize, height: usize, viscosity: f32, force: Option<[f32; 2]>,
        left: Option<SideName>, right: Option<SideName>, bottom: Option<SideName>, top: Option<SideName>,
        stabilised: Option<bool>, half_precision: Option<bool>,
    }
    Source { x: usize, y: usize, signal: Vec<f32>, repeats: Option<bool> }
    WaveOptions {
        width: usize, height: usize, time_step: f32, speed: Option<f32>, spacing: Option<f32>,
        damping: Option<f32>, wraps: Option<bool>, sources: Option<Vec<Source>>, first_step: Option<u32>,
    }
    GravityOptions { time_step: f32, constant: Option<f32>, softening: Option<f32> }
    ParticleOptions { low: Vec<f32>, high: Vec<f32>, time_step: f32, gravity: Option<Vec<f32>>, restitution: Option<f32> }
    KMeansOptions { clusters: usize, dimensions: usize, iterations: Option<usize>, seed: Option<u32> }
    HistogramOptions { bins: usize, min: f64, max: f64, log: Option<bool> }
    BinningOptions { keys: usize, columns: Option<usize> }
    HeatmapOptions { min: f32, max: f32, colours: Option<MapName> }
    CameraOptions { matrix: [f32; 16], width: usize, height: usize }
    Rectangle { x: usize, y: usize, width: usize, height: usize }
}

/// The type of the elements of a reduction or a scan.
#[derive(Deserialize, Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "they are JavaScript's names")]
pub enum Element {
    Float32Array,
    Uint32Array,
    Int32Array,
}

/// The type of a cosine or sine transform, by its number.
#[derive(Deserialize)]
#[serde(try_from = "usize")]
pub struct TypeNumber(pub Type);

impl TryFrom<usize> for TypeNumber {
    type Error = String;

    fn try_from(number: usize) -> std::result::Result<Self, String> {
        match number {
            2 => Ok(Self(Type::Two)),
            3 => Ok(Self(Type::Three)),
            _ => Err(format!("it is {number}, and must be 2 or 3")),
        }
    }
}

/// A kernel, with its arguments that are not arrays.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Job {
    Fft(FftOptions),
    Ifft(FftOptions),
    Rfft(FftOptions),
    Irfft(FftOptions),
    Dct { options: FftOptions, r#type: TypeNumber },
    Idct { options: FftOptions, r#type: TypeNumber },
    Dst { options: FftOptions, r#type: TypeNumber },
    Idst { options: FftOptions, r#type: TypeNumber },
    Window(WindowOptions),
    Spectrum(SpectrumOptions),
    Convolve(ConvolveOptions),
    Filter(FilterOptions),
    Matmul(MatmulOptions),
    Spmv(MatrixSize),
    Fluid { options: FluidOptions, steps: usize },
    FluidField { options: FluidOptions, field: FieldName },
    FluidForce { options: FluidOptions, region: Rectangle },
    Wave { options: WaveOptions, steps: usize },
    Nbody { options: GravityOptions, steps: usize },
    NbodyEnergy(GravityOptions),
    Particles { options: ParticleOptions, steps: usize },
    Kmeans(KMeansOptions),
    KmeansStart(KMeansOptions),
    Histogram(HistogramOptions),
    Binning(BinningOptions),
    Heatmap(HeatmapOptions),
    Project(CameraOptions),
    Density(CameraOptions),
    Downsample { budget: usize, seed: u32 },
    Reduce { reduction: ReductionName, element: Element },
    Scan { kind: ScanName, element: Element },
}

/// Applies a builder's method if its option was given.
trait SetOption: Sized {
    fn set_some<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn set_if(self, flag: Option<bool>, set: impl FnOnce(Self) -> Self) -> Self {
        if flag == Some(true) { set(self) } else { self }
    }
}

impl<T> SetOption for T {}

/// A test for whether a grid cell is marked, or `None` if `marks` is empty.
fn mask<'a>(
    name: &str,
    marks: &'a [u32],
    [width, height]: [usize; 2],
) -> Result<Option<impl Fn([usize; 2]) -> bool + use<'a>>> {
    if !marks.is_empty() && Some(marks.len()) != width.checked_mul(height) {
        let found = marks.len();
        return Err(ApiError::input(format!(
            "{name} has {found} elements, and the grid is {width}×{height}"
        )));
    }
    Ok((!marks.is_empty()).then_some(move |[x, y]: [usize; 2]| marks[y * width + x] != 0))
}

impl FftOptions {
    pub fn build(&self) -> Result<Fft> {
        let sides = match (&self.shape, self.rows, self.length) {
            (Some(shape), None, None) => shape.clone(),
            (None, rows, Some(length)) => rows.into_iter().chain([length]).collect(),
            _ => return Err(ApiError::input("a transform needs either a length or a shape")),
        };
        let from_either_end = |&axis: &isize| {
            let index = (if axis < 0 { sides.len() } else { 0 }).checked_add_signed(axis);
            index.ok_or_else(|| ApiError::input(format!("the shape has no axis {axis}")))
        };
        let axes = self.axes.as_ref().map(|axes| axes.iter().map(from_either_end).collect());
        let axes: Option<Vec<_>> = axes.transpose()?;
        let fft = Fft::shape(&sides).set_some(axes.as_deref(), Fft::axes);
        Ok(fft.set_some(self.norm.map(Into::into), Fft::norm))
    }
}

impl WindowOptions {
    pub fn build(&self) -> Taper {
        let taper = if self.periodic == Some(true) { Window::periodic } else { Window::symmetric };
        taper(self.window.into(), self.length)
    }
}

impl SpectrumOptions {
    pub fn build(&self) -> Analyser {
        let analyser = Analyser::new(self.frame).set_some(self.hop, Analyser::hop);
        analyser.set_some(self.window.map(Into::into), Analyser::window)
    }
}

impl FilterOptions {
    pub fn build(&self) -> Result<ImageFilter> {
        let size = [self.width, self.height];
        let filter = match (self.above, self.up_to) {
            (Some(low), Some(high)) => ImageFilter::band_pass(size, low, high),
            (Some(cutoff), None) => ImageFilter::high_pass(size, cutoff),
            (None, Some(cutoff)) => ImageFilter::low_pass(size, cutoff),
            (None, None) => return Err(ApiError::input("a filter needs above, upTo, or both")),
        };
        Ok(filter.set_if(self.gaussian, ImageFilter::gaussian))
    }
}

impl MatmulOptions {
    pub fn build(&self) -> (Matmul, Weights) {
        let shape = (Matmul::new(self.m, self.n, self.k).set_some(self.batch, Matmul::batch))
            .set_if(self.transpose_a, Matmul::transpose_a)
            .set_if(self.transpose_b, Matmul::transpose_b);
        (shape, Weights { alpha: self.alpha.unwrap_or(1.0), beta: self.beta.unwrap_or(0.0) })
    }
}

impl FluidOptions {
    pub fn build(&self, obstacles: &[u32]) -> Result<Fluid> {
        let size = [self.width, self.height];
        let side = |side: Option<SideName>| side.map_or(Side::Wall, Into::into);
        Ok(Fluid::new(size, self.viscosity)
            .left_right(side(self.left), side(self.right))
            .bottom_top(side(self.bottom), side(self.top))
            .set_some(self.force, Fluid::force)
            .set_if(self.stabilised, Fluid::stabilised)
            .set_if(self.half_precision, Fluid::half_precision)
            .set_some(mask("obstacles", obstacles, size)?, Fluid::obstacles))
    }
}

impl Rectangle {
    pub fn build(&self) -> [std::ops::Range<usize>; 2] {
        [self.x..self.x.saturating_add(self.width), self.y..self.y.saturating_add(self.height)]
    }
}

impl WaveOptions {
    pub fn build(&self, barriers: &[u32]) -> Result<Wave> {
        let size = [self.width, self.height];
        let wave = (Wave::new(size, self.time_step).set_some(self.speed, Wave::speed))
            .set_some(self.spacing, Wave::spacing)
            .set_some(self.damping, Wave::damping)
            .set_some(self.first_step, Wave::first_step)
            .set_if(self.wraps, Wave::wrapped)
            .set_some(mask("barriers", barriers, size)?, Wave::barriers);
        Ok(self.sources.iter().flatten().fold(wave, |wave, source| {
            let add =
                if source.repeats == Some(true) { Wave::repeating_source } else { Wave::source };
            add(wave, [source.x, source.y], &source.signal)
        }))
    }
}

impl GravityOptions {
    pub fn build(&self) -> Gravity {
        let gravity = Gravity::new(self.time_step).set_some(self.constant, Gravity::constant);
        gravity.set_some(self.softening, Gravity::softening)
    }
}

impl ParticleOptions {
    pub fn build<const D: usize>(&self) -> Result<Motion<D>> {
        let vector = |parts: &Vec<f32>| {
            let invalid =
                |_| ApiError::input("low, high and gravity must all have 2 elements, or all 3");
            <[f32; D]>::try_from(&parts[..]).map_err(invalid)
        };
        Ok(Motion::new(vector(&self.low)?, vector(&self.high)?, self.time_step)
            .set_some(self.gravity.as_ref().map(vector).transpose()?, Motion::gravity)
            .set_some(self.restitution, Motion::restitution))
    }
}

impl KMeansOptions {
    pub fn build(&self) -> KMeans {
        let kmeans = KMeans::new(self.clusters, self.dimensions).set_some(self.seed, KMeans::seed);
        kmeans.set_some(self.iterations, KMeans::iterations)
    }
}

impl HistogramOptions {
    pub fn build(&self) -> Result<Bins> {
        let space = if self.log == Some(true) { Bins::log } else { Bins::linear };
        Ok(space(self.bins, self.min, self.max)?)
    }
}

impl BinningOptions {
    pub fn build(&self) -> Binning {
        Binning::new(self.keys).set_some(self.columns, Binning::columns)
    }
}

impl HeatmapOptions {
    pub fn build(&self) -> (ColourMap, Span) {
        (self.colours.map(Into::into).unwrap_or_default(), Span::new(self.min, self.max))
    }
}

impl CameraOptions {
    pub fn build(&self) -> (Camera, [usize; 2]) {
        (Camera::new(self.matrix), [self.width, self.height])
    }
}

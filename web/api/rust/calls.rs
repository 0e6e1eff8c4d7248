//! The kernels on typed arrays.

use bytemuck::Pod;
use gigaplate_kernels::fluid::Fluid;
use gigaplate_kernels::matmul::Weights;
use gigaplate_kernels::reduce::{Number, Reduction};
use gigaplate_kernels::{Backend, Done, Kernels};
use js_sys::Uint32Array;
use wasm_bindgen::prelude::*;

use crate::arrays::Arrays;
use crate::device::Device;
use crate::fault::{Fault, Result};
use crate::lower_case;
use crate::options::{Element, Flow, Job, read};

fn words<T: Pod>(values: &[T]) -> Uint32Array {
    bytemuck::cast_slice::<T, u32>(values).into()
}

fn many<T: Pod>(done: Done<Vec<T>>) -> Done<Vec<Uint32Array>> {
    done.map(|values| vec![words(&values)])
}

fn one<T: Pod>(done: Done<T>) -> Done<Vec<Uint32Array>> {
    done.map(|value| vec![words(&[value])])
}

#[wasm_bindgen]
pub struct Calls(Kernels);

#[wasm_bindgen]
impl Calls {
    /// With a device, `always` sends it even the smallest call.
    #[wasm_bindgen(constructor)]
    pub fn new(device: Option<Device>, always: bool) -> Calls {
        Self(match device.map(|device| Kernels::on(device.gpu().clone())) {
            Some(kernels) if always => kernels.only(Backend::Gpu),
            kernels => kernels.unwrap_or_else(Kernels::cpu),
        })
    }

    /// The backend, the milliseconds, and then the results.
    pub async fn call(&self, job: String, arrays: Vec<Uint32Array>) -> Result<Vec<JsValue>> {
        let Done { value, report, .. } = call(&self.0, read(&job)?, &Arrays::new(&arrays)).await?;
        let head =
            [lower_case(&report.backend).into(), (report.elapsed.as_secs_f64() * 1e3).into()];
        Ok(head.into_iter().chain(value.into_iter().map(Into::into)).collect())
    }
}

/// A fluid's state at one velocity.
#[wasm_bindgen(js_name = fluidState)]
pub fn fluid_state(options: String, x: f32, y: f32) -> Result<Vec<f32>> {
    Ok(Fluid::state(&read::<Flow>(&options)?.build(&[])?, |_| (1.0, [x, y]))?)
}

async fn reduce<T: Number>(
    k: &Kernels,
    how: Reduction,
    a: &Arrays,
) -> Result<Done<Vec<Uint32Array>>> {
    Ok(one(k.reduce::<T>(how, a.get(0)?).await?))
}

async fn call(k: &Kernels, job: Job, a: &Arrays) -> Result<Done<Vec<Uint32Array>>> {
    Ok(match job {
        Job::Fft(options) => many(k.fft(&options.build(), a.get(0)?).await?),
        Job::Ifft(options) => many(k.ifft(&options.build(), a.get(0)?).await?),
        Job::Rfft(options) => many(k.rfft(&options.build(), a.get(0)?).await?),
        Job::Irfft(options) => many(k.irfft(&options.build(), a.get(0)?).await?),
        Job::Window(options) => many(k.window(&options.build(), a.get(0)?).await?),
        Job::Spectrum(options) => many(k.spectrum(&options.build(), a.get(0)?).await?),
        Job::Convolve(options) => {
            many(k.convolve(options.extent.into(), a.get(0)?, a.get(1)?).await?)
        }
        Job::Filter(options) => many(k.filter(&options.build()?, a.get(0)?).await?),
        Job::Matmul(options) => match (options.build(), a.get(2)?) {
            ((shape, Weights::PLAIN), []) => many(k.matmul(&shape, a.get(0)?, a.get(1)?).await?),
            ((shape, weights), c) => {
                many(k.matmul_add(&shape, weights, a.get(0)?, a.get(1)?, c).await?)
            }
        },
        Job::Spmv(size) => many(k.spmv(&a.matrix(size.rows, size.columns)?, a.get(3)?).await?),
        Job::Fluid { options, steps } => {
            many(k.fluid(&options.build(a.get(0)?)?, a.get(1)?, steps).await?)
        }
        Job::FluidField { options, field } => {
            many(k.fluid_field(&options.build(a.get(0)?)?, field.into(), a.get(1)?).await?)
        }
        Job::FluidForce { options, region } => {
            one(k.fluid_force(&options.build(a.get(0)?)?, region.build(), a.get(1)?).await?)
        }
        Job::Wave { options, steps } => {
            many(k.wave(&options.build(a.get(0)?)?, a.get(1)?, steps).await?)
        }
        Job::Nbody { options, steps } => many(k.nbody(&options.build(), a.get(0)?, steps).await?),
        Job::NbodyEnergy(options) => one(k.nbody_energy(&options.build(), a.get(0)?).await?),
        Job::Particles { options, steps } => match options.low.len() {
            2 => many(k.particles(&options.build::<2>()?, a.get(0)?, steps).await?),
            _ => many(k.particles(&options.build::<3>()?, a.get(0)?, steps).await?),
        },
        Job::Kmeans(options) => (k.kmeans(&options.build(), a.get(0)?).await?).map(|found| {
            vec![words(&found.centres), words(&found.labels), words(&[found.inertia])]
        }),
        Job::KmeansStart(_) => return Err(Fault::input("only a plan starts k-means by itself")),
        Job::Histogram(options) => many(k.histogram(&options.build()?, a.get(0)?).await?),
        Job::Binning(options) => many(k.binning(&options.build(), a.get(0)?, a.get(1)?).await?),
        Job::Heatmap(options) => {
            let (colours, span) = options.build();
            many(k.heatmap(colours, span, a.get(0)?).await?)
        }
        Job::Project(options) => {
            let (camera, size) = options.build();
            many(k.project(&camera, size, a.get(0)?).await?)
        }
        Job::Density(options) => {
            let (camera, size) = options.build();
            many(k.density(&camera, size, a.get(0)?).await?)
        }
        Job::Downsample { budget, seed } => many(k.downsample(a.get(0)?, budget, seed).await?),
        Job::Reduce { reduction, element } => match element {
            Element::Float32Array => reduce::<f32>(k, reduction.into(), a).await?,
            Element::Uint32Array => reduce::<u32>(k, reduction.into(), a).await?,
            Element::Int32Array => reduce::<i32>(k, reduction.into(), a).await?,
        },
        Job::Scan { kind, element: Element::Float32Array } => {
            many(k.scan::<f32>(kind.into(), a.get(0)?).await?)
        }
        // Sums wrap, so the sign makes no difference to their bits.
        Job::Scan { kind, .. } => many(k.scan::<u32>(kind.into(), a.get(0)?).await?),
    })
}

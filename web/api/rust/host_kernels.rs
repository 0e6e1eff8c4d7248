//! The kernels on typed arrays.

use bytemuck::Pod;
use gigaplate_kernels::fluid::Fluid;
use gigaplate_kernels::matmul::Weights;
use gigaplate_kernels::reduce::{Number, Reduction};
use gigaplate_kernels::{Backend, Done, Kernels};
use js_sys::Uint32Array;
use wasm_bindgen::prelude::*;

use crate::arrays::HostArrays;
use crate::device::Device;
use crate::error::{ApiError, Result};
use crate::lower_case;
use crate::options::{Element, FluidOptions, Job, parse_json};

fn to_words<T: Pod>(values: &[T]) -> Uint32Array {
    bytemuck::cast_slice::<T, u32>(values).into()
}

fn array_result<T: Pod>(done: Done<Vec<T>>) -> Done<Vec<Uint32Array>> {
    done.map(|values| vec![to_words(&values)])
}

fn value_result<T: Pod>(done: Done<T>) -> Done<Vec<Uint32Array>> {
    done.map(|value| vec![to_words(&[value])])
}

#[wasm_bindgen]
pub struct HostKernels(Kernels);

#[wasm_bindgen]
impl HostKernels {
    /// With `always_gpu`, even calls that would be faster on the CPU go to the device.
    #[wasm_bindgen(constructor)]
    pub fn new(device: Option<Device>, always_gpu: bool) -> HostKernels {
        Self(match device.map(|device| Kernels::on(device.gpu().clone())) {
            Some(kernels) if always_gpu => kernels.only(Backend::Gpu),
            kernels => kernels.unwrap_or_else(Kernels::cpu),
        })
    }

    /// Returns the backend's name, the time in milliseconds, and then the result arrays.
    pub async fn call(&self, job: String, arrays: Vec<Uint32Array>) -> Result<Vec<JsValue>> {
        let Done { value, report, .. } =
            call(&self.0, parse_json(&job)?, &HostArrays::new(&arrays)).await?;
        let head =
            [lower_case(&report.backend).into(), (report.elapsed.as_secs_f64() * 1e3).into()];
        Ok(head.into_iter().chain(value.into_iter().map(Into::into)).collect())
    }
}

/// The state of a fluid that has the same velocity everywhere.
#[wasm_bindgen(js_name = fluidState)]
pub fn fluid_state(options: String, x: f32, y: f32) -> Result<Vec<f32>> {
    Ok(Fluid::state(&parse_json::<FluidOptions>(&options)?.build(&[])?, |_| (1.0, [x, y]))?)
}

async fn reduce<T: Number>(
    k: &Kernels,
    how: Reduction,
    a: &HostArrays,
) -> Result<Done<Vec<Uint32Array>>> {
    Ok(value_result(k.reduce::<T>(how, a.get(0)?).await?))
}

async fn call(k: &Kernels, job: Job, a: &HostArrays) -> Result<Done<Vec<Uint32Array>>> {
    Ok(match job {
        Job::Fft(options) => array_result(k.fft(&options.build()?, a.get(0)?).await?),
        Job::Ifft(options) => array_result(k.ifft(&options.build()?, a.get(0)?).await?),
        Job::Rfft(options) => array_result(k.rfft(&options.build()?, a.get(0)?).await?),
        Job::Irfft(options) => array_result(k.irfft(&options.build()?, a.get(0)?).await?),
        Job::Dct { options, r#type } => {
            array_result(k.dct(&options.build()?, r#type.0, a.get(0)?).await?)
        }
        Job::Idct { options, r#type } => {
            array_result(k.idct(&options.build()?, r#type.0, a.get(0)?).await?)
        }
        Job::Dst { options, r#type } => {
            array_result(k.dst(&options.build()?, r#type.0, a.get(0)?).await?)
        }
        Job::Idst { options, r#type } => {
            array_result(k.idst(&options.build()?, r#type.0, a.get(0)?).await?)
        }
        Job::Window(options) => array_result(k.window(&options.build(), a.get(0)?).await?),
        Job::Spectrum(options) => array_result(k.spectrum(&options.build(), a.get(0)?).await?),
        Job::Convolve(options) => {
            array_result(k.convolve(options.extent.into(), a.get(0)?, a.get(1)?).await?)
        }
        Job::Filter(options) => array_result(k.filter(&options.build()?, a.get(0)?).await?),
        Job::Matmul(options) => match (options.build(), a.get(2)?) {
            ((shape, Weights::PLAIN), []) => {
                array_result(k.matmul(&shape, a.get(0)?, a.get(1)?).await?)
            }
            ((shape, weights), c) => {
                array_result(k.matmul_add(&shape, weights, a.get(0)?, a.get(1)?, c).await?)
            }
        },
        Job::Spmv(size) => {
            array_result(k.spmv(&a.matrix(size.rows, size.columns)?, a.get(3)?).await?)
        }
        Job::Fluid { options, steps } => {
            array_result(k.fluid(&options.build(a.get(0)?)?, a.get(1)?, steps).await?)
        }
        Job::FluidField { options, field } => {
            array_result(k.fluid_field(&options.build(a.get(0)?)?, field.into(), a.get(1)?).await?)
        }
        Job::FluidForce { options, region } => value_result(
            k.fluid_force(&options.build(a.get(0)?)?, region.build(), a.get(1)?).await?,
        ),
        Job::Wave { options, steps } => {
            array_result(k.wave(&options.build(a.get(0)?)?, a.get(1)?, steps).await?)
        }
        Job::Nbody { options, steps } => {
            array_result(k.nbody(&options.build(), a.get(0)?, steps).await?)
        }
        Job::NbodyEnergy(options) => {
            value_result(k.nbody_energy(&options.build(), a.get(0)?).await?)
        }
        Job::Particles { options, steps } => match options.low.len() {
            2 => array_result(k.particles(&options.build::<2>()?, a.get(0)?, steps).await?),
            _ => array_result(k.particles(&options.build::<3>()?, a.get(0)?, steps).await?),
        },
        Job::Kmeans(options) => (k.kmeans(&options.build(), a.get(0)?).await?).map(|found| {
            vec![to_words(&found.centres), to_words(&found.labels), to_words(&[found.inertia])]
        }),
        Job::KmeansStart(_) => return Err(ApiError::input("only a plan starts k-means by itself")),
        Job::Histogram(options) => array_result(k.histogram(&options.build()?, a.get(0)?).await?),
        Job::Binning(options) => {
            array_result(k.binning(&options.build(), a.get(0)?, a.get(1)?).await?)
        }
        Job::Heatmap(options) => {
            let (colours, span) = options.build();
            array_result(k.heatmap(colours, span, a.get(0)?).await?)
        }
        Job::Project(options) => {
            let (camera, size) = options.build();
            array_result(k.project(&camera, size, a.get(0)?).await?)
        }
        Job::Density(options) => {
            let (camera, size) = options.build();
            array_result(k.density(&camera, size, a.get(0)?).await?)
        }
        Job::Downsample { budget, seed } => {
            array_result(k.downsample(a.get(0)?, budget, seed).await?)
        }
        Job::Reduce { reduction, element } => match element {
            Element::Float32Array => reduce::<f32>(k, reduction.into(), a).await?,
            Element::Uint32Array => reduce::<u32>(k, reduction.into(), a).await?,
            Element::Int32Array => reduce::<i32>(k, reduction.into(), a).await?,
        },
        Job::Scan { kind, element: Element::Float32Array } => {
            array_result(k.scan::<f32>(kind.into(), a.get(0)?).await?)
        }
        // Sums wrap, so signed and unsigned integers give the same bits.
        Job::Scan { kind, .. } => array_result(k.scan::<u32>(kind.into(), a.get(0)?).await?),
    })
}

//! The kernels on device arrays.

use std::pin::Pin;

use gigaplate_kernels::heatmap::Span;
use gigaplate_kernels::matmul::Weights;
use gigaplate_kernels::nbody::Gravity;
use gigaplate_kernels::particles::Motion;
use gigaplate_kernels::points::Camera;
use gigaplate_kernels::{self as kernels, Planner};
use js_sys::Uint32Array;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::arrays::{DeviceArrays, HostArrays};
use crate::device::{Device, DeviceArray};
use crate::error::{ApiError, Result};
use crate::options::{Element, Job, parse_json};
use crate::to_js;

type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// What a plan can change without compiling again.
trait Parameters: Sized + 'static {
    /// Those among the options of a job like the plan's.
    fn of(job: Job) -> Option<Result<Self>>;
}

impl Parameters for () {
    fn of(_: Job) -> Option<Result<Self>> {
        None
    }
}

impl Parameters for Weights {
    fn of(job: Job) -> Option<Result<Self>> {
        let Job::Matmul(options) = job else { return None };
        Some(Ok(options.build().1))
    }
}

impl Parameters for Gravity {
    fn of(job: Job) -> Option<Result<Self>> {
        let (Job::Nbody { options, .. } | Job::NbodyEnergy(options)) = job else { return None };
        Some(Ok(options.build()))
    }
}

impl<const D: usize> Parameters for Motion<D> {
    fn of(job: Job) -> Option<Result<Self>> {
        let Job::Particles { options, .. } = job else { return None };
        Some(options.build())
    }
}

impl Parameters for Span {
    fn of(job: Job) -> Option<Result<Self>> {
        let Job::Heatmap(options) = job else { return None };
        Some(Ok(options.build().1))
    }
}

impl Parameters for Camera {
    fn of(job: Job) -> Option<Result<Self>> {
        let (Job::Project(options) | Job::Density(options)) = job else { return None };
        Some(Ok(options.build().0))
    }
}

/// A plan with its parameter type erased.
trait AnyPlan {
    fn submit(&self, wait: bool) -> Pending<'_, ()>;
    fn with(&self, job: Job) -> Pending<'_, Plan>;
}

impl<P: Parameters> AnyPlan for kernels::Plan<P> {
    fn submit(&self, wait: bool) -> Pending<'_, ()> {
        Box::pin(async move { Ok(if wait { self.run().await } else { Self::submit(self).await }?) })
    }

    fn with(&self, job: Job) -> Pending<'_, Plan> {
        Box::pin(async move {
            let fixed = || ApiError::input("this plan has no parameters to change");
            Ok(Self::with(self, &P::of(job).ok_or_else(fixed)??).await?.into())
        })
    }
}

#[wasm_bindgen]
pub struct Plan {
    plan: Box<dyn AnyPlan>,
    warnings: Value,
}

impl<P: Parameters> From<kernels::Plan<P>> for Plan {
    fn from(plan: kernels::Plan<P>) -> Self {
        Self { plan: Box::new(plan), warnings: json!([]) }
    }
}

impl Plan {
    pub fn with_warnings(self, warnings: Value) -> Self {
        Self { warnings, ..self }
    }
}

#[wasm_bindgen]
impl Plan {
    pub async fn submit(&self, wait: bool) -> Result<()> {
        self.plan.submit(wait).await
    }

    /// `job` is the plan's own, with other parameters.
    #[wasm_bindgen(js_name = withParameters)]
    pub async fn with_parameters(&self, job: String) -> Result<Plan> {
        self.plan.with(parse_json(&job)?).await
    }

    pub fn warnings(&self) -> JsValue {
        to_js(&self.warnings)
    }
}

#[wasm_bindgen]
impl Device {
    /// `host` holds a mask or a sparse matrix, for the kernels that take one.
    pub async fn plan(
        &self,
        job: String,
        host: Vec<Uint32Array>,
        arrays: Vec<DeviceArray>,
    ) -> Result<Plan> {
        plan(&self.0, parse_json(&job)?, &HostArrays::new(&host), &DeviceArrays(arrays)).await
    }
}

async fn plan(p: &Planner, job: Job, host: &HostArrays, b: &DeviceArrays) -> Result<Plan> {
    Ok(match job {
        Job::Fft(options) => p.fft(&options.build()?, &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Ifft(options) => p.ifft(&options.build()?, &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Rfft(options) => p.rfft(&options.build()?, &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Irfft(options) => p.irfft(&options.build()?, &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Dct { options, r#type } => {
            p.dct(&options.build()?, r#type.0, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Idct { options, r#type } => {
            p.idct(&options.build()?, r#type.0, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Dst { options, r#type } => {
            p.dst(&options.build()?, r#type.0, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Idst { options, r#type } => {
            p.idst(&options.build()?, r#type.0, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Window(options) => p.window(&options.build(), &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Spectrum(options) => {
            p.spectrum(&options.build(), &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Convolve(options) => {
            p.convolve(options.extent.into(), &b.get(0)?, &b.get(1)?, &b.get(2)?).await?.into()
        }
        Job::Filter(options) => p.filter(&options.build()?, &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Matmul(options) => {
            let (shape, weights) = options.build();
            p.matmul(&shape, weights, &b.get(0)?, &b.get(1)?, &b.get(2)?).await?.into()
        }
        Job::Spmv(size) => {
            let matrix = host.matrix(size.rows, size.columns)?.upload(p.gpu()).await?;
            p.spmv(&matrix, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Fluid { options, steps } => {
            p.fluid(&options.build(host.get(0)?)?, &b.get(0)?, steps).await?.into()
        }
        Job::FluidField { options, field } => {
            let fluid = options.build(host.get(0)?)?;
            p.fluid_field(&fluid, field.into(), &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::FluidForce { options, region } => {
            let fluid = options.build(host.get(0)?)?;
            p.fluid_force(&fluid, region.build(), &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Wave { options, steps } => {
            p.wave(&options.build(host.get(0)?)?, &b.get(0)?, steps).await?.into()
        }
        Job::Nbody { options, steps } => p.nbody(&options.build(), &b.get(0)?, steps).await?.into(),
        Job::NbodyEnergy(options) => {
            p.nbody_energy(&options.build(), &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Particles { options, steps } => match options.low.len() {
            2 => p.particles(&options.build::<2>()?, &b.get(0)?, steps).await?.into(),
            _ => p.particles(&options.build::<3>()?, &b.get(0)?, steps).await?.into(),
        },
        Job::KmeansStart(options) => {
            p.kmeans_start(&options.build(), &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Kmeans(options) => {
            p.kmeans(&options.build(), &b.get(0)?, &b.get(1)?, &b.get(2)?, &b.get(3)?).await?.into()
        }
        Job::Histogram(options) => {
            p.histogram(&options.build()?, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Binning(options) => {
            p.binning(&options.build(), &b.get(0)?, &b.get(1)?, &b.get(2)?).await?.into()
        }
        Job::Heatmap(options) => {
            let (colours, span) = options.build();
            p.heatmap(colours, span, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Project(options) => {
            let (camera, size) = options.build();
            p.project(&camera, size, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Density(options) => {
            let (camera, size) = options.build();
            p.density(&camera, size, &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Downsample { seed, .. } => p.downsample(seed, &b.get(0)?, &b.get(1)?).await?.into(),
        Job::Reduce { reduction, element } => match (reduction.into(), element) {
            (how, Element::Float32Array) => {
                p.reduce::<f32>(how, &b.get(0)?, &b.get(1)?).await?.into()
            }
            (how, Element::Uint32Array) => {
                p.reduce::<u32>(how, &b.get(0)?, &b.get(1)?).await?.into()
            }
            (how, Element::Int32Array) => {
                p.reduce::<i32>(how, &b.get(0)?, &b.get(1)?).await?.into()
            }
        },
        Job::Scan { kind, element: Element::Float32Array } => {
            p.scan::<f32>(kind.into(), &b.get(0)?, &b.get(1)?).await?.into()
        }
        Job::Scan { kind, .. } => p.scan::<u32>(kind.into(), &b.get(0)?, &b.get(1)?).await?.into(),
    })
}

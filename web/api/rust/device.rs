//! A GPU, its arrays, and users' own shaders.

use gigaplate_kernels::custom::{Binding, Dispatch, KernelDescriptor, Usage};
use gigaplate_kernels::{Buffer, Gpu, GpuOptions, Planner};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::fault::{Result, describe};
use crate::options::read;
use crate::plans::Plan;
use crate::{lower_case, to_js};

#[wasm_bindgen]
#[derive(Clone)]
pub struct Device(pub(crate) Planner);

#[wasm_bindgen]
#[derive(Clone)]
pub struct Words(pub(crate) Buffer<u32>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Access {
    Uniform,
    Read,
    ReadWrite,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Shader {
    wgsl: String,
    entry_point: Option<String>,
    bindings: Vec<Access>,
    groups: [u32; 3],
}

impl Device {
    pub fn gpu(&self) -> &Gpu {
        self.0.gpu()
    }
}

#[wasm_bindgen]
impl Device {
    pub async fn request(allow_software: bool) -> Result<Device> {
        let options = GpuOptions::default().allow_software(allow_software);
        Ok(Self(Planner::new(Gpu::request(&options).await?)))
    }

    /// For a function that takes its argument away.
    pub fn share(&self) -> Device {
        self.clone()
    }

    pub fn report(&self) -> JsValue {
        let report = self.gpu().report();
        to_js(&json!({
            "name": report.name,
            "kind": lower_case(&report.kind),
            "largestArrayBytes": report.limits.buffer_bytes,
        }))
    }

    pub async fn array(&self, len: usize) -> Result<Words> {
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        Ok(Words(self.gpu().buffer_for("an array", len, usage).await?))
    }

    pub async fn write(&self, array: Words, start: usize, words: Vec<u32>) -> Result<()> {
        Ok(self.gpu().upload(&array.0, start, &words).await?)
    }

    pub async fn read(&self, array: Words) -> Result<Vec<u32>> {
        Ok(self.gpu().read(&array.0).await?)
    }

    pub async fn custom(&self, shader: String, arrays: Vec<Words>) -> Result<Plan> {
        let Shader { wgsl, entry_point, bindings, groups } = read(&shader)?;
        let binding = |access| match access {
            Access::Uniform => Binding::UNIFORM,
            Access::Read => Binding::READ,
            Access::ReadWrite => Binding::READ_WRITE,
        };
        let bindings: Vec<_> = bindings.into_iter().map(binding).collect();
        let shader = KernelDescriptor::new("the shader", &wgsl, &bindings);
        let shader = shader.entry_point(entry_point.as_deref().unwrap_or("main"));
        let kernel = self.gpu().kernel(&shader).await?;
        let resources: Vec<_> = arrays.iter().map(|array| array.0.resource()).collect();
        let plan = self.0.custom(&kernel, &resources, Dispatch::new(groups)).await?;
        Ok(Plan::from(plan).warning(describe(kernel.warnings())))
    }
}

#[wasm_bindgen]
impl Words {
    /// For a function that takes its argument away.
    pub fn share(&self) -> Words {
        self.clone()
    }
}

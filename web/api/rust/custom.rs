//! Users' own shaders.

use gigaplate_kernels::custom::{Binding, Dispatch, KernelDescriptor};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::device::{Device, DeviceArray};
use crate::error::{Result, diagnostics_to_json};
use crate::options::parse_json;
use crate::plans::Plan;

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

#[wasm_bindgen]
impl Device {
    pub async fn custom(&self, shader: String, arrays: Vec<DeviceArray>) -> Result<Plan> {
        let Shader { wgsl, entry_point, bindings, groups } = parse_json(&shader)?;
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
        Ok(Plan::from(plan).with_warnings(diagnostics_to_json(kernel.warnings())))
    }
}

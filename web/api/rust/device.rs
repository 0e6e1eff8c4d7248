//! A GPU and its arrays.

use gigaplate_kernels::custom::Usage;
use gigaplate_kernels::{Buffer, Gpu, GpuOptions, Planner};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::{lower_case, to_js};

#[wasm_bindgen]
#[derive(Clone)]
pub struct Device(pub(crate) Planner);

#[wasm_bindgen]
#[derive(Clone)]
pub struct DeviceArray(pub(crate) Buffer<u32>);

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

    /// A second handle, to pass to a function that consumes its argument.
    #[wasm_bindgen(js_name = cloneHandle)]
    pub fn clone_handle(&self) -> Device {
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

    pub async fn array(&self, len: usize) -> Result<DeviceArray> {
        let usage = Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        Ok(DeviceArray(self.gpu().buffer_for("an array", len, usage).await?))
    }

    pub async fn write(&self, array: DeviceArray, start: usize, words: Vec<u32>) -> Result<()> {
        Ok(self.gpu().upload(&array.0, start, &words).await?)
    }

    pub async fn read(&self, array: DeviceArray) -> Result<Vec<u32>> {
        Ok(self.gpu().read(&array.0).await?)
    }
}

#[wasm_bindgen]
impl DeviceArray {
    /// A second handle, to pass to a function that consumes its argument.
    #[wasm_bindgen(js_name = cloneHandle)]
    pub fn clone_handle(&self) -> DeviceArray {
        self.clone()
    }
}

//! Errors, with the codes that programs may rely on.

use gigaplate_engine::runtime::{self, Diagnostic};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::{lower_case, to_js};

pub type Result<T> = std::result::Result<T, ApiError>;

/// The fields of a `GigaplateError`.
pub struct ApiError(Value);

impl ApiError {
    pub fn new(code: &str, message: impl ToString) -> Self {
        Self(json!({ "code": code, "message": message.to_string() }))
    }

    pub fn input(message: impl ToString) -> Self {
        Self::new("input", message)
    }

    fn with(mut self, field: &str, value: Value) -> Self {
        self.0[field] = value;
        self
    }
}

pub fn diagnostics_to_json(diagnostics: &[Diagnostic]) -> Value {
    let to_json = |each: &Diagnostic| {
        let (line, column) = each.place.unzip();
        let severity = lower_case(&each.severity);
        json!({ "severity": severity, "line": line, "column": column, "message": each.message })
    };
    diagnostics.iter().map(to_json).collect()
}

impl From<ApiError> for JsValue {
    fn from(error: ApiError) -> Self {
        to_js(&error.0)
    }
}

impl From<runtime::Error> for ApiError {
    fn from(error: runtime::Error) -> Self {
        use runtime::Error::*;
        match &error {
            NoAdapter(_) => Self::new("no-gpu", error),
            TooLarge { .. } | OutOfMemory { .. } => Self::new("too-large", error),
            DeviceLost(_) => Self::new("device-lost", error),
            Shader { diagnostics, .. } => {
                Self::new("shader", &error).with("diagnostics", diagnostics_to_json(diagnostics))
            }
            _ => Self::new("refused", error),
        }
    }
}

impl From<gigaplate_engine::Error> for ApiError {
    fn from(error: gigaplate_engine::Error) -> Self {
        use gigaplate_engine::Error::*;
        match error {
            Gpu(error) => error.into(),
            TooLarge { largest, .. } => {
                let size =
                    largest.map(|size| json!({ "width": size.width(), "height": size.height() }));
                Self::new("too-large", error).with("largest", json!(size))
            }
            TooManySpecies { .. } => Self::new("too-large", error),
            Diverged { .. } => Self::new("diverged", error),
            _ => Self::input(error),
        }
    }
}

impl From<gigaplate_kernels::Error> for ApiError {
    fn from(error: gigaplate_kernels::Error) -> Self {
        use gigaplate_kernels::Error::*;
        match error {
            Gpu(error) => error.into(),
            TooLarge(_) => Self::new("too-large", error),
            Diverged => Self::new("diverged", error),
            _ => Self::input(error),
        }
    }
}

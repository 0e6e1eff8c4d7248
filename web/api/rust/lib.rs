//! The engine and the kernels, as the TypeScript in `src` sees them. That is the public API: it
//! checks types, keeps calls in order and guards what has been disposed.
//!
//! Options and small results cross as JSON, and arrays as their 32-bit words.

#![cfg(target_arch = "wasm32")]
#![allow(clippy::arc_with_non_send_sync, missing_docs)]

mod arrays;
mod calls;
mod custom;
mod device;
mod fault;
mod options;
mod plans;
mod world;

use gigaplate_engine::{BUILT_IN, FileKind, RULES_VERSION, Scenario, View};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use self::fault::Result;

fn to_js(value: &Value) -> JsValue {
    js_sys::JSON::parse(&value.to_string()).expect("it was written as JSON")
}

/// A panic ends the module, and calls that were waiting would never hear of it.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(tell: js_sys::Function) {
    std::panic::set_hook(Box::new(move |panic| {
        _ = tell.call1(&JsValue::NULL, &panic.to_string().into());
    }));
}

/// The versions, scenarios and views.
#[wasm_bindgen]
pub fn about() -> Result<JsValue> {
    let mut scenarios = Vec::new();
    for built_in in BUILT_IN {
        let scenario = Scenario::built_in(built_in.name)?.build()?;
        let (name, toml) = (built_in.name, built_in.toml);
        scenarios
            .push(json!({ "name": name, "description": scenario.description(), "toml": toml }));
    }
    let view = |view: View| json!({ "name": view.name(), "description": view.meaning() });
    Ok(to_js(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "rulesVersion": RULES_VERSION,
        "scenarios": scenarios,
        "views": View::all().map(view).collect::<Vec<_>>(),
    })))
}

/// What a file is, by its first bytes.
#[wasm_bindgen(js_name = fileKind)]
pub fn file_kind(start: &[u8]) -> Option<String> {
    gigaplate_engine::file_kind(start).map(|kind: FileKind| lower_case(&kind))
}

/// The name of a variant.
fn lower_case(variant: &impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

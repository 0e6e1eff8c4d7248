//! Bytes on their way into and out of the module's memory.

use gigaplate_engine::viewing::wire;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: &Uint8Array, transfer: &Array);
}

/// From a worker.
pub fn post_to_page(message: &Uint8Array) {
    post_message(message, &Array::of1(&message.buffer()));
}

pub fn encode(message: &impl serde::Serialize) -> Uint8Array {
    wire::encode(message)[..].into()
}

/// Copies an array into the module's memory. None if there is no room.
pub fn copy(array: &Uint8Array) -> Option<Vec<u8>> {
    let (mut bytes, length) = (Vec::new(), array.length() as usize);
    bytes.try_reserve_exact(length).ok()?;
    bytes.resize(length, 0);
    array.copy_to(&mut bytes);
    Some(bytes)
}

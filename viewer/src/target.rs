//! What the viewer is compiled for.

pub const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

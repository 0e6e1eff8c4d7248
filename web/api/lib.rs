//! Links the bindings in `rust`. They are a crate of their own so that they can be optimised for
//! size, while the final crate's level, which decides whether any loop is vectorised, stays high.

#[cfg(target_arch = "wasm32")]
use gigaplate_bindings as _;

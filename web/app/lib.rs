//! Links the viewer, whose `page` module holds all that the TypeScript in `src` calls.

#[cfg(target_arch = "wasm32")]
use gigaplate_viewer as _;

//! Drawing the world: the camera, and the shader that shows the engine's layers. It needs no window.

pub mod camera;
pub mod layers;
pub mod map;
mod pipelines;
pub mod sprites;

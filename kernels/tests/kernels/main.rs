//! Every kernel on both backends, against references in `f64` that share no code with them.

mod arrays;
mod axes;
mod checker;
mod clustering;
mod errors;
mod fft;
mod flow;
mod linear;
mod motion;
mod plans;
mod signal;
mod stencils;

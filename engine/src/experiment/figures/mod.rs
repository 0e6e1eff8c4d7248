//! Pictures and films that are fit for a talk or a paper.
//!
//! A figure is the *map*, which a backend draws, and a white *band* beneath it with the tick, a scale
//! bar and the legend.

mod band;
pub mod canvas;
mod colour_bar;
pub mod film;
mod gif;
pub mod map;
pub mod marks;
mod mp4;
pub mod options;
pub mod painter;
mod range;

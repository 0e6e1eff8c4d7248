//! The desktop front end: the window, the driver's thread, and files in folders.

mod dialog;
pub mod driver_thread;
pub mod error;
pub mod folders;
pub mod measure;
pub mod offscreen;
pub mod window;

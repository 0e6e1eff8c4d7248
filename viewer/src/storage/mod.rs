//! Files, autosaves and links, and the `Storage` trait that `native` and `page` implement.

pub mod autosaves;
pub mod file;
pub mod link;
pub mod requests;

//! The passes of a tick, as `docs/model.md` describes them.
//!
//! | For | See |
//! |---|---|
//! | the order of a tick's passes | `tick` |
//! | sensing, and choosing an action | `intent`, `neighbours`, `decision` |
//! | conflicts over a position | `resolve` |
//! | supply, decay and diffusion | `ground` |
//! | seasons, and the dose of antibiotic | `environment` |
//! | bites, gifts, moves and divisions | `apply` |
//! | a cell's energy, and its death | `life` |
//! | inheritance, mutation and new species | `heredity`, `speciate`, `founding` |
//! | commands between ticks | `edit`, `stir` |
//! | random numbers, the state hash, freeing extinct species | `random`, `hash`, `collection` |
//!
//! What happens to one cell or position is written once, in [`biology`](super::biology). The files
//! here unpack words for it, and deal with neighbours, genomes and species. They come in pairs,
//! `name.rs` for the CPU and `name.wgsl` for the GPU, and both give the same bits. The Rust version
//! handles one position, and `backend/cpu` runs it over rows. The WGSL version also has the code
//! that runs it over a tile, with help from `quad.wgsl`, `queue.wgsl` and `tiles.wgsl`.

pub mod apply;
pub mod collection;
mod context;
pub mod decision;
pub mod directions;
pub mod edit;
pub mod environment;
pub mod founding;
pub mod ground;
pub mod hash;
pub mod heredity;
pub mod intent;
pub mod life;
pub mod neighbours;
pub mod random;
pub mod resolve;
pub mod speciate;
pub mod stencil;
pub mod stir;
pub mod tally;
mod tick;

pub(crate) use self::context::{Context, Ticks};
pub use self::tick::Pass;
pub(crate) use self::tick::Tick;

/// The version of the rules, as snapshots and recordings store it. It rises with any change to a
/// history.
pub const RULES_VERSION: u32 = 2;

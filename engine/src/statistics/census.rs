//! What a backend is asked for in a survey, and the counts of cells that it gives back.

use fearless_simd::{Level, dispatch};

/// How much a survey does. Each includes the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub enum SurveyMode {
    /// Counts the cells and the ground under the stencil.
    Count,
    /// Lists the species born since the last collection. The stencil must cover the whole world.
    ListNewSpecies,
    /// Marks those species as known to the host, and frees the slots of extinct ones.
    Collect,
}

/// Living cells by marker, by founder and by slot of the species table.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct CellCounts {
    pub markers: Vec<u64>,
    pub founders: Vec<u64>,
    /// One species that fills the largest world is counted a cell short.
    #[cfg_attr(feature = "ranks", serde(with = "crate::common::wire::array"))]
    pub slots: Vec<u32>,
}

impl CellCounts {
    /// The number of living species, the sum of their squared populations, and the largest
    /// population. The GPU is idle meanwhile, so this is one vectorised pass.
    pub fn summarise_species(&self) -> (u32, u64, u32) {
        dispatch!(Level::new(), _simd => {
            let (mut species, mut squares, mut largest) = (0, 0, 0);
            for &cells in &self.slots {
                species += u32::from(cells != 0);
                squares += u64::from(cells) * u64::from(cells);
                largest = cells.max(largest);
            }
            (species, squares, largest)
        })
    }
}

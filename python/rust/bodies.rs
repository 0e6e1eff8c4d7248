//! Bodies and forms, as the keys of dicts.

use gigaplate_engine as engine;
use pyo3::prelude::*;

#[derive(IntoPyObject)]
pub struct Portrait {
    genes: Vec<String>,
    cells: usize,
    side: u32,
    rgb: Vec<u8>,
}

#[derive(IntoPyObject)]
pub struct Body {
    root: (u32, u32),
    /// Each cell's offset, and its parent's index or -1.
    cells: Vec<[i64; 3]>,
    energy: u64,
    portrait: Portrait,
}

#[derive(IntoPyObject)]
pub struct Form {
    cells: u64,
    species: u64,
    at: (u32, u32),
    portrait: Portrait,
}

impl From<engine::Portrait> for Portrait {
    fn from(engine::Portrait { genes, cells, rgb, .. }: engine::Portrait) -> Self {
        Self { genes, cells, side: engine::Portrait::SIDE, rgb }
    }
}

impl From<(engine::Body, engine::Portrait)> for Body {
    fn from((body, portrait): (engine::Body, engine::Portrait)) -> Self {
        let row = |&engine::BodyCell { offset: [x, y], parent, .. }: &engine::BodyCell| {
            [x.into(), y.into(), parent.map_or(-1, |parent| parent as i64)]
        };
        let cells = body.cells.iter().map(row).collect();
        Self { root: body.root.into(), cells, energy: body.energy, portrait: portrait.into() }
    }
}

impl From<engine::Form> for Form {
    fn from(engine::Form { cells, species, at, portrait, .. }: engine::Form) -> Self {
        Self { cells, species, at: at.into(), portrait: portrait.into() }
    }
}

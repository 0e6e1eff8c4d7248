//! Cells that are drawn from one world, to be sown in another.
//!
//! A [`Reservoir`] draws them, and gives [`DrawnCells`] in the terms of their own world. Fitted to
//! the other, they are a [`CellSample`], which its recording holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::common::name::Name;
use crate::model::command::{Draws, PackedOrganism};
use crate::model::compressed::CompressedWords;
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{MAX_SLOTS, Occupancy, Origin, RESERVED_SLOTS, Species};
use crate::model::planes::{Planes, state_planes};
use crate::model::quantities::QUANTITIES;
use crate::model::quantity::{Owner, Quantity};
use crate::model::rules::random::round_key;

const SPECIES_WORDS: usize = size_of::<Species>() / size_of::<u32>();

/// The planes that hold a cell. Occupancy is the first.
pub(crate) fn cell_planes(declarations: &Declarations) -> Vec<Plane> {
    let planes = state_planes(declarations.plane_layout().variables.into(), 0);
    planes.filter(|&plane| plane != Plane::Ground).collect()
}

/// Planes for some cells in a row, with no fields.
pub(crate) fn planes_for_cells(cells: usize, declarations: &Declarations) -> Planes {
    let variables = declarations.plane_layout().variables;
    Planes::new(cells, PlaneLayout { variables, ..PlaneLayout::default() })
}

/// How many cells to draw, and the key of the command that draws them.
#[derive(Clone, Copy)]
pub(crate) struct Draw {
    pub count: u32,
    pub key: [u32; 4],
}

/// Draws cells uniformly, without replacement, in one pass over a world (reservoir sampling).
pub(crate) struct Reservoir {
    wanted: u64,
    seen: u64,
    draws: Draws,
    declarations: Arc<Declarations>,
    /// Each of [`cell_planes`], with a word for each cell that is held.
    held: Vec<(Plane, Vec<u32>)>,
    slots: Vec<usize>,
}

impl Reservoir {
    pub fn new(Draw { count, key }: Draw, declarations: &Arc<Declarations>) -> Self {
        Self {
            wanted: count.into(),
            seen: 0,
            draws: Draws::new(round_key(key, 0)),
            declarations: declarations.clone(),
            slots: Vec::new(),
            held: cell_planes(declarations).into_iter().map(|plane| (plane, Vec::new())).collect(),
        }
    }

    /// Looks at the next positions of the world.
    pub fn offer(&mut self, chunk: &Planes) {
        let cells = chunk.occupancy.iter().enumerate().filter(|(_, cell)| cell.alive() != 0);
        for (offset, _) in cells {
            self.seen += 1;
            if self.seen <= self.wanted {
                self.held.iter_mut().for_each(|(plane, all)| all.push(chunk.plane(*plane)[offset]));
                self.slots.push(chunk.slot(offset));
                continue;
            }
            let place = self.draws.below(self.seen);
            if place < self.wanted {
                self.slots[place as usize] = chunk.slot(offset);
                for (plane, all) in &mut self.held {
                    all[place as usize] = chunk.plane(*plane)[offset];
                }
            }
        }
    }

    /// Takes the world's organisms and its species table.
    pub fn finish(
        self,
        organisms: &[PackedOrganism],
        (table, origins): (&[Species], &[Origin]),
    ) -> DrawnCells {
        let slot = |&cell: &usize| self.slots[cell];
        let mut order: Vec<_> = (0..self.held[0].1.len()).collect();
        // Slots differ between backends, and ids do not.
        order.sort_by_cached_key(|cell| origins[slot(cell)].id());
        let mut cells = planes_for_cells(0, &self.declarations);
        for (plane, words) in &self.held {
            cells.replace(*plane, order.iter().map(|&cell| words[cell]).collect());
        }
        let species = order.chunk_by(|a, b| slot(a) == slot(b)).map(|cells| DrawnSpecies {
            species: table[slot(&cells[0])],
            is_organism: slot(&cells[0]) < RESERVED_SLOTS as usize,
            cells: cells.len(),
        });
        DrawnCells {
            species: species.collect(),
            declarations: self.declarations,
            organisms: organisms.to_vec(),
            cells,
        }
    }
}

/// Cells as their own world holds them.
pub(crate) struct DrawnCells {
    pub declarations: Arc<Declarations>,
    pub organisms: Vec<PackedOrganism>,
    pub species: Vec<DrawnSpecies>,
    /// Those of the first species, then those of the second, and so on. Their slots mean nothing.
    pub cells: Planes,
}

pub(crate) struct DrawnSpecies {
    pub species: Species,
    /// Whether it is its founder's own, and no mutant.
    pub is_organism: bool,
    pub cells: usize,
}

/// Cells as the world that they are sown in holds them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CellSample {
    /// The first word of each mutant's [`Species`], then the second, and so on.
    mutants: CompressedWords,
    /// One for each of [`cell_planes`]. A cell's slot is the number of its organism, or else
    /// [`RESERVED_SLOTS`] plus that of its mutant.
    planes: Vec<CompressedWords>,
    /// The quantities that the inoculation gives, in place of the cells' own.
    replaced: Vec<Name>,
}

impl CellSample {
    pub fn new(
        mutants: &[Species],
        cells: &Planes,
        replaced: Vec<Name>,
        declarations: &Declarations,
    ) -> Self {
        let (words, count): (&[u32], _) = (bytemuck::cast_slice(mutants), mutants.len());
        let by_word = |nth| words[nth % count * SPECIES_WORDS + nth / count];
        let compress = |plane| {
            let words = cells.plane(plane);
            CompressedWords::from_fn(words.len(), u32::MAX, |nth| words[nth])
        };
        Self {
            mutants: CompressedWords::from_fn(words.len(), u32::MAX, by_word),
            planes: cell_planes(declarations).into_iter().map(compress).collect(),
            replaced,
        }
    }

    pub fn cell_count(&self) -> usize {
        self.planes.first().map_or(0, CompressedWords::len)
    }

    pub fn mutant_count(&self) -> usize {
        self.mutants.len() / SPECIES_WORDS
    }

    pub fn bytes(&self) -> usize {
        self.planes.iter().chain([&self.mutants]).map(CompressedWords::bytes).sum()
    }

    pub fn mutants(&self) -> Vec<Species> {
        let (words, count) = (self.mutants.to_vec(), self.mutant_count());
        let of = |nth| std::array::from_fn::<_, SPECIES_WORDS, _>(|word| words[word * count + nth]);
        (0..count).map(of).map(bytemuck::cast).collect()
    }

    pub fn cells(&self, declarations: &Declarations) -> Planes {
        let mut cells = planes_for_cells(0, declarations);
        for (plane, words) in cell_planes(declarations).into_iter().zip(&self.planes) {
            cells.replace(plane, words.to_vec());
        }
        cells
    }

    pub fn replaces(&self, quantity: &Quantity) -> bool {
        self.replaced.iter().any(|name| name.as_str() == quantity.key)
    }

    /// The quantities that its cells bring with them.
    pub fn own_quantities(&self, declarations: &Declarations) -> Vec<Quantity> {
        let all = QUANTITIES.iter().copied().chain(declarations.declared_quantities());
        all.filter(|quantity| quantity.owner == Owner::Cell && !self.replaces(quantity)).collect()
    }

    /// Whether a world with these declarations and this many organisms could hold its cells.
    pub fn is_valid(&self, declarations: &Declarations, organisms: usize) -> bool {
        let has_valid_shape = self.planes.len() == cell_planes(declarations).len()
            && self.planes.iter().all(|words| words.len() == self.cell_count())
            && self.mutants.len().is_multiple_of(SPECIES_WORDS)
            && self.mutant_count() <= self.cell_count().min(MAX_SLOTS as usize);
        if !has_valid_shape {
            return false;
        }
        let (mutants, cells) = (self.mutants(), self.cells(declarations));
        let is_valid_mutant = |species: &Species| {
            (species.founder as usize) < organisms
                && species.hue < 256
                && species.has_valid_genome(declarations)
        };
        let has_species = |cell: &Occupancy| match cell.slot().checked_sub(RESERVED_SLOTS) {
            Some(nth) => (nth as usize) < mutants.len(),
            None => (cell.slot() as usize) < organisms,
        };
        let is_in_range = |quantity: &Quantity| {
            let (bits, most) = (quantity.source.bits(), quantity.max_stored_level());
            (0..self.cell_count()).all(|nth| bits.read(&cells, nth) <= most)
        };
        mutants.iter().all(is_valid_mutant)
            && cells.occupancy.iter().all(has_species)
            && self.own_quantities(declarations).iter().all(is_in_range)
    }
}

//! The kinds of sum that a survey can take over positions, in Rust and in WGSL.

use crate::common::wgsl::select;
use crate::model::quantities::ALIVE;
use crate::model::quantity::{BitField, PackedWords, Quantity};

/// A sum over the living cells if its quantity needs a cell, and otherwise over all positions.
#[derive(Clone, Copy)]
pub struct Sum {
    pub over_cells: bool,
    field: BitField,
    term: Term,
}

/// What one position adds.
#[derive(Clone, Copy)]
enum Term {
    One,
    Level,
    Not,
    AtLeast(u32),
}

impl Sum {
    /// Counts the living cells.
    pub const fn cells() -> Self {
        Self { over_cells: true, ..Self::new(&ALIVE, Term::One) }
    }

    /// Adds up a quantity's stored levels.
    pub const fn total(quantity: &Quantity) -> Self {
        Self::new(quantity, Term::Level)
    }

    /// Counts where a quantity of one bit is clear.
    pub const fn count_without(flag: &Quantity) -> Self {
        assert!(flag.bit_field().mask == 1, "this quantity has more than one bit");
        Self::new(flag, Term::Not)
    }

    /// Counts where a quantity has at least this stored level.
    pub const fn count_at_least(quantity: &Quantity, level: u32) -> Self {
        Self::new(quantity, Term::AtLeast(level))
    }

    const fn new(quantity: &Quantity, term: Term) -> Self {
        Self { over_cells: quantity.needs_cell(), field: quantity.bit_field(), term }
    }

    /// What one position adds.
    #[inline(always)]
    pub fn term(self, is_alive: bool, words: PackedWords) -> u32 {
        let level = self.field.read(words);
        let term = match self.term {
            Term::One => 1,
            Term::Level => level,
            Term::Not => 1 - level,
            Term::AtLeast(least) => u32::from(level >= least),
        };
        if self.over_cells { select(0, term, is_alive) } else { term }
    }

    /// The same as a WGSL expression. The shader itself skips positions with no cell.
    pub fn term_wgsl(self) -> String {
        let level = self.field.wgsl();
        match self.term {
            Term::One => "1u".to_owned(),
            Term::Level => level,
            Term::Not => format!("1u - {level}"),
            Term::AtLeast(least) => format!("u32({level} >= {least}u)"),
        }
    }
}

//! The kinds of sum that a survey can take over positions, in Rust and in WGSL.

use crate::model::quantities::ALIVE;
use crate::model::quantity::{BitField, Quantity};

/// A run of positions on the CPU. Each sum takes its own simple loop over them, which vectorises.
pub struct PositionRun<'a, const N: usize> {
    /// In the order of [`Word`](crate::model::quantity::Word).
    words: [&'a [u32; N]; 5],
    /// All ones where a cell lives, and else zero.
    alive_masks: [u32; N],
}

impl<'a, const N: usize> PositionRun<'a, N> {
    #[inline(always)]
    pub fn new(words: [&'a [u32; N]; 5]) -> Self {
        let mut run = Self { words, alive_masks: [0; N] };
        let alive = const { ALIVE.bit_field() };
        for (mask, &word) in run.alive_masks.iter_mut().zip(words[alive.word as usize]) {
            *mask = alive.extract(word).wrapping_neg();
        }
        run
    }

    /// Sums `term` of a field's level, over the living cells or over all positions.
    #[inline(always)]
    fn sum(&self, field: BitField, over_cells: bool, term: impl Fn(u32) -> u32) -> u32 {
        let always = if over_cells { 0 } else { u32::MAX };
        let mut sum = 0;
        for (&word, &alive) in self.words[field.word as usize].iter().zip(&self.alive_masks) {
            sum += term(field.extract(word)) & (alive | always);
        }
        sum
    }

    /// Sums a field's level, and its square, over the living cells.
    #[inline(always)]
    pub fn sum_and_squares(&self, field: BitField) -> (u32, u32) {
        let (mut sum, mut squares) = (0, 0);
        for (&word, &alive) in self.words[field.word as usize].iter().zip(&self.alive_masks) {
            let level = field.extract(word) & alive;
            sum += level;
            squares += level * level;
        }
        (sum, squares)
    }
}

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

    #[inline(always)]
    pub fn over<const N: usize>(self, run: &PositionRun<'_, N>) -> u32 {
        let Self { field, over_cells, term } = self;
        match term {
            Term::One => run.sum(field, over_cells, |_| 1),
            Term::Level => run.sum(field, over_cells, |level| level),
            Term::Not => run.sum(field, over_cells, |level| 1 - level),
            Term::AtLeast(least) => run.sum(field, over_cells, |level| u32::from(level >= least)),
        }
    }

    /// What one position adds, as a WGSL expression. The shader itself skips those with no cell.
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

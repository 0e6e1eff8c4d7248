//! A set of the cells of a grid, a bit each.

use crate::error::elements;

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Mask(Vec<u32>);

impl Mask {
    /// Empty for a grid that is too large, which its kernel refuses.
    pub fn new(size: [usize; 2], contains: impl Fn([usize; 2]) -> bool) -> Self {
        let cells = elements("the grid", &size).unwrap_or(0);
        let mut words = vec![0; cells.div_ceil(32)];
        for cell in (0..cells).filter(|cell| contains([cell % size[0], cell / size[0]])) {
            words[cell / 32] |= 1 << (cell % 32);
        }
        Self(words)
    }

    pub fn contains(&self, cell: usize) -> bool {
        self.0.get(cell / 32).is_some_and(|word| word >> (cell % 32) & 1 == 1)
    }

    /// The cells of the set, in rising order.
    pub fn cells(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(nth, _)| 32 * nth..32 * (nth + 1)).filter(|&cell| self.contains(cell))
    }

    /// The bits, 32 cells to a word. Empty for the default mask.
    pub fn words(&self) -> &[u32] {
        &self.0
    }
}

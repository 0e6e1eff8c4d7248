//! Clades in the order of a tree, and stacked as in a Muller plot.

use super::{Clade, Sample};

/// Where a clade lies in one sample of a Muller plot, in percent of all cells.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// Its lower edge.
    pub low: f64,
    /// Its height with its descendants, which lie in its middle.
    pub whole: f64,
    /// Its height without them.
    pub own: f64,
}

/// The layout that a tree and a Muller plot of clades share.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct CladeLayout {
    /// The index of every clade, each followed by its descendants. Painting bands in this order
    /// puts each on top of its parent's.
    pub order: Vec<usize>,
    /// Indexed by sample, and then by clade.
    pub bands: Vec<Vec<Band>>,
}

impl CladeLayout {
    /// Lays out the clades and samples of one [`Lineage`](crate::Lineage) or [`LineageSummary`](crate::viewing::LineageSummary).
    /// Cells of a clade that is not among `clades` get no band.
    pub fn of(clades: &[Clade], samples: &[Sample]) -> Self {
        let children = |parent| {
            let mut children: Vec<_> =
                (0..clades.len()).filter(|&clade| clades[clade].parent == parent).collect();
            // The youngest comes off the stack first, so that no lines of a tree cross.
            children.sort_by_key(|&clade| (clades[clade].born, clade));
            children
        };
        let (mut order, mut stack) = (Vec::new(), children(None));
        while let Some(clade) = stack.pop() {
            order.push(clade);
            stack.extend(children(Some(clade)));
        }
        let stack_bands = |sample: &Sample| {
            let mut bands = vec![Band::default(); clades.len()];
            for &(clade, cells) in sample.clades.iter().filter(|&&(clade, _)| clade < clades.len())
            {
                bands[clade].own = 100.0 * cells as f64 / sample.population.max(1) as f64;
            }
            for &clade in order.iter().rev() {
                bands[clade].whole += bands[clade].own;
                let whole = bands[clade].whole;
                clades[clade].parent.into_iter().for_each(|parent| bands[parent].whole += whole);
            }
            // The lower edge of the next child of each clade. The last entry is for the roots.
            let mut next_low = vec![0.0; clades.len() + 1];
            for &clade in &order {
                let low = &mut next_low[clades[clade].parent.unwrap_or(clades.len())];
                bands[clade].low = *low;
                *low += bands[clade].whole;
                next_low[clade] = bands[clade].low + bands[clade].own / 2.0;
            }
            bands
        };
        Self { bands: samples.iter().map(stack_bands).collect(), order }
    }
}

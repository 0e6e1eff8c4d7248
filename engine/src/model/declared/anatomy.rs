//! What a scenario says of its bodies and genes, compiled. The host reads it off copies of cells.

use gigaplate_language::ir::{Interval, Program};

use super::kernel::{Input, Kernel};
use crate::common::wgsl::packed;
use crate::model::planes::Planes;
use crate::model::rules::random::hash_combine;

packed! {
    /// How a cell of a body is drawn. It is zero where no cell lives.
    Pose {
        /// Away from its parent, or for a root its heading.
        facing, with_facing: 0..3,
        has_parent, with_has_parent: 3..4,
        /// The number of its `Shape`.
        shape, with_shape: 4..7,
        is_cell, with_is_cell: 7..8,
    }
}

/// It is empty for a scenario with neither `[body]` nor `[[genes]]`.
#[derive(Debug, Default)]
pub(crate) struct Anatomy {
    /// It gives a direction, or `here`.
    pub(super) parent: Option<CellProgram>,
    /// It fills [`POSES`](super::plane_layout::POSES) under the stencil.
    pub poses: Option<Kernel>,
    /// One for each copy.
    pub(super) genes: Vec<Gene>,
}

/// A program that reads only the words of one cell's position.
#[derive(Debug)]
pub(super) struct CellProgram(pub Program<Input>);

#[derive(Debug)]
pub(super) struct Gene {
    /// It gives whether the gene is expressed, and then the word of each blank.
    pub program: CellProgram,
    /// Each with the text before it.
    pub blanks: Vec<(String, Blank)>,
    pub ending: String,
}

/// An expression in a gene's text.
#[derive(Debug)]
pub(super) struct Blank {
    pub range: Interval,
    pub unit: f64,
    /// What it prints for each value from 0 up. With none it prints the number.
    pub words: Vec<String>,
    /// False if it is constant, or drifts.
    pub is_site: bool,
}

impl CellProgram {
    fn run(&self, planes: &Planes, offset: usize) -> Vec<u32> {
        let read = |input: &Input| match *input {
            Input::Word(plane, _) => planes.plane(plane)[offset],
            _ => 0,
        };
        self.0.evaluate(read, |_, _| 0)
    }
}

impl Blank {
    fn text(&self, word: u32) -> String {
        let value = self.range.read(word) as f64 * self.unit;
        match self.words.get(value as usize).or(self.words.last()) {
            Some(word) => word.clone(),
            // Rounded, so that three tenths is not 0.30000000000000004.
            None => ((value * 1e9).round() / 1e9).to_string(),
        }
    }
}

impl Anatomy {
    pub fn has_genes(&self) -> bool {
        !self.genes.is_empty()
    }

    /// The direction of a cell's parent. A root has none.
    pub fn parent(&self, planes: &Planes, offset: usize) -> Option<u32> {
        Some(self.parent.as_ref()?.run(planes, offset)[0]).filter(|&direction| direction < 8)
    }

    /// Each gene that a cell expresses, with its number and the word of each blank.
    fn expressed(
        &self,
        planes: &Planes,
        offset: usize,
    ) -> impl Iterator<Item = (u64, &Gene, Vec<u32>)> {
        (0..).zip(&self.genes).filter_map(move |(nth, gene)| {
            let mut words = gene.program.run(planes, offset);
            (words.remove(0) != 0).then_some((nth, gene, words))
        })
    }

    /// A line for each gene that a cell expresses.
    pub fn gene_lines(&self, planes: &Planes, offset: usize) -> Vec<String> {
        let line = |(_, gene, words): (u64, &Gene, Vec<u32>)| {
            let blanks = gene.blanks.iter().zip(words);
            let parts = blanks.map(|((before, blank), word)| before.clone() + &blank.text(word));
            parts.collect::<String>() + &gene.ending
        };
        self.expressed(planes, offset).map(line).collect()
    }

    /// A digest of each site of those genes that is not zero: of where it is, and of its value.
    pub fn sites(&self, planes: &Planes, offset: usize) -> Vec<u64> {
        let mut sites = Vec::new();
        for (nth, gene, words) in self.expressed(planes, offset) {
            for (place, ((_, blank), word)) in (0..).zip(gene.blanks.iter().zip(words)) {
                if blank.is_site && word != 0 {
                    sites.push([nth, place, word.into()].into_iter().fold(1, hash_combine));
                }
            }
        }
        sites
    }
}

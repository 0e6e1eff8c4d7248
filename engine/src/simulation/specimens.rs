//! The typical cell of a species. Traits drift from cell to cell, so a genome alone is not enough.

use std::collections::BTreeMap;

use super::Simulation;
use super::state::position_chunks;
use crate::common::error::Result;
use crate::model::genome::Genome;
use crate::model::rates::DEGREE;
use crate::model::site::DeclaredReader;
use crate::model::species_id::SpeciesId;
use crate::scenario::Organism;
use crate::statistics::census::SurveyMode;

/// The most species in one call.
const MAX_SPECIMENS: usize = 255;

/// The typical cell of a species, as an organism to inoculate.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Specimen {
    /// The species' id.
    pub id: SpeciesId,
    /// How many cells it has.
    pub population: u64,
    /// Named after the id. Traits and variables are medians, except for states, and for tag and key,
    /// which wrap. Those are modes.
    pub organism: Organism,
}

/// The number of cells with each value of one trait.
type Histogram = [u32; 256];

/// Takes each value in order, with its number of cells.
fn median(mut counts: impl Iterator<Item = (u32, u32)> + Clone) -> u32 {
    let (half, mut seen) = (counts.clone().map(|(_, cells)| cells).sum::<u32>().div_ceil(2), 0);
    let middle = counts.find(|&(_, cells)| {
        seen += cells;
        seen >= half
    });
    middle.map_or(0, |(value, _)| value)
}

/// A tie goes to the first.
fn mode(counts: impl Iterator<Item = (u32, u32)>) -> u32 {
    counts.min_by_key(|&(_, cells)| std::cmp::Reverse(cells)).map_or(0, |(value, _)| value)
}

fn by_value(counts: &Histogram) -> impl Iterator<Item = (u32, u32)> + Clone {
    (0..).zip(counts.iter().copied())
}

fn typical(reader: &DeclaredReader<'_>, counts: &BTreeMap<u32, u32>) -> String {
    let counts = counts.iter().map(|(&level, &cells)| (level, cells));
    let level = if reader.domain.states.is_empty() { median(counts) } else { mode(counts) };
    reader.value(level).to_string()
}

impl Simulation {
    /// Specimens of the `count` most numerous species, up to 255, and the largest first. It reads
    /// the whole world, as an export does.
    pub async fn specimens(&mut self, count: usize) -> Result<Vec<Specimen>> {
        let populations = self.slot_populations(SurveyMode::Count).await?;
        let origins = self.stepper.read_origins(0..populations.len()).await?;
        let mut slots: Vec<_> =
            (0..populations.len()).filter(|&slot| populations[slot] > 0).collect();
        slots.sort_by_key(|&slot| (std::cmp::Reverse(populations[slot]), origins[slot].id()));
        slots.truncate(count.min(MAX_SPECIMENS));
        let mut ranks = vec![MAX_SPECIMENS as u8; populations.len()];
        (0..).zip(&slots).for_each(|(rank, &slot)| ranks[slot] = rank);

        let mut counts = vec![[[0; _]; 5]; slots.len()];
        let [_, readers] = self.scenario.declarations.readers();
        let mut levels = vec![vec![BTreeMap::new(); readers.len()]; slots.len()];
        for indices in position_chunks(self.world) {
            let chunk = self.stepper.read_positions(indices).await?;
            let cells = chunk.occupancy.iter().zip(&chunk.traits).enumerate();
            for (offset, (cell, traits)) in cells.filter(|(_, (cell, _))| cell.alive() != 0) {
                let rank = usize::from(ranks[chunk.slot(offset)]);
                let Some(counts) = counts.get_mut(rank) else { continue };
                for (levels, reader) in levels[rank].iter_mut().zip(&readers) {
                    *levels.entry(reader.field.level(&chunk, offset)).or_insert(0) += 1;
                }
                let values =
                    [traits.diet(), traits.armour(), traits.optimum(), cell.tag(), traits.key()];
                counts
                    .iter_mut()
                    .zip(values)
                    .for_each(|(counts, value): (&mut Histogram, _)| counts[value as usize] += 1);
            }
        }

        let mut specimens = Vec::new();
        for ((slot, counts), levels) in slots.into_iter().zip(&counts).zip(&levels) {
            let [diet, armour, optimum, tag, key] = counts.each_ref().map(by_value);
            let variables = readers.iter().zip(levels);
            let id = origins[slot].id();
            let genome = Genome::of(
                &self.stepper.read_slots(slot..slot + 1).await?.0[0],
                &self.scenario.declarations,
            );
            let organism = Organism {
                name: id.to_string(),
                diet: median(diet),
                armour: median(armour),
                optimum: f64::from(median(optimum)) / DEGREE as f64,
                tag: mode(tag),
                key: mode(key),
                genome,
                variables: variables
                    .map(|(reader, levels)| (reader.domain.name, typical(reader, levels)))
                    .collect(),
            };
            specimens.push(Specimen { id, population: populations[slot].into(), organism });
        }
        Ok(specimens)
    }
}

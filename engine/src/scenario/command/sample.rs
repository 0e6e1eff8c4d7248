//! An inoculation with cells from another world: drawing them, and fitting them to this one.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::target::Target;
use super::{Command, Inoculation, Request};
use crate::common::error::{Error, Result};
use crate::common::name::Name;
use crate::model::command::{Inoculum, PackedOrganism, SampleSize, founder_hue};
use crate::model::declared::declarations::Declarations;
use crate::model::genome::Genome;
use crate::model::layout::{MAX_SLOTS, RESERVED_SLOTS, Species};
use crate::model::planes::Planes;
use crate::model::quantities::{AGE, ENERGY, HEADING, MARKER};
use crate::model::quantity::Quantity;
use crate::model::sample::{CellSample, Draw, DrawnCells, DrawnSpecies, planes_for_cells};
use crate::scenario::Scenario;
use crate::scenario::files::{NamedFile, SnapshotReader};
use crate::scenario::location::{Located, Location};
use crate::scenario::organism_list::OrganismList;
use crate::scenario::units::MAX_SAMPLE;

#[derive(Clone)]
pub enum CellSource {
    Snapshot(NamedFile, SnapshotReader),
    /// From a running world.
    Drawn(Arc<DrawnCells>),
}

impl fmt::Debug for CellSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.location().place)
    }
}

impl CellSource {
    fn location(&self) -> Location {
        match self {
            Self::Snapshot(file, _) => file.location.clone(),
            Self::Drawn(_) => Location::argument("source"),
        }
    }
}

impl Command {
    /// What an inoculation with this key would draw from a running world.
    pub(crate) fn draw(&self, key: [u32; 4]) -> Result<Draw> {
        match &*self.0 {
            Request::Inoculate(target, sown) if sown.source.is_none() => sown.draw(target, key),
            _ => Err(Error::input("a transfer takes an inoculation with no \"from\"")),
        }
    }

    pub(crate) fn with_cells(mut self, cells: DrawnCells) -> Self {
        if let Some(inoculation) = self.inoculation() {
            inoculation.source = Some(CellSource::Drawn(cells.into()));
        }
        self
    }
}

impl Inoculation {
    fn draw(&self, target: &Target, key: [u32; 4]) -> Result<Draw> {
        let refuse = |cause: &str| Err(self.name.location.error(cause));
        match target.sample {
            _ if self.name.value.is_some() => {
                refuse("cells from another world need no organism; \"name\" gives them a name")
            }
            None => Ok(Draw { count: MAX_SAMPLE, key }),
            Some(SampleSize::Count(count @ 1..=MAX_SAMPLE)) => Ok(Draw { count, key }),
            Some(_) => refuse(&format!(
                "cells from another world take a \"count\" from 1 to {MAX_SAMPLE}, or none for all"
            )),
        }
    }

    pub(super) fn resolve_sample(
        &self,
        (source, target, key): (&CellSource, &Target, [u32; 4]),
        scenario: &Scenario,
        organisms: &mut OrganismList,
    ) -> Result<Inoculum> {
        let draw = self.draw(target, key)?;
        let mut fit = || {
            let drawn = match source {
                CellSource::Snapshot(file, read) => Arc::new(read(file, draw)?),
                CellSource::Drawn(cells) => cells.clone(),
            };
            self.fit(&drawn, &scenario.declarations, organisms)
        };
        fit().map_err(|error| source.location().error(error))
    }

    fn fit(
        &self,
        drawn: &DrawnCells,
        declarations: &Declarations,
        organisms: &mut OrganismList,
    ) -> Result<Inoculum> {
        if drawn.species.is_empty() {
            return Err(Error::input("that world has no living cell"));
        }
        if drawn.declarations.is_blank != declarations.is_blank {
            return Err(Error::input("that world and this one differ in world.biology"));
        }
        let mut cells = planes_for_cells(drawn.cells.occupancy.len(), declarations);
        cells.vitals.clone_from(&drawn.cells.vitals);
        cells.traits.clone_from(&drawn.cells.traits);

        let roots = self.roots(drawn, declarations, organisms)?;
        let (mut mutants, mut next_cell) = (Vec::new(), 0);
        for (own, &(founder, is_organism)) in drawn.species.iter().zip(&roots) {
            let slot = if is_organism { founder } else { RESERVED_SLOTS + mutants.len() as u32 };
            if slot >= MAX_SLOTS {
                return Err(Error::TooManySpecies { most: MAX_SLOTS });
            }
            if !is_organism {
                let genome = genome_of(own, drawn).species(declarations).map_err(Error::input)?;
                let drift = 256 + own.species.hue - founder_hue(own.species.founder);
                mutants.push(Species {
                    founder,
                    hue: (founder_hue(founder) + drift) % 256,
                    ..genome
                });
            }
            for nth in next_cell..next_cell + own.cells {
                cells.occupancy[nth] = drawn.cells.occupancy[nth].with_slot(slot);
            }
            next_cell += own.cells;
        }

        let given = [
            (ENERGY, self.energy.is_some()),
            (AGE, self.ages.is_some()),
            (HEADING, self.headings.is_some()),
            (MARKER, self.markers.is_some()),
        ];
        let mut replaced: Vec<_> = given.iter().filter(|own| own.1).map(|own| own.0.key).collect();
        for variable in declarations.declared_quantities().filter(Quantity::needs_cell) {
            let is_given = self.variables.iter().any(|(name, _)| name.as_str() == variable.key);
            let mut theirs = drawn.declarations.declared_quantities().filter(Quantity::needs_cell);
            match theirs.find(|own| own.key == variable.key && !is_given) {
                Some(own) => copy_variable((&own, &drawn.cells), (&variable, &mut cells))?,
                None => replaced.push(variable.key),
            }
        }
        let replaced = replaced.into_iter().map(str::parse).collect::<Result<Vec<Name>, _>>();
        let sample =
            CellSample::new(&mutants, &cells, replaced.map_err(Error::input)?, declarations);
        Ok(Inoculum { sample: Some(sample.into()), ..self.inoculum(roots[0].0, 0) })
    }

    /// For each species, the organism of this world that it descends from, and whether it is that
    /// organism's own. It adds the organisms that the world lacks.
    fn roots(
        &self,
        drawn: &DrawnCells,
        declarations: &Declarations,
        organisms: &mut OrganismList,
    ) -> Result<Vec<(u32, bool)>> {
        if let Some(name) = &self.sample_name {
            return named_root(name, drawn, declarations, organisms);
        }
        let (mut numbers, mut roots) = (HashMap::new(), Vec::new());
        for DrawnSpecies { species: Species { founder, .. }, is_organism, .. } in &drawn.species {
            if !numbers.contains_key(founder) {
                let mut organism = drawn.organisms[*founder as usize].clone();
                // Their expressions may name what only the other world declares.
                organism.variables.retain(|_| *drawn.declarations == *declarations);
                numbers.insert(founder, organisms.adopt(organism)?);
            }
            roots.push((numbers[founder], *is_organism));
        }
        Ok(roots)
    }
}

fn genome_of(own: &DrawnSpecies, drawn: &DrawnCells) -> Genome {
    Genome::of(&own.species, &drawn.declarations)
}

/// As [`Inoculation::roots`], under one organism. A new one is like a cell of the commonest species.
fn named_root(
    name: &Located<String>,
    drawn: &DrawnCells,
    declarations: &Declarations,
    organisms: &mut OrganismList,
) -> Result<Vec<(u32, bool)>> {
    let all = 0..drawn.species.len();
    let commonest = all.clone().rev().max_by_key(|&nth| drawn.species[nth].cells).unwrap_or(0);
    let genome = genome_of(&drawn.species[commonest], drawn).fitted_to(declarations);
    let genome = genome.map_err(Error::input)?;
    let founder = match organisms.all.iter().position(|known| known.name == name.value) {
        Some(known) => known as u32,
        None => {
            let cell: usize = drawn.species[..commonest].iter().map(|own| own.cells).sum();
            let (traits, tag) = (drawn.cells.traits[cell], drawn.cells.occupancy[cell].tag());
            let (name, traits) = (name.value.clone(), traits.with_marker_high(0));
            organisms.adopt(PackedOrganism { name, genome, traits, tag, variables: Vec::new() })?
        }
    };
    let has_its_genome = organisms.all[founder as usize].genome == genome;
    Ok(all.map(|nth| (founder, nth == commonest && has_its_genome)).collect())
}

/// Keeps each cell's state, or else its value, where two worlds store a variable differently.
fn copy_variable(
    (from, source): (&Quantity, &Planes),
    (to, cells): (&Quantity, &mut Planes),
) -> Result<()> {
    let [old_states, new_states] = [from, to].map(|own| own.states().collect::<Vec<_>>());
    let (old_bits, new_bits) = (from.source.bits(), to.source.bits());
    for nth in 0..source.occupancy.len() {
        let old = old_bits.read(source, nth);
        let value = from.unit.value(old.into());
        let level = match old_states.get(old as usize).filter(|_| !new_states.is_empty()) {
            Some(state) => new_states.iter().position(|own| own == state).map(|nth| nth as u32),
            None => (to.least..=to.most).contains(&value).then(|| to.stored_level(value)),
        };
        let level = level.ok_or_else(|| {
            let (name, value) = (to.key, from.unit.format(old.into()));
            Error::input(format!(
                "a cell's \"{name}\" is {value}, which it cannot be in this world; \"variables\" can give it another value"
            ))
        })?;
        new_bits.write(cells, nth, level);
    }
    Ok(())
}

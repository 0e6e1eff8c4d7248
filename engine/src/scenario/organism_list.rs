//! A scenario's organisms: those that it defines, and the built-in ones that it names.

use std::sync::Arc;

use super::declarations::named;
use super::input::{InputValue, choose};
use super::location::{Located, Location};
use super::units;
use crate::common::error::{Error, Result};
use crate::common::name::Name;
use crate::model::command::PackedOrganism;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::{Declarations, MAX_VARIABLES};
use crate::model::genome::Genome;
use crate::model::layout::{MAX_TAG, PERCENT, RESERVED_SLOTS, Traits};
use crate::model::maps::ROOM_TEMPERATURE;
use crate::model::rates::DEGREE;

/// Designed organisms, as TOML. A scenario can inoculate any of them by name.
pub static ORGANISMS: &str = include_str!("../../organisms.toml");

/// Organisms with distinct names. The nth has the nth reserved slot of the species table.
pub struct OrganismList {
    pub all: Vec<PackedOrganism>,
    /// Those of the world that the genomes must fit. A file of organisms has none.
    pub declarations: Option<Arc<Declarations>>,
}

impl OrganismList {
    /// Those under a document's key `organisms`.
    pub fn read(document: &InputValue, declarations: Option<&Arc<Declarations>>) -> Result<Self> {
        let mut list = Self { all: Vec::new(), declarations: declarations.cloned() };
        let definitions = read_definitions(document, list.declarations.as_deref())?;
        definitions.into_iter().try_for_each(|organism| list.add(organism))?;
        Ok(list)
    }

    fn fit(&self, genome: Genome) -> Result<Genome, String> {
        self.declarations.as_ref().map_or(Ok(genome), |declared| genome.fitted_to(declared))
    }

    /// Does nothing if the same organism is there already.
    pub fn add(
        &mut self,
        Located { value: mut organism, location }: Located<PackedOrganism>,
    ) -> Result<()> {
        organism.genome = self.fit(organism.genome).map_err(|cause| location.error(cause))?;
        match self.all.iter().find(|known| known.name == organism.name) {
            Some(known) if *known == organism => {}
            Some(_) => return Err(location.error("another organism has this name")),
            None if self.all.len() == RESERVED_SLOTS as usize => {
                let cause = format!("a scenario has at most {RESERVED_SLOTS} organisms");
                return Err(location.error(cause));
            }
            None => self.all.push(organism),
        }
        Ok(())
    }

    /// A built-in organism is added when it is first named.
    pub fn index_of(&mut self, name: &Located<String>) -> Result<u32> {
        let position = |name: &str| self.all.iter().position(|known| known.name == name);
        if let Some(index) = position(&name.value) {
            return Ok(index as u32);
        }
        let built_in = built_in()?;
        let unused = built_in.iter().filter(|organism| position(&organism.name).is_none());
        let choices: Vec<_> =
            self.all.iter().chain(unused).map(|known| (known.name.as_str(), known)).collect();
        let organism = choose(&name.value, &choices, &name.location)?.clone();
        self.add(name.location.clone().holding(organism))?;
        Ok(self.all.len() as u32 - 1)
    }

    /// The number of an organism from another world. It is the one that has its name and genome, or
    /// else it is added, under a name that is free.
    pub fn adopt(&mut self, mut organism: PackedOrganism) -> Result<u32> {
        organism.genome = self.fit(organism.genome).map_err(Error::input)?;
        organism.name = first_free_name(&organism.name, |name| {
            self.all.iter().any(|other| other.name == name && other.genome != organism.genome)
        });
        if let Some(known) = self.all.iter().position(|known| known.name == organism.name) {
            return Ok(known as u32);
        }
        self.add(Location::argument(&organism.name).holding(organism))?;
        Ok(self.all.len() as u32 - 1)
    }

    /// A name under which this organism can be added.
    pub fn free_name(&self, organism: &PackedOrganism) -> String {
        let genome = self.fit(organism.genome).unwrap_or(organism.genome);
        first_free_name(&organism.name, |name| {
            let renamed = PackedOrganism { name: name.to_owned(), genome, ..organism.clone() };
            self.all.iter().any(|other| other.name == name && *other != renamed)
        })
    }
}

fn built_in() -> Result<Vec<PackedOrganism>> {
    Ok(OrganismList::read(&InputValue::parse("organisms", ORGANISMS)?, None)?.all)
}

/// The first of `stem`, `stem-2`, `stem-3` and so on that is not taken.
pub fn first_free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}

/// The organisms under a table's key `organisms`. One with no genome changes the built-in organism
/// of its name. On a blank lattice they need none, and if the world is not known, those with variables
/// may be meant for one.
pub fn read_definitions(
    parent: &InputValue,
    declarations: Option<&Declarations>,
) -> Result<Vec<Located<PackedOrganism>>> {
    let read = |(name, table): &(String, InputValue)| {
        let numbers: Vec<_> = Genome::number_keys().collect();
        let keys = ["genome", "diet", "armour", "optimum", "key", "tag", "variables"];
        table.check_keys(&Vec::from_iter(
            keys.into_iter().chain(numbers.iter().map(String::as_str)),
        ))?;
        let variables = read_variables(table)?;
        let is_blank = declarations.map_or(!variables.is_empty(), |declared| declared.is_blank);
        let mut organism = match table.get("genome") {
            Some(text) => {
                let genome = Genome::parse(text.text()?, declarations)
                    .map_err(|(line, cause)| text.error_in_text(line, cause))?;
                PackedOrganism { genome, ..plain(name) }
            }
            None => match built_in()?.into_iter().find(|known| known.name == *name) {
                Some(known) if !declarations.is_some_and(|declared| declared.is_blank) => known,
                _ if is_blank => plain(name),
                _ => return Err(table.error("\"genome\" is missing")),
            },
        };
        for (key, value) in table.entries()?.iter().filter(|(key, _)| numbers.contains(key)) {
            let changed = organism.genome.with_number(key, &value.to_string());
            organism.genome = changed.map_err(|cause| value.error(cause))?;
        }
        pack(PackedOrganism { variables, ..organism }, table)
    };
    parent
        .optional("organisms", InputValue::entries)?
        .unwrap_or_default()
        .iter()
        .map(read)
        .collect()
}

/// What an organism or an inoculation gives to the variables of its cells.
pub fn read_variables(table: &InputValue) -> Result<Vec<(Name, Code)>> {
    named(table, "variables", MAX_VARIABLES, |name, input| Ok((name, input.code()?)))
}

/// An organism with no rules, and every trait at its default.
pub fn plain(name: &str) -> PackedOrganism {
    PackedOrganism {
        name: name.to_owned(),
        genome: Genome::BLANK,
        traits: Traits(0).with_optimum(ROOM_TEMPERATURE * DEGREE as u32),
        tag: 0,
        variables: Vec::new(),
    }
}

/// Checks the traits in a table, and gives them to an organism, packed as its cells hold them.
pub fn pack(organism: PackedOrganism, traits: &InputValue) -> Result<Located<PackedOrganism>> {
    let up_to = |key, most: u32| traits.optional(key, |value| value.whole(0..=most));
    let optimum = traits.optional("optimum", units::optimum)?;
    Ok(traits.location().holding(PackedOrganism {
        traits: Traits(0)
            .with_diet(up_to("diet", PERCENT)?.unwrap_or(organism.traits.diet()))
            .with_armour(up_to("armour", PERCENT)?.unwrap_or(organism.traits.armour()))
            .with_key(up_to("key", MAX_TAG)?.unwrap_or(organism.traits.key()))
            .with_optimum(optimum.unwrap_or(organism.traits.optimum())),
        tag: up_to("tag", MAX_TAG)?.unwrap_or(organism.tag),
        ..organism
    }))
}

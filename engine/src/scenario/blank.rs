//! Refusing what belongs to the standard biology, and so would do nothing on a blank lattice.

use super::{Scenario, organism_list};
use crate::common::error::{Error, Result};
use crate::model::command::{Operation, PackedOrganism, ResolvedCommand};

/// The one section of parameters that acts on a blank lattice, through the maps.
pub const SEASONS: &str = "seasons";

pub fn without_effect(what: &str) -> String {
    format!("{what} would do nothing, since world.biology is \"blank\"")
}

pub fn check_organism(organism: &PackedOrganism) -> Result<()> {
    let plain = organism_list::plain(&organism.name);
    let part = match organism {
        _ if organism.genome != plain.genome => "genome",
        _ if (organism.traits, organism.tag) != (plain.traits, plain.tag) => "traits",
        _ => return Ok(()),
    };
    let cause = without_effect(&format!("the {part} of \"{}\"", organism.name));
    Err(Error::input(format!("{cause}; there an organism has only variables")))
}

impl Scenario {
    /// Checks a command that leaves the scenario with these organisms.
    pub(super) fn check_has_effect(
        &self,
        command: &ResolvedCommand,
        organisms: &[PackedOrganism],
    ) -> Result<()> {
        if self.has_standard_biology() {
            return Ok(());
        }
        organisms.iter().try_for_each(check_organism)?;
        check_command(command)
    }
}

fn check_command(command: &ResolvedCommand) -> Result<()> {
    let (what, advice) = match command {
        ResolvedCommand::Set(key, _) if !key.starts_with(SEASONS) => (&key[..], ""),
        ResolvedCommand::Edit(_, Operation::SetNutrient(_)) => {
            ("the standard nutrient", "; \"assign\" sets a declared field")
        }
        _ if command.inoculum().is_some_and(|sown| sown.ages != (0..=0)) => {
            ("the standard age", "; \"variables\" sets a declared variable")
        }
        _ => return Ok(()),
    };
    Err(Error::input(without_effect(what) + advice))
}

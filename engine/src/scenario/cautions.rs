//! Warnings about valid settings that a limit of the model cancels.

use super::Scenario;
use crate::common::sort::sort_by_number;
use crate::model::command::{Operation, PackedOrganism, ResolvedCommand, SampleSize};
use crate::model::layout::{FULL_LEVEL, MAX_NUTRIENT, PERCENT, SUBLEVELS};
use crate::model::maps::Map;
use crate::model::parameters::{Decimal, PARAMETERS, Parameters};

/// Once there are this many, later events and a sweep's later runs add none.
pub(crate) const MAX_CAUTIONS: usize = 20;

impl Scenario {
    /// A sentence for each setting that a limit of the model cancels, at the start or after an event.
    pub fn cautions(&self) -> Vec<String> {
        self.cautions_from(0, &self.parameters)
    }

    /// The cautions for these parameters, and for the events from `tick` on.
    pub(crate) fn cautions_from(&self, tick: u64, parameters: &Parameters) -> Vec<String> {
        let mut events: Vec<_> = self.events.iter().filter(|event| event.at >= tick).collect();
        sort_by_number(&mut events, |event| event.at);
        let (mut parameters, mut cautions) = (parameters.clone(), self.cautions_with(parameters));
        for simultaneous in events.chunk_by(|a, b| a.at == b.at) {
            let before = parameters.clone();
            for event in simultaneous {
                if let ResolvedCommand::Set(key, value) = &event.command {
                    parameters.set(key, *value).unwrap_or_default();
                }
            }
            if parameters != before && cautions.len() < MAX_CAUTIONS {
                let known = self.cautions_with(&before);
                let new =
                    self.cautions_with(&parameters).into_iter().filter(|new| !known.contains(new));
                cautions.extend(
                    new.map(|caution| format!("From tick {}: {caution}", simultaneous[0].at)),
                );
            }
        }
        cautions
    }

    fn cautions_with(&self, parameters: &Parameters) -> Vec<String> {
        let commands = || self.events.iter().map(|event| &event.command);
        if !self.has_standard_biology() {
            return commands().find_map(count_exceeds_region).into_iter().collect();
        }
        let mut cautions = Vec::new();
        cautions.extend(growth_saturates(parameters, &self.organisms));
        cautions.extend(mutation_exceeds_one(parameters));
        let (capacity, needed) = (parameters.capacity.whole(), parameters.division_energy.whole());
        if needed > capacity {
            cautions.push(format!("division.energy is {needed} and cell.capacity is {capacity}, so no cell can save enough to divide."));
        }
        if parameters.background_hazard.0 + parameters.age_hazard.0 > Decimal::ONE.0
            && parameters.background_hazard < Decimal::ONE
            && parameters.age_hazard < Decimal::ONE
        {
            cautions.push(
                "death.background and death.age add up to more than 1, and count as 1.".into(),
            );
        }
        cautions.extend(commands().find_map(|command| energy_exceeds_capacity(command, capacity)));
        cautions.extend(commands().find_map(count_exceeds_region));
        cautions.extend(commands().find_map(|command| supply_overflows(parameters, command)));
        cautions
    }
}

/// Growth multiplies the chance of being ready to divide, which cannot exceed 1.
fn growth_saturates(parameters: &Parameters, organisms: &[PackedOrganism]) -> Option<String> {
    let chance = parameters.division_chance.number();
    let limit = f64::from(PERCENT) / chance;
    let growth = |strain: &PackedOrganism| f64::from(strain.genome.physiology().growth());
    let mutates = parameters.growth_mutation.0 > 0 && parameters.mutation_scale.0 > 0;
    // A strain past the limit still has an advantage if every other is below it.
    let has_advantage = |own: &PackedOrganism| {
        let mut others =
            organisms.iter().map(growth).filter(|&other| other != growth(own)).peekable();
        others.peek().is_some() && others.all(|other| other < limit)
    };
    let is_cancelled = |own: &&PackedOrganism| {
        (growth(own) > limit && !has_advantage(own)) || (mutates && growth(own) >= limit)
    };
    let name = &organisms.iter().find(is_cancelled)?.name;
    Some(format!(
        "With division.chance = {chance}, a cell is always ready to divide from growth {limit:.0} on, \
         so more growth than that cannot make \"{name}\" or its mutants divide sooner."
    ))
}

fn mutation_exceeds_one(parameters: &Parameters) -> Option<String> {
    let scale = parameters.mutation_scale.number();
    let genome_chances = [
        parameters.resistance_mutation,
        parameters.immunity_mutation,
        parameters.affinity_mutation,
        parameters.growth_mutation,
        parameters.point_mutation,
        parameters.insert_mutation,
        parameters.delete_mutation,
        parameters.duplicate_mutation,
        parameters.reorder_mutation,
    ];
    let total = scale * Decimal(genome_chances.iter().map(|chance| chance.0).sum()).number();
    if total > 1.0 {
        return Some(format!(
            "The chances of genome mutations add up to {total:.3} with mutation.scale. A birth has at most one, so they are scaled down to 1."
        ));
    }
    let chances =
        PARAMETERS.iter().filter(|known| known.key.starts_with("mutation.") && known.most == 1.0);
    let capped =
        chances.filter(|known| scale * (known.field)(&mut parameters.clone()).number() > 1.0);
    let keys: Vec<_> = capped.map(|known| known.key).collect();
    (!keys.is_empty()).then(|| {
        format!("mutation.scale = {scale} takes {} past 1, which counts as 1.", keys.join(" and "))
    })
}

fn energy_exceeds_capacity(command: &ResolvedCommand, capacity: u32) -> Option<String> {
    match command {
        ResolvedCommand::Edit(_, Operation::Inoculate(sown)) if sown.energy > capacity => {
            Some(format!(
                "Cells are sown with {} energy, and lose all above cell.capacity = {capacity} in their first tick.",
                sown.energy
            ))
        }
        _ => None,
    }
}

fn count_exceeds_region(command: &ResolvedCommand) -> Option<String> {
    let ResolvedCommand::Edit(selection, Operation::Inoculate(_)) = command else { return None };
    let SampleSize::Count(count) = selection.sample else { return None };
    let region = &selection.region;
    let positions = region.columns.len() as u64 * region.rows.len() as u64;
    (u64::from(count) > positions && !region.inverted)
        .then(|| format!("A count of {count} cells is sown on at most {positions} positions."))
}

fn supply_overflows(parameters: &Parameters, command: &ResolvedCommand) -> Option<String> {
    let ResolvedCommand::Paint(paint) = command else { return None };
    let level = f64::from(paint.levels[0].max(paint.levels[1])) / f64::from(FULL_LEVEL * SUBLEVELS);
    let equilibrium = level * parameters.supply.number() / parameters.washout.number();
    (paint.map == Map::Supply && parameters.washout.0 > 0 && equilibrium > f64::from(MAX_NUTRIENT)).then(|| format!(
        "nutrient.supply over nutrient.washout would bring bare ground to {equilibrium:.0}, but it holds {MAX_NUTRIENT}, and the rest is heat."
    ))
}

//! Settings that the model's own limits would cancel, found before a run.

use super::Scenario;
use crate::model::climate::Map;
use crate::model::command::{Command, Operation, Portion, Strain};
use crate::model::layout::{FULL_LEVEL, MAX_NUTRIENT, PERCENT, Physiology, SUBLEVELS};
use crate::model::parameters::{Amount, PARAMETERS, Parameters};

/// Past this many, later events and runs add no more.
pub(crate) const MOST_CAUTIONS: usize = 20;

impl Scenario {
    /// A sentence for each setting that a limit of the model cancels, at the start or after an event.
    pub fn cautions(&self) -> Vec<String> {
        self.cautions_from(0, &self.parameters)
    }

    /// For a world that has these parameters, and the events from `tick` on ahead of it.
    pub(crate) fn cautions_from(&self, tick: u64, parameters: &Parameters) -> Vec<String> {
        let mut events: Vec<_> = self.events.iter().filter(|event| event.at >= tick).collect();
        events.sort_by_key(|event| event.at);
        let (mut parameters, mut found) = (parameters.clone(), self.cautions_under(parameters));
        for together in events.chunk_by(|a, b| a.at == b.at) {
            let before = parameters.clone();
            for event in together {
                if let Command::Set(key, value) = &event.command {
                    parameters.set(key, *value).unwrap_or_default();
                }
            }
            if parameters != before && found.len() < MOST_CAUTIONS {
                let known = self.cautions_under(&before);
                let new =
                    self.cautions_under(&parameters).into_iter().filter(|new| !known.contains(new));
                found.extend(new.map(|caution| format!("From tick {}: {caution}", together[0].at)));
            }
        }
        found
    }

    fn cautions_under(&self, p: &Parameters) -> Vec<String> {
        let commands = || self.events.iter().map(|event| &event.command);
        let mut found = Vec::new();
        found.extend(readiness(p, &self.organisms));
        found.extend(mutation(p));
        let (capacity, needed) = (p.capacity.whole(), p.division_energy.whole());
        if needed > capacity {
            found.push(format!("division.energy is {needed} and cell.capacity is {capacity}, so no cell can save enough to divide."));
        }
        if p.background_hazard.0 + p.age_hazard.0 > Amount::ONE.0
            && p.background_hazard < Amount::ONE
            && p.age_hazard < Amount::ONE
        {
            found.push(
                "death.background and death.age add up to more than 1, and count as 1.".into(),
            );
        }
        found.extend(commands().find_map(|command| inoculum(command, capacity)));
        found.extend(commands().find_map(count));
        found.extend(commands().find_map(|command| supply(p, command)));
        found
    }
}

fn readiness(p: &Parameters, organisms: &[Strain]) -> Option<String> {
    let chance = p.division_chance.number();
    let limit = f64::from(PERCENT) / chance;
    let growth =
        |strain: &Strain| f64::from(Physiology(strain.genome.species().physiology).growth());
    let mutates = p.growth_mutation.0 > 0 && p.mutation_scale.0 > 0;
    // Beside slower strains alone, one that is past the limit still has its edge.
    let has_edge = |own: &Strain| {
        let mut others =
            organisms.iter().map(growth).filter(|&other| other != growth(own)).peekable();
        others.peek().is_some() && others.all(|other| other < limit)
    };
    let is_cancelled = |own: &&Strain| {
        (growth(own) > limit && !has_edge(own)) || (mutates && growth(own) >= limit)
    };
    let name = &organisms.iter().find(is_cancelled)?.name;
    Some(format!(
        "With division.chance = {chance}, a cell is always ready to divide from growth {limit:.0} on, \
         so more growth than that cannot make \"{name}\" or its mutants divide sooner."
    ))
}

fn mutation(p: &Parameters) -> Option<String> {
    let scale = p.mutation_scale.number();
    let of_genome = [
        p.resistance_mutation,
        p.immunity_mutation,
        p.affinity_mutation,
        p.growth_mutation,
        p.point_mutation,
        p.insert_mutation,
        p.delete_mutation,
        p.duplicate_mutation,
        p.reorder_mutation,
    ];
    let total = scale * Amount(of_genome.iter().map(|chance| chance.0).sum()).number();
    if total > 1.0 {
        return Some(format!(
            "The chances of genome mutations add up to {total:.3} with mutation.scale. A birth has at most one, so they are scaled down to 1."
        ));
    }
    let chances =
        PARAMETERS.iter().filter(|known| known.key.starts_with("mutation.") && known.most == 1.0);
    let capped = chances.filter(|known| scale * (known.field)(&mut p.clone()).number() > 1.0);
    let keys: Vec<_> = capped.map(|known| known.key).collect();
    (!keys.is_empty()).then(|| {
        format!("mutation.scale = {scale} takes {} past 1, which counts as 1.", keys.join(" and "))
    })
}

fn inoculum(command: &Command, capacity: u32) -> Option<String> {
    match command {
        Command::Edit(_, Operation::Inoculate(sown)) if sown.energy > capacity => Some(format!(
            "Cells are sown with {} energy, and lose all above cell.capacity = {capacity} in their first tick.",
            sown.energy
        )),
        _ => None,
    }
}

fn count(command: &Command) -> Option<String> {
    let Command::Edit(selection, Operation::Inoculate(_)) = command else { return None };
    let Portion::Count(count) = selection.portion else { return None };
    let region = &selection.region;
    let room = region.columns.len() as u64 * region.rows.len() as u64;
    (u64::from(count) > room && !region.inverted)
        .then(|| format!("A count of {count} cells is sown on at most {room} positions."))
}

fn supply(p: &Parameters, command: &Command) -> Option<String> {
    let Command::Paint(paint) = command else { return None };
    let level = f64::from(paint.levels[0].max(paint.levels[1])) / f64::from(FULL_LEVEL * SUBLEVELS);
    let settles_at = level * p.supply.number() / p.washout.number();
    (paint.map == Map::Supply && p.washout.0 > 0 && settles_at > f64::from(MAX_NUTRIENT)).then(|| format!(
        "nutrient.supply over nutrient.washout would bring bare ground to {settles_at:.0}, but it holds {MAX_NUTRIENT}, and the rest is heat."
    ))
}

//! Fitting a command to one world: its area becomes positions, and its organism an index.

use super::{Command, Inoculation, Painting, Request};
use crate::common::error::{Error, Result};
use crate::common::name::Name;
use crate::common::size::Size;
use crate::model::command::ResolvedCommand;
use crate::model::command::{Inoculum, Operation, SampleSize};
use crate::model::declared::Model;
use crate::model::declared::code::Code;
use crate::model::maps::Paint;
use crate::model::parameters::PARAMETERS;
use crate::model::rules::edit::{AMONG_ALL, AMONG_CELLS};
use crate::scenario::Scenario;
use crate::scenario::files::check_attached;
use crate::scenario::input::choose;
use crate::scenario::location::Located;
use crate::scenario::organism_list::{self, OrganismList};

/// What an inoculation sows on a blank lattice, unless it names an organism.
const PLAIN_ORGANISM: &str = "cell";
/// The energy of inoculated cells under the standard biology. On a blank lattice they have none.
const DEFAULT_ENERGY: u32 = 100;

impl Scenario {
    /// Resolves a command from outside the scenario, for a world that has this model at this tick,
    /// and adds the organisms and markers that it brings. `key` is the one that it will run with, and
    /// `earlier` are the world's other commands. After an error the scenario is unchanged.
    pub(crate) fn admit_command<'a>(
        &mut self,
        (command, key): (&Command, [u32; 4]),
        (model, tick): (&Model, u64),
        earlier: impl Iterator<Item = &'a ResolvedCommand>,
    ) -> Result<ResolvedCommand> {
        let mut organisms = OrganismList {
            all: self.organisms.clone(),
            declarations: Some(self.declarations.clone()),
        };
        let resolved = command.resolve(self, &mut organisms, key)?;
        if let own @ 1.. = resolved.attached_bytes() {
            let of_events = self.events.iter().map(|event| event.command.attached_bytes());
            let others: usize = earlier.map(ResolvedCommand::attached_bytes).chain(of_events).sum();
            check_attached(others + own)?;
        }
        if let Request::Lift(stop) = &*command.0 {
            self.check_lift(&resolved).map_err(|error| stop.location.error(error))?;
        }
        self.check_has_effect(&resolved, &organisms.all)?;
        self.check_command_code((&resolved, &organisms.all), model, tick)?;
        let before = (std::mem::replace(&mut self.organisms, organisms.all), self.markers.clone());
        self.add_markers(resolved.markers(&self.declarations));
        if (before.0.len(), before.1.len()) != (self.organisms.len(), self.markers.len())
            && let Err(clash) = self.check_columns()
        {
            (self.organisms, self.markers) = before;
            return Err(Error::input(clash.cause));
        }
        Ok(resolved)
    }

    /// The value that `values.NAME` or `NAME` stands for.
    fn value_named(&self, Located { value: key, location }: &Located<String>) -> Result<Name> {
        let (bare, values) = (key.strip_prefix("values."), &self.declarations.values);
        let mut choices: Vec<_> =
            values.iter().map(|&(name, _)| (name.as_str(), Some(name))).collect();
        if bare.is_none() {
            // A bare name may be a parameter without its section, which the error then suggests.
            choices.extend(PARAMETERS.iter().map(|parameter| (parameter.key, None)));
        }
        let found = choose(bare.unwrap_or(key), &choices, location)?;
        Ok(found.expect("a parameter's key has a dot"))
    }
}

impl Command {
    /// `key` seeds the draw of cells from another world.
    pub(in crate::scenario) fn resolve(
        &self,
        scenario: &Scenario,
        organisms: &mut OrganismList,
        key: [u32; 4],
    ) -> Result<ResolvedCommand> {
        let size = scenario.size;
        Ok(match &*self.0 {
            Request::Inoculate(target, inoculation) => {
                let inoculum = match &inoculation.source {
                    Some(source) => {
                        inoculation.resolve_sample((source, target, key), scenario, organisms)?
                    }
                    None => inoculation.resolve(scenario, organisms)?,
                };
                let mut selection = target.resolve(size, &organisms.all)?;
                if let Some(sample) = &inoculum.sample {
                    selection.sample = SampleSize::Count(sample.cell_count() as u32);
                }
                ResolvedCommand::Edit(selection, Operation::Inoculate(inoculum))
            }
            Request::Edit(target, operation) => {
                ResolvedCommand::Edit(target.resolve(size, &organisms.all)?, operation.clone())
            }
            Request::Assign(target, Located { value: name, location }, value) => {
                let choices: Vec<_> =
                    scenario.quantities().map(|known| (known.key, known.needs_cell())).collect();
                let mut selection = target.resolve(size, &organisms.all)?;
                // A count is of the positions that have the quantity.
                if choose(name, &choices, location)? && selection.among == AMONG_ALL {
                    selection.among = AMONG_CELLS;
                }
                let end_of_comment = if value.text.contains('#') { "\n" } else { "" };
                let text = format!("{name} = ({}{end_of_comment})", value.text.trim()).into();
                ResolvedCommand::Edit(selection, Operation::Run(Code { text, ..value.clone() }))
            }
            Request::Paint(painting) => ResolvedCommand::Paint(painting.resolve(size)?),
            Request::SetPlane(request) => {
                ResolvedCommand::SetPlane(request.resolve(scenario, organisms)?.into())
            }
            Request::Set(key, value) => ResolvedCommand::Set(key.clone(), *value),
            Request::SetValue(key, value) => {
                ResolvedCommand::SetValue(scenario.value_named(key)?, *value)
            }
            Request::Stir(area, rounds) => ResolvedCommand::Stir(area.resolve(size)?, *rounds),
            Request::Reseed(seed) => ResolvedCommand::Reseed(*seed),
            Request::Lift(stop) => ResolvedCommand::Lift(stop.value.clone()),
        })
    }
}

impl Inoculation {
    pub(super) fn resolve(
        &self,
        scenario: &Scenario,
        organisms: &mut OrganismList,
    ) -> Result<Inoculum> {
        if let Some(name) = &self.sample_name {
            return Err(name.location.error("this is for cells \"from\" another world"));
        }
        let Self { name, definitions, renames_if_taken, .. } = self.clone();
        let (Located { value: given, location }, is_blank) = (name, scenario.declarations.is_blank);
        let given = given.or(is_blank.then(|| PLAIN_ORGANISM.to_owned()));
        let given = given.ok_or_else(|| {
            location
                .error("\"organism\" is missing; only a blank lattice (world.biology) needs none")
        })?;
        let mut name = location.holding(given.clone());
        for mut definition in definitions {
            if renames_if_taken && definition.value.name == given {
                name.value = organisms.free_name(&definition.value);
                definition.value.name.clone_from(&name.value);
            }
            organisms.add(definition)?;
        }
        let is_defined = organisms.all.iter().any(|known| known.name == name.value);
        if is_blank && name.value == PLAIN_ORGANISM && !is_defined {
            organisms.add(name.location.clone().holding(organism_list::plain(PLAIN_ORGANISM)))?;
        }
        let default_energy = if is_blank { 0 } else { DEFAULT_ENERGY };
        Ok(self.inoculum(organisms.index_of(&name)?, default_energy))
    }

    pub(super) fn inoculum(&self, organism: u32, default_energy: u32) -> Inoculum {
        Inoculum {
            organism,
            energy: self.energy.unwrap_or(default_energy),
            headings: self.headings.clone().unwrap_or(0..=Inoculum::MAX_HEADING),
            ages: self.ages.clone().unwrap_or(0..=0),
            markers: self.markers.clone().unwrap_or(0..=0),
            variables: self.variables.clone(),
            sample: None,
        }
    }
}

impl Painting {
    fn resolve(&self, size: Size) -> Result<Paint> {
        let Self { map, seasons, levels, band, .. } = *self;
        let pattern = self.pattern.as_ref().map(|spec| spec.resolve(size)).transpose()?;
        Ok(Paint { map, seasons, levels, pattern, band, region: self.area.resolve(size)? })
    }
}

//! Compiling all that a scenario says in the model language, so that a mistake comes before any work.
//!
//! What can overflow depends on the values, so code is compiled again after each change of one.

use super::Scenario;
use crate::common::error::{Error, Result};
use crate::common::name::Name;
use crate::common::size::Size;
use crate::common::sort::sort_by_number;
use crate::model::command::{Event, PackedOrganism, ResolvedCommand};
use crate::model::declared::declarations::Nursery;
use crate::model::declared::{Conditions, Model};
use crate::model::world::World;

/// Limited because each compiles the model again.
pub const MAX_VALUE_EVENTS: usize = 256;

pub fn sets_value(event: &Event) -> bool {
    matches!(event.command, ResolvedCommand::SetValue(..))
}

impl Scenario {
    /// A size beyond the limits is cut to them. It is refused only when a simulation starts.
    pub(crate) fn world(&self) -> World {
        let width = self.size.width.min(Size::MAX_SIDE);
        let most_rows = (Size::MAX_AREA / u64::from(width)).min(Size::MAX_SIDE.into()) as u32;
        let size = Size { width, height: self.size.height.min(most_rows) };
        World::new(size, self.walled).with_genome_words(&self.declarations)
    }

    pub(crate) fn compile(&self, values: Vec<f64>, has_walls: bool) -> Result<Model> {
        Model::compile(&self.declarations, Conditions { world: self.world(), has_walls, values })
    }

    pub(crate) fn first_values(&self) -> Vec<f64> {
        self.values().map(|(_, value)| value).collect()
    }

    /// `values`, with one changed.
    pub(crate) fn with_value(&self, values: &[f64], (name, value): (Name, f64)) -> Vec<f64> {
        let named = self.declarations.values.iter().zip(values);
        named.map(|(&(known, _), &old)| if known == name { value } else { old }).collect()
    }

    /// `values`, as they are in a nursery.
    pub(crate) fn nursery_values(&self, values: &[f64], nursery: &Nursery) -> Vec<f64> {
        let change = |values: Vec<f64>, &change| self.with_value(&values, change);
        nursery.values.iter().fold(values.to_vec(), change)
    }

    /// Compiles the model at its largest, with walls, and its views.
    pub(crate) fn compile_with_views(&self, values: Vec<f64>) -> Result<Model> {
        let model = self.compile(values, true)?;
        self.declarations
            .views
            .iter()
            .try_for_each(|view| model.view(view.name, None).map(drop))?;
        Ok(model)
    }

    pub(super) fn check_code(&self) -> Result<()> {
        let model = self.compile_with_views(self.first_values())?;
        model.start()?;
        if let Some(nursery) = self.declarations.body.iter().find_map(|body| body.nursery.as_ref())
        {
            let model = self.compile(self.nursery_values(&self.first_values(), nursery), false)?;
            nursery.start.iter().try_for_each(|code| model.command(code).map(drop))?;
        }
        check_variables(&model, &self.organisms)?;
        self.check_events(model, 0, None)
    }

    /// Follows the events from `tick` on, in the order in which each next runs.
    fn check_events(
        &self,
        mut model: Model,
        tick: u64,
        mut last_change: Option<(Name, f64)>,
    ) -> Result<()> {
        let next = |event| Some((Event::next_from(event, tick)?, event));
        let mut events: Vec<_> = self.events.iter().filter_map(next).collect();
        sort_by_number(&mut events, |&(at, _)| at);
        for (nth, &(at, event)) in events.iter().enumerate() {
            let mut check = || match event.command {
                ResolvedCommand::SetValue(name, value) => {
                    last_change = Some((name, value));
                    let values = self.with_value(&model.conditions.values, (name, value));
                    model = self.compile_with_views(values)?;
                    let mut again = (events[..nth].iter().map(|(_, event)| event))
                        .filter(|event| event.next_from(at.saturating_add(1)).is_some());
                    again.try_for_each(|event| check_edit(&model, &self.organisms, &event.command))
                }
                _ => check_edit(&model, &self.organisms, &event.command),
            };
            check().map_err(|error| after_change(error, last_change))?;
        }
        Ok(())
    }

    /// Checks a command from outside at `tick`, which leaves the scenario with these organisms.
    pub(super) fn check_command_code(
        &self,
        (command, organisms): (&ResolvedCommand, &[PackedOrganism]),
        model: &Model,
        tick: u64,
    ) -> Result<()> {
        if let ResolvedCommand::SetValue(name, value) = *command {
            let values = self.with_value(&model.conditions.values, (name, value));
            let model = self.compile_with_views(values);
            let model = model.map_err(|error| after_change(error, Some((name, value))))?;
            return self.check_events(model, tick + 1, Some((name, value)));
        }
        let added = &organisms[self.organisms.len()..];
        if added.iter().any(|organism| !organism.variables.is_empty()) {
            // A stored scenario's organisms are checked with its first values.
            check_variables(&self.compile(self.first_values(), true)?, added)?;
        }
        check_edit(model, organisms, command)
    }

    /// Compiles valid commands from a file, each with the values of its tick.
    pub(crate) fn check_recorded_code<'a>(
        &self,
        commands: impl Iterator<Item = (u64, &'a ResolvedCommand)>,
    ) -> Result<()> {
        let changes: Vec<_> = self.events.iter().filter(|event| sets_value(event)).collect();
        let (mut model, mut last_tick) = (self.compile(self.first_values(), true)?, None);
        for (tick, command) in commands {
            let since = |event: &&'_ Event| event.last_by(tick).filter(|&at| Some(at) > last_tick);
            let mut due: Vec<_> =
                changes.iter().filter_map(|event| Some((since(event)?, &event.command))).collect();
            sort_by_number(&mut due, |&(at, _)| at);
            let mut values = model.conditions.values.clone();
            for change in due.into_iter().map(|(_, change)| change).chain([command]) {
                if let ResolvedCommand::SetValue(name, value) = *change {
                    values = self.with_value(&values, (name, value));
                }
            }
            if values != model.conditions.values {
                model = self.compile(values, true)?;
            }
            check_edit(&model, &self.organisms, command)?;
            last_tick = Some(tick);
        }
        Ok(())
    }
}

fn check_variables(model: &Model, organisms: &[PackedOrganism]) -> Result<()> {
    organisms.iter().try_for_each(|own| model.before_inoculation(&own.variables).map(drop))
}

fn check_edit(
    model: &Model,
    organisms: &[PackedOrganism],
    command: &ResolvedCommand,
) -> Result<()> {
    match command {
        ResolvedCommand::Edit(selection, operation) => {
            selection
                .filter
                .iter()
                .try_for_each(|filter| model.filter(filter, |_| None).map(drop))?;
            operation.kernel(model, organisms).map(drop)
        }
        _ => command.inoculum().map_or(Ok(()), |sown| sown.kernel(model, organisms).map(drop)),
    }
}

/// Names the last value that changed, since the code may be right with the values in the file.
fn after_change(mut error: Error, change: Option<(Name, f64)>) -> Error {
    if let (Error::Input { cause, .. }, Some((name, value))) = (&mut error, change) {
        *cause = format!("once {name} is set to {value}: {cause}");
    }
    error
}

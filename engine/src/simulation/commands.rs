//! Carrying out a scenario's events, and commands from outside it.

use super::Simulation;
use crate::common::error::{Error, Result, ensure_valid};
use crate::model::command::{Filter, ResolvedCommand};
use crate::model::command::{Operation, SampleSize, Selection, Strain, founder_hue};
use crate::model::layout::{NO_PARENT, Occupancy, Origin, Species, Traits, UNLISTED};
use crate::model::region::Region;
use crate::model::rules::edit::Edit;
use crate::model::rules::random::{self, Stream};
use crate::model::rules::stencil::Stencil;
use crate::model::rules_1;
use crate::model::species_id::SpeciesId;
use crate::scenario::Command;
use crate::simulation::journal::Entry;

impl Simulation {
    /// [Parses](Command::parse) a command and [executes](Self::execute) it.
    ///
    /// ```
    /// # use gigaplate_engine::{Backend, Scenario, Simulation};
    /// # pollster::block_on(async {
    /// # let scenario = Scenario::built_in("crowded")?.size("32x32".parse()?).build()?;
    /// # let mut world = Simulation::new(&scenario, &Backend::Cpu).await?;
    /// world.command("{ do = 'kill', where = { radius = 10 } }").await?;
    /// # assert!(world.statistics().await?.totals.deaths_command > 200);
    /// # Ok::<(), gigaplate_engine::Error>(()) }).unwrap();
    /// ```
    pub async fn command(&mut self, toml: &str) -> Result<()> {
        self.execute(&Command::parse(toml)?).await
    }

    /// Changes the world now, and adds the change to its recording. A world that had stopped can go on,
    /// and one that was replaying a recording leaves it. A command that is refused changes nothing.
    pub async fn execute(&mut self, command: &Command) -> Result<()> {
        let (key, earlier) = (self.key_of(self.next_command()), self.journal.commands());
        let earlier = earlier.map(|(_, command)| command);
        let command =
            self.scenario.admit_command((command, key), (&self.model, self.elapsed), earlier)?;
        self.replay_queue.clear();
        self.upgrade().await?;
        self.run_and_record(command).await
    }

    /// Each command of a tick draws from a random stream of its own.
    pub(super) fn next_command(&self) -> Stream {
        Stream::Command(self.journal.count_at(self.elapsed, Entry::is_command) as u32)
    }

    pub(super) fn key_of(&self, stream: Stream) -> [u32; 4] {
        random::key(self.seed, self.elapsed, stream)
    }

    pub(super) async fn run_and_record(&mut self, command: ResolvedCommand) -> Result<()> {
        self.count_before_command(&command).await?;
        (self.cached_statistics, self.stop, self.cached_pyramid) = (None, None, None);
        self.run_command(&command, self.next_command()).await?;
        self.journal.0.push((self.elapsed, Entry::Command(command)));
        Ok(())
    }

    /// The commands of the events due at this tick, in the scenario's order.
    pub(super) fn due_events(&self) -> impl Iterator<Item = &ResolvedCommand> {
        let now = self.elapsed;
        let due =
            self.scenario.events.iter().filter(move |event| event.next_from(now) == Some(now));
        due.map(|event| &event.command)
    }

    pub(super) async fn run_events(&mut self) -> Result<()> {
        let commands: Vec<_> = self.due_events().cloned().collect();
        for (nth, command) in (0..).zip(commands) {
            match self.run_command(&command, Stream::Event(nth)).await {
                // Events that repeat can bring values together in a way that no check has seen.
                refused @ Err(Error::Input { .. }) => self.remember_failure(refused)?,
                outcome => outcome?,
            }
        }
        Ok(())
    }

    async fn run_command(&mut self, command: &ResolvedCommand, stream: Stream) -> Result<()> {
        let key = self.key_of(stream);
        let is_new = command.sample().is_some() || matches!(command, ResolvedCommand::SetPlane(_));
        ensure_valid(self.rules_version.is_current() || !is_new, "the version of its rules")?;
        match command {
            ResolvedCommand::Edit(selection, operation) => {
                let (chance, among) = (selection.sample.chance(), selection.among);
                let edit = Edit { key, chance, among, ..operation.edit(Default::default()) };
                let stencil = self.select(selection, operation, &edit).await?;
                match command.sample() {
                    Some(sample) => self.sow(sample, (operation, &edit, &stencil), stream).await,
                    None => self.edit(operation, &edit, &stencil).await,
                }
            }
            ResolvedCommand::SetPlane(update) => self.set_plane(update, key).await,
            ResolvedCommand::Paint(paint) => {
                match self.rules_version.is_current() {
                    true => self.set_up.paint(&self.scenario, &mut self.maps, paint),
                    false => rules_1::paint(&mut self.maps, paint, self.scenario.terrain()),
                }
                self.stepper.set_map(&self.maps, paint.map).await
            }
            ResolvedCommand::Set(name, value) => {
                self.parameters.set(name, *value).map_err(Error::input)?;
                self.rates = self.set_up.rates(&self.parameters);
                Ok(())
            }
            ResolvedCommand::SetValue(name, value) => self.set_value(*name, *value),
            ResolvedCommand::Stir(region, rounds) => self.stir(region, *rounds, key).await,
            ResolvedCommand::Lift(name) => {
                let lifted = self
                    .scenario
                    .stops
                    .iter()
                    .enumerate()
                    .filter(|(_, stop)| stop.is_lifted_by(name.as_deref()));
                self.lifted_stops.extend(lifted.map(|(nth, _)| nth));
                Ok(())
            }
            ResolvedCommand::Reseed(seed) => {
                self.seed = *seed;
                Ok(())
            }
        }
    }

    /// The positions that a selection leaves for its edit, which then applies any share.
    async fn select(
        &mut self,
        selection: &Selection,
        operation: &Operation,
        edit: &Edit,
    ) -> Result<Stencil> {
        // Under rules 1, a wall may leave gaps in a thin line, and a count is drawn from the whole region,
        // including positions that the operation cannot act on.
        let is_current = self.rules_version.is_current();
        let keeps_lines = *operation == Operation::Wall && is_current;
        let is_narrowed =
            !matches!((selection.sample, &selection.filter), (SampleSize::Share(_), None));
        let mut stencil =
            self.set_up.stencil(&self.scenario, &selection.region, [keeps_lines, is_narrowed]);
        if !is_narrowed {
            return Ok(stencil);
        }
        if is_current {
            self.stepper.set_stencil(&stencil).await?;
            if let Some(filter) = &selection.filter {
                self.apply_filter(filter, edit).await?;
            }
            stencil.mask = self.stepper.narrow_mask(edit).await?;
        }
        selection.sample.thin(&mut stencil.mask, edit.key);
        Ok(stencil)
    }

    /// Narrows the stepper's stencil.
    async fn apply_filter(&mut self, filter: &Filter, edit: &Edit) -> Result<()> {
        let ids = filter.strains.iter().filter_map(|strain| match *strain {
            Strain::Species(born, site) => Some(SpeciesId { born, site }),
            _ => None,
        });
        let (ids, cx): (Vec<_>, _) = (ids.collect(), self.context_between_ticks());
        let kernel = |slots: &[Option<u32>]| {
            self.model.filter(filter, |id| slots[ids.iter().position(|&own| own == id)?])
        };
        self.stepper.run_kernel_naming(&ids, kernel, (&cx, edit)).await
    }

    /// Carries out an operation under a stencil, with the key, the chance and the `among` of `edit`.
    pub(super) async fn edit(
        &mut self,
        operation: &Operation,
        edit: &Edit,
        stencil: &Stencil,
    ) -> Result<()> {
        if *operation == Operation::Wall {
            self.expect_walls()?;
        }
        let kernel = operation.kernel(&self.model, &self.scenario.organisms)?;
        let cell = match operation {
            Operation::Inoculate(sown) if sown.sample.is_none() => {
                self.add_founder(sown.organism).await?
            }
            // The cells of a sample get their species and traits afterwards.
            _ => (Occupancy(0).with_alive(1), Traits(0)),
        };
        let Edit { key, chance, among, .. } = *edit;
        let edit = Edit { key, chance, among, ..operation.edit(cell) };
        self.stepper.set_stencil(stencil).await?;
        if let Some(kernel) = kernel {
            self.stepper.run_kernel(&kernel, &self.context_between_ticks(), Some(&edit)).await?;
        }
        match operation {
            Operation::Run(_) => Ok(()),
            _ => self.stepper.edit(&edit).await,
        }
    }

    async fn stir(&mut self, region: &Region, rounds: u32, key: [u32; 4]) -> Result<()> {
        self.stepper.set_stencil(&self.set_up.stencil(&self.scenario, region, [false; 2])).await?;
        for round in 0..rounds {
            self.stepper.stir(random::round_key(key, round)).await?;
        }
        Ok(())
    }

    /// Writes the nth organism's species to the nth reserved slot, and returns a cell of it. The species
    /// dates from its first inoculation, even if it has died out since.
    pub(super) async fn add_founder(&mut self, founder: u32) -> Result<(Occupancy, Traits)> {
        let organism = &self.scenario.organisms[founder as usize];
        let earlier = self.founder_origins.iter().flatten().count() as u32;
        let origin = *self.founder_origins[founder as usize].get_or_insert(Origin {
            born_low: self.elapsed as u32,
            born_high: (self.elapsed >> 32) as u32,
            parent: NO_PARENT,
            position: if self.rules_version.is_current() { earlier } else { 0 },
            site: founder,
        });
        let genome = organism.genome.species(&self.scenario.declarations).map_err(Error::input)?;
        let species = Species { taken: UNLISTED, founder, hue: founder_hue(founder), ..genome };
        self.stepper.set_founder(&species, &origin).await?;
        Ok((Occupancy(0).with_alive(1).with_slot(founder).with_tag(organism.tag), organism.traits))
    }
}

//! Carrying out a scenario's events, and commands from outside it.

use super::Simulation;
use crate::command::{Command, Operation, Selection};
use crate::layout::{NO_PARENT, Occupancy, Origin, Species, Traits, UNLISTED};
use crate::rates::Rates;
use crate::region::Region;
use crate::rules::edit::Edit;
use crate::rules::random::{self, Stream};
use crate::storage::Entry;
use crate::{Error, Result};

impl Simulation {
    /// Changes the world now, and adds that to its recording. `toml` has the keys of one of a
    /// scenario's events, without its timing, as lines or as an inline table. It may also define
    /// `organisms`. A world that had stopped can go on, and one that followed a recording leaves it.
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
        let command = self.scenario.read_command(toml)?;
        self.founded.resize(self.scenario.organisms.len(), false);
        self.script.clear();
        self.obey(command).await
    }

    pub(super) async fn obey(&mut self, command: Command) -> Result<()> {
        let nth = self.journal.commands_at(self.elapsed) as u32;
        (self.counted, self.stop, self.in_pyramid) = (None, None, None);
        self.run_command(&command, random::key(self.seed, self.elapsed, Stream::Command(nth)))
            .await?;
        self.journal.0.push((self.elapsed, Entry::Command(command)));
        Ok(())
    }

    /// Runs the events due at this tick, in the scenario's order.
    pub(super) async fn run_events(&mut self) -> Result<()> {
        let now = self.elapsed;
        let due = self.scenario.events.iter().filter(|event| event.next_from(now) == Some(now));
        let commands: Vec<_> = due.map(|event| event.command.clone()).collect();
        for (nth, command) in (0..).zip(commands) {
            let key = random::key(self.seed, now, Stream::Event(nth));
            self.run_command(&command, key).await?;
        }
        Ok(())
    }

    async fn run_command(&mut self, command: &Command, key: [u32; 4]) -> Result<()> {
        match command {
            Command::Edit(selection, operation) => self.edit(selection, operation, key).await,
            Command::Paint(paint) => {
                self.climate.paint(paint, self.scenario.terrain());
                self.stepper.set_climate(self.climate.texels()).await
            }
            Command::Set(name, value) => {
                self.parameters.set(name, *value).map_err(Error::input)?;
                self.stepper.set_rates(&Rates::new(&self.parameters)).await
            }
            Command::Stir(region, rounds) => self.stir(region, *rounds, key).await,
            Command::Reseed(seed) => {
                self.seed = *seed;
                Ok(())
            }
        }
    }

    async fn edit(
        &mut self,
        selection: &Selection,
        operation: &Operation,
        key: [u32; 4],
    ) -> Result<()> {
        let sown = match operation {
            Operation::Inoculate(inoculum) => self.found(inoculum.organism).await?,
            _ => Default::default(),
        };
        let footprint = selection.region.footprint(self.scenario.terrain());
        let edit = Edit { among: selection.among, ..operation.edit(sown) };
        let (edit, stencil) = selection.portion.place(edit, &footprint, key);
        self.stepper.set_stencil(&stencil).await?;
        self.stepper.edit(&edit).await
    }

    async fn stir(&mut self, region: &Region, rounds: u32, key: [u32; 4]) -> Result<()> {
        self.stepper.set_stencil(&self.scenario.stencil(region)).await?;
        for round in 0..rounds {
            self.stepper.stir(random::round_key(key, round)).await?;
        }
        Ok(())
    }

    /// A cell of the nth organism, whose species has the nth reserved slot. While that species
    /// lives, inoculating it again adds to it.
    async fn found(&mut self, founder: u32) -> Result<(Occupancy, Traits)> {
        let organism = &self.scenario.organisms[founder as usize];
        if !std::mem::replace(&mut self.founded[founder as usize], true) {
            // Steps of the golden angle keep any number of founders apart.
            let hue = founder * 98 % 256;
            let species = Species { taken: UNLISTED, founder, hue, ..organism.genome.species() };
            let [born_low, born_high] = [self.elapsed as u32, (self.elapsed >> 32) as u32];
            let origin = Origin { born_low, born_high, parent: NO_PARENT, position: 0 };
            self.stepper.write_slots(founder as usize, &[species], &[origin]).await?;
        }
        Ok((Occupancy(0).with_alive(1).with_slot(founder).with_tag(organism.tag), organism.traits))
    }
}

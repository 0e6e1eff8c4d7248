//! Carrying out a scenario's events.

use super::Simulation;
use crate::Result;
use crate::command::{Command, Operation, Selection};
use crate::layout::{NO_PARENT, Occupancy, Origin, Species, Traits};
use crate::parameters::PARAMETERS;
use crate::rates::Rates;
use crate::region::Region;
use crate::rules::edit::Edit;
use crate::rules::random::{self, Stream};

impl Simulation {
    /// Runs the events due at this tick, in the scenario's order.
    pub(super) async fn run_events(&mut self) -> Result<()> {
        let now = self.elapsed;
        let due = self.scenario.events.iter().filter(|event| event.next_from(now) == Some(now));
        let commands: Vec<_> = due.map(|event| event.command.clone()).collect();
        for (nth, command) in (0..).zip(commands) {
            let key = random::key(self.seed, now, Stream::Command(nth));
            self.run_command(&command, key).await?;
        }
        Ok(())
    }

    async fn run_command(&mut self, command: &Command, key: [u32; 4]) -> Result<()> {
        match command {
            Command::Edit(selection, operation) => self.edit(selection, operation, key).await,
            Command::Paint(paint) => {
                self.climate.paint(paint, self.scenario.terrain_seed);
                self.stepper.set_climate(&self.climate.texels).await
            }
            Command::Set(name, value) => {
                for parameter in PARAMETERS.iter().filter(|parameter| parameter.key == *name) {
                    *(parameter.field)(&mut self.parameters) = *value;
                }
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
        let footprint = selection.region.footprint(self.world.size(), self.scenario.terrain_seed);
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
            let species = Species { taken: 1, founder, hue, ..organism.genome.species() };
            let [born_low, born_high] = [self.elapsed as u32, (self.elapsed >> 32) as u32];
            let origin = Origin { born_low, born_high, parent: NO_PARENT, position: 0 };
            self.stepper.set_species(founder as usize, species, origin).await?;
        }
        Ok((Occupancy(0).with_alive(1).with_slot(founder).with_tag(organism.tag), organism.traits))
    }
}

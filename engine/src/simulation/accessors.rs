//! Small questions about a simulation, which need nothing from its backend.

use super::{Simulation, Stop};
use crate::backend::Backend;
use crate::model::parameters::Parameter;
use crate::scenario::Scenario;

impl Simulation {
    /// The scenario that it runs.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// Ticks done.
    pub fn tick(&self) -> u64 {
        self.elapsed
    }

    /// The backend that it runs on. Under the rules of an earlier release, that is the CPU.
    pub fn backend(&self) -> &Backend {
        if self.rules_version.is_current() { &self.backend } else { &Backend::Cpu }
    }

    /// Why it has stopped, if it has.
    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.as_ref()
    }

    /// The value that a parameter has now.
    pub fn parameter(&self, parameter: &Parameter) -> f64 {
        (parameter.field)(&mut self.parameters.clone()).number()
    }

    /// Its scenario's [cautions](Scenario::cautions), for the rest of the run.
    pub fn cautions(&self) -> Vec<String> {
        self.scenario.cautions_from(self.elapsed + 1, &self.parameters)
    }

    /// Ticks from now to the next census.
    pub fn ticks_to_census(&self) -> u64 {
        self.scenario.census_interval - self.elapsed % self.scenario.census_interval
    }
}

//! What the replicates of a scenario share. In a small world, setting up can take longer than running.

use std::sync::Arc;

use crate::backend::Backend;
use crate::backend::plan::Plan;
use crate::backend::stepper::Stepper;
use crate::common::cache::Cache;
use crate::common::error::Result;
use crate::model::declared::Model;
use crate::model::maps::{Grid, Maps, Paint};
use crate::model::parameters::Parameters;
use crate::model::rates::ExactRates;
use crate::model::region::Region;
use crate::model::rules::stencil::Stencil;
use crate::model::rules_1::RulesVersion;
use crate::scenario::Scenario;

/// A larger world shares nothing, since the results would take much memory and save little time.
const LARGEST_AREA: u64 = 1 << 20;
/// The results of each kind that are kept.
const KEPT: usize = 32;

/// The results that do not depend on the seed. Every world that uses it must have the same scenario
/// otherwise, and the same kind of backend.
#[derive(Debug)]
pub(crate) struct SharedSetUp {
    is_shared: bool,
    plan: Cache<(), Plan>,
    rates: Cache<Parameters, Arc<ExactRates>>,
    /// By the values, and whether there are walls.
    models: Cache<(Vec<f64>, bool), Arc<Model>>,
    regions: Cache<(), Arc<[Stencil]>>,
    /// By the region, whether it keeps lines, and whether it needs a mask.
    stencils: Cache<(Region, bool, bool), Stencil>,
    /// By the paint, and the digest of the map before it.
    painted: Cache<(Paint, u64), Arc<Grid>>,
}

impl SharedSetUp {
    fn keeping(results: usize) -> Arc<Self> {
        Arc::new(Self {
            is_shared: results > 0,
            plan: Cache::new(results),
            rates: Cache::new(results),
            models: Cache::new(results),
            regions: Cache::new(results),
            stencils: Cache::new(results),
            painted: Cache::new(results),
        })
    }

    /// For a world on its own.
    pub fn none() -> Arc<Self> {
        Self::keeping(0)
    }

    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "only sweeps use it"))]
    pub fn for_replicates_of(scenario: &Scenario) -> Arc<Self> {
        Self::keeping(if scenario.size.area() <= LARGEST_AREA { KEPT } else { 0 })
    }

    pub(super) fn plan(
        &self,
        scenario: &Scenario,
        backend: &Backend,
        rules: RulesVersion,
    ) -> Result<Plan> {
        self.plan.get_or_try((), |()| Stepper::plan(scenario, backend, rules))
    }

    pub(super) fn rates(&self, parameters: &Parameters) -> Arc<ExactRates> {
        self.rates.get_or(parameters.clone(), |parameters| ExactRates::new(parameters).into())
    }

    pub(super) fn model(
        &self,
        scenario: &Scenario,
        values: Vec<f64>,
        has_walls: bool,
    ) -> Result<Arc<Model>> {
        let compile = |(values, _): &(Vec<f64>, _)| scenario.compile(values.clone(), has_walls);
        self.models.get_or_try((values, has_walls), |key| compile(key).map(Arc::new))
    }

    /// The stencil of each named region.
    pub(super) fn regions(&self, scenario: &Scenario) -> Arc<[Stencil]> {
        let stencils = || scenario.regions.iter().map(|(_, region)| scenario.stencil(region));
        self.regions.get_or((), |()| stencils().collect())
    }

    pub(super) fn stencil(
        &self,
        scenario: &Scenario,
        region: &Region,
        [keeps_lines, is_masked]: [bool; 2],
    ) -> Stencil {
        let make = || {
            let mut footprint = region.footprint(scenario.terrain());
            footprint.keeps_lines = keeps_lines;
            if is_masked { footprint.masked_stencil() } else { footprint.stencil() }
        };
        match self.is_shared {
            true => self.stencils.get_or((region.clone(), keeps_lines, is_masked), |_| make()),
            false => make(),
        }
    }

    pub(super) fn paint(&self, scenario: &Scenario, maps: &mut Maps, paint: &Paint) {
        let nth = paint.map as usize;
        let before = if self.is_shared { maps.0[nth].digest() } else { 0 };
        maps.0[nth] = self.painted.get_or((paint.clone(), before), |_| {
            maps.paint(paint, scenario.terrain());
            maps.0[nth].clone()
        });
    }
}

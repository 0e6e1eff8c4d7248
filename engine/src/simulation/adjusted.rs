//! What a scenario's declarations will give to the standard passes for one cell, in the next tick.

use super::Simulation;
use crate::common::error::Result;
use crate::model::declared::kernel::{Plane, Step};
use crate::model::declared::plane_layout::AdjustedPlanes;
use crate::model::layout::{Environment, Physiology};
use crate::model::rules::Context;
use crate::model::rules::stencil::Stencil;

/// One position's word in each of the [`AdjustedPlanes`] that its choice of a rule depends on.
#[derive(Default)]
pub struct AdjustedWords {
    pub physiology: Option<Physiology>,
    pub environment: Option<Environment>,
    pub division: Option<u32>,
    pub blocked_rules: u32,
}

impl Simulation {
    /// Runs what comes before the standard passes, which fills only scratch planes.
    pub(super) async fn adjusted_words(
        &mut self,
        cx: &Context,
        at @ [x, y]: [u32; 2],
    ) -> Result<AdjustedWords> {
        let (planes, index) = (self.model.layout.adjusted, self.world.index_at(at));
        if planes == AdjustedPlanes::default() || self.scenario.declarations.is_blank {
            return Ok(AdjustedWords::default());
        }
        self.stepper.set_stencil(&Stencil::new(&(x..x + 1), &(y..y + 1), Vec::new())).await?;
        for step in self.model.steps.iter() {
            let Step::Everywhere(_, kernel) = step else { break };
            self.stepper.run_kernel(kernel, cx, None).await?;
        }
        let scratch: Vec<_> = (0..self.model.layout.scratch).map(Plane::Scratch).collect();
        let words = self.read_planes(&scratch, index..index + 1).await?.scratch;
        let word = |plane: Option<u8>| plane.map(|nth| words[nth as usize][0]);
        Ok(AdjustedWords {
            physiology: word(planes.physiology).map(Physiology),
            environment: word(planes.environment).map(Environment),
            division: word(planes.division),
            blocked_rules: word(planes.blocked_rules).unwrap_or(0),
        })
    }
}

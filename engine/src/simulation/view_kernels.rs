//! Running the kernels that leave a declared view's colours, and cells' poses, for the backend to draw.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::Simulation;
use crate::common::error::Result;
use crate::common::name::Name;
use crate::model::declared::Model;
use crate::model::declared::kernel::Kernel;
use crate::model::rules::stencil::Stencil;
use crate::pictures::colouring::BY_COLOUR_PLANES;
use crate::pictures::{BASE_BLOCK, DETAIL_POSES, DrawRequest, Level, Viewport};

/// The kernel of each view that has been drawn, and the model that they are from.
#[derive(Default)]
pub(super) struct ViewKernels {
    model: Weak<Model>,
    /// Each with the range that it was last drawn in.
    kernels: HashMap<Name, (Levels, Arc<Kernel>)>,
}

/// The levels at the ends of a colour scale, if they are not the declared ones.
type Levels = Option<[u32; 2]>;

impl ViewKernels {
    fn get(&mut self, model: &Arc<Model>, name: Name, levels: Levels) -> Result<Arc<Kernel>> {
        if self.model.as_ptr() != Arc::as_ptr(model) {
            *self = Self { model: Arc::downgrade(model), kernels: HashMap::new() };
        }
        if self.kernels.get(&name).is_none_or(|(known, _)| *known != levels) {
            self.kernels.insert(name, (levels, model.view(name, levels)?.into()));
        }
        Ok(self.kernels[&name].1.clone())
    }
}

impl Simulation {
    /// For a declared view, colours the positions that a drawing will read. A close-up then costs by
    /// its pixels, and not by the size of the world.
    pub(super) async fn fill_colour_planes(&mut self, request: &DrawRequest) -> Result<()> {
        let name = self.scenario.declarations.view_names().nth(request.colouring.word as usize);
        let Some(name) = name.filter(|_| request.colouring.kind == BY_COLOUR_PLANES) else {
            return Ok(());
        };
        let (width, height) = (self.world.width, self.world.height);
        let positions = |&(Level { block, .. }, shown): &(Level, Viewport)| {
            let columns = block * shown.left..width.min(block * (shown.left + shown.width));
            let rows = block * shown.top..height.min(block * (shown.top + shown.height));
            (block < BASE_BLOCK).then(|| Stencil::new(&columns, &rows, Vec::new()))
        };
        let mut stencils = match request.builds_pyramid {
            true => vec![Stencil::new(&(0..width), &(0..height), Vec::new())],
            false => request.layers.iter().filter_map(positions).collect(),
        };
        stencils.dedup();
        let kernel = self.view_kernels.get(&self.model, name, request.colouring.range())?;
        for stencil in stencils {
            self.stepper.set_stencil(&stencil).await?;
            self.run_kernel(&kernel).await?;
        }
        Ok(())
    }

    /// Works out the poses that a drawing will read. It keeps the colours.
    pub(super) async fn fill_poses(&mut self, request: &DrawRequest) -> Result<()> {
        let model = self.model.clone();
        let Some(kernel) = &model.anatomy.poses else { return Ok(()) };
        for (_, shown) in request.layers.iter().filter(|(_, shown)| shown.detail == DETAIL_POSES) {
            let (columns, rows) =
                (shown.left..shown.left + shown.width, shown.top..shown.top + shown.height);
            self.stepper.set_stencil(&Stencil::new(&columns, &rows, Vec::new())).await?;
            self.run_kernel(kernel).await?;
        }
        Ok(())
    }
}

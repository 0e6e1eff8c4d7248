//! What the driver has reported about the world. Panels only read it.

use std::sync::{Arc, OnceLock};

use egui::TextureHandle;
use gigaplate_engine::viewing::{Legend, LineageSummary, PaintedDisc};
use gigaplate_engine::{Inspection, Portrait, TraitHistogram, View};

use crate::world::messages::{PictureSpec, Status, Summary, WorldInfo};

#[derive(Default)]
pub struct WorldState {
    pub info: Option<WorldInfo>,
    pub busy: Option<String>,
    pub status: Status,
    /// What the picture shows, and what its colours mean.
    pub picture_spec: Option<PictureSpec>,
    pub legend: Legend,
    pub summary: Option<Summary>,
    pub lineage_summary: Arc<LineageSummary>,
    pub histograms: Vec<TraitHistogram>,
    pub inspection: Option<Inspection>,
    /// Of the last body that was clicked, with its texture once it has been shown.
    pub portrait: Option<(Portrait, OnceLock<TextureHandle>)>,
    pub painted: Vec<PaintedDisc>,
}

impl WorldState {
    pub fn view_meaning(&self, view: View) -> String {
        self.info.as_ref().map_or(view.meaning().into(), |info| info.scenario.view_meaning(view))
    }
}

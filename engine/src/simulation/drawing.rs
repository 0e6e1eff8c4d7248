//! Drawing layers of pixels for a window. They stay in the backend's memory.

use std::ops::Range;

use super::Simulation;
use crate::common::error::{Error, Result};
use crate::common::size::Size;
use crate::lineage::jobs::CladeColours;
use crate::model::command::ResolvedCommand;
use crate::model::layout::Origin;
use crate::model::maps::Map;
use crate::model::palette::{bytes, label_colour};
use crate::model::species_id::SpeciesId;
use crate::pictures::colouring::{
    COUNT_HIGHLIGHTED, Colouring, HIGHLIGHT_CLADE, HIGHLIGHT_SPECIES,
};
use crate::pictures::{
    self, BASE_BLOCK, DrawRequest, Legend, MAX_LAYERS, Pixels, TOP_BLOCK, View, Viewport,
};
use crate::simulation::journal::Entry;

/// A row of this many pixels has the 256 bytes that a copy to a texture needs.
const ROW_ALIGNMENT: u32 = 64;

/// The cells that keep their colour, while the rest are dimmed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Highlight {
    /// All of them.
    #[default]
    Everything,
    /// Those of a living species.
    Species(SpeciesId),
    /// Those of the clade with this name, and of the clades that descend from it.
    Clade(String),
}

/// What the four bytes of each pixel of a [`Layer`] hold. The first three are red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Detail {
    /// The colour of a square of positions with this side, a power of two up to 1,024. Alpha is 255.
    Blocks(u32),
    /// The colour of one position. Alpha is 0 with no cell, and else from 1 to 255 by its energy.
    Cells,
    /// The colour of the ground beneath one position. Alpha is 8 times the number of the cell's last
    /// [`Action`](crate::Action), or of none, plus its heading.
    Ground,
    /// As `Ground`, in a scenario with bodies. Alpha is 0 with no cell. Otherwise it is 128, plus 16
    /// times the number of its shape, plus 8 if it has a parent, plus the way that it faces.
    Poses,
}

/// A rectangle of the world to draw.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Layer {
    /// In positions.
    pub columns: Range<u32>,
    /// In positions.
    pub rows: Range<u32>,
    /// What its pixels hold.
    pub detail: Detail,
}

impl Layer {
    /// The limit for one drawing. It is the full world's positions, and WebGPU's largest buffer.
    #[doc(hidden)]
    pub const MAX_PIXELS: u64 = 1 << 25;
    #[doc(hidden)]
    pub const LARGEST_BLOCK: u32 = TOP_BLOCK;

    /// It has a pixel for each block that the rectangle touches.
    pub fn new(columns: Range<u32>, rows: Range<u32>, detail: Detail) -> Self {
        Self { columns, rows, detail }
    }

    /// Positions along the side of one pixel.
    pub fn block(&self) -> u32 {
        if let Detail::Blocks(block) = self.detail { block } else { 1 }
    }
}

/// Where a layer lies in the world, and among the pixels of a [`Drawing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Placement {
    /// The position at the corner of its first pixel.
    pub corner: [u32; 2],
    /// Its width and height in pixels.
    pub size: [u32; 2],
    /// The index of its first pixel.
    pub start: usize,
    /// Pixels from one row to the next: a multiple of 64.
    pub pitch: usize,
}

/// What [`Simulation::draw`] gives.
#[derive(Debug)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Drawing {
    /// The pixels of all layers.
    pub pixels: Pixels,
    /// One for each layer.
    pub placements: Vec<Placement>,
}

/// A disc that was painted on a map. The viewer hatches these.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct PaintedDisc {
    /// The view of its map. It is none where antibiotic was taken away.
    pub map: Option<View>,
    pub centre: [u32; 2],
    pub radius: u32,
}

impl Simulation {
    /// Draws up to four layers, with 2^25 pixels in all. On a GPU nothing is read back or waited
    /// for, and the next drawing overwrites the buffer. Clades may be those of an earlier census.
    #[doc(hidden)]
    pub async fn draw(
        &mut self,
        view: View,
        highlight: &Highlight,
        layers: &[Layer],
    ) -> Result<Drawing> {
        let colouring = self.colouring(view, highlight).await?;
        let request = self.plan_drawing(colouring, layers, ROW_ALIGNMENT)?;
        let place = |(level, viewport): &(pictures::Level, Viewport)| Placement {
            corner: [viewport.left, viewport.top].map(|line| line * level.block),
            size: [viewport.width, viewport.height],
            start: viewport.start as usize,
            pitch: viewport.pitch as usize,
        };
        let placements = request.layers.iter().map(place).collect();
        Ok(Drawing { pixels: self.draw_request(&request).await?, placements })
    }

    /// What the colours of a view mean in this world. Clades have theirs in the [`LineageSummary`](crate::viewing::LineageSummary).
    #[doc(hidden)]
    pub fn legend(&self, view: View) -> Legend {
        let kind = |label: u32, name: String| (bytes(label_colour(label)), name);
        let organisms = (0..).zip(&self.scenario.organisms);
        let markers = self.scenario.markers.iter();
        let legend = view.legend(&self.parameters, &self.scenario.declarations);
        let kinds = match view {
            View::Founder => {
                organisms.map(|(nth, organism)| kind(nth, organism.name.clone())).collect()
            }
            View::Marker => markers.map(|&marker| kind(marker, marker.to_string())).collect(),
            _ => return legend,
        };
        Legend { kinds, ..legend }
    }

    /// Each disc that a command has painted on a map, in order.
    #[doc(hidden)]
    pub fn painted_discs(&self) -> impl Iterator<Item = PaintedDisc> {
        self.journal.0.iter().filter_map(|(_, entry)| {
            let Entry::Command(ResolvedCommand::Paint(paint)) = entry else { return None };
            let (centre, radius) = paint.region.disc.filter(|_| !paint.region.inverted)?;
            let map = match paint.map {
                Map::Light => Some(View::Light),
                Map::Temperature => Some(View::Temperature),
                Map::Supply => Some(View::Supply),
                Map::Antibiotic => (paint.levels[0] > 0).then_some(View::Antibiotic),
            };
            Some(PaintedDisc { map, centre, radius })
        })
    }

    /// The position of a highlighted cell, if any. It zooms in on the block that has most of them.
    #[doc(hidden)]
    pub async fn locate(&mut self, highlight: &Highlight) -> Result<Option<[u32; 2]>> {
        let colouring =
            Colouring { kind: COUNT_HIGHLIGHTED, ..self.colouring(View::Life, highlight).await? };
        let sides = [self.world.width, self.world.height];
        let (mut corner, mut side) = ([0; 2], sides[0].max(sides[1]));
        loop {
            let block = side.div_ceil(64).next_power_of_two();
            let [columns, rows] = [0, 1].map(|n| corner[n]..sides[n].min(corner[n] + side));
            let request = self.plan_drawing(
                colouring,
                &[Layer::new(columns, rows, Detail::Blocks(block))],
                1,
            )?;
            let (counts, width) =
                (self.draw_request(&request).await?.read().await?, request.layers[0].1.width);
            let found = (0..).zip(counts).filter(|&(_, cells)| cells > 0);
            let Some((nth, _)) = found.max_by_key(|&(_, cells)| cells) else { return Ok(None) };
            corner = [corner[0] + nth % width * block, corner[1] + nth / width * block];
            side = block;
            if block == 1 {
                return Ok(Some(corner));
            }
        }
    }

    /// Also updates the backend's clade colours. While the lineage thread is busy, older ones are
    /// kept, unless they are for another highlight.
    pub(crate) async fn colouring(
        &mut self,
        view: View,
        highlight: &Highlight,
    ) -> Result<Colouring> {
        let mut colouring = Colouring { winter: self.winter(), ..view.colouring(&self.parameters) };
        if let View::Declared(name) = view {
            let nth = self.scenario.declarations.view_names().position(|known| known == name);
            let unknown = || Error::input(format!("the scenario declares no view \"{name}\""));
            colouring.word = nth.ok_or_else(unknown)? as u32;
        }
        let mut highlighted_clade = None;
        match highlight {
            Highlight::Everything => {}
            &Highlight::Species(id) => {
                let Origin { born_low, born_high, site, .. } = Origin::new(id, 0, 0);
                (colouring.highlight, colouring.species_site) = (HIGHLIGHT_SPECIES, site);
                (colouring.species_born_low, colouring.species_born_high) = (born_low, born_high);
            }
            Highlight::Clade(name) => {
                (colouring.highlight, highlighted_clade) = (HIGHLIGHT_CLADE, Some(name.clone()))
            }
        }
        if !colouring.needs_clade_colours() {
            return Ok(colouring);
        }
        let same = self.cached_clade_colours.as_ref().filter(|(_, earlier)| earlier == highlight);
        let latest = self.lineage_worker.collected_at;
        let tick = match same {
            Some(&(tick, _)) if tick == latest || !self.lineage_worker.is_idle() => tick,
            _ => {
                let job = CladeColours { highlighted: highlighted_clade };
                let colours = self.lineage_worker.ask(&self.scenario, job).await;
                self.stepper.set_clade_colours(&colours).await?;
                (self.cached_clade_colours, self.cached_pyramid) =
                    (Some((latest, highlight.clone())), None);
                latest
            }
        };
        Ok(Colouring {
            coloured_at_low: tick as u32,
            coloured_at_high: (tick >> 32) as u32,
            ..colouring
        })
    }

    /// Checks the layers, and lays them out with rows padded to `alignment` pixels.
    pub(super) fn plan_drawing(
        &self,
        colouring: Colouring,
        layers: &[Layer],
        alignment: u32,
    ) -> Result<DrawRequest> {
        if layers.len() > MAX_LAYERS {
            return Err(Error::input(format!("a drawing has at most {MAX_LAYERS} layers")));
        }
        let (mut placed, mut start) = (Vec::new(), 0);
        for layer in layers {
            self.check_rectangle(&layer.columns, &layer.rows)?;
            let block = layer.block();
            let level = pictures::levels(&self.world).find(|level| level.block == block);
            let level = level.ok_or_else(|| {
                Error::input(format!(
                    "a pixel's side is a power of two up to {TOP_BLOCK}, not {block}"
                ))
            })?;
            let [across, down] = [&layer.columns, &layer.rows]
                .map(|lines| lines.start / block..lines.end.div_ceil(block));
            let size = Size::new(across.len() as u32, down.len() as u32)?;
            let (width, height) = (size.width(), size.height());
            let pitch = width.next_multiple_of(alignment);
            if u64::from(start) + u64::from(pitch) * u64::from(height) > Layer::MAX_PIXELS {
                return Err(Error::input(format!(
                    "a picture may have {} pixels, and {size} is more",
                    Layer::MAX_PIXELS
                )));
            }
            let detail = match layer.detail {
                Detail::Blocks(_) => pictures::DETAIL_BLOCKS,
                Detail::Cells => pictures::DETAIL_CELLS,
                Detail::Ground => pictures::DETAIL_GROUND,
                Detail::Poses if self.scenario.has_bodies() => pictures::DETAIL_POSES,
                Detail::Poses => return Err(Error::input("the scenario declares no [body]")),
            };
            let (left, top) = (across.start, down.start);
            placed.push((
                level,
                Viewport { left, top, width, height, start, pitch, detail, padding: 0 },
            ));
            start += pitch * height;
        }
        let uses_pyramid = layers.iter().any(|layer| layer.block() >= BASE_BLOCK);
        let builds_pyramid = uses_pyramid && self.cached_pyramid != Some(colouring);
        Ok(DrawRequest { colouring, builds_pyramid, layers: placed })
    }

    pub(super) async fn draw_request(&mut self, request: &DrawRequest) -> Result<Pixels> {
        self.fill_colour_planes(request).await?;
        self.fill_poses(request).await?;
        let pixels = self.stepper.draw(request).await?;
        self.cached_pyramid =
            if request.builds_pyramid { Some(request.colouring) } else { self.cached_pyramid };
        Ok(pixels)
    }
}

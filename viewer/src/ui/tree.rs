//! The Muller plot and the tree of clades.

use std::cmp::Reverse;
use std::sync::Arc;

use egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use gigaplate_engine::viewing::{Highlight, LineageSummary};
use gigaplate_engine::{CladeLayout, View};

use super::format::{grouped, percent};
use super::state::UiState;
use super::theme::{self, FAINT, INSET, SELECTED, TEXT};
use super::world_state::WorldState;

const ROWS: usize = 24;
const ROW_HEIGHT: f32 = 19.0;
/// The room for a clade's name and share.
const LABEL_WIDTH: f32 = 136.0;
/// A band that never reaches this share is not drawn.
const MIN_BAND_PERCENT: f64 = 0.15;
const MAX_COLUMNS: usize = 160;

#[derive(Default)]
pub struct Tree {
    /// The lineage summary that `layout` was made from.
    lineage_summary: Arc<LineageSummary>,
    ticks: Vec<u64>,
    layout: CladeLayout,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, world: &WorldState, state: &mut UiState) {
        if !Arc::ptr_eq(&self.lineage_summary, &world.lineage_summary) {
            let samples = &world.lineage_summary.samples;
            let spacing = samples.len().div_ceil(MAX_COLUMNS).max(1);
            let mut kept: Vec<_> =
                samples.iter().step_by(spacing).chain(samples.last()).cloned().collect();
            kept.dedup_by_key(|sample| sample.tick);
            *self = Self {
                lineage_summary: Arc::clone(&world.lineage_summary),
                ticks: kept.iter().map(|sample| sample.tick).collect(),
                layout: CladeLayout::of(&world.lineage_summary.clades, &kept),
            };
        }
        theme::heading(ui, "Who descends from whom");
        ui.weak("Each band is a clade's share of all cells, and opens inside the clade that it arose from.");
        self.muller_plot(ui, state);
        if state.view != View::Clade && ui.button("Colour the map by clade").clicked() {
            state.view = View::Clade;
        }
        theme::heading(ui, "The leading clades");
        ui.weak("Click one to highlight it, and twice to go there.");
        self.clade_tree(ui, state);
    }

    fn x_of(&self, tick: u64, within: Rect) -> f32 {
        egui::lerp(
            within.x_range(),
            tick as f32 / self.ticks.last().map_or(1, |&last| last.max(1)) as f32,
        )
    }

    fn highlight(&self, clade: usize) -> Highlight {
        Highlight::Clade(self.lineage_summary.clades[clade].name.clone())
    }

    fn muller_plot(&self, ui: &mut Ui, state: &mut UiState) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 230.0), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Muller plot"));
        let (bands, clades) = (&self.layout.bands, &self.lineage_summary.clades);
        let y_of = |share: f64| rect.bottom() - rect.height() * share as f32 / 100.0;
        ui.painter().rect_filled(rect, 0, INSET);
        let mut highlighted = vec![!matches!(state.highlight, Highlight::Clade(_)); clades.len()];
        for &clade in &self.layout.order {
            highlighted[clade] |= state.highlight == self.highlight(clade)
                || clades[clade].parent.is_some_and(|parent| highlighted[parent]);
            if bands.iter().all(|bands| bands[clade].whole < MIN_BAND_PERCENT) {
                continue;
            }
            let colour = theme::colour(clades[clade].colour);
            let colour =
                if highlighted[clade] { colour } else { colour.lerp_to_gamma(INSET, 0.75) };
            let mut strip = Mesh::default();
            let first = bands.iter().position(|bands| bands[clade].whole > 0.0).unwrap_or(0);
            for (&tick, bands) in self.ticks.iter().zip(bands).skip(first.saturating_sub(1)) {
                let band = bands[clade];
                theme::extend_strip(
                    &mut strip,
                    self.x_of(tick, rect),
                    [band.low, band.low + band.whole].map(y_of),
                    colour,
                );
            }
            ui.painter().add(strip);
        }
        ui.horizontal(|ui| {
            ui.weak("tick 0");
            let last = grouped(self.ticks.last().copied().unwrap_or(0));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.weak(last));
        });

        let Some(pointer) = response.hover_pos() else { return };
        let Some(bands) =
            bands.get(self.ticks.partition_point(|&tick| self.x_of(tick, rect) < pointer.x))
        else {
            return;
        };
        let is_under_pointer = |clade: &&usize| {
            (y_of(bands[**clade].low + bands[**clade].whole)..y_of(bands[**clade].low))
                .contains(&pointer.y)
        };
        if let Some(&clade) = self.layout.order.iter().rfind(is_under_pointer) {
            self.handle_click(
                &response.on_hover_text_at_pointer(&clades[clade].name),
                clade,
                state,
            );
        }
    }

    fn handle_click(&self, response: &egui::Response, clade: usize, state: &mut UiState) {
        if response.clicked() && state.double_click.is_double {
            state.highlight_and_locate(self.highlight(clade));
        } else if response.clicked() {
            state.toggle_highlight(self.highlight(clade));
        }
    }

    /// The clades with the most living cells, counting their descendants', so every parent is
    /// included.
    fn rows(&self) -> Vec<usize> {
        let Some(now) = self.layout.bands.last() else { return Vec::new() };
        let mut ranked = self.layout.order.clone();
        ranked.sort_by_key(|&clade| Reverse((now[clade].whole * 1e6) as u64));
        ranked.truncate(ROWS);
        self.layout.order.iter().copied().filter(|clade| ranked.contains(clade)).collect()
    }

    fn clade_tree(&self, ui: &mut Ui, state: &mut UiState) {
        let (rows, clades) = (self.rows(), &self.lineage_summary.clades);
        let population = self.lineage_summary.samples.last().map_or(0, |last| last.population);
        let mut heights = vec![None; clades.len()];
        ui.spacing_mut().item_spacing.y = 0.0;
        for clade in rows {
            let (node, colour) = (&clades[clade], theme::colour(clades[clade].colour));
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, &node.name));
            let (lines, y) = (
                rect.with_max_x(rect.right() - LABEL_WIDTH).shrink2(vec2(4.0, 0.0)),
                rect.center().y,
            );
            let painter = ui.painter();
            if response.hovered() || state.highlight == self.highlight(clade) {
                painter.rect_filled(rect, 3, SELECTED.gamma_multiply(0.6));
            }
            let start = self.x_of(node.born, lines);
            heights[clade] = Some(y);
            if let Some(parent) = node.parent.and_then(|parent| heights[parent]) {
                painter.vline(start, parent..=y, Stroke::new(1.0, Color32::from_gray(90)));
            }
            let (mut strip, mut end) = (Mesh::default(), start);
            theme::extend_strip(&mut strip, start, [y - 0.5, y + 0.5], colour);
            for (&tick, bands) in self
                .ticks
                .iter()
                .zip(&self.layout.bands)
                .filter(|(_, bands)| bands[clade].whole > 0.0)
            {
                let half = 0.5 + 0.85 * bands[clade].own.sqrt() as f32;
                end = self.x_of(tick, lines).max(end);
                theme::extend_strip(&mut strip, end, [y - half, y + half], colour);
            }
            painter.add(strip);
            let font = FontId::proportional(12.0);
            let text_colour = if node.population > 0 { TEXT } else { FAINT };
            painter.text(
                pos2(lines.right() + 8.0, y),
                Align2::LEFT_CENTER,
                &node.name,
                font.clone(),
                text_colour,
            );
            painter.text(
                rect.right_center(),
                Align2::RIGHT_CENTER,
                percent(node.population, population),
                font,
                FAINT,
            );
            self.handle_click(&response, clade, state);
        }
    }
}

//! What the colours and the shapes on the map mean.

use egui::{Align2, Context, FontId, Mesh, Sense, TextureHandle, Ui, pos2, vec2};
use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{Action, View};

use super::format::grouped;
use super::paint_overlay::TINTS;
use super::state::UiState;
use super::theme::{self, FAINT};
use super::world_state::WorldState;
use crate::render::camera::CellStyle;
use crate::render::layers::ZoomBlend;
use crate::render::sprites;

const WIDTH: f32 = 290.0;
const MAX_KINDS: usize = 9;
/// On a shorter canvas the legend starts collapsed.
const MIN_HEIGHT_TO_EXPAND: f32 = 500.0;

#[derive(Default)]
pub struct Legend {
    icons: Vec<TextureHandle>,
    /// None until the user expands or collapses it.
    is_expanded: Option<bool>,
}

impl Legend {
    pub fn show(&mut self, ctx: &Context, world: &WorldState, state: &mut UiState) {
        theme::floating_card(ctx, "legend", (state.camera.canvas, Align2::LEFT_BOTTOM), |ui| {
            ui.set_width(WIDTH);
            let view = world.picture_spec.as_ref().map_or(state.view, |spec| spec.view);
            let is_expanded =
                self.is_expanded.unwrap_or(state.camera.canvas.height() >= MIN_HEIGHT_TO_EXPAND);
            ui.horizontal_wrapped(|ui| {
                ui.weak(world.view_meaning(view));
                if ui.link(if is_expanded { "Less" } else { "More" }).clicked() {
                    self.is_expanded = Some(!is_expanded);
                }
            });
            if !world.legend.scale.is_empty() {
                scale(ui, &world.legend);
            }
            ui.spacing_mut().interact_size.y = 12.0;
            kinds(ui, world, view);
            if is_expanded {
                terrain(ui, world, view);
            }
            let has_sprites = state.camera.cell_style == CellStyle::Sprites;
            if is_expanded && has_sprites && ZoomBlend::of(&state.camera, 1.0).organisms > 0.5 {
                self.shapes(ui);
            }
            let highlighted = match &state.highlight {
                Highlight::Species(id) if id.born() > world.status.tick => {
                    format!("species {id}, which arises at tick {}", grouped(id.born()))
                }
                Highlight::Species(id) => format!("species {id}"),
                Highlight::Clade(name) => format!("{name} and its descendants"),
                _ => return,
            };
            ui.separator();
            ui.horizontal_wrapped(|ui| {
                ui.label(format!("Only {highlighted}"));
                if ui.small_button("Show all").clicked() {
                    state.highlight = Highlight::Everything;
                }
            });
        });
    }

    fn shapes(&mut self, ui: &mut Ui) {
        if self.icons.is_empty() {
            let load =
                |kind| ui.ctx().load_texture("a shape", sprites::icon(kind), Default::default());
            self.icons = sprites::kinds().map(load).collect();
        }
        ui.separator();
        ui.weak("Shape is the last action, and size the energy.");
        egui::Grid::new("shapes").spacing([6.0, 2.0]).show(ui, |ui| {
            for (index, (kind, icon)) in sprites::kinds().zip(&self.icons).enumerate() {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 3.0;
                    ui.image((icon.id(), vec2(20.0, 20.0)));
                    ui.label(kind.map_or("none", Action::name));
                });
                if index % 4 == 3 {
                    ui.end_row();
                }
            }
        });
    }
}

fn scale(ui: &mut Ui, legend: &gigaplate_engine::viewing::Legend) {
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 26.0), Sense::hover());
    let x_of =
        |index: usize, count: usize| egui::lerp(rect.x_range(), index as f32 / (count - 1) as f32);
    let mut strip = Mesh::default();
    for (index, &colour) in legend.scale.iter().enumerate() {
        let x = x_of(index, legend.scale.len());
        theme::extend_strip(&mut strip, x, [rect.top(), rect.top() + 10.0], theme::colour(colour));
    }
    ui.painter().add(strip);
    for (index, mark) in legend.marks.iter().enumerate() {
        let anchor = match index {
            0 => Align2::LEFT_BOTTOM,
            _ if index + 1 == legend.marks.len() => Align2::RIGHT_BOTTOM,
            _ => Align2::CENTER_BOTTOM,
        };
        let place = pos2(x_of(index, legend.marks.len()), rect.bottom());
        ui.painter().text(place, anchor, mark, FontId::proportional(11.0), FAINT);
    }
}

fn kinds(ui: &mut Ui, world: &WorldState, view: View) {
    let mut kinds = world.legend.kinds.clone();
    if view == View::Clade {
        let mut clades: Vec<_> =
            world.lineage_summary.clades.iter().filter(|clade| clade.population > 0).collect();
        clades.sort_by_key(|clade| std::cmp::Reverse(clade.population));
        kinds = clades.into_iter().map(|clade| (clade.colour, clade.name.clone())).collect();
    }
    if kinds.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (index, (colour, name)) in kinds.iter().take(MAX_KINDS).enumerate() {
            let shades =
                world.legend.shades.get(index).map_or(std::slice::from_ref(colour), Vec::as_slice);
            theme::named_swatch(
                ui,
                &shades.iter().copied().map(theme::colour).collect::<Vec<_>>(),
                name,
            );
        }
        if kinds.len() > MAX_KINDS {
            ui.weak(format!("and {} more", kinds.len() - MAX_KINDS));
        }
    });
}

fn terrain(ui: &mut Ui, world: &WorldState, view: View) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        for (colour, name) in &world.legend.terrain {
            theme::named_swatch(ui, &[theme::colour(*colour)], name);
        }
        for (map, tint) in TINTS {
            if view == View::Life && world.painted.iter().any(|disc| disc.map == Some(map)) {
                theme::named_swatch(ui, &[tint], &format!("painted {}", map.name()));
            }
        }
    });
}

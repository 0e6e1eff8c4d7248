//! What the colours and the shapes on the map mean.

use egui::{Align2, Context, FontId, Mesh, Sense, TextureHandle, Ui, pos2, vec2};
use gigaplate_engine::{Action, Highlight, View};

use super::marks::TINTS;
use super::theme::{self, FAINT};
use super::words::grouped;
use super::{Desk, Known};
use crate::render::layers::Scale;
use crate::render::sprites;

const WIDTH: f32 = 290.0;
const MOST_KINDS: usize = 9;
/// Over a lower map it starts folded.
const ROOMY: f32 = 500.0;

#[derive(Default)]
pub struct Legend {
    portraits: Vec<TextureHandle>,
    /// Unset until the user folds or unfolds it.
    is_whole: Option<bool>,
}

impl Legend {
    pub fn show(&mut self, ctx: &Context, known: &Known, desk: &mut Desk) {
        theme::floating(ctx, "legend", (desk.camera.canvas, Align2::LEFT_BOTTOM), |ui| {
            ui.set_width(WIDTH);
            let view = known.sight.as_ref().map_or(desk.view, |sight| sight.view);
            let is_whole = self.is_whole.unwrap_or(desk.camera.canvas.height() >= ROOMY);
            ui.horizontal_wrapped(|ui| {
                ui.weak(view.meaning());
                if ui.link(if is_whole { "Less" } else { "More" }).clicked() {
                    self.is_whole = Some(!is_whole);
                }
            });
            if !known.legend.scale.is_empty() {
                scale(ui, &known.legend);
            }
            ui.spacing_mut().interact_size.y = 12.0;
            kinds(ui, known, view);
            if is_whole {
                terrain(ui, known, view);
            }
            if is_whole && Scale::of(desk.camera.zoom, 1.0).organisms > 0.5 {
                self.shapes(ui);
            }
            let lit = match &desk.highlight {
                Highlight::Species(id) if id.born() > known.status.tick => {
                    format!("species {id}, which arises at tick {}", grouped(id.born()))
                }
                Highlight::Species(id) => format!("species {id}"),
                Highlight::Clade(name) => format!("{name} and its descendants"),
                _ => return,
            };
            ui.separator();
            ui.horizontal_wrapped(|ui| {
                ui.label(format!("Only {lit}"));
                if ui.small_button("Show all").clicked() {
                    desk.highlight = Highlight::Everything;
                }
            });
        });
    }

    fn shapes(&mut self, ui: &mut Ui) {
        if self.portraits.is_empty() {
            let load = |kind| {
                ui.ctx().load_texture("a shape", sprites::portrait(kind), Default::default())
            };
            self.portraits = sprites::kinds().map(load).collect();
        }
        ui.separator();
        ui.weak("Shape is the last action, and size the energy.");
        egui::Grid::new("shapes").spacing([6.0, 2.0]).show(ui, |ui| {
            for (nth, (kind, portrait)) in sprites::kinds().zip(&self.portraits).enumerate() {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 3.0;
                    ui.image((portrait.id(), vec2(20.0, 20.0)));
                    ui.label(kind.map_or("none", Action::name));
                });
                if nth % 4 == 3 {
                    ui.end_row();
                }
            }
        });
    }
}

fn scale(ui: &mut Ui, legend: &gigaplate_engine::Legend) {
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 26.0), Sense::hover());
    let x_of =
        |nth: usize, count: usize| egui::lerp(rect.x_range(), nth as f32 / (count - 1) as f32);
    let mut strip = Mesh::default();
    for (nth, &colour) in legend.scale.iter().enumerate() {
        let x = x_of(nth, legend.scale.len());
        theme::extend_strip(&mut strip, x, [rect.top(), rect.top() + 10.0], theme::colour(colour));
    }
    ui.painter().add(strip);
    for (nth, mark) in legend.marks.iter().enumerate() {
        let anchor = match nth {
            0 => Align2::LEFT_BOTTOM,
            _ if nth + 1 == legend.marks.len() => Align2::RIGHT_BOTTOM,
            _ => Align2::CENTER_BOTTOM,
        };
        let place = pos2(x_of(nth, legend.marks.len()), rect.bottom());
        ui.painter().text(place, anchor, mark, FontId::proportional(11.0), FAINT);
    }
}

fn kinds(ui: &mut Ui, known: &Known, view: View) {
    let mut kinds = known.legend.kinds.clone();
    if view == View::Clade {
        let mut clades: Vec<_> =
            known.outline.clades.iter().filter(|clade| clade.population > 0).collect();
        clades.sort_by_key(|clade| std::cmp::Reverse(clade.population));
        kinds = clades.into_iter().map(|clade| (clade.colour, clade.name.clone())).collect();
    }
    if kinds.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (nth, (colour, name)) in kinds.iter().take(MOST_KINDS).enumerate() {
            let shades =
                known.legend.shades.get(nth).map_or(std::slice::from_ref(colour), Vec::as_slice);
            theme::named_swatch(
                ui,
                &shades.iter().copied().map(theme::colour).collect::<Vec<_>>(),
                name,
            );
        }
        if kinds.len() > MOST_KINDS {
            ui.weak(format!("and {} more", kinds.len() - MOST_KINDS));
        }
    });
}

fn terrain(ui: &mut Ui, known: &Known, view: View) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        for (colour, name) in &known.legend.terrain {
            theme::named_swatch(ui, &[theme::colour(*colour)], name);
        }
        for (map, tint) in TINTS {
            if view == View::Life && known.painted.iter().any(|disc| disc.map == Some(map)) {
                theme::named_swatch(ui, &[tint], &format!("painted {}", map.name()));
            }
        }
    });
}

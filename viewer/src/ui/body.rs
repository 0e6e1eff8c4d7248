//! The selected body: its outline on the map, and its genes and their picture in the inspector.

use egui::{
    Color32, ColorImage, Frame, Image, Painter, Pos2, RichText, Shape, Stroke, Ui, Vec2, vec2,
};
use gigaplate_engine::{Body, BodyCell, Inspection, Portrait};

use super::format::grouped;
use super::state::UiState;
use super::theme::{self, INSET};
use super::world_state::WorldState;
use crate::render::camera::{Camera, centre_of};
use crate::world::messages::Request;

/// In points.
const LARGEST_PORTRAIT: f32 = 300.0;
/// Between a body's cells and its outline, in positions.
const OUTLINE_GAP: f32 = 1.3;
/// From this zoom on, in points per position, a body's links are traced too.
const TRACING_ZOOM: f32 = 3.0;

fn cells(count: usize) -> String {
    if count == 1 { "1 cell".into() } else { format!("{} cells", grouped(count as u64)) }
}

/// What a scenario's `[body]` and `[[genes]]` say of an inspected cell.
pub fn show(ui: &mut Ui, world: &WorldState, state: &mut UiState, inspection: &Inspection) {
    if let Some(body @ Body { root: [x, y], .. }) = &inspection.body {
        theme::heading(ui, "Body");
        let (size, energy) = (cells(body.cells.len()), grouped(body.energy));
        ui.label(format!("{size} with {energy} energy, rooted at {x}, {y}"));
        match world.portrait.as_ref().filter(|(portrait, _)| portrait.genes == body.genes) {
            Some((portrait, texture)) => {
                let texture = texture.get_or_init(|| {
                    let image = ColorImage::from_rgb([Portrait::SIDE as usize; 2], &portrait.rgb);
                    ui.ctx().load_texture("a portrait", image, Default::default())
                });
                let side = Vec2::splat(ui.available_width().min(LARGEST_PORTRAIT));
                ui.add(Image::new((texture.id(), side)).corner_radius(5).alt_text("What it grows"));
                let (size, positions) = (cells(portrait.cells), portrait.positions);
                ui.weak(match portrait.is_grown_alone {
                    true => format!("Alone in this climate, it grows to {size}."),
                    false => format!("When you clicked it, it had {size}."),
                })
                .on_hover_text(format!("The picture is {positions} positions wide."));
            }
            None if ui.button("Draw what it grows").clicked() => {
                state.send(Request::Inspect(inspection.at));
            }
            None => {}
        }
    }
    let genes = inspection.body.as_ref().map_or(&inspection.genes, |body| &body.genes);
    if !genes.is_empty() {
        theme::heading(ui, "Genes");
        Frame::new().fill(INSET).corner_radius(5).inner_margin(7).show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            genes.iter().for_each(|line| drop(ui.label(RichText::new(line).size(12.0))));
        });
    }
    if inspection.body.is_some() || !genes.is_empty() {
        theme::heading(ui, "This cell");
    }
}

/// The corners of the smallest convex shape around some points, by Andrew's monotone chain.
fn convex_hull(mut points: Vec<Pos2>) -> Vec<Pos2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let mut half: Vec<Pos2> = Vec::new();
        for &point in &points {
            while let [.., before, last] = half[..]
                && (last - before).rot90().dot(point - last) <= 1e-3
            {
                half.pop();
            }
            half.push(point);
        }
        hull.extend(&half[..half.len().saturating_sub(1)]);
        points.reverse();
    }
    hull
}

/// Draws a line round a body, and traces its links. `at` is one of its cells, which tells on which
/// side of an edge of the world to draw it.
pub fn outline(painter: &Painter, camera: &Camera, body: &Body, at: [u32; 2]) {
    let (root, sides) = (centre_of(body.root), camera.bounds().size());
    let root = root + ((centre_of(at) - root) / sides).round() * sides;
    let place = |&BodyCell { offset: [x, y], .. }: &BodyCell| root + vec2(x as f32, y as f32);
    let mut corners = convex_hull(body.cells.iter().map(place).collect());
    corners.push(root);
    let gap = OUTLINE_GAP.max(4.0 / camera.zoom);
    let around = |corner: Pos2| {
        (0..24)
            .map(move |nth| corner + gap * Vec2::angled(nth as f32 * std::f32::consts::TAU / 24.0))
    };
    let line = convex_hull(corners.into_iter().flat_map(around).collect());
    let line: Vec<_> = line.into_iter().map(|point| camera.to_screen(point)).collect();
    painter.add(Shape::closed_line(line.clone(), Stroke::new(3.5, Color32::from_black_alpha(150))));
    painter.add(Shape::closed_line(line, Stroke::new(1.5, Color32::WHITE)));
    let trace = Stroke::new((0.08 * camera.zoom).clamp(0.6, 2.0), Color32::from_white_alpha(200));
    for cell in body.cells.iter().filter(|_| camera.zoom >= TRACING_ZOOM) {
        if let Some(parent) = cell.parent {
            painter.line_segment(
                [cell, &body.cells[parent]].map(|it| camera.to_screen(place(it))),
                trace,
            );
        }
    }
}

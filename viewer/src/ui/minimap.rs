//! The whole world in a corner, with the part that is in view.

use egui::{Align2, Color32, Context, Rect, Sense, Stroke, StrokeKind, Vec2, WidgetInfo, vec2};

use super::state::UiState;
use super::theme;
use super::world_state::WorldState;
use crate::render::camera::Camera;
use crate::render::map::{MapRenderer, Pane};

const MAX_SIZE: Vec2 = vec2(208.0, 130.0);
/// On a narrower canvas the minimap would overlap the legend.
const MIN_CANVAS_WIDTH: f32 = 560.0;

pub fn show(
    ctx: &Context,
    world: &WorldState,
    state: &mut UiState,
    renderer: Option<&mut MapRenderer>,
) {
    let (visible, bounds, canvas) =
        (state.camera.in_view(), state.camera.bounds(), state.camera.canvas);
    let is_useful = visible.area() < 0.9 * bounds.area() && canvas.width() >= MIN_CANVAS_WIDTH;
    let Some(info) = world.info.as_ref().filter(|_| is_useful) else { return };
    theme::floating_card(ctx, "minimap", (canvas, Align2::RIGHT_BOTTOM), |ui| {
        let size = bounds.size() * (MAX_SIZE / bounds.size()).min_elem();
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Minimap"));
        let mut whole = Camera::new(info.scenario.size());
        whole.advance(rect, 0.0);
        if let Some(renderer) = renderer {
            ui.painter().add(renderer.paint(Pane::Minimap, &whole, ui.pixels_per_point()));
        }
        let frame = Rect::from_center_size(
            whole.to_screen(visible.center()),
            (visible.size() * whole.zoom).max(Vec2::splat(5.0)),
        );
        ui.painter().rect_stroke(
            frame,
            0,
            Stroke::new(3.0, Color32::from_black_alpha(160)),
            StrokeKind::Middle,
        );
        ui.painter().rect_stroke(frame, 0, Stroke::new(1.5, Color32::WHITE), StrokeKind::Middle);
        if let Some(pointer) = response.interact_pointer_pos() {
            state.camera.look_at(whole.to_world(pointer));
        }
    });
}

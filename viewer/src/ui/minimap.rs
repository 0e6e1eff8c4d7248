//! The whole world in a corner, with the part that is in view.

use egui::{Align2, Color32, Context, Rect, Sense, Stroke, StrokeKind, Vec2, WidgetInfo, vec2};

use super::{Desk, Known, theme};
use crate::camera::Camera;
use crate::render::{Painter, Pane};

const ROOM: Vec2 = vec2(208.0, 130.0);
/// On a narrower canvas it would meet the legend.
const LEAST_WIDTH: f32 = 560.0;

pub fn show(ctx: &Context, known: &Known, desk: &mut Desk, painter: Option<&mut Painter>) {
    let (seen, world, canvas) = (desk.camera.in_view(), desk.camera.world(), desk.camera.canvas);
    let worthwhile = seen.area() < 0.9 * world.area() && canvas.width() >= LEAST_WIDTH;
    let Some(about) = known.about.as_ref().filter(|_| worthwhile) else { return };
    theme::floating(ctx, "minimap", (canvas, Align2::RIGHT_BOTTOM), |ui| {
        let size = world.size() * (ROOM / world.size()).min_elem();
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Minimap"));
        let mut whole = Camera::over(about.scenario.size());
        whole.advance(rect, 0.0);
        if let Some(painter) = painter {
            ui.painter().add(painter.paint(Pane::Minimap, &whole, ui.pixels_per_point()));
        }
        let frame = Rect::from_center_size(
            whole.to_screen(seen.center()),
            (seen.size() * whole.zoom).max(Vec2::splat(5.0)),
        );
        ui.painter().rect_stroke(
            frame,
            0,
            Stroke::new(3.0, Color32::from_black_alpha(160)),
            StrokeKind::Middle,
        );
        ui.painter().rect_stroke(frame, 0, Stroke::new(1.5, Color32::WHITE), StrokeKind::Middle);
        if let Some(pointer) = response.interact_pointer_pos() {
            desk.camera.look_at(whole.to_world(pointer));
        }
    });
}

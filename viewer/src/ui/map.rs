//! The canvas: the world, and what the pointer does on it.

use egui::{
    Align2, Color32, FontId, PointerButton, Rect, Response, Sense, Stroke, Ui, Vec2, WidgetInfo,
};
use gigaplate_engine::View;

use super::brush::Tool;
use super::marks::Marks;
use super::theme::{BEYOND, EDGE, FAINT};
use super::trail::Trail;
use super::{Desk, Known, Tab};
use crate::camera::middle_of;
use crate::render::{Painter, Pane};
use crate::world::Order;

/// Doublings of the zoom for each point that is scrolled.
const SCROLLING: f32 = 1.0 / 130.0;
/// Points to a position, after a double click.
const CLOSE_UP: f32 = 28.0;

#[derive(Default)]
pub struct Map {
    trail: Trail,
    marks: Marks,
}

impl Map {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        known: &Known,
        desk: &mut Desk,
        painter: Option<&mut Painter>,
    ) {
        let (canvas, response) =
            ui.allocate_exact_size(ui.available_size().max(Vec2::ZERO), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "The world"));
        if desk.camera.advance(canvas, ui.input(|input| input.stable_dt).min(0.1)) {
            ui.ctx().request_repaint();
        }
        let ink = ui.painter_at(canvas);
        if known.about.is_none() {
            ink.rect_filled(canvas, 0, BEYOND);
            let words = known
                .busy
                .as_ref()
                .map_or("Choose World, then New or Open.".into(), |busy| format!("{busy}…"));
            ink.text(
                canvas.center(),
                Align2::CENTER_CENTER,
                words,
                FontId::proportional(18.0),
                FAINT,
            );
            return;
        }
        navigate(ui, &response, desk);
        if desk.brush.tool == Tool::Look {
            self.trail = Trail::Lifted;
            inspect(&response, desk);
        } else {
            self.trail.follow(ui, &response, desk);
        }

        let camera = &desk.camera;
        for margin in around(camera.on_screen(), canvas) {
            ink.rect_filled(margin, 0, BEYOND);
        }
        ink.rect_stroke(camera.on_screen(), 0, Stroke::new(1.0, EDGE), egui::StrokeKind::Outside);
        if let Some(painter) = painter {
            ink.add(painter.paint(Pane::Map, camera, ui.pixels_per_point()));
        }
        if let Some(about) = known.about.as_ref().filter(|_| desk.view == View::Life) {
            let world = camera.world();
            let place =
                Rect::from_min_max(camera.to_screen(world.min), camera.to_screen(world.max));
            self.marks.show(&ink, place, about.scenario.size(), &known.painted);
        }
        let ring = |centre, radius| {
            ink.circle_stroke(centre, radius, Stroke::new(3.5, Color32::from_black_alpha(150)));
            ink.circle_stroke(centre, radius, Stroke::new(1.5, Color32::WHITE));
        };
        if let Some(inspection) = known.inspection.as_ref().filter(|_| desk.tab == Tab::Cell) {
            ring(camera.to_screen(middle_of(inspection.at)), (0.66 * camera.zoom).max(6.0));
        }
        if let Some(pointer) = response.hover_pos().filter(|_| desk.brush.tool != Tool::Look) {
            ring(pointer, ((desk.brush.radius as f32 + 0.5) * camera.zoom).max(3.0));
        }
    }
}

fn inspect(response: &Response, desk: &mut Desk) {
    match response.interact_pointer_pos().and_then(|pointer| desk.camera.position_at(pointer)) {
        Some(at) if response.clicked() && desk.clicks.is_double => {
            desk.camera.fly_to(middle_of(at), desk.camera.zoom.max(CLOSE_UP));
        }
        Some(at) if response.clicked() => {
            desk.order(Order::Inspect(at));
            desk.turn_to(Tab::Cell);
        }
        _ => {}
    }
}

fn navigate(ui: &Ui, response: &Response, desk: &mut Desk) {
    let before = desk.camera;
    let (touch, pinch, scroll) =
        ui.input(|input| (input.multi_touch(), input.zoom_delta(), input.smooth_scroll_delta()));
    let paints = desk.brush.tool != Tool::Look && response.dragged_by(PointerButton::Primary);
    match touch.filter(|touch| response.rect.contains(touch.start_pos)) {
        Some(touch) => {
            desk.camera.drag(touch.translation_delta);
            desk.camera.zoom_at(touch.center_pos, touch.zoom_delta);
        }
        None if response.dragged() && !paints => desk.camera.drag(response.drag_delta()),
        None => {}
    }
    let factor = pinch * (scroll.y * SCROLLING).exp2();
    if let Some(pointer) = response.hover_pos().filter(|_| touch.is_none() && factor != 1.0) {
        desk.camera.zoom_at(pointer, factor);
    }
    desk.hinting &= desk.camera == before;
}

/// What the world leaves of the canvas.
fn around(world: Rect, canvas: Rect) -> impl Iterator<Item = Rect> {
    let world = if world.is_positive() { world } else { Rect::from_pos(canvas.min) };
    let beside = canvas.with_min_y(world.top()).with_max_y(world.bottom());
    let margins = [
        canvas.with_max_y(world.top()),
        canvas.with_min_y(world.bottom()),
        beside.with_max_x(world.left()),
        beside.with_min_x(world.right()),
    ];
    margins.into_iter().filter(Rect::is_positive)
}

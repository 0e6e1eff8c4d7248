//! The canvas: the world, and what the pointer does on it.

use egui::{
    Align2, Color32, FontId, PointerButton, Rect, Response, Sense, Stroke, Ui, Vec2, WidgetInfo,
};
use gigaplate_engine::View;

use super::body;
use super::brush::Tool;
use super::paint_overlay::PaintOverlay;
use super::state::{Tab, UiState};
use super::stroke::BrushStroke;
use super::theme::{BACKGROUND, BORDER, FAINT};
use super::world_state::WorldState;
use crate::render::camera::centre_of;
use crate::render::map::{MapRenderer, Pane};
use crate::world::messages::Request;

/// Doublings of the zoom for each point that is scrolled.
const ZOOM_PER_SCROLL: f32 = 1.0 / 130.0;
/// In points per position.
const DOUBLE_CLICK_ZOOM: f32 = 28.0;
/// A body is outlined for so many ticks after it was inspected, since it grows and dies.
const OUTLINE_TICKS: u64 = 50;

#[derive(Default)]
pub struct Map {
    stroke: BrushStroke,
    paint_overlay: PaintOverlay,
}

impl Map {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &WorldState,
        state: &mut UiState,
        renderer: Option<&mut MapRenderer>,
    ) {
        let (canvas, response) =
            ui.allocate_exact_size(ui.available_size().max(Vec2::ZERO), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "The world"));
        if state.camera.advance(canvas, ui.input(|input| input.stable_dt).min(0.1)) {
            ui.ctx().request_repaint();
        }
        let painter = ui.painter_at(canvas);
        if world.info.is_none() {
            painter.rect_filled(canvas, 0, BACKGROUND);
            let text = world
                .busy
                .as_ref()
                .map_or("Choose World, then New or Open.".into(), |busy| format!("{busy}…"));
            painter.text(
                canvas.center(),
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(18.0),
                FAINT,
            );
            return;
        }
        navigate(ui, &response, state);
        if state.brush.tool == Tool::Look {
            self.stroke = BrushStroke::Idle;
            inspect(&response, state);
        } else {
            self.stroke.update(ui, &response, state);
        }

        let camera = &state.camera;
        for margin in margins_around(camera.on_screen(), canvas) {
            painter.rect_filled(margin, 0, BACKGROUND);
        }
        painter.rect_stroke(
            camera.on_screen(),
            0,
            Stroke::new(1.0, BORDER),
            egui::StrokeKind::Outside,
        );
        if let Some(renderer) = renderer {
            painter.add(renderer.paint(Pane::Map, camera, ui.pixels_per_point()));
        }
        if let Some(info) = world.info.as_ref().filter(|_| state.view == View::Life) {
            let bounds = camera.bounds();
            let place =
                Rect::from_min_max(camera.to_screen(bounds.min), camera.to_screen(bounds.max));
            self.paint_overlay.show(&painter, place, info.scenario.size(), &world.painted);
        }
        let ring = |centre, radius| {
            painter.circle_stroke(centre, radius, Stroke::new(3.5, Color32::from_black_alpha(150)));
            painter.circle_stroke(centre, radius, Stroke::new(1.5, Color32::WHITE));
        };
        if let Some(inspection) = world.inspection.as_ref().filter(|_| state.tab == Tab::Cell) {
            let is_recent = world.status.tick.abs_diff(inspection.tick) <= OUTLINE_TICKS;
            if let Some(body) = inspection.body.as_ref().filter(|_| is_recent) {
                body::outline(&painter, camera, body, inspection.at);
            }
            ring(camera.to_screen(centre_of(inspection.at)), (0.66 * camera.zoom).max(6.0));
        }
        if let Some(pointer) = response.hover_pos().filter(|_| state.brush.tool != Tool::Look) {
            ring(pointer, ((state.brush.radius as f32 + 0.5) * camera.zoom).max(3.0));
        }
    }
}

fn inspect(response: &Response, state: &mut UiState) {
    match response.interact_pointer_pos().and_then(|pointer| state.camera.position_at(pointer)) {
        Some(at) if response.clicked() && state.double_click.is_double => {
            state.camera.fly_to(centre_of(at), state.camera.zoom.max(DOUBLE_CLICK_ZOOM));
        }
        Some(at) if response.clicked() => {
            state.send(Request::Inspect(at));
            state.open_tab(Tab::Cell);
        }
        _ => {}
    }
}

fn navigate(ui: &Ui, response: &Response, state: &mut UiState) {
    let before = state.camera;
    let (touch, pinch, scroll) =
        ui.input(|input| (input.multi_touch(), input.zoom_delta(), input.smooth_scroll_delta()));
    let paints = state.brush.tool != Tool::Look && response.dragged_by(PointerButton::Primary);
    match touch.filter(|touch| response.rect.contains(touch.start_pos)) {
        Some(touch) => {
            state.camera.drag(touch.translation_delta);
            state.camera.zoom_at(touch.center_pos, touch.zoom_delta);
        }
        None if response.dragged() && !paints => state.camera.drag(response.drag_delta()),
        None => {}
    }
    let factor = pinch * (scroll.y * ZOOM_PER_SCROLL).exp2();
    if let Some(pointer) = response.hover_pos().filter(|_| touch.is_none() && factor != 1.0) {
        state.camera.zoom_at(pointer, factor);
    }
    state.show_hint &= state.camera == before;
}

/// The parts of the canvas that the world does not cover.
fn margins_around(bounds: Rect, canvas: Rect) -> impl Iterator<Item = Rect> {
    let bounds = if bounds.is_positive() { bounds } else { Rect::from_pos(canvas.min) };
    let beside = canvas.with_min_y(bounds.top()).with_max_y(bounds.bottom());
    let margins = [
        canvas.with_max_y(bounds.top()),
        canvas.with_min_y(bounds.bottom()),
        beside.with_max_x(bounds.left()),
        beside.with_min_x(bounds.right()),
    ];
    margins.into_iter().filter(Rect::is_positive)
}

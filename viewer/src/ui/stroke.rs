//! Turns a stroke of the pointer into evenly spaced dabs of the brush.
//!
//! It tracks the button's events itself, since egui reports no drag for a stroke that ends within
//! one frame.

use egui::{Event, PointerButton, Pos2, Response, Ui};

use super::state::UiState;

/// In points. The first finger of a pinch moves less than this before the second touches.
const PINCH_TOLERANCE: f32 = 6.0;

#[derive(Clone, Copy, Default)]
pub enum BrushStroke {
    #[default]
    Idle,
    /// Pressed at this point of the screen. It paints nothing yet, since this may be the start of a
    /// pinch.
    Pressed(Pos2),
    /// With the place of the last dab, in the world.
    Painting(Pos2),
}

impl BrushStroke {
    pub fn update(&mut self, ui: &Ui, map: &Response, state: &mut UiState) {
        let (events, pinches) =
            ui.input(|input| (input.events.clone(), input.multi_touch().is_some()));
        // Another widget can be dragged here: the side panel's handle overlaps the map.
        if pinches || ui.ctx().dragged_id().is_some_and(|dragged| dragged != map.id) {
            *self = Self::Idle;
            return;
        }
        for event in events {
            match (event, *self) {
                (Event::PointerMoved(pos), Self::Pressed(origin))
                    if origin.distance(pos) < PINCH_TOLERANCE => {}
                (Event::PointerMoved(pos), _) => self.extend(pos, false, state),
                (Event::PointerButton { button: PointerButton::Primary, pos, pressed, .. }, _) => {
                    if !pressed {
                        self.extend(pos, true, state);
                    }
                    let is_on_map =
                        map.rect.contains(pos) && ui.ctx().layer_id_at(pos) == Some(map.layer_id);
                    *self = if pressed && is_on_map { Self::Pressed(pos) } else { Self::Idle };
                }
                _ => {}
            }
        }
    }

    /// Dabs up to `pointer`. The last dab of a stroke is at its very end, however near the one
    /// before.
    fn extend(&mut self, pointer: Pos2, is_last: bool, state: &mut UiState) {
        let (camera, spacing) = (state.camera, (state.brush.radius as f32 / 2.0).max(0.7));
        let end = camera.to_world(pointer);
        loop {
            let point = match *self {
                Self::Pressed(origin) => camera.to_world(origin),
                Self::Painting(last) if last.distance(end) >= spacing => {
                    last + (end - last).normalized() * spacing
                }
                Self::Painting(last) if is_last && last.floor() != end.floor() => end,
                _ => break,
            };
            *self = Self::Painting(point);
            if let Some(at) = camera.position_at(camera.to_screen(point)) {
                state.apply_brush(at);
            }
        }
    }
}

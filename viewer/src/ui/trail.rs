//! Turning a stroke of the pointer into evenly spaced dabs of the brush.
//!
//! It follows the button itself, since egui sees no drag in a stroke that ends before the next frame.

use egui::{Event, PointerButton, Pos2, Response, Ui};

use super::Desk;

/// In points. A finger moves less before the second of a pinch comes down.
const SLACK: f32 = 6.0;

#[derive(Clone, Copy, Default)]
pub enum Trail {
    #[default]
    Lifted,
    /// At this point of the screen. That does nothing yet, since it may be the first finger of a pinch.
    Pressed(Pos2),
    /// Last at this place in the world.
    Dabbed(Pos2),
}

impl Trail {
    pub fn follow(&mut self, ui: &Ui, map: &Response, desk: &mut Desk) {
        let (events, pinches) =
            ui.input(|input| (input.events.clone(), input.multi_touch().is_some()));
        // The handle of the side panel overlaps the map.
        if pinches || ui.ctx().dragged_id().is_some_and(|dragged| dragged != map.id) {
            *self = Self::Lifted;
            return;
        }
        for event in events {
            match (event, *self) {
                (Event::PointerMoved(pos), Self::Pressed(origin))
                    if origin.distance(pos) < SLACK => {}
                (Event::PointerMoved(pos), _) => self.extend(pos, false, desk),
                (Event::PointerButton { button: PointerButton::Primary, pos, pressed, .. }, _) => {
                    if !pressed {
                        self.extend(pos, true, desk);
                    }
                    let is_on_map =
                        map.rect.contains(pos) && ui.ctx().layer_id_at(pos) == Some(map.layer_id);
                    *self = if pressed && is_on_map { Self::Pressed(pos) } else { Self::Lifted };
                }
                _ => {}
            }
        }
    }

    /// The last dab of a stroke is at its very end, however near the one before.
    fn extend(&mut self, pointer: Pos2, is_last: bool, desk: &mut Desk) {
        let (camera, spacing) = (desk.camera, (desk.brush.radius as f32 / 2.0).max(0.7));
        let end = camera.to_world(pointer);
        loop {
            let dab = match *self {
                Self::Pressed(origin) => camera.to_world(origin),
                Self::Dabbed(last) if last.distance(end) >= spacing => {
                    last + (end - last).normalized() * spacing
                }
                Self::Dabbed(last) if is_last && last.floor() != end.floor() => end,
                _ => break,
            };
            *self = Self::Dabbed(dab);
            if let Some(at) = camera.position_at(camera.to_screen(dab)) {
                desk.dab(at);
            }
        }
    }
}

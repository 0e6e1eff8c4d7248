//! Turning a stroke of the pointer into evenly spaced dabs of the brush.
//!
//! It follows the button itself, since egui sees no drag in a stroke that ends before the next frame.

use egui::{Event, PointerButton, Pos2, Response, Ui};

use super::Desk;

const MOST_DABS_AT_ONCE: usize = 64;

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
            let Event::PointerButton { button: PointerButton::Primary, pos, pressed, .. } = event
            else {
                continue;
            };
            if !pressed {
                self.extend(pos, desk);
            }
            let is_on_map =
                map.rect.contains(pos) && ui.ctx().layer_id_at(pos) == Some(map.layer_id);
            *self = if pressed && is_on_map { Self::Pressed(pos) } else { Self::Lifted };
        }
        if let Some(pointer) = map.interact_pointer_pos()
            && map.dragged_by(PointerButton::Primary)
        {
            self.extend(pointer, desk);
        }
    }

    fn extend(&mut self, pointer: Pos2, desk: &mut Desk) {
        let (camera, spacing) = (desk.camera, (desk.brush.radius as f32 / 2.0).max(0.7));
        let end = camera.to_world(pointer);
        for _ in 0..MOST_DABS_AT_ONCE {
            let dab = match *self {
                Self::Pressed(origin) => camera.to_world(origin),
                Self::Dabbed(last) if last.distance(end) >= spacing => {
                    last + (end - last).normalized() * spacing
                }
                _ => break,
            };
            *self = Self::Dabbed(dab);
            if let Some(at) = camera.position_at(camera.to_screen(dab)) {
                desk.dab(at);
            }
        }
    }
}

//! Telling a double click at any frame rate.
//!
//! egui dates a click by its frame, so where frames are slow it misses one. It also takes a tap for
//! one, since a browser reports that twice.

use egui::{Context, Event, PointerButton, Pos2};

/// In points, and enough for a finger.
const NEAR: f32 = 12.0;
/// A second click counts within either of these.
const SECONDS: f64 = 0.4;
const FRAMES: u64 = 2;

#[derive(Default)]
pub struct Clicks {
    pressed: Option<Pos2>,
    /// The place, time and frame of a first click.
    first: Option<(Pos2, f64, u64)>,
    /// Whether this frame has a second.
    pub is_double: bool,
}

impl Clicks {
    pub fn follow(&mut self, ctx: &Context) {
        let ((now, events), frame) =
            (ctx.input(|input| (input.time, input.events.clone())), ctx.cumulative_frame_nr());
        self.first.take_if(|&mut (_, time, then)| now - time > SECONDS && frame - then > FRAMES);
        self.is_double = false;
        for event in events {
            let Event::PointerButton { button: PointerButton::Primary, pos, pressed, .. } = event
            else {
                continue;
            };
            let is_near = |other: Pos2| other.distance(pos) < NEAR;
            let start = std::mem::replace(&mut self.pressed, pressed.then_some(pos));
            if !pressed && start.is_some_and(is_near) {
                self.is_double = self.first.is_some_and(|(first, ..)| is_near(first));
                self.first = (!self.is_double).then_some((pos, now, frame));
            }
        }
        // Frames must pass, or a still window would wait for the second click for ever.
        if self.first.is_some_and(|(.., then)| frame - then <= FRAMES) {
            ctx.request_repaint();
        }
    }
}

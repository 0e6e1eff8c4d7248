//! Detects a double click at any frame rate.
//!
//! egui times a click by its frame, so it misses double clicks when frames are slow. It also
//! mistakes a tap for one, since a browser reports a tap twice.

use egui::{Context, Event, PointerButton, Pos2};

/// In points, and enough for a finger.
const MAX_DISTANCE: f32 = 12.0;
/// A second click counts if it is within either this time or `MAX_FRAMES`.
const MAX_SECONDS: f64 = 0.4;
const MAX_FRAMES: u64 = 2;

#[derive(Default)]
pub struct DoubleClick {
    pressed: Option<Pos2>,
    /// The place, time and frame of a first click.
    first: Option<(Pos2, f64, u64)>,
    /// Whether this frame has the second click.
    pub is_double: bool,
}

impl DoubleClick {
    pub fn update(&mut self, ctx: &Context) {
        let ((now, events), frame) =
            (ctx.input(|input| (input.time, input.events.clone())), ctx.cumulative_frame_nr());
        self.first
            .take_if(|&mut (_, time, then)| now - time > MAX_SECONDS && frame - then > MAX_FRAMES);
        self.is_double = false;
        for event in events {
            let Event::PointerButton { button: PointerButton::Primary, pos, pressed, .. } = event
            else {
                continue;
            };
            let is_near = |other: Pos2| other.distance(pos) < MAX_DISTANCE;
            let start = std::mem::replace(&mut self.pressed, pressed.then_some(pos));
            if !pressed && start.is_some_and(is_near) {
                self.is_double = self.first.is_some_and(|(first, ..)| is_near(first));
                self.first = (!self.is_double).then_some((pos, now, frame));
            }
        }
        // Keep frames coming, or in an idle window the first click would never expire.
        if self.first.is_some_and(|(.., then)| frame - then <= MAX_FRAMES) {
            ctx.request_repaint();
        }
    }
}

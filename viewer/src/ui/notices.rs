//! Messages over the map. A warning stays until it is dismissed.

use std::time::Duration;

use egui::{Align2, Context, Rect, Ui};

use super::theme::{self, TEXT, WARNING};
use crate::world::Start;

const SECONDS: f64 = 5.0;
const MOST: usize = 4;

struct Notice {
    text: String,
    is_warning: bool,
    /// A button, and the world that it opens.
    offer: Option<(String, Start)>,
    /// On egui's clock, once it has been shown.
    until: Option<f64>,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn say(&mut self, text: impl Into<String>) {
        self.add(text.into(), false);
    }

    pub fn warn(&mut self, text: String) {
        self.add(text, true);
    }

    pub fn offer(&mut self, text: String, button: String, start: Start) {
        self.add(text, true).offer = Some((button, start));
    }

    #[cfg(target_arch = "wasm32")]
    pub fn texts(&self) -> Vec<&str> {
        self.0.iter().map(|notice| notice.text.as_str()).collect()
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn has_warning(&self) -> bool {
        self.0.iter().any(|notice| notice.is_warning)
    }

    fn add(&mut self, text: String, is_warning: bool) -> &mut Notice {
        self.0.retain(|notice| notice.text != text);
        self.0.drain(..(self.0.len() + 1).saturating_sub(MOST));
        self.0.push_mut(Notice { text, is_warning, offer: None, until: None })
    }

    /// Gives the world of an offer that is taken.
    pub fn show(&mut self, ctx: &Context, canvas: Rect) -> Option<Start> {
        let now = ctx.input(|input| input.time);
        for notice in self.0.iter_mut().filter(|notice| !notice.is_warning) {
            let left = *notice.until.get_or_insert(now + SECONDS) - now;
            ctx.request_repaint_after(Duration::from_secs_f64(left.max(0.0)));
        }
        self.0.retain(|notice| notice.until.is_none_or(|until| until > now));
        if self.0.is_empty() {
            return None;
        }
        let mut taken = None;
        let above_legend = canvas.with_max_y(canvas.max.y - canvas.height().min(130.0));
        theme::floating(ctx, "notices", (above_legend, Align2::CENTER_BOTTOM), |ui| {
            ctx.move_to_top(ui.layer_id());
            ui.set_width((canvas.width() - 60.0).clamp(120.0, 460.0));
            self.0.retain(|notice| {
                ui.colored_label(if notice.is_warning { WARNING } else { TEXT }, &notice.text);
                let buttons = |ui: &mut Ui| {
                    let offer = notice.offer.as_ref().filter(|(name, _)| ui.button(name).clicked());
                    taken = offer.map(|(_, start)| start.clone()).or(taken.take());
                    ui.button("Dismiss").clicked() || offer.is_some()
                };
                !(notice.is_warning && ui.horizontal(buttons).inner)
            });
        });
        taken
    }
}

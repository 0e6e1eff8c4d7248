//! Messages over the map. A warning stays until it is dismissed, or its cause is mended.

use std::time::Duration;

use egui::{Align2, Context, Rect, Ui};

use super::theme::{self, TEXT, WARNING};
use crate::world::Order;

const SECONDS: f64 = 5.0;
const MOST: usize = 4;

/// What a warning is about, so that it can go when that is [settled](Notices::settle).
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// The last thing that was asked for.
    Refusal,
    Caution,
    Draft,
    Library,
    Timeline,
    Snapshot,
    SetAside,
    /// Nothing settles it.
    Other,
}

struct Notice {
    text: String,
    /// None if it is no warning.
    topic: Option<Topic>,
    /// A button, and what it does.
    offer: Option<(String, Order)>,
    /// On egui's clock, once it has been shown.
    until: Option<f64>,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn say(&mut self, text: impl Into<String>) {
        self.add(text.into(), None);
    }

    pub fn warn(&mut self, topic: Topic, text: String) {
        self.add(text, Some(topic));
    }

    pub fn offer(&mut self, topic: Topic, text: String, button: String, order: Order) {
        self.add(text, Some(topic)).offer = Some((button, order));
    }

    pub fn settle(&mut self, topic: Topic) {
        self.keep_only(topic, &[]);
    }

    pub fn keep_only(&mut self, topic: Topic, texts: &[String]) {
        self.0.retain(|notice| notice.topic != Some(topic) || texts.contains(&notice.text));
    }

    #[cfg(target_arch = "wasm32")]
    pub fn texts(&self) -> Vec<&str> {
        self.0.iter().map(|notice| notice.text.as_str()).collect()
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn has_warning(&self) -> bool {
        self.0.iter().any(|notice| notice.topic.is_some())
    }

    fn add(&mut self, text: String, topic: Option<Topic>) -> &mut Notice {
        self.0.retain(|notice| notice.text != text);
        self.0.drain(..(self.0.len() + 1).saturating_sub(MOST));
        self.0.push_mut(Notice { text, topic, offer: None, until: None })
    }

    /// Gives the order of an offer that is taken.
    pub fn show(&mut self, ctx: &Context, canvas: Rect) -> Option<Order> {
        let now = ctx.input(|input| input.time);
        for notice in self.0.iter_mut().filter(|notice| notice.topic.is_none()) {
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
            self.0.retain_mut(|notice| {
                let is_warning = notice.topic.is_some();
                ui.colored_label(if is_warning { WARNING } else { TEXT }, &notice.text);
                let buttons = |ui: &mut Ui| {
                    let offer = notice.offer.take_if(|(name, _)| ui.button(&*name).clicked());
                    let ends = ui.button("Dismiss").clicked() || offer.is_some();
                    taken = offer.map(|(_, order)| order).or(taken.take());
                    ends
                };
                !(is_warning && ui.horizontal(buttons).inner)
            });
        });
        taken
    }
}

//! The bar of controls above the map, and the timeline and figures beneath it.

use std::collections::VecDeque;

use egui::{
    Align, Align2, Button, ComboBox, Context, Layout, ProgressBar, Rect, ScrollArea, Sense, Slider,
    Stroke, TextWrapMode, Ui, WidgetInfo, pos2, vec2,
};
use gigaplate_engine::View;

use super::desk::{FASTEST, SLOWEST};
use super::theme::{self, ACCENT, CHOSEN, EDGE, FAINT, WARNING};
use super::words::{ago, capitalised, grouped, short};
use super::{Desk, Known};
use crate::IN_PAGE;
use crate::autosaves::{self, Entry};
use crate::files::{Favour, Files, Wish};
use crate::world::Order;

pub fn menu(ui: &mut Ui, known: &Known, desk: &mut Desk, files: &dyn Files) {
    ui.horizontal_wrapped(|ui| {
        ui.menu_button("World", |ui| world_menu(ui, known, desk, files));
        ui.separator();
        let play =
            Button::new(if desk.running { "Pause" } else { "Play" }).min_size(vec2(54.0, 0.0));
        desk.running ^= ui.add(play.fill(CHOSEN)).on_hover_text("Space").clicked();
        if ui.button("Step").on_hover_text("One tick: the full stop").clicked() {
            desk.step();
        }
        let mut speed = desk.speed.min(FASTEST);
        let slider = Slider::new(&mut speed, SLOWEST..=FASTEST).logarithmic(true).integer();
        if ui.add(slider.show_value(false)).on_hover_text("Speed").changed() {
            desk.speed = if speed < FASTEST { speed } else { f64::INFINITY };
        }
        let limit = if speed < FASTEST { format!("{speed} ticks/s") } else { "full speed".into() };
        ui.add_sized([76.0, 18.0], egui::Label::new(limit));
        ui.separator();
        views(ui, &mut desk.view);
        if ui.button("Fit").on_hover_text("The whole world: F").clicked() {
            desk.camera.fit();
        }
        ui.separator();
        ui.toggle_value(desk.side_panel.get_or_insert(true), "Panels");
        desk.helping |= ui.button("Help").clicked();
        if let Some(busy) = &known.busy {
            ui.colored_label(ACCENT, format!("{busy}…"));
        }
    });
}

fn world_menu(ui: &mut Ui, known: &Known, desk: &mut Desk, files: &dyn Files) {
    let item = |ui: &mut Ui, name, keys| ui.add(Button::new(name).shortcut_text(keys)).clicked();
    desk.picking |= item(ui, "New…", "N");
    if item(ui, "Open…", "Ctrl+O") {
        desk.wishes.push(Wish::Choose);
    }
    earlier_worlds(ui, known, desk, &files.autosaves());
    ui.separator();
    if item(ui, "Save…", "Ctrl+S") {
        desk.order(Order::ExportSnapshot);
    }
    if item(ui, "Export the recording…", "Ctrl+E") {
        desk.order(Order::ExportRecording);
    }
    desk.wants_screenshot |= item(ui, "Screenshot…", "P");
    if !IN_PAGE {
        return;
    }
    if item(ui, "Share a link…", "C") {
        desk.share();
    }
    ui.separator();
    for (name, address) in
        [("Benchmark", "gallery/benchmark.html"), ("Kernel gallery", "gallery/index.html")]
    {
        if ui.button(name).clicked() {
            ui.ctx().open_url(egui::OpenUrl::new_tab(address));
        }
    }
    if ui.button("This browser…").clicked() {
        desk.wishes.push(Wish::OfPage(Favour::ShowCheck));
    }
}

fn earlier_worlds(ui: &mut Ui, known: &Known, desk: &mut Desk, names: &[String]) {
    let changes = |count| match count {
        0 => String::new(),
        1 => ", 1 change".to_owned(),
        _ => format!(", {} changes", grouped(count)),
    };
    let set_aside = known.status.set_aside.iter().enumerate().rev();
    let histories = set_aside.map(|(nth, &(tick, commands))| {
        (format!("to tick {}{}", grouped(tick), changes(commands as u64)), nth)
    });
    if let Some(nth) = choose(ui, "Go back to a history that was set aside", histories.collect()) {
        desk.order(Order::Restore(nth));
    }
    let present = known.about.as_ref().map(|about| autosaves::files_of(names, &about.wanted));
    let others =
        autosaves::worlds(names).filter(|name| present.iter().flatten().all(|own| own != name));
    let describe = |name: &str| match Entry::of(name) {
        Some(entry @ Entry { scenario, size, tick, commands, .. }) => {
            let (tick, changes, age) = (grouped(tick), changes(commands), ago(entry.age()));
            (format!("{scenario}, {size}, tick {tick}{changes}, {age}"), entry.wanted())
        }
        None => (format!("from an earlier release: {name}"), vec![name.to_owned()]),
    };
    if let Some(wanted) = choose(ui, "Resume an autosave", others.map(describe).collect()) {
        desk.wishes.push(Wish::Resume(wanted));
    }
}

/// A part of a menu, if it has any items.
fn choose<T>(ui: &mut Ui, title: &str, items: Vec<(String, T)>) -> Option<T> {
    items.first()?;
    ui.separator();
    ui.weak(title);
    let list = ScrollArea::vertical().id_salt(title).max_height(130.0);
    let button = |ui: &mut Ui, name: &str| {
        ui.add(Button::new(name).wrap_mode(TextWrapMode::Extend)).clicked()
    };
    list.show(ui, |ui| items.into_iter().find(|(name, _)| button(ui, name)))
        .inner
        .map(|(_, item)| item)
}

fn views(ui: &mut Ui, chosen: &mut View) {
    let menu = ComboBox::from_id_salt("view").selected_text(format!("View: {}", chosen.name()));
    menu.width(130.0).height(f32::INFINITY).show_ui(ui, |ui| {
        for view in View::all() {
            match view {
                View::Diet | View::Nutrient | View::Light => drop(ui.separator()),
                _ => {}
            }
            ui.selectable_value(chosen, view, capitalised(view.name()))
                .on_hover_text(view.meaning());
        }
    });
}

#[derive(Default)]
pub struct StatusBar {
    /// When the frames of the last second began.
    frames: VecDeque<f64>,
}

impl StatusBar {
    pub fn show(&mut self, ui: &mut Ui, known: &Known, desk: &mut Desk) {
        let now = ui.input(|input| input.time);
        self.frames.push_back(now);
        self.frames.retain(|&then| now - then < 1.0);
        timeline(ui, known, desk);
        let Some(about) = &known.about else { return };
        let (status, scenario) = (&known.status, &about.scenario);
        ui.horizontal(|ui| {
            ui.strong(format!("tick {}", grouped(status.tick)));
            if let Some(count) = &known.count {
                ui.label(format!("{} cells", short(count.statistics.population as f64)));
                ui.label(format!("{} species", short(count.statistics.species as f64)));
            }
            match (&status.stop, status.target) {
                (Some(stop), _) => ui.colored_label(WARNING, format!("stopped: {stop}")),
                (_, Some(tick)) => ui.colored_label(ACCENT, format!("going to {}", grouped(tick))),
                _ if !desk.running => ui.weak("paused"),
                _ => {
                    let ticks = short(status.ticks_per_second);
                    ui.weak(format!("{ticks} ticks/s · {} frames/s", self.frames.len()))
                }
            };
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (name, size, seed) = (scenario.name(), scenario.size(), scenario.seed());
                let words = format!("{name} · {size} · seed {seed} · {}", about.backend);
                ui.add(egui::Label::new(egui::RichText::new(words).weak()).truncate());
            });
        });
    }
}

/// Over the map, while it replays its way to a tick.
pub fn catching_up(ctx: &Context, known: &Known, desk: &mut Desk) {
    let (tick, Some(target)) = (known.status.tick, known.status.target) else { return };
    theme::floating(ctx, "catching up", (desk.camera.canvas, Align2::CENTER_CENTER), |ui| {
        ui.set_width(260.0);
        ui.label(format!("Replaying: tick {} of {}", grouped(tick), grouped(target)));
        ui.add(ProgressBar::new(tick as f32 / target as f32).fill(ACCENT).desired_height(6.0));
        if ui.button("Stop here").clicked() {
            desk.order(Order::Halt);
        }
    });
}

fn timeline(ui: &mut Ui, known: &Known, desk: &mut Desk) {
    let status = &known.status;
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::slider(true, status.tick as f64, "Timeline"));
    let (track, last) = (rect.shrink2(vec2(6.0, 5.0)), status.horizon.max(1) as f64);
    let x_of = |tick: u64| track.left() + track.width() * (tick as f64 / last) as f32;
    let painter = ui.painter();
    painter.rect_filled(track, 2, EDGE);
    painter.rect_filled(
        Rect::from_min_max(track.min, pos2(x_of(status.tick), track.bottom())),
        2,
        CHOSEN,
    );
    for &tick in &status.keyframes {
        painter.vline(x_of(tick), track.y_range().expand(1.0), Stroke::new(1.0, FAINT));
    }
    painter.circle_filled(pos2(x_of(status.tick), track.center().y), 5.5, ACCENT);
    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let along = f64::from(((pointer.x - track.left()) / track.width().max(1.0)).clamp(0.0, 1.0));
    let tick = (along * status.horizon as f64).round() as u64;
    painter.circle_stroke(pos2(x_of(tick), track.center().y), 5.5, Stroke::new(1.5, ACCENT));
    if response.clicked() || response.drag_stopped() {
        desk.running = false;
        desk.order(Order::Seek(tick));
    } else {
        let tip = egui::Tooltip::always_open(
            ui.ctx().clone(),
            ui.layer_id(),
            response.id,
            egui::PopupAnchor::Pointer,
        );
        tip.gap(14.0).show(|ui| ui.label(format!("Go to tick {}", grouped(tick))));
    }
}

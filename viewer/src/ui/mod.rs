//! The panels. Each reads what is [`Known`] of the world, and changes only the [`Desk`].

mod bars;
mod brush;
mod charts;
mod clicks;
mod desk;
mod draft;
mod ending;
mod help;
mod inspector;
mod keys;
mod lab;
mod legend;
mod library;
mod map;
mod marks;
mod minimap;
mod notices;
mod parameters;
mod picker;
mod portrait;
mod species;
mod theme;
mod tools;
mod trail;
mod tree;
mod words;

use egui::{CentralPanel, Frame, Panel, ScrollArea, Ui};

pub use self::desk::{Desk, Known, Tab};
pub use self::notices::Topic;
pub use self::theme::{PANEL, dress};
pub use self::words::grouped;
use crate::files::Files;
use crate::render::Painter;

/// In a narrower window the side panel starts closed. If that is upright, it opens beneath the map.
const ROOMY: f32 = 900.0;
/// The tools and the legend would hide a lower map, such as that of a small iframe.
const LOWEST_WITH_CARDS: f32 = 160.0;
const TABS: [(Tab, &str); 7] = [
    (Tab::Charts, "Charts"),
    (Tab::Traits, "Traits"),
    (Tab::Tree, "Tree"),
    (Tab::Species, "Species"),
    (Tab::Cell, "Cell"),
    (Tab::Lab, "Lab"),
    (Tab::Parameters, "Rules"),
];

#[derive(Default)]
pub struct Panels {
    status: bars::StatusBar,
    map: map::Map,
    legend: legend::Legend,
    tree: tree::Tree,
    parameters: parameters::Parameters,
    picker: picker::Picker,
    was_in_lab: bool,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        known: &Known,
        desk: &mut Desk,
        files: &dyn Files,
        mut painter: Option<&mut Painter>,
    ) {
        keys::obey(ui, desk);
        desk.clicks.follow(ui.ctx());
        desk.side_panel.get_or_insert(ui.available_width() >= ROOMY);
        if !desk.bare {
            Panel::top("menu")
                .frame(theme::bar())
                .show(ui, |ui| bars::menu(ui, known, desk, files));
            Panel::bottom("status")
                .frame(theme::bar())
                .show(ui, |ui| self.status.show(ui, known, desk));
            if desk.side_panel == Some(true) {
                let room = ui.available_size();
                let side = match room.x < ROOMY && room.y > room.x {
                    true => Panel::bottom("drawer").resizable(true).default_size(0.45 * room.y),
                    false => Panel::right("side").default_size(380.0).size_range(300.0..=720.0),
                };
                side.frame(theme::bar()).show(ui, |ui| self.side(ui, known, desk));
            }
        }
        CentralPanel::default().frame(Frame::NONE).show(ui, |ui| {
            self.map.show(ui, known, desk, painter.as_deref_mut());
        });
        let ctx = ui.ctx();
        if known.about.is_some() && !desk.bare {
            if desk.camera.canvas.height() >= LOWEST_WITH_CARDS {
                tools::palette(ctx, desk);
                self.legend.show(ctx, known, desk);
                minimap::show(ctx, known, desk, painter);
            }
            help::banners(ctx, known, desk);
            bars::catching_up(ctx, known, desk);
            ending::show(ctx, known, desk);
        }
        self.picker.show(ctx, known, desk);
        help::overlay(ctx, desk);
        if let Some(order) = desk.notices.show(ctx, desk.camera.canvas) {
            desk.order(order);
        }
        self.parameters.end_frame(desk);
        let is_back = |event: &egui::Event| *event == egui::Event::WindowFocused(true);
        let is_in_lab = desk.tab == Tab::Lab;
        let enters_lab = !std::mem::replace(&mut self.was_in_lab, is_in_lab) && is_in_lab;
        if enters_lab || ctx.input(|input| input.events.iter().any(is_back)) {
            desk.refresh_library(files);
        }
    }

    fn side(&mut self, ui: &mut Ui, known: &Known, desk: &mut Desk) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (tab, name) in TABS {
                ui.selectable_value(&mut desk.tab, tab, name);
            }
        });
        ui.separator();
        ScrollArea::vertical().id_salt(desk.tab as u8).auto_shrink(false).show(ui, |ui| match desk
            .tab
        {
            Tab::Charts => charts::series(ui, known),
            Tab::Traits => charts::traits(ui, known),
            Tab::Tree => self.tree.show(ui, known, desk),
            Tab::Species => species::show(ui, known, desk),
            Tab::Cell => inspector::show(ui, known, desk),
            Tab::Lab => lab::show(ui, known, desk),
            Tab::Parameters => self.parameters.show(ui, known, desk),
        });
    }
}

//! The hint for a first visit, the note on a smaller world, and the list of keys.

use egui::{Align2, Context, Grid, Id, Modal, RichText, ScrollArea};

use super::theme::{self, ACCENT, WARNING};
use super::{Desk, Known, keys};
use crate::world::Order;

pub fn banners(ctx: &Context, known: &Known, desk: &mut Desk) {
    let Some(about) = &known.about else { return };
    let tells_size = desk.telling_size && (about.shrunk_from.is_some() || desk.lacks_webgpu);
    if !desk.hinting && !tells_size {
        return;
    }
    let (scenario, canvas) = (&about.scenario, desk.camera.canvas);
    // Beneath the tools, unless there is room beside them.
    let place = canvas.with_min_y(canvas.top() + if canvas.width() > 980.0 { 0.0 } else { 80.0 });
    theme::floating(ctx, "banners", (place, Align2::RIGHT_TOP), |ui| {
        ui.set_width((canvas.width() - 40.0).clamp(100.0, 300.0));
        if desk.hinting {
            ui.label(RichText::new("Every speck is a living cell").color(ACCENT).size(15.0));
            ui.label(scenario.description());
            ui.label(
                "Scroll or pinch to fly in, drag to move, and click a cell to read its genome.",
            );
            desk.hinting = !ui.button("Got it").clicked();
        }
        if !tells_size {
            return;
        }
        if desk.hinting {
            ui.separator();
        }
        if desk.lacks_webgpu {
            ui.colored_label(WARNING, "There is no WebGPU here, so the world runs on the CPU.");
        }
        let Some((full, start)) = &about.shrunk_from else {
            desk.telling_size = !ui.button("Carry on").clicked();
            return;
        };
        let size = scenario.size();
        ui.label(format!("This world is {size}, so that it runs briskly on {}.", about.backend));
        ui.horizontal(|ui| {
            if ui.button(format!("Start again at {full}")).clicked() {
                desk.order(Order::Open(start.clone()));
            }
            desk.telling_size = !ui.button("Keep this").clicked();
        });
    });
}

pub fn overlay(ctx: &Context, desk: &mut Desk) {
    if !desk.helping {
        return;
    }
    let modal = Modal::new(Id::unique("help")).show(ctx, |ui| {
        theme::limit_width(ui, 560.0);
        ui.heading("Gigaplate");
        ui.label(
            "Each cell follows the first rule of its genome that holds and is possible. A child may differ from its \
             parent, and what lives on spreads. Nothing else is planned.",
        );
        ui.label(
            "The timeline beneath the map goes back to any tick. From there the same history repeats, \
             until you change something. World then offers the history that you left.",
        );
        ui.separator();
        let room = ctx.content_rect().height() - ui.min_rect().height() - 80.0;
        ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, |ui| {
            let keys_width = 130.0;
            let grid = Grid::new("keys").num_columns(2).min_col_width(keys_width);
            grid.max_col_width((ui.available_width() - keys_width - 20.0).max(20.0)).show(ui, |ui| {
                for (keys, meaning) in keys::HELP {
                    ui.colored_label(ACCENT, keys);
                    ui.label(meaning);
                    ui.end_row();
                }
            });
        });
        ui.button("Close").clicked()
    });
    desk.helping = !(modal.inner || modal.should_close());
}

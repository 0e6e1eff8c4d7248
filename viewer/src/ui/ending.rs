//! The card that says that a world has ended, and what can come next.

use egui::{Align2, Context};
use gigaplate_engine::Stop;

use super::words::grouped;
use super::{Desk, Known, theme};
use crate::world::Order;

pub fn show(ctx: &Context, known: &Known, desk: &mut Desk) {
    let (Some(about), Some(stop), true) = (&known.about, &known.status.stop, desk.telling_end)
    else {
        return;
    };
    let canvas = desk.camera.canvas;
    theme::floating(ctx, "ending", (canvas, Align2::CENTER_CENTER), |ui| {
        ui.set_width((canvas.width() - 40.0).clamp(100.0, 420.0));
        theme::heading(ui, "This world has ended");
        let tick = grouped(known.status.tick);
        ui.label(match stop {
            Stop::Extinction => format!("By tick {tick} every cell had died."),
            condition => format!("At tick {tick}, {condition}."),
        });
        ui.horizontal_wrapped(|ui| {
            if let Some(start) =
                about.next_seed.as_ref().filter(|_| ui.button("Try another seed").clicked())
            {
                desk.order(Order::Open(start.clone()));
            }
            desk.picking |= ui.button("Another world…").clicked();
            if *stop != Stop::Extinction && ui.button("Run on").clicked() {
                desk.order(Order::Command("do = 'lift'".into()));
                desk.running = true;
            }
            desk.telling_end = !ui.button("Look around").clicked();
        });
    });
}

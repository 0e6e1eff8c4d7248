//! The card that is shown when a world has ended.

use egui::{Align2, Context};
use gigaplate_engine::{Command, Stop};

use super::format::grouped;
use super::state::UiState;
use super::theme;
use super::world_state::WorldState;
use crate::world::messages::Request;

pub fn show(ctx: &Context, world: &WorldState, state: &mut UiState) {
    let (Some(info), Some(stop), true) = (&world.info, &world.status.stop, state.show_end_card)
    else {
        return;
    };
    let canvas = state.camera.canvas;
    theme::floating_card(ctx, "ending", (canvas, Align2::CENTER_CENTER), |ui| {
        theme::fit_width(ui, canvas, 420.0);
        theme::heading(ui, "This world has ended");
        let tick = grouped(world.status.tick);
        ui.label(match stop {
            Stop::Extinction => format!("By tick {tick} every cell had died."),
            condition => format!("At tick {tick}, {condition}."),
        });
        ui.horizontal_wrapped(|ui| {
            if let Some(start) =
                info.next_seed.as_ref().filter(|_| ui.button("Try another seed").clicked())
            {
                state.send(Request::Open(start.clone()));
            }
            state.show_new_world |= ui.button("Another world…").clicked();
            if *stop != Stop::Extinction && ui.button("Run on").clicked() {
                state.send(Request::Command(Command::lift(None)));
                state.running = true;
            }
            state.show_end_card = !ui.button("Look around").clicked();
        });
    });
}

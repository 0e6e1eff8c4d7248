//! The brush's tools, and the settings of the selected one.

use egui::{Align2, Context, Ui};

use super::brush::{RADII, TOOLS, Tool};
use super::state::{Tab, UiState};
use super::theme;

pub fn show(ctx: &Context, state: &mut UiState) {
    let canvas = state.camera.canvas;
    theme::floating_card(ctx, "tools", (canvas, Align2::LEFT_TOP), |ui| {
        ui.set_max_width((canvas.width() - 40.0).max(0.0));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (digit, spec) in (1..).zip(&TOOLS) {
                let tip = format!("{}: {digit}", spec.meaning);
                ui.selectable_value(&mut state.brush.tool, spec.tool, spec.name).on_hover_text(tip);
            }
        });
        if state.brush.tool != Tool::Look {
            ui.horizontal_wrapped(|ui| settings(ui, state));
        }
    });
}

fn settings(ui: &mut Ui, state: &mut UiState) {
    let brush = &mut state.brush;
    ui.add(
        theme::slider(&mut brush.radius, RADII)
            .logarithmic(true)
            .smallest_positive(1.0)
            .text("radius"),
    );
    if let Some((name, range, _)) = &TOOLS[brush.tool as usize].setting {
        let slider =
            theme::slider(&mut brush.settings[brush.tool as usize], range.clone()).text(*name);
        ui.add(match brush.tool {
            Tool::Nutrient => slider.integer(),
            Tool::Antibiotic => slider.logarithmic(true).smallest_positive(0.1),
            _ => slider,
        });
    }
    if brush.tool == Tool::Inoculate
        && ui.link(state.draft.name()).on_hover_text("Choose another").clicked()
    {
        state.open_tab(Tab::Lab);
    }
}

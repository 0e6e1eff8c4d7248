//! The palette of tools, and the settings of the one in hand.

use egui::{Align2, Context, Ui};

use super::brush::{RADII, TOOLS, Tool};
use super::{Desk, Tab, theme};

pub fn palette(ctx: &Context, desk: &mut Desk) {
    let canvas = desk.camera.canvas;
    theme::floating(ctx, "tools", (canvas, Align2::LEFT_TOP), |ui| {
        ui.set_max_width((canvas.width() - 40.0).max(0.0));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (digit, kit) in (1..).zip(&TOOLS) {
                let tip = format!("{}: {digit}", kit.meaning);
                ui.selectable_value(&mut desk.brush.tool, kit.tool, kit.name).on_hover_text(tip);
            }
        });
        if desk.brush.tool != Tool::Look {
            ui.horizontal_wrapped(|ui| settings(ui, desk));
        }
    });
}

fn settings(ui: &mut Ui, desk: &mut Desk) {
    let brush = &mut desk.brush;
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
        && ui.link(desk.draft.name()).on_hover_text("Choose another").clicked()
    {
        desk.turn_to(Tab::Lab);
    }
}

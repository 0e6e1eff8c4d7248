//! The brushes. Each touch is a command, so it is in the recording.

use std::ops::RangeInclusive;

use egui::{Align2, Context, Slider, Ui};

use super::{Desk, Tab, theme};
use crate::world::Order;

pub const RADII: RangeInclusive<u32> = 0..=1000;
/// The maps have a value for each 8×8 positions, and a smaller brush could miss them all.
const LEAST_ON_MAPS: u32 = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Look,
    Inoculate,
    Kill,
    Wall,
    Erase,
    Nutrient,
    Antibiotic,
    Light,
    Temperature,
}

/// What a tool can be set to: a name, a range and the usual value.
type Setting = (&'static str, RangeInclusive<f64>, f64);

pub struct Kit {
    pub tool: Tool,
    name: &'static str,
    meaning: &'static str,
    /// The command, up to its setting.
    words: &'static str,
    setting: Option<Setting>,
}

const fn kit(
    tool: Tool,
    [name, meaning, words]: [&'static str; 3],
    setting: Option<Setting>,
) -> Kit {
    Kit { tool, name, meaning, words, setting }
}

pub static TOOLS: [Kit; 9] = [
    kit(Tool::Look, ["Look", "Drag to move, and click a cell", ""], None),
    kit(
        Tool::Inoculate,
        ["Inoculate", "Sow the organism that is in the lab", "energy = 150\nshare = "],
        Some(("share", 0.01..=1.0, 0.3)),
    ),
    kit(
        Tool::Kill,
        ["Kill", "Kill cells", "do = 'kill'\nshare = "],
        Some(("share", 0.01..=1.0, 1.0)),
    ),
    kit(Tool::Wall, ["Wall", "Build walls", "do = 'wall'"], None),
    kit(Tool::Erase, ["Erase", "Take walls away", "do = 'erase'"], None),
    kit(
        Tool::Nutrient,
        ["Nutrient", "Put food on the ground", "do = 'nutrient'\nvalue = "],
        Some(("energy", 0.0..=4095.0, 2000.0)),
    ),
    kit(
        Tool::Antibiotic,
        ["Antibiotic", "Paint a dose that stays", "do = 'paint'\nmap = 'antibiotic'\nvalue = "],
        Some(("× MIC", 0.0..=1000.0, 4.0)),
    ),
    kit(
        Tool::Light,
        ["Light", "Paint light or shade", "do = 'paint'\nmap = 'light'\nvalue = "],
        Some(("of full light", 0.0..=1.0, 0.0)),
    ),
    kit(
        Tool::Temperature,
        ["Temperature", "Paint warmth or cold", "do = 'paint'\nmap = 'temperature'\nvalue = "],
        Some(("°C", 0.0..=60.0, 40.0)),
    ),
];

pub struct Brush {
    pub tool: Tool,
    /// In positions.
    pub radius: u32,
    /// For each tool.
    settings: [f64; TOOLS.len()],
}

impl Default for Brush {
    fn default() -> Self {
        let settings =
            TOOLS.each_ref().map(|kit| kit.setting.as_ref().map_or(0.0, |setting| setting.2));
        Self { tool: Tool::Look, radius: 12, settings }
    }
}

impl Brush {
    /// The radius that it really has.
    pub fn reach(&self) -> u32 {
        let on_maps = matches!(self.tool, Tool::Antibiotic | Tool::Light | Tool::Temperature);
        self.radius.max(if on_maps { LEAST_ON_MAPS } else { 0 })
    }
}

pub fn dab(desk: &mut Desk, [x, y]: [u32; 2]) {
    let (brush, kit) = (&desk.brush, &TOOLS[desk.brush.tool as usize]);
    // A single position is not left to chance.
    let is_certain = brush.reach() == 0 && kit.words.ends_with("share = ");
    let value = if is_certain { 1.0 } else { brush.settings[brush.tool as usize] };
    let value = if kit.setting.is_some() { value.to_string() } else { String::new() };
    let command = format!(
        "{}{value}\nwhere = {{ centre = [{x}, {y}], radius = {} }}",
        kit.words,
        brush.reach()
    );
    match (brush.tool, desk.draft.organism()) {
        (Tool::Inoculate, Ok(organism)) => desk.order(Order::Inoculate(organism, command)),
        (Tool::Inoculate, Err(mistake)) => {
            desk.notices.warn(format!("The lab's organism: {}", mistake.cause))
        }
        _ => desk.order(Order::Command(command)),
    }
}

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
        Slider::new(&mut brush.radius, RADII)
            .logarithmic(true)
            .smallest_positive(1.0)
            .text("radius"),
    );
    if let Some((name, range, _)) = &TOOLS[brush.tool as usize].setting {
        let slider =
            Slider::new(&mut brush.settings[brush.tool as usize], range.clone()).text(*name);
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

//! The brush and its tools. Each dab is a command, so it is in the recording.

use std::ops::RangeInclusive;

pub const RADII: RangeInclusive<u32> = 0..=1000;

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

/// A tool's slider: its name, range and default.
type Setting = (&'static str, RangeInclusive<f64>, f64);

pub struct ToolSpec {
    pub tool: Tool,
    pub name: &'static str,
    pub meaning: &'static str,
    /// The text of the command, up to the setting's value.
    command_prefix: &'static str,
    pub setting: Option<Setting>,
}

const fn spec(
    tool: Tool,
    [name, meaning, command_prefix]: [&'static str; 3],
    setting: Option<Setting>,
) -> ToolSpec {
    ToolSpec { tool, name, meaning, command_prefix, setting }
}

pub static TOOLS: [ToolSpec; 9] = [
    spec(Tool::Look, ["Look", "Drag to move, and click a cell", ""], None),
    spec(
        Tool::Inoculate,
        ["Inoculate", "Sow the organism that is in the lab", "energy = 150\nshare = "],
        Some(("share", 0.01..=1.0, 0.3)),
    ),
    spec(
        Tool::Kill,
        ["Kill", "Kill cells", "do = 'kill'\nshare = "],
        Some(("share", 0.01..=1.0, 1.0)),
    ),
    spec(Tool::Wall, ["Wall", "Build walls", "do = 'wall'"], None),
    spec(Tool::Erase, ["Erase", "Take walls away", "do = 'erase'"], None),
    spec(
        Tool::Nutrient,
        ["Nutrient", "Put food on the ground", "do = 'nutrient'\nvalue = "],
        Some(("energy", 0.0..=4095.0, 2000.0)),
    ),
    spec(
        Tool::Antibiotic,
        ["Antibiotic", "Paint a dose that stays", "do = 'paint'\nmap = 'antibiotic'\nvalue = "],
        Some(("× MIC", 0.0..=1000.0, 4.0)),
    ),
    spec(
        Tool::Light,
        ["Light", "Paint light or shade", "do = 'paint'\nmap = 'light'\nvalue = "],
        Some(("of full light", 0.0..=1.0, 0.0)),
    ),
    spec(
        Tool::Temperature,
        ["Temperature", "Paint warmth or cold", "do = 'paint'\nmap = 'temperature'\nvalue = "],
        Some(("°C", 0.0..=60.0, 40.0)),
    ),
];

pub struct Brush {
    pub tool: Tool,
    /// In positions.
    pub radius: u32,
    /// The setting of each tool.
    pub settings: [f64; TOOLS.len()],
}

impl Default for Brush {
    fn default() -> Self {
        let settings =
            TOOLS.each_ref().map(|spec| spec.setting.as_ref().map_or(0.0, |setting| setting.2));
        Self { tool: Tool::Look, radius: 12, settings }
    }
}

impl Brush {
    /// The command for one dab. For inoculation it lacks `do` and the organism, which the driver
    /// adds.
    pub fn command(&self, [x, y]: [u32; 2]) -> String {
        let (spec, radius) = (&TOOLS[self.tool as usize], self.radius);
        // A brush of one position always takes effect, whatever its share.
        let is_certain = radius == 0 && spec.command_prefix.ends_with("share = ");
        let value = if is_certain { 1.0 } else { self.settings[self.tool as usize] };
        let value = if spec.setting.is_some() { value.to_string() } else { String::new() };
        format!(
            "{}{value}\nwhere = {{ centre = [{x}, {y}], radius = {radius} }}",
            spec.command_prefix
        )
    }
}

//! The brushes. Each touch is a command, so it is in the recording.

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

/// What a tool can be set to: a name, a range and the usual value.
type Setting = (&'static str, RangeInclusive<f64>, f64);

pub struct Kit {
    pub tool: Tool,
    pub name: &'static str,
    pub meaning: &'static str,
    /// The command, up to its setting.
    words: &'static str,
    pub setting: Option<Setting>,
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
    pub settings: [f64; TOOLS.len()],
}

impl Default for Brush {
    fn default() -> Self {
        let settings =
            TOOLS.each_ref().map(|kit| kit.setting.as_ref().map_or(0.0, |setting| setting.2));
        Self { tool: Tool::Look, radius: 12, settings }
    }
}

impl Brush {
    /// The command for one touch. To inoculate, it still lacks `do` and the organism.
    pub fn command(&self, [x, y]: [u32; 2]) -> String {
        let (kit, radius) = (&TOOLS[self.tool as usize], self.radius);
        // A single position is not left to chance.
        let is_certain = radius == 0 && kit.words.ends_with("share = ");
        let value = if is_certain { 1.0 } else { self.settings[self.tool as usize] };
        let value = if kit.setting.is_some() { value.to_string() } else { String::new() };
        format!("{}{value}\nwhere = {{ centre = [{x}, {y}], radius = {radius} }}", kit.words)
    }
}

//! The brush and its tools. `stroke.rs` cuts a stroke into dabs, and [`Brush::command`] turns each into
//! a command.

use std::ops::RangeInclusive;

use gigaplate_engine::{Area, Command, Organism, Result};

pub const RADII: RangeInclusive<u32> = 0..=1000;
const INOCULUM_ENERGY: u32 = 150;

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
    pub setting: Option<Setting>,
}

const fn spec(
    tool: Tool,
    name: &'static str,
    meaning: &'static str,
    setting: Option<Setting>,
) -> ToolSpec {
    ToolSpec { tool, name, meaning, setting }
}

pub static TOOLS: [ToolSpec; 9] = [
    spec(Tool::Look, "Look", "Drag to move, and click a cell", None),
    spec(
        Tool::Inoculate,
        "Inoculate",
        "Sow the organism that is in the lab",
        Some(("share", 0.01..=1.0, 0.3)),
    ),
    spec(Tool::Kill, "Kill", "Kill cells", Some(("share", 0.01..=1.0, 1.0))),
    spec(Tool::Wall, "Wall", "Build walls", None),
    spec(Tool::Erase, "Erase", "Take walls away", None),
    spec(
        Tool::Nutrient,
        "Nutrient",
        "Put food on the ground",
        Some(("energy", 0.0..=4095.0, 2000.0)),
    ),
    spec(
        Tool::Antibiotic,
        "Antibiotic",
        "Paint a dose that stays",
        Some(("× MIC", 0.0..=1000.0, 4.0)),
    ),
    spec(Tool::Light, "Light", "Paint light or shade", Some(("of full light", 0.0..=1.0, 0.0))),
    spec(Tool::Temperature, "Temperature", "Paint warmth or cold", Some(("°C", 0.0..=60.0, 40.0))),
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
    /// The command for one dab, or `None` if the tool has nothing to do. Only inoculation needs
    /// an organism.
    pub fn command(&self, at: [u32; 2], organism: Option<&Organism>) -> Result<Option<Command>> {
        let (area, setting) = (Area::disc(at, self.radius)?, self.settings[self.tool as usize]);
        // A brush of one position always takes effect, whatever its share.
        let share = if self.radius == 0 { 1.0 } else { setting };
        Ok(Some(match (self.tool, organism) {
            (Tool::Look, _) | (Tool::Inoculate, None) => return Ok(None),
            (Tool::Inoculate, Some(organism)) => Command::inoculate(organism, area)?
                .energy(INOCULUM_ENERGY)?
                .share(share)?
                .rename_if_taken(),
            (Tool::Kill, _) => Command::kill(area).share(share)?,
            (Tool::Wall, _) => Command::wall(area),
            (Tool::Erase, _) => Command::erase(area),
            (Tool::Nutrient, _) => Command::nutrient(setting as u32, area)?,
            (Tool::Antibiotic, _) => Command::paint_antibiotic(setting, area)?,
            (Tool::Light, _) => Command::paint_light(setting, area)?,
            (Tool::Temperature, _) => Command::paint_temperature(setting, area)?,
        }))
    }
}

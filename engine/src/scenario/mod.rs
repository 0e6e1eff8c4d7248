//! Scenarios and commands: everything that decides a history, checked and resolved to integers.

mod area;
mod array;
mod blank;
mod cautions;
mod columns;
mod command;
mod compile;
mod declarations;
mod events;
mod files;
mod input;
mod json;
mod location;
mod organism;
mod organism_list;
mod pruning;
mod read;
mod stops;
pub(crate) mod stored;
mod syntax_hints;
mod units;
mod validate;
mod views;

use std::path::Path;
use std::sync::Arc;

pub use self::area::Area;
pub use self::array::Array;
pub(crate) use self::array::NPY_SIGNATURE;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::cautions::MAX_CAUTIONS;
pub use self::command::Command;
pub use self::files::{Files, decode_text};
pub(crate) use self::files::{NamedFile, SnapshotReader, read_text};
pub(crate) use self::input::InputValue;
pub use self::organism::Organism;
pub use self::organism_list::ORGANISMS;
pub(crate) use self::pruning::Pruning;
use crate::common::error::{Error, Result, suggestion};
use crate::common::size::Size;
use crate::model::command::{Event, PackedOrganism};
use crate::model::declared::declarations::Declarations;
use crate::model::parameters::Parameters;
use crate::model::pattern::{Image, Terrain};
use crate::model::quantity::Quantity;
use crate::model::region::Region;
use crate::model::rules::stencil::Stencil;
use crate::model::world::InitialSlots;
use crate::pictures::View;

/// A scenario that ships with the engine.
#[derive(Debug)]
#[non_exhaustive]
pub struct BuiltIn {
    /// The name that [`Scenario::built_in`] takes.
    pub name: &'static str,
    /// Its commented file.
    pub toml: &'static str,
}

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(BuiltIn { name: $name, toml: include_str!(concat!("../../scenarios/", $name, ".toml")) }),*]
    };
}

/// Every built-in scenario.
pub static BUILT_IN: &[BuiltIn] = built_in![
    "genesis",
    "islands",
    "predator-prey",
    "megaplate",
    "sectors",
    "rock-paper-scissors",
    "chemostat",
    "life",
    "cooperation",
    "plasmid",
    "phage",
    "cross-feeding",
    "two-drugs",
    "sex",
    "chemotaxis",
    "forest",
    "crowded"
];

impl BuiltIn {
    /// The one with this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self> {
        let name = name.trim().to_lowercase();
        BUILT_IN.iter().find(|known| known.name == name).ok_or_else(|| {
            let hint = suggestion(&name, BUILT_IN.iter().map(|known| known.name));
            Error::input(format!("no built-in scenario is called \"{name}\"; {hint}"))
        })
    }
}

/// A world's size, seed, parameters, organisms and events, with nothing left to a default.
///
/// It serialises as snapshots and recordings hold it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scenario {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) size: Size,
    pub(crate) walled: bool,
    pub(crate) seed: u64,
    pub(crate) terrain_seed: u64,
    pub(crate) census_interval: u64,
    pub(crate) species_slots: InitialSlots,
    pub(crate) parameters: Parameters,
    pub(crate) declarations: Arc<Declarations>,
    pub(crate) organisms: Vec<PackedOrganism>,
    pub(crate) events: Vec<Event>,
    /// Every marker that an event or a command gives to cells, sorted.
    pub(crate) markers: Vec<u32>,
    pub(crate) regions: Vec<(String, Region)>,
    pub(crate) stops: Vec<stops::StopCondition>,
    pub(crate) view: View,
    pub(crate) lineage: Pruning,
    /// Indexed by [`Pattern::Image`](crate::model::pattern::Pattern::Image).
    pub(crate) images: Vec<Arc<Image>>,
}

impl Scenario {
    /// Starts from a built-in scenario.
    pub fn built_in(name: &str) -> Result<ScenarioBuilder> {
        BuiltIn::named(name).map(|found| Self::from_toml(found.name, found.toml))
    }

    /// Starts from the text of a scenario file. Messages call it `name`.
    pub fn from_toml(name: &str, toml: &str) -> ScenarioBuilder {
        ScenarioBuilder {
            name: name.to_owned(),
            toml: toml.to_owned(),
            files: Files::default(),
            overrides: Vec::new(),
        }
    }

    /// Starts from a scenario file. The files that it names are found from its folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<ScenarioBuilder> {
        let path = path.as_ref();
        let builder = Self::from_toml(&path.display().to_string(), &read_text(path)?);
        Ok(ScenarioBuilder { files: Files::in_folder(path.parent().unwrap_or(path)), ..builder })
    }

    /// Starts from a file if `source` has an extension or a folder, and else from a built-in one.
    pub fn open(source: &str) -> Result<ScenarioBuilder> {
        Self::open_from(Path::new(""), source)
    }

    pub(crate) fn open_from(folder: &Path, source: &str) -> Result<ScenarioBuilder> {
        let path = Path::new(source);
        if path.extension().is_some() || path.components().count() > 1 {
            return Self::from_file(folder.join(path));
        }
        Self::built_in(source)
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A summary of what happens in it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The size of its world.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The seed of its history.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Ticks from one census to the next.
    pub fn census_interval(&self) -> u64 {
        self.census_interval
    }

    /// The view to draw it in by default.
    pub fn view(&self) -> View {
        self.view
    }

    /// False on a blank lattice, where only the rules that it declares run.
    pub fn has_standard_biology(&self) -> bool {
        !self.declarations.is_blank
    }

    /// The values that it declares, as they are at the start.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.declarations.values.iter().map(|&(name, value)| (name.as_str(), value))
    }

    /// The standard quantities that its world has, and then the declared ones.
    pub fn quantities(&self) -> impl Iterator<Item = Quantity> {
        self.declarations.quantities()
    }

    /// Its fields, and then its variables.
    pub fn declared_quantities(&self) -> impl Iterator<Item = Quantity> {
        self.declarations.declared_quantities()
    }

    /// Its reactions, and then its contacts.
    pub fn rule_names(&self) -> impl Iterator<Item = &'static str> {
        self.declarations.rules().map(|rule| rule.name.as_str())
    }

    fn add_markers(&mut self, more: impl IntoIterator<Item = u32>) {
        self.markers.extend(more);
        self.markers.sort_unstable();
        self.markers.dedup();
    }

    pub(crate) fn region(&self, name: &str) -> Result<&Region> {
        let found = self.regions.iter().find(|(known, _)| known == name);
        found.map(|(_, region)| region).ok_or_else(|| {
            let hint = suggestion(name, self.regions.iter().map(|(known, _)| known.as_str()));
            Error::input(format!("no region is called \"{name}\"; {hint}"))
        })
    }

    pub(crate) fn stencil(&self, region: &Region) -> Stencil {
        region.footprint(self.terrain()).stencil()
    }

    pub(crate) fn terrain(&self) -> Terrain<'_> {
        Terrain { size: self.size, seed: self.terrain_seed, images: &self.images }
    }
}

/// A scenario's text, and changes to it.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct ScenarioBuilder {
    name: String,
    toml: String,
    files: Files,
    overrides: Vec<(String, Override)>,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
enum Override {
    Text(String),
    /// From a plan's file, whose line an error names.
    #[cfg_attr(feature = "wire", serde(skip))]
    Parsed(InputValue),
}

impl ScenarioBuilder {
    /// The scenario's text, without its overrides.
    pub fn text(&self) -> &str {
        &self.toml
    }

    /// Replaces the text, and keeps the name, the pictures and the overrides.
    pub fn with_text(self, toml: &str) -> Self {
        Self { toml: toml.to_owned(), ..self }
    }

    /// Drops every override, so that the text alone decides.
    pub fn without_overrides(self) -> Self {
        Self { overrides: Vec::new(), ..self }
    }

    /// Overrides one key, such as `light.rate` or `founders.1.share`. The value is read as TOML,
    /// or as text if it is not that.
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.overrides.push((key.to_owned(), Override::Text(value.to_owned())));
        self
    }

    pub(crate) fn set_parsed(mut self, key: &str, value: &InputValue) -> Self {
        self.overrides.push((key.to_owned(), Override::Parsed(value.clone())));
        self
    }

    /// Overrides `world.size`.
    pub fn size(self, size: Size) -> Self {
        self.set("world.size", &format!("'{size}'"))
    }

    /// Overrides `world.seed`.
    pub fn seed(self, seed: u64) -> Self {
        self.set("world.seed", &seed.to_string())
    }

    /// Supplies a picture, an array or a snapshot that the text names, in place of any in its folder.
    /// `name` is the file's own, with no folder.
    pub fn picture(self, name: &str, bytes: Vec<u8>) -> Self {
        Self { files: self.files.with(name, bytes), ..self }
    }

    /// Sets where the files that it names are found, in place of its folder and any supplied so far.
    pub fn with_files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    /// [`Self::build`], given a way to read the snapshots that it names.
    pub(crate) fn build_with(&self, read_snapshot: Option<SnapshotReader>) -> Result<Scenario> {
        let mut document = InputValue::parse(&self.name, &self.toml)?;
        for (key, value) in &self.overrides {
            let input = match value {
                Override::Text(text) => InputValue::parse_override(key, text)?,
                Override::Parsed(input) => input.clone(),
            };
            document.set(key, input)?;
        }
        read::scenario(
            &self.name,
            &document,
            files::Loader::for_scenario(&self.files, read_snapshot),
        )
    }
}

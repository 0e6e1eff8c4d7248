//! Reading a command from TOML, whether it stands alone or is one of a scenario's events.

use super::plane::PlaneRequest;
use super::sample::CellSource;
use super::target::Target;
use super::{Command, Inoculation, Painting, Request};
use crate::common::error::Result;
use crate::model::command::Operation;
use crate::model::layout::{MARKERS, MAX_AGE};
use crate::model::maps::Map;
use crate::model::site::Cell;
use crate::scenario::area::{self, Area, PATTERN_KEYS, PatternSpec};
use crate::scenario::files::{Files, Loader, SnapshotReader};
use crate::scenario::input::{InputValue, fold_case};
use crate::scenario::{organism_list, units};

/// The keys that say what cells to sow.
pub(super) const CELL_KEYS: [&str; 6] =
    ["organism", "energy", "age", "heading", "marker", "variables"];

/// The value of the key `do`.
#[derive(Clone, Copy)]
pub enum Kind {
    Inoculate,
    Kill,
    Wall,
    Erase,
    Nutrient,
    Relabel,
    Assign,
    Run,
    Paint,
    SetPlane,
    Set,
    Stir,
    Reseed,
    Lift,
}

impl Kind {
    pub fn read(table: &InputValue) -> Result<Self> {
        table.require("do")?.choice(&[
            ("inoculate", Self::Inoculate),
            ("kill", Self::Kill),
            ("wall", Self::Wall),
            ("erase", Self::Erase),
            ("nutrient", Self::Nutrient),
            ("relabel", Self::Relabel),
            ("assign", Self::Assign),
            ("run", Self::Run),
            ("paint", Self::Paint),
            ("set_plane", Self::SetPlane),
            ("set", Self::Set),
            ("stir", Self::Stir),
            ("reseed", Self::Reseed),
            ("lift", Self::Lift),
        ])
    }

    fn keys(self) -> Vec<&'static str> {
        let edit = |own: &[&'static str]| [own, &Target::KEYS].concat();
        match self {
            Self::Inoculate => edit(&[&CELL_KEYS[..], &["from", "name"]].concat()),
            Self::Kill | Self::Wall | Self::Erase => edit(&[]),
            Self::Nutrient => edit(&["value"]),
            Self::Relabel => edit(&["marker"]),
            Self::Assign => edit(&["quantity", "value"]),
            Self::Run => edit(&["rule"]),
            Self::Paint => [&["map", "value", "season", "where"][..], &PATTERN_KEYS].concat(),
            Self::SetPlane => [&["quantity", "array", "season"][..], &CELL_KEYS].concat(),
            Self::Set => vec!["key", "value"],
            Self::Stir => vec!["where", "rounds"],
            Self::Reseed => vec!["seed"],
            Self::Lift => vec!["stop"],
        }
    }
}

impl Command {
    /// Reads the keys of one of a scenario's events, without its timing, as lines or as an inline
    /// table. An inoculation may also define `organisms`. An event that names a file needs
    /// [`Self::parse_with`].
    pub fn parse(toml: &str) -> Result<Self> {
        Self::read(toml, &Files::default(), None)
    }

    /// [`Self::parse_with`], given a way to read the snapshots that it names.
    pub(crate) fn read(
        toml: &str,
        files: &Files,
        read_snapshot: Option<SnapshotReader>,
    ) -> Result<Self> {
        let table = match toml.trim_start() {
            inline if inline.starts_with('{') => {
                InputValue::parse("command", &format!("event = {inline}"))?
                    .require("event")?
                    .clone()
            }
            _ => InputValue::parse("command", toml)?,
        };
        Self::read_table(&table, files, read_snapshot)
    }

    pub(crate) fn read_table(
        table: &InputValue,
        files: &Files,
        read_snapshot: Option<SnapshotReader>,
    ) -> Result<Self> {
        let kind = Kind::read(table)?;
        let other_keys = match kind {
            Kind::Inoculate | Kind::SetPlane => &["do", "organisms"][..],
            _ => &["do"],
        };
        read(table, kind, other_keys, &mut Loader::for_command(files, read_snapshot))
    }
}

/// The table may hold `other_keys` as well as those of its kind.
pub fn read(
    table: &InputValue,
    kind: Kind,
    other_keys: &[&str],
    loader: &mut Loader<'_>,
) -> Result<Command> {
    table.check_keys(&[&kind.keys(), other_keys].concat())?;
    let mut edit =
        |operation| Target::read(table, loader).map(|target| Request::Edit(target, operation));
    Ok(Command::new(match kind {
        Kind::Inoculate => {
            let inoculation = inoculation(table, loader)?;
            Request::Inoculate(Target::read(table, loader)?, inoculation)
        }
        Kind::Kill => edit(Operation::Kill)?,
        Kind::Wall => edit(Operation::Wall)?,
        Kind::Erase => edit(Operation::Erase)?,
        Kind::Nutrient => edit(Operation::SetNutrient(units::nutrient(table.require("value")?)?))?,
        Kind::Relabel => {
            edit(Operation::Relabel(units::range(table.require("marker")?, MARKERS - 1)?))?
        }
        Kind::Assign => {
            let quantity = table.require("quantity")?;
            let quantity = quantity.location().holding(fold_case(quantity.text()?));
            Request::Assign(Target::read(table, loader)?, quantity, table.require("value")?.code()?)
        }
        Kind::Run => edit(Operation::Run(table.require("rule")?.code()?))?,
        Kind::Paint => Request::Paint(painting(table, loader)?),
        Kind::SetPlane => Request::SetPlane(PlaneRequest::read(table, loader)?),
        Kind::Set => {
            return Command::set_parameter_or_value(table.require("key")?, table.require("value")?);
        }
        Kind::Stir => {
            let rounds = table.optional("rounds", units::rounds)?.unwrap_or(Command::STIR_ROUNDS);
            Request::Stir(area_of(table, loader)?, rounds)
        }
        Kind::Reseed => Request::Reseed(table.require("seed")?.whole(0..=u64::MAX)?),
        Kind::Lift => {
            let name = table.optional("stop", InputValue::text)?;
            Request::Lift(table.location().holding(name.map(fold_case)))
        }
    }))
}

pub(super) fn area_of(table: &InputValue, loader: &mut Loader<'_>) -> Result<Area> {
    Ok(table.optional("where", |place| Area::read(place, loader))?.unwrap_or_else(Area::everywhere))
}

pub(super) fn seasons(input: &InputValue) -> Result<[bool; 2]> {
    input.choice(&[("summer", [true, false]), ("winter", [false, true]), ("both", [true, true])])
}

pub(super) fn inoculation(table: &InputValue, loader: &Loader<'_>) -> Result<Inoculation> {
    let definitions = organism_list::read_definitions(table, None)?;
    let headings: Vec<_> = Cell::HEADINGS.into_iter().zip(0..).collect();
    let heading = table.optional("heading", |value| value.choice(&headings))?;
    let name = table.optional("organism", InputValue::text)?.map(fold_case);
    let location = table.get("organism").unwrap_or(table).location();
    let range = |key, most| table.optional(key, |value| units::range(value, most));
    let snapshot = table.optional("from", |path| loader.snapshot(path))?;
    let sample_name = |name: &InputValue| Ok(name.location().holding(fold_case(name.text()?)));
    Ok(Inoculation {
        energy: table.optional("energy", units::energy)?,
        headings: heading.map(|heading| heading..=heading),
        ages: range("age", MAX_AGE)?,
        markers: range("marker", MARKERS - 1)?,
        variables: organism_list::read_variables(table)?,
        source: snapshot.map(|(file, read)| CellSource::Snapshot(file, read)),
        sample_name: table.optional("name", sample_name)?,
        ..Inoculation::of(location.holding(name), definitions)
    })
}

fn painting(table: &InputValue, loader: &mut Loader<'_>) -> Result<Painting> {
    let map = table.require("map")?.choice(&[
        ("light", Map::Light),
        ("temperature", Map::Temperature),
        ("supply", Map::Supply),
        ("antibiotic", Map::Antibiotic),
    ])?;
    let (value, pattern) = (table.require("value")?, PatternSpec::read(table, loader)?);
    if pattern.is_some() != (value.items().len() == 2) {
        return Err(value
            .error("give one value, or a pattern or image and the values at its bottom and top"));
    }
    let [bottom, top] = value.pair()?;
    let seasons = table.optional("season", seasons)?;
    let levels = [units::map_value(map, bottom)?, units::map_value(map, top)?];
    let band = table.optional("band", area::band)?;
    let uniform = Painting::uniform(map, levels[0], area_of(table, loader)?);
    Ok(Painting {
        seasons: seasons.unwrap_or(uniform.seasons),
        levels,
        pattern,
        band: band.unwrap_or(uniform.band),
        ..uniform
    })
}

//! Reading a scenario's walls, maps, founders and events. All of them become commands.

use std::ops::RangeInclusive;

use super::document::Node;
use super::places::{self, Atlas};
use super::roster::Roster;
use super::units::{self, map_value, parameter_value};
use crate::common::error::Result;
use crate::model::climate::{Map, Paint};
use crate::model::command::{Command, Event, Inoculum, Operation, Portion, Selection};
use crate::model::layout::{MARKERS, MAX_AGE, MAX_ENERGY, MAX_NUTRIENT};
use crate::model::parameters::{Amount, PARAMETERS};
use crate::model::pattern::TOP;
use crate::model::rules::edit::{AMONG_ALL, AMONG_CELLS, AMONG_SPACE};
use crate::model::site::Cell;

/// The lists of commands, in the order in which they run within a tick.
pub const LISTS: [&str; 4] = ["walls", "maps", "founders", "events"];

/// Each pause between ticks looks at every event.
pub const MAX_EVENTS: usize = 10_000;
/// After this many rounds of stirring, one pair of neighbours in 65,536 is still together.
const USUAL_ROUNDS: u32 = 16;
pub const MAX_ROUNDS: u32 = 64;

#[derive(Clone, Copy)]
enum Kind {
    Inoculate,
    Kill,
    Wall,
    Erase,
    Nutrient,
    Relabel,
    Paint,
    Set,
    Stir,
    Reseed,
    Lift,
}

const KINDS: [(&str, Kind); 11] = [
    ("inoculate", Kind::Inoculate),
    ("kill", Kind::Kill),
    ("wall", Kind::Wall),
    ("erase", Kind::Erase),
    ("nutrient", Kind::Nutrient),
    ("relabel", Kind::Relabel),
    ("paint", Kind::Paint),
    ("set", Kind::Set),
    ("stir", Kind::Stir),
    ("reseed", Kind::Reseed),
    ("lift", Kind::Lift),
];

impl Kind {
    fn keys(self) -> Vec<&'static str> {
        let edit = |own: &[&'static str]| [own, &["where", "among", "share", "count"]].concat();
        match self {
            Self::Inoculate => edit(&["organism", "energy", "age", "heading", "marker"]),
            Self::Kill | Self::Wall | Self::Erase => edit(&[]),
            Self::Nutrient => edit(&["value"]),
            Self::Relabel => edit(&["marker"]),
            Self::Paint => {
                [&["map", "value", "season", "where"][..], &places::PATTERN_KEYS].concat()
            }
            Self::Set => vec!["key", "value"],
            Self::Stir => vec!["where", "rounds"],
            Self::Reseed => vec!["seed"],
            Self::Lift => vec!["stop"],
        }
    }
}

pub fn read(document: &Node, atlas: &mut Atlas, roster: &mut Roster) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for (list, implied) in
        LISTS.into_iter().zip([Some(Kind::Wall), Some(Kind::Paint), Some(Kind::Inoculate), None])
    {
        for table in document.get(list).map_or(&[][..], Node::items) {
            if events.len() == MAX_EVENTS {
                return Err(table.error(format!(
                    "a scenario has at most {MAX_EVENTS} walls, maps, founders and events"
                )));
            }
            events.push(event(table, implied, atlas, roster)?);
        }
    }
    Ok(events)
}

/// The keys of an event without those of its timing. An inoculation may bring organisms.
pub fn untimed(table: &Node, atlas: &mut Atlas, roster: &mut Roster) -> Result<Command> {
    let kind = table.require("do")?.choice(&KINDS)?;
    let own = if matches!(kind, Kind::Inoculate) { &["do", "organisms"][..] } else { &["do"] };
    table.only(&[&kind.keys(), own].concat())?;
    command(table, kind, atlas, roster)
}

fn event(
    table: &Node,
    implied: Option<Kind>,
    atlas: &mut Atlas,
    roster: &mut Roster,
) -> Result<Event> {
    let (kind, timing) = match implied {
        Some(kind) => (kind, &[][..]),
        None => (table.require("do")?.choice(&KINDS)?, &["do", "at", "every", "until"][..]),
    };
    table.only(&[&kind.keys(), timing].concat())?;
    let every = table.optional("every", |node| node.whole(1..=u64::MAX))?;
    let at = table.optional("at", |node| node.whole(0..=u64::MAX))?.or(every).unwrap_or(0);
    let until = match (table.get("until"), every) {
        (Some(node), None) => return Err(node.error("this goes with \"every\"")),
        (Some(node), Some(_)) => node.whole(at..=u64::MAX)?,
        (None, Some(_)) => u64::MAX,
        (None, None) => at,
    };
    Ok(Event {
        at,
        every: every.unwrap_or(1),
        until,
        command: command(table, kind, atlas, roster)?,
    })
}

fn command(table: &Node, kind: Kind, atlas: &mut Atlas, roster: &mut Roster) -> Result<Command> {
    let operation = match kind {
        Kind::Paint => return paint(table, atlas).map(Command::Paint),
        Kind::Stir => {
            let rounds = table.optional("rounds", |node| node.whole(1..=MAX_ROUNDS))?;
            return Ok(Command::Stir(places::place(table, atlas)?, rounds.unwrap_or(USUAL_ROUNDS)));
        }
        Kind::Reseed => return table.require("seed")?.whole(0..=u64::MAX).map(Command::Reseed),
        Kind::Lift => {
            let name = table.optional("stop", Node::text)?;
            return Ok(Command::Lift(name.map(|name| name.trim().to_lowercase())));
        }
        Kind::Set => {
            let choices: Vec<_> =
                PARAMETERS.iter().map(|parameter| (parameter.key, parameter)).collect();
            let parameter = table.require("key")?.choice(&choices)?;
            return Ok(Command::Set(
                parameter.key.to_owned(),
                parameter_value(parameter, table.require("value")?)?,
            ));
        }
        Kind::Inoculate => Operation::Inoculate(inoculum(table, roster)?),
        Kind::Kill => Operation::Kill,
        Kind::Wall => Operation::Wall,
        Kind::Erase => Operation::Erase,
        Kind::Nutrient => Operation::SetNutrient(table.require("value")?.whole(0..=MAX_NUTRIENT)?),
        Kind::Relabel => Operation::Relabel(span(table.require("marker")?, MARKERS - 1)?),
    };
    let choices = [("all", AMONG_ALL), ("cells", AMONG_CELLS), ("space", AMONG_SPACE)];
    let among = table.optional("among", |node| node.choice(&choices))?.unwrap_or(AMONG_ALL);
    let portion = match (table.get("share"), table.get("count")) {
        (Some(_), Some(count)) => return Err(count.error("give a share or a count, not both")),
        (Some(share), None) => Portion::Share(units::share(share)?),
        (None, Some(count)) => Portion::Count(count.whole(0..=u32::MAX)?),
        (None, None) => Portion::Share(Amount::ONE),
    };
    Ok(Command::Edit(Selection { region: places::place(table, atlas)?, portion, among }, operation))
}

/// One number, or the lowest and highest to draw from.
fn span(node: &Node, most: u32) -> Result<RangeInclusive<u32>> {
    let [low, high] = node.ends()?;
    let low = low.whole(0..=most)?;
    Ok(low..=high.whole(low..=most)?)
}

fn inoculum(table: &Node, roster: &mut Roster) -> Result<Inoculum> {
    let heading = table.optional("heading", |node| {
        node.choice(&Cell::HEADINGS.into_iter().zip(0..).collect::<Vec<_>>())
    })?;
    Ok(Inoculum {
        organism: roster.find(table.require("organism")?)?,
        energy: table.optional("energy", |node| node.whole(0..=MAX_ENERGY))?.unwrap_or(100),
        headings: heading.map_or(0..=7, |heading| heading..=heading),
        ages: table.optional("age", |node| span(node, MAX_AGE))?.unwrap_or(0..=0),
        markers: table.optional("marker", |node| span(node, MARKERS - 1))?.unwrap_or(0..=0),
    })
}

fn paint(table: &Node, atlas: &mut Atlas) -> Result<Paint> {
    let map = table.require("map")?.choice(&[
        ("light", Map::Light),
        ("temperature", Map::Temperature),
        ("supply", Map::Supply),
        ("antibiotic", Map::Antibiotic),
    ])?;
    let (value, pattern) = (table.require("value")?, places::pattern(table, atlas)?);
    if pattern.is_some() != (value.items().len() == 2) {
        return Err(value
            .error("give one value, or a pattern or image and the values at its bottom and top"));
    }
    let [bottom, top] = value.ends()?;
    let seasons = [("summer", [true, false]), ("winter", [false, true]), ("both", [true, true])];
    Ok(Paint {
        map,
        seasons: table.optional("season", |node| node.choice(&seasons))?.unwrap_or([true, true]),
        levels: [map_value(map, bottom)?, map_value(map, top)?],
        pattern,
        band: table.optional("band", places::band)?.unwrap_or([0, TOP]),
        region: places::place(table, atlas)?,
    })
}

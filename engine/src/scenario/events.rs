//! Reading a scenario's walls, maps, founders and events. Each is a command with a schedule.

use super::command::parse::{self, Kind};
use super::compile::{MAX_VALUE_EVENTS, sets_value};
use super::files::{Loader, check_attached};
use super::input::InputValue;
use super::organism_list::OrganismList;
use super::{Command, Scenario};
use crate::common::error::Result;
use crate::model::command::Event;
use crate::model::rules::random::{self, Stream};

/// The lists of commands, in the order in which they run within a tick, and the kind that each implies.
pub const LISTS: [(&str, Option<Kind>); 4] = [
    ("walls", Some(Kind::Wall)),
    ("maps", Some(Kind::Paint)),
    ("founders", Some(Kind::Inoculate)),
    ("events", None),
];

/// Limited because every event is examined between batches of ticks.
pub const MAX_EVENTS: usize = 10_000;

/// An event that has yet to be fitted to the world.
pub struct EventRequest<'a> {
    table: &'a InputValue,
    command: Command,
}

pub fn read<'a>(
    document: &'a InputValue,
    loader: &mut Loader<'_>,
) -> Result<Vec<EventRequest<'a>>> {
    let mut requests = Vec::new();
    for (list, implied) in LISTS {
        for table in document.get(list).map_or(&[][..], InputValue::items) {
            if requests.len() == MAX_EVENTS {
                return Err(table.error(format!(
                    "a scenario has at most {MAX_EVENTS} walls, maps, founders and events"
                )));
            }
            let (kind, other_keys) = match implied {
                Some(kind) => (kind, &[][..]),
                None => (Kind::read(table)?, &["do", "at", "every", "until"][..]),
            };
            let command = parse::read(table, kind, other_keys, loader)?;
            requests.push(EventRequest { table, command });
        }
    }
    Ok(requests)
}

pub fn resolve(
    requests: Vec<EventRequest<'_>>,
    scenario: &Scenario,
    organisms: &mut OrganismList,
) -> Result<Vec<Event>> {
    let (mut events, mut value_events, mut attached) = (Vec::new(), 0, 0);
    for (nth, EventRequest { table, command }) in (0..).zip(requests) {
        let [at, every, until] = schedule(table)?;
        let key = random::key(scenario.seed, at, Stream::Event(nth));
        let command = command.resolve(scenario, organisms, key)?;
        table.locate_error(scenario.check_has_effect(&command, &organisms.all))?;
        attached += command.attached_bytes();
        table.locate_error(check_attached(attached))?;
        let event = Event { at, every, until, command };
        value_events += usize::from(sets_value(&event));
        if value_events > MAX_VALUE_EVENTS {
            return Err(table.error(format!(
                "at most {MAX_VALUE_EVENTS} events set values; a definition can depend on the tick"
            )));
        }
        events.push(event);
    }
    Ok(events)
}

/// The first tick, the interval and the last tick.
fn schedule(table: &InputValue) -> Result<[u64; 3]> {
    let every = table.optional("every", |value| value.whole(1..=u64::MAX))?;
    let at = table.optional("at", |value| value.whole(0..=u64::MAX))?.or(every).unwrap_or(0);
    let until = match (table.get("until"), every) {
        (Some(until), None) => return Err(until.error("this goes with \"every\"")),
        (Some(until), Some(_)) => until.whole(at..=u64::MAX)?,
        (None, Some(_)) => u64::MAX,
        (None, None) => at,
    };
    Ok([at, every.unwrap_or(1), until])
}

//! Reading what a scenario declares in the model language. Its code is checked when it is compiled.

use gigaplate_language::number::{approximately, decimal, ratio};

use super::input::InputValue;
use crate::common::error::{Result, suggestion};
use crate::common::name::Name;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::*;
use crate::model::rules::edit::{AMONG_ALL, AMONG_CELLS, AMONG_SPACE};

pub const KEYS: [&str; 13] = [
    "values",
    "definitions",
    "fields",
    "variables",
    "birth",
    "reactions",
    "contacts",
    "adjust",
    "statistics",
    "views",
    "genome",
    "genes",
    "body",
];
/// The choices of the key `among`.
pub const AMONG: [(&str, u32); 3] =
    [("all", AMONG_ALL), ("cells", AMONG_CELLS), ("space", AMONG_SPACE)];
const DOMAIN_KEYS: [&str; 7] = ["min", "max", "step", "states", "scale", "start", "help"];

pub fn read(document: &InputValue) -> Result<Declarations> {
    let within = |table: &str, key: &str| document.get(table).and_then(|table| table.get(key));
    let code = |name, input: &InputValue| Ok((name, input.code()?));
    let value = |name, input: &InputValue| Ok((name, value(input)?));
    let list = |key| document.get(key).map_or(&[][..], InputValue::items);
    let words =
        |key| within("genome", key).map_or(Ok(Vec::new()), |list| names(list, MAX_GENOME_WORDS));
    if let Some(table) = list("reactions").iter().chain(list("contacts")).nth(MAX_DECLARED_RULES) {
        let cause = format!("a scenario has at most {MAX_DECLARED_RULES} reactions and contacts");
        return Err(table.error(cause));
    }
    document.optional("genome", |table| table.check_keys(&["senses", "actions"]))?;
    let biologies = [("standard", false), ("blank", true)];
    let declarations = Declarations {
        is_blank: within("world", "biology").map_or(Ok(false), |word| word.choice(&biologies))?,
        has_four_neighbours: within("world", "neighbours")
            .map_or(Ok(false), has_four_neighbours)?,
        values: named(document, "values", MAX_VALUES, value)?,
        definitions: named(document, "definitions", MAX_DEFINITIONS, code)?,
        fields: named(document, "fields", MAX_FIELDS, field)?,
        variables: named(document, "variables", MAX_VARIABLES, variable)?,
        birth: document
            .optional("birth", |table| table.check_keys(&["do"])?.require("do")?.code())?,
        reactions: list("reactions").iter().map(|table| rule(table, &[])).collect::<Result<_>>()?,
        contacts: list("contacts").iter().map(contact).collect::<Result<_>>()?,
        adjustments: named(document, "adjust", MAX_DEFINITIONS, code)?,
        statistics: named(document, "statistics", MAX_STATISTICS, code)?,
        views: named(document, "views", MAX_VIEWS, view)?,
        senses: words("senses")?,
        actions: words("actions")?,
        genes: list("genes").iter().map(gene).collect::<Result<_>>()?,
        body: document.optional("body", body)?,
    };
    declarations.check().map_err(|(path, cause)| {
        let step = |table: &'_ InputValue, key: &str| -> InputValue {
            let item = key.parse().ok().and_then(|nth: usize| table.items().get(nth));
            table.get(key).or(item).unwrap_or(table).clone()
        };
        path.split('.').fold(document.clone(), |table, key| step(&table, key)).error(cause)
    })?;
    for (name, input) in document.optional("values", InputValue::entries)?.unwrap_or_default() {
        // A misspelt override would otherwise add a value, and change nothing.
        if input.is_override() && !declarations.mentions(name) {
            let known = declarations.values.iter().map(|(known, _)| known.as_str());
            let hint = suggestion(name, known.filter(|known| known != name));
            return Err(input.error(format!("no rule uses this value; {hint}")));
        }
    }
    Ok(declarations)
}

/// A number, or a percentage in quotes.
fn value(input: &InputValue) -> Result<f64> {
    let percent = input.text().ok().and_then(|text| decimal(text.trim().strip_suffix('%')?.trim()));
    percent.map_or_else(
        || input.number(-MAX_VALUE..=MAX_VALUE),
        |percent| Ok(approximately(&(percent / ratio(100)))),
    )
}

fn has_four_neighbours(input: &InputValue) -> Result<bool> {
    match input.whole(4..=8) {
        Ok(count @ (4 | 8)) => Ok(count == 4),
        _ => Err(input.error("expected 4 or 8")),
    }
}

fn name(input: &InputValue) -> Result<Name> {
    input.text()?.parse().map_err(|cause: String| input.error(cause))
}

fn names(list: &InputValue, most: usize) -> Result<Vec<Name>> {
    match list.items().get(most) {
        Some(extra) => Err(extra.error(format!("this list has at most {most} names"))),
        None => list.items().iter().map(name).collect(),
    }
}

/// Reads each entry of a table whose keys are names.
pub fn named<T>(
    parent: &InputValue,
    key: &str,
    most: usize,
    read: impl Fn(Name, &InputValue) -> Result<T>,
) -> Result<Vec<T>> {
    let entries = parent.optional(key, InputValue::entries)?.unwrap_or_default();
    if let Some((_, extra)) = entries.get(most) {
        return Err(extra.error(format!("a scenario has at most {most} {key}")));
    }
    let entry = |(name, input): &(String, InputValue)| {
        read(name.parse().map_err(|cause: String| input.error(cause))?, input)
    };
    entries.iter().map(entry).collect()
}

fn optional_code(table: &InputValue, key: &str) -> Result<Option<Code>> {
    table.optional(key, InputValue::code)
}

fn help(table: &InputValue) -> Result<String> {
    Ok(table.optional("help", InputValue::text)?.unwrap_or_default().trim().to_owned())
}

fn domain(name: Name, table: &InputValue, other_keys: &[&str]) -> Result<Domain> {
    table.check_keys(&[&DOMAIN_KEYS, other_keys].concat())?;
    let number = |input: &InputValue| input.number(-MAX_VALUE..=MAX_VALUE);
    let states = table.optional("states", |list| names(list, MAX_STATES))?;
    let step = table.optional("step", |input| input.number(FINEST_STEP..=1.0))?.unwrap_or(1.0);
    let in_steps = |input: &InputValue| {
        let steps = number(input)? / step;
        match (steps - steps.round()).abs() < 1e-4 {
            true => Ok(steps.round() as i64),
            false => Err(input.error(format!("this must be a whole number of steps of {step}"))),
        }
    };
    let [least, most] =
        match (&states, ["min", "max", "step"].iter().find_map(|key| table.get(key))) {
            (Some(_), Some(key)) => return Err(key.error("give \"states\" or a range, not both")),
            (Some(states), None) => [0, states.len() as i64 - 1],
            (None, _) => {
                [table.optional("min", in_steps)?.unwrap_or(0), in_steps(table.require("max")?)?]
            }
        };
    let too_wide =
        |_| table.error("its range needs more than 32 bits; use a larger step or a smaller range");
    let scale = table.optional("scale", |input| {
        let [low, high] = input.pair()?;
        Ok([number(low)?, number(high)?])
    })?;
    Ok(Domain {
        name,
        help: help(table)?,
        least: least.try_into().map_err(too_wide)?,
        max_level: most.saturating_sub(least).max(0).try_into().map_err(too_wide)?,
        step,
        states: states.unwrap_or_default(),
        scale: scale.unwrap_or([least, most].map(|steps| steps as f64 * step)),
        start: optional_code(table, "start")?,
    })
}

fn field(name: Name, table: &InputValue) -> Result<Field> {
    Ok(Field {
        domain: domain(name, table, &["energy", "diffusion", "decay", "supply"])?,
        is_energy: table.optional("energy", InputValue::switch)?.unwrap_or(false),
        diffusion: optional_code(table, "diffusion")?,
        decay: optional_code(table, "decay")?,
        supply: optional_code(table, "supply")?,
    })
}

fn variable(name: Name, table: &InputValue) -> Result<Variable> {
    Ok(Variable { domain: domain(name, table, &["child"])?, child: optional_code(table, "child")? })
}

fn rule(table: &InputValue, other_keys: &[&str]) -> Result<DeclaredRule> {
    table.check_keys(&[&["name", "among", "when", "do"], other_keys].concat())?;
    Ok(DeclaredRule {
        name: name(table.require("name")?)?,
        among: table.optional("among", |word| word.choice(&AMONG))?,
        when: optional_code(table, "when")?,
        statements: table.require("do")?.code()?,
    })
}

fn contact(table: &InputValue) -> Result<Contact> {
    Ok(Contact {
        rule: rule(table, &["partner", "prefer", "toward"])?,
        partner: optional_code(table, "partner")?,
        prefer: optional_code(table, "prefer")?,
        toward: optional_code(table, "toward")?,
    })
}

fn gene(table: &InputValue) -> Result<DeclaredGene> {
    table.check_keys(&["when", "text", "copies", "drifts"])?;
    Ok(DeclaredGene {
        when: optional_code(table, "when")?,
        text: table.require("text")?.code()?,
        copies: table.optional("copies", |input| input.whole(1..=MAX_GENES as u32))?.unwrap_or(1),
        drifts: table.optional("drifts", InputValue::switch)?.unwrap_or(false),
    })
}

fn body(table: &InputValue) -> Result<DeclaredBody> {
    table.check_keys(&["parent", "birth", "shapes", "nursery"])?;
    let shapes = |table: &InputValue| {
        let entries = table.check_keys(&Shape::NAMED.map(|(name, _)| name))?.entries()?;
        let shape = |(key, input): &(String, InputValue)| {
            let (_, shape) = Shape::NAMED.into_iter().find(|(name, _)| name == key)?;
            Some(input.code().map(|code| (shape, code)))
        };
        entries.iter().filter_map(shape).collect()
    };
    Ok(DeclaredBody {
        parent: table.require("parent")?.code()?,
        birth: table.optional("birth", name)?,
        shapes: table.optional("shapes", shapes)?.unwrap_or_default(),
        nursery: table.optional("nursery", nursery)?,
    })
}

fn nursery(table: &InputValue) -> Result<Nursery> {
    table.check_keys(&["side", "ticks", "values", "start"])?;
    Ok(Nursery {
        side: table.require("side")?.whole(NURSERY_SIDES)?,
        ticks: table.require("ticks")?.whole(NURSERY_TICKS)?,
        values: named(table, "values", MAX_VALUES, |name, input| Ok((name, value(input)?)))?,
        start: optional_code(table, "start")?,
    })
}

fn view(name: Name, table: &InputValue) -> Result<DeclaredView> {
    table.check_keys(&["cells", "ground", "legend", "help"])?;
    let label = |(label, colour): &(String, InputValue)| {
        Ok((
            label.clone(),
            colour
                .whole(0..=0xff_ffff)
                .map_err(|_| colour.error("expected a colour, as in 0xff8800"))?,
        ))
    };
    let labels = table.optional("legend", InputValue::entries)?.unwrap_or_default();
    Ok(DeclaredView {
        name,
        help: help(table)?,
        cells: optional_code(table, "cells")?,
        ground: optional_code(table, "ground")?,
        legend: labels.iter().map(label).collect::<Result<_>>()?,
    })
}

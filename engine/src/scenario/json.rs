//! Keys that a program gives as JSON values. They are checked as a file's are, and an error names the key.

use serde_json::Value as Json;

use super::input::{InputValue, Value, fold_case};
use super::location::Location;
use super::{Scenario, ScenarioBuilder};
use crate::common::error::Result;

impl InputValue {
    pub fn from_json(key: &str, json: &Json) -> Result<Self> {
        let child =
            |name: &str| if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") };
        let value = match json {
            Json::Null => return Err(Location::argument(key).error("it has no value")),
            Json::Bool(on) => Value::Switch(*on),
            Json::Number(number) => (number.as_i128())
                .map_or_else(|| Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Integer),
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => {
                let item = |(nth, item): (u32, _)| Self::from_json(&child(&nth.to_string()), item);
                Value::List((1..).zip(items).map(item).collect::<Result<_>>()?)
            }
            Json::Object(entries) => {
                let entry = |(name, entry): (&String, _)| {
                    let name = fold_case(name);
                    Self::from_json(&child(&name), entry).map(|entry| (name, entry))
                };
                Value::table(entries.iter().map(entry))?
            }
        };
        Ok(Self::argument(key, value))
    }
}

impl Scenario {
    /// Starts from the keys of a scenario file as a JSON object. It is called `name`.
    pub fn from_json(name: &str, keys: &Json) -> Result<ScenarioBuilder> {
        let document = InputValue::from_json("", keys)?;
        let add =
            |builder: ScenarioBuilder, (key, value): &(String, _)| builder.set_parsed(key, value);
        Ok(document.entries()?.iter().fold(Self::from_toml(name, ""), add))
    }
}

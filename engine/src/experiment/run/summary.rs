//! The result of a run, and its JSON.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::state_hash::StateHash;
use crate::experiment::error::Result;
use crate::simulation::{Simulation, Stop};
use crate::statistics::{Figure, Statistics};

/// How a run ended.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunSummary {
    /// The statistics at its last tick.
    pub statistics: Statistics,
    /// The world's hash at that tick.
    pub hash: StateHash,
    /// Why the world stopped by itself, if it did.
    pub stopped: Option<Stop>,
    /// The mean speed, with the time taken by frames and checkpoints counted in.
    pub ticks_per_second: f64,
    /// The path of `report.html`, if the run had a folder.
    pub report: Option<PathBuf>,
    /// Why its film could not be written. Every other result was.
    pub film_failure: Option<String>,
    pub(super) json: Value,
}

impl RunSummary {
    pub(super) async fn new(
        world: &mut Simulation,
        statistics: Statistics,
        ticks_per_second: f64,
    ) -> Result<Self> {
        let (hash, stopped) = (world.hash().await?, world.stopped().cloned());
        let scenario = world.scenario();
        let mut json = json!({
            "scenario": scenario.name(),
            "size": scenario.size(),
            "seed": scenario.seed(),
            "tick": statistics.tick,
            "hash": hash,
            "population": statistics.population,
            "species": statistics.species,
            "generations": statistics.generations,
            "stopped": stopped.as_ref().map(Stop::to_string),
            "backend": world.backend().kind(),
            "adapter": world.backend().to_string(),
            "ticks_per_second": ticks_per_second,
        });
        if !scenario.declarations.is_empty() {
            let columns = statistics.declared.iter().map(|(name, figure)| match figure {
                Figure::Count(count) => (name, json!(count)),
                _ => (name, json!(figure.number())),
            });
            json["values"] = scenario.values().map(|(name, _)| (name, world.value(name))).collect();
            json["statistics"] = columns.collect();
            json["firings"] = statistics.firings(&statistics.totals).into_iter().collect();
        }
        quote_large_seeds(&mut json);
        Ok(Self {
            statistics,
            hash,
            stopped,
            ticks_per_second,
            report: None,
            film_failure: None,
            json,
        })
    }

    /// One JSON object on one line, whose fields also start `run.json`.
    pub fn to_json(&self) -> String {
        self.json.to_string()
    }
}

/// Turns each seed of 2⁵³ or more into a string, since JavaScript would round it as a number.
pub(super) fn quote_large_seeds(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(quote_large_seeds),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| match field.as_u64() {
            Some(seed) if key.ends_with("seed") && seed >= 1 << f64::MANTISSA_DIGITS => {
                *field = json!(seed.to_string());
            }
            _ => quote_large_seeds(field),
        }),
        _ => {}
    }
}

//! Checking that two backends give the same history, and finding the first difference if not.

use std::fmt;

use crate::backend::Backend;
use crate::common::error::Result;
use crate::common::state_hash::StateHash;
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneField;
use crate::model::layout::{Intent, Origin, Physiology, SHARE, Species, Traits, Vitals};
use crate::model::planes::{Planes, Scratch};
use crate::model::rules::Pass;
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::simulation::state::position_chunks;
use crate::statistics::Statistics;

/// What [`compare`] found.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// The hash and statistics that both ended with.
    Agree(StateHash, Box<Statistics>),
    /// The first difference.
    Differ(Mismatch),
}

/// The first place at which two runs differ.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick during which it arose.
    pub tick: u64,
    /// The pass, or none for the commands and census that follow the tick.
    pub pass: Option<Pass>,
    /// A position, or the statistics.
    pub place: String,
    /// The field there.
    pub field: &'static str,
    /// Its value on each side.
    pub values: [u64; 2],
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, pass, place, field, values: [first, second] } = self;
        let stage = pass.map_or("commands and census", Pass::name);
        write!(f, "tick {tick}, {stage}, {place}: {field} is {first} against {second}")
    }
}

/// Runs a scenario on two backends, comparing hashes and statistics every `interval` ticks. On a
/// difference it runs the last interval again pass by pass, to say where that arose.
pub async fn compare(
    scenario: &Scenario,
    backends: [&Backend; 2],
    ticks: u64,
    interval: u64,
) -> Result<Verdict> {
    compare_sides(backends.map(|backend| (scenario, backend)), ticks, interval).await
}

type Sides<'a> = [(&'a Scenario, &'a Backend); 2];

async fn start(sides: Sides<'_>) -> Result<[Simulation; 2]> {
    Ok([
        Simulation::new(sides[0].0, sides[0].1).await?,
        Simulation::new(sides[1].0, sides[1].1).await?,
    ])
}

async fn compare_sides(sides: Sides<'_>, ticks: u64, interval: u64) -> Result<Verdict> {
    let [mut first, mut second] = start(sides).await?;
    let mut agreed = 0;
    loop {
        let (tick, hashes) = (first.tick(), [first.hash().await?, second.hash().await?]);
        let statistics = first.statistics().await?;
        if hashes[0] != hashes[1] || statistics != second.statistics().await? {
            drop((first, second));
            let unrepeatable = Mismatch {
                tick,
                pass: None,
                place: "nowhere that a second run shows".to_owned(),
                field: "the hash",
                values: hashes.map(|hash| hash.0),
            };
            return Ok(Verdict::Differ(locate(sides, agreed, tick).await?.unwrap_or(unrepeatable)));
        }
        if tick >= ticks || first.stopped().is_some() {
            return Ok(Verdict::Agree(hashes[0], Box::new(statistics)));
        }
        agreed = tick;
        for side in [&mut first, &mut second] {
            side.step(interval.clamp(1, ticks - tick)).await?;
        }
    }
}

/// Runs both sides to the tick `agreed`, and from there compares them after every step.
async fn locate(sides: Sides<'_>, agreed: u64, differed: u64) -> Result<Option<Mismatch>> {
    let mut pair = start(sides).await?;
    for side in &mut pair {
        side.step(agreed).await?;
    }
    if let Some(mismatch) = first_difference(&mut pair, agreed, None).await? {
        return Ok(Some(mismatch));
    }
    for tick in agreed + 1..=differed {
        let passes: Vec<_> = pair[0].stepper.steps().iter().map(|step| Some(step.pass())).collect();
        for (nth, stage) in passes.into_iter().chain([None]).enumerate() {
            for side in &mut pair {
                match stage {
                    Some(_) => drop(side.run_steps(nth..nth + 1).await?),
                    None => side.finish_tick(tick).await?,
                }
            }
            if let Some(mismatch) = first_difference(&mut pair, tick, stage).await? {
                return Ok(Some(mismatch));
            }
        }
    }
    Ok(None)
}

async fn first_difference(
    [a, b]: &mut [Simulation; 2],
    tick: u64,
    pass: Option<Pass>,
) -> Result<Option<Mismatch>> {
    let world = a.world;
    let mismatch = |place, (field, values)| Ok(Some(Mismatch { tick, pass, place, field, values }));
    let pitch = world.pitch as usize;
    let stored = a.scenario.declarations.stored();
    let declared: Vec<_> = stored.map(|(domain, bits)| (domain.name.as_str(), bits)).collect();
    let tables = [a.stepper.read_table().await?, b.stepper.read_table().await?];
    for indices in position_chunks(world) {
        let start = indices.start;
        let read = async |side: &mut Simulation| {
            let planes = side.stepper.read_positions(indices.clone()).await?;
            Result::<_>::Ok((planes, side.stepper.read_scratch(indices.clone()).await?))
        };
        let (ours, theirs) = (read(a).await?, read(b).await?);
        for index in indices.filter(|index| index % pitch < world.width as usize) {
            if let Some(field) =
                first_unequal([(&ours, &tables[0]), (&theirs, &tables[1])].map(|(side, table)| {
                    position_fields(side, table, index - start).chain(declared_levels(
                        &side.0,
                        &declared,
                        index - start,
                    ))
                }))
            {
                return mismatch(format!("position ({}, {})", index % pitch, index / pitch), field);
            }
        }
    }
    if pass.is_none() {
        let statistics = [a.statistics().await?, b.statistics().await?];
        let counts = statistics.map(|side| side.totals.named().chain(side.firings(&side.totals)));
        if let Some(field) = first_unequal(counts) {
            return mismatch("the statistics".to_owned(), field);
        }
    }
    Ok(None)
}

fn first_unequal<T: Into<u64>>(
    [ours, theirs]: [impl Iterator<Item = (&'static str, T)>; 2],
) -> Option<(&'static str, [u64; 2])> {
    let mut both =
        ours.zip(theirs).map(|((name, ours), (_, theirs))| (name, [ours.into(), theirs.into()]));
    both.find(|(_, [ours, theirs])| ours != theirs)
}

/// Earlier passes' fields come first, since they are the cause of later ones.
fn position_fields(
    (planes, scratch): &(Planes, Scratch),
    (species, origins): &(Vec<Species>, Vec<Origin>),
    offset: usize,
) -> impl Iterator<Item = (&'static str, u32)> + use<> {
    let (occupancy, mut vitals, mut traits, ground) = planes.words(offset);
    let mut entry = (species[planes.slot(offset)], origins[planes.slot(offset)]);
    if occupancy.alive() == 0 {
        (vitals, traits, entry) = (Vitals(0), Traits(0), Default::default());
    }
    let intent = Intent(scratch.intents[offset].into());
    let amount = if intent.action() >= SHARE { scratch.amounts[offset] } else { 0 };
    let scratch_fields = [("amount", amount.into()), ("claim", scratch.claims[offset].into())];
    (intent.fields().chain(scratch_fields))
        .chain(occupancy.with_slot(0).fields().chain(vitals.fields()))
        .chain(traits.fields().chain(ground.fields()))
        .chain(species_fields(entry.0, entry.1))
}

/// The level of each declared field, and where a cell lives of each variable.
fn declared_levels(
    planes: &Planes,
    declared: &[(&'static str, PlaneField)],
    offset: usize,
) -> impl Iterator<Item = (&'static str, u32)> {
    declared.iter().map(move |&(name, PlaneField { plane, shift, mask })| {
        let is_stale =
            matches!(plane, Plane::Variables(_)) && planes.occupancy[offset].alive() == 0;
        (name, if is_stale { 0 } else { planes.plane(plane)[offset] >> shift & mask })
    })
}

fn species_fields(species: Species, origin: Origin) -> impl Iterator<Item = (&'static str, u32)> {
    let lineage = [
        ("founder", species.founder),
        ("its species' birth tick", origin.born_low),
        ("its species' site", origin.site),
    ];
    (lineage.into_iter().chain(Physiology(species.physiology).fields()))
        .chain(species.rule_list().map(|rule| ("a rule", rule)))
        .chain(species.extension_list().map(|extension| ("a rule's extension", extension)))
        .chain(species.threshold_list().map(|threshold| ("a threshold", threshold.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a lone cell twice, and on one side changes a parameter after tick 12.
    fn mismatch_after(key: &str, value: &str) -> String {
        let plain = "
            [world]
            size = '9x7'
            [organisms.alga]
            genome = 'otherwise: rest'
            [[founders]]
            organism = 'alga'
            energy = 100
            where = { x = 5, y = 3 }";
        let changed =
            format!("{plain}\n[[events]]\nat = 12\ndo = 'set'\nkey = '{key}'\nvalue = {value}");
        let [plain, changed] =
            [plain, &changed].map(|text| Scenario::from_toml("test", text).build().unwrap());
        let sides = [(&plain, &Backend::Cpu), (&changed, &Backend::Cpu)];
        match pollster::block_on(compare_sides(sides, 30, 10)).unwrap() {
            Verdict::Differ(mismatch) => mismatch.to_string(),
            Verdict::Agree(..) => panic!("a change of {key} went unnoticed"),
        }
    }

    #[test]
    fn a_mismatch_names_tick_pass_position_and_field() {
        let message = mismatch_after("cost.upkeep", "5");
        assert!(message.starts_with("tick 13, apply, position (5, 3): energy is "), "{message}");
    }
}

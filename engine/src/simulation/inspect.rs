//! Inspecting one position: its quantities, the rule that its cell will follow, and its ancestry.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Simulation;
use super::adjusted::AdjustedWords;
use super::bodies::Body;
use crate::common::error::Result;
use crate::lineage::Ancestor;
use crate::lineage::jobs::Ancestry;
use crate::model::biology::compiled::division_chance;
use crate::model::declared::declarations::Declarations;
use crate::model::genome::Genome;
use crate::model::layout::*;
use crate::model::planes::Planes;
use crate::model::quantities;
use crate::model::quantity::{Owner, Probe, Quantity, SpeciesWords, Unit};
use crate::model::rates::Rates;
use crate::model::rules::Context;
use crate::model::rules::directions::{neighbour, offsets};
use crate::model::rules::intent::{first_matching_rule, senses, unmet_requirements};
use crate::model::rules::neighbours::{Neighbourhood, block_diagonals, classify_neighbours};
use crate::model::rules::random::FOR_DECISION;
use crate::model::rules_1::RulesVersion;
use crate::model::site::Site;
use crate::scenario::Scenario;

/// The most ancestors that an inspection lists, apart from the founder.
const MAX_ANCESTORS: usize = 24;

/// What [`Simulation::inspect`] finds.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Inspection {
    /// Ticks done.
    pub tick: u64,
    /// The position.
    pub at: [u32; 2],
    /// What is there.
    pub site: Site,
    /// The light, from 0 to 1.
    pub light: f64,
    /// The temperature, in degrees.
    pub temperature: f64,
    /// The dose, in multiples of the MIC of a strain with no resistance.
    pub antibiotic: f64,
    /// The quantities of the cell, such as its energy. Empty if there is no cell.
    pub cell_readings: Vec<Reading>,
    /// The quantities of the ground and the environment, such as the nutrient and the light.
    pub position_readings: Vec<Reading>,
    /// Which of its genome's rules the cell will follow in the next tick. With none, it rests.
    pub rule: Option<usize>,
    /// For each rule before that one, why it is passed over.
    pub passed_over: Vec<String>,
    /// The cell's species, and then up to 24 ancestors that the tree has kept, and the founder.
    pub ancestry: Vec<Ancestor>,
    /// A line for each of the scenario's `[[genes]]` that the cell expresses.
    pub genes: Vec<String>,
    /// The body that the cell is a part of, in a scenario with bodies.
    pub body: Option<Body>,
}

/// One quantity at one position, ready to show.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Reading {
    /// Such as `optimum` or `last action`.
    pub label: String,
    /// The value with its unit, such as `25.5 °C` or `divide`.
    pub text: String,
    /// A sentence on what it means.
    pub meaning: String,
}

/// Leaves out the flags `alive` and `wall`, which say what kind of position it is.
fn readings(scenario: &Scenario, owner: Owner, probe: &Probe<'_>) -> Vec<Reading> {
    let is_shown = |known: &Quantity| known.owner == owner && !matches!(known.unit, Unit::Flag);
    let read = |known: Quantity| {
        let text = known.unit.format(known.level(probe)?);
        Some(Reading { label: known.label.to_owned(), text, meaning: known.meaning.to_owned() })
    };
    scenario.quantities().filter(is_shown).filter_map(read).collect()
}

impl Simulation {
    /// Describes one position. Only it, its neighbours and any body are read from the backend.
    pub async fn inspect(&mut self, at: [u32; 2]) -> Result<Inspection> {
        let world = self.world;
        let body = self.body(at).await?;
        let around = (0..8).map(|direction| neighbour(&world, at, direction)).chain([at]);
        let indices = around.map(|at| world.index_at(at)).map(|index| index..index + 1);
        let positions = self.stepper.read_ranges(&indices.collect::<Vec<_>>()).await?;
        let (words, cx) = (positions.words(8), self.tick_context(self.elapsed));
        let environment = self.maps.environment(at, cx.tick.winter, cx.tick.map_dither);
        let slot = positions.slot(8) as u32;
        let (species, origins) = self.stepper.read_slots(slot as usize..slot as usize + 1).await?;

        let genome = Genome::of(&species[0], &self.scenario.declarations);
        let (mut rule, mut passed_over, mut ancestry) = (None, Vec::new(), Vec::new());
        let mut genes = Vec::new();
        if words.0.alive() != 0 {
            genes = self.model.anatomy.gene_lines(&positions, 8);
            let adjusted = self.adjusted_words(&cx, at).await?;
            passed_over = reasons_for_skipping(
                (&cx, self.rules_version, &self.scenario.declarations),
                at,
                &positions,
                (&species[0], &genome),
                adjusted.environment.unwrap_or(environment),
                &adjusted,
            );
            rule = genome.rules().nth(passed_over.len()).map(|_| passed_over.len());
            ancestry = self.ancestry(slot).await?;
        }
        let probe = Probe {
            at,
            planes: &positions,
            offset: 8,
            species: SpeciesWords::of(&species[0]),
            maps: &self.maps,
            winter: cx.tick.winter,
        };
        let value = |quantity: Quantity| quantity.value(&probe).unwrap_or_default();
        Ok(Inspection {
            tick: self.elapsed,
            at,
            site: Site::unpack((&positions, 8), &self.scenario.declarations.readers(), |_| {
                (genome, origins[0].id())
            }),
            light: value(quantities::LIGHT),
            temperature: value(quantities::TEMPERATURE),
            antibiotic: value(quantities::ANTIBIOTIC),
            cell_readings: readings(&self.scenario, Owner::Cell, &probe),
            position_readings: readings(&self.scenario, Owner::Position, &probe),
            rule,
            passed_over,
            ancestry,
            genes,
            body,
        })
    }

    /// Starts on the backend, since the tree lacks species born since the last collection.
    async fn ancestry(&mut self, mut slot: u32) -> Result<Vec<Ancestor>> {
        self.submit_collection().await?;
        let (mut ids, mut young) = (Vec::new(), Vec::new());
        while slot != NO_PARENT && young.len() < MAX_ANCESTORS {
            let (species, origins) =
                self.stepper.read_slots(slot as usize..slot as usize + 1).await?;
            if species[0].taken != UNLISTED {
                break;
            }
            ids.push(origins[0].id());
            young.push(species[0]);
            slot = origins[0].parent;
        }
        self.ask_lineage(Ancestry { ids, young, slot, limit: MAX_ANCESTORS }).await
    }
}

/// Why each rule before the one that acts is skipped. `positions` holds the eight neighbours in
/// the order of the compass, and then the cell.
fn reasons_for_skipping(
    (cx, rules_version, declarations): (&Context, RulesVersion, &Declarations),
    at: [u32; 2],
    positions: &Planes,
    (species, genome): (&Species, &Genome),
    environment: Environment,
    adjusted: &AdjustedWords,
) -> Vec<String> {
    let (words, sides) = (positions.words(8), [cx.world.width, cx.world.height]);
    let surface = |nth: usize| (positions.occupancy[nth].0 >> SURFACE_SHIFT) as u8;
    let ring = |direction: usize| {
        let inside = |n: usize| (1..=sides[n]).contains(&(at[n] + offsets(direction as u32)[n]));
        let open = cx.world.walled == 0 || (inside(0) && inside(1));
        if open { surface(direction) } else { SURFACE_WALL as u8 }
    };
    let masks = classify_neighbours(
        block_diagonals(ring, rules_version.corner_wall()),
        surface(8),
        words.2.key() as u8,
        cx.rates.reach as u8,
    );
    let [space, cells, kin, prey] = <[u8; 4]>::from(masks).map(u32::from);
    let near = Neighbourhood { space, cells, kin, prey };
    let draw = cx.draw(FOR_DECISION, cx.world.position_at(at));
    let sensed = senses(words.1, words.3, near, environment, draw);
    let physiology = adjusted.physiology.unwrap_or(Physiology(species.physiology));
    let chance = (adjusted.division)
        .unwrap_or_else(|| division_chance(&cx.rates, physiology, environment.dose()));
    let unmet = unmet_requirements(&cx.rates, (words.1, words.2, words.3), near, chance, draw);
    // Tests one condition with the tick's vitals code, as the only rule of a genome.
    let is_met = |condition: Rule| {
        let alone = Species { rules: [[condition.0; 4]; 2], ..*species };
        dispatch!(Level::new(), simd => first_rule_of_one(simd, &alone, sensed, unmet.0))
            == condition.0
    };
    let reason = |(nth, rule): (usize, Rule)| {
        let extension = RuleExtension(species.extension_list()[nth]);
        if let Some(condition) = extension.unmet_condition(declarations, positions, 8) {
            return Some(format!("\"{condition}\" does not hold"));
        }
        let of_fact =
            |fact: u32| Rule(rule.0 & Rule(0).with_required(1 << fact).with_forbidden(1 << fact).0);
        match (0..FACTS).find(|&fact| !is_met(of_fact(fact))) {
            Some(fact) => {
                Some(format!("\"{}\" does not hold", genome.condition(rule, fact as usize)))
            }
            None if adjusted.blocked_rules >> nth & 1 != 0 => {
                Some("it holds, but its action's own conditions do not".to_owned())
            }
            None if is_met(rule) => None,
            None => {
                let cause = why_impossible(&cx.rates, rule.action(), (words.1, words.2), near);
                Some(format!("it holds, but {cause}"))
            }
        }
    };
    genome.rules().enumerate().map_while(reason).collect()
}

/// The reason why an action is impossible. The caller has found that it is.
fn why_impossible(
    rates: &Rates,
    action: u32,
    (vitals, traits): (Vitals, Traits),
    near: Neighbourhood,
) -> String {
    match action {
        FEED => "there is no nutrient here".into(),
        MOVE | DIVIDE if near.space == 0 => "there is no space nearby".into(),
        DIVIDE if vitals.energy() < rates.division_energy => {
            format!("division takes {} energy", rates.division_energy)
        }
        DIVIDE => "its chance to divide has not come up".into(),
        SHARE if near.kin == 0 => "there is no kin nearby".into(),
        SHARE => "it has no energy to share".into(),
        _ if near.prey == 0 => "there is no prey nearby".into(),
        _ if traits.diet() < rates.attack_diet => {
            format!("attack takes a diet of {}", rates.attack_diet)
        }
        _ => "it is sated".into(),
    }
}

/// Runs the vectorised [`first_matching_rule`] for a single cell.
#[inline(always)]
fn first_rule_of_one<S: Simd>(simd: S, species: &Species, sensed: [u32; 4], unmet: u32) -> u32 {
    let splat = |word| S::u32s::splat(simd, word);
    first_matching_rule(simd, species, sensed.map(splat), splat(unmet), None)[0]
}

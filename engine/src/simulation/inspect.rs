//! One position, with what its cell is about to do and where that comes from.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Simulation;
use crate::common::error::{Error, Result};
use crate::lineage::Ancestor;
use crate::model::climate::Map;
use crate::model::genome::Genome;
use crate::model::layout::*;
use crate::model::planes::Planes;
use crate::model::rates::Rates;
use crate::model::rules::Context;
use crate::model::rules::compass::{neighbour, steps};
use crate::model::rules::intent::{circumstances, first_rule, senses};
use crate::model::rules::neighbours::{Near, behind_corners, look};
use crate::model::rules::random::FOR_WHIM;
use crate::model::rules_1::Edition;
use crate::model::site::Site;

/// The most ancestors that an inspection lists, beside the first of all.
const MOST_ANCESTORS: usize = 24;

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
    /// From 0 to 1.
    pub light: f64,
    /// In degrees.
    pub temperature: f64,
    /// The dose, in multiples of the MIC of a strain with no resistance.
    pub antibiotic: f64,
    /// Which of its genome's rules the cell will follow in the next tick. With none, it rests.
    pub rule: Option<usize>,
    /// For each rule before that one, why it is passed over.
    pub passed_over: Vec<String>,
    /// The cell's species, and then up to 24 ancestors that the tree has kept, and the first of all.
    pub ancestry: Vec<Ancestor>,
}

impl Simulation {
    /// Looks closely at one position. It reads only that and its neighbours.
    pub async fn inspect(&mut self, at @ [x, y]: [u32; 2]) -> Result<Inspection> {
        let world = self.world;
        if x >= world.width || y >= world.height {
            return Err(Error::input(format!("{x},{y} is outside the {} world", world.size())));
        }
        let around = (0..8).map(|direction| neighbour(&world, at, direction)).chain([at]);
        let indices = around.map(|at| world.index_at(at)).map(|index| index..index + 1);
        let nine = self.stepper.read_stretches(&indices.collect::<Vec<_>>()).await?;
        let (words, cx) = (nine.words(8), self.tick_after(self.elapsed));
        let weather = self.climate.weather(at, cx.tick.winter, cx.tick.map_dither);
        let slot = words.0.slot();
        let (species, origins) = self.stepper.read_slots(slot as usize..slot as usize + 1).await?;

        let (mut rule, mut passed_over, mut ancestry) = (None, Vec::new(), Vec::new());
        if words.0.alive() != 0 {
            passed_over = obstacles((&cx, self.edition), at, &nine, &species[0], weather);
            rule =
                Genome::of(&species[0]).rules().nth(passed_over.len()).map(|_| passed_over.len());
            ancestry = self.ancestry(slot).await?;
        }
        let value = |map| self.climate.value(map, at, cx.tick.winter);
        Ok(Inspection {
            tick: self.elapsed,
            at,
            site: Site::unpack(words, |_| (species[0], origins[0].id())),
            light: value(Map::Light),
            temperature: value(Map::Temperature),
            antibiotic: value(Map::Antibiotic),
            rule,
            passed_over,
            ancestry,
        })
    }

    /// Species that are younger than the last collection are known only to the backend.
    async fn ancestry(&mut self, mut slot: u32) -> Result<Vec<Ancestor>> {
        self.trace().await?;
        let mut young = Vec::new();
        while slot != NO_PARENT && young.len() < MOST_ANCESTORS {
            let (species, origins) =
                self.stepper.read_slots(slot as usize..slot as usize + 1).await?;
            if species[0].taken != UNLISTED {
                break;
            }
            young.push((origins[0].id(), species[0]));
            slot = origins[0].parent;
        }
        let genealogy = self.tracer.genealogy().await;
        Ok(genealogy.ancestry(&self.scenario, &young, slot, MOST_ANCESTORS))
    }
}

/// What stops each rule before the one that acts. `nine` holds the neighbours in the order of the
/// compass, and then the cell.
fn obstacles(
    (cx, edition): (&Context, Edition),
    at: [u32; 2],
    nine: &Planes,
    species: &Species,
    weather: Weather,
) -> Vec<String> {
    let (words, sides) = (nine.words(8), [cx.world.width, cx.world.height]);
    let surface = |nth: usize| (nine.occupancy[nth].0 >> SURFACE_SHIFT) as u8;
    let ring = |direction: usize| {
        let inside = |n: usize| (1..=sides[n]).contains(&(at[n] + steps(direction as u32)[n]));
        let open = cx.world.walled == 0 || (inside(0) && inside(1));
        if open { surface(direction) } else { SURFACE_WALL as u8 }
    };
    let masks = look(
        behind_corners(ring, edition.corner_wall()),
        surface(8),
        words.2.key() as u8,
        cx.rates.reach as u8,
    );
    let [space, cells, kin, prey] = <[u8; 4]>::from(masks).map(u32::from);
    let near = Near { space, cells, kin, prey };
    let whim = cx.draw(FOR_WHIM, cx.world.position_at(at));
    let sensed = senses(words.1, words.3, near, weather, whim);
    let unmet = circumstances(
        &cx.rates,
        (words.1, words.2, words.3),
        Physiology(species.physiology),
        near,
        weather,
        whim,
    );
    // Each need is put to the rules by itself, as the one rule of a genome.
    let is_met = |need: Rule| {
        let alone = Species { rules: [[need.0; 4]; 2], ..*species };
        dispatch!(Level::new(), simd => in_one_lane(simd, &alone, sensed, unmet.0)) == need.0
    };
    let genome = Genome::of(species);
    let obstacle = |rule: Rule| {
        let of_fact =
            |fact: u32| Rule(rule.0 & Rule(0).with_wanted(1 << fact).with_unwanted(1 << fact).0);
        match (0..FACTS).find(|&fact| !is_met(of_fact(fact))) {
            Some(fact) => {
                Some(format!("\"{}\" does not hold", genome.condition(rule, fact as usize)))
            }
            None if is_met(rule) => None,
            None => {
                let cause = impossibility(&cx.rates, rule.action(), (words.1, words.2), near);
                Some(format!("it holds, but {cause}"))
            }
        }
    };
    genome.rules().map_while(obstacle).collect()
}

/// Why an action cannot be taken, given that it cannot.
fn impossibility(
    rates: &Rates,
    action: u32,
    (own, traits): (Vitals, Traits),
    near: Near,
) -> String {
    match action {
        FEED => "there is no nutrient here".into(),
        MOVE | DIVIDE if near.space == 0 => "there is no space nearby".into(),
        DIVIDE if own.energy() < rates.division_energy => {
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

#[inline(always)]
fn in_one_lane<S: Simd>(simd: S, species: &Species, sensed: [u32; 4], unmet: u32) -> u32 {
    let splat = |word| S::u32s::splat(simd, word);
    first_rule(simd, species, sensed.map(splat), splat(unmet))[0]
}

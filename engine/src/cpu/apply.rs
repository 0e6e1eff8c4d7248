//! The apply pass over rows.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::planes::Band;
use super::rows::*;
use crate::layout::*;
use crate::rules::Context;
use crate::rules::apply::{Entrant, Plans, interact, triage};
use crate::rules::heredity::{bid, free_slot, mutates};
use crate::rules::metabolism::{Exchange, Resident, live};
use crate::rules::random::FOR_FATE;
use crate::rules::tally::*;
use crate::twin::select;

impl CpuStepper {
    pub(super) fn apply(&mut self) -> Tallies {
        let Self { cx, simd, planes, species, weather, intents, amounts, claims, bids, .. } = self;
        let plans = Plans { intents, amounts, claims };
        let length = (band_rows(&cx.world) * cx.world.pitch) as usize;
        let reports: Vec<_> = (planes.bands(length))
            .map(|band| {
                let scene = Scene { cx: *cx, plans, species };
                dispatch!(*simd, simd => scene.apply_band(simd, band, &weather.0))
            })
            .collect();

        let mut tallies = Tallies::default();
        for report in reports {
            for entrant in &report.emigrants {
                planes.whole().admit(cx.world.index_at(entrant.at), entrant);
            }
            bids.extend(report.bids);
            tallies = tallies.plus(report.tallies);
        }
        tallies
    }
}

struct Scene<'a> {
    cx: Context,
    plans: Plans<'a>,
    species: &'a [Species],
}

#[derive(Default)]
struct Report {
    tallies: Tallies,
    /// Entrants into another thread's band.
    emigrants: Vec<Entrant>,
    bids: Vec<(u32, u32)>,
}

impl Scene<'_> {
    #[inline(always)]
    fn apply_band<S: Simd>(&self, simd: S, mut band: Band<'_>, weather: &[Weather]) -> Report {
        let world = &self.cx.world;
        let mut weather = WeatherRow::new(world, weather);
        let mut report = Report::default();
        for y in rows_of(world, band.start, band.occupancy.len()) {
            let weather = weather.at(y);
            for columns in stretches(world) {
                let at = [columns.start as u32, y];
                let intents = load(&self.plans.intents[world.index_at(at)..], columns.len());
                let claims = load(&self.plans.claims[world.index_at(at)..], columns.len());
                let (mut alone, mut queue) = ([0; STRETCH], [0; STRETCH]);
                for nth in 0..STRETCH {
                    (alone[nth], queue[nth]) = triage(intents[nth], claims[nth]);
                }
                if alone != [0; STRETCH] {
                    self.live_solitary(
                        simd,
                        at,
                        &alone,
                        &mut band,
                        &weather[columns],
                        &mut report.tallies,
                    );
                }
                for nth in flagged(simd, &queue) {
                    let x = at[0] + nth as u32;
                    self.interact([x, y], &mut band, weather[x as usize], &mut report);
                }
            }
        }
        report
    }

    /// Computes a tick for every position of a stretch, and keeps those that have an intent.
    #[inline(always)]
    fn live_solitary<S: Simd>(
        &self,
        simd: S,
        at: [u32; 2],
        intents: &Stretch<u8>,
        band: &mut Band<'_>,
        weather: &[Weather],
        tallies: &mut Tallies,
    ) {
        // A copy, so that the compiler sees the rates stay the same through the loop.
        let cx = &{ self.cx };
        let (offset, position, count) =
            (cx.world.index_at(at) - band.start, cx.world.position_at(at), weather.len());
        let mut occupancy = load(&band.occupancy[offset..], count);
        let mut vitals = load(&band.vitals[offset..], count);
        let mut ground = load(&band.ground[offset..], count);
        let (traits, weather) = (load(&band.traits[offset..], count), load(weather, count));
        let physiology = physiologies(self.species, &occupancy);
        let (mut light, mut uptake, mut heat, mut actions) = (0, 0, 0, 0);
        let mut deaths = [0; STRETCH];
        for nth in 0..STRETCH {
            // Spelling out that it does not aim lets the compiler drop the other actions.
            let intent = Intent(u32::from(intents[nth]) & !AIMED);
            let alone = intent.0 != 0;
            let cell = Resident {
                occupancy: occupancy[nth],
                vitals: vitals[nth],
                traits: traits[nth],
                ground: ground[nth],
                physiology: physiology[nth],
            };
            let fate = cx.draw(FOR_FATE, position + nth as u32);
            let outcome = live(&cx.rates, cell, intent, Exchange::default(), weather[nth], fate);
            occupancy[nth].0 = select(cell.occupancy.0, outcome.occupancy.0, alone);
            vitals[nth].0 = select(cell.vitals.0, outcome.vitals.0, alone);
            ground[nth].0 = select(cell.ground.0, outcome.ground.0, alone);
            deaths[nth] = select(SURVIVED, outcome.death, alone) as u8;
            light += outcome.light;
            uptake += outcome.uptake;
            heat += select(0, outcome.heat, alone);
            actions += 1_u32 << (8 * intent.action());
        }
        store(&mut band.occupancy[offset..], count, &occupancy);
        store(&mut band.vitals[offset..], count, &vitals);
        store(&mut band.ground[offset..], count, &ground);

        flagged(simd, &deaths).for_each(|nth| tallies.count(deaths[nth].into(), 1));
        tallies.count(LIGHT_INTAKE, light);
        tallies.count(GROUND_INTAKE, uptake);
        tallies.count(HEAT, heat);
        for action in [REST, FEED, SECRETE] {
            tallies.count(ACTIONS + action - REST, (actions >> (8 * action)) & 255);
        }
    }

    #[inline(always)]
    fn interact(&self, at: [u32; 2], band: &mut Band<'_>, weather: Weather, report: &mut Report) {
        let (cx, tallies) = (&self.cx, &mut report.tallies);
        let offset = cx.world.index_at(at) - band.start;
        let (occupancy, vitals, &mut traits, ground) = band.words(offset);
        let physiology = Physiology(self.species[occupancy.slot() as usize].physiology);
        let cell = Resident {
            occupancy: *occupancy,
            vitals: *vitals,
            traits,
            ground: *ground,
            physiology,
        };
        let (outcome, entrant) = interact(cx, self.plans, at, cell, weather, tallies);
        (*occupancy, *vitals, *ground) = (outcome.occupancy, outcome.vitals, outcome.ground);
        tallies.count(outcome.death, u32::from(outcome.death != SURVIVED));
        tallies.count(LIGHT_INTAKE, outcome.light);
        tallies.count(GROUND_INTAKE, outcome.uptake);
        tallies.count(HEAT, outcome.heat);

        let Some(entrant) = entrant else { return };
        if !band.admit(cx.world.index_at(entrant.at), &entrant) {
            report.emigrants.push(entrant);
        }
        let position = cx.world.position_at(entrant.at);
        if entrant.newborn && mutates(cx, position) {
            tallies.count(MUTANTS, 1);
            report.bids.extend(
                free_slot(cx, self.species, position).map(|slot| (slot, bid(cx, position))),
            );
        }
    }
}

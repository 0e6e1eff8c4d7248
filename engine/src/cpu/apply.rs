//! The apply pass over rows.

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::CpuStepper;
use super::planes::Band;
use super::rows::{STRETCH, WeatherRow, band_rows, flagged, rows_of, stretches};
use crate::layout::*;
use crate::rules::Context;
use crate::rules::apply::{Entrant, Plans, interact, involved, solitary};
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
                dispatch!(*simd, _simd => scene.apply_band(band, &weather.0))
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
    fn apply_band(&self, mut band: Band<'_>, weather: &[Weather]) -> Report {
        let world = &self.cx.world;
        let mut weather = WeatherRow::new(world, weather);
        let mut report = Report::default();
        for y in rows_of(world, band.start, band.occupancy.len()) {
            let weather = weather.at(y);
            for columns in stretches(world) {
                let at = [columns.start as u32, y];
                let intents = &self.plans.intents[world.index_at(at)..][..columns.len()];
                let claims = &self.plans.claims[world.index_at(at)..][..columns.len()];
                if intents.iter().fold(0, |all, intent| all | intent) == 0 {
                    continue;
                }
                self.live_solitary(at, &mut band, &weather[columns.clone()], &mut report.tallies);

                let mut queue = [0; STRETCH];
                for (flag, (&intent, &claim)) in queue.iter_mut().zip(intents.iter().zip(claims)) {
                    *flag = u8::from(involved(intent.into(), claim.into()));
                }
                for &column in flagged(&queue, &mut [0; _]) {
                    let x = at[0] + u32::from(column);
                    self.interact([x, y], &mut band, weather[x as usize], &mut report);
                }
            }
        }
        report
    }

    /// Computes a tick for every position of a stretch, and keeps those of solitary cells.
    #[inline(always)]
    fn live_solitary(
        &self,
        at: [u32; 2],
        band: &mut Band<'_>,
        weather: &[Weather],
        tallies: &mut Tallies,
    ) {
        let cx = &self.cx;
        let (first, position, count) =
            (cx.world.index_at(at), cx.world.position_at(at), weather.len().min(STRETCH));
        let (intents, claims) =
            (&self.plans.intents[first..][..count], &self.plans.claims[first..][..count]);
        let offset = first - band.start;
        let (occupancy, vitals) =
            (&mut band.occupancy[offset..][..count], &mut band.vitals[offset..][..count]);
        let (traits, ground) =
            (&band.traits[offset..][..count], &mut band.ground[offset..][..count]);

        let mut physiology = [Physiology(0); STRETCH];
        for (physiology, cell) in physiology.iter_mut().zip(&*occupancy) {
            *physiology = Physiology(self.species[cell.slot() as usize].physiology);
        }
        let (mut light, mut uptake, mut heat, mut actions) = (0, 0, 0, 0);
        // Results go to the stack first, where the compiler can see that nothing overlaps them.
        let (mut words, mut deaths) = ([[0; STRETCH]; 3], [0; STRETCH]);
        for nth in 0..count {
            let alone = solitary(intents[nth].into(), claims[nth].into());
            let intent = Intent(u32::from(intents[nth]) & !AIMED);
            let cell = Resident {
                occupancy: occupancy[nth],
                vitals: vitals[nth],
                traits: traits[nth],
                ground: ground[nth],
                physiology: physiology[nth],
            };
            let fate = cx.draw(FOR_FATE, position + nth as u32);
            let outcome = live(&cx.rates, cell, intent, Exchange::default(), weather[nth], fate);
            words[0][nth] = select(cell.occupancy.0, outcome.occupancy.0, alone);
            words[1][nth] = select(cell.vitals.0, outcome.vitals.0, alone);
            words[2][nth] = select(cell.ground.0, outcome.ground.0, alone);
            deaths[nth] = select(SURVIVED, outcome.death, alone);
            light += select(0, outcome.light, alone);
            uptake += select(0, outcome.uptake, alone);
            heat += select(0, outcome.heat, alone);
            // Ten bits count each solitary action of a stretch.
            actions += select(0, 1_u32 << (10 * (intent.action().max(REST) - REST)), alone);
        }
        occupancy.copy_from_slice(bytemuck::cast_slice(&words[0][..count]));
        vitals.copy_from_slice(bytemuck::cast_slice(&words[1][..count]));
        ground.copy_from_slice(bytemuck::cast_slice(&words[2][..count]));

        let mut died = [0; STRETCH];
        died.iter_mut().zip(&deaths).for_each(|(flag, &death)| *flag = u8::from(death != SURVIVED));
        for &column in flagged(&died, &mut [0; _]) {
            tallies.count(deaths[usize::from(column)], 1);
        }
        tallies.count(LIGHT_INTAKE, light);
        tallies.count(GROUND_INTAKE, uptake);
        tallies.count(HEAT, heat);
        (0..3).for_each(|nth| tallies.count(ACTIONS + nth, (actions >> (10 * nth)) & 1023));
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

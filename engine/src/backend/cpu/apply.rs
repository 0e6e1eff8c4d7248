//! The apply pass over rows.

use fearless_simd::{dispatch, prelude::*, u8x64};
use rayon::prelude::*;

use super::CpuStepper;
use super::rows::*;
use super::weather::WeatherRow;
use crate::common::wgsl::select;
use crate::model::climate::{Climate, Map};
use crate::model::layout::*;
use crate::model::planes::Band;
use crate::model::rules::Context;
use crate::model::rules::apply::{Entrant, Plans, deal, enter};
use crate::model::rules::compass::opposite;
use crate::model::rules::heredity::mutates;
use crate::model::rules::life::live;
use crate::model::rules::metabolism::Resident;
use crate::model::rules::random::FOR_FATE;
use crate::model::rules::tally::*;
use crate::model::rules_1::Edition;

impl CpuStepper {
    pub(super) fn apply(&mut self) -> Tallies {
        let Self {
            cx,
            edition,
            simd,
            planes,
            table,
            climate,
            intents,
            amounts,
            claims,
            mutants,
            ..
        } = self;
        let length = band_length(&cx.world);
        let reports: Vec<_> = (planes.bands(length).with_max_len(1))
            .map(|band| {
                let physiologies = &table.physiologies[..];
                let scene =
                    Scene { cx: *cx, edition: *edition, intents, amounts, claims, physiologies };
                dispatch!(*simd, simd => scene.apply_band(simd, band, climate))
            })
            .collect();

        let mut tallies = Tallies::default();
        for report in reports {
            for entrant in &report.emigrants {
                planes.whole().admit(cx.world.index_at(entrant.at), entrant);
            }
            mutants.extend(report.mutants);
            tallies = tallies.plus(report.tallies);
        }
        tallies
    }
}

struct Scene<'a> {
    cx: Context,
    edition: Edition,
    intents: &'a [u8],
    amounts: &'a [u8],
    claims: &'a [u8],
    physiologies: &'a [Physiology],
}

#[derive(Default)]
struct Report {
    tallies: Tallies,
    /// Entrants into another thread's band.
    emigrants: Vec<Entrant>,
    mutants: Vec<u32>,
}

/// The fields of [`Plans`] for each cell of a stretch.
struct Briefing {
    intents: Stretch<u8>,
    amounts: Stretch<u8>,
    claims: Stretch<u8>,
    on_target: Stretch<u8>,
    on_source: Stretch<u8>,
    of_source: Stretch<u8>,
}

impl Briefing {
    /// Picks among all eight neighbours, since that vectorises where an index would not.
    #[inline(always)]
    fn gather(intents: Stretch<u8>, claims: &Window, amounts: &Window, start: usize) -> Self {
        let (claims_around, amounts_around, claims) =
            (claims.rings(start), amounts.rings(start), Stretch(*claims.centre(start)));
        let [mut on_target, mut on_source, mut of_source] = [Stretch::of(0); 3];
        for direction in 0..8 {
            let heads_there =
                |intent: u8| intent & Intent(0).with_direction(7).0 as u8 == direction as u8;
            let (ahead, behind) = (direction as usize, opposite(direction) as usize);
            for nth in 0..STRETCH {
                on_target[nth] |=
                    select(0, claims_around.at(nth)(ahead), heads_there(intents[nth]));
                on_source[nth] |=
                    select(0, claims_around.at(nth)(behind), heads_there(claims[nth]));
                of_source[nth] |=
                    select(0, amounts_around.at(nth)(behind), heads_there(claims[nth]));
            }
        }
        Self {
            intents,
            amounts: Stretch(*amounts.centre(start)),
            claims,
            on_target,
            on_source,
            of_source,
        }
    }

    #[inline(always)]
    fn at(&self, nth: usize) -> Plans {
        let intent = Intent(self.intents[nth].into());
        Plans {
            intent,
            amount: self.amounts[nth].into(),
            // An empty position's claim is an entrant's business.
            claim: Intent(select(0, self.claims[nth].into(), intent.0 != 0)),
            claim_on_target: Intent(self.on_target[nth].into()),
            claim_on_source: Intent(self.on_source[nth].into()),
            amount_of_source: self.of_source[nth].into(),
        }
    }
}

/// What is left to do for a cell after its tick: a cause of death to count, or this.
const ENTERS: u8 = u8::MAX;

#[inline(always)]
fn count_actions<S: Simd>(simd: S, intents: &Stretch<u8>, tallies: &mut Tallies) {
    let byte = |action| Intent(0).with_action(action).0 as u8;
    for half in intents.as_chunks::<64>().0 {
        let actions = u8x64::from_slice(simd, half) & byte(ATTACK);
        for action in REST..ATTACK + 1 {
            tallies.count(
                ACTIONS + action - REST,
                actions.simd_eq(byte(action)).to_bitmask().count_ones(),
            );
        }
    }
}

impl Scene<'_> {
    #[inline(always)]
    fn apply_band<S: Simd>(&self, simd: S, mut band: Band<'_>, climate: &Climate) -> Report {
        let world = &self.cx.world;
        let mut weather =
            WeatherRow::new(&self.cx, climate, &[Map::Light, Map::Temperature, Map::Antibiotic]);
        let (mut claims, mut amounts) = (Window::new(world, 0), Window::new(world, 0));
        let mut report = Report::default();
        for y in rows_of(world, band.start, band.occupancy.len()) {
            claims.centre_on_bytes(world, y, self.claims);
            amounts.centre_on_bytes(world, y, self.amounts);
            let weather = weather.at(y);
            for columns in stretches(world) {
                let at = [columns.start as u32, y];
                let intents = fetch(&self.intents[world.index_at(at)..], columns.len());
                if intents == Stretch::of(0) {
                    continue;
                }
                count_actions(simd, &intents, &mut report.tallies);
                let briefing = Briefing::gather(intents, &claims, &amounts, columns.start);
                let sequels = self.live_stretch(
                    at,
                    &briefing,
                    &mut band,
                    &weather[columns],
                    &mut report.tallies,
                );
                for nth in flagged(simd, &sequels) {
                    match sequels[nth] {
                        ENTERS => self.enter(
                            [at[0] + nth as u32, y],
                            Intent(intents[nth].into()),
                            &mut band,
                            &mut report,
                        ),
                        death => report.tallies.count(death.into(), 1),
                    }
                }
            }
        }
        report
    }

    /// Computes a tick for every position, and keeps those that have an intent.
    #[inline(always)]
    fn live_stretch(
        &self,
        at: [u32; 2],
        briefing: &Briefing,
        band: &mut Band<'_>,
        weather: &[Weather],
        tallies: &mut Tallies,
    ) -> Stretch<u8> {
        // A copy, so that the compiler sees the rates stay the same through the loop.
        let cx = &{ self.cx };
        let (offset, position, count) =
            (cx.world.index_at(at) - band.start, cx.world.position_at(at), weather.len());
        let mut spare = (None, None, None, None, None);
        prefetch(&band.occupancy[offset..]);
        prefetch(&band.traits[offset..]);
        let occupancy = borrow_mut(&mut band.occupancy[offset..], count, &mut spare.0);
        let vitals = borrow_mut(&mut band.vitals[offset..], count, &mut spare.1);
        let ground = borrow_mut(&mut band.ground[offset..], count, &mut spare.2);
        let traits = borrow(&band.traits[offset..], count, &mut spare.3);
        let weather = borrow(weather, count, &mut spare.4);
        let physiology = physiologies(self.physiologies, occupancy);
        prefetch(vitals);
        prefetch(ground);
        let [mut light, mut uptake, mut heat, mut given, mut digested, mut bites] = [0; 6];
        let (mut sequels, rounding) = (Stretch::of(0), self.edition.digestion_rounding());
        for nth in 0..STRETCH {
            let plans = briefing.at(nth);
            let (living, action) = (plans.intent.0 != 0, plans.intent.action());
            let cell = Resident {
                occupancy: occupancy[nth],
                vitals: vitals[nth],
                traits: traits[nth],
                ground: ground[nth],
                physiology: physiology[nth],
            };
            let fate = cx.draw(FOR_FATE, position + nth as u32);
            let exchange = deal(&cx.rates, plans, cell.vitals.energy(), fate & rounding);
            let outcome = live(&cx.rates, cell, plans.intent, exchange, weather[nth], fate);
            occupancy[nth].0 = select(cell.occupancy.0, outcome.occupancy.0, living);
            vitals[nth].0 = select(cell.vitals.0, outcome.vitals.0, living);
            ground[nth].0 = select(cell.ground.0, outcome.ground.0, living);
            let enters = exchange.won & (action < SHARE) & (outcome.death == SURVIVED);
            sequels[nth] =
                select(select(SURVIVED, outcome.death, living), ENTERS.into(), enters) as u8;
            light += outcome.light;
            uptake += outcome.uptake;
            heat += select(0, outcome.heat, living);
            given += exchange.given;
            digested += exchange.digested;
            bites += u32::from(exchange.won & (action == ATTACK));
        }
        give_back(&mut band.occupancy[offset..], count, &spare.0);
        give_back(&mut band.vitals[offset..], count, &spare.1);
        give_back(&mut band.ground[offset..], count, &spare.2);

        tallies.count(LIGHT_INTAKE, light);
        tallies.count(GROUND_INTAKE, uptake);
        tallies.count(HEAT, heat);
        tallies.count(SHARED, given);
        tallies.count(PREY_INTAKE, digested);
        tallies.count(BITES, bites);
        sequels
    }

    #[inline(always)]
    fn enter(&self, at: [u32; 2], intent: Intent, band: &mut Band<'_>, report: &mut Report) {
        let cx = &self.cx;
        let (occupancy, vitals, &mut traits, _) = band.words(cx.world.index_at(at) - band.start);
        let entrant = enter(cx, at, intent, (occupancy, vitals, traits));
        if !band.admit(cx.world.index_at(entrant.at), &entrant) {
            report.emigrants.push(entrant);
        }
        let position = cx.world.position_at(entrant.at);
        report.tallies.count(BIRTHS, entrant.newborn.into());
        if entrant.newborn && mutates(cx, position) {
            report.tallies.count(MUTANTS, 1);
            report.mutants.push(position);
        }
    }
}

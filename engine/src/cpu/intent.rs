//! The intent pass over rows.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::planes::Planes;
use super::rows::{STRETCH, WeatherRow, Window, band_rows, flagged, rows_of, stretches};
use crate::layout::*;
use crate::rules::Context;
use crate::rules::intent::{aim, circumstances, first_rule, intend, senses};
use crate::rules::neighbours::{Near, look};
use crate::rules::random::FOR_WHIM;
use crate::twin::select;

impl CpuStepper {
    pub(super) fn intent(&mut self) {
        let Self { cx, simd, planes, species, weather, intents, amounts, .. } = self;
        let length = (band_rows(&cx.world) * cx.world.pitch) as usize;
        let bands = intents.par_chunks_mut(length).zip(amounts.par_chunks_mut(length));
        bands.enumerate().for_each(|(nth, (intents, amounts))| {
            let scene = Scene { cx: *cx, planes, species, weather: &weather.0 };
            dispatch!(*simd, simd => scene.plan_band(simd, nth * length, intents, amounts));
        });
    }
}

struct Scene<'a> {
    cx: Context,
    planes: &'a Planes,
    species: &'a [Species],
    weather: &'a [Weather],
}

/// What one stage of a stretch hands to the next.
struct Scratch {
    /// Space, cells, kin and prey.
    near: [[u8; STRETCH]; 4],
    physiology: [Physiology; STRETCH],
    senses: [[u32; 4]; STRETCH],
    rules: [Rule; STRETCH],
}

impl Scratch {
    #[inline(always)]
    fn near(&self, nth: usize) -> Near {
        let [space, cells, kin, prey] = &self.near;
        Near {
            space: space[nth].into(),
            cells: cells[nth].into(),
            kin: kin[nth].into(),
            prey: prey[nth].into(),
        }
    }
}

impl Scene<'_> {
    #[inline(always)]
    fn plan_band<S: Simd>(&self, simd: S, start: usize, intents: &mut [u8], amounts: &mut [u8]) {
        let world = &self.cx.world;
        let mut window = Window::new(world, SURFACE_WALL as u8);
        let mut weather = WeatherRow::new(world, self.weather);
        let mut scratch = Scratch {
            near: [[0; _]; _],
            physiology: [Physiology(0); _],
            senses: [[0; _]; _],
            rules: [Rule(0); _],
        };
        amounts.fill(0);
        for y in rows_of(world, start, intents.len()) {
            window.centre_on(
                world,
                y,
                #[inline(always)]
                |first, surfaces| {
                    for (surface, cell) in surfaces.iter_mut().zip(&self.planes.occupancy[first..])
                    {
                        *surface = (cell.0 >> SURFACE_SHIFT) as u8;
                    }
                },
            );
            let (weather, row) = (weather.at(y), world.index_at([0, y]) - start);
            for columns in stretches(world) {
                let intents = &mut intents[row..][columns.clone()];
                let surfaces = window.centre(&columns);
                if surfaces.iter().fold(0, |all, surface| all | surface) & SURFACE_ALIVE as u8 == 0
                {
                    intents.fill(0);
                    continue;
                }
                let at = [columns.start as u32, y];
                self.look_around(at, &window, &columns, &mut scratch);
                self.choose_rules(simd, at, &weather[columns.clone()], &mut scratch);
                self.write_plans(at, surfaces, &scratch, intents, &mut amounts[row..][columns]);
            }
        }
    }

    #[inline(always)]
    fn look_around(
        &self,
        at: [u32; 2],
        window: &Window,
        columns: &Range<usize>,
        scratch: &mut Scratch,
    ) {
        let count = columns.len().min(STRETCH);
        let columns = columns.start..columns.start + count;
        let (rings, surfaces) = (window.rings(&columns), window.centre(&columns));
        let mut keys = [0; STRETCH];
        for (key, traits) in
            keys.iter_mut().zip(&self.planes.traits[self.cx.world.index_at(at)..][..count])
        {
            *key = traits.key() as u8;
        }
        let reach = self.cx.rates.reach as u8;
        let [space, cells, kin, prey] = &mut scratch.near;
        for nth in 0..count {
            [space[nth], cells[nth], kin[nth], prey[nth]] =
                look(rings.at(nth), surfaces[nth], keys[nth], reach);
        }
    }

    #[inline(always)]
    fn choose_rules<S: Simd>(
        &self,
        simd: S,
        at: [u32; 2],
        weather: &[Weather],
        scratch: &mut Scratch,
    ) {
        let cx = &self.cx;
        let (first, position, count) =
            (cx.world.index_at(at), cx.world.position_at(at), weather.len().min(STRETCH));
        let occupancy = &self.planes.occupancy[first..][..count];
        let vitals = &self.planes.vitals[first..][..count];
        let ground = &self.planes.ground[first..][..count];
        for (physiology, cell) in scratch.physiology.iter_mut().zip(occupancy) {
            *physiology = Physiology(self.species[cell.slot() as usize].physiology);
        }
        for nth in 0..count {
            let (near, whim) = (scratch.near(nth), cx.draw(FOR_WHIM, position + nth as u32));
            let words = (occupancy[nth], vitals[nth], ground[nth]);
            scratch.senses[nth] = senses(vitals[nth], ground[nth], near, weather[nth], whim);
            scratch.rules[nth] =
                circumstances(&cx.rates, words, scratch.physiology[nth], near, weather[nth], whim);
        }
        for ((rule, senses), cell) in scratch.rules.iter_mut().zip(&scratch.senses).zip(occupancy) {
            *rule = first_rule(simd, &self.species[cell.slot() as usize], senses, *rule);
        }
    }

    #[inline(always)]
    fn write_plans(
        &self,
        [x, y]: [u32; 2],
        surfaces: &[u8],
        scratch: &Scratch,
        intents: &mut [u8],
        amounts: &mut [u8],
    ) {
        let mut aiming = [0; STRETCH];
        for (((intent, aims), rule), surface) in
            intents.iter_mut().zip(&mut aiming).zip(&scratch.rules).zip(surfaces)
        {
            *intent = select(0, intend(*rule).0 as u8, surface & SURFACE_ALIVE as u8 != 0);
            *aims = u8::from(*intent & AIMED as u8 != 0);
        }
        let planes = (&self.planes.vitals[..], &self.planes.traits[..]);
        for &column in flagged(&aiming, &mut [0; _]) {
            let (nth, at) = (usize::from(column), [x + u32::from(column), y]);
            let heading = self.planes.occupancy[self.cx.world.index_at(at)].heading();
            let (intent, amount) =
                aim(&self.cx, at, scratch.rules[nth], heading, scratch.near(nth), planes);
            (intents[nth], amounts[nth]) = (intent.0 as u8, amount as u8);
        }
    }
}

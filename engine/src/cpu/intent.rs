//! The intent pass over rows.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::planes::Planes;
use super::rows::*;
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

/// Space, cells, kin and prey, for each cell of a stretch.
type Masks = [Stretch<u8>; 4];

#[inline(always)]
fn near_at([space, cells, kin, prey]: &Masks, nth: usize) -> Near {
    Near {
        space: space[nth].into(),
        cells: cells[nth].into(),
        kin: kin[nth].into(),
        prey: prey[nth].into(),
    }
}

impl Scene<'_> {
    #[inline(always)]
    fn plan_band<S: Simd>(&self, simd: S, start: usize, intents: &mut [u8], amounts: &mut [u8]) {
        let world = &self.cx.world;
        let mut window = Window::new(world, SURFACE_WALL as u8);
        let mut weather = WeatherRow::new(world, self.weather);
        intents.fill(0);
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
            let weather = weather.at(y);
            for columns in stretches(world) {
                let surfaces = load(window.centre(columns.start), columns.len());
                if surfaces.iter().fold(0, |all, surface| all | surface) & SURFACE_ALIVE as u8 == 0
                {
                    continue;
                }
                let at = [columns.start as u32, y];
                let masks = self.look_around(at, &window, columns.len());
                let rules = self.choose_rules(simd, at, &masks, &weather[columns.clone()]);

                let (mut planned, mut aiming) = ([0; STRETCH], [0; STRETCH]);
                for nth in 0..STRETCH {
                    planned[nth] = select(
                        0,
                        intend(rules[nth]).0 as u8,
                        surfaces[nth] & SURFACE_ALIVE as u8 != 0,
                    );
                    aiming[nth] = planned[nth] & AIMED as u8;
                }
                let offset = world.index_at(at) - start;
                for nth in flagged(simd, &aiming) {
                    let (intent, amount) =
                        self.aim([at[0] + nth as u32, y], rules[nth], near_at(&masks, nth));
                    (planned[nth], amounts[offset + nth]) = (intent.0 as u8, amount as u8);
                }
                store(&mut intents[offset..], columns.len(), &planned);
            }
        }
    }

    #[inline(always)]
    fn look_around(&self, at: [u32; 2], window: &Window, count: usize) -> Masks {
        let (rings, surfaces) = (window.rings(at[0] as usize), window.centre(at[0] as usize));
        let mut keys = [0; STRETCH];
        for (key, traits) in
            keys.iter_mut().zip(&load(&self.planes.traits[self.cx.world.index_at(at)..], count))
        {
            *key = traits.key() as u8;
        }
        let reach = self.cx.rates.reach as u8;
        let mut masks = [[0; STRETCH]; 4];
        let [space, cells, kin, prey] = &mut masks;
        for nth in 0..STRETCH {
            (space[nth], cells[nth], kin[nth], prey[nth]) =
                look(rings.at(nth), surfaces[nth], keys[nth], reach);
        }
        masks
    }

    #[inline(always)]
    fn choose_rules<S: Simd>(
        &self,
        simd: S,
        at: [u32; 2],
        masks: &Masks,
        weather: &[Weather],
    ) -> Stretch<Rule> {
        // A copy, so that the compiler sees the rates stay the same through the loop.
        let cx = &{ self.cx };
        let (first, position, count) =
            (cx.world.index_at(at), cx.world.position_at(at), weather.len());
        let occupancy = load(&self.planes.occupancy[first..], count);
        let vitals = load(&self.planes.vitals[first..], count);
        let ground = load(&self.planes.ground[first..], count);
        let (weather, physiology) = (load(weather, count), physiologies(self.species, &occupancy));
        let (mut sensed, mut rules) = ([[0; STRETCH]; 4], [Rule(0); STRETCH]);
        let [a, b, c, d] = &mut sensed;
        for nth in 0..STRETCH {
            let (near, whim) = (near_at(masks, nth), cx.draw(FOR_WHIM, position + nth as u32));
            let words = (occupancy[nth], vitals[nth], ground[nth]);
            [a[nth], b[nth], c[nth], d[nth]] =
                senses(vitals[nth], ground[nth], near, weather[nth], whim);
            rules[nth] = circumstances(&cx.rates, words, physiology[nth], near, weather[nth], whim);
        }
        let mut by_cell = [[0; 4]; STRETCH];
        for nth in 0..STRETCH {
            by_cell[nth] = [a[nth], b[nth], c[nth], d[nth]];
        }
        for nth in 0..count.min(STRETCH) {
            let genome = &self.species[occupancy[nth].slot() as usize];
            rules[nth] = first_rule(simd, genome, &by_cell[nth], rules[nth]);
        }
        rules
    }

    #[inline(always)]
    fn aim(&self, at: [u32; 2], rule: Rule, near: Near) -> (Intent, u32) {
        let heading = self.planes.occupancy[self.cx.world.index_at(at)].heading();
        aim(&self.cx, at, rule, heading, near, (&self.planes.vitals, &self.planes.traits))
    }
}

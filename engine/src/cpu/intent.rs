//! The intent pass over rows.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::CpuStepper;
use super::planes::Planes;
use super::rows::*;
use crate::layout::*;
use crate::rules::Context;
use crate::rules::compass::neighbour;
use crate::rules::intent::{aim, bite, circumstances, first_rule, senses};
use crate::rules::neighbours::{Near, look};
use crate::rules::random::{FOR_AIM, FOR_WHIM};
use crate::twin::select;

impl CpuStepper {
    pub(super) fn intent(&mut self) {
        let Self { cx, simd, planes, species, weather, intents, amounts, .. } = self;
        let length = (band_rows(&cx.world) * cx.world.pitch) as usize;
        let bands = intents.par_chunks_mut(length).zip(amounts.par_chunks_mut(length));
        bands.enumerate().with_max_len(1).for_each(|(nth, (intents, amounts))| {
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
        let mut touches = Vec::new();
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
                let at = [columns.start as u32, y];
                let offset = world.index_at(at) - start;
                let surfaces = load(window.centre(columns.start), columns.len());
                if surfaces.iter().fold(0, |all, surface| all | surface) & SURFACE_ALIVE as u8 == 0
                {
                    store(&mut intents[offset..], columns.len(), &Stretch::of(0));
                    continue;
                }
                let traits = fetch(&self.planes.traits[world.index_at(at)..], columns.len());
                let masks = self.look_around(at, &window, &traits);
                let occupancy = fetch(&self.planes.occupancy[world.index_at(at)..], columns.len());
                let rules = self.choose_rules(
                    simd,
                    at,
                    (&occupancy, &traits),
                    &masks,
                    &weather[columns.clone()],
                );
                let planned = self.aim(at, &occupancy, &masks, &rules);
                store(&mut intents[offset..], columns.len(), &planned);

                let mut touching = Stretch::of(0);
                for nth in 0..STRETCH {
                    touching[nth] = u8::from(Intent(planned[nth].into()).action() >= SHARE);
                }
                for nth in flagged(simd, &touching) {
                    touches.push((
                        [at[0] + nth as u32, y],
                        Intent(planned[nth].into()),
                        near_at(&masks, nth).prey,
                    ));
                }
            }
        }
        // By now the rows that these reach into are in the cache.
        for (at, intent, prey) in touches {
            amounts[world.index_at(at) - start] = self.amount(at, intent, prey) as u8;
        }
    }

    #[inline(always)]
    fn look_around(&self, at: [u32; 2], window: &Window, traits: &Stretch<Traits>) -> Masks {
        let (rings, surfaces) = (window.rings(at[0] as usize), window.centre(at[0] as usize));
        let mut keys = Stretch::of(0);
        for (key, traits) in keys.iter_mut().zip(&traits.0) {
            *key = traits.key() as u8;
        }
        let reach = self.cx.rates.reach as u8;
        let mut masks = [Stretch::of(0); 4];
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
        (occupancy, traits): (&Stretch<Occupancy>, &Stretch<Traits>),
        masks: &Masks,
        weather: &[Weather],
    ) -> Stretch<Rule> {
        // A copy, so that the compiler sees the rates stay the same through the loop.
        let cx = &{ self.cx };
        let (first, position, count) =
            (cx.world.index_at(at), cx.world.position_at(at), weather.len());
        let vitals = fetch(&self.planes.vitals[first..], count);

        let ground = fetch(&self.planes.ground[first..], count);
        let (weather, physiology) = (load(weather, count), physiologies(self.species, occupancy));
        let (mut sensed, mut rules) = ([Stretch::of(0); 4], Stretch::of(Rule(0)));
        let [a, b, c, d] = &mut sensed;
        for nth in 0..STRETCH {
            let (near, whim) = (near_at(masks, nth), cx.draw(FOR_WHIM, position + nth as u32));
            let words = (occupancy[nth], vitals[nth], traits[nth], ground[nth]);
            [a[nth], b[nth], c[nth], d[nth]] =
                senses(vitals[nth], ground[nth], near, weather[nth], whim);
            rules[nth] = circumstances(&cx.rates, words, physiology[nth], near, weather[nth], whim);
        }
        self.follow_genomes(simd, occupancy, &sensed, &mut rules);
        rules
    }

    /// Turns each cell's unmet needs into its rule. Each species in a vector is tried on all of it.
    #[inline(always)]
    fn follow_genomes<S: Simd>(
        &self,
        simd: S,
        occupancy: &Stretch<Occupancy>,
        sensed: &[Stretch<u32>; 4],
        rules: &mut Stretch<Rule>,
    ) {
        let rules: &mut [u32; STRETCH] = bytemuck::cast_mut(&mut rules.0);
        for start in (0..STRETCH).step_by(S::u32s::LEN) {
            let lanes = start..start + S::u32s::LEN;
            let vector = |words: &[u32; STRETCH]| S::u32s::from_slice(simd, &words[lanes.clone()]);
            let unmet = vector(rules);
            let sensed =
                [vector(&sensed[0]), vector(&sensed[1]), vector(&sensed[2]), vector(&sensed[3])];
            let mut chosen = unmet;
            for (slot, kin) in kindreds(simd, occupancy, start) {
                chosen = kin.select(first_rule(simd, &self.species[slot], sensed, unmet), chosen);
            }
            chosen.store_slice(&mut rules[lanes]);
        }
    }

    #[inline(always)]
    fn aim(
        &self,
        at: [u32; 2],
        occupancy: &Stretch<Occupancy>,
        masks: &Masks,
        rules: &Stretch<Rule>,
    ) -> Stretch<u8> {
        let cx = &{ self.cx };
        let mut planned = Stretch::of(0);
        for nth in 0..STRETCH {
            let draw = cx.draw(FOR_AIM, cx.world.position_at(at) + nth as u32);
            let intent =
                aim(&cx.rates, rules[nth], occupancy[nth].heading(), near_at(masks, nth), draw);
            planned[nth] = select(0, intent.0, occupancy[nth].alive() != 0) as u8;
        }
        planned
    }

    /// A bite is at most what its victim has, and a gift what its giver has.
    #[inline(always)]
    fn amount(&self, at: [u32; 2], intent: Intent, prey: u32) -> u32 {
        let (Context { world, rates, .. }, attacks) = (&self.cx, intent.action() == ATTACK);
        let here = world.index_at(at);
        let source =
            select(here, world.index_at(neighbour(world, at, intent.direction())), attacks);
        let most = select(
            rates.gift,
            bite(rates, self.planes.traits[here], self.planes.traits[source], prey),
            attacks,
        );
        most.min(self.planes.vitals[source].energy())
    }
}

//! The intent pass on the CPU: runs `rules::intent` over bands of rows.
//!
//! Every cell chooses a rule, in `choose.rs`. The few that aim at a neighbour go on to `aim.rs`.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::CpuStepper;
use super::adjusted::Adjusted;
use super::aim::{Aiming, aim_queued};
use super::choose::Chooser;
use super::environment::EnvironmentRow;
use super::lines::{Lanes, Line, Window};
use super::rows::*;
use super::setting::{Setting, setting};
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::maps::Map;
use crate::model::planes::Planes;
use crate::model::rules::intent::Choice;

impl CpuStepper {
    pub(super) fn intent(&mut self) {
        self.band_length = band_length(&self.cx.world);
        let (setting, planes, length) = (setting!(self), &self.planes, self.band_length);
        let bands = self.intents.par_chunks_mut(length).zip(self.amounts.par_chunks_mut(length));
        let has_cells = bands.enumerate().with_max_len(1).map(|(nth, (intents, amounts))| {
            let cells = &planes.occupancy[nth * length..][..intents.len()];
            if !any_has_bits(bytemuck::cast_slice(cells), Occupancy(0).with_alive(1).0) {
                intents.fill(0);
                return false;
            }
            let written = (intents, amounts);
            dispatch!(setting.simd, simd => intent_band(simd, setting, planes, nth * length, written));
            true
        });
        has_cells.collect_into_vec(&mut self.has_cells);
    }
}

/// What the pass reads for one line.
pub struct LineInputs<'a> {
    pub setting: Setting<'a>,
    pub line: Line,
    pub planes: &'a Planes,
    pub adjusted: Adjusted<'a>,
    pub surfaces: &'a Window<'a>,
    pub environment: &'a [Environment],
}

#[inline(always)]
fn intent_band<S: Simd>(
    simd: S,
    setting: Setting<'_>,
    planes: &Planes,
    start: usize,
    (intents, amounts): (&mut [u8], &mut [u8]),
) {
    let Setting { cx, lines, maps, .. } = setting;
    let adjusted = Adjusted::new(setting.adjusted, &planes.scratch);
    let mut window = Window::new(lines, SURFACE_WALL as u8);
    let mut levels = EnvironmentRow::new(cx, maps, &[Map::Light, Map::Antibiotic]);
    let (mut chooser, mut aiming) = (Chooser::new(), Aiming::new());
    for line in lines.within(start, intents.len()) {
        window.move_to(
            &line.rows,
            #[inline(always)]
            |first, surfaces| {
                for (surface, cell) in surfaces.iter_mut().zip(&planes.occupancy[first..]) {
                    *surface = (cell.0 >> SURFACE_SHIFT) as u8;
                }
            },
        );
        let levels = &levels.line(&line.rows, cx.world.pitch)[..line.length];
        let environment = adjusted.environment(line.first, levels);
        let intents = &mut intents[line.first - start..][..line.length];
        let amounts = &mut amounts[line.first - start..][..line.length];
        let inputs = LineInputs { setting, line, planes, adjusted, surfaces: &window, environment };
        for lanes @ Lanes { start, count, .. } in lines.chunks(&inputs.line) {
            let (surfaces, mut chosen) = (load(window.centre(&lanes), count), Chunk::of(0));
            if chooser.choose(simd, &inputs, &lanes, &surfaces) {
                let Chooser { choices, fallbacks, space, kin, prey, headings, .. } = &chooser;
                for nth in 0..CHUNK {
                    let is_alive = surfaces[nth] & SURFACE_ALIVE as u8 != 0;
                    chosen[nth] = select(0, Choice(choices[nth]).intent(), is_alive);
                }
                let bytes = [choices, fallbacks, space, kin, prey, headings];
                aiming.push(simd, &lanes, (&chosen, AIMED as u8), bytes);
                if adjusted.blocked_rules.is_some() {
                    let mut numbers = Chunk::of(0);
                    for nth in 0..CHUNK {
                        numbers[nth] =
                            select(0, Choice(choices[nth]).resting_rule(), chosen[nth] != 0);
                    }
                    store(&mut amounts[start..], count, &numbers);
                }
            }
            store(&mut intents[start..], count, &chosen);
            if let Some(count) = aiming.take_if_due(&lanes) {
                aim_queued(simd, &inputs, (&aiming, count), (intents, amounts));
            }
        }
    }
}

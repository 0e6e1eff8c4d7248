//! Runs a model's kernel over bands of rows.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::CpuStepper;
use super::bytecode::{Access, Bytecode};
use super::environment::EnvironmentRow;
use super::interpreter::{Findings, Inputs, LANES, Lanes, Machine, Runnable, look_up_species};
use super::rows::{CHUNK, band_length, prefetch, rows_of};
use crate::model::declared::kernel::{Effect, Input, Kernel, Place, Plane};
use crate::model::layout::{Environment, Occupancy, WALL};
use crate::model::maps::Map;
use crate::model::rules::Context;
use crate::model::rules::directions::{offsets, wrapped_step};
use crate::model::rules::edit::{Edit, selects};
use crate::model::rules::stencil::Bounds;

/// The positions that a kernel finds selected.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    All,
    Stencil(Option<&'a Edit>),
}

/// A plane that a kernel stores.
struct Target {
    plane: Plane,
    output: usize,
    /// Otherwise the kernel writes a spare, and reads the plane.
    is_in_place: bool,
}

/// What all bands share.
struct KernelRun<'a> {
    cpu: &'a CpuStepper,
    runnable: Runnable<'a>,
    selection: Selection<'a>,
    columns: Range<u32>,
    targets: &'a [Target],
    /// The planes that it reads, each with its last row, as a step from 0 to 2.
    streams: BTreeMap<Plane, u32>,
}

impl CpuStepper {
    pub fn run_kernel(&mut self, kernel: &Kernel, cx: &Context, edit: Option<&Edit>) {
        self.cx = *cx;
        let code = Bytecode::new(kernel, Access::InPlace);
        self.run_everywhere(kernel, &code, Selection::Stencil(edit));
        let listed = std::mem::take(&mut self.mutants);
        if kernel.effects.contains(&Effect::Unselect) {
            let Bounds { left, top, .. } = self.stencil.bounds;
            for [x, y] in listed.into_iter().map(|position| cx.world.coordinates_of(position)) {
                self.stencil.remove([x - left, y - top]);
            }
        }
    }

    pub(super) fn run_everywhere(
        &mut self,
        kernel: &Kernel,
        code: &Bytecode,
        selection: Selection<'_>,
    ) {
        let world = self.cx.world;
        let Bounds { left, top, width, height, .. } = match selection {
            Selection::Stencil(_) if kernel.keeps_to_stencil() => self.stencil.bounds,
            _ => Bounds { width: world.width, height: world.height, ..Bounds::default() },
        };
        // What is written leaves the planes for now, so that bands can borrow all the rest.
        let (mut targets, mut written) = (Vec::new(), Vec::new());
        for (output, plane, _) in kernel.stores() {
            let is_in_place = !kernel.reads_from_neighbours(plane);
            targets.push(Target { plane, output, is_in_place });
            written.push(match is_in_place {
                true => self.planes.replace(plane, Vec::new()),
                false => self.spares.pop().unwrap_or_else(|| vec![0; world.padded_area as usize]),
            });
        }
        let mut streams = BTreeMap::new();
        for (plane, place) in kernel.reads() {
            let row = streams.entry(plane).or_default();
            *row = steps_to(place)[1].max(*row);
        }
        let runnable = Runnable::new(kernel, code, &self.cx, self.simd);
        let columns = left..left + width;
        let run = KernelRun { cpu: self, runnable, selection, columns, targets: &targets, streams };

        let (indices, length) =
            (world.index_at([0, top])..world.index_at([0, top + height]), band_length(&world));
        let mut parts: Vec<_> =
            written.iter_mut().map(|words| words[indices.clone()].chunks_mut(length)).collect();
        let band = |start: usize| {
            let rows = rows_of(&world, start, length.min(indices.end - start));
            (rows, parts.iter_mut().filter_map(Iterator::next).collect())
        };
        let bands: Vec<_> = indices.clone().step_by(length).map(band).collect();
        let bands = bands.into_par_iter().with_max_len(1);
        let findings: Vec<_> = bands.map(|(rows, parts)| run.run_band(rows, parts)).collect();

        for (Target { plane, is_in_place, .. }, words) in targets.into_iter().zip(written) {
            let replaced = self.planes.replace(plane, words);
            self.spares.extend((!is_in_place).then_some(replaced));
        }
        findings.into_iter().for_each(|findings| self.add_findings(findings));
    }
}

/// The column and row of a 3×3 neighbourhood.
fn steps_to(place: Place) -> [u32; 2] {
    if let Place::Neighbour(direction) = place { offsets(direction.into()) } else { [1, 1] }
}

impl KernelRun<'_> {
    /// `parts` are these rows of each target.
    fn run_band(&self, rows: Range<u32>, mut parts: Vec<&mut [u32]>) -> Findings {
        let (Self { cpu, runnable, columns, .. }, world) = (self, &self.cpu.cx.world);
        let mut memory = runnable.memory();
        let mut machine = Machine::new(&mut memory);
        let mut map_rows = [0, 1, 2, 3].map(|nth| {
            let (is_read, maps): (_, &'static [Map]) =
                (runnable.kernel.has_input(|input| input == Input::Map(nth)), &Map::ALL);
            is_read.then(|| EnvironmentRow::new(&cpu.cx, &cpu.maps, &maps[nth.into()..=nth.into()]))
        });
        let (mut findings, mut sums) =
            (Findings::default(), vec![0; runnable.kernel.effects.len()]);
        for y in rows.clone() {
            let maps = map_rows.each_mut().map(|row| row.as_mut().map_or(&[][..], |row| row.at(y)));
            let row_start = world.index_at([0, y - rows.start]);
            for x in columns.clone().step_by(LANES) {
                let count = LANES.min((columns.end - x) as usize);
                let stretch =
                    Stretch { run: self, parts: &parts, row_start, at: [x, y], count, maps };
                for (&plane, &step) in &self.streams {
                    let row = stretch.row(plane, wrapped_step(y, step, world.height));
                    let ahead = row.get(x as usize + LANES - CHUNK..).unwrap_or_default();
                    ahead.chunks(CHUNK).take(LANES / CHUNK).for_each(prefetch);
                }
                let counted = if world.own_rows().contains(&y) { &mut sums[..] } else { &mut [] };
                machine.run(runnable, &stretch, count, counted);
                for (target, part) in self.targets.iter().zip(&mut parts) {
                    let words = &machine.output(runnable, target.output)[..count];
                    part[row_start + x as usize..][..count].copy_from_slice(words);
                }
                let lanes = machine.listed(runnable, count);
                findings.listed.extend(lanes.map(|lane| world.position_at([x + lane as u32, y])));
            }
            // A spare may have been any plane, with stale words in its padding.
            for part in &mut parts {
                part[row_start..][world.width as usize..world.pitch as usize].fill(0);
            }
        }
        findings.count(runnable.kernel, &sums);
        findings
    }
}

/// Up to [`LANES`] positions of one row.
struct Stretch<'a> {
    run: &'a KernelRun<'a>,
    parts: &'a [&'a mut [u32]],
    /// Where the row starts in each of `parts`.
    row_start: usize,
    at: [u32; 2],
    count: usize,
    maps: [&'a [Environment]; 4],
}

impl Stretch<'_> {
    /// A plane from the start of a row on. One that is stored in place has only the stretch's row.
    #[inline(always)]
    fn row(&self, plane: Plane, y: u32) -> &[u32] {
        let KernelRun { cpu, targets, .. } = self.run;
        match targets.iter().position(|target| target.is_in_place && target.plane == plane) {
            Some(nth) => &self.parts[nth][self.row_start..],
            None => &cpu.planes.plane(plane)[cpu.cx.world.index_at([0, y])..],
        }
    }

    fn words<'a>(&'a self, plane: Plane, place: Place, copy: &'a mut Lanes) -> &'a Lanes {
        let (world, [x, y], count) = (&self.run.cpu.cx.world, self.at, self.count);
        let (x, width, [step_x, step_y]) = (x as usize, world.width as usize, steps_to(place));
        let outside =
            (world.walled != 0).then_some(if plane == Plane::Occupancy { WALL } else { 0 });
        let source = wrapped_step(y, step_y, world.height);
        if let Some(outside) = outside.filter(|_| source + 1 != y + step_y) {
            copy.fill(outside);
            return copy;
        }
        let row = self.row(plane, source);
        if step_x == 0 && x == 0 {
            copy[0] = outside.unwrap_or(row[width - 1]);
            copy[1..count].copy_from_slice(&row[..count - 1]);
        } else if step_x == 2 && x + count == width {
            copy[..count - 1].copy_from_slice(&row[x + 1..width]);
            copy[count - 1] = outside.unwrap_or(row[0]);
        } else {
            let words = &row[x + step_x as usize - 1..];
            match words.first_chunk() {
                Some(whole) => return whole,
                None => copy[..count].copy_from_slice(&words[..count]),
            }
        }
        copy
    }

    fn select(&self, edit: Option<&Edit>, flags: &mut [u32]) {
        let (CpuStepper { cx, stencil, .. }, [x, y]) = (self.run.cpu, self.at);
        let Bounds { left, top, width, height, .. } = stencil.bounds;
        for (x, flag) in (x..).zip(&mut *flags) {
            let offset = [x.wrapping_sub(left), y.wrapping_sub(top)];
            *flag = u32::from(offset[0] < width && offset[1] < height && stencil.covers(offset));
        }
        let Some(edit) = edit else { return };
        let cells = &self.row(Plane::Occupancy, y)[x as usize..];
        let positions = cx.world.position_at(self.at)..=u32::MAX;
        for ((position, flag), &cell) in positions.zip(flags).zip(cells) {
            *flag &= u32::from(selects(edit, position, Occupancy(cell)));
        }
    }
}

impl Inputs for Stretch<'_> {
    fn read<'a>(&'a self, input: Input, copy: &'a mut Lanes) -> &'a Lanes {
        let (cpu, [x, y], count) = (self.run.cpu, self.at, self.count);
        match input {
            Input::Word(plane, place) => return self.words(plane, place, copy),
            Input::Species(nth, place) => {
                *copy = *self.words(Plane::Occupancy, place, &mut [0; _]);
                look_up_species(&cpu.table.species, nth, &mut copy[..count]);
            }
            Input::X => *copy = std::array::from_fn(|lane| x + lane as u32),
            Input::Y => copy.fill(cpu.cx.world.whole_row(y)),
            Input::Map(nth) => {
                let levels = bytemuck::cast_slice(&self.maps[nth as usize][x as usize..]);
                match levels.first_chunk() {
                    Some(whole) => return whole,
                    None => copy[..count].copy_from_slice(&levels[..count]),
                }
            }
            Input::Amount => {
                let amounts = &cpu.amounts[cpu.cx.world.index_at(self.at)..];
                copy.iter_mut().zip(amounts).for_each(|(lane, &amount)| *lane = amount.into());
            }
            Input::Selected => match self.run.selection {
                Selection::All => copy.fill(1),
                Selection::Stencil(edit) => self.select(edit, &mut copy[..count]),
            },
            // There is no partner, and the other two are scalars.
            Input::Direction | Input::Tick(_) | Input::Rate(_) => copy.fill(0),
        }
        copy
    }
}

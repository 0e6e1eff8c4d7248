//! What a simulation asks of the backend that holds its world.

use std::ops::Range;
use std::time::Duration;

use crate::Result;
use crate::cpu::CpuStepper;
use crate::gpu::GpuStepper;
use crate::layout::{Newcomer, Origin, Species};
use crate::lod::{Job, Pixels};
use crate::planes::{Planes, Scratch};
use crate::rates::Rates;
use crate::rules::census::{Heads, Purpose};
use crate::rules::stencil::Stencil;
use crate::rules::tally::Tallies;
use crate::rules::{Pass, Tick, edit::Edit};

pub(crate) enum Stepper {
    Cpu(Box<CpuStepper>),
    Gpu(Box<GpuStepper>),
}

/// Both backends have each of these methods. The CPU's finish at once and cannot fail.
macro_rules! on_either {
    ($($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        impl Stepper {
            $(
                $(#[$meta])*
                pub async fn $name(&mut self, $($argument: $type),*) -> Result<$output> {
                    match self {
                        Self::Cpu(cpu) => Ok(cpu.$name($($argument),*)),
                        Self::Gpu(gpu) => Ok(gpu.$name($($argument),*).await?),
                    }
                }
            )*
        }
    };
}

impl Stepper {
    pub async fn read_positions(&mut self, indices: Range<usize>) -> Result<Planes> {
        self.read_stretches(&[indices]).await
    }
}

on_either! {
    fn set_rates(rates: &Rates) -> ();
    fn set_climate(texels: &[[u32; 2]]) -> ();
    fn write_slots(first: usize, species: &[Species], origins: &[Origin]) -> ();
    fn write_positions(start: usize, excerpt: &Planes) -> ();
    /// Says where edits, stirring and surveys act from now on.
    fn set_stencil(stencil: &Stencil) -> ();
    fn edit(edit: &Edit) -> ();
    /// One round.
    fn stir(key: [u32; 4]) -> ();
    /// Runs whole ticks. On a GPU they may still be running when this returns.
    fn run(ticks: &[Tick]) -> ();
    /// Runs some passes of one tick to their end, and gives the time of each.
    fn run_passes(tick: &Tick, passes: &[Pass]) -> Vec<Duration>;
    /// Counts the stencil, and takes the tallies.
    fn survey(purpose: Purpose) -> (Tallies, Heads);
    /// Those that the last survey listed, in any order. It waits for no later work.
    fn take_newcomers() -> Vec<Newcomer>;
    /// Fills the two tallies of the hash.
    fn hash() -> ();
    /// What has been tallied since the last call. It waits for all earlier work.
    fn take_tallies() -> Tallies;
    /// A colour for each slot.
    fn set_tints(tints: &[u32]) -> ();
    fn draw(job: &Job) -> Pixels;
    /// One after another.
    fn read_stretches(stretches: &[Range<usize>]) -> Planes;
    /// `indices` starts and ends on a quad.
    fn read_scratch(indices: Range<usize>) -> Scratch;
    fn read_slots(slots: Range<usize>) -> (Vec<Species>, Vec<Origin>);
}

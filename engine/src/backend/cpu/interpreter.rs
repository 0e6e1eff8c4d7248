//! Runs [`Bytecode`] on many positions at a time. Each instruction is a loop of fixed length
//! that vectorises, so finding the next one costs little for each position.

use fearless_simd::{Level as SimdLevel, dispatch};
use gigaplate_language::ir::{Binary, Unary};

use super::bytecode::{Bytecode, Fused, Instruction, Operand, Operation};
use crate::common::wgsl::select;
use crate::model::declared::kernel::{Effect, Input, Kernel};
use crate::model::layout::{Occupancy, Species};
use crate::model::rules::Context;
use crate::model::rules::random::keyed_draw;

/// The most positions that a kernel runs on at once. Finding each instruction would take much of the
/// time with fewer, and with more the registers would leave the L1 cache.
pub const LANES: usize = 256;
/// An instruction works on so many lanes at a time, and skips the groups that are not in use.
const GROUP: usize = 64;

/// A word for each of those positions.
pub type Lanes = [u32; LANES];

/// Aligned, so that no vector spans two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Register(Lanes);

/// The inputs of up to [`LANES`] positions. Lanes past the last of those may hold anything.
pub trait Inputs {
    /// Either borrows the words, or writes them to `copy`.
    fn read<'a>(&'a self, input: Input, copy: &'a mut Lanes) -> &'a Lanes;
}

/// Replaces each occupancy with the nth word of its species.
pub fn look_up_species(table: &[Species], nth: u8, lanes: &mut [u32]) {
    let words: &[u32] = bytemuck::cast_slice(table);
    for lane in lanes {
        let index = Occupancy(*lane).slot() as usize * (size_of::<Species>() / 4) + nth as usize;
        *lane = words.get(index).copied().unwrap_or_default();
    }
}

/// A kernel, ready to run in one tick.
pub struct Runnable<'a> {
    pub kernel: &'a Kernel,
    code: &'a Bytecode,
    scalars: Vec<u32>,
    key: [u32; 4],
    simd: SimdLevel,
}

impl<'a> Runnable<'a> {
    pub fn new(kernel: &'a Kernel, code: &'a Bytecode, cx: &Context, simd: SimdLevel) -> Self {
        Self { kernel, code, scalars: code.scalars(cx), key: cx.tick.key, simd }
    }

    /// The memory that a [`Machine`] needs for it.
    pub fn memory(&self) -> Vec<Register> {
        vec![Register([0; _]); self.code.registers + Machine::OWN_REGISTERS]
    }
}

/// What kernels counted and listed.
#[derive(Default)]
pub struct Findings {
    /// Tallies, each with an amount. One may appear several times.
    pub counts: Vec<(u32, u64)>,
    /// The positions of founders, or between ticks those to unselect.
    pub listed: Vec<u32>,
}

impl Findings {
    /// Adds the sums that [`Machine::run`] made for a kernel.
    pub fn count(&mut self, kernel: &Kernel, sums: &[u64]) {
        for (&effect, &sum) in kernel.effects.iter().zip(sums) {
            if let (Effect::Count { tally, shift }, 1..) = (effect, sum) {
                self.counts.push((tally, sum << shift));
            }
        }
    }
}

/// One thread's registers.
pub struct Machine<'a> {
    registers: Vec<&'a mut Lanes>,
    /// An instruction writes here, and then this changes places with its register. So a result
    /// never overlaps an operand.
    result: &'a mut Lanes,
    /// For an input that is not in place.
    copy: &'a mut Lanes,
}

/// Calls `work` with each lane of the groups that hold the first `count`.
#[inline(always)]
fn for_lanes(count: usize, mut work: impl FnMut(usize)) {
    for group in 0..LANES / GROUP {
        if group * GROUP >= count {
            break;
        }
        for lane in group * GROUP..(group + 1) * GROUP {
            work(lane);
        }
    }
}

/// The lanes that an instruction writes, and how many are in use.
type Target<'a> = (&'a mut Lanes, usize);

#[inline(always)]
fn fill((result, count): Target<'_>, word: impl Fn(usize) -> u32) {
    // Every operand is read before any lane is written, so the compiler need not prove them apart.
    for (group, lanes) in result.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        if group * GROUP >= count {
            break;
        }
        let mut words = [0; GROUP];
        for (nth, lane) in words.iter_mut().enumerate() {
            *lane = word(group * GROUP + nth);
        }
        *lanes = words;
    }
}

/// [`Binary::Divide`] in floating point, which has vector instructions. With a half added, the
/// quotient is at least 2⁻³³ of itself from a whole number, which is far more than its error.
#[inline(always)]
fn divide(a: u32, b: u32) -> u32 {
    // Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let quotient = (f64::from(a) + 0.5) * (1.0 / f64::from(b.max(1)));
    (quotient - 0.5 + ROUNDER).to_bits() as u32
}

#[inline(always)]
fn binary(
    operator: Binary,
    result: Target<'_>,
    a: impl Fn(usize) -> u32,
    b: impl Fn(usize) -> u32,
) {
    // Each operator gets a loop of its own.
    macro_rules! loops {
        ($($name:ident)*) => {
            match operator {
                Binary::Divide => fill(result, #[inline(always)] |nth| divide(a(nth), b(nth))),
                $(Binary::$name => fill(result, #[inline(always)] |nth| Binary::$name.apply(a(nth), b(nth))),)*
            }
        };
    }
    loops!(Add Subtract Multiply ShiftLeft ShiftRight ShiftRightSigned And Or Xor Min MinSigned Max
        MaxSigned Less LessSigned Equal);
}

impl<'a> Machine<'a> {
    /// `result` and `copy`.
    const OWN_REGISTERS: usize = 2;

    /// `memory` comes from [`Runnable::memory`].
    pub fn new(memory: &'a mut [Register]) -> Self {
        let [result, copy, registers @ ..] = memory else { unreachable!("too few registers") };
        let registers = registers.iter_mut().map(|register| &mut register.0).collect();
        Self { registers, result: &mut result.0, copy: &mut copy.0 }
    }

    /// The nth output of the last run.
    #[inline(always)]
    pub fn output(&self, runnable: &Runnable<'_>, nth: usize) -> &Lanes {
        self.registers[runnable.code.outputs[nth] as usize]
    }

    /// Runs a kernel on `count` positions. For each output that is not stored, it adds their total
    /// to `sums`, unless that is empty.
    pub fn run(
        &mut self,
        runnable: &Runnable<'_>,
        inputs: &dyn Inputs,
        count: usize,
        sums: &mut [u64],
    ) {
        dispatch!(runnable.simd, _simd => {
            self.run_instructions(runnable, inputs, count);
            for (nth, (effect, sum)) in runnable.kernel.effects.iter().zip(sums).enumerate() {
                if !matches!(effect, Effect::Store(..)) {
                    let words = &self.output(runnable, nth)[..count];
                    let total = words.iter().fold(0_u32, |total, &word| total.wrapping_add(word));
                    *sum += u64::from(total);
                }
            }
        })
    }

    /// The lanes in which the last run listed its position.
    pub fn listed(&self, runnable: &Runnable<'_>, count: usize) -> impl Iterator<Item = usize> {
        let effects = runnable.kernel.effects.iter().enumerate();
        let lists =
            effects.filter(|(_, effect)| matches!(effect, Effect::ListFounder | Effect::Unselect));
        let flags = lists.map(move |(nth, _)| &self.output(runnable, nth)[..count]);
        let any_set = flags.filter(|flags| flags.iter().fold(0, |any, flag| any | flag) != 0);
        any_set.flat_map(|flags| (0..flags.len()).filter(|&lane| flags[lane] != 0))
    }

    #[inline(always)]
    fn run_instructions(&mut self, runnable: &Runnable<'_>, inputs: &dyn Inputs, count: usize) {
        let (Self { registers, result, copy }, key) = (self, runnable.key);
        // Compiles `$body` twice, with `$name` as a function from a lane to the operand's word.
        macro_rules! with {
            ($name:ident => $body:expr) => {
                match $name {
                    Operand::Register(nth) => {
                        let lanes: &Lanes = registers[nth as usize];
                        let $name = |lane: usize| lanes[lane];
                        $body
                    }
                    Operand::Scalar(nth) => {
                        let word = runnable.scalars[nth as usize];
                        let $name = |_: usize| word;
                        $body
                    }
                }
            };
        }
        let mut next = 0;
        while let Some(instruction) = runnable.code.instructions.get(next) {
            next += 1;
            let (register, operation) = match instruction {
                Instruction::Set(register, operation) => (register, operation),
                &Instruction::SkipUnless { condition, holds, target } => {
                    let mut differing = 0;
                    with!(condition => for_lanes(count, |lane| {
                        differing |= condition(lane) ^ u32::from(!holds);
                    }));
                    next = if differing == 0 { target as usize } else { next };
                    continue;
                }
            };
            let lanes: Target<'_> = (result, count);
            match *operation {
                Operation::Load { input, shift, mask } => {
                    let words = inputs.read(input, copy);
                    fill(lanes, |lane| Unary::Field { shift, mask }.apply(words[lane]));
                }
                Operation::Unary(operator, a) => with!(a => match operator {
                    Unary::Field { shift, mask } => {
                        fill(lanes, |lane| Unary::Field { shift, mask }.apply(a(lane)));
                    }
                    Unary::CountOnes => fill(lanes, |lane| Unary::CountOnes.apply(a(lane))),
                    Unary::LeadingZeros => fill(lanes, |lane| Unary::LeadingZeros.apply(a(lane))),
                }),
                Operation::Binary(operator, a, b) => {
                    with!(a => with!(b => binary(operator, lanes, a, b)));
                }
                Operation::Select(condition, a, b) => with!(condition => with!(a => with!(b => {
                    fill(lanes, |lane| select(b(lane), a(lane), condition(lane) != 0));
                }))),
                Operation::Fused(operator, [a, b, c]) => {
                    with!(a => with!(b => with!(c => match operator {
                        Fused::MultiplyAdd => fill(lanes, |lane| Fused::MultiplyAdd.apply(a(lane), b(lane), c(lane))),
                        Fused::SubtractShifted => fill(lanes, |lane| Fused::SubtractShifted.apply(a(lane), b(lane), c(lane))),
                        Fused::AndXor => fill(lanes, |lane| Fused::AndXor.apply(a(lane), b(lane), c(lane))),
                        Fused::AddLess => fill(lanes, |lane| Fused::AddLess.apply(a(lane), b(lane), c(lane))),
                    })))
                }
                Operation::Draw(purpose, position) => {
                    with!(position => fill(lanes, |lane| keyed_draw(key, purpose, position(lane))));
                }
            }
            std::mem::swap(&mut registers[*register as usize], result);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rules::random::mix_word;

    #[test]
    fn division_is_exact_on_either_side_of_every_multiple() {
        let mixed = (0..20_000).map(|nth| mix_word(nth) >> (nth % 32));
        for b in [0, 1, 2, 3, 49, 1 << 31, u32::MAX - 1, u32::MAX].into_iter().chain(mixed) {
            for near in [0, b, mix_word(b), u32::MAX] {
                let multiple = near - near % b.max(1);
                for a in [multiple.wrapping_sub(1), multiple, multiple.wrapping_add(1), near] {
                    assert_eq!(divide(a, b), Binary::Divide.apply(a, b), "{a} / {b}");
                }
            }
        }
    }
}

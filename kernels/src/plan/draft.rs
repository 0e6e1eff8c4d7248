//! A plan in the making.

use bytemuck::Pod;

use super::stage::{Stage, bind};
use super::{Loop, Pass, Plan, Planner, Values};
use crate::{Buffer, Error, Result};

pub(crate) struct Draft<'a> {
    pub planner: &'a Planner,
    passes: Vec<Pass>,
    loops: Vec<Loop>,
    scratch: Vec<Buffer<u32>>,
    /// Scratch that later passes may use again.
    released: Vec<Buffer<u32>>,
    alarm: Option<(Buffer<u32>, Error)>,
}

impl Planner {
    /// Starts a plan on the caller's buffers, of which no output may overlap another.
    pub(crate) fn draft(
        &self,
        inputs: &[Buffer<u32>],
        outputs: &[(&'static str, Buffer<u32>)],
    ) -> Result<Draft<'_>> {
        for (nth, (name, output)) in outputs.iter().enumerate() {
            let mut others = inputs.iter().chain(outputs[..nth].iter().map(|other| &other.1));
            if others.any(|other| other.overlaps(output)) {
                return Err(Error::Overlap(name));
            }
        }
        let (passes, loops, scratch, released) = Default::default();
        Ok(Draft { planner: self, passes, loops, scratch, released, alarm: None })
    }

    /// The same, for one input and one output.
    pub(crate) fn draft_map<A: Pod, B: Pod>(
        &self,
        input: &Buffer<A>,
        output: &Buffer<B>,
    ) -> Result<Draft<'_>> {
        self.draft(&[input.cast()], &[("the output", output.cast())])
    }
}

impl Draft<'_> {
    pub fn add(&mut self, pass: Pass) {
        if pass.groups > 0 {
            self.passes.push(pass);
        }
    }

    /// Room that holds anything until a pass writes it.
    pub async fn scratch<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        let words = len.saturating_mul(size_of::<T>() / 4);
        let whole = match self.released.iter().position(|buffer| buffer.len() >= words) {
            Some(nth) => self.released.remove(nth),
            None => {
                let whole = self.planner.borrow("scratch space", words).await?;
                self.scratch.push(whole.clone());
                whole
            }
        };
        Ok(whole.cast().slice(0..len)?)
    }

    pub fn release<T: Pod>(&mut self, scratch: Buffer<T>) {
        let whole = self.scratch.iter().find(|whole| whole.shares_buffer(&scratch));
        self.released.extend(whole.cloned());
    }

    /// A word that a shader sets to make the plan report `fault`.
    pub async fn alarm(&mut self, fault: Error) -> Result<Buffer<u32>> {
        let word = self.planner.gpu().buffer("an alarm", 1).await?;
        self.alarm = Some((word.clone(), fault));
        Ok(word)
    }

    /// Makes the passes since the last call of this, or since the start, run `times` times.
    pub fn repeat(&mut self, times: usize) {
        let stages = self.loops.last().map_or(0, |last| last.stages.end)..self.passes.len();
        if !stages.is_empty() {
            self.loops.push(Loop { stages, times });
        }
    }

    pub fn fill<T: Pod>(&mut self, buffer: &Buffer<T>, word: u32) {
        let words = buffer.cast::<u32>();
        let pass = Pass::each("fill", "fn each(i: u32) { words[i] = job.word; }", words.len());
        self.add(pass.word("word", word).writes("words", "u32", &words));
    }

    /// Copies from element `first` of `input` on, with zeros once it runs out.
    pub fn copy(&mut self, input: &Buffer<f32>, first: usize, output: &Buffer<f32>) {
        self.add(
            Pass::each("copy", include_str!("copy.wgsl"), output.len())
                .count("first", first)
                .count("len", input.len())
                .reads("input", "u32", input)
                .writes("output", "u32", output),
        );
    }

    pub async fn finish(self) -> Result<Plan> {
        self.finish_with(&(), |()| Ok(Values::default())).await
    }

    /// Every pass sees the values of the parameters beside its own.
    pub async fn finish_with<P>(
        mut self,
        parameters: &P,
        values_of: fn(&P) -> Result<Values>,
    ) -> Result<Plan<P>> {
        self.repeat(1);
        let Self { planner, passes, loops, scratch, alarm, .. } = self;
        let (gpu, values) = (planner.gpu().clone(), values_of(parameters)?);
        let (mut stages, mut slots) = (Vec::<Stage>::new(), 0);
        for pass in passes {
            let stage = Stage::compile(&gpu, pass, &values, slots).await?;
            slots += stage.dispatches.len();
            stages.push(stage);
        }
        let bound = bind(&gpu, &stages, &values).await?;
        Ok(Plan { gpu, stages, bound, loops, scratch, alarm, values_of })
    }
}

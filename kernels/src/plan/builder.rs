//! Building a plan from passes, loops and scratch buffers.

use bytemuck::Pod;
use gigaplate_runtime::Buffer;

use super::stage::{Stage, bind};
use super::{Loop, Pass, Plan, Planner, UniformFields, Work};
use crate::error::{Error, Result, check_len};

pub(crate) struct PlanBuilder<'a> {
    pub planner: &'a Planner,
    passes: Vec<Pass>,
    loops: Vec<Loop>,
    scratch: Vec<Buffer<u32>>,
    /// Scratch that later passes may use again.
    released: Vec<Buffer<u32>>,
    error_flag: Option<(Buffer<u32>, Error)>,
}

impl Planner {
    /// Starts a plan on the caller's buffers, of which no output may overlap another.
    pub(crate) fn builder(
        &self,
        inputs: &[Buffer<u32>],
        outputs: &[(&'static str, Buffer<u32>)],
    ) -> Result<PlanBuilder<'_>> {
        for (nth, (name, output)) in outputs.iter().enumerate() {
            let mut others = inputs.iter().chain(outputs[..nth].iter().map(|other| &other.1));
            if others.any(|other| other.overlaps(output)) {
                return Err(Error::Overlap(name));
            }
        }
        let (passes, loops, scratch, released) = Default::default();
        Ok(PlanBuilder { planner: self, passes, loops, scratch, released, error_flag: None })
    }

    /// Starts a plan with one input and one output, which must have `output_len` elements.
    pub(crate) fn unary_builder<A: Pod, B: Pod>(
        &self,
        input: &Buffer<A>,
        output: &Buffer<B>,
        output_len: usize,
    ) -> Result<PlanBuilder<'_>> {
        check_len("the output", output.len(), output_len)?;
        self.builder(&[input.cast()], &[("the output", output.cast())])
    }
}

impl PlanBuilder<'_> {
    pub fn add(&mut self, pass: Pass) {
        if pass.groups > 0 {
            self.passes.push(pass);
        }
    }

    /// A temporary buffer. Its contents are undefined until a pass writes it.
    pub async fn scratch<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        Ok(self.scratch_words(len.saturating_mul(size_of::<T>() / 4)).await?.cast())
    }

    async fn scratch_words(&mut self, words: usize) -> Result<Buffer<u32>> {
        let whole = match self.released.iter().position(|buffer| buffer.len() >= words) {
            Some(nth) => self.released.remove(nth),
            None => {
                let whole = self.planner.acquire_buffer("scratch space", words).await?;
                self.scratch.push(whole.clone());
                whole
            }
        };
        Ok(whole.slice(0..words)?)
    }

    /// Lets later calls of [`Self::scratch`] reuse this buffer.
    pub fn release<T: Pod>(&mut self, scratch: Buffer<T>) {
        let whole = self.scratch.iter().find(|whole| whole.shares_buffer(&scratch));
        self.released.extend(whole.cloned());
    }

    /// A flag that a shader sets to make the plan report `error`.
    pub async fn error_flag(&mut self, error: Error) -> Result<Buffer<u32>> {
        let word = self.planner.gpu().buffer("an error flag", 1).await?;
        self.error_flag = Some((word.clone(), error));
        Ok(word)
    }

    /// Makes a loop of the passes added since the last call, or since the start, which runs `times`
    /// times.
    pub fn repeat(&mut self, times: usize) {
        let stages = self.loops.last().map_or(0, |last| last.stages.end)..self.passes.len();
        if !stages.is_empty() {
            self.loops.push(Loop { stages, times });
        }
    }

    pub fn fill<T: Pod>(&mut self, buffer: &Buffer<T>, word: u32) {
        let words = buffer.cast::<u32>();
        let pass = Pass::each("fill", "fn each(i: u32) { words[i] = params.word; }", words.len());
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

    pub async fn build(self) -> Result<Plan> {
        self.build_with(&(), |()| Ok(UniformFields::default())).await
    }

    /// Compiles and binds the passes. The uniform fields of `parameters` are added to those of
    /// every pass.
    pub async fn build_with<P>(
        self,
        parameters: &P,
        fields_of: fn(&P) -> Result<UniformFields>,
    ) -> Result<Plan<P>> {
        Ok(Plan { work: self.compile(&fields_of(parameters)?).await?, fields_of })
    }

    async fn compile(mut self, fields: &UniformFields) -> Result<Work> {
        self.repeat(1);
        let Self { planner, passes, loops, scratch, error_flag, .. } = self;
        let gpu = planner.gpu().clone();
        let (mut stages, mut slots) = (Vec::<Stage>::new(), 0);
        for pass in passes {
            let stage = Stage::compile(&gpu, pass, fields, slots).await?;
            slots += stage.dispatches.len();
            stages.push(stage);
        }
        let bound = bind(&gpu, &stages, fields).await?;
        Ok(Work { gpu, stages, bound, loops, scratch, error_flag })
    }
}

//! One call on the GPU: its uploads, its plans and its readback, on buffers from the planner's
//! pool.

use std::collections::VecDeque;

use bytemuck::Pod;
use gigaplate_runtime::Buffer;

use crate::error::Result;
use crate::plan::{Plan, Planner, Work};

/// A batch goes through the device in pieces of about this size. They need only small buffers,
/// and the device works on some while the host copies others.
const PIECE_BYTES: usize = 8 << 20;
const PIECES_IN_FLIGHT: usize = 3;

/// Four bytes of any element, which may be less aligned than a `u32`.
type Word = [u8; 4];

pub(crate) struct GpuCall {
    planner: Planner,
    borrowed: Vec<Buffer<u32>>,
}

impl GpuCall {
    pub fn new(planner: Planner) -> Self {
        Self { planner, borrowed: Vec::new() }
    }

    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    pub async fn input<T: Pod>(&mut self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.borrow("an input", data.len()).await?;
        self.planner.gpu().upload(&buffer, 0, data).await?;
        Ok(buffer)
    }

    pub async fn output<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        self.borrow("an output", len).await
    }

    async fn borrow<T: Pod>(&mut self, label: &'static str, len: usize) -> Result<Buffer<T>> {
        Ok(self.borrow_words(label, len.saturating_mul(size_of::<T>() / 4)).await?.cast())
    }

    async fn borrow_words(&mut self, label: &'static str, words: usize) -> Result<Buffer<u32>> {
        let whole = self.planner.acquire_buffer(label, words).await?;
        self.borrowed.push(whole.clone());
        Ok(whole.slice(0..words)?)
    }

    pub async fn run<P>(&mut self, Plan { work, .. }: Plan<P>) -> Result<()> {
        work.run().await?;
        self.planner.release_buffers(work.into_scratch());
        Ok(())
    }

    /// Runs a kernel with one input, and returns its output on the device.
    pub async fn run_unary<A: Pod, B: Pod, P>(
        &mut self,
        input: &[A],
        output_len: usize,
        plan: impl AsyncFnOnce(&Planner, &Buffer<A>, &Buffer<B>) -> Result<Plan<P>>,
    ) -> Result<Buffer<B>> {
        let (input, output) = (self.input(input).await?, self.output(output_len).await?);
        self.run(plan(&self.planner, &input, &output).await?).await?;
        Ok(output)
    }

    pub async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(buffer.len());
        self.read_into(buffer, &mut values).await.map(|()| values)
    }

    pub async fn read_into<T: Pod>(&self, buffer: &Buffer<T>, values: &mut [T]) -> Result<()> {
        Ok(self.planner.gpu().read_into(buffer, values).await?)
    }

    /// Runs a kernel that turns each `from` elements of `input` into `to` elements of `output`,
    /// whatever the others are.
    pub async fn run_in_pieces<A: Pod, B: Pod, P>(
        &mut self,
        [from, to]: [usize; 2],
        input: &[A],
        output: &mut [B],
        plan: impl AsyncFnOnce(&Planner, &Buffer<A>, &Buffer<B>) -> Result<Plan<P>>,
    ) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let item_bytes = (from * size_of::<A>()).max(to * size_of::<B>());
        let items = (PIECE_BYTES / item_bytes).clamp(1, output.len() / to);
        let (source, target) =
            (self.borrow("an input", items * from).await?, self.output(items * to).await?);
        let whole = plan(&self.planner, &source, &target).await?.work;
        let (input, output) = (bytemuck::cast_slice(input), bytemuck::cast_slice_mut(output));
        self.stream(whole, [&source.cast(), &target.cast()], input, output).await
    }

    /// Runs `whole` on each piece of `input` that fills `source`.
    async fn stream(
        &self,
        whole: Work,
        [source, target]: [&Buffer<Word>; 2],
        input: &[Word],
        output: &mut [Word],
    ) -> Result<()> {
        let (gpu, mut in_flight) = (self.planner.gpu(), VecDeque::new());
        let is_one_large_item = source.len().max(target.len()) > PIECE_BYTES / size_of::<Word>();
        // The last piece may be short. The plan then also runs on what the one before left.
        for (input, output) in input.chunks(source.len()).zip(output.chunks_mut(target.len())) {
            gpu.upload(source, 0, input).await?;
            whole.submit().await?;
            if is_one_large_item {
                gpu.read_into(target, output).await?;
                continue;
            }
            let mut batch = gpu.batch();
            in_flight.push_back((batch.read(target, 0..output.len()), output));
            batch.submit().await?;
            if in_flight.len() == PIECES_IN_FLIGHT
                && let Some((readback, output)) = in_flight.pop_front()
            {
                readback.collect_into(output).await?;
            }
        }
        for (readback, output) in in_flight {
            readback.collect_into(output).await?;
        }
        self.planner.release_buffers(whole.into_scratch());
        Ok(())
    }
}

impl Drop for GpuCall {
    fn drop(&mut self) {
        self.planner.release_buffers(std::mem::take(&mut self.borrowed));
    }
}

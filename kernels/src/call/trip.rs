//! One call's visit to the device, on buffers borrowed from the planner's pool.

use bytemuck::Pod;

use crate::{Buffer, Plan, Planner, Result};

pub(crate) struct Trip {
    planner: Planner,
    borrowed: Vec<Buffer<u32>>,
}

impl Trip {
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
        let whole = self.planner.borrow(label, len.saturating_mul(size_of::<T>() / 4)).await?;
        self.borrowed.push(whole.clone());
        Ok(whole.cast().slice(0..len)?)
    }

    pub async fn run<P>(&mut self, plan: Plan<P>) -> Result<()> {
        plan.run().await?;
        self.planner.give_back(plan.into_scratch());
        Ok(())
    }

    pub async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        Ok(self.planner.gpu().read(buffer).await?)
    }
}

impl Drop for Trip {
    fn drop(&mut self) {
        self.planner.give_back(std::mem::take(&mut self.borrowed));
    }
}

//! The API on device buffers.
//!
//! A kernel describes each of its shaders as a [`Pass`], and adds them to a [`PlanBuilder`]. That
//! compiles each into a stage of a [`Plan`].

mod builder;
mod pass;
mod planner;
mod stage;
mod unroll;

use std::ops::Range;
use std::sync::Arc;

use gigaplate_runtime::{Batch, BoundKernel, Buffer, DispatchTime, Gpu};

pub(crate) use self::builder::PlanBuilder;
pub(crate) use self::pass::{ITEMS_PER_THREAD, Pass, THREADS, UniformFields};
pub use self::planner::Planner;
use self::stage::{Stage, bind, cost_budget};
use crate::error::{Error, Result};

/// Bounds what the host records before the device has something to do.
const DISPATCHES_PER_BATCH: usize = 512;
/// A run reads the error flag after this many batches, so that it stops soon after an error.
const BATCHES_PER_CHECK: usize = 4;

/// A kernel, compiled and bound to its buffers, to run any number of times.
///
/// `P` holds the parameters that [`Plan::with`] can change.
#[must_use = "a plan does nothing until it is submitted or recorded"]
pub struct Plan<P = ()> {
    pub(crate) work: Work,
    fields_of: fn(&P) -> Result<UniformFields>,
}

/// All of a plan that does not depend on the type of its parameters, so that it is compiled once.
pub(crate) struct Work {
    gpu: Gpu,
    stages: Vec<Stage>,
    bound: Vec<Arc<BoundKernel>>,
    loops: Vec<Loop>,
    scratch: Vec<Buffer<u32>>,
    /// A flag that a shader sets, and the error to report if it is set.
    error_flag: Option<(Buffer<u32>, Error)>,
}

/// Stages that run in order, several times over.
#[derive(Clone)]
struct Loop {
    stages: Range<usize>,
    times: usize,
}

impl Plan {
    /// One dispatch of the caller's own kernel.
    pub(crate) async fn custom(
        gpu: &Gpu,
        kernel: BoundKernel,
        offsets: Vec<u32>,
        groups: [u32; 3],
    ) -> Result<Self> {
        let stages = vec![Stage::custom(kernel, offsets, groups)];
        let work = Work {
            gpu: gpu.clone(),
            bound: bind(gpu, &stages, &UniformFields::default()).await?,
            stages,
            loops: vec![Loop { stages: 0..1, times: 1 }],
            scratch: Vec::new(),
            error_flag: None,
        };
        Ok(Self { work, fields_of: |()| Ok(UniformFields::default()) })
    }
}

impl<P> Plan<P> {
    /// Queues the work, after all that was queued before, and reads nothing back. Long work goes
    /// as many short submissions, so that no driver gives up on it.
    pub async fn submit(&self) -> Result<()> {
        self.work.submit().await
    }

    /// Waits for the device, and reports any error that a run so far has met there, such as
    /// [`Error::Diverged`].
    pub async fn finished(&self) -> Result<()> {
        self.work.finished().await
    }

    /// Submits the work and waits for it. It stops soon after an error.
    pub async fn run(&self) -> Result<()> {
        self.work.run().await
    }

    /// Runs the work, and gives the time of each dispatch by the device's clock, if it has one.
    pub async fn profile(&self) -> Result<Vec<DispatchTime>> {
        let mut times = Vec::new();
        for batch in self.work.batches() {
            times.extend(batch.submit_timed().await?.collect().await?);
        }
        Ok(times)
    }

    /// The same plan on the same buffers, with other parameters. Nothing is compiled, and the two
    /// can be recorded into one encoder.
    pub async fn with(&self, parameters: &P) -> Result<Self> {
        let work = self.work.with(&(self.fields_of)(parameters)?).await?;
        Ok(Self { work, fields_of: self.fields_of })
    }
}

impl Work {
    pub async fn submit(&self) -> Result<()> {
        for batch in self.batches() {
            batch.submit().await?;
        }
        Ok(())
    }

    async fn finished(&self) -> Result<()> {
        match &self.error_flag {
            Some((word, error)) if self.gpu.read(word).await? != [0] => Err(error.clone()),
            Some(_) => Ok(()),
            None => Ok(self.gpu.finished().await?),
        }
    }

    pub async fn run(&self) -> Result<()> {
        for (nth, batch) in (1_usize..).zip(self.batches()) {
            batch.submit().await?;
            if self.error_flag.is_some() && nth.is_multiple_of(BATCHES_PER_CHECK) {
                self.finished().await?;
            }
        }
        self.finished().await
    }

    async fn with(&self, fields: &UniformFields) -> Result<Self> {
        let bound = bind(&self.gpu, &self.stages, fields).await?;
        Ok(Self {
            bound,
            gpu: self.gpu.clone(),
            stages: self.stages.clone(),
            loops: self.loops.clone(),
            scratch: self.scratch.clone(),
            error_flag: self.error_flag.clone(),
        })
    }

    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        let cost_budget = cost_budget(&self.gpu);
        let mut dispatches = (self.loops.iter())
            .flat_map(|part| std::iter::repeat_n(part.stages.clone(), part.times).flatten())
            .flat_map(|nth| self.stages[nth].dispatches.iter().map(move |each| (nth, each)))
            .peekable();
        std::iter::from_fn(move || {
            dispatches.peek()?;
            let (mut batch, mut cost) = (self.gpu.batch(), 0);
            for (nth, dispatch) in dispatches.by_ref().take(DISPATCHES_PER_BATCH) {
                batch.dispatch_at(&self.bound[nth], dispatch.offsets.clone(), dispatch.groups);
                cost += dispatch.cost;
                if cost >= cost_budget {
                    break;
                }
            }
            Some(batch)
        })
    }

    pub fn into_scratch(self) -> Vec<Buffer<u32>> {
        self.scratch
    }
}

impl<P> std::fmt::Debug for Plan<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Plan({} passes on {:?})", self.work.stages.len(), self.work.gpu)
    }
}

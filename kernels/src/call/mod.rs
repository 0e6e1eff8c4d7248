//! The API on slices: each call chooses a backend, runs there, and reports.

mod backend;
mod cpu_fft;
mod gpu_call;

use std::collections::HashMap;

use bytemuck::Pod;
use gigaplate_runtime::{self as runtime, AdapterKind, Buffer, Gpu, GpuOptions};
use web_time::Instant;

pub use self::backend::{Backend, Done, Family, Reason, Report};
pub(crate) use self::cpu_fft::CpuFft;
pub(crate) use self::gpu_call::GpuCall;
use crate::error::{Result, saturating_product};
use crate::plan::{Plan, Planner};

/// Runs kernels on slices. Clones share the device and the caches.
#[derive(Clone)]
pub struct Kernels {
    /// The planner, or the reason why there is no device.
    planner: Result<Planner, runtime::Error>,
    only: Option<Backend>,
    thresholds: HashMap<Family, u64>,
    pub(crate) cpu_fft: CpuFft,
}

impl Kernels {
    /// Takes the best hardware GPU for calls that are large enough, and the CPU for the rest.
    /// With no GPU, each report says why.
    pub async fn auto() -> Result<Self> {
        match Gpu::request(&GpuOptions::default()).await {
            Err(cause @ runtime::Error::NoAdapter(_)) => Ok(Self::new(Err(cause))),
            opened => Ok(Self::on(opened?)),
        }
    }

    /// Like [`Kernels::auto`], on a device of your choosing.
    pub fn on(gpu: Gpu) -> Self {
        Self::new(Ok(Planner::new(gpu)))
    }

    /// Runs everything on the CPU, and opens no device.
    pub fn cpu() -> Self {
        Self::new(Err(runtime::Error::NoAdapter("none was asked for".into()))).only(Backend::Cpu)
    }

    fn new(planner: Result<Planner, runtime::Error>) -> Self {
        Self { planner, only: None, thresholds: HashMap::new(), cpu_fft: CpuFft::default() }
    }

    /// Runs every call on `backend`, whatever its size.
    #[must_use]
    pub fn only(self, backend: Backend) -> Self {
        Self { only: Some(backend), ..self }
    }

    /// Sends calls of `family` to the GPU from this much work on, as [`Family`] counts it.
    #[must_use]
    pub fn threshold(mut self, family: Family, work: u64) -> Self {
        self.thresholds.insert(family, work);
        self
    }

    /// The API on device buffers, if there is a device.
    pub fn planner(&self) -> Option<&Planner> {
        self.planner.as_ref().ok()
    }

    /// Opens the device afresh, as after its loss. Plans and buffers of the old one do not carry over.
    pub async fn reset(&mut self) -> Result<()> {
        self.planner = Ok(Planner::new(self.planner.clone()?.gpu().reopen().await?));
        Ok(())
    }

    fn choose(&self, family: Family, work: u64) -> (Backend, Reason) {
        let kind = match (self.only, &self.planner) {
            (Some(backend), _) => return (backend, Reason::Asked),
            (None, Err(cause)) => return (Backend::Cpu, Reason::NoGpu(cause.to_string())),
            (None, Ok(planner)) => planner.gpu().report().kind,
        };
        let threshold = match self.thresholds.get(&family) {
            Some(&threshold) => threshold,
            None if kind == AdapterKind::Software => return (Backend::Cpu, Reason::SoftwareGpu),
            None => family.default_threshold(),
        };
        let backend = if work >= threshold { Backend::Gpu } else { Backend::Cpu };
        (backend, Reason::Size { work, threshold })
    }

    /// Runs `cpu` or `gpu`, and times it. The call's work is the product of the factors in `work`.
    pub(crate) async fn call<T>(
        &self,
        family: Family,
        work: &[usize],
        cpu: impl FnOnce() -> Result<T>,
        gpu: impl AsyncFnOnce(&mut GpuCall) -> Result<T>,
    ) -> Result<Done<T>> {
        let start = Instant::now();
        let work = saturating_product(work);
        let (backend, reason) = self.choose(family, work);
        let value = match backend {
            Backend::Cpu => cpu()?,
            Backend::Gpu => gpu(&mut GpuCall::new(self.planner.clone()?)).await?,
        };
        Ok(Done { value, report: Report { backend, reason, elapsed: start.elapsed() } })
    }

    /// A call with one input array, and an output of `output_len` elements.
    pub(crate) async fn call_unary<A: Pod, B: Pod, P>(
        &self,
        family: Family,
        input: &[A],
        output_len: usize,
        cpu: impl FnOnce() -> Vec<B>,
        plan: impl AsyncFnOnce(&Planner, &Buffer<A>, &Buffer<B>) -> Result<Plan<P>>,
    ) -> Result<Done<Vec<B>>> {
        let gpu = async |call: &mut GpuCall| {
            let (input, output) = (call.input(input).await?, call.output(output_len).await?);
            call.run(plan(call.planner(), &input, &output).await?).await?;
            call.read(&output).await
        };
        self.call(family, &[input.len()], || Ok(cpu()), gpu).await
    }

    /// A call whose kernel works in place. It runs on a copy of `state`, and returns that.
    pub(crate) async fn call_update<T: Pod, P>(
        &self,
        family: Family,
        work: &[usize],
        state: &[T],
        cpu: impl FnOnce(&mut Vec<T>) -> Result<()>,
        plan: impl AsyncFnOnce(&Planner, &Buffer<T>) -> Result<Plan<P>>,
    ) -> Result<Done<Vec<T>>> {
        let cpu = || {
            let mut state = state.to_vec();
            cpu(&mut state).map(|()| state)
        };
        let gpu = async |call: &mut GpuCall| {
            let state = call.input(state).await?;
            call.run(plan(call.planner(), &state).await?).await?;
            call.read(&state).await
        };
        self.call(family, work, cpu, gpu).await
    }
}

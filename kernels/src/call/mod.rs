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
    ///
    /// `cpu` should leave its loops to a function that is not generic. A closure in an async function
    /// is compiled in the crate that awaits it, which may be optimised for size.
    pub(crate) async fn call<T>(
        &self,
        family: Family,
        work: &[usize],
        cpu: impl FnOnce() -> Result<T>,
        gpu: impl AsyncFnOnce(&mut GpuCall) -> Result<T>,
    ) -> Result<Done<T>> {
        self.call_on(&mut (), family, work, |()| cpu(), async |call, ()| gpu(call).await).await
    }

    /// Like [`Self::call`], for a result that goes into `output`.
    pub(crate) async fn fill<B>(
        &self,
        output: &mut [B],
        family: Family,
        work: &[usize],
        cpu: impl FnOnce(&mut [B]),
        gpu: impl AsyncFnOnce(&mut GpuCall, &mut [B]) -> Result<()>,
    ) -> Result<Report> {
        let cpu = |output: &mut [B]| {
            cpu(output);
            Ok(())
        };
        Ok(self.call_on(output, family, work, cpu, gpu).await?.report)
    }

    async fn call_on<O: ?Sized, T>(
        &self,
        output: &mut O,
        family: Family,
        work: &[usize],
        cpu: impl FnOnce(&mut O) -> Result<T>,
        gpu: impl AsyncFnOnce(&mut GpuCall, &mut O) -> Result<T>,
    ) -> Result<Done<T>> {
        let start = Instant::now();
        let work = saturating_product(work);
        let (backend, reason) = self.choose(family, work);
        let value = match backend {
            Backend::Cpu => cpu(output)?,
            Backend::Gpu => gpu(&mut GpuCall::new(self.planner.clone()?), output).await?,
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
            let output = call.run_unary(input, output_len, plan).await?;
            call.read(&output).await
        };
        self.call(family, &[input.len()], || Ok(cpu()), gpu).await
    }

    /// A call with one input array, which fills `output`.
    pub(crate) async fn call_into<A: Pod, B: Pod, P>(
        &self,
        family: Family,
        input: &[A],
        output: &mut [B],
        cpu: impl FnOnce(&mut [B]),
        plan: impl AsyncFnOnce(&Planner, &Buffer<A>, &Buffer<B>) -> Result<Plan<P>>,
    ) -> Result<Report> {
        let gpu = async |call: &mut GpuCall, output: &mut [B]| {
            let result = call.run_unary(input, output.len(), plan).await?;
            call.read_into(&result, output).await
        };
        self.fill(output, family, &[input.len()], cpu, gpu).await
    }

    /// Like [`Self::call_into`], for a kernel that turns each `lens[0]` elements of `input` into
    /// `lens[1]` of `output`, whatever the others are.
    pub(crate) async fn call_batch<A: Pod, B: Pod, P>(
        &self,
        family: Family,
        lens: [usize; 2],
        input: &[A],
        output: &mut [B],
        cpu: impl FnOnce(&mut [B]),
        plan: impl AsyncFnOnce(&Planner, &Buffer<A>, &Buffer<B>) -> Result<Plan<P>>,
    ) -> Result<Report> {
        let gpu = async |call: &mut GpuCall, output: &mut [B]| {
            call.run_in_pieces(lens, input, output, plan).await
        };
        self.fill(output, family, &[input.len()], cpu, gpu).await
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

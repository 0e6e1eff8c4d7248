//! The flags that choose where a world runs.

use gigaplate_engine::{Backend, Size};
use gigaplate_runtime::{AdapterKind, AdapterReport, Gpu, GpuOptions, adapters};

use crate::failure::BadInput;
use crate::messages::note;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum BackendKind {
    /// A hardware GPU, or else the CPU
    Auto,
    /// A GPU, even a software one
    Gpu,
    /// All cores, or as many as RAYON_NUM_THREADS says
    Cpu,
}

#[derive(Clone, clap::Args)]
pub struct BackendFlags {
    /// Where the world runs; the history is the same on each
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    backend: BackendKind,
    /// Use the GPU whose name or PCI address contains this, as `doctor` lists them. Several, with commas or repeated, share one world
    #[arg(long, value_name = "NAME")]
    adapter: Vec<String>,
    /// Open the GPU as a browser would: default limits, no optional features, runtime checks on
    #[arg(long)]
    pub browser_conditions: bool,
    /// The ranks of an MPI job, which take the place of any other choice.
    #[arg(skip)]
    pub ranks: Option<Backend>,
}

pub async fn auto_backend() -> Backend {
    or_cpu(Backend::try_auto().await)
}

fn or_cpu(backend: gigaplate_engine::Result<Backend>) -> Backend {
    backend.unwrap_or_else(|error| {
        note(&format!("this runs on the CPU, since {error}"));
        Backend::Cpu
    })
}

/// Adapters are opened by label, so the same card under a second API would repeat the first.
pub async fn distinct_adapters() -> Vec<AdapterReport> {
    let mut reports = adapters().await;
    reports.dedup_by_key(|report| report.label());
    reports
}

impl BackendFlags {
    /// The value of `--backend`, where `--adapter` and `--browser-conditions` imply a GPU.
    fn kind(&self) -> Result<BackendKind, BadInput> {
        match (self.backend, !self.adapter.is_empty() || self.browser_conditions) {
            (BackendKind::Cpu, true) => Err(BadInput(
                "--adapter and --browser-conditions do not go with --backend cpu".into(),
            )),
            (_, true) => Ok(BackendKind::Gpu),
            (choice, false) => Ok(choice),
        }
    }

    /// The names that `--adapter` gives, or one that matches any. A comma in brackets is part of a name.
    fn names(&self) -> Vec<String> {
        let (all, mut depth) = (self.adapter.join(",").to_lowercase(), 0);
        let names = all.split(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        });
        names.map(|name| name.trim().to_owned()).collect()
    }

    /// Fails if `--adapter` names several. `instead` says what to do.
    pub fn check_one_adapter(&self, instead: &str) -> Result<(), BadInput> {
        match self.names().len() {
            1 => Ok(()),
            _ => Err(BadInput(format!("--adapter names several GPUs, but {instead}"))),
        }
    }

    /// The same choice for the window, which opens its own device.
    #[cfg(feature = "window")]
    pub fn choice(self) -> Result<gigaplate_viewer::BackendChoice, BadInput> {
        use gigaplate_viewer::BackendChoice;
        if self.browser_conditions {
            return Err(BadInput("--browser-conditions does not go with the window".into()));
        }
        self.check_one_adapter("the window takes one")?;
        Ok(match self.kind()? {
            BackendKind::Auto => BackendChoice::Auto,
            BackendKind::Gpu => BackendChoice::Gpu(self.names().concat()),
            BackendKind::Cpu => BackendChoice::Cpu,
        })
    }

    /// The backend for one world of this size.
    pub async fn open_for(&self, size: Size) -> anyhow::Result<Backend> {
        self.open(Backend::cpu_is_faster(size, 1, u64::MAX)).await
    }

    pub async fn open(&self, cpu_is_faster: bool) -> anyhow::Result<Backend> {
        match (&self.ranks, self.kind()?) {
            (Some(ranks), _) => Ok(ranks.clone()),
            (_, BackendKind::Auto) if cpu_is_faster => Ok(Backend::Cpu),
            (_, BackendKind::Auto) => Ok(auto_backend().await),
            _ => self.open_in_turn(async |_| 0).await,
        }
    }

    /// The devices of one process, among several that may see the same adapters. `turn` takes those
    /// adapters, and says how many processes choose from them before this one.
    pub async fn open_in_turn(
        &self,
        turn: impl AsyncFnOnce(&[AdapterReport]) -> usize,
    ) -> anyhow::Result<Backend> {
        let (kind, names) = (self.kind()?, self.names());
        let reports = if kind == BackendKind::Cpu { Vec::new() } else { distinct_adapters().await };
        let (turn, mut devices) = (turn(&reports).await, Vec::new());
        let open = async |name: &str| {
            let options = GpuOptions::default().allow_software(true);
            let options = options.browser_conditions(self.browser_conditions);
            let options = if name.is_empty() { options } else { options.named(name) };
            Gpu::request(&options).await.map(Backend::Gpu)
        };
        if kind != BackendKind::Gpu {
            let mut cards = reports.iter().filter(|report| report.kind != AdapterKind::Software);
            let Some(card) = cards.nth(turn) else { return Ok(Backend::Cpu) };
            let tested = async {
                let backend = open(&card.label()).await?;
                backend.self_test().await.map(|()| backend)
            };
            return Ok(or_cpu(tested.await));
        }
        for (nth, name) in names.iter().enumerate() {
            let matches =
                reports.iter().filter(|report| report.label().to_lowercase().contains(name));
            let best = matches.clone().map(|report| report.kind).min();
            let labels: Vec<_> = matches
                .filter(|report| Some(report.kind) == best)
                .map(AdapterReport::label)
                .collect();
            // A name that comes again takes the next adapter that it matches, while there is one.
            let uses = |names: &[String]| names.iter().filter(|other| *other == name).count();
            let choice = (turn * uses(&names) + uses(&names[..nth])) % labels.len().max(1);
            devices.push(open(labels.get(choice).unwrap_or(name)).await?);
        }
        Ok(if devices.len() == 1 { devices.remove(0) } else { Backend::Several(devices) })
    }
}

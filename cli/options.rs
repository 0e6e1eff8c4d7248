//! The flags that several subcommands share.

use gigaplate_engine::{Backend, Scenario, ScenarioBuilder, Size};
use gigaplate_runtime::{Gpu, GpuOptions};

use crate::failure::BadInput;
use crate::progress::note;

#[derive(Clone, clap::Args)]
pub struct ScenarioFlags {
    /// The world's size [default: the scenario's, or 8192x4096]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// The seed of the history [default: the scenario's, or 1]
    #[arg(long, value_name = "N", value_parser = whole)]
    pub seed: Option<u64>,
    /// Override a key of the scenario, such as light.rate=12; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

/// A whole number as files and other programs write it, such as `1_000`, `1e3` or `1000.0`.
pub fn whole(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().replace('_', "");
    let exact = |number: &f64| number.fract() == 0.0 && (0.0..=2_f64.powi(53)).contains(number);
    let written_long = || text.parse().ok().filter(exact).map(|number| number as u64);
    text.parse().ok().or_else(written_long).ok_or("give a whole number, such as 5000 or 5e3")
}

pub fn positive(text: &str) -> Result<u64, &'static str> {
    Some(whole(text)?).filter(|&number| number > 0).ok_or("give at least 1")
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl ScenarioFlags {
    pub fn load(&self, source: &str) -> anyhow::Result<Scenario> {
        Ok(self.builder(source)?.build()?)
    }

    pub fn builder(&self, source: &str) -> anyhow::Result<ScenarioBuilder> {
        let mut builder = Scenario::open(source)?;
        for (key, value) in &self.set {
            builder = builder.set(key, value);
        }
        if let Some(size) = self.size {
            builder = builder.size(size);
        }
        if let Some(seed) = self.seed {
            builder = builder.seed(seed);
        }
        Ok(builder)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Choice {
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
    backend: Choice,
    /// Use the GPU whose name or PCI address contains this, as `doctor` lists them
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Open the GPU as a browser would: default limits, no optional features, runtime checks on
    #[arg(long)]
    pub browser_conditions: bool,
}

pub async fn auto_backend() -> Backend {
    Backend::try_auto().await.unwrap_or_else(|error| {
        note(&format!("this runs on the CPU, since {error}"));
        Backend::Cpu
    })
}

impl BackendFlags {
    /// `--adapter` and `--browser-conditions` ask for a GPU.
    fn settled(&self) -> Result<Choice, BadInput> {
        match (self.backend, self.adapter.is_some() || self.browser_conditions) {
            (Choice::Cpu, true) => Err(BadInput(
                "--adapter and --browser-conditions do not go with --backend cpu".into(),
            )),
            (_, true) => Ok(Choice::Gpu),
            (choice, false) => Ok(choice),
        }
    }

    /// The window opens its own device.
    #[cfg(feature = "window")]
    pub fn choice(self) -> Result<gigaplate_viewer::BackendChoice, BadInput> {
        use gigaplate_viewer::BackendChoice;
        if self.browser_conditions {
            return Err(BadInput("--browser-conditions does not go with the window".into()));
        }
        Ok(match self.settled()? {
            Choice::Auto => BackendChoice::Auto,
            Choice::Gpu => BackendChoice::Gpu(self.adapter.unwrap_or_default()),
            Choice::Cpu => BackendChoice::Cpu,
        })
    }

    pub async fn open(&self) -> anyhow::Result<Backend> {
        match self.settled()? {
            Choice::Cpu => Ok(Backend::Cpu),
            Choice::Auto => Ok(auto_backend().await),
            Choice::Gpu => {
                let options = GpuOptions::default()
                    .allow_software(true)
                    .browser_conditions(self.browser_conditions);
                let options =
                    self.adapter.iter().fold(options, |options, name| options.named(name));
                Ok(Backend::Gpu(Gpu::request(&options).await?))
            }
        }
    }
}

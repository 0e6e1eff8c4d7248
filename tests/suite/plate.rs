//! `Plate`, a builder of small test worlds, with statistical assertions and the test adapters.

use std::sync::LazyLock;

use gigaplate_engine::{Backend, Cell, Scenario, Simulation, Site, Statistics, Totals};
use gigaplate_runtime::{Gpu, GpuOptions};
use pollster::FutureExt as _;

pub fn adapter(name: &str, browser_conditions: bool) -> Backend {
    let options = GpuOptions::default().allow_software(true).named(name);
    let gpu = Gpu::request(&options.browser_conditions(browser_conditions)).block_on();
    Backend::Gpu(gpu.unwrap_or_else(|error| panic!("{error}; tests/run installs {name}")))
}

/// With runtime checks on, so that a shader that strays out of bounds gives a wrong answer.
pub static LAVAPIPE: LazyLock<Backend> = LazyLock::new(|| adapter("llvmpipe", true));

/// Settings that turn off every gain, loss and random effect, so that a test turns on only its own.
const INERT: &[(&str, &str)] = &[
    ("light.rate", "0"),
    ("nutrient.washout", "0"),
    ("nutrient.diffusion", "0"),
    ("detritus.decay", "0"),
    ("toxin.diffusion", "0"),
    ("toxin.decay", "0"),
    ("toxin.lethality", "0"),
    ("cell.capacity", "1023"),
    ("division.chance", "1"),
    ("division.energy", "0"),
    ("division.diagonal", "1"),
    ("aim.diagonal", "1"),
    ("attack.bite", "30"),
    ("attack.weakest", "1"),
    ("attack.digestion", "0.5"),
    ("attack.reach", "0"),
    ("attack.cover", "0"),
    ("attack.satiation", "1024"),
    ("death.age", "0"),
    ("death.background", "0"),
    ("mutation.scale", "0"),
];

/// A builder of a test world, in which nothing happens by default and nothing has a cost.
#[derive(Clone)]
pub struct Plate {
    toml: String,
    settings: Vec<(String, String)>,
    organisms: usize,
}

impl Plate {
    pub fn walled(size: &str) -> Self {
        let plate = Self { toml: String::new(), settings: Vec::new(), organisms: 0 };
        let costs = gigaplate_engine::PARAMETERS.iter().filter(|p| p.key.starts_with("cost."));
        let settings = costs.map(|cost| (cost.key, "0")).chain(INERT.iter().copied());
        settings
            .fold(plate, |plate, (key, value)| plate.set(key, value))
            .set("world.size", size)
            .set("world.edges", "walled")
    }

    pub fn wrapped(size: &str) -> Self {
        Self::walled(size).set("world.edges", "wrapped")
    }

    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        self.settings.push((key.to_owned(), value.to_string()));
        self
    }

    /// Adds tables of TOML, with `;` for line breaks.
    pub fn with(mut self, toml: &str) -> Self {
        self.toml += &toml.replace(';', "\n");
        self.toml.push('\n');
        self
    }

    /// Inoculates a new organism. `traits` has more keys for its `[organisms]` table, and `placement`
    /// for its `[[founders]]` table.
    pub fn inoculate(mut self, genome: &str, traits: &str, placement: &str) -> Self {
        self.organisms += 1;
        let name = format!("organism{}", self.organisms);
        self.with(&format!("[organisms.{name}]; genome = '''{genome}'''; {traits}; [[founders]]; organism = '{name}'; {placement}"))
    }

    /// One cell of 100 energy that always tries `action`.
    pub fn cell(self, [x, y]: [u32; 2], action: &str, traits: &str) -> Self {
        self.inoculate(
            &format!("otherwise: {action}"),
            traits,
            &format!("where = {{ x = {x}, y = {y} }}"),
        )
    }

    pub fn scenario(&self) -> Scenario {
        let builder = Scenario::from_toml("test", &self.toml);
        let builder =
            self.settings.iter().fold(builder, |builder, (key, value)| builder.set(key, value));
        builder.build().unwrap_or_else(|error| panic!("{error}\n{}", self.toml))
    }

    pub fn run_on(&self, backend: &Backend, ticks: u64) -> Outcome {
        let scenario = self.scenario();
        let (width, height) = (scenario.size().width(), scenario.size().height());
        let mut world = Simulation::new(&scenario, backend).block_on().unwrap();
        world.step(ticks).block_on().unwrap();
        let statistics = world.statistics().block_on().unwrap();
        assert_balanced(&statistics);
        Outcome { width, sites: world.sites(0..width, 0..height).block_on().unwrap(), statistics }
    }

    /// Runs on the CPU alone, for statistics over large worlds.
    pub fn run_on_cpu(&self, ticks: u64) -> Outcome {
        self.run_on(&Backend::Cpu, ticks)
    }

    pub fn totals_on_cpu(&self, ticks: u64) -> Totals {
        let mut world = Simulation::new(&self.scenario(), &Backend::Cpu).block_on().unwrap();
        world.step(ticks).block_on().unwrap();
        world.statistics().block_on().unwrap().totals
    }

    /// Runs on the CPU and on lavapipe, which must agree.
    pub fn run(&self, ticks: u64) -> Outcome {
        let outcome = self.run_on_cpu(ticks);
        assert_eq!(outcome, self.run_on(&LAVAPIPE, ticks), "the CPU and the GPU differ");
        outcome
    }
}

/// Energy and cells are both accounted for exactly.
pub fn assert_balanced(now: &Statistics) {
    let totals = &now.totals;
    assert_eq!(totals.net_energy(), now.stored_energy().into(), "energy at tick {}", now.tick);
    assert_eq!(totals.births + totals.inoculated - totals.deaths(), now.population);
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    width: u32,
    pub sites: Vec<Site>,
    pub statistics: Statistics,
}

impl Outcome {
    pub fn site(&self, [x, y]: [u32; 2]) -> &Site {
        &self.sites[(y * self.width + x) as usize]
    }

    pub fn cell(&self, at: [u32; 2]) -> &Cell {
        self.site(at).cell.as_ref().unwrap_or_else(|| panic!("no cell at {at:?}"))
    }

    /// The energy of the cell at each position, in reading order.
    pub fn energies(&self) -> Vec<Option<u32>> {
        self.sites.iter().map(|site| site.cell.as_ref().map(|cell| cell.energy)).collect()
    }

    pub fn sites_with_positions(&self) -> impl Iterator<Item = ([u32; 2], &Site)> {
        (0..).zip(&self.sites).map(|(nth, site)| ([nth % self.width, nth / self.width], site))
    }

    pub fn cells(&self) -> impl Iterator<Item = ([u32; 2], &Cell)> {
        self.sites_with_positions().filter_map(|(at, site)| Some((at, site.cell.as_ref()?)))
    }
}

/// Fails if `seen` successes in `trials` lie more than four standard deviations from `chance`.
#[track_caller]
pub fn assert_share(seen: u64, trials: u64, chance: f64) {
    let (expected, spread) =
        (trials as f64 * chance, (trials as f64 * chance * (1.0 - chance)).sqrt());
    assert!(
        (seen as f64 - expected).abs() <= 4.0 * spread,
        "saw {seen}, expected {expected:.0} ± {spread:.0}"
    );
}

/// Fails if counts that should be equal are not, by chi-squared at about one in 30,000.
#[track_caller]
pub fn assert_uniform(counts: &[u64]) {
    let expected = counts.iter().sum::<u64>() as f64 / counts.len() as f64;
    assert!(expected >= 50.0, "too few to tell: {counts:?}");
    let chi: f64 = counts.iter().map(|&seen| (seen as f64 - expected).powi(2) / expected).sum();
    // Wilson and Hilferty's approximation, four standard deviations out.
    let freedom = counts.len() as f64 - 1.0;
    let bound =
        freedom * (1.0 - 2.0 / (9.0 * freedom) + 4.0 * (2.0 / (9.0 * freedom)).sqrt()).powi(3);
    assert!(chi <= bound, "chi-squared {chi:.1} exceeds {bound:.1}: {counts:?}");
}

/// Whether this is `tests/run --full`.
pub fn is_full_run() -> bool {
    std::env::var_os("GIGAPLATE_FULL_TESTS").is_some_and(|value| !value.is_empty())
}

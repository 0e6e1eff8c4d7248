//! Seeded random models, written as scenario text. Each runs on the CPU beside the scalar oracle, and
//! on every GPU beside the CPU.

use gigaplate_runtime::{Gpu, GpuOptions, adapters};
use pollster::FutureExt as _;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::Simulation;
use super::parity::{Verdict, compare};
use crate::backend::Backend;
use crate::scenario::Scenario;

const DECLARATIONS: &str = "
[values]
rate = 0.3
shift = -1.25
[fields.sugar]
max = 900
energy = true
diffusion = 'rate / 2'
decay = 0.01
supply = 'light'
start = 'random(0, 60)'
[fields.charge]
min = -3
max = 3
step = 0.01
diffusion = 0.25
start = 'uniform(-3, 3)'
[variables.stage]
states = ['young', 'grown', 'old']
child = 'young'
[variables.loci]
max = 0xffffffff
start = 'random(0, 0xffffffff)'
[variables.fitness]
max = 3
step = 0.0001
start = 1
[birth]
do = 'if chance(20%) then fitness += normal(0, 0.01); speciate end'
[definitions]
vigour = 'fitness * (1 + stage) / 4'
[statistics]
load = 'ones(loci) * shift'
field_strength = 'average(abs(charge))'
[[reactions]]
name = 'ageing'
when = 'chance(0.1)'
do = 'stage += 1; if stage is old and chance(0.3) then die end'
[[contacts]]
name = 'budding'
when = 'chance(0.2)'
do = 'divide'
[[events]]
every = 3
do = 'run'
rule = 'sugar += random(-9, 9); if chance(5%) then die end'
where = { radius = '40%' }
[[events]]
at = 2
do = 'stir'
rounds = 1
[[events]]
at = 4
do = 'set'
key = 'values.rate'
value = 0.45
";
const ON_BLANK_LATTICE: &str = "[[founders]]\nshare = 0.5\nenergy = 80\n";
const ON_STANDARD_BIOLOGY: &str = "
[adjust]
upkeep = 'upkeep + vigour'
division = 'division * fitness'
growth = 'growth + 20 * stage'
antibiotic = 'sugar / 100'
[genome]
senses = ['sugar', 'stage']
actions = ['budding']
[mutation]
scale = 100
[organisms.budder]
genome = 'when energy above 70: divide; when sugar above 20 and chance 50%: budding; when chance 50%: move'
[[founders]]
organism = 'budder'
share = 0.5
";
const WALLS: &str = "[[events]]\nat = 1\ndo = 'wall'\nshare = 0.15\n";
const SIZES: [&str; 7] = ["37x23", "64x10", "1x1", "2x7", "131x9", "5x2", "24x24"];

/// The forms of each kind of text. A capital letter stands for more text of that kind: a Number, a
/// Condition, a Quantity, a Target, Statements or Pair statements. An `@` may become `other.`.
fn forms(kind: char, is_leaf: bool, sees_neighbours: bool) -> Vec<&'static str> {
    let (leaves, branches, nearby): (&[_], &[_], &[_]) = match kind {
        'Q' => (
            &["sugar", "charge", "stage", "fitness", "energy", "vigour", "heading", "marker"],
            &[],
            &[],
        ),
        'T' => (&["sugar", "charge", "stage", "fitness", "energy", "heading", "marker"], &[], &[]),
        'N' => (
            &[
                "@Q",
                "@Q",
                "rate",
                "shift",
                "3",
                "0.07",
                "x",
                "tick mod 5",
                "ones(@loci)",
                "random(-2, 300)",
            ],
            &[
                "(N + N)",
                "(N - N)",
                "(N * N)",
                "(N / (1 + abs(N)))",
                "(N // 3)",
                "(N mod 2.5)",
                "min(N, N)",
                "max(N, N)",
                "(if C then N else N)",
                "floor(N)",
                "sqrt(N)",
                "logistic(N)",
                "log(1 + abs(N))",
                "exponential(N)",
                "(C)",
            ],
            &[
                "sum(other.Q)",
                "mean(other.Q where other.Q > 1)",
                "highest(other.Q)",
                "lowest(other.Q - Q)",
                "count(other.Q > Q)",
                "pick(other.Q)",
                "best(other.Q)",
                "northwest.Q",
                "heading.Q",
                "neighbours",
            ],
        ),
        'C' => (
            &["chance(rate)", "@alive", "@stage is young", "@Q > 1"],
            &["N < N", "N >= N", "chance(N / 9)", "(C and C)", "(C or C)", "(not C)"],
            &["any(other.same_species)", "all(other.sugar > 5)"],
        ),
        'S' => (
            &[
                "@T = N",
                "@T += N",
                "move N from @sugar to energy",
                "move 7 from energy to @sugar",
                "loci = crossover(loci, @loci)",
            ],
            &[
                "S; S",
                "if C then S else; S end",
                "if chance(0.05) then die end",
                "if chance(0.1) then speciate end",
            ],
            &["if chance(0.2) then clone pick(other.alive) end"],
        ),
        _ => (
            &[
                "S",
                "move",
                "S; swap",
                "divide; S",
                "replace",
                "S; kill",
                "if C then swap else; S end",
            ],
            &[],
            &[],
        ),
    };
    [
        leaves,
        if is_leaf { &[] } else { branches },
        if is_leaf || !sees_neighbours { &[] } else { nearby },
    ]
    .concat()
}

struct Writer {
    random: Pcg32,
    has_other: bool,
    sees_neighbours: bool,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn expand(&mut self, form: &str, depth: u32) -> String {
        let part = |letter: char| match letter {
            '@' if self.has_other && self.below(2) == 0 => "other.".to_owned(),
            '@' => String::new(),
            'A'..='Z' => {
                let forms = forms(letter, depth == 0, self.sees_neighbours);
                let form = forms[self.below(forms.len())];
                self.expand(form, depth.saturating_sub(1))
            }
            _ => letter.to_string(),
        };
        form.chars().map(part).collect()
    }

    fn code(&mut self, key: &str, form: &str, [has_other, sees_neighbours]: [bool; 2]) -> String {
        (self.has_other, self.sees_neighbours) = (has_other, sees_neighbours);
        format!("{key} = '{}'\n", self.expand(form, 3))
    }

    fn rule(&mut self, nth: usize) -> String {
        let when = self.code("when", "chance(0.6) and (C)", [false, true]);
        if nth.is_multiple_of(2) {
            return format!(
                "[[reactions]]\nname = 'r{nth}'\n{when}{}",
                self.code("do", "S", [false, true])
            );
        }
        let key = ["partner", "prefer"][self.below(2)];
        let (choice, statements) =
            (self.code(key, "N", [true, false]), self.code("do", "P", [true, false]));
        format!("[[contacts]]\nname = 'r{nth}'\n{when}{choice}{statements}")
    }
}

/// A random rule that could overflow is refused, and another is drawn.
fn random_model(seed: u64, is_blank: bool) -> (Scenario, String) {
    random_model_of(SIZES[seed as usize % SIZES.len()], seed, is_blank)
}

fn random_model_of(size: &str, seed: u64, is_blank: bool) -> (Scenario, String) {
    let mut writer =
        Writer { random: Pcg32::new(seed, 0), has_other: false, sees_neighbours: false };
    let mut text = format!(
        "[world]\nseed = {seed}\nsize = '{size}'\nedges = '{}'\nneighbours = {}\nbiology = '{}'\n{DECLARATIONS}{}{}",
        ["wrapped", "walled"][writer.below(2)],
        [4, 8][writer.below(2)],
        if is_blank { "blank" } else { "standard" },
        if is_blank { ON_BLANK_LATTICE } else { ON_STANDARD_BIOLOGY },
        ["", WALLS][writer.below(2)],
    );
    let build = |text: &str| Scenario::from_toml("random", text).build();
    let (mut scenario, mut nth) = (build(&text).unwrap_or_else(|error| panic!("{error}")), 0);
    while nth < 6 {
        let longer = text.clone() + &writer.rule(nth);
        match build(&longer).map_err(|error| error.to_string()) {
            Ok(built) => (scenario, text, nth) = (built, longer, nth + 1),
            Err(error) => {
                let is_arithmetic = [
                    "overflow",
                    "would be lost",
                    "divide by zero",
                    "above zero",
                    "a probability is",
                    "runs from",
                ]
                .iter()
                .any(|cause| error.contains(cause));
                assert!(is_arithmetic, "seed {seed}: {error}");
            }
        }
    }
    (scenario, text)
}

/// How many models a test tries, in a quick run and in a full one.
fn models(quick: u64, full: u64) -> u64 {
    let is_full = std::env::var("GIGAPLATE_FULL_TESTS").is_ok_and(|flag| !flag.is_empty());
    if is_full { full } else { quick }
}

#[test]
fn the_cpu_runs_random_models_as_the_oracle_does() {
    let (mut births, mut deaths, mut species, mut fired) = (0, 0, 0, 0);
    for seed in 0..models(14, 140) {
        let (scenario, text) = random_model(seed, true);
        let mut world = Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap();
        for _ in 0..6 {
            world.step_beside_oracle().block_on().unwrap();
            let now = world.statistics().block_on().unwrap();
            assert_eq!(now.totals.net_energy(), now.stored_energy().into(), "{text}");
            assert_eq!(
                now.totals.inoculated + now.totals.births,
                now.population + now.totals.deaths(),
                "{text}"
            );
        }
        let end = world.statistics().block_on().unwrap();
        (births, deaths, species) = (
            births + end.totals.births,
            deaths + end.totals.deaths(),
            species + end.totals.new_species,
        );
        fired +=
            end.firings(&end.totals).into_iter().filter(|&(_, firings)| firings > 0).count() as u64;
    }
    assert!(
        births.min(deaths).min(species) > 100 && fired > models(60, 600),
        "{births} {deaths} {species} {fired}"
    );
}

#[test]
fn every_gpu_runs_random_models_as_the_cpu_does() {
    let reports = adapters().block_on();
    assert!(!reports.is_empty(), "there is no adapter; tests/run installs two");
    for (first_seed, report) in (0..).step_by(7).zip(reports) {
        for seed in first_seed..first_seed + models(1, 20) {
            let options = GpuOptions::default().allow_software(true).named(&report.label());
            let gpu = Backend::Gpu(
                Gpu::request(&options.browser_conditions(seed % 4 > 1)).block_on().unwrap(),
            );
            let (scenario, text) = random_model(seed, seed % 2 == 0);
            match compare(&scenario, [&gpu, &Backend::Cpu], 12, 5).block_on().unwrap() {
                Verdict::Differ(mismatch) => panic!("{gpu}: {mismatch}\n{text}"),
                Verdict::Agree(_, end) => {
                    assert_eq!(end.totals.net_energy(), end.stored_energy().into(), "{text}")
                }
            }
        }
        println!("{} agrees on {} models", report.label(), models(1, 20));
    }
}

#[test]
fn random_models_run_in_strips_as_they_do_whole() {
    let [_, gpu] = Backend::both();
    for seed in 0..models(12, 240) {
        let size = ["13x171", "8x168", "21x190"][seed as usize % 3];
        let (scenario, text) = random_model_of(size, seed, seed % 2 == 0);
        let last = if seed % 24 < models(1, 2) { gpu.clone() } else { Backend::Cpu };
        let strips = Backend::Several(vec![Backend::Cpu, Backend::Cpu, last]);
        let mut world = Simulation::new(&scenario, &strips).block_on().unwrap();
        assert_eq!(world.stepper.local_parts().len(), 3);
        let verdict = compare(&scenario, [&strips, &Backend::Cpu], 20, 10).block_on().unwrap();
        if let Verdict::Differ(mismatch) = verdict {
            panic!("{mismatch}\n{text}");
        }
    }
}

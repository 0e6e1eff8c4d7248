//! Seeded random scenarios that use every mechanism at once.

use std::fmt::Write;
use std::sync::LazyLock;

use gigaplate_engine::{PARAMETERS, Parameter, ParameterKind, Scenario, ScenarioBuilder, Size};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::arrays::{npy, saved};
use crate::transfers::evolved;

/// A snapshot to draw cells from.
static DONOR: LazyLock<Vec<u8>> = LazyLock::new(|| saved(&mut evolved("24x16")));

struct Random(Pcg32);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0.next_u32() % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u32) as usize]
    }

    fn region(&mut self) -> String {
        let [a, b] = [self.below(50), 50 + self.below(51)];
        match self.below(5) {
            0 => format!("where = {{ x = ['{a}%', '{b}%'] }}"),
            1 => format!("where = {{ centre = ['{b}%', '{a}%'], radius = '{a}%' }}"),
            2 => format!(
                "where = {{ pattern = 'noise', scale = {b}, layer = {a}, band = [0.3, 0.8] }}"
            ),
            3 => format!("where = {{ y = ['{a}%', '{b}%'], invert = true }}"),
            _ => String::new(),
        }
    }

    /// A `.npy` file that sets one position in ten.
    fn plane(&mut self, size: Size, most: u32) -> Vec<u8> {
        let value = |_| if self.below(10) == 0 { self.below(most + 1).into() } else { f64::NAN };
        npy([size.height(), size.width()], (0..size.width() * size.height()).map(value))
    }

    fn genome(&mut self) -> String {
        const CONDITIONS: &[&str] = &[
            "energy above 90",
            "energy below 50",
            "age above 6",
            "crowded",
            "nutrient above 9",
            "toxin above 3",
            "light above 40",
            "chance 30%",
            "space nearby",
            "prey nearby",
            "stranger nearby",
            "memory set",
        ];
        let mut text = format!("resistance {}\nimmunity {}\n", self.below(3), self.below(101));
        text += &format!("affinity {}\ngrowth {}\n", self.below(256), 60 + self.below(196));
        text += "when energy above 90: divide\n";
        for _ in 0..2 + self.below(6) {
            let (not, condition) = (self.pick(&["", "not "]), self.pick(CONDITIONS));
            let action =
                self.pick(&["rest", "feed", "secrete", "move", "divide", "share", "attack"]);
            let chance = if condition.starts_with("chance") { "" } else { " and chance 30%" };
            let _ = writeln!(
                text,
                "when {not}{condition}{chance}: {action}{}",
                self.pick(&["", " and turn", " and flip memory"])
            );
        }
        text
    }
}

pub fn format_value(parameter: &Parameter, value: f64) -> String {
    match parameter.kind {
        ParameterKind::Switch => (value != 0.0).to_string(),
        ParameterKind::Whole => value.round().to_string(),
        _ => format!("{value:?}"),
    }
}

pub fn random_scenario(seed: u64, size: &str, edges: &str) -> ScenarioBuilder {
    let mut random = Random(Pcg32::new(seed, 0));
    let mut toml = format!(
        "[world]\nsize = '{size}'\nedges = '{edges}'\ncensus_interval = {}\n",
        1 + random.below(20)
    );
    toml += &format!("[[walls]]\nshare = 0.1\n{}\n", random.region());
    for (map, range) in
        [("light", "0.4, 1"), ("temperature", "20, 30"), ("supply", "0, 1"), ("antibiotic", "0, 4")]
    {
        for season in ["summer", "winter"] {
            let pattern = random.pick(&["noise", "east", "south", "equator"]);
            toml += &format!(
                "[[maps]]\nmap = '{map}'\nseason = '{season}'\npattern = '{pattern}'\nvalue = [{range}]\n"
            );
        }
    }
    for name in 0..5 {
        let [diet, armour, key, tag] = [80, 30, 64, 64].map(|limit| random.below(limit));
        toml += &format!("[organisms.o{name}]\ngenome = '''\n{}'''\n", random.genome());
        toml += &format!("diet = {diet}\narmour = {armour}\nkey = {key}\ntag = {tag}\n");
        toml += &format!(
            "[[founders]]\norganism = 'o{name}'\nshare = 0.25\nage = [0, 30]\nmarker = [0, 255]\n"
        );
    }
    let events = [
        "do = 'inoculate'\norganism = 'o0'\ncount = 40",
        "do = 'kill'\nshare = 0.2",
        "do = 'relabel'\nmarker = 200\ncount = 30\namong = 'cells'",
        "do = 'stir'\nrounds = 2",
        "do = 'wall'\nshare = 0.02",
        "do = 'erase'\nshare = 0.5",
        "do = 'nutrient'\nvalue = 300\nshare = 0.3",
        "do = 'relabel'\nmarker = [3, 9]",
        "do = 'paint'\nmap = 'light'\nvalue = 0.9",
    ];
    for event in events {
        toml += &format!(
            "[[events]]\nevery = {}\n{event}\n{}\n",
            9 + random.below(30),
            random.region()
        );
    }
    toml += "[[events]]\nat = 17\ndo = 'set'\nkey = 'attack.reach'\nvalue = 25\n";
    toml += "[[events]]\nat = 23\ndo = 'reseed'\nseed = 99\n[regions]\n";
    for name in ["first", "second"] {
        toml += &random.region().replace("where", name);
        toml.push('\n');
    }

    let mut builder = Scenario::from_toml(&format!("random scenario {seed}"), &toml).seed(seed);
    for parameter in PARAMETERS {
        let usual = match parameter.key {
            "light.rate" => 40.0,
            "seasons.length" | "death.lifespan" | "mutation.scale" => 35.0,
            key if key.starts_with("mutation.") => parameter.default.clamp(0.0003, 0.005),
            "attack.diet" => 12.0,
            _ if parameter.default == 0.0 => parameter.most / 1000.0,
            _ => parameter.default,
        };
        let value = parameter.nearest(usual * f64::from(50 + random.below(130)) / 100.0);
        builder = builder.set(parameter.key, &format_value(parameter, value));
    }
    builder
}

/// A random scenario that also selects by a condition, sets planes and sows cells from a snapshot.
pub fn random_experiment(seed: u64, size: &str, edges: &str) -> ScenarioBuilder {
    let mut random = Random(Pcg32::new(seed, 1));
    let mut builder = random_scenario(seed, size, edges).picture("donor.gplate", DONOR.clone());
    let filter = "strain = ['o1', 200]\nwhen = 'energy > 40 or neighbours > 6'";
    let mut events = vec![
        format!("do = 'kill'\nkeep = 60\n{filter}\n{}", random.region()),
        format!("do = 'inoculate'\nfrom = 'donor.gplate'\ncount = 50\n{}", random.region()),
    ];
    for (name, most) in
        [("alive", 1), ("wall", 1), ("nutrient", 999), ("energy", 200), ("light", 1)]
    {
        builder = builder.picture(name, random.plane(size.parse().unwrap(), most));
        events.push(format!("do = 'set_plane'\nquantity = '{name}'\narray = '{name}'"));
    }
    let mut toml = builder.text().to_owned();
    for event in events {
        toml += &format!("[[events]]\nevery = {}\n{event}\n", 15 + random.below(30));
    }
    builder.with_text(&toml)
}

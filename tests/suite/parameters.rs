//! Every parameter, across its range, acts on a world as the model says.
//!
//! A trial measures one parameter in a wrapped world of two rows. Its cells are in the first row,
//! and are replaced each tick.

use gigaplate_engine::{Cell, PARAMETERS, Parameter, ParameterKind, Scenario, Totals};
use rayon::prelude::*;

use crate::plate::{Outcome, Plate, is_full_run};
use crate::random_scenario::format_value;

const TICKS: u64 = 200;
/// A trial is wide enough for this many events, if it can be.
const EVENTS: f64 = 200_000.0;

type CellValue = Box<dyn Fn(&Cell) -> f64>;

/// Returns the observed total, and the number of samples that it sums.
type Measure = Box<dyn Fn(&Outcome) -> (u64, u64)>;

struct Trial {
    plate: Plate,
    ticks: u64,
    measure: Measure,
    /// The expected mean and variance of one sample.
    mean: f64,
    variance: f64,
}

fn every_tick(plate: Plate, event: &str) -> Plate {
    plate.with(&format!("[[events]]; at = 0; every = 1; {event}"))
}

fn empty_plate() -> Plate {
    every_tick(Plate::wrapped("2x2"), "do = 'kill'")
}

fn inoculate_each_tick(
    plate: Plate,
    name: &str,
    genome: &str,
    traits: &str,
    placement: &str,
) -> Plate {
    let plate = plate.with(&format!("[organisms.{name}]; genome = '''{genome}'''; {traits}"));
    every_tick(plate, &format!("do = 'inoculate'; organism = '{name}'; {placement}"))
}

fn row(genome: &str, traits: &str) -> Plate {
    inoculate_each_tick(
        empty_plate(),
        "subject",
        genome,
        traits,
        "energy = 1023; where = { y = 0 }",
    )
}

/// Each attacker has six prey around it.
fn with_prey(plate: Plate, armour: u32) -> Plate {
    let traits = format!("tag = 2; armour = {armour}");
    inoculate_each_tick(
        plate,
        "prey",
        "otherwise: rest",
        &traits,
        "energy = 1023; where = { y = 1 }",
    )
}

fn attackers(diet: u32) -> Plate {
    row("otherwise: attack", &format!("key = 2; diet = {diet}")).set("attack.digestion", 1)
}

/// A row whose western half is one below `threshold`, and whose eastern half is exactly at it.
fn halves(genome: &str, keys: impl Fn(u32) -> [String; 2], threshold: f64) -> Plate {
    let half = |plate, (name, x, value): (&str, &str, u32)| {
        let [traits, placement] = keys(value);
        inoculate_each_tick(
            plate,
            name,
            genome,
            &traits,
            &format!("{placement}; where = {{ y = 0, x = {x} }}"),
        )
    };
    let at = threshold as u32;
    [("west", "['0%', '50%']", at - 1), ("east", "['50%', '100%']", at)]
        .into_iter()
        .fold(empty_plate(), half)
}

fn map(plate: Plate, map: &str, value: f64) -> Plate {
    plate.with(&format!("[[maps]]; map = '{map}'; value = {value}"))
}

fn with_nutrient(plate: Plate, nutrient: u32) -> Plate {
    every_tick(plate, &format!("do = 'nutrient'; value = {nutrient}; where = {{ y = 0 }}"))
}

fn ratio_trial(
    plate: Plate,
    mean: f64,
    seen: fn(&Totals) -> u64,
    samples: fn(&Totals) -> u64,
) -> Trial {
    let measure =
        move |after: &Outcome| (seen(&after.statistics.totals), samples(&after.statistics.totals));
    Trial { plate, ticks: TICKS, measure: Box::new(measure), mean, variance: mean.min(1.0) }
}

/// A trial in which a sample is one column for one tick.
fn column_trial(plate: Plate, mean: f64, seen: fn(&Totals) -> u64) -> Trial {
    let measure = move |after: &Outcome| {
        (seen(&after.statistics.totals), after.sites.len() as u64 / 2 * TICKS)
    };
    Trial { measure: Box::new(measure), ..ratio_trial(plate, mean, seen, seen) }
}

/// A trial of exponential decay from `start`, run until about a tenth is lost.
fn decay_trial(plate: Plate, start: f64, rate: f64, lost: fn(&Outcome) -> u64) -> Trial {
    let ticks = ((0.1 / rate) as u64).clamp(1, TICKS);
    let mean = start * (1.0 - (1.0 - rate).powi(ticks as i32));
    let measure = Box::new(move |after: &Outcome| (lost(after), after.sites.len() as u64 / 2));
    Trial { plate, ticks, measure, mean, variance: mean }
}

/// A decay trial that starts with one secretion of toxin in each column.
fn toxin_trial(rate: f64, start: f64, lost: fn(&Outcome) -> u64) -> Trial {
    let plate = Plate::wrapped("2x2").set("toxin.secretion", 500);
    let plate = plate.inoculate("when not age above 0: secrete", "", "where = { y = 0 }");
    let trial = decay_trial(plate, start, rate, lost);
    Trial { ticks: trial.ticks + 1, ..trial }
}

fn in_second_row(after: &Outcome, amount: fn(&gigaplate_engine::Site) -> u32) -> u64 {
    after.sites[after.sites.len() / 2..].iter().map(|site| u64::from(amount(site))).sum()
}

/// A trial that measures `value` on the children born in one tick.
fn birth_trial(genome: &str, traits: &str, mean: f64, variance: f64, value: CellValue) -> Trial {
    let plate = Plate::wrapped("2x2").set("mutation.scale", 1);
    let chances =
        PARAMETERS.iter().filter(|known| known.key.starts_with("mutation.") && known.most == 1.0);
    let plate = chances.fold(plate, |plate, chance| plate.set(chance.key, 0));
    let plate =
        plate.inoculate(&format!("{genome}\nwhen possible: divide"), traits, "where = { y = 0 }");
    let measure = move |after: &Outcome| {
        let born = after.cells().filter(|([_, y], _)| *y == 1);
        (
            born.map(|(_, cell)| value(cell)).sum::<f64>().round() as u64,
            after.statistics.totals.births,
        )
    };
    Trial { plate, ticks: 1, measure: Box::new(measure), mean, variance }
}

/// The distance of a cell's or a genome's trait from zero, in the trait's smallest unit.
fn steps_from_zero(name: &str, cell: &Cell) -> f64 {
    let stepwise = cell.genome.stepwise_traits().find(|(own, _)| *own == name);
    match name {
        "diet" => cell.diet.into(),
        "armour" => cell.armour.into(),
        "optimum" => 4.0 * cell.optimum,
        "key" => cell.key.min(64 - cell.key).into(),
        "tag" => cell.tag.min(64 - cell.tag).into(),
        "resistance" => 10.0 * stepwise.unwrap().1,
        _ => stepwise.unwrap().1,
    }
}

fn step_trial(name: &'static str, v: f64) -> Trial {
    let steps = v * if name == "optimum" {
        4.0
    } else if name == "resistance" {
        10.0
    } else {
        1.0
    };
    // Half of all mutants go down from zero and stay there, unless the trait wraps around.
    let mean = match name {
        "key" | "tag" => (steps + 1.0) / 2.0,
        "diet" | "armour" | "optimum" => (steps + 1.0) / 4.0,
        _ => steps / 2.0,
    };
    // A parent of growth 0 cannot divide, so that trait starts from its maximum.
    let (genome, value): (_, CellValue) = match name {
        "growth" => ("growth 255", Box::new(|cell| 255.0 - steps_from_zero("growth", cell))),
        _ => ("affinity 0", Box::new(move |cell| steps_from_zero(name, cell))),
    };
    let trial = birth_trial(genome, "optimum = 0", mean, steps * steps / 4.0, value);
    Trial { plate: trial.plate.set(&format!("mutation.{name}"), 1), ..trial }
}

fn mutation_trial(name: &'static str, v: f64) -> Trial {
    const TRAITS: &str = "diet = 50; armour = 50; optimum = 30; key = 16; tag = 16";
    const GENOME: &str = "resistance 5\nimmunity 50\nwhen toxin above 40: secrete";
    let changed = |cell: &Cell| {
        let drifted =
            (cell.diet, cell.armour, cell.optimum, cell.key, cell.tag) != (50, 50, 30.0, 16, 16);
        f64::from(drifted || cell.species.born() > 0)
    };
    let mean = match name {
        // A redrawn action may be the same, and so may the two rules of a swap.
        "point" => v * (1.0 - 1.0 / 8.0 / 7.0),
        "reorder" => v / 2.0,
        "scale" => v * (1e-6_f64).max(0.5 / v.max(0.5)).min(1.0),
        _ => v,
    };
    let trial = birth_trial(GENOME, TRAITS, mean, mean, Box::new(changed));
    match name {
        "scale" => {
            Trial { plate: trial.plate.set("mutation.diet", format!("{:e}", mean / v)), ..trial }
        }
        _ => trial,
    }
}

fn cost_trial(name: &str, v: f64) -> Trial {
    let heat = |totals: &Totals| totals.energy_heat;
    let (plate, times) = match name {
        "upkeep" => (row("otherwise: rest", ""), 1.0),
        "attack" => (with_prey(attackers(0), 0).set("attack.bite", 0), 1.0),
        "move" | "divide" | "feed" | "share" | "secrete" => {
            (with_nutrient(row(&format!("otherwise: {name}"), ""), 1).set("share.gift", 0), 1.0)
        }
        "diet" | "armour" => (row("otherwise: rest", &format!("{name} = 7")), 7.0),
        "temperature" => (map(row("otherwise: rest", ""), "temperature", 35.1), 10.1 * 10.1),
        _ => (row(&format!("{name} 7\notherwise: rest"), ""), 7.0),
    };
    column_trial(plate, v * times, heat)
}

fn trial(key: &'static str, v: f64) -> Trial {
    let resting = || row("otherwise: rest", "");
    let dosed = |plate, doublings: f64| map(plate, "antibiotic", doublings.exp2());
    let bites = |totals: &Totals| totals.bites;
    let none = || String::new();
    match key {
        "light.rate" => {
            let plate = map(row("growth 73\notherwise: rest", "diet = 10"), "light", 0.777);
            column_trial(plate, v * 0.777 * 0.73 * 23.0 / 33.0, |t| t.energy_light)
        }
        "nutrient.supply" => {
            column_trial(map(empty_plate(), "supply", 0.777), 2.0 * 0.777 * v, |t| {
                t.energy_supplied
            })
        }
        "nutrient.washout" => {
            column_trial(with_nutrient(empty_plate(), 1000), 1000.0 * v, |t| t.energy_washed_out)
        }
        "nutrient.diffusion" => {
            let plate = empty_plate()
                .with("[[events]]; at = 0; do = 'nutrient'; value = 4000; where = { y = 0 }");
            decay_trial(plate, 2000.0, 4.0 * v, |after| in_second_row(after, |site| site.nutrient))
        }
        "nutrient.mouthful" => {
            let plate = with_nutrient(row("otherwise: feed", "diet = 20"), 4000)
                .set("nutrient.half_saturation", 0);
            column_trial(plate, v * 20.0 / 33.0, |t| t.energy_ground)
        }
        "nutrient.half_saturation" => {
            let plate =
                with_nutrient(row("otherwise: feed", "diet = 33"), 1).set("nutrient.mouthful", 24);
            match v < 1.0 {
                true => column_trial(plate, v / (1.0 + v), |t| t.feeds - t.energy_ground),
                false => column_trial(plate, 1.0 / (1.0 + v), |t| t.energy_ground),
            }
        }
        // The cells that die each tick fill the detritus to its cap, and all that decays is washed out a tick later.
        "detritus.decay" => {
            let plate = resting().set("death.background", 1).set("nutrient.washout", 1);
            column_trial(plate, 1023.0 * v * 0.99, |t| t.energy_washed_out)
        }
        "toxin.secretion" => {
            let plate = row("otherwise: secrete", "").set("toxin.decay", 1);
            let measure =
                Box::new(|after: &Outcome| (after.statistics.toxin, after.statistics.population));
            Trial { plate, ticks: 3, measure, mean: v, variance: 0.0 }
        }
        "toxin.diffusion" => {
            toxin_trial(4.0 * v, 250.0, |after| in_second_row(after, |site| site.toxin))
        }
        "toxin.decay" => toxin_trial(v, 500.0, |after| {
            500 * after.statistics.population - after.statistics.toxin
        }),
        // The first tick finds no toxin.
        "toxin.lethality" => {
            let plate = row("immunity 91\notherwise: secrete", "").set("toxin.secretion", 511);
            column_trial(plate, 511.0 * 0.09 * v * 0.995, |t| t.deaths_toxin)
        }
        "antibiotic.ramp" => {
            column_trial(dosed(resting(), 0.07).set("antibiotic.kill", 1), 0.07 / v, |t| {
                t.deaths_antibiotic
            })
        }
        "antibiotic.inhibition" => {
            column_trial(dosed(row("otherwise: divide", ""), -0.33), v * 0.835, |t| t.rests)
        }
        "antibiotic.kill" => {
            column_trial(dosed(resting(), 1.77), v * 0.885, |t| t.deaths_antibiotic)
        }
        "cell.capacity" => column_trial(resting(), 1023.0 - v, |t| t.energy_heat),
        "division.chance" => {
            column_trial(row("growth 73\notherwise: divide", ""), 0.73 * v, |t| t.divisions)
        }
        "division.energy" => {
            let plate = halves("otherwise: divide", |at| [none(), format!("energy = {at}")], v);
            column_trial(plate, 0.5, |t| t.divisions)
        }
        "division.diagonal" => {
            column_trial(row("otherwise: divide", ""), (1.0 + 2.0 * v) / 3.0, |t| t.divisions)
        }
        "aim.diagonal" => {
            let plate = inoculate_each_tick(
                empty_plate(),
                "mover",
                "otherwise: move",
                "",
                "heading = 'southeast'; where = { y = 0 }",
            );
            column_trial(plate, v, |t| t.moves)
        }
        // Each cell has two kin, and one time in four neither of them gives to it.
        "share.gift" => column_trial(row("otherwise: share", ""), 0.75 * v, |t| t.energy_shared),
        "attack.diet" => {
            let plate =
                halves("otherwise: attack", |at| [format!("key = 2; diet = {at}"), none()], v);
            column_trial(with_prey(plate, 0), 0.5, |t| t.attacks)
        }
        "attack.bite" => {
            let plate = with_prey(attackers(50), 20).set("attack.weakest", 0.3);
            ratio_trial(plate, v * (0.3 + 0.7 * 0.25) * 0.8, |t| t.energy_prey, bites)
        }
        "attack.weakest" => ratio_trial(
            with_prey(attackers(0), 0).set("attack.bite", 200),
            200.0 * v,
            |t| t.energy_prey,
            bites,
        ),
        "attack.digestion" => {
            ratio_trial(with_prey(attackers(0), 0), 30.0 * v, |t| t.energy_prey, bites)
        }
        // The prey's tag is just within reach of the western keys, and just out of reach of the eastern.
        "attack.reach" => {
            let keys = |at| [format!("key = {0}; tag = {1}", 2 + at, (34 + at) % 64), none()];
            let mean = if v < 32.0 { 0.5 } else { 1.0 };
            let trial =
                column_trial(with_prey(halves("otherwise: attack", keys, v + 1.0), 0), mean, |t| {
                    t.attacks
                });
            Trial { variance: 0.0, ..trial }
        }
        "attack.satiation" => {
            let keys = |at: u32| ["key = 2".to_owned(), format!("energy = {}", at.min(1023))];
            let mean = if v < 1024.0 { 0.5 } else { 1.0 };
            column_trial(with_prey(halves("otherwise: attack", keys, v), 0), mean, |t| t.attacks)
        }
        "attack.cover" => {
            let plate = with_prey(attackers(0), 0).set("attack.bite", 200);
            ratio_trial(plate, 200.0 * v * 2.0 / 7.0, |t| 200 * t.bites - t.energy_prey, bites)
        }
        "death.lifespan" => {
            let plate = halves("otherwise: rest", |at| [none(), format!("age = {at}")], v);
            column_trial(plate.set("death.age", 1), 0.5, |t| t.deaths_age)
        }
        "death.age" => column_trial(resting().set("death.lifespan", 0), v, |t| t.deaths_age),
        "death.background" => column_trial(resting(), v, |t| t.deaths_background),
        _ => match key.split_once('.').unwrap() {
            ("cost", name) => cost_trial(name, v),
            ("mutation", name) => mutation_trial(name, v),
            ("step", name) => step_trial(name, v),
            _ => panic!("{key} has no trial"),
        },
    }
}

/// Both ends of the range, and values between them that are not round in fixed point.
fn values(parameter: &Parameter) -> Vec<f64> {
    let (finest, most) = (parameter.finest(), parameter.most);
    let between = [0.37, 0.71].map(|height| finest * (most / finest).powf(height));
    let accepted = |value: f64| match parameter.kind {
        ParameterKind::Whole => value.round(),
        _ => parameter.nearest(value),
    };
    let mut values: Vec<_> =
        [finest, 1.37 * finest, between[0], between[1], 0.83 * most, most].map(accepted).into();
    values.dedup();
    values
}

/// Runs one trial, and describes the failure if there is one.
fn check(parameter: &Parameter, value: f64) -> Option<String> {
    let Trial { plate, ticks, measure, mean, variance } = trial(parameter.key, value);
    let widest = if is_full_run() || ticks < 5 { 65_536.0 } else { 8192.0 };
    let width = (EVENTS / mean.min(1.0) / ticks as f64).clamp(256.0, widest) as u32 / 2 * 2;
    let plate = plate
        .set("world.size", format!("{width}x2"))
        .set(parameter.key, format_value(parameter, value));
    let (seen, samples) = measure(&plate.run_on_cpu(ticks));
    let (expected, noise) = (mean * samples as f64, (variance * samples as f64).sqrt());
    // The 2.0 allows for a few events where less than one is expected.
    let holds = (seen as f64 - expected).abs() <= 0.01 * expected + 4.0 * noise + 2.0;
    (!holds || samples == 0)
        .then(|| format!("{} = {value}: saw {seen}, expected {expected:.0}", parameter.key))
}

#[test]
fn every_parameter_acts_within_a_percent_across_its_range() {
    // These have tests of their own.
    let is_measured =
        |known: &&Parameter| known.kind != ParameterKind::Switch && known.key != "seasons.length";
    let trials = PARAMETERS
        .iter()
        .filter(is_measured)
        .flat_map(|known| values(known).into_iter().map(move |value| (known, value)));
    let failures: Vec<_> =
        trials.par_bridge().filter_map(|(known, value)| check(known, value)).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_year_is_as_long_as_it_is_set_to_be() {
    for length in [4, 1000, 100_000] {
        let plate = Plate::wrapped("1x1").cell([0, 0], "rest", "").set("light.rate", 100);
        let plate = plate
            .set("seasons.length", length)
            .with("[[maps]]; map = 'light'; season = 'winter'; value = 0");
        let light_in = |tick: u64| {
            let [before, after] =
                [tick, tick + 1].map(|ticks| plate.totals_on_cpu(ticks).energy_light);
            after - before
        };
        let found = [length / 4, length / 2, length].map(light_in);
        assert!(
            found.iter().zip([50, 0, 100]).all(|(found, expected)| found.abs_diff(expected) <= 1),
            "{found:?}"
        );
    }
}

#[test]
fn an_unrepresentable_value_is_refused_with_the_nearest_valid_ones() {
    let built =
        |key: &str, value: &str| Scenario::built_in("genesis").unwrap().set(key, value).build();
    for (key, value, nearest) in [
        ("cost.temperature", "0.0001", ["0", "0.00025"]),
        ("toxin.lethality", "1e-7", ["0", "0.0000004"]),
        ("mutation.point", "1e-13", ["0", "0.000000000001"]),
        ("antibiotic.ramp", "0.25", ["0.2", "0.3"]),
        ("step.optimum", "0.6", ["0.5", "0.75"]),
        ("organisms.alga.optimum", "4.1", ["4", "4.25"]),
        ("founders.1.share", "1e-9", ["0", "0.000000003725"]),
        ("maps.1.value", "[1, 0.000001]", ["0", "0.00001953"]),
    ] {
        let message = built(key, value).unwrap_err().to_string();
        assert!(message.ends_with(&format!("{} and {}", nearest[0], nearest[1])), "{message}");
        assert!(key.starts_with("maps") || nearest.iter().all(|value| built(key, value).is_ok()));
    }
    for parameter in PARAMETERS.iter().filter(|known| known.kind == ParameterKind::Number) {
        assert!(built(parameter.key, &format!("{:e}", parameter.finest() / 2.0)).is_err());
        assert_eq!(parameter.nearest(parameter.default), parameter.default, "{}", parameter.key);
    }
}

#[test]
fn a_setting_that_a_limit_overrides_gets_a_warning() {
    let cautions = |plate: Plate| plate.scenario().cautions().join("\n");
    let fast_growing = Plate::wrapped("8x8").inoculate("growth 120\notherwise: divide", "", "");
    assert!(cautions(fast_growing.clone()).contains("from growth 100 on"));
    assert!(
        cautions(fast_growing.clone().inoculate("otherwise: divide", "", "")).contains("organism1")
    );
    let plate = fast_growing.set("division.chance", 0.8);
    assert_eq!(cautions(plate.clone()), "");
    for (changed, printed) in [
        (plate.clone().set("cell.capacity", 150).set("division.energy", 200), "no cell can save"),
        (plate.clone().set("cell.capacity", 50), "sown with 100 energy"),
        (plate.clone().set("mutation.scale", 20), "takes mutation.diet and mutation.optimum past"),
        (plate.clone().set("mutation.scale", 2000), "a birth has at most one"),
        (plate.clone().set("death.age", 0.6).set("death.background", 0.6), "add up to more than 1"),
        (plate.clone().set("founders.1.count", 65), "at most 64 positions"),
        (map(plate.clone().set("nutrient.washout", 0.0001), "supply", 1.0), "ground to 10000"),
        (
            plate.with("[[events]]; at = 9; do = 'set'; key = 'division.chance'; value = 1"),
            "from tick 9: ",
        ),
    ] {
        let found = cautions(changed);
        assert!(found.to_lowercase().contains(printed), "{found}");
    }
    for built_in in gigaplate_engine::BUILT_IN {
        let found = Scenario::built_in(built_in.name).unwrap().build().unwrap().cautions();
        assert!(found.is_empty(), "{}: {found:?}", built_in.name);
    }
}

//! Declared rules do what the manual says, checked against theory and against plain code.

use gigaplate_engine::{Backend, Scenario, Simulation, Site, Statistics};
use pollster::FutureExt as _;

use crate::plate::{assert_balanced, assert_share, assert_uniform};

/// A blank lattice on the CPU. Other tests hold the GPU to that.
struct Lattice(Simulation);

impl Lattice {
    /// `|` stands for a line break, and the text starts within `[world]`.
    fn build(size: &str, text: &str) -> gigaplate_engine::Result<Scenario> {
        let text =
            format!("[world]\nsize = '{size}'\nbiology = 'blank'\n{}", text.replace(" | ", "\n"));
        Scenario::from_toml("test.toml", &text).build()
    }

    fn new(size: &str, text: &str) -> Self {
        let scenario = Self::build(size, text).unwrap_or_else(|error| panic!("{error}"));
        Self(Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap())
    }

    fn after(mut self, ticks: u64) -> Self {
        self.0.step(ticks).block_on().unwrap();
        assert_balanced(&self.statistics());
        self
    }

    fn statistics(&mut self) -> Statistics {
        self.0.statistics().block_on().unwrap()
    }

    fn figure(&mut self, column: &str) -> f64 {
        let now = self.statistics();
        let found = now.figures(&now.totals).into_iter().find(|(name, _)| name == column);
        found.unwrap_or_else(|| panic!("no column {column}")).1.number().unwrap()
    }

    fn sites(&mut self) -> Vec<Site> {
        let size = self.0.scenario().size();
        self.0.sites(0..size.width(), 0..size.height()).block_on().unwrap()
    }

    /// NaN for a variable where there is no cell.
    fn plane(&mut self, name: &str) -> Vec<f64> {
        self.sites().iter().map(|site| site.value(name).unwrap_or(f64::NAN)).collect()
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn each_reaction_sees_its_neighbours_as_the_one_before_left_them() {
    let shift = |name| format!("[[reactions]] | name = '{name}' | do = 'a = west.a' | ");
    let text =
        format!("[fields.a] | max = 9 | start = 'x' | {}{}", shift("first"), shift("second"));
    assert_eq!(Lattice::new("5x1", &text).after(1).plane("a"), [3.0, 4.0, 0.0, 1.0, 2.0]);
}

#[test]
fn functions_of_the_neighbours_agree_with_plain_code() {
    type Case = (&'static str, fn(&[f64]) -> f64);
    let cases: [Case; 7] = [
        ("count(other.size < 3)", |all| all.iter().filter(|&&size| size < 3.0).count() as f64),
        ("neighbours", |all| all.len() as f64),
        ("sum(other.size where other.size > 0)", |all| {
            all.iter().filter(|&&size| size > 0.0).sum()
        }),
        ("highest(other.size)", |all| all.iter().copied().reduce(f64::max).unwrap_or(0.0)),
        ("lowest(other.size)", |all| all.iter().copied().reduce(f64::min).unwrap_or(0.0)),
        ("any(other.size == 0) + 2 * all(other.size > -4)", |all| {
            f64::from(all.contains(&0.0)) + 2.0 * f64::from(all.iter().all(|&size| size > -4.0))
        }),
        ("round(840 * mean(other.size))", |all| {
            (840.0 * all.iter().sum::<f64>() / all.len().max(1) as f64).round()
        }),
    ];
    for ((formula, expected), neighbours) in
        cases.into_iter().flat_map(|case| [(case, 4), (case, 8)])
    {
        let text = format!(
            "edges = 'walled' | neighbours = {neighbours} | [fields.seen] | min = -5000 | max = 5000 | \
             [variables.size] | min = -5 | max = 5 | start = 'random(-5, 5)' | [[founders]] | share = 0.5 | \
             [[reactions]] | name = 'look' | do = 'seen = {formula}'"
        );
        let mut world = Lattice::new("13x9", &text).after(1);
        let (sizes, seen) = (world.plane("size"), world.plane("seen"));
        for (x, y) in (0..13_i32).flat_map(|x| (0..9_i32).map(move |y| (x, y))) {
            let offsets = (-1..=1_i32).flat_map(|dx| (-1..=1_i32).map(move |dy| (dx, dy)));
            let near =
                offsets.filter(|(dx, dy)| (1..=neighbours / 4).contains(&(dx.abs() + dy.abs())));
            let inside = near
                .map(|(dx, dy)| (x + dx, y + dy))
                .filter(|(x, y)| (0..13).contains(x) && (0..9).contains(y));
            let all: Vec<_> = inside
                .map(|(x, y)| sizes[(13 * y + x) as usize])
                .filter(|size| !size.is_nan())
                .collect();
            assert_eq!(seen[(13 * y + x) as usize], expected(&all), "{formula} at {x}, {y}");
        }
    }
}

#[test]
fn a_neighbour_is_picked_in_proportion_and_ties_are_even() {
    let counts = |formula: &str| {
        let text = format!(
            "[fields.way] | max = 8 | [[reactions]] | name = 'choose' | do = 'way = {formula}'"
        );
        let ways = Lattice::new("256x256", &text).after(1).plane("way");
        (0..9)
            .map(|way| ways.iter().filter(|&&found| found == f64::from(way)).count() as u64)
            .collect::<Vec<_>>()
    };
    for (way, &seen) in counts("pick(direction * 0.37)").iter().enumerate() {
        assert_share(seen, 65_536, (way % 8) as f64 / 28.0);
    }
    let best = counts("best(min(direction, 5))");
    assert_eq!(best[5..8].iter().sum::<u64>(), 65_536);
    assert_uniform(&best[5..8]);
    assert_uniform(&counts("pick(true)")[..8]);
    assert_eq!(counts("pick(false)")[8], 65_536);
}

#[test]
fn a_spot_keeps_its_total_and_its_variance_grows_by_twice_the_diffusion() {
    for (size, side) in [("96x96", 96), ("97x97", 97)] {
        let text = "[fields.dye] | max = 60000 | diffusion = 0.1 | start = '60000 * (x == 48 and y == 48)'";
        let dye = Lattice::new(size, text).after(400).plane("dye");
        assert_eq!(dye.iter().sum::<f64>(), 60_000.0);
        for line in [|at: usize, side: usize| at % side, |at, side| at / side] {
            let moment = |power| {
                dye.iter()
                    .enumerate()
                    .map(|(at, dye)| dye * (line(at, side) as f64).powi(power))
                    .sum::<f64>()
                    / 6e4
            };
            let variance = moment(2) - moment(1).powi(2);
            assert!((variance / 80.0 - 1.0).abs() < 0.06, "{size}: {variance}");
        }
    }
}

#[test]
fn walls_and_walled_edges_hold_a_field_in() {
    let text = "edges = 'walled' | [fields.dye] | max = 1000 | diffusion = 0.25 | start = '1000 * (x < 2)' | [[walls]] | where = { x = 4 }";
    let dye = Lattice::new("9x7", text).after(300).plane("dye");
    assert_eq!(dye.iter().sum::<f64>(), 14_000.0);
    assert!(dye.chunks(9).all(|row| row[..4].iter().all(|dye| (dye - 500.0).abs() < 9.0) && row[4..] == [0.0; 5]));
}

#[test]
fn supply_and_decay_balance_and_tiny_amounts_act() {
    let text = "[fields.food] | max = 4000 | energy = true | supply = 1.5 | decay = 0.03 | \
                [fields.trace] | max = 65535 | [[reactions]] | name = 'drip' | do = 'trace += 1e-4'";
    let mut world = Lattice::new("128x128", text).after(400);
    assert!((mean(world.plane("food")) - 50.0).abs() < 0.2);
    assert_share(world.figure("trace") as u64, 400 * 128 * 128, 1e-4);
}

#[test]
fn walkers_are_conserved_keep_their_variables_and_spread_evenly() {
    let text = "neighbours = 4 | [variables.home] | max = 255 | start = 'x' | [[founders]] | share = 0.02 | \
                [[contacts]] | name = 'walk' | when = 'chance(0.2)' | do = 'move'";
    let mut before = Lattice::new("256x512", text);
    let homes = |world: &mut Lattice| {
        world
            .plane("home")
            .into_iter()
            .enumerate()
            .filter(|(_, home)| !home.is_nan())
            .collect::<Vec<_>>()
    };
    let start = homes(&mut before);
    let mut world = before.after(100);
    let end = homes(&mut world);
    let sum = |cells: &[(usize, f64)]| (cells.len(), cells.iter().map(|cell| cell.1).sum::<f64>());
    assert_eq!(sum(&start), sum(&end));
    let steps: Vec<_> =
        end.iter().map(|(at, home)| ((at % 256) as f64 - home + 384.0) % 256.0 - 128.0).collect();
    // Half of the 20 steps are along this axis.
    assert!(
        mean(steps.iter().copied()).abs() < 0.25
            && (mean(steps.iter().map(|step| step * step)) - 10.0).abs() < 1.0
    );
    assert!(world.figure("walk_firings") > 0.98 * 20.0 * end.len() as f64);
}

#[test]
fn no_position_is_in_two_contacts_and_about_a_third_win_when_all_try() {
    let text =
        "[fields.met] | max = 9 | [[contacts]] | name = 'meet' | do = 'met += 1; other.met += 1'";
    let mut world = Lattice::new("200x200", text).after(1);
    assert!(world.plane("met").iter().all(|&met| met <= 1.0));
    assert!((0.28..0.36).contains(&(world.figure("meet_firings") / 40_000.0)));
}

#[test]
fn a_child_has_half_the_energy_and_its_own_variables() {
    let text = "[variables.generation] | max = 9 | child = 'generation + 1' | [variables.kept] | max = 9 | start = 7 | \
                [birth] | do = 'marker = 10 * generation' | [[founders]] | where = { x = 1 } | energy = 101 | \
                [[contacts]] | name = 'split' | partner = 'direction is east' | do = 'divide; other.kept -= 2'";
    let mut world = Lattice::new("4x1", text).after(1);
    let cells: Vec<_> = world
        .sites()
        .iter()
        .map(|site| site.cell.as_ref().map(|cell| (cell.energy, cell.marker)))
        .collect();
    assert_eq!(cells, [None, Some((51, 0)), Some((50, 10)), None]);
    assert_eq!(
        (&world.plane("generation")[1..3], &world.plane("kept")[1..3]),
        (&[0.0, 1.0][..], &[7.0, 5.0][..])
    );
}

#[test]
fn neutral_mutations_enter_the_tree_at_their_rate_and_effects_of_a_ten_thousandth_add_up() {
    let text = "[variables.fitness] | max = 2 | step = 0.00001 | start = 1 | [variables.hits] | max = 255 | \
                [birth] | do = 'if chance(1%) then fitness += exponential(0.01%); hits += 1; speciate end' | [[founders]] | \
                [[reactions]] | name = 'renew' | do = 'clone pick(other.alive)'";
    let mut world = Lattice::new("128x128", text).after(100);
    let totals = world.statistics().totals;
    assert_eq!((totals.births, totals.mutations_lost), (100 * 128 * 128, 0));
    assert_share(totals.new_species, totals.births, 0.01);
    let effect = (world.figure("fitness_mean") - 1.0) / world.figure("hits_mean");
    assert!((effect / 1e-4 - 1.0).abs() < 0.1, "{effect}");
    let lineage = world.0.lineage().block_on().unwrap();
    assert!(lineage.species.iter().filter(|taxon| taxon.parent.is_some()).count() > 100);
}

/// Onsager's exact magnetisation, by Metropolis updates on the two colours of a chessboard.
#[test]
fn the_ising_model_has_its_exact_magnetisation() {
    let text = "neighbours = 4 | [fields.up] | max = 1 | start = 1 | [definitions] | spin = '2 * up - 1' | [[reactions]] | \
                name = 'flip' | when = '(x + y + tick) mod 2 == 0 and chance(exp(-max(2 * spin * sum(other.spin), 0) / 2.1))' | \
                do = 'up = not up' | [statistics] | magnetisation = 'average(spin)'";
    let (mut world, mut samples) = (Lattice::new("128x128", text).after(300), Vec::new());
    for _ in 0..40 {
        world = world.after(20);
        samples.push(world.figure("magnetisation"));
    }
    let exact = (1.0 - (2.0_f64 / 2.1).sinh().powi(-4)).powf(0.125);
    assert!((mean(samples.iter().copied()) - exact).abs() < 0.008, "{samples:?} against {exact}");
}

#[test]
fn another_rule_moves_no_draw() {
    let fields = "[fields.a] | max = 999 | [fields.b] | max = 999 | ";
    let rule = |name| {
        format!(
            "[[reactions]] | name = '{name}' | when = 'chance(0.5)' | do = '{name} += uniform(0, 9)' | "
        )
    };
    let [mut alone, mut both] = [rule("a"), rule("b") + &rule("a")]
        .map(|rules| Lattice::new("20x20", &format!("{fields}{rules}")).after(5));
    assert_eq!(alone.plane("a"), both.plane("a"));
    assert_ne!(both.plane("a"), both.plane("b"));
}

#[test]
fn a_mistake_names_its_line_column_and_cause() {
    let doubling: String =
        (1..40).map(|nth| format!("d{nth} = 'd{0} + random(0, d{0} mod 2)' | ", nth - 1)).collect();
    let cases = [
        (
            "[[reactions]] | name = 'r' | do = 'sise = 1'",
            "test.toml:8:7: reactions.1.do: nothing is called \"sise\"; did you mean \"size\"?",
        ),
        (
            "[[reactions]] | name = 'r' | do = '''\r\n  size = 1\r\n  size = 8 / size\r\n'''",
            ":10:10: reactions.1.do: this could divide by zero",
        ),
        ("[[reactions]] | name = 'r' | do = 'size = size ^ 9'", "overflow"),
        ("[[reactions]] | name = 'r' | do = 'divide'", "needs a partner"),
        ("[[reactions]] | name = 'r' | do = 'other.size = 1'", "only a contact"),
        (
            "[[reactions]] | name = 'r' | do = 'size = cuont(other.alive)'",
            "did you mean \"count\"?",
        ),
        ("[[reactions]] | name = 'r' | do = 'size = size.alive'", "a direction is from 0"),
        ("[[contacts]] | name = 'c' | do = 'size = neighbours'", "only its two positions"),
        ("[definitions] | a = 'b + 1' | b = 'a'", "by way of itself"),
        (
            "[definitions] | near = 'neighbours' | [statistics] | s = 'sum(other.near)'",
            "neighbour's neighbours",
        ),
        (&format!("[definitions] | d0 = 'size' | {doubling}"), "too long"),
        ("[statistics] | s = 'chance(0.5)'", "cannot depend on chance"),
        ("[fields.x] | max = 1", "test.toml:6: fields.x: \"x\" already has a meaning"),
        ("[fields.dye] | max = 1 | diffusion = 0.3", "from 0 to 0.25"),
        ("[fields.dye] | max = 2e7", "at most 16777215"),
        ("[fields.dye] | max = 5 | start = 6", "runs from 0 to 5"),
        ("[[contacts]] | name = 'c' | do = 'move; size -= 1'", "may have left"),
        ("[[reactions]] | name = 'r' | when = 'alive and 10%' | do = 'die'", "write chance(...)"),
        ("[[reactions]] | name = 'r' | when = 'chance(10)' | do = 'die'", "from 0 to 1"),
        ("[[reactions]] | name = 'r' | do = 'size = 101'", "runs from 0 to 100"),
        ("[[reactions]] | name = 'r' | do = 'size == 1'", "a single ="),
        (
            "[variables.mood] | states = ['calm', 'cross'] | [statistics] | s = 'mood is calm or cross'",
            "a state is not a condition",
        ),
        (
            "[variables.mood] | states = ['calm', 'cross'] | [statistics] | s = 'size is calm'",
            "has no state",
        ),
        ("[statistics] | s = 'count(size > 1)'", "summed over the world without it"),
        ("[adjust] | upkeep = '1'", "no standard biology"),
    ];
    for (text, expected) in cases {
        let error = Lattice::build("8x8", &format!("[variables.size] | max = 100 | {text}"))
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_manuals_models_build_and_run() {
    let manual = include_str!("../../docs/language.md");
    let blocks: Vec<_> =
        manual.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let [first, virus, pairs, mutations, view, adjust, genome, body] = blocks[..] else {
        panic!("{} examples", blocks.len())
    };
    let standard = "[variables.plasmid]\nmax = 1\n[fields.acetate]\nmax = 99\n[[founders]]\norganism = 'leaker'\n\
                    [[reactions]]\nname = 'overflow'\ndo = 'acetate += 1'\n";
    for text in [[first, virus, pairs, view], [standard, mutations, adjust, genome]] {
        let scenario =
            Scenario::from_toml("manual", &text.concat()).size("64x64".parse().unwrap()).build();
        let scenario = scenario.unwrap_or_else(|error| panic!("{error}"));
        let now = Lattice(Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap())
            .after(60)
            .statistics();
        assert!(now.firings(&now.totals).iter().all(|&(_, firings)| firings > 0), "{now:?}");
    }
    let forest = include_str!("../../engine/scenarios/forest.toml");
    let rules = &forest[forest.find("[world]").unwrap()..forest.find("[body]").unwrap()];
    Scenario::from_toml("manual", &[rules, body].concat()).build().unwrap();
}

#[test]
fn a_wall_that_was_built_and_erased_leaves_no_trace() {
    let model = "[fields.a] | max = 999 | start = 'random(0, 999)' | diffusion = 0.1 | [[reactions]] | name = 'blur' | \
                 do = 'let way = pick(direction / 7); a = mean(other.a) / 3 + way.a * 0.7' | ";
    let refill = "[[events]] | at = 1 | do = 'assign' | quantity = 'a' | value = 'x * y'";
    let wall = " | [[events]] | do = 'wall' | where = { x = 3 } | [[events]] | do = 'erase'";
    let [mut plain, mut erased] = ["", wall]
        .map(|events| Lattice::new("30x30", &format!("{model}{refill}{events}")).after(20));
    assert_eq!(plain.plane("a"), erased.plane("a"));
}

#[test]
fn empty_ground_starts_no_contact_with_a_cell() {
    for rule in [
        "partner = 'other.kind != kind' | do = 'kill'",
        "partner = 'other.kind == 1' | when = 'x >= 0' | do = 'other.kind = 0'",
        "do = 'kill'",
    ] {
        let text = format!(
            "[variables.kind] | max = 1 | start = 1 | [[founders]] | count = 1 | [[contacts]] | name = 'c' | {rule}"
        );
        assert_eq!(Lattice::new("9x9", &text).after(20).figure("c_firings"), 0.0, "{rule}");
    }
}

#[test]
fn an_average_covers_what_it_mentions_and_what_its_condition_leaves() {
    let text = "[values] | half = '50%' | [variables.size] | max = 9 | start = 'x' | [[founders]] | where = { x = [2, 6] } | \
                [statistics] | all = 'average(x * half)' | cells = 'average(size)' | large = 'average(size where size > 3)'";
    let mut world = Lattice::new("9x2", text);
    assert_eq!(["all", "cells", "large"].map(|column| world.figure(column)), [2.0, 3.5, 4.5]);
}

#[test]
fn a_sum_stops_at_either_end_of_32_bits() {
    let text = "[variables.wide] | max = 0xffffffff | start = 'if x < 2 then 3 else 0xfffffffd' | [[founders]] | \
                [[reactions]] | name = 'add' | do = 'wide += if x mod 2 == 0 then -5 else 5'";
    assert_eq!(
        Lattice::new("4x1", text).after(1).plane("wide"),
        [0.0, 8.0, 4_294_967_288.0, 4_294_967_295.0]
    );
}

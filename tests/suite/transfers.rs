//! Bottlenecks, choosing cells by strain or by a condition, and moving cells between worlds.

use std::collections::BTreeSet;
use std::io::Cursor;

use gigaplate_engine::{Area, Backend, Cell, Command, Recording, Scenario, Simulation};
use gigaplate_fuzz::Parts;
use pollster::FutureExt as _;
use serde_json::{Value, json};

use crate::arrays::{assert_replays, loaded, npy, plane, run_with, saved, start};
use crate::plate::{LAVAPIPE, Plate, assert_balanced, assert_share, assert_uniform};

fn run(world: &mut Simulation, event: &str) {
    run_with(world, event, Vec::new()).unwrap();
}

/// With the numbers of their positions.
fn cells(world: &mut Simulation) -> Vec<(usize, Cell)> {
    let size = world.scenario().size();
    let sites = world.sites(0..size.width(), 0..size.height()).block_on().unwrap();
    sites.into_iter().enumerate().filter_map(|(nth, site)| Some((nth, site.cell?))).collect()
}

fn positions(world: &mut Simulation) -> Vec<usize> {
    cells(world).into_iter().map(|(nth, _)| nth).collect()
}

fn founders(world: &mut Simulation) -> Vec<(String, u64)> {
    world.statistics().block_on().unwrap().whole.founders
}

fn empty(size: &str, text: &str) -> Simulation {
    let scenario = Scenario::from_toml("empty", text).set("world.size", size).build().unwrap();
    start(&scenario, &Backend::Cpu)
}

/// Two founders, and many mutants of each.
pub fn evolved(size: &str) -> Simulation {
    let text = "
        mutation = { scale = 1, resistance = 0.3, growth = 0.3, point = 0.3 }
        light.rate = 60
        founders = [
            { organism = 'alga', share = 0.04, marker = 3, energy = 200 },
            { organism = 'diatom', share = 0.04, marker = 40, energy = 200 },
        ]";
    let mut world = empty(size, text);
    world.step(40).block_on().unwrap();
    world
}

#[test]
fn keep_leaves_exactly_that_many_and_favours_no_position() {
    let plate = Plate::walled("35x3").inoculate("", "", "where = { x = [1, 35] }");
    let mut survivals = vec![0; 105];
    for seed in 0..400 {
        let mut world = start(&plate.clone().set("world.seed", seed).scenario(), &Backend::Cpu);
        let bottleneck = Command::kill(Area::rectangle(0..35, 0..2).unwrap()).keep(17).unwrap();
        world.execute(&bottleneck).block_on().unwrap();
        let left = positions(&mut world);
        assert_eq!(left.len(), 17 + 34);
        left.into_iter().for_each(|nth| survivals[nth] += 1);
    }
    assert_uniform(&[&survivals[1..35], &survivals[36..70]].concat());

    let mut world = start(&plate.scenario(), &Backend::Cpu);
    for (keep, left) in [(1000, 102), (102, 102), (101, 101), (0, 0)] {
        run(&mut world, &format!("do = 'kill', keep = {keep}"));
        assert_eq!(positions(&mut world).len(), left);
    }
}

#[test]
fn a_strain_or_a_condition_selects_exactly_its_cells() {
    let mut world = evolved("37x23");
    let (snapshot, all) = (saved(&mut world), cells(&mut world));
    let resistances = plane(&mut world, "resistance").1;
    let mutant = all.iter().map(|(_, cell)| cell.species).find(|id| id.born() > 0).unwrap();
    type Case<'a> = (String, &'a dyn Fn(usize, &Cell) -> bool);
    let cases: [Case<'_>; 7] = [
        ("strain = 'Alga'".into(), &|_, cell| cell.marker == 3),
        ("strain = 40".into(), &|_, cell| cell.marker == 40),
        ("strain = 't0s0'".into(), &|_, cell| cell.species.number() == 0),
        ("strain = 't0s77'".into(), &|_, _| false),
        (format!("strain = ['{mutant}', 40]"), &|_, cell| {
            cell.species == mutant || cell.marker == 40
        }),
        ("when = 'resistance < 0.05'".into(), &|nth, _| resistances[nth] < 0.05),
        ("when = 'energy > 90 and y > 2', strain = 3, where.x = [5, 30]".into(), &|nth, cell| {
            cell.energy > 90 && nth / 37 > 2 && cell.marker == 3 && (5..30).contains(&(nth % 37))
        }),
    ];
    for (keys, dies) in cases {
        let spared: Vec<_> =
            all.iter().filter(|own| !dies(own.0, &own.1)).map(|own| own.0).collect();
        let matching = all.len() - spared.len();
        assert!(!spared.is_empty() && (matching > 0 || keys.contains("s77")), "{keys}");
        for (portion, deaths) in [
            ("", matching),
            (", count = 5", matching.min(5)),
            (", keep = 5", matching.saturating_sub(5)),
        ] {
            let mut world = loaded(&snapshot, &Backend::Cpu);
            run(&mut world, &format!("do = 'kill', {keys}{portion}"));
            let left = positions(&mut world);
            assert_eq!(left.len(), all.len() - deaths, "{keys}{portion}");
            assert!(spared.iter().all(|nth| left.contains(nth)), "{keys}{portion}");
        }
    }

    run(&mut world, &format!("do = 'kill', strain = '{mutant}'"));
    run(
        &mut world,
        "do = 'relabel', marker = 9, when = 'neighbours > 2 and chance(0.5)', share = 0.5",
    );
    run(&mut world, "do = 'kill', when = 'not wall', keep = 30, where.radius = 9");
    assert_replays(&mut world, &LAVAPIPE);
}

#[test]
fn a_share_and_a_chance_are_independent_and_a_cells_quantity_needs_a_cell() {
    let plate = Plate::walled("100x40").inoculate("", "", "where.y = [0, 30]");
    let mut world = start(&plate.scenario(), &Backend::Cpu);
    run(&mut world, "do = 'wall', when = 'resistance < 3 and chance(0.5)', share = 0.5");
    let walls = plane(&mut world, "wall").1;
    assert_share(walls.iter().sum::<f64>() as u64, 3000, 0.25);
    assert!(walls[3000..].iter().all(|&wall| wall == 0.0));
    run(&mut world, "do = 'erase', when = 'x >= 0'");
    assert!(!plane(&mut world, "wall").1.contains(&1.0));
}

#[test]
fn a_whole_population_moves_with_all_that_its_cells_have() {
    let (mut source, mut world) = (evolved("64x40"), empty("70x40", "world.species_slots = 257"));
    world.step(5).block_on().unwrap();
    world.transfer(&mut source, &Command::sow(Area::everywhere())).block_on().unwrap();
    assert_balanced(&world.statistics().block_on().unwrap());
    let [old, new] = [&mut source, &mut world].map(|world| {
        let species: BTreeSet<_> = cells(world).iter().map(|(_, cell)| cell.species).collect();
        let any = world.lineage().block_on().unwrap().species[0].id;
        let describe = |(_, mut cell): (usize, Cell)| {
            let genome = std::mem::replace(&mut cell.genome, "".parse().unwrap());
            cell.species = any;
            format!("{genome}{}", format!("{cell:?}").split_once("heading").unwrap().1)
        };
        let mut described: Vec<_> = cells(world).into_iter().map(describe).collect();
        described.sort();
        let markers = world.statistics().block_on().unwrap().whole.markers;
        (species.len(), founders(world), markers, described)
    });
    assert!(old.0 > 256, "only {} species", old.0);
    assert!(old == new);

    let tree = world.lineage().block_on().unwrap().species;
    assert_eq!(tree.iter().filter(|own| own.population > 0).count(), old.0);
    assert!(tree[..2].iter().all(|root| root.parent.is_none()));
    assert!(
        tree[2..].iter().all(|own| own.id.born() == 5 && own.parent.is_some_and(|nth| nth < 2))
    );
}

#[test]
fn a_snapshot_and_a_running_world_give_one_sample_which_the_recording_holds() {
    let mut source = evolved("37x23");
    let keys = "do = 'inoculate', count = 90, marker = 1, energy = 77, name = 'Evolved'";
    let text = "world.species_slots = 257\nfounders = [{ organism = 'alga', count = 50 }]";
    let [mut first, mut second] = [(); 2].map(|()| empty("33x9", text));
    // Twice in one tick, with a snapshot in between, and then after a census.
    for ticks in [0, 101, 2] {
        let event = format!("{keys}, among = 'space'");
        run(&mut first, "do = 'kill', keep = 50");
        run_with(&mut first, &format!("{event}, from = 'a'"), saved(&mut source)).unwrap();
        run(&mut second, "do = 'kill', keep = 50");
        let command = Command::parse(&format!("{{ {event} }}")).unwrap();
        second.transfer(&mut source, &command).block_on().unwrap();
        if first.recording().block_on().unwrap().commands() == 2 {
            assert_eq!(founders(&mut first), [("alga".into(), 50), ("evolved".into(), 90)]);
            let sown = cells(&mut first).into_iter().filter(|(_, cell)| cell.marker == 1);
            assert_eq!(sown.filter(|(_, cell)| cell.energy == 77).count(), 90);
        }
        second = loaded(&saved(&mut second), &Backend::Cpu);
        first.step(ticks).block_on().unwrap();
        second.step(ticks).block_on().unwrap();
    }
    assert!(saved(&mut first) == saved(&mut second));
    let tree = first.lineage().block_on().unwrap().species;
    assert!(tree.windows(2).all(|pair| pair[0].id < pair[1].id));
    assert_replays(&mut first, &LAVAPIPE);
}

#[test]
fn every_cell_is_as_likely_to_be_drawn_and_to_land_anywhere() {
    let mut source = empty("12x1", "founders = [{ organism = 'alga' }]");
    run(&mut source, "do = 'assign', quantity = 'marker', value = 'x'");
    let mut pairs = [0; 12 * 2];
    for seed in 0..700 {
        let mut world = empty("2x1", &format!("world.seed = {seed}"));
        // There is room for two of the five.
        let command = Command::sow(Area::everywhere()).count(5).unwrap();
        world.transfer(&mut source, &command).block_on().unwrap();
        let sown = cells(&mut world);
        assert!(sown.len() == 2 && sown[0].1.marker != sown[1].1.marker);
        sown.iter().for_each(|(nth, cell)| pairs[12 * nth + cell.marker as usize] += 1);
    }
    assert_uniform(&pairs);
}

#[test]
fn variables_move_by_name_and_a_founder_keeps_apart_from_a_namesake() {
    let source = "
        variables.size = { max = 9, start = 'x' }
        variables.mood = { states = ['calm', 'glad'], start = 'glad' }
        variables.lost = { max = 1, start = 1 }
        organisms.mine.genome = 'growth 90'
        founders = [{ organism = 'mine' }]";
    let snapshot = saved(&mut empty("4x1", source));
    let text = "
        variables.fresh = { max = 7, start = 5 }
        variables.mood = { states = ['glad', 'cross'], start = 'cross' }
        variables.size = { min = -1, max = 3, step = 0.5 }
        organisms.mine.genome = 'growth 80'
        founders = [{ from = 'old.gplate' }]";
    let builder = Scenario::from_toml("test", text).picture("old.gplate", snapshot.clone());
    let builder = builder.set("world.size", "4x1");
    let mut world = start(&builder.build().unwrap(), &Backend::Cpu);
    assert_eq!(founders(&mut world), [("mine".into(), 0), ("mine-2".into(), 4)]);
    assert_eq!([plane(&mut world, "fresh").1, plane(&mut world, "mood").1], [[5.0; 4], [0.0; 4]]);
    let mut sizes = plane(&mut world, "size").1;
    sizes.sort_by(f64::total_cmp);
    assert_eq!(sizes, [0.0, 1.0, 2.0, 3.0]);
    assert_replays(&mut world, &Backend::Cpu);

    let narrow = builder.set("variables.size.max", "2");
    let error = narrow.build().unwrap_err().to_string();
    assert!(
        error.contains("from: old.gplate: a cell's \"size\" is 3, which it cannot be"),
        "{error}"
    );
    let given = narrow.set("founders.1.variables.size", "1.5").build().unwrap();
    assert_eq!(plane(&mut start(&given, &Backend::Cpu), "size").1, [1.5; 4]);
}

#[test]
fn a_refusal_says_what_is_wrong() {
    let mut world = empty("4x4", "founders = [{ organism = 'alga' }]");
    let (own, dead) = (saved(&mut world), saved(&mut empty("4x4", "")));
    let blank = saved(&mut empty("4x4", "world.biology = 'blank'\nfounders = [{}]"));
    let from = |keys: &str| format!("do = 'inoculate', from = 'a'{keys}");
    for (event, file, message) in [
        ("do = 'kill', keep = 1, share = 0.5".into(), &own[..], "the place of a share"),
        ("do = 'kill', strain = 'algae'".into(), &own, "did you mean \"alga\""),
        ("do = 'kill', strain = 256".into(), &own, "from 0 to 255"),
        ("do = 'kill', strain = []".into(), &own, "the list is empty"),
        ("do = 'kill', when = 'resistence < 3'".into(), &own, "did you mean \"resistance\""),
        ("do = 'inoculate', organism = 'alga', name = 'x'".into(), &own, "\"from\" another world"),
        (from(", share = 0.5"), &own, "take a \"count\""),
        (from(", organism = 'alga'"), &own, "need no organism"),
        (from(""), &dead, "from: a: that world has no living cell"),
        (from(""), &blank, "differ in world.biology"),
        (from(""), &own[..own.len() / 2], "from: a: "),
    ] {
        let error = run_with(&mut world, &event, file.to_vec()).unwrap_err();
        assert!(error.contains(message), "{event}: {error}");
    }
}

#[test]
fn a_recording_whose_arrays_or_cells_do_not_fit_its_world_is_refused() {
    let mut world = empty("4x2", "");
    let (array, donor) = (npy([2, 4], [1.0; 8]), saved(&mut evolved("24x16")));
    run_with(&mut world, "do = 'inoculate', from = 'a', count = 8", donor).unwrap();
    run_with(
        &mut world,
        "do = 'set_plane', quantity = 'age', array = 'a'",
        npy([2, 4], [2000.0; 8]),
    )
    .unwrap();
    run_with(&mut world, "do = 'kill', strain = 'alga', where.image = 'a'", array).unwrap();
    let mut bytes = Vec::new();
    world.recording().block_on().unwrap().write(&mut bytes).unwrap();
    let parts = Parts::parse(&bytes);
    let json: Value = serde_json::from_slice(&parts.blocks[1]).unwrap();
    let [sown, set, kill] = ["1/1/command/edit", "2/1/command/set_plane", "3/1/command/edit"]
        .map(|command| format!("/journal/{command}"));
    let (ages, sample) = (json.pointer(&format!("{set}/levels")).unwrap(), "1/inoculate/sample");
    for (pointer, value) in [
        (format!("{sown}/0/portion/count"), json!(9)),
        (format!("{sown}/{sample}/planes"), json!([])),
        (format!("{sown}/{sample}/planes/0"), ages.clone()),
        (format!("{sown}/{sample}/mutants"), ages.clone()),
        (format!("{set}/quantity"), json!("energy")),
        (format!("{set}/quantity"), json!("species")),
        (format!("{set}/region/rows/end"), json!(1)),
        (format!("{set}/levels/chunks/0"), json!("AAAA")),
        (format!("{kill}/0/filter/strains/0/founder"), json!(2)),
        (format!("{kill}/0/filter/when"), json!("nothing")),
        (format!("{kill}/0/region/band/0/attached/0"), json!(0)),
        (format!("{kill}/0/region/band/0/attached/0"), json!(3)),
    ] {
        let forged = Cursor::new(parts.with(&pointer, value));
        assert!(Recording::read("forged", forged).is_err(), "{pointer}");
    }
}

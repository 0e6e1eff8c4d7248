//! Arrays as masks, as gradients and as whole planes.

use std::io::Cursor;

use gigaplate_engine::{
    Area, Array, Backend, Command, Export, Files, Recording, Scenario, Simulation, Snapshot,
};
use pollster::FutureExt as _;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::plate::{LAVAPIPE, Plate, assert_balanced};

const NAN: f64 = f64::NAN;

/// A `.npy` file with this header.
fn npy_of(dtype: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

pub fn npy([rows, columns]: [u32; 2], values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    let data: Vec<_> = values.into_iter().flat_map(f64::to_le_bytes).collect();
    npy_of("<f8", false, &format!("({rows}, {columns})"), &data)
}

pub fn start(scenario: &Scenario, backend: &Backend) -> Simulation {
    Simulation::new(scenario, backend).block_on().unwrap()
}

/// As `--export` writes it.
pub fn plane(world: &mut Simulation, name: &str) -> ([u32; 2], Vec<f64>) {
    let export = Export::new(world.scenario(), name).unwrap();
    let mut rows = world.export(&export).block_on().unwrap();
    let is_narrow = rows.quantity().fits_f32();
    let stored = |value: f64| if is_narrow { f64::from(value as f32) } else { value };
    let mut values = Vec::new();
    while let Some(band) = rows.next_band_as(|own| own.map_or(NAN, stored)).block_on().unwrap() {
        values.extend(band);
    }
    (rows.shape(), values)
}

/// Runs an event that may name this file as `a`, and checks that a refusal changes nothing.
pub fn run_with(world: &mut Simulation, event: &str, file: Vec<u8>) -> Result<(), String> {
    let before = world.recording().block_on().unwrap();
    let command = Command::parse_with(&format!("{{ {event} }}"), &Files::default().with("a", file));
    let outcome = command.and_then(|command| world.execute(&command).block_on());
    assert!(outcome.is_ok() || world.recording().block_on().unwrap() == before, "{event}");
    assert_balanced(&world.statistics().block_on().unwrap());
    outcome.map_err(|error| error.to_string())
}

pub fn saved(world: &mut Simulation) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes).block_on().unwrap();
    bytes
}

pub fn loaded(bytes: &[u8], backend: &Backend) -> Simulation {
    let snapshot = Snapshot::open("test", Cursor::new(bytes)).unwrap();
    Simulation::load(snapshot, backend).block_on().unwrap()
}

/// Its recording, written and read, leads to the same snapshot on a backend, and that loads.
pub fn assert_replays(world: &mut Simulation, backend: &Backend) {
    let mut bytes = Vec::new();
    world.recording().block_on().unwrap().write(&mut bytes).unwrap();
    let recording = Recording::read("test", Cursor::new(bytes)).unwrap();
    let mut again = Simulation::replay(&recording, backend).block_on().unwrap();
    again.step(recording.tick()).block_on().unwrap();
    let snapshot = saved(world);
    assert!(saved(&mut again) == snapshot, "the replay gives another snapshot");
    assert!(saved(&mut loaded(&snapshot, &Backend::Cpu)) == snapshot);
}

fn set(world: &mut Simulation, name: &str, shape: [u32; 2], values: &[f64]) {
    let command = Command::set_plane(name, Array::new(shape, values).unwrap());
    world.execute(&command).block_on().unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_balanced(&world.statistics().block_on().unwrap());
}

/// A world between two seasons, with walls, padded rows, and every kind of quantity.
fn busy_world() -> Simulation {
    let text = "
        [world]
        size = '21x13'
        [seasons]
        length = 37
        [fields.sugar]
        max = 999
        energy = true
        start = 'random(0, 999)'
        [fields.charge]
        min = -0.3
        max = 0.7
        step = 0.001
        start = 'uniform(-0.3, 0.7)'
        [variables.loci]
        max = 4294967295
        start = 'x << 27 | y'
        [variables.mood]
        states = ['calm', 'cross', 'glad']
        start = 'random(0, 2)'
        [[walls]]
        share = 0.1
        [[maps]]
        map = 'antibiotic'
        season = 'winter'
        pattern = 'east'
        value = [0, 0.9]
        [[maps]]
        map = 'light'
        season = 'summer'
        pattern = 'south'
        value = [0.6, 1]
        [[founders]]
        organism = 'alga'
        share = 0.4
        marker = [0, 200]
        [regions]
        spot = { radius = 4 }";
    let mut world = start(&Scenario::from_toml("busy", text).build().unwrap(), &Backend::Cpu);
    world.step(7).block_on().unwrap();
    world
}

const OF_SPECIES: [&str; 6] =
    ["species", "founder", "resistance", "immunity", "affinity", "growth"];

#[test]
fn setting_an_exported_plane_changes_nothing() {
    let mut world = busy_world();
    let state = |world: &mut Simulation| {
        let (hash, statistics) = (world.hash().block_on(), world.statistics().block_on());
        (hash.unwrap(), statistics.unwrap(), world.lineage().block_on().unwrap())
    };
    let before = state(&mut world);
    let quantities: Vec<_> = world.scenario().quantities().collect();
    for quantity in quantities.iter().filter(|own| !OF_SPECIES.contains(&own.key)) {
        for name in [quantity.key, &format!("spot.{}", quantity.key)] {
            let (shape, values) = plane(&mut world, name);
            set(&mut world, name, shape, &values);
            assert_eq!(state(&mut world), before, "{name}");
        }
    }
}

#[test]
fn a_plane_that_is_set_exports_again_and_replays_on_both_backends() {
    let (mut world, mut random) = (busy_world(), Pcg32::new(1, 0));
    let quantities: Vec<_> = world.scenario().quantities().collect();
    for quantity in quantities.iter().filter(|own| !OF_SPECIES.contains(&own.key)) {
        let (name, span) = (quantity.key, quantity.most - quantity.least);
        let ((shape, old), (_, walls)) = (plane(&mut world, name), plane(&mut world, "wall"));
        let value = |_| match random.next_u32() % 11 {
            10 => NAN,
            part if quantity.step() == 1.0 => (span * f64::from(part) / 9.0).round(),
            part => quantity.least + span * f64::from(part) / 9.0 * 0.999,
        };
        let values: Vec<_> = (0..old.len()).map(value).collect();
        set(&mut world, name, shape, &values);
        let is_map = ["light", "temperature", "supply", "antibiotic"].contains(&name);
        for (nth, found) in plane(&mut world, name).1.into_iter().enumerate() {
            let is_walled = walls[nth] == 1.0 && !is_map && name != "wall";
            let is_left = values[nth].is_nan() || old[nth].is_nan() || is_walled;
            let wanted = if is_left { old[nth] } else { values[nth] };
            let margin = if name == "antibiotic" { wanted * 2e-4 } else { quantity.step() * 0.501 };
            let is_near = (found - wanted).abs() <= margin || found.is_nan() && wanted.is_nan();
            assert!(is_near, "{name} at {nth}: {found} for {wanted}");
        }
    }
    let markers = world.statistics().block_on().unwrap().whole.markers;
    assert!(markers.iter().any(|&(marker, cells)| marker == 255 && cells > 0));
    world.step(3).block_on().unwrap();
    assert_replays(&mut world, &LAVAPIPE);
}

#[test]
fn a_plane_of_a_region_leaves_the_rest_and_a_season_leaves_the_other() {
    let plate = Plate::walled("5x5").set("seasons.length", 8);
    let mut world =
        start(&plate.with("[regions]; spot = { radius = 1 }").scenario(), &Backend::Cpu);
    set(&mut world, "spot.nutrient", [3, 3], &[7.0; 9]);
    let fed = plane(&mut world, "nutrient").1.into_iter().zip(0..).filter(|own| own.0 == 7.0);
    assert_eq!(fed.map(|own| own.1).collect::<Vec<_>>(), [7, 11, 12, 13, 17]);

    let event = "do = 'set_plane', quantity = 'light', array = 'a', season = 'winter'";
    run_with(&mut world, event, npy([5, 5], [0.0; 25])).unwrap();
    let light = |_| {
        world.step(1).block_on().unwrap();
        plane(&mut world, "light").1[0]
    };
    let year: Vec<_> = (0..8).map(light).collect();
    assert!(year.contains(&0.0) && year.contains(&1.0), "{year:?}");
}

#[test]
fn alive_sows_the_first_organism_unless_it_names_one() {
    let ones = || npy([1, 3], [1.0, NAN, 0.0]);
    let event = "do = 'set_plane', quantity = 'alive', array = 'a'";
    for (text, keys, organism, energy) in [
        ("", "", "alga", 100.0),
        ("world.biology = 'blank'", "", "cell", 0.0),
        ("organisms.mine.genome = ''", "", "mine", 100.0),
        ("", ", organism = 'hunter', energy = 7", "hunter", 7.0),
    ] {
        let scenario = Scenario::from_toml("test", text).set("world.size", "3x1").build().unwrap();
        let mut world = start(&scenario, &Backend::Cpu);
        run_with(&mut world, &format!("{event}{keys}"), ones()).unwrap();
        assert_eq!(world.statistics().block_on().unwrap().whole.founders, [(organism.into(), 1)]);
        assert_eq!(plane(&mut world, "energy").1[0], energy);
    }
}

#[test]
fn every_plain_dtype_reads_in_either_order_of_bytes_and_of_axes() {
    let scenario =
        Plate::walled("3x2").with("[fields.any]; min = -9; max = 9; step = 0.5").scenario();
    let mut world = start(&scenario, &Backend::Cpu);
    let whole = |bytes: usize, values: [i64; 6]| {
        (values.map(|own| own.to_le_bytes()[..bytes].to_vec()), values.map(|own| own as f64))
    };
    let floats = [0.0, 1.0, -2.5, 9.0, 0.5, -9.0];
    let halves = [0x0001_u16, 0x3c00, 0xc100, 0x4880, 0x3800, 0xc880];
    let mut cases = vec![
        ("b1".to_owned(), whole(1, [0, 1, 1, 0, 0, 1])),
        ("f2".to_owned(), (halves.map(|own| own.to_le_bytes().to_vec()), floats)),
        ("f4".to_owned(), (floats.map(|own| (own as f32).to_le_bytes().to_vec()), floats)),
        ("f8".to_owned(), (floats.map(|own| own.to_le_bytes().to_vec()), floats)),
    ];
    for bytes in [1, 2, 4, 8] {
        cases.push((format!("i{bytes}"), whole(bytes, [0, -1, 2, -9, 4, 9])));
        cases.push((format!("u{bytes}"), whole(bytes, [0, 1, 2, 3, 4, 9])));
    }
    for (code, (items, values)) in cases {
        for (order, is_fortran) in [('<', false), ('>', false), ('<', true), ('>', true)] {
            let indices = if is_fortran { [0, 3, 1, 4, 2, 5] } else { [0, 1, 2, 3, 4, 5] };
            let mut items = indices.map(|nth| items[nth].clone());
            items.iter_mut().filter(|_| order == '>').for_each(|item| item.reverse());
            let file = npy_of(&format!("{order}{code}"), is_fortran, "(2, 3)", &items.concat());
            set(&mut world, "any", [2, 3], &[7.0; 6]);
            run_with(&mut world, "do = 'set_plane', quantity = 'any', array = 'a'", file).unwrap();
            assert_eq!(plane(&mut world, "any").1, values, "{order}{code} {is_fortran}");
        }
    }
}

#[test]
fn an_array_selects_where_it_is_true_and_paints_from_low_to_high() {
    let mask = || npy_of("|b1", false, "(1, 2)", &[0, 1]);
    let text = "world.size = '4x2'\nfounders = [{ organism = 'alga', where.image = 'm/a.npy' }]";
    let scenario = Scenario::from_toml("test", text).picture("a.npy", mask()).build().unwrap();
    let mut world = start(&scenario, &Backend::Cpu);
    assert_eq!(plane(&mut world, "alive").1, [0., 0., 1., 1., 0., 0., 1., 1.]);

    let one = Array::new([2, 4], &[0., 0., 0.49, 0.5, 0., 0., 0., 0.]).unwrap();
    world.execute(&Command::kill(Area::mask(&one).unwrap())).block_on().unwrap();
    run_with(&mut world, "do = 'wall', where = { image = 'a', y = 1 }", mask()).unwrap();
    assert_eq!(plane(&mut world, "alive").1, [0., 0., 1., 0., 0., 0., 0., 0.]);

    let paint = "do = 'paint', map = 'temperature', image = 'a', value = [10, 30]";
    run_with(&mut world, paint, npy([1, 2], [0.25, 1.0])).unwrap();
    assert_eq!(plane(&mut world, "temperature").1[..4], [15., 15., 30., 30.]);

    let mut png = Cursor::new(Vec::new());
    let dark_left = image::GrayImage::from_raw(2, 1, vec![0, 255]).unwrap();
    dark_left.write_to(&mut png, image::ImageFormat::Png).unwrap();
    run_with(&mut world, "do = 'wall', where.image = 'a'", png.into_inner()).unwrap();
    assert_eq!(plane(&mut world, "wall").1, [1., 1., 0., 0., 1., 1., 1., 1.]);
    assert_replays(&mut world, &Backend::Cpu);
}

#[test]
fn a_refusal_says_what_is_wrong_and_where() {
    let mut world = start(&Plate::walled("3x2").scenario(), &Backend::Cpu);
    let with = |value| npy([2, 3], [0.0, 0.0, 0.0, 0.0, 0.0, value]);
    let set = |name: &str| format!("do = 'set_plane', array = 'a', quantity = '{name}'");
    let mask = || "do = 'kill', where.image = 'a'".to_owned();
    for (event, file, message) in [
        (
            set("nutrient"),
            with(4096.0),
            "row 1, column 2 holds 4096.0, and \"nutrient\" runs from 0 to 4095",
        ),
        (set("light"), with(-0.01), "holds -0.01, and \"light\" runs from 0 to 1"),
        (set("antibiotic"), with(f64::INFINITY), "holds inf"),
        (set("alive"), with(0.5), "\"alive\" is a whole number from 0 to 1"),
        (set("energy"), npy([3, 2], [0.0; 6]), "shape is (3, 2), and the plane's is (2, 3)"),
        (set("energy"), npy([2, 3], [0.0; 5]), "shape is (2, 3), but it has 5 values"),
        (set("energy"), npy_of("<f8", false, "(6,)", &[0; 48]), "shape is (6,); it needs rows"),
        (set("energy"), npy_of("<c8", false, "(2, 3)", &[0; 48]), "dtype is <c8"),
        (set("energy"), npy_of("|O", false, "(2, 3)", &[]), "dtype is |O"),
        (set("energy"), npy([u32::MAX; 2], []), "but it has 0 values"),
        (set("energy"), with(0.0)[..20].to_vec(), "header is damaged"),
        (set("energy"), b"1,2,3".to_vec(), "array: a: this is not a NumPy array"),
        (set("resistance"), with(0.0), "sow it by setting \"alive\""),
        (set("nutrent"), with(0.0), "did you mean \"nutrient\""),
        (set("east.toxin"), with(0.0), "no region is called \"east\""),
        (set("toxin") + ", season = 'both'", with(0.0), "only a map has seasons"),
        (set("toxin") + ", organism = 'alga'", with(0.0), "goes with quantity = \"alive\""),
        (mask(), with(255.0), "row 1, column 2 holds 255.0, and an array in place of a picture"),
        (mask(), with(NAN), "holds NaN"),
        (mask(), npy([3, 2], [0.0; 6]), "shape is (3, 2); a 3x2 world needs (2, 3)"),
        (mask().replace("'a'", "'b'"), with(0.0), "b: this picture must come with the command"),
    ] {
        let error = run_with(&mut world, &event, file).unwrap_err();
        assert!(error.contains(message), "{event}: {error}");
    }
}

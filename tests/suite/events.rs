//! What a scenario's regions, pictures and events do.

use gigaplate_engine::{Backend, ORGANISMS, Scenario, Simulation};
use image::{GrayAlphaImage, LumaA};
use pollster::FutureExt as _;

use crate::plate::{Outcome, Plate, assert_share, assert_uniform};

#[test]
fn regions_cover_what_they_say() {
    let walls = |keys: &str| {
        let after = Plate::walled("200x100").with(&format!("[[walls]]; {keys}")).run(0);
        20_000 - after.statistics.open_ground
    };
    assert_eq!(walls("where = { x = ['10%', '35%'], y = [-10, '100%'] }"), 50 * 10);
    assert_eq!(walls("where = { x = 199, invert = true }"), 199 * 100);
    assert_eq!(walls("where = { x = [150, 9000] }"), 50 * 100);
    assert_eq!(walls("where = { x = [300, 400] }"), 0);
    assert_eq!(walls("where = { radius = 10 }"), 317);
    assert_eq!(walls("where = { centre = [0, 0], radius = 10 }"), 90);
    assert_eq!(walls("where = { pattern = 'east', band = [0.5, 0.75] }"), 50 * 100);
    assert_eq!(walls("count = 77; where = { radius = 30 }"), 77);
    assert_share(walls("share = 0.3"), 20_000, 0.3);
    assert!(
        walls("where = { pattern = 'noise', scale = 40, band = [0.7, 1] }").abs_diff(6000) < 500
    );
}

#[test]
fn an_event_can_be_limited_to_occupied_or_empty_positions() {
    for (among, expected) in [("all", [7, 7]), ("cells", [7, 0]), ("space", [100, 7])] {
        let placement = format!("among = '{among}'; energy = 7");
        let after =
            Plate::walled("2x1").cell([0, 0], "rest", "").inoculate("", "", &placement).run(0);
        assert_eq!(after.energies(), expected.map(|energy| Some(energy).filter(|_| energy != 0)));
    }
}

#[test]
fn terrain_follows_its_own_seed() {
    let plate =
        Plate::wrapped("64x64").with("[[walls]]; where = { pattern = 'noise', band = [0, 0.4] }");
    let walls = |key: &str| plate.clone().set(key, 2).run_on_cpu(0).sites;
    assert_eq!(walls("world.seed"), plate.run_on_cpu(0).sites);
    assert_ne!(walls("world.terrain_seed"), plate.run_on_cpu(0).sites);
}

#[test]
fn events_run_when_they_are_due() {
    let plate = Plate::walled("1x1")
        .cell([0, 0], "rest", "")
        .with("[[events]]; at = 3; do = 'set'; key = 'cost.upkeep'; value = 2")
        .with("[[events]]; at = 2; every = 4; until = 10; do = 'inoculate'; organism = 'organism1'; energy = 50");
    let after = |ticks| plate.run(ticks);
    assert_eq!(
        [1, 2, 3, 4, 6, 20].map(|ticks| after(ticks).cell([0, 0]).energy),
        [100, 50, 50, 48, 50, 30]
    );
    assert_eq!(after(20).statistics.totals.inoculated, 4);
}

#[test]
fn a_picture_is_stretched_into_walls_and_maps() {
    let folder = tempfile::tempdir().unwrap();
    let pixels = [[0, 255], [255, 255], [0, 0], [204, 255]];
    let picture = GrayAlphaImage::from_fn(2, 2, |x, y| LumaA(pixels[(2 * y + x) as usize]));
    picture.save(folder.path().join("mask.png")).unwrap();
    std::fs::write(folder.path().join("text.png"), "not a picture").unwrap();
    let path = folder.path().join("plate.toml");
    let toml = "[world]\nsize = '32x16'\n[[walls]]\nwhere = { image = 'mask.png' }\n\
        [[maps]]\nmap = 'light'\nimage = 'mask.png'\nvalue = [0, 1]\nband = [0.6, 1]";
    std::fs::write(&path, toml).unwrap();
    let builder = Scenario::from_file(&path).unwrap();
    let mut world = Simulation::new(&builder.build().unwrap(), &Backend::Cpu).block_on().unwrap();
    let mut corners = |plane| {
        let values = crate::statistics::exported(&mut world, plane).1;
        [15 + 7 * 32, 16, 8 * 32, 16 + 8 * 32].map(|index| values[index])
    };
    assert_eq!(corners("wall"), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(corners("light"), [0.0, 1.0, 1.0, 0.5]);
    for name in ["text.png", "gone.png"] {
        let cause = builder.clone().set("maps.1.image", name).build().unwrap_err().to_string();
        assert!(cause.contains("maps.1.image") && cause.contains(name), "{cause}");
    }
}

/// The west half is marked and holds all the nutrient, and a wall runs along the top.
fn halves(size: &str, stir: &str) -> Plate {
    Plate::walled(size)
        .with("[[walls]]; where = { y = 0 }")
        .inoculate("", "", "age = [0, 99]")
        .with("[[events]]; do = 'relabel'; marker = 1; where = { x = [0, '50%'] }")
        .with("[[events]]; do = 'nutrient'; value = 7; where = { x = [0, '50%'] }")
        .with(stir)
}

#[test]
fn stirring_keeps_every_cell_and_mixes_cells_and_ground_independently() {
    let before = halves("128x129", "").run(0);
    let after = halves("128x129", "[[events]]; do = 'stir'; rounds = 40").run(0);
    assert_eq!(after.statistics, before.statistics);
    assert!((0..128).all(|x| after.site([x, 0]).wall));
    let mut mixtures = [0; 8];
    for ([x, y], cell) in after.cells() {
        let (fed, like_next) = (
            after.site([x, y]).nutrient != 0,
            after.cell([(x + 1) % 128, y]).marker == cell.marker,
        );
        mixtures[4 * cell.marker as usize + 2 * usize::from(fed) + usize::from(like_next)] += 1;
    }
    assert_uniform(&mixtures);
}

#[test]
fn stirring_stays_within_its_region() {
    let before = halves("41x31", "").run(0);
    let after = halves("41x31", "[[events]]; do = 'stir'; where = { radius = 9 }").run(0);
    let changed: Vec<_> =
        after.sites_with_positions().filter(|&(at, site)| site != before.site(at)).collect();
    assert!(changed.len() > 200);
    assert!(changed.iter().all(|([x, y], _)| x.abs_diff(20).pow(2) + y.abs_diff(15).pow(2) <= 81));
}

#[test]
fn reseeding_changes_only_later_ticks() {
    let history = |seed: u64, ticks| -> Outcome {
        let plate = Plate::wrapped("16x16").inoculate("", "", "").set("death.background", 0.05);
        plate.with(&format!("[[events]]; at = 5; do = 'reseed'; seed = {seed}")).run(ticks)
    };
    assert_eq!(history(7, 5), history(8, 5));
    assert_ne!(history(7, 6), history(8, 6));
    assert_eq!(
        history(1, 9),
        Plate::wrapped("16x16").inoculate("", "", "").set("death.background", 0.05).run(9)
    );
}

#[test]
fn every_built_in_organism_multiplies_among_algae() {
    let names: Vec<_> = ORGANISMS
        .lines()
        .filter_map(|line| line.strip_prefix("[organisms.")?.strip_suffix(']'))
        .collect();
    assert!(names.len() >= 5);
    for name in names {
        let toml = format!(
            "[world]\nsize = '96x96'\n[mutation]\nscale = 0\n[[maps]]\nmap = 'supply'\nvalue = 1\n\
             [[founders]]\norganism = 'alga'\nwhere = {{ y = [0, 48] }}\n\
             [[events]]\nat = 99\ndo = 'inoculate'\norganism = '{name}'\ncount = 20\nmarker = 1\nwhere = {{ y = [40, 70] }}"
        );
        let scenario = Scenario::from_toml(name, &toml).build().unwrap();
        let mut world = Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap();
        world.step(200).block_on().unwrap();
        let cells = world.statistics().block_on().unwrap().markers[1].1;
        assert!(cells > 40, "{name}: {cells}");
    }
}

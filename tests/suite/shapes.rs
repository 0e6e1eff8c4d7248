//! Walls, painted maps and counted events have exactly the shape, value or count that was given.

use std::io::Cursor;

use gigaplate_engine::{Backend, Export, Scenario, ScenarioBuilder, Simulation};
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, Plate};

fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn plane(builder: ScenarioBuilder, name: &str) -> Vec<f32> {
    let scenario = builder.build().unwrap();
    let mut world = Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap();
    let mut rows = world.export(&Export::new(&scenario, name).unwrap()).block_on().unwrap();
    std::iter::from_fn(|| rows.next_band().block_on().unwrap()).flatten().collect()
}

/// A ring one pixel thick, whose pixels mostly touch at their corners. `darkness` is that of the
/// line's centre.
fn ring(side: u32, smoothed: bool, darkness: f64) -> GrayImage {
    let middle = f64::from(side) / 2.0;
    GrayImage::from_fn(side, side, |x, y| {
        let [across, down] = [x, y].map(|line| (f64::from(line) - middle).abs());
        let (near, far) = (across.min(down), across.max(down));
        let off = (far - ((0.6 * middle).powi(2) - near * near).max(0.0).sqrt()).abs();
        let ink = if smoothed { (1.0 - off).max(0.0) } else { f64::from(off <= 0.5) };
        Luma([(255.0 * (1.0 - darkness * ink)) as u8])
    })
}

/// The cells inside and outside of a wall, after a colony has had time to fill the world.
fn spread(wall: &str, picture: Vec<u8>, backend: &Backend) -> [u64; 2] {
    let toml = format!(
        "world.size = '64x64'
        light.rate = 100
        division = {{ chance = 1, diagonal = 1 }}
        walls = [{wall}]
        founders = [{{ organism = 'alga', where = {{ radius = 5 }} }}]
        regions.outside = {{ radius = 23, invert = true }}"
    );
    let scenario = Scenario::from_toml("dish", &toml).picture("ring.png", picture).build().unwrap();
    let mut world = Simulation::new(&scenario, backend).block_on().unwrap();
    world.step(100).block_on().unwrap();
    let statistics = world.statistics().block_on().unwrap();
    let outside = statistics.regions[0].1.population;
    [statistics.population - outside, outside]
}

#[test]
fn a_closed_line_holds_cells_in_however_it_is_drawn_or_scaled() {
    const WALL: &str = "{ where = { image = 'ring.png' } }";
    let mut negative = ring(200, false, 1.0);
    image::imageops::invert(&mut negative);
    let sharp = [24, 50, 64, 100, 1001].map(|side| (WALL, ring(side, false, 1.0)));
    let others = [
        (WALL, ring(64, true, 1.0)),
        (WALL, ring(64, true, 0.6)),
        ("{ where = { image = 'ring.png', invert = true } }", negative),
    ];
    for (nth, (wall, picture)) in sharp.into_iter().chain(others).enumerate() {
        let [inside, outside] =
            spread(wall, png(picture), if nth == 2 { &LAVAPIPE } else { &Backend::Cpu });
        assert!(inside > 900 && outside == 0, "picture {nth}: {inside} and {outside}");
    }
    let mut gapped = ring(64, false, 1.0);
    (0..32).for_each(|x| gapped[(x, 32)] = Luma([255]));
    assert!(spread(WALL, png(gapped), &Backend::Cpu)[1] > 1000);
}

#[test]
fn a_band_that_is_thinner_than_a_position_is_still_a_closed_wall() {
    let band = |axis: &str| format!("{{ where = {{ pattern = '{axis}', band = [0.5, 0.501] }} }}");
    let walls = [band("meridian"), band("equator")].join(", ");
    let [inside, outside] = spread(&walls, Vec::new(), &Backend::Cpu);
    assert!(inside > 900 && outside == 0, "{inside} and {outside}");
}

#[test]
fn nothing_passes_between_two_walls_that_touch_at_a_corner() {
    let corner = || {
        Plate::walled("2x2")
            .with("[[walls]]; where = { x = 1, y = 0 }")
            .with("[[walls]]; where = { x = 0, y = 1 }")
    };
    for action in ["move", "divide", "share", "attack"] {
        let mut plate = corner().cell([0, 0], action, "");
        if matches!(action, "share" | "attack") {
            plate = plate.cell([1, 1], "rest", "");
        }
        let totals = plate.clone().run(1).statistics.totals;
        assert_eq!(totals.rests, totals.inoculated, "{action}");
        let opened = plate.with("[[events]]; at = 0; do = 'erase'; where = { x = 1 }");
        assert_eq!(opened.run(1).statistics.totals.rests, totals.inoculated - 1, "{action}");
    }
}

#[test]
fn paint_covers_exactly_its_region_with_exactly_its_value() {
    for (size, width) in [("64x64", 64), ("1001x601", 1001)] {
        for (map, value, unpainted) in
            [("antibiotic", 100.0, 0.0), ("light", 0.123, 1.0), ("temperature", 7.1, 25.0)]
        {
            let toml = format!(
                "world.size = '{size}'
                maps = [{{ map = '{map}', value = {value}, where = {{ centre = [32, 29], radius = 5 }} }},
                        {{ map = '{map}', value = {value}, where = {{ x = -1 }} }}]"
            );
            for (nth, found) in
                plane(Scenario::from_toml("disc", &toml), map).into_iter().enumerate()
            {
                let (x, y) = (nth % width, nth / width);
                let painted = x.abs_diff(32).pow(2) + y.abs_diff(29).pow(2) <= 25 || x == width - 1;
                let due: f32 = if painted { value } else { unpainted };
                assert!((found - due).abs() <= 0.001 * due, "{map} at {x},{y} of {size}: {found}");
            }
        }
    }
}

#[test]
fn paint_on_a_band_of_a_pattern_has_its_exact_edges() {
    for (pattern, is_across) in [("east", true), ("south", false)] {
        let toml = format!(
            "world.size = '50x50'\nmaps = [{{ map = 'supply', value = 1, where = {{ pattern = '{pattern}', band = [0.1, 0.7] }} }}]"
        );
        for (nth, found) in
            plane(Scenario::from_toml("band", &toml), "supply").into_iter().enumerate()
        {
            let line = if is_across { nth % 50 } else { nth / 50 };
            assert_eq!(found, f32::from((5..35).contains(&line)), "{pattern}, line {line}");
        }
    }
}

#[test]
fn only_the_cells_on_a_small_disc_of_antibiotic_die() {
    let plate =
        Plate::wrapped("30x30").inoculate("otherwise: rest", "", "").set("antibiotic.kill", 1);
    let after =
        plate.with("[[maps]]; map = 'antibiotic'; value = 100; where = { radius = 5 }").run(1);
    for ([x, y], site) in after.sites_with_positions() {
        assert_eq!(site.cell.is_none(), x.abs_diff(15).pow(2) + y.abs_diff(15).pow(2) <= 25);
    }
}

#[test]
fn a_slope_is_within_a_twentieth_of_its_range_at_any_size() {
    for (width, height, tolerance) in [(40, 9, 0.0001), (40, 9000, 0.0001), (90, 9000, 0.05)] {
        let toml = format!(
            "world.size = '{width}x{height}'\nmaps = [{{ map = 'light', pattern = 'east', value = [0, 1] }}]"
        );
        for (nth, found) in
            plane(Scenario::from_toml("slope", &toml), "light").into_iter().enumerate()
        {
            let due = ((nth % width) as f32 + 0.5) / width as f32;
            assert!((found - due).abs() <= tolerance, "{width}x{height}: {found} for {due}");
        }
    }
}

#[test]
fn a_picture_of_sixteen_bits_keeps_them_through_a_recording() {
    let heights = ImageBuffer::from_fn(64, 1, |x, _| Luma([16 * x as u16]));
    let toml = "world.size = '64x2'\nmaps = [{ map = 'light', image = 'heights.png', band = [0, 0.015625], value = [0, 1] }]";
    let builder = Scenario::from_toml("hill", toml).picture("heights.png", png(heights));
    let light = plane(builder.clone(), "light");
    assert!(
        light[..64].iter().zip(0..).all(|(found, x)| (found - x as f32 / 64.0).abs() < 1e-4),
        "{light:?}"
    );
    let mut world = Simulation::new(&builder.build().unwrap(), &Backend::Cpu).block_on().unwrap();
    let (recording, mut file) = (world.recording().block_on().unwrap(), Vec::new());
    recording.write(&mut file).unwrap();
    let read = gigaplate_engine::Recording::read("hill", Cursor::new(file)).unwrap();
    assert!(Simulation::replay(&read, &Backend::Cpu).block_on().is_ok());
}

#[test]
fn a_count_is_exact_among_the_positions_that_an_event_can_act_on() {
    let plate = Plate::wrapped("70x20").with("[[walls]]; share = 0.4").inoculate(
        "otherwise: rest",
        "",
        "share = 0.3",
    );
    let with =
        |event: &str| plate.clone().with(&format!("[[events]]; at = 0; {event}")).run(0).statistics;
    let before = plate.run(0).statistics;
    let inoculate = "do = 'inoculate'; organism = 'alga'; count = 50; where = { x = [3, 68] }";
    assert_eq!(with(inoculate).founders[1].1, 50);
    assert_eq!(with(&format!("{inoculate}; among = 'space'")).population, before.population + 50);
    assert_eq!(with(&format!("{inoculate}; among = 'cells'")).totals.deaths_command, 50);
    assert_eq!(with("do = 'kill'; count = 50").population, before.population - 50);
    assert_eq!(with("do = 'kill'; count = 5000").population, 0);
    assert_eq!(with("do = 'relabel'; marker = 200; count = 50").markers[1], (200, 50));
    assert_eq!(with("do = 'wall'; count = 50").open_ground, before.open_ground - 50);
    assert_eq!(with("do = 'erase'; count = 50").open_ground, before.open_ground + 50);
    assert_eq!(with("do = 'nutrient'; value = 7; count = 50").stored_nutrient, 350);
    assert_eq!(
        with("do = 'kill'; count = 50; where = { x = [90, 99] }").population,
        before.population
    );
}

#[test]
fn a_key_that_an_event_does_not_use_is_an_error() {
    let plate = Plate::wrapped("4x4").inoculate("otherwise: rest", "", "");
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    for (command, key) in [
        ("do = 'kill', organisms = {}", "organisms"),
        ("do = 'kill', organism = 'alga'", "organism"),
        ("do = 'stir', share = 0.5", "share"),
        ("do = 'paint', map = 'light', value = 0, count = 3", "count"),
        ("do = 'set', key = 'light.rate', value = 1, where = { x = 1 }", "where"),
    ] {
        let message =
            world.command(&format!("{{ {command} }}")).block_on().unwrap_err().to_string();
        assert!(message.contains(key), "{message}");
    }
    assert_eq!(world.statistics().block_on().unwrap().population, 16);
}

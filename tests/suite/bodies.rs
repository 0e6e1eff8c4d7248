//! Bodies and genes: following links, drawing them, and growing a genome alone.

use std::fs;

use gigaplate_engine::experiment::{Image, PictureOptions};
use gigaplate_engine::parity::{Verdict, compare};
use gigaplate_engine::viewing::{Detail, Highlight};
use gigaplate_engine::{Backend, Scenario, ScenarioBuilder, Simulation, View};
use pollster::FutureExt as _;

use crate::plate::LAVAPIPE;
use crate::program::{command, run_ok};
use crate::viewing::pixels;

/// Two worms grow straight on. One crosses the eastern edge, and the other runs into a wall.
const WORMS: &str = r#"
world = { biology = "blank", size = "38x36" }
values = { pace = 1 }
variables.depth = { max = 15 }
variables.length = { max = 15 }
variables.charm = { min = -1, max = 1, step = 0.1, start = -0.3 }
walls = [{ where = { x = 9, y = [0, 20] } }]
founders = [
  { where = { x = 36, y = 30 }, energy = 64, variables = { length = 5 } },
  { where = { x = 6, y = 3 }, organism = "long" },
]
organisms.long = { variables = { length = 9 } }
events = [{ do = "run", rule = "heading = if length == 5 then southeast else east" }]
views.plain = { cells = "0xc08040", ground = "0" }

[[contacts]]
name = "growth"
when = "pace and depth + 1 < length"
toward = "heading"
do = "divide; other.depth += 1"

[body]
parent = "if depth then heading xor 4 else here"
shapes = { disc = "depth == 0", leaf = "depth + 1 == length" }
nursery = { side = 32, ticks = 30, values = { pace = 1 }, start = "heading = south" }

[[genes]]
text = "It is {length} long, with a charm of {charm}."

[[genes]]
copies = 4
when = "let bit = length >> copy & 1\nbit"
text = "Bit {copy:<a>|b|c} is {bit:off|on}."
"#;

fn worms() -> ScenarioBuilder {
    Scenario::from_toml("worms", WORMS)
}

fn grown(scenario: ScenarioBuilder, backend: &Backend) -> Simulation {
    let mut world = Simulation::new(&scenario.build().unwrap(), backend).block_on().unwrap();
    world.step(10).block_on().unwrap();
    world
}

#[test]
fn any_cell_gives_its_whole_body_and_both_backends_draw_it_alike() {
    let drawn = [&Backend::Cpu, &LAVAPIPE].map(|backend| {
        let mut world = grown(worms(), backend);
        let hash = world.hash().block_on().unwrap();
        let body = world.inspect([1, 33]).block_on().unwrap().body.unwrap();
        let cells: Vec<_> = body.cells.iter().map(|cell| (cell.offset, cell.parent)).collect();
        let expected = (0..5).map(|nth| ([nth; 2], (nth as usize).checked_sub(1)));
        assert_eq!((body.root, body.energy, cells), ([36, 30], 64, expected.collect()));
        let genes = ["It is 5 long, with a charm of -0.3.", "Bit <a> is on.", "Bit c is on."];
        assert_eq!(body.genes, genes);
        assert_eq!(world.body([20, 20]).block_on(), Ok(None));
        assert_eq!(world.clicked_position([6, 4]).block_on(), Ok([6, 3]));
        assert!(world.body([38, 0]).block_on().is_err());

        let views = [world.scenario().view(), View::Founder].map(|view| {
            let mut draw = |details| pixels(&mut world, view, &Highlight::Everything, details);
            let squares = draw(&[Detail::Blocks(1)]);
            let layers = draw(&[Detail::Blocks(1), Detail::Poses]);
            assert_eq!(layers[0], squares[0]);
            let pose = |x: usize, y: usize| layers[1][38 * y + x] >> 24;
            // A disc, a stem and a leaf, which all face southeast.
            assert_eq!([pose(36, 30), pose(0, 32), pose(2, 34), pose(3, 34)], [225, 137, 185, 0]);
            layers
        });
        let forms = world.forms(5).block_on().unwrap();
        let sizes: Vec<_> = forms.iter().map(|form| (form.cells, form.portrait.cells)).collect();
        assert_eq!(sizes, [(5, 5), (3, 9)]);
        assert_eq!(world.hash().block_on(), Ok(hash));
        (views, forms)
    });
    assert!(drawn[0] == drawn[1]);
}

#[test]
fn a_nursery_has_its_own_values_and_without_one_a_body_is_drawn_as_it_stands() {
    let portrait = |scenario| grown(scenario, &Backend::Cpu).portrait([6, 3]).block_on();
    let dormant = portrait(worms().set("values.pace", "0")).unwrap().unwrap();
    assert_eq!((dormant.cells, dormant.is_grown_alone), (9, true));
    let text = WORMS.replace("nursery =", "#");
    let standing = portrait(Scenario::from_toml("worms", &text)).unwrap().unwrap();
    assert_eq!((standing.cells, standing.is_grown_alone), (3, false));
}

#[test]
fn links_that_loop_or_cross_a_walled_edge_end() {
    let size = |edges| {
        let ring = worms().set("body.parent", "west").set("walls", "[]").set("founders", "[{}]");
        let mut world = grown(ring.set("world.edges", edges), &Backend::Cpu);
        world.body([5, 5]).block_on().unwrap().map(|body| (body.root[0], body.cells.len()))
    };
    assert_eq!([size("wrapped"), size("walled")], [Some((6, 38)), Some((0, 38))]);
}

#[test]
fn a_close_figure_joins_cells_and_leaves_the_corners_of_their_positions_bare() {
    let mut world = grown(worms(), &Backend::Cpu);
    let mut options = PictureOptions::default();
    (options.zoom, options.region) = (Some(20.0), Some(([0, 32], "2x2".parse().unwrap())));
    let image = Image::draw(&mut world, &options).block_on().unwrap();
    let red = |x: usize, y: usize| image.rgb[3 * (40 * y + x)];
    assert!([red(0, 0), red(10, 10), red(20, 19), red(39, 39)].iter().all(|&red| red > 150));
    assert!(red(19, 0) < 20 && red(20, 39) < 20);
}

#[test]
fn the_report_has_a_gallery_whose_genes_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("worms.toml"), WORMS).unwrap();
    run_ok(&mut command(folder.path(), "run worms.toml --ticks 10 --backend cpu --out first"));
    let again = "run first/final.gplate --ticks 0 --backend cpu --out again";
    run_ok(&mut command(folder.path(), again));
    let report = fs::read_to_string(folder.path().join("again/report.html")).unwrap();
    for text in ["alt='Form 2'", "62.5% of all cells", "<li>Bit &lt;a&gt; is on."] {
        assert!(report.contains(text), "{text}");
    }
}

#[test]
fn mistakes_are_found_before_anything_runs() {
    let cases = [
        ("body.parent", "9", "a direction is from 0"),
        ("body.parent", "east.heading", "only the cell's own"),
        ("body.parent", "random(0, 7)", "cannot depend on chance"),
        ("body.shapes.lief", "true", "\"leaf\""),
        ("body.birth", "grow", "is not a reaction or a contact"),
        ("body.nursery.side", "9000", "256"),
        ("body.nursery.values.speed", "1", "is not a value"),
        ("body.nursery.start", "divide", "needs a partner"),
        ("genes.1.text", "'a {length'", "no partner"),
        ("genes.1.text", "'a {{length}}'", "no partner"),
        ("genes.1.text", "'é {lenght}'", "did you mean \"length\""),
        ("genes.1.text", "'{}'", "expected"),
        ("genes.1.text", "'{x}'", "only the cell's own"),
        ("genes.1.copies", "64", "there may be 64"),
        ("contacts.1.partner", "true", "leaves nothing"),
        ("contacts.1.toward", "depth", "a direction is from 0"),
    ];
    for (key, value, cause) in cases {
        let error = worms().set(key, value).build().unwrap_err().to_string();
        assert!(error.contains(cause), "{key} = {value}: {error}");
    }
}

#[test]
fn contacts_that_aim_move_and_found_species_agree() {
    let text = r#"
        world = { biology = "blank", size = "37x23", edges = "walled", neighbours = 4 }
        variables.load = { max = 0xffffffff, start = "random(0, 0xffffffff)" }
        founders = [{ share = 0.3 }]
        contacts = [
          { name = "change", when = "chance(2%)", toward = "random(0, 8)", do = "speciate" },
          { name = "walk", toward = "random(0, 8)", do = "move" },
        ]
    "#;
    let scenario = Scenario::from_toml("walkers", text).build().unwrap();
    let verdict = compare(&scenario, [&LAVAPIPE, &Backend::Cpu], 30, 7).block_on().unwrap();
    let Verdict::Agree(_, end) = verdict else { panic!("the backends differ") };
    let [(_, changes), (_, steps)] = end.firings(&end.totals)[..] else { panic!("two rules") };
    assert_eq!((end.totals.new_species, end.population), (changes, end.totals.inoculated));
    // Four of nine directions are neighbours, and seven in ten of those are free.
    let tries = 30.0 * end.population as f64 * 4.0 / 9.0 * 0.7;
    assert!(changes > 20 && (0.7..1.0).contains(&(steps as f64 / tries)), "{changes} {steps}");
}

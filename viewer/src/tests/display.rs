//! What the panels show is correct, and a first visit works on any screen.

use egui::{Key, vec2};
use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{BUILT_IN, Size, Stop, View};

use super::*;
use crate::storage::link::Viewpoint;
use crate::world::sizing::{SIZES, fit};

fn from_toml(toml: &str) -> Start {
    Start::scenario(Scenario::from_toml("test", toml))
}

impl TestApp {
    fn has_cells(&mut self, highlight: Highlight) -> bool {
        self.app().state.camera.fit();
        self.window.run_steps(40);
        self.app().state.highlight_and_locate(highlight);
        let start = Instant::now();
        loop {
            self.window.step();
            if self.window.query_by_label("None of its cells is alive.").is_some() {
                return false;
            } else if self.app().state.camera.zoom == 14.0 {
                return true;
            }
            assert!(start.elapsed().as_secs() < 30);
        }
    }
}

#[test]
fn the_species_table_is_current_between_censuses() {
    let mut test = TestApp::new(small("crowded"), "");
    test.click("Species");
    test.go_to(250);
    test.go_to(137);
    test.wait_until("the lineage summary", |app| app.world.lineage_summary.tick == 137);
    let (lineage_summary, summary) =
        (test.app().world.lineage_summary.clone(), test.app().world.summary.as_ref().unwrap());
    assert_eq!(lineage_summary.population, summary.statistics.population);
    assert_eq!(
        lineage_summary.leaders[0].1,
        summary.statistics.leader.as_ref().unwrap().population
    );
    assert_eq!(
        lineage_summary.clades.iter().map(|clade| clade.population).sum::<u64>(),
        lineage_summary.population
    );
    test.command("do = 'kill'");
    test.wait_for_text("Of 0 cells at tick 137");
    assert!(test.app().world.lineage_summary.leaders.is_empty());
}

#[test]
fn an_organism_can_be_located_once_sown_and_a_species_not_before_its_birth() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(630);
    let leaders = test.app().world.lineage_summary.leaders.clone();
    let mutant = leaders.iter().map(|(species, _)| species.id).max().unwrap();
    test.command(
        "do = 'inoculate'\norganism = 'new'\ncount = 9\norganisms.new.genome = 'otherwise: rest'",
    );
    assert!(
        test.has_cells(Highlight::Clade("new".into()))
            && test.has_cells(Highlight::Species(mutant))
    );
    test.go_to(mutant.born() - 1);
    assert!(!test.has_cells(Highlight::Species(mutant)));
    test.wait_for_text("which arises at tick");

    let scenario = Scenario::built_in("genesis").unwrap().size("32x32".parse().unwrap());
    let mut world = simulation(&scenario);
    world
        .command("{ do = 'inoculate', organism = 'hunter', where = { x = 3, y = 4 } }")
        .block_on()
        .unwrap();
    assert_eq!(world.locate(&Highlight::Clade("hunter".into())).block_on().unwrap(), Some([3, 4]));
}

#[test]
fn the_inspector_says_why_each_earlier_rule_is_passed_over() {
    let genome = "when energy above 900: rest; when not space nearby: rest; when possible: attack; \
        when possible: share; when possible: feed; when possible: divide; when possible: move; otherwise: rest";
    let mut test = TestApp::new(
        from_toml(&format!(
            "world.size = '9x9'\ndivision.energy = 200\norganisms.a.genome = '{genome}'\n\
            founders = [{{ organism = 'a', energy = 50, where = {{ x = 4, y = 4 }} }}]"
        )),
        "",
    );
    test.app().state.send(Request::Inspect([4, 4]));
    test.click("Cell");
    test.wait_for_text("it holds, but division takes 200 energy");
    let found = test.app().world.inspection.clone().unwrap();
    let expected = [
        "\"energy above 900\" does not hold",
        "\"not space nearby\" does not hold",
        "it holds, but there is no prey nearby",
        "it holds, but there is no kin nearby",
        "it holds, but there is no nutrient here",
        "it holds, but division takes 200 energy",
    ];
    assert_eq!((found.rule, found.passed_over), (Some(6), expected.map(String::from).to_vec()));
}

#[test]
fn the_legend_has_the_colours_on_the_map_and_marks_what_is_painted() {
    let mut test = TestApp::new(small("genesis"), "");
    for text in ["wall", "bare ground", "ground and prey"] {
        test.wait_for_text(text);
    }
    let (_, mut world) = test.replayed();
    let layer = gigaplate_engine::viewing::Layer::new(
        0..96,
        0..64,
        gigaplate_engine::viewing::Detail::Cells,
    );
    let drawing = world.draw(View::Life, &Highlight::Everything, &[layer]).block_on().unwrap();
    let pixels = drawing.pixels.read().block_on().unwrap();
    let [red, green, blue, _] =
        pixels.into_iter().find(|pixel| pixel >> 24 > 0).unwrap().to_le_bytes();
    let shown = test.app().world.legend.kinds[0].0.map(f32::from);
    let [cell, shown] = [[red, green, blue].map(f32::from), shown].map(|[r, g, b]| vec2(r, b) / g);
    assert!((cell - shown).length() < 0.15, "{cell:?} beside {shown:?}");

    test.go_to(20);
    test.assert_not_shown("painted");
    test.click("Antibiotic");
    let place = test.screen_point([48, 32]);
    test.stroke(&[place]);
    test.wait_for_text("painted antibiotic");
    test.go_to(10);
    test.assert_not_shown("painted");
}

#[test]
fn charts_name_their_axes_and_give_values_under_the_pointer() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(400);
    test.wait_until("the lineage summary", |app| app.world.lineage_summary.tick == 400);
    let title = test.window.get_by_label("Population").rect();
    test.window.hover_at(title.left_bottom() + vec2(190.0, 70.0));
    let cells = test.app().world.lineage_summary.samples[2].population as f64;
    test.wait_for_text(&format!("tick 200\ncells {}k", (cells / 10.0).round() / 100.0));
    test.click("Traits");
    test.wait_for_text("Every cell has 1×.");
}

#[test]
fn a_bad_value_is_refused_and_a_warning_clears_with_its_cause() {
    let mut test = TestApp::new(small("crowded"), "");
    test.click("Rules");
    for (typed, cause) in [("NaN", "takes a number"), ("inf", "takes a number"), ("300", "255")] {
        test.type_into("light.rate value", typed);
        test.window.key_press(Key::Enter);
        test.wait_until("a warning", |app| app.state.notices.has_warning());
        test.wait_for_text(cause);
        test.command("do = 'stir'");
        assert!(!test.app().state.notices.has_warning());
    }
    assert_eq!(test.replayed().0.commands(), 3);

    test.click("Lab");
    test.click("Inoculate");
    test.type_into("Genome", "when");
    let place = test.screen_point([48, 32]);
    test.stroke(&[place]);
    test.wait_for_text("The lab's organism");
    test.type_into("Genome", "otherwise: rest");
    test.assert_not_shown("The lab's organism");
}

#[test]
fn the_search_finds_the_words_of_a_description_in_any_case_and_order() {
    let mut test = TestApp::new(small("crowded"), "");
    test.click("Rules");
    for parameter in
        gigaplate_engine::PARAMETERS.iter().filter(|parameter| parameter.meaning.contains("MIC"))
    {
        let text: Vec<_> = parameter.meaning.split(' ').rev().collect();
        test.type_into("Search", &text.join("  "));
        test.wait_for_text(&format!("{} value", parameter.key));
        test.assert_not_shown("light.rate");
    }
    test.assert_not_shown("attack.bite");
}

#[test]
fn play_during_the_replay_of_a_link_still_ends_at_its_tick() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(1500);
    let viewpoint = Viewpoint { view: Some(View::Life), camera: None };
    let link = link_to(&test.export("Export the recording").bytes, viewpoint).unwrap();
    test.app().state.open_link(&format!("#{link}"));
    while test.app().world.status.target.is_none() {
        test.window.step();
    }
    (test.app().state.speed, test.app().state.running) = (1.0, true);
    test.wait_for_tick(1500);
    assert!(!test.app().state.running);
}

#[test]
fn every_built_in_scenario_lives_at_the_smallest_size_that_it_is_given() {
    for built_in in BUILT_IN {
        let builder = Scenario::built_in(built_in.name).unwrap();
        let size = fit(&builder.build().unwrap(), SIZES[0].parse().unwrap()).unwrap();
        let mut world = simulation(&builder.size(size));
        // Plants cover the ground only once they have evolved bodies.
        world.step(if built_in.name == "forest" { 2400 } else { 1200 }).block_on().unwrap();
        let statistics = world.statistics().block_on().unwrap();
        let is_alive = match world.scenario().organisms().next() {
            Some(_) => statistics.population as f64 / size.area() as f64 > 0.1,
            None => statistics.declared[0].1.number() > Some(0.0),
        };
        let has_reached_its_goal =
            world.stopped() == Some(&Stop::Condition("the rim is reached".into()));
        assert!(
            is_alive && (world.stopped().is_none() || has_reached_its_goal),
            "{}",
            built_in.name
        );
    }
}

#[test]
fn a_world_that_ends_says_so_and_offers_more() {
    let mut test = TestApp::new(small("sectors"), "");
    test.click("Play");
    test.wait_for_text("the rim is reached.");
    test.wait_for_text("Play");
    let end = test.app().world.status.tick;
    test.click("Run on");
    test.wait_until("more ticks", |app| app.world.status.tick > end + 200);
    test.command("do = 'kill'");
    test.wait_for_text("every cell had died");
    test.click("Try another seed");
    test.wait_for_text("sectors · 96x64 · seed 2");
    test.wait_until("ticks", |app| app.world.status.tick > 0);
}

#[test]
fn a_scenario_file_keeps_its_size_unless_that_is_far_too_slow() {
    let fast_size = "256x128".parse().unwrap();
    for (own, given) in [("8192x4096", "256x128"), ("600x600", "600x600"), ("4000x4000", "181x181")]
    {
        let scenario =
            Scenario::from_toml("mine", &format!("world.size = '{own}'")).build().unwrap();
        assert_eq!(fit(&scenario, fast_size).unwrap(), given.parse::<Size>().unwrap());
    }
    let mut test = TestApp::new(small("genesis"), "");
    test.drop_file("mine.toml", b"[[founders]]\norganism = 'alga'");
    test.wait_for_text("Start again at 8192x4096");
}

#[test]
fn on_a_phone_help_fits_and_enter_starts_a_world_with_cells_in_view() {
    let mut test = TestApp::new(small("genesis"), "");
    test.window.set_size(vec2(390.0, 720.0));
    test.window.key_press(Key::F1);
    test.window.run_steps(8);
    for text in ["Each cell follows", "with the right button", "Scroll, pinch", "Close"] {
        let place = test.window.get_by_label_contains(text).rect();
        assert!(place.left() >= 0.0 && place.right() <= 390.0 && place.bottom() <= 720.0, "{text}");
    }
    test.click("Close");
    test.window.key_press(Key::N);
    test.window.run_steps(4);
    test.click("megaplate");
    test.type_into("Size", "256x128");
    test.app().state.side_panel = Some(false);
    test.window.key_press(Key::Enter);
    test.wait_for_text("megaplate · 256x128");
    test.wait_until("an end of the plate", |app| {
        let seen = app.state.camera.in_view();
        seen.width() < 128.0 && (seen.left() < 1.0 || seen.right() > 255.0)
    });
}

#[test]
fn at_a_frame_a_second_a_tap_is_one_click_and_a_double_click_is_two() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(300);
    let frame = |test: &mut TestApp, events: &[Event]| {
        let time = test.window.ctx.input(|input| input.time) + 1.0;
        test.window.input_mut().time = Some(time);
        test.window.input_mut().events.extend_from_slice(events);
        test.window.step();
        test.window.input_mut().time = None;
    };
    let (fitted, click) =
        (test.app().state.camera.zoom, stroke_events(&[test.screen_point([48, 32])]));
    // A browser reports a finger as a pointer and as a touch.
    frame(&mut test, &[0, 1, 1, 2, 2].map(|index| click[index].clone()));
    (0..20).for_each(|_| frame(&mut test, &[]));
    test.wait_until("the cell", |app| app.world.inspection.is_some());
    assert_eq!(test.app().state.camera.zoom, fitted);

    test.click("Tree");
    let lineage_summary = test.app().world.lineage_summary.clone();
    let largest = lineage_summary.clades.iter().max_by_key(|clade| clade.population).unwrap();
    let click = stroke_events(&[test.window.get_by_label(&largest.name).rect().center()]);
    (0..2).for_each(|_| frame(&mut test, &click));
    test.wait_until("the flight", |app| app.state.camera.zoom == 14.0);
}

#[test]
fn a_fast_stroke_turns_its_corners_and_reaches_its_end() {
    let mut test = TestApp::new(small("genesis"), "");
    test.click("Got it");
    test.click("Wall");
    for (radius, corners) in
        [(0, [[2, 20], [93, 20], [93, 30]]), (8, [[40, 45], [50, 45], [63, 45]])]
    {
        test.app().state.brush.radius = radius;
        let points = corners.map(|at| test.screen_point(at));
        test.window.input_mut().events.extend(stroke_events(&points));
        test.window.run_steps(2);
    }
    let (_, mut world) = test.replayed();
    let mut is_wall = |x, y| world.inspect([x, y]).block_on().unwrap().site.wall;
    assert!((2..=93).all(|x| is_wall(x, 20)) && (20..=30).all(|y| is_wall(93, y)));
    assert!(is_wall(71, 45) && !is_wall(72, 45) && !is_wall(50, 25));
}

//! What the panels say is so, and what a newcomer meets.

use egui::{Key, vec2};
use gigaplate_engine::{BUILT_IN, Highlight, Size, Stop, View};

use super::*;
use crate::share::{self, Outlook};
use crate::world::{SIZES, fit};

fn from_toml(toml: &str) -> Start {
    Start::scenario(Scenario::from_toml("test", toml))
}

impl Rig {
    fn is_lit(&mut self, highlight: Highlight) -> bool {
        self.app().desk.camera.fit();
        self.window.run_steps(40);
        self.app().desk.visit(highlight);
        let start = Instant::now();
        loop {
            self.window.step();
            if self.window.query_by_label("None of its cells is alive.").is_some() {
                return false;
            } else if self.app().desk.camera.zoom == 14.0 {
                return true;
            }
            assert!(start.elapsed().as_secs() < 30);
        }
    }
}

#[test]
fn species_are_those_of_the_moment_between_censuses_too() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.click("Species");
    rig.go_to(250);
    rig.go_to(137);
    rig.until("the outline", |app| app.known.outline.tick == 137);
    let (outline, count) =
        (rig.app().known.outline.clone(), rig.app().known.count.as_ref().unwrap());
    assert_eq!(outline.population, count.statistics.population);
    assert_eq!(outline.leaders[0].1, count.statistics.leader.as_ref().unwrap().population);
    assert_eq!(
        outline.clades.iter().map(|clade| clade.population).sum::<u64>(),
        outline.population
    );
    rig.command("do = 'kill'");
    rig.read("Of 0 cells at tick 137");
    assert!(rig.app().known.outline.leaders.is_empty());
}

#[test]
fn an_organism_is_lit_as_soon_as_it_is_sown_and_a_species_not_before_its_birth() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(630);
    let leaders = rig.app().known.outline.leaders.clone();
    let mutant = leaders.iter().map(|(species, _)| species.id).max().unwrap();
    rig.command(
        "do = 'inoculate'\norganism = 'new'\ncount = 9\norganisms.new.genome = 'otherwise: rest'",
    );
    assert!(rig.is_lit(Highlight::Clade("new".into())) && rig.is_lit(Highlight::Species(mutant)));
    rig.go_to(mutant.born() - 1);
    assert!(!rig.is_lit(Highlight::Species(mutant)));
    rig.read("which arises at tick");

    let scenario = Scenario::built_in("genesis").unwrap().size("32x32".parse().unwrap());
    let mut world = Simulation::new(&scenario.build().unwrap(), &Backend::Cpu).block_on().unwrap();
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
    let mut rig = Rig::new(
        from_toml(&format!(
            "world.size = '9x9'\ndivision.energy = 200\norganisms.a.genome = '{genome}'\n\
            founders = [{{ organism = 'a', energy = 50, where = {{ x = 4, y = 4 }} }}]"
        )),
        "",
    );
    rig.app().desk.order(Order::Inspect([4, 4]));
    rig.click("Cell");
    rig.read("it holds, but division takes 200 energy");
    let found = rig.app().known.inspection.clone().unwrap();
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
    let mut rig = Rig::new(small("genesis"), "");
    for words in ["wall", "bare ground", "ground and prey"] {
        rig.read(words);
    }
    let (_, mut world) = rig.replayed();
    let layer = gigaplate_engine::Layer::new(0..96, 0..64, gigaplate_engine::Detail::Vigour);
    let drawing = world.draw(View::Life, &Highlight::Everything, &[layer]).block_on().unwrap();
    let pixels = drawing.pixels.read().block_on().unwrap();
    let [red, green, blue, _] =
        pixels.into_iter().find(|pixel| pixel >> 24 > 0).unwrap().to_le_bytes();
    let shown = rig.app().known.legend.kinds[0].0.map(f32::from);
    let [cell, shown] = [[red, green, blue].map(f32::from), shown].map(|[r, g, b]| vec2(r, b) / g);
    assert!((cell - shown).length() < 0.15, "{cell:?} beside {shown:?}");

    rig.go_to(20);
    rig.lacks("painted");
    rig.click("Antibiotic");
    let place = rig.place([48, 32]);
    rig.stroke(&[place]);
    rig.read("painted antibiotic");
    rig.go_to(10);
    rig.lacks("painted");
}

#[test]
fn charts_name_their_axes_and_give_values_under_the_pointer() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(400);
    rig.until("the outline", |app| app.known.outline.tick == 400);
    let title = rig.window.get_by_label("Population").rect();
    rig.window.hover_at(title.left_bottom() + vec2(190.0, 70.0));
    let cells = rig.app().known.outline.samples[2].population as f64;
    rig.read(&format!("tick 200\ncells {}k", (cells / 10.0).round() / 100.0));
    rig.click("Traits");
    rig.read("Every cell has 1×.");
}

#[test]
fn a_value_that_is_no_number_is_refused_and_warnings_go_with_their_causes() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.click("Rules");
    for (typed, cause) in [("NaN", "takes a number"), ("inf", "takes a number"), ("300", "255")] {
        rig.write("light.rate value", typed);
        rig.window.key_press(Key::Enter);
        rig.until("a warning", |app| app.desk.notices.has_warning());
        rig.read(cause);
        rig.command("do = 'stir'");
        assert!(!rig.app().desk.notices.has_warning());
    }
    assert_eq!(rig.replayed().0.commands(), 3);

    rig.click("Lab");
    rig.click("Inoculate");
    rig.write("Genome", "when");
    let place = rig.place([48, 32]);
    rig.stroke(&[place]);
    rig.read("The lab's organism");
    rig.write("Genome", "otherwise: rest");
    rig.lacks("The lab's organism");
}

#[test]
fn the_search_finds_the_words_of_a_description_in_any_case_and_order() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.click("Rules");
    for known in gigaplate_engine::PARAMETERS.iter().filter(|known| known.meaning.contains("MIC")) {
        let words: Vec<_> = known.meaning.split(' ').rev().collect();
        rig.write("Search", &words.join("  "));
        rig.read(&format!("{} value", known.key));
        rig.lacks("light.rate");
    }
    rig.lacks("attack.bite");
}

#[test]
fn play_during_the_replay_of_a_link_still_ends_at_its_tick() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(1500);
    let outlook = Outlook { view: View::Life, camera: None };
    let link = share::of_world(&rig.export("Export the recording").bytes, outlook).unwrap();
    rig.app().desk.follow(&format!("#{link}"));
    while rig.app().known.status.target.is_none() {
        rig.window.step();
    }
    (rig.app().desk.speed, rig.app().desk.running) = (1.0, true);
    rig.arrive(1500);
    assert!(!rig.app().desk.running);
}

#[test]
fn every_built_in_scenario_lives_at_the_smallest_size_that_it_is_given() {
    for known in BUILT_IN {
        let builder = Scenario::built_in(known.name).unwrap();
        let size = fit(&builder.build().unwrap(), SIZES[0].parse().unwrap()).unwrap();
        let mut world = Simulation::new(&builder.size(size).build().unwrap(), &Backend::Cpu)
            .block_on()
            .unwrap();
        world.step(1200).block_on().unwrap();
        let alive = world.statistics().block_on().unwrap().population as f64 / size.area() as f64;
        let has_reached_its_goal =
            world.stopped() == Some(&Stop::Condition("the rim is reached".into()));
        assert!(
            alive > 0.1 && (world.stopped().is_none() || has_reached_its_goal),
            "{}",
            known.name
        );
    }
}

#[test]
fn a_world_that_ends_says_so_and_offers_more() {
    let mut rig = Rig::new(small("sectors"), "");
    rig.click("Play");
    rig.read("the rim is reached.");
    rig.read("Play");
    let end = rig.app().known.status.tick;
    rig.click("Run on");
    rig.until("more ticks", |app| app.known.status.tick > end + 200);
    rig.command("do = 'kill'");
    rig.read("every cell had died");
    rig.click("Try another seed");
    rig.read("sectors · 96x64 · seed 2");
    rig.until("ticks", |app| app.known.status.tick > 0);
}

#[test]
fn a_scenario_file_keeps_its_size_unless_that_is_far_too_slow() {
    let lively = "256x128".parse().unwrap();
    for (own, given) in [("8192x4096", "256x128"), ("600x600", "600x600"), ("4000x4000", "181x181")]
    {
        let scenario =
            Scenario::from_toml("mine", &format!("world.size = '{own}'")).build().unwrap();
        assert_eq!(fit(&scenario, lively).unwrap(), given.parse::<Size>().unwrap());
    }
    let mut rig = Rig::new(small("genesis"), "");
    rig.drop_file("mine.toml", b"[[founders]]\norganism = 'alga'");
    rig.read("Start again at 8192x4096");
}

#[test]
fn on_a_phone_help_fits_and_enter_starts_a_world_with_cells_in_view() {
    let mut rig = Rig::new(small("genesis"), "");
    rig.window.set_size(vec2(390.0, 720.0));
    rig.window.key_press(Key::F1);
    rig.window.run_steps(8);
    for words in ["Each cell follows", "with the right button", "Scroll, pinch", "Close"] {
        let place = rig.window.get_by_label_contains(words).rect();
        assert!(
            place.left() >= 0.0 && place.right() <= 390.0 && place.bottom() <= 720.0,
            "{words}"
        );
    }
    rig.click("Close");
    rig.window.key_press(Key::N);
    rig.window.run_steps(4);
    rig.click("megaplate");
    rig.write("Size", "256x128");
    rig.app().desk.side_panel = Some(false);
    rig.window.key_press(Key::Enter);
    rig.read("megaplate · 256x128");
    rig.until("an end of the plate", |app| {
        let seen = app.desk.camera.in_view();
        seen.width() < 128.0 && (seen.left() < 1.0 || seen.right() > 255.0)
    });
}

#[test]
fn at_a_frame_a_second_a_tap_is_one_click_and_a_double_click_is_two() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(300);
    let frame = |rig: &mut Rig, events: &[Event]| {
        let time = rig.window.ctx.input(|input| input.time) + 1.0;
        rig.window.input_mut().time = Some(time);
        rig.window.input_mut().events.extend_from_slice(events);
        rig.window.step();
        rig.window.input_mut().time = None;
    };
    let (fitted, click) = (rig.app().desk.camera.zoom, stroke_events(&[rig.place([48, 32])]));
    // A browser reports a finger as a pointer and as a touch.
    frame(&mut rig, &[0, 1, 1, 2, 2].map(|nth| click[nth].clone()));
    (0..20).for_each(|_| frame(&mut rig, &[]));
    rig.until("the cell", |app| app.known.inspection.is_some());
    assert_eq!(rig.app().desk.camera.zoom, fitted);

    rig.click("Tree");
    let outline = rig.app().known.outline.clone();
    let largest = outline.clades.iter().max_by_key(|clade| clade.population).unwrap();
    let click = stroke_events(&[rig.window.get_by_label(&largest.name).rect().center()]);
    (0..2).for_each(|_| frame(&mut rig, &click));
    rig.until("the flight", |app| app.desk.camera.zoom == 14.0);
}

#[test]
fn a_fast_stroke_turns_its_corners_and_reaches_its_end() {
    let mut rig = Rig::new(small("genesis"), "");
    rig.click("Got it");
    rig.click("Wall");
    for (radius, corners) in
        [(0, [[2, 20], [93, 20], [93, 30]]), (8, [[40, 45], [50, 45], [63, 45]])]
    {
        rig.app().desk.brush.radius = radius;
        let points = corners.map(|at| rig.place(at));
        rig.window.input_mut().events.extend(stroke_events(&points));
        rig.window.run_steps(2);
    }
    let (_, mut world) = rig.replayed();
    let mut is_wall = |x, y| world.inspect([x, y]).block_on().unwrap().site.wall;
    assert!((2..=93).all(|x| is_wall(x, 20)) && (20..=30).all(|y| is_wall(93, y)));
    assert!(is_wall(71, 45) && !is_wall(72, 45) && !is_wall(50, 25));
}

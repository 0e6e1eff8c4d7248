use egui::{Event, Key, Pos2, TouchPhase, vec2};
use egui_kittest::kittest::Queryable as _;
use gigaplate_engine::{Highlight, Organism, PARAMETERS, Scenario, View};
use pollster::FutureExt as _;

use super::{Rig, small, stroke_events};
use crate::ui::Tab;
use crate::world::{Order, Start};

#[test]
fn it_steps_plays_and_pauses_and_then_asks_for_no_frame() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.click("Step");
    rig.arrive(1);
    rig.click("Play");
    rig.until("ticks", |app| app.known.status.tick > 300);
    rig.read("ticks/s");
    rig.click("Pause");
    rig.window.remove_cursor();
    // The answer to this comes after all that was under way.
    rig.export("Export the recording");
    let tick = rig.app().known.status.tick;
    rig.arrive(tick);
    std::thread::sleep(std::time::Duration::from_millis(300));
    rig.window.run_steps(40);
    let shots = rig.app().taken;
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(!rig.window.ctx.has_requested_repaint());
    rig.window.run_steps(2);
    assert_eq!((rig.app().taken, rig.app().known.status.tick), (shots, tick));
}

#[test]
fn a_speed_limits_the_ticks() {
    let mut rig = Rig::new(small("crowded"), "");
    (rig.app().desk.speed, rig.app().desk.running) = (20.0, true);
    let start = std::time::Instant::now();
    rig.until("ticks", |app| app.known.status.tick >= 10);
    assert!(rig.app().known.status.tick as f64 <= 2.0 + 20.0 * start.elapsed().as_secs_f64());
}

#[test]
fn scrolling_and_pinching_zoom_at_the_pointer_and_dragging_moves() {
    let mut rig = Rig::new(small("crowded"), "");
    let (fitted, held) = (rig.app().desk.camera.zoom, rig.place([30, 30]));
    rig.window.hover_at(held);
    rig.window.event(Event::Zoom(2.0));
    rig.window.run_steps(2);
    assert_eq!(rig.app().desk.camera.zoom, 2.0 * fitted);
    assert!(rig.place([30, 30]).distance(held) < 0.01);
    rig.stroke(&[held, held + vec2(20.0, 0.0), held + vec2(50.0, 30.0)]);
    assert!(rig.place([30, 30]).distance(held + vec2(50.0, 30.0)) < 0.01);

    let touch = |id, phase, x| Event::Touch {
        device_id: egui::TouchDeviceId(0),
        id: egui::TouchId(id),
        phase,
        pos: Pos2::new(x, 400.0),
        force: None,
    };
    for (phase, apart) in [
        (TouchPhase::Start, 50.0),
        (TouchPhase::Move, 50.0),
        (TouchPhase::Move, 75.0),
        (TouchPhase::End, 75.0),
    ] {
        rig.window
            .input_mut()
            .events
            .extend([touch(1, phase, 400.0 - apart), touch(2, phase, 400.0 + apart)]);
        rig.window.step();
    }
    assert!((rig.app().desk.camera.zoom / fitted - 3.0).abs() < 0.01);
    rig.window.get_by_label("Minimap");
    rig.window.key_press(Key::F);
    rig.until("the fit", |app| app.desk.camera.zoom == fitted);
    assert!(rig.window.query_by_label("Minimap").is_none());
}

#[test]
fn every_view_has_its_legend() {
    let mut rig = Rig::new(small("crowded"), "");
    for view in View::all().skip(1) {
        let shots = rig.app().taken;
        rig.window.key_press(Key::V);
        rig.until("the view", |app| app.taken > shots);
        rig.read(view.meaning());
        let legend = &rig.app().known.legend;
        let is_explained = legend.marks.len() == 5 || !legend.kinds.is_empty();
        assert_eq!(is_explained, ![View::Clade, View::Species].contains(&view), "{view:?}");
    }
}

#[test]
fn a_clicked_cell_shows_its_rule_and_goes_to_another_world_through_the_library() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(150);
    let (_, mut twin) = rig.replayed();
    let at =
        (20..60).map(|x| [x, 30]).find(|&at| twin.inspect(at).block_on().unwrap().rule.is_some());
    let found = twin.inspect(at.unwrap()).block_on().unwrap();
    let place = rig.place(found.at);
    rig.stroke(&[place]);
    rig.until("the cell", |app| app.known.inspection.as_ref() == Some(&found));
    let genome = found.site.cell.unwrap().genome;
    let text = genome.to_string();
    let rule = text.lines().filter(|line| line.contains(':')).nth(found.rule.unwrap()).unwrap();
    rig.window.get_by_label(&format!("> {rule}"));
    rig.click("Highlight species");
    assert_eq!(rig.app().desk.highlight, Highlight::Species(found.ancestry[0].id));

    rig.click("Keep");
    let library = rig.library();
    let kept = Organism::read("library", &library).unwrap().unwrap().remove(0);
    assert_eq!(kept.genome, genome);
    let mut other = Rig::new(small("genesis"), &library);
    other.click("Lab");
    other.click(&kept.name);
    other.click("Sow with the brush");
    let place = other.place([48, 32]);
    other.stroke(&[place]);
    let (_, mut sown) = other.replayed();
    let sites = sown.sites(40..56, 24..40).block_on().unwrap();
    assert!(
        sites.iter().flat_map(|site| &site.cell).filter(|cell| cell.genome == genome).count() > 40
    );
}

#[test]
fn the_editor_names_a_mistake_and_exports_what_is_mended() {
    let mut rig = Rig::new(small("genesis"), "");
    rig.click("Lab");
    rig.write("Genome", "when energy above 99: divide\nwhen prey nearbee: attack");
    rig.read("line 2");
    rig.click("Export…");
    assert!(rig.files.0.borrow().saved.is_empty());
    rig.write("Genome", "when prey nearby: attack");
    rig.write("Name", "It's \"mine\" ../x");
    rig.click("Export…");
    let file = rig.files.0.borrow_mut().saved.remove(0);
    assert_eq!(file.name, "it-s--mine-----x.toml");
    rig.drop_file("mine.toml", &file.bytes);
    rig.read("it's \"mine\" ../x is in the library");

    // The world has an alga of its own, which is not this one.
    for name in ["it's \"mine\" ../x", "alga"] {
        rig.window.get_all_by_role_and_label(egui::Role::Button, name).next().unwrap().click();
        rig.window.run_steps(3);
        rig.click("Sow with the brush");
        let place = rig.place([48, 32]);
        rig.stroke(&[place]);
    }
    let names: Vec<_> =
        rig.replayed().0.scenario().organisms().map(|organism| organism.name).collect();
    assert_eq!(names, ["alga", "it's \"mine\" ../x", "alga-2"]);
}

#[test]
fn a_damaged_library_is_reported_and_never_overwritten() {
    let mut rig = Rig::new(small("genesis"), "[organisms.a]\ngenome = 'when'");
    rig.read("library.toml");
    rig.click("Lab");
    rig.click("Keep in the library");
    rig.read("until its file is mended");
    assert_eq!(rig.library(), "[organisms.a]\ngenome = 'when'");
}

#[test]
fn every_tool_a_parameter_and_a_rewind_make_a_recording_that_replays() {
    let mut rig = Rig::new(small("genesis"), "");
    rig.click("Got it");
    rig.go_to(200);
    rig.app().desk.brush.radius = 3;
    let tools = ["Inoculate", "Kill", "Wall", "Nutrient", "Antibiotic", "Light", "Temperature"];
    for (x, tool) in (6..).step_by(12).zip(tools) {
        rig.click(tool);
        let points = [[x, 20], [x, 24], [x, 40]].map(|at| rig.place(at));
        rig.stroke(&points);
    }
    rig.click("Erase");
    let place = rig.place([30, 38]);
    rig.stroke(&[place]);
    rig.click("Rules");
    rig.write("Search", "light.rate");
    rig.window.get_by_role_and_label(egui::Role::Slider, "light.rate").click();
    rig.window.run_steps(3);

    let (painted, mut world) = rig.replayed();
    let mut at = |x, y| world.inspect([x, y]).block_on().unwrap();
    assert!((20..40).any(|y| at(6, y).site.cell.is_some_and(|cell| cell.diet == 100)));
    assert!((20..40).all(|y| at(18, y).site.cell.is_none()));
    assert!((20..34).all(|y| at(30, y).site.wall) && !at(30, 38).site.wall);
    assert_eq!((at(42, 30).site.nutrient, at(54, 30).antibiotic), (2000, 4.0));
    assert_eq!((at(66, 30).light, at(78, 30).temperature), (0.0, 40.0));
    assert!(world.parameter(&PARAMETERS[0]) > 100.0);

    // Going back and on again repeats it all, and a command there gives it another future.
    rig.go_to(400);
    let (future, _) = rig.replayed();
    rig.app().desk.order(Order::Seek(100));
    rig.arrive(100);
    assert_eq!(rig.app().known.status.horizon, 400);
    rig.go_to(400);
    assert_eq!(rig.replayed().0, future);
    let middle = rig.window.get_by_label("Timeline").rect().center();
    rig.stroke(&[middle + vec2(160.0, 0.0)]);
    rig.until("the past", |app| {
        (245..256).contains(&app.known.status.tick) && app.known.status.target.is_none()
    });
    rig.stroke(&[place]);
    rig.until("a branch", |app| app.known.status.horizon < 400);
    rig.go_to(400);
    let (branch, _) = rig.replayed();
    assert_eq!((branch.tick(), branch.commands()), (400, painted.commands() + 1));
}

#[test]
fn a_stroke_is_whole_however_few_frames_it_spans() {
    let mut rig = Rig::new(small("genesis"), "");
    rig.click("Got it");
    rig.click("Wall");
    rig.app().desk.brush.radius = 2;
    let strokes = [(20, 5), (40, 2), (60, 3)];
    for (x, events_a_frame) in strokes {
        let points = [[x, 20], [x, 30], [x, 40]].map(|at| rig.place(at));
        for events in stroke_events(&points).chunks(events_a_frame) {
            rig.window.input_mut().events.extend_from_slice(events);
            rig.window.step();
        }
    }
    let (_, mut world) = rig.replayed();
    let mut is_wall = |x, y| world.inspect([x, y]).block_on().unwrap().site.wall;
    for (x, _) in strokes {
        assert!((20..=40).all(|y| is_wall(x, y)) && !is_wall(x + 10, 30), "at {x}");
    }
}

#[test]
fn a_saved_world_opens_by_a_drop_and_can_be_rewound_past_its_start() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(130);
    let (file, before) = (rig.export("Save…"), rig.replayed().0);
    assert_eq!(file.name, "crowded-130.gplate");
    rig.go_to(260);
    rig.drop_file("no extension", &file.bytes);
    rig.arrive(130);
    rig.go_to(20);
    rig.go_to(130);
    assert_eq!(rig.replayed().0, before);
}

#[test]
fn a_wrong_file_is_a_message_and_the_world_stays() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(40);
    let (snapshot, before) = (rig.export("Save…").bytes, rig.replayed().0);
    let wrong: [(&[u8], &str); 6] = [
        (b"\x89PNG\r\n\x1a\n........", "this is a PNG image"),
        (b"\xe9\x00\x01", "not UTF-8 text"),
        (b"", "this is empty"),
        (b"[wrld]\nsize = 3", "did you mean \"world\""),
        (&snapshot[..snapshot.len() / 2], "wrong.gplate: "),
        (br#"{"timeline":1,"tick""#, "the file is damaged"),
    ];
    for (bytes, cause) in wrong {
        rig.drop_file("wrong.gplate", bytes);
        rig.read(cause);
        rig.click("Dismiss");
        assert_eq!(rig.replayed().0, before, "{cause}");
    }
}

#[test]
fn the_picker_checks_its_fields_and_starts_a_world() {
    let mut rig = Rig::new(small("genesis"), "");
    rig.window.key_press_modifiers(egui::Modifiers::COMMAND, Key::N);
    rig.window.run_steps(4);
    rig.click("megaplate");
    rig.write("Size", "80 by 40");
    rig.read("is not a size");
    rig.write("Size", " 80X40");
    rig.write("Seed", "7");
    rig.click("Start");
    rig.read("megaplate · 80x40 · seed 7");
    assert_eq!(rig.app().desk.view, View::Resistance);
}

#[test]
fn a_size_that_was_chosen_says_so_and_offers_the_full_one() {
    let mut rig = Rig::new(Start::fitted(Scenario::built_in("genesis").unwrap()), "");
    let size = rig.app().known.about.as_ref().unwrap().scenario.size();
    assert!(size.width() < 8192);
    rig.read(&format!("This world is {size}"));
    rig.window.get_by_label("Start again at 8192x4096");
    rig.click("Keep this");
    assert!(rig.window.query_by_label_contains("This world is").is_none());
}

#[test]
fn charts_the_tree_and_the_table_show_the_world_and_lead_to_its_cells() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(600);
    rig.until("the outline", |app| app.known.outline.samples.len() == 7);
    let (outline, (_, mut twin)) = (rig.app().known.outline.clone(), rig.replayed());
    for words in ["Population", "Energy by source", "Deaths by cause", "effective clades"] {
        rig.read(words);
    }
    rig.click("Traits");
    let histograms = twin.trait_histograms().block_on().unwrap();
    rig.until("histograms", |app| app.known.histograms == histograms);
    rig.read("Optimum");

    rig.click("Tree");
    let largest = outline.clades.iter().max_by_key(|clade| clade.population).unwrap();
    rig.click(&largest.name);
    assert_eq!(rig.app().desk.highlight, Highlight::Clade(largest.name.clone()));
    rig.click("Show all");
    rig.click("Muller plot");
    assert!(matches!(rig.app().desk.highlight, Highlight::Clade(_)));

    rig.click("Species");
    let leader = twin.statistics().block_on().unwrap().whole.leader.unwrap().id;
    assert_eq!(outline.leaders[0].0.id, leader);
    rig.click("Go");
    rig.until("the flight", |app| app.desk.camera.zoom == 14.0);
    let camera = rig.app().desk.camera;
    let there =
        twin.inspect(camera.position_at(camera.canvas.center()).unwrap()).block_on().unwrap();
    assert_eq!(there.ancestry[0].id, leader);
}

#[test]
fn no_size_of_window_breaks_a_panel() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(200);
    rig.app().desk.order(Order::Inspect([5, 5]));
    let tabs =
        [Tab::Charts, Tab::Traits, Tab::Tree, Tab::Species, Tab::Cell, Tab::Lab, Tab::Parameters];
    for size in [[0.0, 0.0], [1.0, 1.0], [360.0, 640.0], [3000.0, 40.0], [1280.0, 900.0]] {
        rig.window.set_size(size.into());
        for tab in tabs {
            let desk = &mut rig.app().desk;
            (desk.tab, desk.helping, desk.picking) = (tab, tab == Tab::Lab, tab == Tab::Cell);
            rig.window.run_steps(3);
        }
    }
    assert!(!rig.app().desk.notices.has_warning());
    rig.click("Help");
    rig.read("pause and play");
}

//! What a scenario declares is at home in every panel.

use egui::{Key, Role};
use gigaplate_engine::View;

use super::*;

const LIFE: &str = r#"
world = { biology = "blank", size = "48x32" }
values = { births = 3 }
statistics = { living = "on" }
fields.on = { max = 1, start = "chance(0.3)" }
views.fire = { ground = "if on then 0xff8800 else 0", help = "What burns.", legend = { burning = 0xff8800 } }

[[reactions]]
name = "update"
do = "on = count(other.on) == births or (on and count(other.on) == 2)"
"#;

const INFECTION: &str = r#"
world = { biology = "blank", size = "48x32" }
values = { spread = 0.2, divisor = 2 }
variables.health = { states = ["well", "sick"] }
fields.slime = { max = 1, step = 0.01 }
statistics = { half = "alive / divisor" }
organisms = { host = {}, carrier = { variables = { health = "sick" } } }
founders = [{ organism = "host", share = 0.5 }]

[[contacts]]
name = "infection"
when = "health is sick and chance(spread)"
partner = "other.alive"
do = "other.health = sick"
"#;

fn open(text: &str) -> TestApp {
    let mut test = TestApp::new(Start::scenario(Scenario::from_toml("mine", text)), "");
    test.click("Got it");
    test
}

impl TestApp {
    fn figure(&mut self, name: &str) -> f64 {
        let declared = &self.app().world.summary.as_ref().unwrap().statistics.declared;
        declared.iter().find(|column| column.0 == name).unwrap().1.number().unwrap()
    }

    fn values(&mut self) -> Vec<f64> {
        self.app().world.summary.as_ref().unwrap().values.clone()
    }

    fn dab(&mut self, at: [u32; 2]) {
        let place = self.screen_point(at);
        self.stroke(&[place]);
        self.wait_for_autosave();
    }
}

#[test]
fn a_world_of_fields_shows_only_what_it_has() {
    let mut test = open(LIFE);
    test.go_to(200);
    for text in ["What burns.", "burning", "Statistics", "Firings in a tick", "update 1.54k"] {
        test.wait_for_text(text);
    }
    let living = test.figure("living");
    test.wait_for_text(&format!("{living} living"));
    for text in ["cell", "species", "Inoculate", "Nutrient", "Lab", "Tree", "Population", "ended"] {
        test.assert_not_shown(text);
    }
    test.window.key_press(Key::V);
    test.wait_for_text("The on at each position.");
    test.window.key_press(Key::V);
    test.wait_for_text("What burns.");
    test.click("Rules");
    test.window.get_by_role_and_label(Role::Slider, "births");
    test.assert_not_shown("light.rate");
    let place = test.screen_point([5, 15]);
    test.stroke(&[place]);
    test.wait_for_text("A position");
    test.window.get_by_label("on");
    test.assert_not_shown("temperature");
}

#[test]
fn a_slider_sends_its_value_on_release_and_a_refused_one_shows_its_cause() {
    let mut test = open(INFECTION);
    test.click("Rules");
    let track = |test: &TestApp, name, along: &[f32]| -> Vec<_> {
        let track = test.window.get_by_role_and_label(Role::Slider, name).rect();
        along.iter().map(|&along| track.lerp_inside(egui::vec2(along, 0.5))).collect()
    };
    test.stroke(&track(&test, "spread", &[0.2, 0.4, 0.6, 0.8, 1.1]));
    test.wait_until("the value", |app| app.world.summary.as_ref().unwrap().values[0] == 1.0);
    assert_eq!(test.replayed().0.commands(), 1);

    test.stroke(&track(&test, "divisor", &[0.3, 0.1, -0.1]));
    test.wait_for_text("zero");
    assert_eq!(test.values(), [1.0, 2.0]);
    assert_eq!(test.window.get_by_label("values.divisor value").value().unwrap(), "2");
    test.type_into("values.divisor value", "4");
    test.window.key_press(Key::Enter);
    test.window.run_steps(3);
    test.click("Reset");
    test.wait_until("both", |app| app.world.summary.as_ref().unwrap().values == [0.2, 4.0]);
    test.assert_not_shown("zero");
}

#[test]
fn the_brushes_sow_and_assign_and_a_link_repeats_it_all() {
    let mut test = open(INFECTION);
    test.app().state.brush.radius = 0;
    test.click("Inoculate");
    test.click("Organism");
    test.click("carrier");
    test.dab([30, 20]);
    assert_eq!(test.figure("health_sick"), 1.0);

    test.click("Assign");
    test.app().state.brush.value = 0.1 + 0.2;
    test.dab([30, 20]);
    assert_eq!(test.figure("slime"), 0.3);
    test.click("Quantity");
    test.click("health");
    test.app().state.brush.radius = 3;
    test.dab([10, 20]);
    assert!(test.figure("health_sick") > 5.0);

    test.click("Look");
    let place = test.screen_point([30, 20]);
    test.stroke(&[place]);
    test.wait_for_text("0.3");
    test.assert_not_shown("Genome");
    test.click("Traits");
    test.wait_for_text("Health");
    test.assert_not_shown("Diet");

    test.go_to(30);
    test.window.key_press(Key::V);
    test.wait_for_text("The slime at each position.");
    let (link, (recording, _)) = (test.share(), test.replayed());
    let mut other = TestApp::new(small("genesis"), "");
    other.open(|app| app.state.open_link(&link));
    other.wait_for_tick(30);
    assert_eq!(other.app().state.view, View::Declared("slime".parse().unwrap()));
    assert_eq!((other.replayed().0, &other.edit().text[..]), (recording, INFECTION));
}

#[test]
fn a_mistake_in_a_rule_is_underlined_where_it_is() {
    let mut test = open(LIFE);
    test.click("Scenario");
    let wrong = LIFE.replace("== births", "== birts");
    test.type_into("Scenario text", &wrong);
    test.wait_for_text("\"births\"");
    assert_eq!(&wrong[test.app().state.edits.mistake().unwrap().0.span.clone().unwrap()], "birts");
    test.run_text(INFECTION);
    test.wait_for_text("Inoculate");
}

#[test]
fn a_click_beside_a_body_selects_it_and_shows_what_it_grows() {
    let mut test = open(
        r#"
        world = { biology = "blank", size = "48x32" }
        variables.depth = { max = 7 }
        founders = [{ where = { x = 20, y = 10 } }]
        events = [{ do = "run", rule = "heading = east" }]
        contacts = [{ name = "growth", when = "depth < 6", toward = "heading", do = "divide; other.depth += 1" }]
        body = { parent = "if depth then west else here", nursery = { side = 16, ticks = 20 } }
        genes = [{ text = "It heads {heading:east|elsewhere}." }]
        "#,
    );
    test.go_to(3);
    let place = test.screen_point([22, 11]);
    test.stroke(&[place]);
    for text in ["4 cells with", "rooted at 20, 10", "It heads east.", "it grows to 7 cells"] {
        test.wait_for_text(text);
    }
    test.go_to(4);
    test.wait_for_text("5 cells with");
    test.window.get_by_label("What it grows");
}

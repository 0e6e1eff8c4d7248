//! No work is lost: not by going back in time, by another window, nor by an end with no warning.

use std::collections::BTreeSet;
use std::fs;

use egui::Key;
use gigaplate_engine::{Organism, PARAMETERS};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;

use super::*;
use crate::storage::autosaves::{self, AutosaveName};
use crate::world::messages::Status;

fn wall(index: u32) -> String {
    format!("do = 'wall'\nwhere = {{ x = {}, y = {} }}", index % 90, 1 + index / 90)
}

impl TestApp {
    fn name_patterns(&mut self) -> Vec<String> {
        self.app().world.info.as_ref().unwrap().name_patterns.clone()
    }

    /// Waits until the autosaved timeline matches the paused world.
    pub(super) fn wait_for_autosave(&mut self) {
        self.export("Export the recording");
        let (tick, name_patterns, home) =
            (self.app().world.status.tick, self.name_patterns(), self.home());
        let storage = self.storage.clone();
        self.wait_until("the autosave", |app| {
            let stored = autosaves::files_to_resume(&storage.autosaves(), &name_patterns);
            let text =
                stored.first().and_then(|name| fs::read_to_string(home.path().join(name)).ok());
            let is_right =
                |text: String| text.contains(&format!(r#""tick":{tick},"running":false"#));
            !app.has_unsaved_commands() && text.is_some_and(is_right)
        });
    }

    /// Like reloading a page: the app gets no chance to save.
    pub(super) fn reload(&mut self) {
        let name_patterns = self.name_patterns();
        self.storage.0.borrow_mut().folders.finish().unwrap();
        *self = Self::empty(self.home());
        self.open(|app| app.state.file_requests.push(FileRequest::Resume(name_patterns)));
    }

    fn choose_in_world_menu(&mut self, item: &str) {
        self.click("World");
        self.window.get_by_label_contains(item).click();
        self.window.run_steps(3);
    }

    fn timelines(&self) -> usize {
        self.storage.0.borrow_mut().folders.finish().unwrap();
        autosaves::resumable(&self.storage.autosaves()).count()
    }
}

#[test]
fn a_typed_value_is_set_at_its_own_tick_however_its_field_is_left() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(350);
    test.click("Rules");
    test.type_into("light.rate value", "10");
    test.click_timeline(0.5);
    test.wait_for_tick(175);
    let rate = |app: &App| app.world.summary.as_ref().unwrap().parameters[0];
    assert!(PARAMETERS[0].key == "light.rate" && rate(test.app()) != 10.0);
    assert_eq!(
        (test.app().world.status.last_tick, test.app().world.status.set_aside.len()),
        (350, 0)
    );
    test.go_to(350);
    assert_eq!(rate(test.app()), 10.0);

    test.type_into("light.rate value", "11");
    test.click("Charts");
    test.wait_until("the value", |app| rate(app) == 11.0);
    test.click("Rules");
    test.type_into("light.rate value", "12");
    test.window.key_press(Key::Escape);
    test.window.run_steps(3);
    test.type_into("attack.reach value", " 3");
    test.window.key_press(Key::Enter);
    test.window.run_steps(3);
    assert_eq!((test.replayed().0.commands(), rate(test.app())), (3, 11.0));
}

#[test]
fn a_world_comes_back_paused_in_its_past_with_all_its_future() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(200);
    test.command(&wall(5));
    test.go_to(287);
    let whole = test.replayed().0;
    test.go_to(42);
    test.wait_for_autosave();
    test.reload();
    test.wait_for_tick(42);
    assert!(!test.app().state.running && test.app().world.status.last_tick == 287);
    assert_eq!(test.export("Export the recording").name, "crowded-287.gprec");
    assert_eq!(test.replayed().0.commands(), 1);
    test.go_to(287);
    let hash = |recording| replay(&recording, 287).hash().block_on().unwrap();
    assert_eq!(hash(test.replayed().0), hash(whole));

    test.click("Play");
    test.command(&wall(6));
    test.reload();
    test.wait_until("more ticks", |app| app.state.running && app.world.status.tick > 400);
}

#[test]
fn a_command_in_the_past_sets_the_future_aside_even_over_a_reload() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(150);
    test.command(&wall(1));
    test.command(&wall(2));
    test.go_to(220);
    let first = test.replayed().0;
    test.go_to(100);
    test.command("do = 'kill'");
    test.wait_for_text("The history up to tick 220 is set aside");
    assert_eq!(test.app().world.status.last_tick, 100);
    test.click("Bring it back");
    test.wait_for_tick(220);
    assert_eq!(test.replayed().0, first);
    test.wait_for_autosave();
    test.reload();
    test.choose_in_world_menu("to tick 100, 1 change");
    test.wait_for_tick(100);
    test.wait_for_text("0 cells");
    assert_eq!(test.app().world.status.set_aside, [(220, 2)]);
}

#[test]
fn each_world_has_one_autosave_that_names_it_whatever_other_windows_do() {
    let mut first = TestApp::new(small("crowded"), "");
    first.go_to(30);
    first.command(&wall(1));
    let mut second = TestApp::in_home(first.home(), small("sectors"));
    for index in 0..4 {
        second.command(&wall(index));
        second.reload();
    }
    assert_eq!(second.timelines(), 2);
    first.reload();
    first.wait_for_text("crowded · 96x64");
    assert_eq!(first.replayed().0.commands(), 1);
    first.choose_in_world_menu("sectors, 96x64, tick 0, 4 changes, a moment ago");
    first.wait_for_text("sectors · 96x64");

    // Both go on from one autosave, and each keeps what it does.
    first.command(&wall(10));
    (11..13).for_each(|index| second.command(&wall(index)));
    for (test, commands) in [(&mut first, 5), (&mut second, 6)] {
        test.reload();
        assert_eq!(test.replayed().0.commands(), commands);
    }
}

#[test]
fn a_world_is_autosaved_as_it_opens_and_a_recording_is_exported_whole() {
    let mut test = TestApp::new(small("crowded"), "");
    test.go_to(130);
    let (snapshot, recording) = (test.export("Save…"), test.export("Export the recording"));
    let mut other = TestApp::new(small("genesis"), "");
    other.open(|app| app.open(Start::saved(snapshot)));
    other.wait_for_autosave();
    other.reload();
    other.wait_for_tick(130);
    assert_eq!(other.app().world.status.keyframes, [130]);
    other.open(|app| app.open(Start::saved(recording.clone())));
    assert_eq!(other.export("Export the recording").bytes, recording.bytes);
}

#[test]
fn the_autosaves_of_each_format_open() {
    let mut test = TestApp::new(small("genesis"), "");
    let home = test.home();
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    fs::copy(fixtures.join("format-1/tick-1133.gplate"), home.path().join("autosave-1.gplate"))
        .unwrap();
    test.choose_in_world_menu("from an earlier release");
    test.wait_for_tick(1133);
    test.wait_for_autosave();
    assert!(home.path().join("autosave-1.gplate").exists());
    test.drop_file("timeline.json", include_bytes!("timeline-1.json"));
    test.wait_for_tick(100);
    test.choose_in_world_menu("to tick 220, 2 changes");
    test.wait_for_tick(220);
    test.drop_file("timeline.json", br#"{"timeline":2}"#);
    test.wait_for_text("timeline.json: this Gigaplate reads timelines up to version 1");
}

#[test]
fn old_autosaves_are_removed_starting_with_snapshots_and_unchanged_worlds() {
    let name = |time: u64, world: u64, commands: u64, tick: u64, kind: &str| {
        format!("autosave-{time}-{world}-0-{commands}-8x8-{tick}-a-b.{kind}")
    };
    let mut names = vec!["autosave-1.gplate".to_owned()];
    let mut store = |new: String| {
        let obsolete = autosaves::obsolete(&names, &new, None);
        names.retain(|name| !obsolete.contains(name));
        names.push(new);
        names.clone()
    };
    store(name(0, 0, 1, 5, "json"));
    for world in 1..=80 {
        store(name(world, world, 0, 5, "json"));
        store(name(world, world, 0, 5, "gplate"));
    }
    let kept = [900, 40, 30].map(|tick| store(name(1000 - tick, 80, 0, tick, "gplate")));
    let snapshots: Vec<_> = kept[2].iter().filter(|name| name.ends_with("gplate")).collect();
    let ticks: Vec<_> =
        snapshots.iter().map(|name| AutosaveName::parse(name).map(|entry| entry.tick)).collect();
    assert_eq!(ticks, [None, Some(5), Some(5), Some(900), Some(30)]);
    assert!(
        kept[2].contains(&name(0, 0, 1, 5, "json")) && autosaves::resumable(&kept[2]).count() == 52
    );
}

#[test]
fn with_storage_full_it_warns_before_a_new_world_and_until_there_is_room() {
    let mut test = TestApp::new(small("crowded"), "");
    test.storage.0.borrow_mut().is_full = true;
    test.app().state.send(Request::Command(Command::parse(&wall(1)).unwrap()));
    test.wait_for_text("This world is not autosaved");
    assert!(test.app().has_unsaved_commands());
    test.window.key_press(Key::N);
    test.wait_for_text("Start discards the present world");
    test.assert_not_shown("The present world is autosaved");
    test.storage.0.borrow_mut().is_full = false;
    test.command(&wall(2));
    test.wait_for_text("The present world is autosaved");
    test.assert_not_shown("not autosaved");
}

#[test]
fn two_windows_share_one_library_and_the_lab_drops_no_draft() {
    let mut first = TestApp::new(small("crowded"), "");
    let mut second = TestApp::in_home(first.home(), small("crowded"));
    [&mut first, &mut second].into_iter().for_each(|test| test.click("Lab"));
    for (test, name) in [(&mut first, "one"), (&mut second, "two")] {
        test.type_into("Name", name);
        test.click("Keep in the library");
        test.assert_not_shown("(draft)");
    }
    let names = |test: &TestApp| {
        let kept = Organism::read("library", &test.library()).unwrap().unwrap();
        kept.into_iter().map(|organism| organism.name).collect::<Vec<_>>()
    };
    assert_eq!(names(&first), ["one", "two"]);

    first.type_into("Genome", "when half typ");
    let (_, mut copy) = first.replayed();
    let at = (0..96)
        .map(|x| [x, 30])
        .find(|&at| copy.inspect(at).block_on().unwrap().site.cell.is_some());
    first.app().state.send(Request::Inspect(at.unwrap()));
    first.click("Cell");
    first.wait_for_text("Ancestry");
    first.click("Keep");
    assert_eq!(names(&first).len(), 3);
    first.click("one (draft)");
    assert_eq!(first.app().state.draft.text, "when half typ");
}

/// The numbers of the walls that the world has at the end of any of its histories.
fn walls_of(test: &mut TestApp) -> BTreeSet<u32> {
    let mut found = BTreeSet::new();
    for index in 0..=test.app().world.status.set_aside.len() {
        if let Some(index) = index.checked_sub(1) {
            test.app().state.send(Request::RestoreHistory(index));
        }
        let sites = test.replayed().1.sites(0..90, 1..9).block_on().unwrap();
        found.extend((0..).zip(sites).filter(|(_, site)| site.wall).map(|(index, _)| index));
    }
    found
}

#[test]
fn no_mix_of_running_painting_seeking_opening_and_reloading_in_two_windows_loses_a_command() {
    let tiny =
        || Start::scenario(Scenario::built_in("crowded").unwrap().size("90x10".parse().unwrap()));
    for seed in 1..=3 {
        let (mut random, first) = (Pcg32::new(seed, 1), TestApp::new(tiny(), ""));
        let mut rigs = [TestApp::in_home(first.home(), tiny()), first];
        let mut made = BTreeSet::new();
        for index in 0..90 {
            let mut below = |count: usize| random.next_u32() as usize % count;
            let test = &mut rigs[below(2)];
            let Status { last_tick, set_aside, .. } = test.app().world.status.clone();
            match below(12) {
                0 | 1 => {
                    let state = &mut test.app().state;
                    (state.speed, state.running) = (500.0, !state.running);
                }
                2 | 3 => {
                    test.app().state.send(Request::Seek(below(last_tick as usize + 60) as u64))
                }
                4 => test.app().state.send(Request::RestoreHistory(below(set_aside.len() + 1))),
                5 => test.open(|app| app.open(tiny())),
                6 => {
                    let names = test.storage.autosaves();
                    let worlds: Vec<_> =
                        autosaves::resumable(&names).filter_map(AutosaveName::parse).collect();
                    let name_patterns = worlds[below(worlds.len())].name_patterns();
                    test.open(|app| {
                        app.state.file_requests.push(FileRequest::Resume(name_patterns))
                    });
                }
                7 => {
                    // A page asks before it is left with a command unsaved.
                    test.command(&wall(index));
                    test.reload();
                    made.insert(index);
                }
                _ => {
                    test.app().state.send(Request::Command(Command::parse(&wall(index)).unwrap()));
                    made.insert(index);
                }
            }
            test.window.run_steps(1 + below(3));
        }
        for test in &mut rigs {
            test.wait_until("the autosave", |app| !app.has_unsaved_commands());
            test.storage.0.borrow_mut().folders.finish().unwrap();
        }
        let (home, mut found) = (rigs[0].home(), BTreeSet::new());
        for name in autosaves::resumable(&rigs[0].storage.autosaves()) {
            let file = File::new(name.to_owned(), fs::read(home.path().join(name)).unwrap());
            let mut test = TestApp::new(Start::saved(file), "");
            test.app().state.running = false;
            found.extend(walls_of(&mut test));
        }
        assert!(made.len() > 20);
        assert_eq!(found, made, "seed {seed}");
    }
}

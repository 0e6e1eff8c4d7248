//! No work is lost: not by going back in time, by another window, nor by an end with no warning.

use std::collections::BTreeSet;
use std::fs;

use egui::Key;
use gigaplate_engine::{Organism, PARAMETERS};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;

use super::*;
use crate::autosaves::{self, Entry};
use crate::world::Status;

fn wall(nth: u32) -> String {
    format!("do = 'wall'\nwhere = {{ x = {}, y = {} }}", nth % 90, 1 + nth / 90)
}

impl Rig {
    fn wanted(&mut self) -> Vec<String> {
        self.app().known.about.as_ref().unwrap().wanted.clone()
    }

    /// Until the stored timeline is that of the world as it stands, paused.
    fn wait_for_autosave(&mut self) {
        self.export("Export the recording");
        let (tick, wanted, home) = (self.app().known.status.tick, self.wanted(), self.home());
        let files = self.files.clone();
        self.until("the autosave", |app| {
            let stored = autosaves::files_of(&files.autosaves(), &wanted);
            let text =
                stored.first().and_then(|name| fs::read_to_string(home.path().join(name)).ok());
            let is_right =
                |text: String| text.contains(&format!(r#""tick":{tick},"running":false"#));
            !app.has_unsaved_commands() && text.is_some_and(is_right)
        });
    }

    /// As a page does: what is not stored by now never will be.
    fn reload(&mut self) {
        let wanted = self.wanted();
        self.files.0.borrow_mut().folders.finish().unwrap();
        *self = Self::empty(self.home());
        self.open(|app| app.desk.wishes.push(Wish::Resume(wanted)));
    }

    fn choose(&mut self, item: &str) {
        self.click("World");
        self.window.get_by_label_contains(item).click();
        self.window.run_steps(3);
    }

    fn timelines(&self) -> usize {
        self.files.0.borrow_mut().folders.finish().unwrap();
        autosaves::worlds(&self.files.autosaves()).count()
    }
}

#[test]
fn a_typed_value_is_set_at_its_own_tick_however_its_field_is_left() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(350);
    rig.click("Rules");
    rig.write("light.rate value", "10");
    rig.click_timeline(0.5);
    rig.arrive(175);
    let rate = |app: &App| app.known.count.as_ref().unwrap().parameters[0];
    assert!(PARAMETERS[0].key == "light.rate" && rate(rig.app()) != 10.0);
    assert_eq!((rig.app().known.status.horizon, rig.app().known.status.set_aside.len()), (350, 0));
    rig.go_to(350);
    assert_eq!(rate(rig.app()), 10.0);

    rig.write("light.rate value", "11");
    rig.click("Charts");
    rig.until("the value", |app| rate(app) == 11.0);
    rig.click("Rules");
    rig.write("light.rate value", "12");
    rig.window.key_press(Key::Escape);
    rig.window.run_steps(3);
    rig.write("attack.reach value", " 3");
    rig.window.key_press(Key::Enter);
    rig.window.run_steps(3);
    assert_eq!((rig.replayed().0.commands(), rate(rig.app())), (3, 11.0));
}

#[test]
fn a_world_comes_back_paused_in_its_past_with_all_its_future() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(200);
    rig.command(&wall(5));
    rig.go_to(287);
    let whole = rig.replayed().0;
    rig.go_to(42);
    rig.wait_for_autosave();
    rig.reload();
    rig.arrive(42);
    assert!(!rig.app().desk.running && rig.app().known.status.horizon == 287);
    assert_eq!(rig.export("Export the recording").name, "crowded-287.gprec");
    assert_eq!(rig.replayed().0.commands(), 1);
    rig.go_to(287);
    let hash = |recording: Recording| {
        let mut world = Simulation::replay(&recording, &Backend::Cpu).block_on().unwrap();
        world.step(287).block_on().and(world.hash().block_on()).unwrap()
    };
    assert_eq!(hash(rig.replayed().0), hash(whole));

    rig.click("Play");
    rig.command(&wall(6));
    rig.reload();
    rig.until("more ticks", |app| app.desk.running && app.known.status.tick > 400);
}

#[test]
fn a_command_in_the_past_sets_the_future_aside_even_over_a_reload() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(150);
    rig.command(&wall(1));
    rig.command(&wall(2));
    rig.go_to(220);
    let first = rig.replayed().0;
    rig.go_to(100);
    rig.command("do = 'kill'");
    rig.read("The history up to tick 220 is set aside");
    assert_eq!(rig.app().known.status.horizon, 100);
    rig.click("Bring it back");
    rig.arrive(220);
    assert_eq!(rig.replayed().0, first);
    rig.wait_for_autosave();
    rig.reload();
    rig.choose("to tick 100, 1 change");
    rig.arrive(100);
    rig.read("0 cells");
    assert_eq!(rig.app().known.status.set_aside, [(220, 2)]);
}

#[test]
fn each_world_has_one_autosave_that_names_it_whatever_other_windows_do() {
    let mut first = Rig::new(small("crowded"), "");
    first.go_to(30);
    first.command(&wall(1));
    let mut second = Rig::beside(first.home(), small("sectors"));
    for nth in 0..4 {
        second.command(&wall(nth));
        second.reload();
    }
    assert_eq!(second.timelines(), 2);
    first.reload();
    first.read("crowded · 96x64");
    assert_eq!(first.replayed().0.commands(), 1);
    first.choose("sectors, 96x64, tick 0, 4 changes, a moment ago");
    first.read("sectors · 96x64");

    // Both go on from one autosave, and each keeps what it does.
    first.command(&wall(10));
    (11..13).for_each(|nth| second.command(&wall(nth)));
    for (rig, commands) in [(&mut first, 5), (&mut second, 6)] {
        rig.reload();
        assert_eq!(rig.replayed().0.commands(), commands);
    }
}

#[test]
fn a_world_is_autosaved_as_it_opens_and_a_recording_is_exported_whole() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.go_to(130);
    let (snapshot, recording) = (rig.export("Save…"), rig.export("Export the recording"));
    let mut other = Rig::new(small("genesis"), "");
    other.open(|app| app.open(Start::saved(snapshot)));
    other.wait_for_autosave();
    other.reload();
    other.arrive(130);
    assert_eq!(other.app().known.status.keyframes, [130]);
    other.open(|app| app.open(Start::saved(recording.clone())));
    assert_eq!(other.export("Export the recording").bytes, recording.bytes);
}

#[test]
fn the_autosaves_of_each_format_open() {
    let mut rig = Rig::new(small("genesis"), "");
    let home = rig.home();
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    fs::copy(fixtures.join("format-1/tick-1133.gplate"), home.path().join("autosave-1.gplate"))
        .unwrap();
    rig.choose("from an earlier release");
    rig.arrive(1133);
    rig.wait_for_autosave();
    assert!(home.path().join("autosave-1.gplate").exists());
    rig.drop_file("timeline.json", include_bytes!("timeline-1.json"));
    rig.arrive(100);
    rig.choose("to tick 220, 2 changes");
    rig.arrive(220);
    rig.drop_file("timeline.json", br#"{"timeline":2}"#);
    rig.read("timeline.json: this Gigaplate reads timelines up to version 1");
}

#[test]
fn old_autosaves_make_way_but_snapshots_and_untouched_worlds_first() {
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
        snapshots.iter().map(|name| Entry::of(name).map(|entry| entry.tick)).collect();
    assert_eq!(ticks, [None, Some(5), Some(5), Some(900), Some(30)]);
    assert!(
        kept[2].contains(&name(0, 0, 1, 5, "json")) && autosaves::worlds(&kept[2]).count() == 52
    );
}

#[test]
fn with_storage_full_it_warns_before_a_new_world_and_until_there_is_room() {
    let mut rig = Rig::new(small("crowded"), "");
    rig.files.0.borrow_mut().is_full = true;
    rig.app().desk.order(Order::Command(wall(1)));
    rig.read("This world is not autosaved");
    assert!(rig.app().has_unsaved_commands());
    rig.window.key_press(Key::N);
    rig.read("Start discards the present world");
    rig.lacks("The present world is autosaved");
    rig.files.0.borrow_mut().is_full = false;
    rig.command(&wall(2));
    rig.read("The present world is autosaved");
    rig.lacks("not autosaved");
}

#[test]
fn two_windows_share_one_library_and_the_lab_drops_no_draft() {
    let mut first = Rig::new(small("crowded"), "");
    let mut second = Rig::beside(first.home(), small("crowded"));
    [&mut first, &mut second].into_iter().for_each(|rig| rig.click("Lab"));
    for (rig, name) in [(&mut first, "one"), (&mut second, "two")] {
        rig.write("Name", name);
        rig.click("Keep in the library");
        rig.lacks("(draft)");
    }
    let names = |rig: &Rig| {
        let kept = Organism::read("library", &rig.library()).unwrap().unwrap();
        kept.into_iter().map(|organism| organism.name).collect::<Vec<_>>()
    };
    assert_eq!(names(&first), ["one", "two"]);

    first.write("Genome", "when half typ");
    let (_, mut twin) = first.replayed();
    let at = (0..96)
        .map(|x| [x, 30])
        .find(|&at| twin.inspect(at).block_on().unwrap().site.cell.is_some());
    first.app().desk.order(Order::Inspect(at.unwrap()));
    first.click("Cell");
    first.read("Ancestry");
    first.click("Keep");
    assert_eq!(names(&first).len(), 3);
    first.click("one (draft)");
    assert_eq!(first.app().desk.draft.text, "when half typ");
}

/// The numbers of the walls that the world has at the end of any of its histories.
fn walls_of(rig: &mut Rig) -> BTreeSet<u32> {
    let mut found = BTreeSet::new();
    for nth in 0..=rig.app().known.status.set_aside.len() {
        if let Some(nth) = nth.checked_sub(1) {
            rig.app().desk.order(Order::Restore(nth));
        }
        let sites = rig.replayed().1.sites(0..90, 1..9).block_on().unwrap();
        found.extend((0..).zip(sites).filter(|(_, site)| site.wall).map(|(nth, _)| nth));
    }
    found
}

#[test]
fn no_mix_of_running_painting_seeking_opening_and_reloading_in_two_windows_loses_a_command() {
    let tiny =
        || Start::scenario(Scenario::built_in("crowded").unwrap().size("90x10".parse().unwrap()));
    for seed in 1..=3 {
        let (mut random, first) = (Pcg32::new(seed, 1), Rig::new(tiny(), ""));
        let mut rigs = [Rig::beside(first.home(), tiny()), first];
        let mut made = BTreeSet::new();
        for nth in 0..90 {
            let mut below = |count: usize| random.next_u32() as usize % count;
            let rig = &mut rigs[below(2)];
            let Status { horizon, set_aside, .. } = rig.app().known.status.clone();
            match below(12) {
                0 | 1 => {
                    let desk = &mut rig.app().desk;
                    (desk.speed, desk.running) = (500.0, !desk.running);
                }
                2 | 3 => rig.app().desk.order(Order::Seek(below(horizon as usize + 60) as u64)),
                4 => rig.app().desk.order(Order::Restore(below(set_aside.len() + 1))),
                5 => rig.open(|app| app.open(tiny())),
                6 => {
                    let names = rig.files.autosaves();
                    let worlds: Vec<_> = autosaves::worlds(&names).filter_map(Entry::of).collect();
                    let wanted = worlds[below(worlds.len())].wanted();
                    rig.open(|app| app.desk.wishes.push(Wish::Resume(wanted)));
                }
                7 => {
                    // A page asks before it is left with a command unsaved.
                    rig.command(&wall(nth));
                    rig.reload();
                    made.insert(nth);
                }
                _ => {
                    rig.app().desk.order(Order::Command(wall(nth)));
                    made.insert(nth);
                }
            }
            rig.window.run_steps(1 + below(3));
        }
        for rig in &mut rigs {
            rig.until("the autosave", |app| !app.has_unsaved_commands());
            rig.files.0.borrow_mut().folders.finish().unwrap();
        }
        let (home, mut found) = (rigs[0].home(), BTreeSet::new());
        for name in autosaves::worlds(&rigs[0].files.autosaves()) {
            let file = File::new(name.to_owned(), fs::read(home.path().join(name)).unwrap());
            let mut rig = Rig::new(Start::saved(file), "");
            rig.app().desk.running = false;
            found.extend(walls_of(&mut rig));
        }
        assert!(made.len() > 20);
        assert_eq!(found, made, "seed {seed}");
    }
}

//! The whole app with no window: real panels, and a real driver on the CPU.

mod keeping;
mod links;
mod panels;
mod parts;
mod showing;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Cursor;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::{Event, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable as _;
use gigaplate_engine::{Backend, Recording, Scenario, Simulation};
use pollster::FutureExt as _;
use tempfile::TempDir;

use crate::app::App;
use crate::camera::middle_of;
use crate::files::{Answer, File, Files, Wish};
use crate::native::folders::Folders;
use crate::world::{Order, Start};

/// Real folders for autosaves and the library, and no dialogs.
struct Shelf {
    home: Rc<TempDir>,
    folders: Folders,
    is_full: bool,
    saved: Vec<File>,
    answers: VecDeque<Answer>,
}

#[derive(Clone)]
struct Memory(Rc<RefCell<Shelf>>);

impl Files for Memory {
    fn ask(&mut self, wish: Wish) {
        let shelf = &mut *self.0.borrow_mut();
        match wish {
            Wish::Save(file) => shelf.saved.push(file),
            Wish::Autosave(autosave) if shelf.is_full => shelf
                .answers
                .push_back(Answer::Autosaved(autosave.commands, Err("it is full".into()))),
            Wish::Dropped(file) => {
                let file = File::new(file.path().display().to_string(), file.bytes().unwrap());
                shelf.answers.push_back(Answer::Opened(file));
            }
            Wish::Choose => panic!("nobody is there to choose"),
            other => shelf.folders.ask(other),
        }
    }

    fn answer(&mut self) -> Option<Answer> {
        let shelf = &mut *self.0.borrow_mut();
        shelf.answers.pop_front().or_else(|| shelf.folders.answer())
    }

    fn show(&mut self, _: &egui::Context) {}

    fn autosaves(&self) -> Vec<String> {
        self.0.borrow().folders.autosaves()
    }

    fn library(&self) -> Result<(String, String), String> {
        self.0.borrow().folders.library()
    }

    fn keep_library(&self, text: &str) -> Result<(), String> {
        self.0.borrow().folders.keep_library(text)
    }
}

#[derive(Debug)]
struct Dropped(&'static str, Vec<u8>);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        self.0.as_ref()
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Ok(self.1.clone())
    }
}

struct Rig {
    window: Harness<'static, Option<App>>,
    files: Memory,
}

fn small(name: &str) -> Start {
    Start::scenario(Scenario::built_in(name).unwrap().size("96x64".parse().unwrap()))
}

/// Presses at the first point, and lets go at the last.
fn stroke_events(points: &[Pos2]) -> Vec<Event> {
    let (button, modifiers) = (PointerButton::Primary, egui::Modifiers::NONE);
    let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
    let mut events: Vec<_> = points.iter().copied().map(Event::PointerMoved).collect();
    events.insert(1, press(points[0], true));
    events.push(press(points[points.len() - 1], false));
    events
}

impl Rig {
    /// Paused at tick 0.
    fn new(start: Start, library: &str) -> Self {
        let home = Rc::new(tempfile::tempdir().unwrap());
        std::fs::write(home.path().join("library.toml"), library).unwrap();
        Self::beside(home, start)
    }

    fn beside(home: Rc<TempDir>, start: Start) -> Self {
        let mut rig = Self::empty(home);
        rig.app().desk.running = false;
        rig.open(|app| app.open(start));
        rig
    }

    fn home(&self) -> Rc<TempDir> {
        self.files.0.borrow().home.clone()
    }

    fn library(&self) -> String {
        self.files.library().unwrap().1
    }

    /// Waits for the world that `ask` asks for, and for any replay.
    #[track_caller]
    fn open(&mut self, ask: impl FnOnce(&mut App)) {
        let wanted = |app: &App| app.known.about.as_ref().map(|about| about.wanted.clone());
        let before = wanted(self.app());
        ask(self.app());
        self.until("a world", |app| {
            wanted(app) != before && app.known.count.is_some() && app.known.sight.is_some()
        });
        self.until("its tick", |app| app.known.status.target.is_none());
    }

    fn empty(home: Rc<TempDir>) -> Self {
        let frame = |ui: &mut egui::Ui, app: &mut Option<App>| {
            if let Some(app) = app {
                app.take_news();
                app.show(ui);
            }
        };
        let builder = Harness::builder().with_size([1280.0, 900.0]).with_step_dt(0.05);
        let (mut window, folders) =
            (builder.build_ui_state(frame, None), Folders::at(home.path().into()));
        let shelf =
            Shelf { home, folders, is_full: false, saved: Vec::new(), answers: VecDeque::new() };
        let files = Memory(Rc::new(RefCell::new(shelf)));
        let (link, _) = crate::native::start_driver(Backend::Cpu, &window.ctx, Default::default());
        *window.state_mut() = Some(App::new(&window.ctx, link, Box::new(files.clone()), None));
        Self { window, files }
    }

    fn app(&mut self) -> &mut App {
        self.window.state_mut().as_mut().unwrap()
    }

    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&App) -> bool) {
        let start = Instant::now();
        while !holds(self.app()) {
            assert!(start.elapsed() < Duration::from_secs(60), "{what} never came");
            std::thread::sleep(Duration::from_millis(2));
            self.window.step();
        }
        self.window.run_steps(3);
    }

    #[track_caller]
    fn read(&mut self, words: &str) {
        let start = Instant::now();
        while self.window.query_all_by_label_contains(words).next().is_none() {
            assert!(start.elapsed() < Duration::from_secs(30), "{words:?} never showed");
            std::thread::sleep(Duration::from_millis(2));
            self.window.step();
        }
        // What is new is measured before it takes its place.
        self.window.run_steps(3);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.window.get_all_by_label(label).next().unwrap().click();
        self.window.run_steps(12);
    }

    /// Replaces what a field holds.
    fn write(&mut self, field: &str, text: &str) {
        self.window.get_by_label(field).focus();
        self.window.run_steps(2);
        self.window.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::A);
        self.window.event(Event::Text(text.to_owned()));
        self.window.run_steps(3);
    }

    #[track_caller]
    fn lacks(&self, words: &str) {
        assert!(self.window.query_all_by_label_contains(words).next().is_none(), "{words:?} shows");
    }

    fn command(&mut self, words: &str) {
        self.app().desk.order(Order::Command(words.to_owned()));
        self.until("the autosave", |app| app.desk.orders.is_empty() && !app.has_unsaved_commands());
    }

    fn click_timeline(&mut self, along: f32) {
        let track = self.window.get_by_label("Timeline").rect().shrink2(egui::vec2(6.0, 0.0));
        self.stroke(&[track.lerp_inside(egui::vec2(along, 0.5))]);
    }

    fn place(&mut self, at: [u32; 2]) -> Pos2 {
        self.app().desk.camera.to_screen(middle_of(at))
    }

    /// With a frame for each event.
    fn stroke(&mut self, points: &[Pos2]) {
        stroke_events(points).into_iter().for_each(|event| self.window.event(event));
        self.window.run_steps(12);
    }

    fn drop_file(&mut self, name: &'static str, bytes: &[u8]) {
        let file = std::sync::Arc::new(Dropped(name, bytes.to_vec()));
        self.window.input_mut().dropped_files.push(file);
        self.window.run_steps(3);
    }

    fn go_to(&mut self, tick: u64) {
        self.app().desk.order(Order::Seek(tick));
        self.arrive(tick);
    }

    #[track_caller]
    fn arrive(&mut self, tick: u64) {
        let counted = |app: &App| app.known.count.as_ref().map(|count| count.statistics.tick);
        self.until("the tick", |app| app.known.status.tick == tick && counted(app) == Some(tick));
    }

    fn export(&mut self, item: &str) -> File {
        self.click("World");
        self.window.get_by_label_contains(item).click();
        let files = self.files.clone();
        self.until("the file", |_| !files.0.borrow().saved.is_empty());
        files.0.borrow_mut().saved.remove(0)
    }

    /// The world that its exported recording leads to, with every hash checked on the way.
    fn replayed(&mut self) -> (Recording, Simulation) {
        let file = self.export("Export the recording");
        let recording = Recording::read(&file.name, Cursor::new(&file.bytes[..])).unwrap();
        let mut world = Simulation::replay(&recording, &Backend::Cpu).block_on().unwrap();
        world.step(recording.tick()).block_on().unwrap();
        (recording, world)
    }
}

//! The whole app with no window: real panels, and a real driver on the CPU.

mod links;
mod panels;
mod parts;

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

use crate::app::App;
use crate::camera::middle_of;
use crate::files::{Answer, File, Files, Wish};
use crate::world::{Order, Start};

#[derive(Default)]
struct Shelf {
    saved: Vec<File>,
    autosaves: Vec<u64>,
    library: String,
    answers: VecDeque<Answer>,
}

#[derive(Clone, Default)]
struct Memory(Rc<RefCell<Shelf>>);

impl Files for Memory {
    fn ask(&mut self, wish: Wish) {
        let shelf = &mut *self.0.borrow_mut();
        match wish {
            Wish::Save(file) => shelf.saved.push(file),
            Wish::Autosave(autosave) => shelf.autosaves.push(autosave.world),
            Wish::KeepLibrary(text) => shelf.library = text,
            Wish::Dropped(file) => {
                let file = File::new(file.path().display().to_string(), file.bytes().unwrap());
                shelf.answers.push_back(Answer::Opened(file));
            }
            Wish::Choose | Wish::Resume(_) | Wish::OfPage(_) => panic!("nobody is there to choose"),
        }
    }

    fn answer(&mut self) -> Option<Answer> {
        self.0.borrow_mut().answers.pop_front()
    }

    fn show(&mut self, _: &egui::Context) {}

    fn autosaves(&self) -> Vec<Duration> {
        Vec::new()
    }

    fn library(&self) -> Result<(String, String), String> {
        Ok(("library.toml".into(), self.0.borrow().library.clone()))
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
        let frame = |ui: &mut egui::Ui, app: &mut Option<App>| {
            if let Some(app) = app {
                app.take_news();
                app.show(ui);
            }
        };
        let builder = Harness::builder().with_size([1280.0, 900.0]).with_step_dt(0.05);
        let (mut window, files) = (builder.build_ui_state(frame, None), Memory::default());
        files.0.borrow_mut().library = library.to_owned();
        let (link, _) = crate::native::start_driver(Backend::Cpu, &window.ctx, Default::default());
        let mut app = App::new(&window.ctx, link, Box::new(files.clone()), None);
        app.desk.running = false;
        app.open(start);
        *window.state_mut() = Some(app);
        let mut rig = Self { window, files };
        rig.until("a world", |app| app.known.count.is_some() && app.taken >= 2);
        rig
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

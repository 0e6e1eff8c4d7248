//! The keyboard.

use egui::{Event, Key, Modifiers, Ui, Vec2, vec2};
use gigaplate_engine::{Highlight, View};

use super::Desk;
use super::brush::{RADII, TOOLS, Tool};
use super::desk::{FASTEST, SLOWEST};
use crate::IN_PAGE;
use crate::files::Wish;
use crate::world::Order;

/// Points a second.
const PANNING: f32 = 900.0;

type Deed = fn(&mut Desk);

/// With Ctrl, or with Command on a Mac.
const COMMANDS: [(Key, Deed); 5] = [
    (Key::Q, |desk| desk.wants_to_quit = !IN_PAGE),
    (Key::N, |desk| desk.picking = true),
    (Key::O, |desk| desk.wishes.push(Wish::Choose)),
    (Key::S, |desk| desk.order(Order::ExportSnapshot)),
    (Key::E, |desk| desk.order(Order::ExportRecording)),
];

const PLAIN: [(Key, Deed); 19] = [
    (Key::Space, |desk| desk.running ^= true),
    (Key::Period, Desk::step),
    (Key::PageUp, |desk| {
        desk.speed = Some(2.0 * desk.speed).filter(|&s| s < FASTEST).unwrap_or(f64::INFINITY)
    }),
    (Key::PageDown, |desk| desk.speed = (desk.speed.min(FASTEST) / 2.0).round().max(SLOWEST)),
    // A browser keeps Ctrl+N to itself.
    (Key::N, |desk| desk.picking = true),
    (Key::C, Desk::share),
    (Key::F, |desk| desk.camera.fit()),
    (Key::Plus, |desk| zoom(desk, 1.5)),
    (Key::Equals, |desk| zoom(desk, 1.5)),
    (Key::Minus, |desk| zoom(desk, 1.0 / 1.5)),
    (Key::V, |desk| {
        desk.view = View::all().skip_while(|&v| v != desk.view).nth(1).unwrap_or_default()
    }),
    (Key::L, |desk| desk.view = View::Life),
    (Key::OpenBracket, |desk| desk.brush.radius = (desk.brush.radius * 2 / 3).max(*RADII.start())),
    (Key::CloseBracket, |desk| {
        desk.brush.radius = (desk.brush.radius * 3 / 2 + 1).min(*RADII.end())
    }),
    (Key::H, |desk| desk.bare ^= true),
    (Key::P, |desk| desk.wants_screenshot = true),
    (Key::F1, |desk| desk.helping ^= true),
    (Key::Questionmark, |desk| desk.helping ^= true),
    (Key::Escape, |desk| {
        (desk.brush.tool, desk.highlight, desk.bare) = (Tool::Look, Highlight::Everything, false);
        (desk.hinting, desk.telling_size, desk.telling_end) = (false, false, false);
        desk.typed = None;
    }),
];

pub const HELP: [(&str, &str); 18] = [
    ("Scroll, pinch, + and -", "zoom"),
    ("Drag, arrows", "move; with a tool, drag with the right button or two fingers"),
    ("Click", "inspect a cell"),
    ("Double click", "fly down to it"),
    ("F", "fit the world to the window"),
    ("Space", "pause and play"),
    (".", "one tick"),
    ("Page Up, Page Down", "faster, slower"),
    ("V, L", "the next view, the view of life"),
    ("1 to 9", "a tool"),
    ("[ and ]", "the size of the brush"),
    ("Esc", "put down the tool, highlight nothing, and close the hints"),
    ("H", "hide the panels"),
    ("P", "a screenshot"),
    ("N, Ctrl+O", "a new world; open a file, or drop one on the window"),
    ("Ctrl+S, Ctrl+E", "save the world; export its recording"),
    ("Ctrl+V", "open a link that someone has shared"),
    if IN_PAGE {
        ("C", "share a link to this world")
    } else {
        ("Ctrl+Q", "quit, with an autosave")
    },
];

fn zoom(desk: &mut Desk, factor: f32) {
    desk.camera.zoom_at(desk.camera.canvas.center(), factor);
}

pub fn obey(ui: &Ui, desk: &mut Desk) {
    let is_modal = ui.memory(|memory| memory.top_modal_layer().is_some());
    if is_modal || egui::Popup::is_any_open(ui.ctx()) {
        return;
    }
    let press = |modifiers, key| ui.input_mut(|input| input.count_and_consume_key(modifiers, key));
    for (key, deed) in COMMANDS {
        (0..press(Modifiers::COMMAND, key).min(1)).for_each(|_| deed(desk));
    }
    if ui.ctx().egui_wants_keyboard_input() {
        return;
    }
    let pasted =
        |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
    if let Some(link) = ui.input(|input| input.events.iter().find_map(pasted)) {
        desk.follow(&link);
    }
    for (key, deed) in PLAIN {
        (0..press(Modifiers::NONE, key)).for_each(|_| deed(desk));
    }
    for (digit, kit) in (1..).zip(&TOOLS) {
        if Key::from_name(&format!("{digit}")).is_some_and(|key| press(Modifiers::NONE, key) > 0) {
            desk.brush.tool = kit.tool;
        }
    }
    let (way, seconds) = ui.input(|input| {
        let along = |back, on| f32::from(input.key_down(back)) - f32::from(input.key_down(on));
        (
            vec2(along(Key::ArrowLeft, Key::ArrowRight), along(Key::ArrowUp, Key::ArrowDown)),
            input.stable_dt,
        )
    });
    if way != Vec2::ZERO {
        desk.camera.drag(way * PANNING * seconds.min(0.1));
        ui.ctx().request_repaint();
    }
}

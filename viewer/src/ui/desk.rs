//! What the panels share.

use std::sync::Arc;

use gigaplate_engine::{
    Highlight, Inspection, Legend, Organism, Outline, PaintedDisc, Parameter, Size, TraitHistogram,
    View,
};

use super::brush::{Brush, Tool};
use super::clicks::Clicks;
use super::draft::Draft;
use super::library::{Change, Library};
use super::notices::{Notices, Topic};
use crate::IN_PAGE;
use crate::camera::{Camera, middle_of};
use crate::files::{Files, Wish};
use crate::share::{self, Outlook, Shared};
use crate::world::{About, Count, Order, Sight, Start, Status};

/// Ticks a second.
pub const SLOWEST: f64 = 1.0;
/// The top of the slider, which stands for no limit.
pub const FASTEST: f64 = 2048.0;
/// A canvas is taken for a phone's if its width is a smaller share of its height.
const UPRIGHT: f32 = 0.8;
/// Points to a position, on arriving at a cell.
const VISITING_ZOOM: f32 = 14.0;

/// What the driver has told of the world.
#[derive(Default)]
pub struct Known {
    pub about: Option<About>,
    pub busy: Option<String>,
    pub status: Status,
    /// What the picture shows, and what its colours mean.
    pub sight: Option<Sight>,
    pub legend: Legend,
    pub count: Option<Count>,
    pub outline: Arc<Outline>,
    pub histograms: Vec<TraitHistogram>,
    pub inspection: Option<Inspection>,
    pub painted: Vec<PaintedDisc>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Charts,
    Traits,
    Tree,
    Species,
    Cell,
    Lab,
    Parameters,
}

/// What the user has chosen, and what is to be sent at the end of the frame.
pub struct Desk {
    pub camera: Camera,
    pub view: View,
    pub highlight: Highlight,
    pub running: bool,
    /// Ticks a second while it runs, up to infinity.
    pub speed: f64,
    pub brush: Brush,
    pub draft: Draft,
    /// Those with changes, which have made way for another.
    pub earlier_drafts: Vec<Draft>,
    pub library: Library,
    pub library_changes: Vec<Change>,
    /// What stands in a parameter's field, and has yet to be set.
    pub typed: Option<(&'static Parameter, String)>,
    pub clicks: Clicks,
    pub tab: Tab,
    /// Unset until the window's width is known.
    pub side_panel: Option<bool>,
    /// Whether the world is all that shows.
    pub bare: bool,
    pub picking: bool,
    pub helping: bool,
    pub hinting: bool,
    /// Whether it still says that the world is smaller than its scenario's.
    pub telling_size: bool,
    pub telling_end: bool,
    /// Whether the next cell that is located is only to be brought into view.
    is_framing: bool,
    /// Whether the last autosave of the timeline failed.
    pub is_unsavable: bool,
    pub lacks_webgpu: bool,
    pub wants_screenshot: bool,
    pub wants_to_quit: bool,
    /// What to open if the first world does not come.
    pub fallback: Option<Start>,
    pub notices: Notices,
    pub orders: Vec<Order>,
    pub wishes: Vec<Wish>,
}

impl Desk {
    pub fn new(files: &dyn Files) -> Self {
        let library = Library::new();
        let mut desk = Self {
            camera: Camera::over(Size::FULL),
            view: View::Life,
            highlight: Highlight::Everything,
            running: true,
            speed: f64::INFINITY,
            brush: Brush::default(),
            draft: Draft::of(library.first()),
            earlier_drafts: Vec::new(),
            library,
            library_changes: Vec::new(),
            typed: None,
            clicks: Clicks::default(),
            tab: Tab::Charts,
            side_panel: None,
            bare: false,
            picking: false,
            helping: false,
            hinting: files.autosaves().is_empty(),
            telling_size: true,
            telling_end: true,
            is_framing: false,
            is_unsavable: false,
            lacks_webgpu: false,
            wants_screenshot: false,
            wants_to_quit: false,
            fallback: None,
            notices: Notices::default(),
            orders: Vec::new(),
            wishes: Vec::new(),
        };
        desk.refresh_library(files);
        desk
    }

    /// What was typed goes first, since it belongs to the moment that the order may leave.
    pub fn order(&mut self, order: Order) {
        if order.is_command() || matches!(order, Order::Open(_)) {
            self.notices.settle(Topic::Refusal);
        }
        if let Order::Restore(_) = order {
            self.notices.settle(Topic::SetAside);
        }
        self.set_typed();
        self.orders.push(order);
    }

    pub fn set_typed(&mut self) {
        let Some((Parameter { key, .. }, text)) = self.typed.take() else { return };
        match text.trim().parse::<f64>() {
            Ok(number) if number.is_finite() => self.set(key, format!("{number:?}")),
            _ => {
                self.notices.warn(Topic::Refusal, format!("{key} takes a number, not \"{text}\"."))
            }
        }
    }

    pub fn set(&mut self, key: &str, value: String) {
        self.order(Order::Command(format!("do = 'set'\nkey = '{key}'\nvalue = {value}")));
    }

    /// Turns to a new world.
    pub fn meet(&mut self, About { scenario, outlook, running, .. }: &About) {
        let canvas = self.camera.canvas;
        (self.camera, self.view) = (Camera::over(scenario.size()), scenario.view());
        // On a phone the whole world would be a thin strip, so it starts on a part with cells.
        self.is_framing =
            canvas.aspect_ratio() < UPRIGHT && outlook.is_none_or(|own| own.camera.is_none());
        if self.is_framing {
            self.orders.push(Order::Locate(Highlight::Everything));
        }
        (self.highlight, self.telling_size, self.fallback) = (Highlight::Everything, true, None);
        (self.running, self.telling_end) = (running.unwrap_or(self.running), true);
        [Topic::Caution, Topic::SetAside].into_iter().for_each(|topic| self.notices.settle(topic));
        if let Some(outlook) = outlook {
            self.view = outlook.view;
            outlook.camera.into_iter().for_each(|pose| self.camera.fly_to_pose(pose));
        }
    }

    /// Goes to a cell that has been located.
    pub fn approach(&mut self, found: Option<[u32; 2]>) {
        let (world, camera) = (self.camera.world(), &mut self.camera);
        match (std::mem::take(&mut self.is_framing), found.map(middle_of)) {
            (true, found) => {
                let zoom = (camera.canvas.size() / world.size()).max_elem();
                let margin = (camera.canvas.size() / zoom).min(world.size()) / 2.0;
                camera.fly_to(
                    found.unwrap_or(world.center()).clamp(world.min + margin, world.max - margin),
                    zoom,
                );
            }
            (false, Some(place)) => camera.fly_to(place, camera.zoom.max(VISITING_ZOOM)),
            (false, None) => self.notices.say("None of its cells is alive."),
        }
    }

    /// Says why something was not done, and sees that there is a world all the same.
    pub fn refuse(&mut self, cause: String) {
        self.notices.warn(Topic::Refusal, cause);
        self.fall_back();
    }

    pub fn fall_back(&mut self) {
        self.orders.extend(self.fallback.take().map(Order::Open));
    }

    pub fn follow(&mut self, link: &str) {
        match share::read(link) {
            Ok(Shared::World(recording, outlook)) => {
                self.order(Order::Open(Start::shared(recording, outlook)))
            }
            Ok(Shared::Scenario(builder, size)) => self.order(Order::Open(match size {
                Some(size) => Start::scenario(builder.size(size)),
                None => Start::fitted(builder),
            })),
            Ok(Shared::Organism(organism)) => {
                self.notices.say(format!("{} is in the lab, ready to sow.", organism.name));
                self.study(&organism);
                self.fall_back();
            }
            Err(cause) => self.refuse(format!("The link: {cause}")),
        }
    }

    pub fn wants_histograms(&self) -> bool {
        self.tab == Tab::Traits && self.side_panel == Some(true) && !self.bare
    }

    pub fn step(&mut self) {
        self.running = false;
        self.order(Order::Step);
    }

    pub fn share(&mut self) {
        if IN_PAGE {
            self.order(Order::Share(Outlook { view: self.view, camera: self.camera.pose() }));
        }
    }

    pub fn turn_to(&mut self, tab: Tab) {
        (self.tab, self.side_panel) = (tab, Some(true));
    }

    /// Highlights something, or puts the light out if that already is.
    pub fn toggle(&mut self, highlight: Highlight) {
        self.highlight =
            if self.highlight == highlight { Highlight::Everything } else { highlight };
    }

    pub fn visit(&mut self, highlight: Highlight) {
        self.highlight = highlight.clone();
        self.order(Order::Locate(highlight));
    }

    pub fn dab(&mut self, at: [u32; 2]) {
        let command = self.brush.command(at);
        if self.brush.tool != Tool::Inoculate {
            return self.order(Order::Command(command));
        }
        match self.draft.organism() {
            Ok(organism) => self.order(Order::Inoculate(organism, command)),
            Err(mistake) => {
                self.notices.warn(Topic::Draft, format!("The lab's organism: {}", mistake.cause))
            }
        }
    }

    /// Whether anything has been typed that is kept nowhere.
    #[cfg(target_arch = "wasm32")]
    pub fn has_unsaved_text(&self) -> bool {
        self.typed.is_some() || self.draft.is_unsaved() || !self.earlier_drafts.is_empty()
    }

    /// Puts a draft in the lab's editor, and keeps any work that was there.
    pub fn edit(&mut self, draft: Draft) {
        let earlier = std::mem::replace(&mut self.draft, draft);
        self.earlier_drafts.extend(earlier.is_unsaved().then_some(earlier));
    }

    /// Opens an organism in the lab.
    pub fn study(&mut self, organism: &Organism) {
        self.edit(Draft::of(organism));
        self.turn_to(Tab::Lab);
    }

    /// Adds organisms to the library, beside any of the same name.
    pub fn import(&mut self, organisms: Vec<Organism>) {
        self.notices.settle(Topic::Refusal);
        self.library_changes.push(Change::Add(organisms));
    }

    pub fn refresh_library(&mut self, files: &dyn Files) {
        self.notices.settle(Topic::Library);
        if let Err(cause) = self.library.refresh(files) {
            self.notices.warn(Topic::Library, cause);
        }
    }

    pub fn change_library(&mut self, files: &dyn Files) {
        for change in std::mem::take(&mut self.library_changes) {
            self.notices.settle(Topic::Library);
            let outcome = self.library.change(&change, files);
            let asked = if let Change::Add(organisms) = &change { organisms.first() } else { None };
            let is_in_editor = asked.is_some() && self.draft.organism().ok().as_ref() == asked;
            match outcome.as_deref() {
                Ok([]) => {}
                Ok(added @ [first, ..]) => {
                    self.notices.say(match added.len() {
                        1 => format!("{} is in the library.", first.name),
                        count => format!("{count} organisms are in the library."),
                    });
                    if is_in_editor {
                        self.draft = Draft::of(first);
                    }
                    self.study(first);
                }
                Err(cause) => {
                    self.notices.warn(Topic::Library, cause.clone());
                    if let Some(organism) = asked.filter(|_| !is_in_editor) {
                        self.edit(Draft::only_copy_of(organism));
                    }
                }
            }
        }
    }
}

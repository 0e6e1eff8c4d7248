//! What the panels share.

use std::sync::Arc;

use gigaplate_engine::{
    Highlight, Inspection, Legend, Organism, Outline, Size, TraitHistogram, View,
};

use super::brush::{Brush, Tool};
use super::draft::Draft;
use super::library::Library;
use super::notices::Notices;
use crate::IN_PAGE;
use crate::camera::Camera;
use crate::files::{Files, Wish};
use crate::share::{self, Outlook, Shared};
use crate::world::{About, Count, Order, Sight, Start, Status};

/// Ticks a second.
pub const SLOWEST: f64 = 1.0;
/// The top of the slider, which stands for no limit.
pub const FASTEST: f64 = 2048.0;
/// A canvas is taken for a phone's if its width is a smaller share of its height.
const UPRIGHT: f32 = 0.8;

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
    pub library: Library,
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
        let mut notices = Notices::default();
        let library = Library::read(files.library(), &mut notices);
        Self {
            camera: Camera::over(Size::FULL),
            view: View::Life,
            highlight: Highlight::Everything,
            running: true,
            speed: f64::INFINITY,
            brush: Brush::default(),
            draft: Draft::of(library.first()),
            library,
            tab: Tab::Charts,
            side_panel: None,
            bare: false,
            picking: false,
            helping: false,
            hinting: files.autosaves().is_empty(),
            telling_size: true,
            lacks_webgpu: false,
            wants_screenshot: false,
            wants_to_quit: false,
            fallback: None,
            notices,
            orders: Vec::new(),
            wishes: Vec::new(),
        }
    }

    pub fn order(&mut self, order: Order) {
        self.orders.push(order);
    }

    /// Turns to a new world.
    pub fn meet(&mut self, About { scenario, outlook, .. }: &About) {
        let canvas = self.camera.canvas;
        (self.camera, self.view) = (Camera::over(scenario.size()), scenario.view());
        // On a phone the whole world would be a thin strip.
        if canvas.aspect_ratio() < UPRIGHT {
            let world = self.camera.world();
            self.camera.fly_to(world.center(), (canvas.size() / world.size()).max_elem());
        }
        (self.highlight, self.telling_size, self.fallback) = (Highlight::Everything, true, None);
        if let Some(outlook) = outlook {
            self.view = outlook.view;
            outlook.camera.into_iter().for_each(|pose| self.camera.fly_to_pose(pose));
        }
    }

    /// Says why something was not done, and sees that there is a world all the same.
    pub fn refuse(&mut self, cause: String) {
        self.notices.warn(cause);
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
            Err(mistake) => self.notices.warn(format!("The lab's organism: {}", mistake.cause)),
        }
    }

    /// Opens an organism in the lab.
    pub fn study(&mut self, organism: &Organism) {
        self.draft = Draft::of(organism);
        self.turn_to(Tab::Lab);
    }

    /// Adds organisms to the library, beside any of the same name.
    pub fn import(&mut self, organisms: Vec<Organism>) {
        let kept: Vec<_> =
            organisms.into_iter().map(|organism| self.library.add(organism)).collect();
        self.notices.say(match &kept[..] {
            [only] => format!("{} is in the library.", only.name),
            all => format!("{} organisms are in the library.", all.len()),
        });
        self.store_library();
        kept.first().into_iter().for_each(|first| self.study(first));
    }

    pub fn store_library(&mut self) {
        match self.library.text() {
            Ok(text) => self.wishes.push(Wish::KeepLibrary(text)),
            Err(cause) => self.notices.warn(cause),
        }
    }
}

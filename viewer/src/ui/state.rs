//! The state that the panels share and change.

use gigaplate_engine::viewing::Highlight;
use gigaplate_engine::{Command, Error, Organism, Size, View};

use super::brush::{Brush, Tool};
use super::double_click::DoubleClick;
use super::draft::Draft;
use super::editor::edits::Edits;
use super::library::{Library, LibraryChange};
use super::notices::{Notices, Topic};
use super::repertoire::Repertoire;
use crate::render::camera::{Camera, CellStyle, centre_of};
use crate::storage::link::{self, LinkContent, Viewpoint};
use crate::storage::requests::{FileRequest, Storage};
use crate::target::IN_BROWSER;
use crate::world::messages::{Request, WorldInfo};
use crate::world::opening::Start;

/// In ticks per second.
pub const MIN_SPEED: f64 = 1.0;
/// The top of the slider, which stands for no limit.
pub const MAX_SPEED: f64 = 2048.0;
/// A canvas with a smaller ratio of width to height is treated as a phone's.
const PORTRAIT_ASPECT: f32 = 0.8;
/// The zoom on flying to a located cell, in points per position.
const LOCATE_ZOOM: f32 = 14.0;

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
pub struct UiState {
    pub repertoire: Repertoire,
    pub camera: Camera,
    pub view: View,
    pub highlight: Highlight,
    pub running: bool,
    /// In ticks per second, up to infinity.
    pub speed: f64,
    pub brush: Brush,
    pub draft: Draft,
    /// Unsaved drafts that another has replaced in the editor.
    pub earlier_drafts: Vec<Draft>,
    pub edits: Edits,
    pub library: Library,
    pub library_changes: Vec<LibraryChange>,
    /// The key of a parameter or a value, and text in its field that has not been committed yet.
    pub typed_parameter: Option<(String, String)>,
    pub double_click: DoubleClick,
    pub tab: Tab,
    /// Whether it is open. None until the window's width is known.
    pub side_panel: Option<bool>,
    /// Whether only the map is shown.
    pub panels_hidden: bool,
    pub show_editor: bool,
    pub show_new_world: bool,
    pub show_help: bool,
    pub show_hint: bool,
    /// The note that the world is smaller than its scenario asks, or runs without WebGPU.
    pub show_size_note: bool,
    pub show_end_card: bool,
    /// Whether the next located cell only decides which part of the world fills the canvas.
    awaits_first_view: bool,
    /// Whether the last autosave of the timeline failed.
    pub autosave_failed: bool,
    pub lacks_webgpu: bool,
    pub wants_screenshot: bool,
    pub wants_to_quit: bool,
    /// What to open if the first world fails to open.
    pub fallback: Option<Start>,
    pub notices: Notices,
    pub requests: Vec<Request>,
    pub file_requests: Vec<FileRequest>,
}

impl UiState {
    pub fn new(storage: &dyn Storage) -> Self {
        let library = Library::new();
        let mut state = Self {
            repertoire: Repertoire::standard(),
            camera: Camera::new(Size::FULL),
            view: View::Life,
            highlight: Highlight::Everything,
            running: true,
            speed: f64::INFINITY,
            brush: Brush::default(),
            draft: Draft::of(library.default_organism()),
            earlier_drafts: Vec::new(),
            edits: Edits::default(),
            library,
            library_changes: Vec::new(),
            typed_parameter: None,
            double_click: DoubleClick::default(),
            tab: Tab::Charts,
            side_panel: None,
            panels_hidden: false,
            show_editor: false,
            show_new_world: false,
            show_help: false,
            show_hint: storage.autosaves().is_empty(),
            show_size_note: true,
            show_end_card: true,
            awaits_first_view: false,
            autosave_failed: false,
            lacks_webgpu: false,
            wants_screenshot: false,
            wants_to_quit: false,
            fallback: None,
            notices: Notices::default(),
            requests: Vec::new(),
            file_requests: Vec::new(),
        };
        state.refresh_library(storage);
        state
    }

    /// Queues a request for the driver. Any typed parameter goes first, since the request may move
    /// the world to another tick.
    pub fn send(&mut self, request: Request) {
        if request.is_command() || matches!(request, Request::Open(_)) {
            self.notices.clear(Topic::Failure);
        }
        if let Request::RestoreHistory(_) = request {
            self.notices.clear(Topic::SetAside);
        }
        self.commit_typed_parameter();
        self.requests.push(request);
    }

    pub fn commit_typed_parameter(&mut self) {
        let Some((key, text)) = self.typed_parameter.take() else { return };
        match text.trim().parse::<f64>() {
            Ok(number) if number.is_finite() => self.send_command(Command::set(&key, number)),
            _ => {
                self.notices.warn(Topic::Failure, format!("{key} takes a number, not \"{text}\"."))
            }
        }
    }

    /// Sends a command, or shows why it could not be made.
    pub fn send_command(&mut self, command: Result<Command, Error>) {
        match command {
            Ok(command) => self.send(Request::Command(command)),
            Err(error) => {
                self.notices.clear(Topic::Failure);
                self.notices.warn(Topic::Failure, error.to_string());
            }
        }
    }

    /// Resets the camera, the view and the notices for a new world.
    pub fn on_world_opened(&mut self, info: &WorldInfo) {
        let WorldInfo { scenario, viewpoint, running, .. } = info;
        let is_edit = self.edits.has_launched(info);
        if let Some(name) = self.edits.on_world_opened(info) {
            self.notices.inform(format!("Your edit of {name} is kept, under Scenario."));
        }
        let before = std::mem::replace(&mut self.repertoire, Repertoire::of(scenario));
        self.keep_to_repertoire();
        // An edit is seen as the world before it was, so that the two can be compared.
        let has_view = self.repertoire.views.contains(&self.view);
        if !(is_edit && has_view && before.first_view == scenario.view()) {
            self.view = scenario.view();
        }
        let (canvas, camera) = (self.camera.canvas, Camera::new(scenario.size()));
        let keeps_camera = is_edit && camera.bounds() == self.camera.bounds();
        if !keeps_camera {
            self.camera = camera;
        }
        self.camera.cell_style = match scenario.has_standard_biology() {
            _ if scenario.has_bodies() => CellStyle::Bodies,
            true => CellStyle::Sprites,
            false => CellStyle::Squares,
        };
        // On a phone the whole world would be a thin strip, so it starts on a part with cells.
        self.awaits_first_view = canvas.aspect_ratio() < PORTRAIT_ASPECT
            && !is_edit
            && viewpoint.is_none_or(|viewpoint| viewpoint.camera.is_none());
        if self.awaits_first_view {
            self.requests.push(Request::Locate(Highlight::Everything));
        }
        (self.highlight, self.show_size_note, self.fallback) = (Highlight::Everything, true, None);
        (self.running, self.show_end_card) = (running.unwrap_or(self.running), true);
        [Topic::Caution, Topic::SetAside].into_iter().for_each(|topic| self.notices.clear(topic));
        if let Some(viewpoint) = viewpoint {
            match viewpoint.view.map(|view| scenario.view_named(view.name())) {
                Some(Ok(view)) => self.view = view,
                Some(Err(error)) => self.notices.warn(Topic::Failure, format!("The link: {error}")),
                None => {}
            }
            viewpoint.camera.into_iter().for_each(|pose| self.camera.fly_to_pose(pose));
        }
    }

    fn keep_to_repertoire(&mut self) {
        if !self.repertoire.has_tab(self.tab) {
            self.tab = Tab::Charts;
        }
        self.brush.keep_to(&self.repertoire);
    }

    /// Handles the driver's answer to [`Request::Locate`].
    pub fn fly_to_located(&mut self, found: Option<[u32; 2]>) {
        let (bounds, camera) = (self.camera.bounds(), &mut self.camera);
        match (std::mem::take(&mut self.awaits_first_view), found.map(centre_of)) {
            (true, found) => {
                let zoom = (camera.canvas.size() / bounds.size()).max_elem();
                let margin = (camera.canvas.size() / zoom).min(bounds.size()) / 2.0;
                camera.fly_to(
                    found
                        .unwrap_or(bounds.center())
                        .clamp(bounds.min + margin, bounds.max - margin),
                    zoom,
                );
            }
            (false, Some(place)) => camera.fly_to(place, camera.zoom.max(LOCATE_ZOOM)),
            (false, None) => self.notices.inform("None of its cells is alive."),
        }
    }

    /// Warns of a failure, and opens the fallback if there is no world yet.
    pub fn report_failure(&mut self, cause: String) {
        self.notices.warn(Topic::Failure, cause);
        self.open_fallback();
    }

    pub fn open_fallback(&mut self) {
        self.requests.extend(self.fallback.take().map(Request::Open));
    }

    pub fn open_link(&mut self, link: &str) {
        match link::read(link) {
            Ok(LinkContent::World(shared)) => self.send(Request::Open(Start::shared(shared))),
            Ok(LinkContent::Scenario(builder, size)) => self.send(Request::Open(match size {
                Some(size) => Start::scenario(builder.size(size)),
                None => Start::fitted(builder),
            })),
            Ok(LinkContent::Organism(organism)) => {
                self.notices.inform(format!("{} is in the lab, ready to sow.", organism.name));
                self.open_in_lab(&organism);
                self.open_fallback();
            }
            Err(cause) => self.report_failure(format!("The link: {cause}")),
        }
    }

    pub fn wants_histograms(&self) -> bool {
        self.tab == Tab::Traits && self.side_panel == Some(true) && !self.panels_hidden
    }

    pub fn step(&mut self) {
        self.running = false;
        self.send(Request::Step);
    }

    pub fn share(&mut self) {
        if IN_BROWSER {
            self.send(Request::Share(Viewpoint {
                view: Some(self.view),
                camera: self.camera.pose(),
            }));
        }
    }

    pub fn open_tab(&mut self, tab: Tab) {
        (self.tab, self.side_panel) = (tab, Some(true));
    }

    /// Highlights something, or clears the highlight if it is already on that.
    pub fn toggle_highlight(&mut self, highlight: Highlight) {
        self.highlight =
            if self.highlight == highlight { Highlight::Everything } else { highlight };
    }

    pub fn highlight_and_locate(&mut self, highlight: Highlight) {
        self.highlight = highlight.clone();
        self.send(Request::Locate(highlight));
    }

    pub fn apply_brush(&mut self, at: [u32; 2]) {
        let organism = match (self.brush.tool, self.repertoire.has_standard_biology) {
            (Tool::Inoculate, true) => Some(self.draft.organism()),
            (Tool::Inoculate, false) => {
                self.repertoire.organisms.get(self.brush.organism).cloned().map(Ok)
            }
            _ => None,
        };
        match organism.transpose() {
            Ok(organism) => {
                if let Some(command) =
                    self.brush.command(at, organism.as_ref(), &self.repertoire).transpose()
                {
                    self.send_command(command);
                }
            }
            Err(error) => {
                self.notices.warn(Topic::Draft, format!("The lab's organism: {}", error.cause))
            }
        }
    }

    /// Whether the user has typed anything that is not saved.
    #[cfg(target_arch = "wasm32")]
    pub fn has_unsaved_text(&self) -> bool {
        self.typed_parameter.is_some()
            || self.draft.is_unsaved()
            || !self.earlier_drafts.is_empty()
            || self.edits.has_unsaved()
    }

    /// Puts a draft in the lab's editor, and keeps the previous one if it is unsaved.
    pub fn edit_draft(&mut self, draft: Draft) {
        let previous = std::mem::replace(&mut self.draft, draft);
        self.earlier_drafts.extend(previous.is_unsaved().then_some(previous));
    }

    /// Opens an organism in the lab.
    pub fn open_in_lab(&mut self, organism: &Organism) {
        self.edit_draft(Draft::of(organism));
        self.open_tab(Tab::Lab);
    }

    /// Adds organisms to the library, without replacing any of the same name.
    pub fn import(&mut self, organisms: Vec<Organism>) {
        self.notices.clear(Topic::Failure);
        self.library_changes.push(LibraryChange::Add(organisms));
    }

    pub fn refresh_library(&mut self, storage: &dyn Storage) {
        self.notices.clear(Topic::Library);
        if let Err(cause) = self.library.refresh(storage) {
            self.notices.warn(Topic::Library, cause);
        }
    }

    pub fn apply_library_changes(&mut self, storage: &dyn Storage) {
        for change in std::mem::take(&mut self.library_changes) {
            self.notices.clear(Topic::Library);
            let outcome = self.library.change(&change, storage);
            let first_added =
                if let LibraryChange::Add(organisms) = &change { organisms.first() } else { None };
            let is_in_editor =
                first_added.is_some() && self.draft.organism().ok().as_ref() == first_added;
            match outcome.as_deref() {
                Ok([]) => {}
                Ok(added @ [first, ..]) => {
                    self.notices.inform(match added.len() {
                        1 => format!("{} is in the library.", first.name),
                        count => format!("{count} organisms are in the library."),
                    });
                    if is_in_editor {
                        self.draft = Draft::of(first);
                    }
                    self.open_in_lab(first);
                }
                Err(cause) => {
                    self.notices.warn(Topic::Library, cause.clone());
                    if let Some(organism) = first_added.filter(|_| !is_in_editor) {
                        self.edit_draft(Draft::only_copy_of(organism));
                    }
                }
            }
        }
    }
}

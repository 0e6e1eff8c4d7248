//! The app, on any platform. Each frame takes in the driver's updates, shows the panels, and sends
//! their requests.

pub mod controls;
pub mod device;
mod file_contents;
mod screenshots;

use gigaplate_engine::viewing::Highlight;

use self::file_contents::FileContents;
use self::screenshots::Screenshots;
use crate::render::layers;
use crate::render::map::MapRenderer;
use crate::storage::file::File;
use crate::storage::requests::{FileRequest, FileResponse, PageRequest, Storage};
use crate::ui::format::grouped;
use crate::ui::notices::Topic;
use crate::ui::panels::Panels;
use crate::ui::state::UiState;
use crate::ui::theme;
use crate::ui::world_state::WorldState;
use crate::world::messages::{Connection, PictureSpec, Request, Update};
use crate::world::opening::Start;

pub struct App {
    connection: Connection,
    storage: Box<dyn Storage>,
    /// Tests run without one, and then everything but the map is shown.
    pub renderer: Option<MapRenderer>,
    pub world: WorldState,
    pub state: UiState,
    panels: Panels,
    /// Counts both pictures and opened worlds. See [`Request::Draw`].
    pub pictures_received: u64,
    last_draw_request: Option<(PictureSpec, u64)>,
    /// None when the driver may have changed its own speed.
    sent_speed: Option<f64>,
    commands_sent: u32,
    commands_saved: u32,
    /// Whether the last autosave of a snapshot failed.
    snapshot_failed: bool,
    wanted_histograms: bool,
    screenshots: Screenshots,
}

impl App {
    pub fn new(
        ctx: &egui::Context,
        connection: Connection,
        storage: Box<dyn Storage>,
        renderer: Option<MapRenderer>,
    ) -> Self {
        theme::apply(ctx);
        Self {
            state: UiState::new(&*storage),
            connection,
            storage,
            renderer,
            world: WorldState::default(),
            panels: Panels::default(),
            pictures_received: 0,
            last_draw_request: None,
            sent_speed: None,
            commands_sent: 0,
            commands_saved: 0,
            snapshot_failed: false,
            wanted_histograms: false,
            screenshots: Screenshots::new(),
        }
    }

    pub fn open(&mut self, start: Start) {
        self.state.send(Request::Open(start));
    }

    /// Whether closing the app would lose a command.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn has_unsaved_commands(&self) -> bool {
        self.commands_sent > self.commands_saved
    }

    /// Handles what the driver and the storage have sent. It also runs while the window is hidden.
    pub fn poll(&mut self) {
        while let Ok(update) = self.connection.updates.try_recv() {
            self.handle_update(update);
        }
        if self.connection.updates.is_closed() {
            self.state.notices.warn(
                Topic::Other,
                "The simulation has failed. Start again, and resume an autosave.".into(),
            );
        }
        while let Some(response) = self.storage.poll_response() {
            self.handle_response(response);
        }
        while let Some(screenshot) = self.screenshots.poll() {
            match screenshot {
                Ok(file) => self.state.file_requests.push(FileRequest::Save(file)),
                Err(error) => self
                    .state
                    .notices
                    .warn(Topic::Failure, format!("The screenshot failed: {error}")),
            }
        }
        self.flush_requests();
    }

    fn handle_update(&mut self, update: Update) {
        let (world, state) = (&mut self.world, &mut self.state);
        match update {
            Update::Busy(busy) => world.busy = busy,
            Update::Opened(info) => {
                state.on_world_opened(&info);
                state
                    .file_requests
                    .push(FileRequest::Page(PageRequest::AddToHistory(info.name_patterns.clone())));
                self.sent_speed = None;
                *world = WorldState { info: Some(*info), ..WorldState::default() };
                self.renderer.iter_mut().for_each(MapRenderer::clear);
                self.pictures_received += 1;
            }
            Update::Status(status) => world.status = status,
            Update::Picture(picture) => {
                self.renderer.iter_mut().for_each(|renderer| renderer.upload(&picture));
                (world.picture_spec, world.legend) = (Some(picture.spec), picture.legend);
                self.pictures_received += 1;
            }
            Update::Summary(summary) => {
                let shown = world.summary.as_ref().map_or(&[][..], |last| &last.cautions);
                let new = summary.cautions.iter().filter(|caution| !shown.contains(caution));
                new.for_each(|caution| state.notices.warn(Topic::Caution, caution.clone()));
                state.notices.keep_only(Topic::Caution, &summary.cautions);
                world.summary = Some(*summary);
            }
            Update::LineageSummary(lineage_summary) => world.lineage_summary = lineage_summary,
            Update::Histograms(histograms) => world.histograms = histograms,
            Update::Painted(discs) => world.painted = discs,
            Update::Inspection(inspection) => world.inspection = Some(*inspection),
            Update::Portrait(portrait) => world.portrait = Some((*portrait, Default::default())),
            Update::Located(found) => state.fly_to_located(found),
            Update::HighlightGone(highlight) if highlight == state.highlight => {
                state.highlight = Highlight::Everything;
                state.notices.inform("What was highlighted has died out.");
            }
            Update::HighlightGone(_) => {}
            Update::Export(file) => state.file_requests.push(FileRequest::Save(file)),
            Update::Autosave(autosave) => state.file_requests.push(FileRequest::Autosave(autosave)),
            Update::SetAside(index, tick) => {
                let text = format!(
                    "This changes the past. The history up to tick {} is set aside.",
                    grouped(tick)
                );
                state.notices.clear(Topic::SetAside);
                state.notices.warn_with_action(
                    Topic::SetAside,
                    text,
                    "Bring it back".into(),
                    Request::RestoreHistory(index),
                );
            }
            Update::Paused => {
                (state.running, state.show_end_card, self.sent_speed) = (false, true, None)
            }
            Update::Shared(shared, name) => {
                state.file_requests.push(FileRequest::Page(PageRequest::ShareWorld(shared, name)));
            }
            Update::EditChecked(checked) => {
                if let Some(start) = state.edits.on_checked(*checked) {
                    state.send(Request::Open(start.running(true)));
                }
            }
            Update::Failed(cause) => state.report_failure(cause),
            Update::TooLarge(cause, size, other) => {
                state.notices.warn_with_action(
                    Topic::Failure,
                    cause,
                    format!("Start at {size}"),
                    Request::Open(other),
                );
                state.open_fallback();
            }
        }
    }

    pub fn handle_response(&mut self, response: FileResponse) {
        match response {
            FileResponse::Opened(file) => self.open_file(file),
            FileResponse::Done(text) => self.state.notices.inform(text),
            FileResponse::Failed(text) => self.state.report_failure(text),
            FileResponse::Autosaved(commands, outcome) => {
                self.handle_autosave_result(commands, outcome)
            }
        }
    }

    /// Warns once of a failure, and clears the warning when the same kind of file is next stored.
    fn handle_autosave_result(&mut self, commands: Option<u32>, outcome: Result<(), String>) {
        let (topic, has_failed, text) = match commands {
            Some(_) => (
                Topic::Timeline,
                &mut self.state.autosave_failed,
                "This world is not autosaved. Keep it with World, then Save.",
            ),
            None => (
                Topic::Snapshot,
                &mut self.snapshot_failed,
                "This world is autosaved, but will take longer to come back.",
            ),
        };
        match (std::mem::replace(has_failed, outcome.is_err()), outcome) {
            (_, Ok(())) => {
                self.state.notices.clear(topic);
                self.commands_saved = self.commands_saved.max(commands.unwrap_or(0));
            }
            (false, Err(cause)) => self.state.notices.warn(topic, format!("{text} {cause}")),
            (true, Err(_)) => {}
        }
        if self.state.autosave_failed {
            self.state.notices.clear(Topic::Snapshot);
        }
    }

    fn open_file(&mut self, file: File) {
        match FileContents::of(file) {
            Ok(FileContents::World(start)) => self.open(start),
            Ok(FileContents::Organisms(organisms)) => self.state.import(organisms),
            Err(cause) => self.state.report_failure(cause),
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        let ctx = ui.ctx().clone();
        #[cfg(not(target_arch = "wasm32"))]
        self.state.file_requests.extend(
            ctx.input(|input| input.raw.dropped_files.clone())
                .into_iter()
                .map(FileRequest::Dropped),
        );
        // This is a frame late, so that the menu that asked for it has closed.
        if std::mem::take(&mut self.state.wants_screenshot) {
            let name = format!("tick-{}.png", self.world.status.tick);
            self.screenshots.request(&ctx, self.state.camera.canvas, name);
        }
        // WebGL delivers a screenshot only while later frames are drawn.
        if self.screenshots.is_waiting() {
            ctx.request_repaint();
        }
        self.panels.show(ui, &self.world, &mut self.state, &*self.storage, self.renderer.as_mut());
        if ctx.input(|input| input.viewport().close_requested()) {
            self.state.commit_typed_parameter();
        }
        if self.state.wants_to_quit {
            ctx.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        if self.world.info.is_some() {
            self.request_picture(ctx.pixels_per_point());
        }
        self.flush_requests();
        self.storage.show(&ctx);
    }

    fn request_picture(&mut self, pixels_per_point: f32) {
        let max_side = self.renderer.as_ref().map_or(u32::MAX, MapRenderer::max_texture_side);
        let layers = layers::needed(&self.state.camera, pixels_per_point, max_side);
        let spec =
            PictureSpec { view: self.state.view, highlight: self.state.highlight.clone(), layers };
        let draw_request = Some((spec.clone(), self.pictures_received));
        if self.last_draw_request != draw_request {
            self.last_draw_request = draw_request;
            self.state.requests.push(Request::Draw(spec, self.pictures_received));
        }
    }

    fn flush_requests(&mut self) {
        let state = &mut self.state;
        let speed = if state.running { state.speed } else { 0.0 };
        state.apply_library_changes(&*self.storage);
        let previous = self.sent_speed.replace(speed);
        if previous != Some(speed) {
            if previous.is_some() {
                state.commit_typed_parameter();
            }
            // After the pending commands, but before any `Open`, since the new world may start
            // paused.
            let place = state.requests.iter().take_while(|request| request.is_command()).count();
            state.requests.insert(place, Request::Speed(speed));
        }
        let wanted = state.wants_histograms();
        if std::mem::replace(&mut self.wanted_histograms, wanted) != wanted {
            state.requests.push(Request::WantHistograms(wanted));
        }
        for request in state.requests.drain(..) {
            self.commands_sent += u32::from(request.is_command());
            // This fails only if the driver has ended, which `poll` reports.
            let _ = self.connection.requests.try_send(request);
        }
        state.file_requests.drain(..).for_each(|request| self.storage.request(request));
    }
}

impl eframe::App for App {
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.poll();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::PANEL.to_normalized_gamma_f32()
    }
}

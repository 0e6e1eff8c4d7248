//! One frame: take in the news, show the panels, and send on what they ask for.

use gigaplate_engine::Highlight;

use crate::camera::middle_of;
use crate::contents::Contents;
use crate::files::{Answer, Favour, File, Files, Wish};
use crate::render::{Painter, layers};
use crate::screenshots::Screenshots;
use crate::ui::{Desk, Known, Panels};
use crate::world::{Link, News, Order, Sight, Start};

/// Points to a position, on arriving at a cell.
const VISITING_ZOOM: f32 = 14.0;

pub struct App {
    link: Link,
    files: Box<dyn Files>,
    /// With none, everything but the world itself is shown.
    pub painter: Option<Painter>,
    pub known: Known,
    pub desk: Desk,
    panels: Panels,
    /// Shots and new worlds that have come.
    pub taken: u64,
    asked: Option<(Sight, u64)>,
    told_speed: f64,
    wanted_histograms: bool,
    screenshots: Screenshots,
}

impl App {
    pub fn new(
        ctx: &egui::Context,
        link: Link,
        files: Box<dyn Files>,
        painter: Option<Painter>,
    ) -> Self {
        crate::ui::dress(ctx);
        Self {
            desk: Desk::new(&*files),
            link,
            files,
            painter,
            known: Known::default(),
            panels: Panels::default(),
            taken: 0,
            asked: None,
            told_speed: 0.0,
            wanted_histograms: false,
            screenshots: Screenshots::new(),
        }
    }

    pub fn open(&mut self, start: Start) {
        self.desk.order(Order::Open(start));
    }

    /// It also runs while the window is hidden.
    pub fn take_news(&mut self) {
        while let Ok(news) = self.link.news.try_recv() {
            self.hear(news);
        }
        if self.link.news.is_closed() {
            self.desk
                .notices
                .warn("The simulation has failed. Start again, and resume an autosave.".into());
        }
        while let Some(answer) = self.files.answer() {
            self.take_answer(answer);
        }
        while let Some(taken) = self.screenshots.collect() {
            match taken {
                Ok(file) => self.desk.wishes.push(Wish::Save(file)),
                Err(error) => self.desk.notices.warn(format!("The screenshot failed: {error}")),
            }
        }
        self.send();
    }

    fn hear(&mut self, news: News) {
        let (known, desk) = (&mut self.known, &mut self.desk);
        match news {
            News::Busy(busy) => known.busy = busy,
            News::Opened(about) => {
                desk.meet(&about);
                *known = Known { about: Some(*about), ..Known::default() };
                self.painter.iter_mut().for_each(Painter::forget);
                self.taken += 1;
            }
            News::Status(status) => known.status = status,
            News::Shot(shot) => {
                self.painter.iter_mut().for_each(|painter| painter.take(&shot));
                (known.sight, known.legend) = (Some(shot.sight), shot.legend);
                self.taken += 1;
            }
            News::Count(count) => {
                let said = known.count.as_ref().map_or(&[][..], |last| &last.cautions);
                let new = count.cautions.iter().filter(|caution| !said.contains(caution));
                new.for_each(|caution| desk.notices.warn(caution.clone()));
                known.count = Some(*count);
            }
            News::Outline(outline) => known.outline = outline,
            News::Histograms(histograms) => known.histograms = histograms,
            News::Inspection(inspection) => known.inspection = Some(*inspection),
            News::Located(Some(at)) => {
                desk.camera.fly_to(middle_of(at), desk.camera.zoom.max(VISITING_ZOOM));
            }
            News::Located(None) => desk.notices.say("None of its cells is alive."),
            News::Gone(highlight) if highlight == desk.highlight => {
                desk.highlight = Highlight::Everything;
                desk.notices.say("What was highlighted has died out.");
            }
            News::Gone(_) => {}
            News::Export(file) => desk.wishes.push(Wish::Save(file)),
            News::Autosave(autosave) => desk.wishes.push(Wish::Autosave(autosave)),
            News::Paused => (desk.running, self.told_speed) = (false, 0.0),
            News::Shared(file, outlook) => {
                desk.wishes.push(Wish::OfPage(Favour::ShareWorld(file, outlook)));
            }
            News::Failed(cause) => desk.refuse(cause),
            News::TooLarge(cause, size, smaller) => {
                desk.notices.offer(cause, format!("Start at {size}"), smaller);
                desk.fall_back();
            }
        }
    }

    pub fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Opened(file) => self.take_file(file),
            Answer::Done(text) => self.desk.notices.say(text),
            Answer::Failed(text) => self.desk.refuse(text),
        }
    }

    fn take_file(&mut self, file: File) {
        match Contents::of(file) {
            Ok(Contents::World(start)) => self.open(start),
            Ok(Contents::Organisms(organisms)) => self.desk.import(organisms),
            Err(cause) => self.desk.refuse(cause),
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        let ctx = ui.ctx().clone();
        #[cfg(not(target_arch = "wasm32"))]
        self.desk.wishes.extend(
            ctx.input(|input| input.raw.dropped_files.clone()).into_iter().map(Wish::Dropped),
        );
        // A frame late, when the menu that asked for it has closed.
        if std::mem::take(&mut self.desk.wants_screenshot) {
            let name = format!("tick-{}.png", self.known.status.tick);
            self.screenshots.take(&ctx, self.desk.camera.canvas, name);
        }
        // WebGL delivers one only along with later frames.
        if self.screenshots.is_waiting() {
            ctx.request_repaint();
        }
        self.panels.show(ui, &self.known, &mut self.desk, &*self.files, self.painter.as_mut());
        if self.desk.wants_to_quit {
            ctx.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        if self.known.about.is_some() {
            self.look(ctx.pixels_per_point());
        }
        self.send();
        self.files.show(&ctx);
    }

    fn look(&mut self, pixels_per_point: f32) {
        let largest = self.painter.as_ref().map_or(u32::MAX, Painter::largest_side);
        let layers = layers::needed(&self.desk.camera, pixels_per_point, largest);
        let sight = Sight { view: self.desk.view, highlight: self.desk.highlight.clone(), layers };
        let asking = Some((sight.clone(), self.taken));
        if self.asked != asking {
            self.asked = asking;
            self.desk.order(Order::Look(sight, self.taken));
        }
    }

    fn send(&mut self) {
        let desk = &mut self.desk;
        let speed = if desk.running { desk.speed } else { 0.0 };
        // Before the rest, since it would cancel a seek.
        if std::mem::replace(&mut self.told_speed, speed) != speed {
            desk.orders.insert(0, Order::Speed(speed));
        }
        let wanted = desk.wants_histograms();
        if std::mem::replace(&mut self.wanted_histograms, wanted) != wanted {
            desk.order(Order::WantHistograms(wanted));
        }
        for order in desk.orders.drain(..) {
            // A driver that has ended takes the window with it.
            let _ = self.link.orders.try_send(order);
        }
        desk.wishes.drain(..).for_each(|wish| self.files.ask(wish));
    }
}

impl eframe::App for App {
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.take_news();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        crate::ui::PANEL.to_normalized_gamma_f32()
    }
}

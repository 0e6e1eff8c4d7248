//! One frame: take in the news, show the panels, and send on what they ask for.

use gigaplate_engine::Highlight;

use crate::contents::Contents;
use crate::files::{Answer, Favour, File, Files, Wish};
use crate::render::{Painter, layers};
use crate::screenshots::Screenshots;
use crate::ui::{Desk, Known, Panels, Topic, grouped};
use crate::world::{Link, News, Order, Sight, Start};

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
    /// None when the driver may have another.
    told_speed: Option<f64>,
    /// The commands that have been sent, and how many of them are autosaved.
    commands: [u32; 2],
    /// Whether the storing of snapshots has been said to fail.
    lacks_room: bool,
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
            told_speed: None,
            commands: [0; 2],
            lacks_room: false,
            wanted_histograms: false,
            screenshots: Screenshots::new(),
        }
    }

    pub fn open(&mut self, start: Start) {
        self.desk.order(Order::Open(start));
    }

    /// Whether closing it now would lose a command.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn has_unsaved_commands(&self) -> bool {
        self.commands[0] > self.commands[1]
    }

    /// It also runs while the window is hidden.
    pub fn take_news(&mut self) {
        while let Ok(news) = self.link.news.try_recv() {
            self.hear(news);
        }
        if self.link.news.is_closed() {
            self.desk.notices.warn(
                Topic::Other,
                "The simulation has failed. Start again, and resume an autosave.".into(),
            );
        }
        while let Some(answer) = self.files.answer() {
            self.take_answer(answer);
        }
        while let Some(taken) = self.screenshots.collect() {
            match taken {
                Ok(file) => self.desk.wishes.push(Wish::Save(file)),
                Err(error) => self
                    .desk
                    .notices
                    .warn(Topic::Refusal, format!("The screenshot failed: {error}")),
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
                desk.wishes.push(Wish::OfPage(Favour::Enter(about.wanted.clone())));
                self.told_speed = None;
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
                new.for_each(|caution| desk.notices.warn(Topic::Caution, caution.clone()));
                desk.notices.keep_only(Topic::Caution, &count.cautions);
                known.count = Some(*count);
            }
            News::Outline(outline) => known.outline = outline,
            News::Histograms(histograms) => known.histograms = histograms,
            News::Painted(discs) => known.painted = discs,
            News::Inspection(inspection) => known.inspection = Some(*inspection),
            News::Located(found) => desk.approach(found),
            News::Gone(highlight) if highlight == desk.highlight => {
                desk.highlight = Highlight::Everything;
                desk.notices.say("What was highlighted has died out.");
            }
            News::Gone(_) => {}
            News::Export(file) => desk.wishes.push(Wish::Save(file)),
            News::Autosave(autosave) => desk.wishes.push(Wish::Autosave(autosave)),
            News::SetAside(nth, tick) => {
                let text = format!(
                    "This changes the past. The history up to tick {} is set aside.",
                    grouped(tick)
                );
                desk.notices.settle(Topic::SetAside);
                desk.notices.offer(
                    Topic::SetAside,
                    text,
                    "Bring it back".into(),
                    Order::Restore(nth),
                );
            }
            News::Paused => (desk.running, desk.telling_end, self.told_speed) = (false, true, None),
            News::Shared(file, outlook) => {
                desk.wishes.push(Wish::OfPage(Favour::ShareWorld(file, outlook)));
            }
            News::Failed(cause) => desk.refuse(cause),
            News::TooLarge(cause, size, other) => {
                desk.notices.offer(
                    Topic::Refusal,
                    cause,
                    format!("Start at {size}"),
                    Order::Open(other),
                );
                desk.fall_back();
            }
        }
    }

    pub fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Opened(file) => self.take_file(file),
            Answer::Done(text) => self.desk.notices.say(text),
            Answer::Failed(text) => self.desk.refuse(text),
            Answer::Autosaved(commands, outcome) => self.take_receipt(commands, outcome),
        }
    }

    /// A failure is told once, and withdrawn when the same kind of file is stored again.
    fn take_receipt(&mut self, commands: Option<u32>, outcome: Result<(), String>) {
        let (topic, has_failed, words) = match commands {
            Some(_) => (
                Topic::Timeline,
                &mut self.desk.is_unsavable,
                "This world is not autosaved. Keep it with World, then Save.",
            ),
            None => (
                Topic::Snapshot,
                &mut self.lacks_room,
                "This world is autosaved, but will take longer to come back.",
            ),
        };
        match (std::mem::replace(has_failed, outcome.is_err()), outcome) {
            (_, Ok(())) => {
                self.desk.notices.settle(topic);
                self.commands[1] = self.commands[1].max(commands.unwrap_or(0));
            }
            (false, Err(cause)) => self.desk.notices.warn(topic, format!("{words} {cause}")),
            (true, Err(_)) => {}
        }
        if self.desk.is_unsavable {
            self.desk.notices.settle(Topic::Snapshot);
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
        if ctx.input(|input| input.viewport().close_requested()) {
            self.desk.set_typed();
        }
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
            self.desk.orders.push(Order::Look(sight, self.taken));
        }
    }

    fn send(&mut self) {
        let desk = &mut self.desk;
        let speed = if desk.running { desk.speed } else { 0.0 };
        desk.change_library(&*self.files);
        let was = self.told_speed.replace(speed);
        if was != Some(speed) {
            if was.is_some() {
                desk.set_typed();
            }
            // After the commands of this moment, and before a world that may want to stand still.
            let place = desk.orders.iter().take_while(|order| order.is_command()).count();
            desk.orders.insert(place, Order::Speed(speed));
        }
        let wanted = desk.wants_histograms();
        if std::mem::replace(&mut self.wanted_histograms, wanted) != wanted {
            desk.orders.push(Order::WantHistograms(wanted));
        }
        for order in desk.orders.drain(..) {
            self.commands[0] += u32::from(order.is_command());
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

//! Carrying out the window's orders.

use gigaplate_engine::{Error, Organism, Result, Simulation};

use super::Driver;
use crate::files::{Autosave, File};
use crate::world::chores::Chores;
use crate::world::opening::Opened;
use crate::world::{About, News, Order, Start, Status, latency};

impl Driver {
    pub(super) async fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Open(start) => self.open(start).await?,
            Order::Look(sight, taken) => {
                (self.easel.wanted, self.easel.taken) = (Some(sight), taken)
            }
            Order::Speed(speed) => {
                self.pace.set_speed(speed);
                self.target = None;
            }
            Order::WantHistograms(wanted) => self.wants_histograms = wanted,
            Order::Step => self.step(1).await?,
            Order::Seek(tick) => self.seek(tick).await?,
            Order::Command(command) => self.command(|_| command).await?,
            Order::Inoculate(organism, place) => {
                self.command(|world| inoculation(world, organism, &place)).await?
            }
            Order::Inspect(at) => self.inspect(at).await?,
            Order::Locate(highlight) => {
                if let Some((world, _)) = &mut self.world {
                    self.post.send(News::Located(world.locate(&highlight).await?));
                }
            }
            Order::ExportSnapshot => self.export(true, News::Export).await?,
            Order::ExportRecording => self.export(false, News::Export).await?,
            Order::Share(outlook) => self.export(false, |file| News::Shared(file, outlook)).await?,
        }
        Ok(())
    }

    async fn inspect(&mut self, at: [u32; 2]) -> Result<()> {
        let Some((world, chores)) = &mut self.world else { return Ok(()) };
        self.post.send(News::Inspection(Box::new(world.inspect(at).await?)));
        chores.inspected = Some(at);
        Ok(())
    }

    async fn command(&mut self, words: impl FnOnce(&Simulation) -> String) -> Result<()> {
        let Some((world, chores)) = &mut self.world else { return Ok(()) };
        world.command(&words(world)).await?;
        chores.world_changed(world);
        (self.easel.stale, self.unsaved, self.branched, self.target) = (true, true, true, None);
        Ok(())
    }

    async fn export(&mut self, whole: bool, news: impl FnOnce(File) -> News) -> Result<()> {
        let Some((world, _)) = &mut self.world else { return Ok(()) };
        let mut bytes = Vec::new();
        self.post.send(News::Busy(Some("Packing the world".into())));
        if whole {
            world.save(&mut bytes).await?
        } else {
            world.recording().await?.write(&mut bytes)?
        }
        let name = format!("{}.{}", file_stem(world), if whole { "gplate" } else { "gprec" });
        self.post.send(News::Busy(None));
        self.post.send(news(File::new(name, bytes)));
        Ok(())
    }

    pub(super) async fn autosave(&mut self) -> Result<()> {
        self.settle_branch().await?;
        if let (true, Some((world, _)), Some(timeline)) =
            (self.unsaved, &mut self.world, &mut self.timeline)
        {
            let (bytes, world) = (timeline.keep(world).await?, self.world_number);
            self.post.send(News::Autosave(Autosave { world, bytes, is_last: true }));
        }
        self.unsaved = false;
        Ok(())
    }

    fn install(&mut self, mut world: Simulation, chores: Option<Chores>, target: u64) {
        world.slice_work(self.pace.slices());
        let mut chores = chores.unwrap_or_else(|| Chores::new(&world));
        chores.world_replaced(&mut world);
        self.target = (target > world.tick()).then_some(target);
        self.world = Some((world, chores));
        self.easel.stale = true;
        self.post.send(News::Busy(None));
    }

    async fn seek(&mut self, tick: u64) -> Result<()> {
        self.settle_branch().await?;
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        if let Some((world, _)) = &mut self.world {
            timeline.note(world).await?;
            if timeline.is_on_the_way(world.tick(), tick) {
                self.target = (tick > world.tick()).then_some(tick);
                return Ok(());
            }
        }
        self.post.send(News::Busy(Some("Going back".into())));
        // The device may not have room for both.
        let chores = self.world.take().map(|(_, chores)| chores);
        let world = timeline.revisit(tick, &self.backend).await?;
        self.install(world, chores, tick);
        Ok(())
    }

    /// If the new world cannot be made, the old one comes back.
    async fn open(&mut self, start: Start) -> Result<()> {
        let plan = start.check()?;
        self.post.send(News::Busy(Some("Making the world".into())));
        self.autosave().await?;
        let was_at = self.world.take().map(|(world, _)| world.tick());
        let Opened { world, timeline, target, shrunk_from } =
            match (plan.open(&self.backend, &mut self.lively).await, was_at) {
                (Ok(opened), _) => opened,
                (Err(error), Some(tick)) => {
                    return self.seek(tick).await.and_then(|()| self.offer_less(&start, error));
                }
                (Err(error), None) => return self.offer_less(&start, error),
            };
        let (scenario, backend) = (world.scenario().clone(), self.backend.to_string());
        self.pace.start_world(scenario.size(), latency(&self.backend).await?);
        let shrunk_from = shrunk_from.and_then(|own| Some((own, start.resized(own)?)));
        let about = About { scenario, backend, shrunk_from, outlook: start.outlook };
        self.post.send(News::Opened(Box::new(about)));
        (self.timeline, self.world_number) = (Some(timeline), self.world_number + 1);
        (self.easel.wanted, self.easel.drawn, self.told) = (None, None, Status::default());
        self.easel.sent += 1;
        if start.outlook.is_some() {
            // It stops where the link was made.
            self.pause();
        }
        self.install(world, None, target);
        for command in start.commands {
            self.command(|_| command).await?;
        }
        Ok(())
    }

    fn offer_less(&self, start: &Start, error: Error) -> Result<()> {
        let Error::TooLarge { largest: Some(size), .. } = error else { return Err(error) };
        let Some(smaller) = start.resized(size) else { return Err(error) };
        self.post.send(News::Busy(None));
        self.post.send(News::TooLarge(error.to_string(), size, smaller));
        Ok(())
    }
}

/// Such as `genesis-1200`.
fn file_stem(world: &Simulation) -> String {
    let name = std::path::Path::new(world.scenario().name()).file_stem().unwrap_or_default();
    format!("{}-{}", name.display(), world.tick())
}

fn inoculation(world: &Simulation, organism: Organism, place: &str) -> String {
    let organism = organism.named_apart_from(&world.scenario().organisms().collect::<Vec<_>>());
    let name = serde_json::Value::from(organism.name.as_str());
    format!("do = 'inoculate'\norganism = {name}\n{place}\n{organism}")
}

//! Carrying out the window's orders.

use gigaplate_engine::{Organism, Recording, Result, Simulation};

use super::Driver;
use crate::files::{File, stem};
use crate::world::autosaver::Autosaver;
use crate::world::chores::Chores;
use crate::world::opening::{Checked, Opened, Refusal};
use crate::world::{About, News, Order, Start, Status, latency};

impl Driver {
    pub(super) async fn obey(&mut self, order: Order) -> Result<()> {
        self.commands += u32::from(order.is_command());
        match order {
            Order::Open(start) => self.open(start).await?,
            Order::Look(sight, taken) => {
                (self.easel.wanted, self.easel.taken) = (Some(sight), taken)
            }
            Order::Speed(speed) => self.pace.set_speed(speed),
            Order::Halt => self.pause(),
            Order::Restore(nth) => self.restore(nth).await?,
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
            Order::ExportSnapshot => self.export_snapshot().await?,
            Order::ExportRecording => {
                self.update_timeline().await?;
                if let Some(timeline) = &self.timeline {
                    self.post.send(News::Export(file_of(&timeline.recording)?));
                }
            }
            Order::Share(outlook) => {
                if let Some((world, _)) = &mut self.world {
                    self.post.send(News::Shared(file_of(&world.recording().await?)?, outlook));
                }
            }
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
        (self.easel.stale, self.branched, self.target) = (true, true, None);
        self.autosaver.lacks_snapshot = true;
        Ok(())
    }

    async fn export_snapshot(&mut self) -> Result<()> {
        let Some((world, _)) = &mut self.world else { return Ok(()) };
        let mut bytes = Vec::new();
        self.post.send(News::Busy(Some("Packing the world".into())));
        world.save(&mut bytes).await?;
        let name = format!("{}-{}.gplate", stem(world.scenario()), world.tick());
        self.post.send(News::Busy(None));
        self.post.send(News::Export(File::new(name, bytes)));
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
        self.update_timeline().await?;
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        (timeline.position, self.pauses_there) = (tick, true);
        match &self.world {
            Some((world, _)) if timeline.is_on_the_way(world.tick(), tick) => {
                self.target = (tick > world.tick()).then_some(tick);
                Ok(())
            }
            _ => self.revisit().await,
        }
    }

    async fn restore(&mut self, nth: usize) -> Result<()> {
        self.update_timeline().await?;
        self.timeline.iter_mut().for_each(|timeline| timeline.restore(nth));
        self.pause();
        (self.autosaver, self.pauses_there) = (Autosaver::new(None), true);
        self.revisit().await
    }

    /// Makes the world again, on its way to the timeline's position.
    async fn revisit(&mut self) -> Result<()> {
        let Some(timeline) = &self.timeline else { return Ok(()) };
        self.post.send(News::Busy(Some("Going back".into())));
        // The device may not have room for both.
        let chores = self.world.take().map(|(_, chores)| chores);
        let world = timeline.revisit(&self.backend).await?;
        self.install(world, chores, timeline.position);
        Ok(())
    }

    /// If the new world cannot be made, the old one comes back.
    async fn open(&mut self, start: Start) -> Result<()> {
        let Checked { plan, running, is_stored, snapshot } = match start.check() {
            Ok(checked) => checked,
            Err(refusal) => {
                self.refuse(&start, refusal);
                return Ok(());
            }
        };
        self.post.send(News::Busy(Some("Making the world".into())));
        // A world that has failed cannot be saved, and must not bar the way to another.
        if let Err(error) = self.leave().await {
            self.post.send(News::Failed(format!(
                "The last world's latest ticks are not autosaved: {error}"
            )));
        }
        self.world = None;
        let Opened { world, mut timeline, shrunk_from } =
            match plan.open(&self.backend, &mut self.lively).await {
                Ok(opened) => opened,
                Err(refusal) => return self.revisit().await.map(|()| self.refuse(&start, refusal)),
            };
        let (scenario, position) = (world.scenario().clone(), timeline.position);
        self.pace.start_world(scenario.size(), latency(&self.backend).await?);
        self.post.send(News::Opened(Box::new(About {
            backend: self.backend.to_string(),
            shrunk_from: shrunk_from.and_then(|own| Some((own, start.varied(own, None)?))),
            next_seed: start.varied(scenario.size(), Some(scenario.seed().wrapping_add(1))),
            scenario,
            outlook: start.outlook,
            running,
            wanted: timeline.identity.wanted(),
        })));
        (self.easel.wanted, self.easel.drawn, self.told) = (None, None, Status::default());
        self.easel.sent += 1;
        self.pauses_there = running != Some(true);
        if running == Some(false) {
            self.pace.set_speed(0.0);
        }
        self.install(world, None, position);
        self.autosaver = Autosaver::new(self.state().filter(|_| is_stored));
        if let Some(bytes) = snapshot {
            self.autosaver.store_snapshot(&mut timeline, position, bytes, &self.post);
        }
        self.timeline = Some(timeline);
        for command in start.commands {
            self.command(|_| command).await?;
        }
        Ok(())
    }

    fn refuse(&self, start: &Start, Refusal(cause, size): Refusal) {
        self.post.send(News::Busy(None));
        self.post.send(match size.and_then(|size| Some((size, start.varied(size, None)?))) {
            Some((size, other)) => News::TooLarge(cause, size, other),
            None => News::Failed(cause),
        });
    }
}

/// Such as `genesis-1200.gprec`.
fn file_of(recording: &Recording) -> Result<File> {
    let mut bytes = Vec::new();
    recording.write(&mut bytes)?;
    Ok(File::new(format!("{}-{}.gprec", stem(recording.scenario()), recording.tick()), bytes))
}

fn inoculation(world: &Simulation, organism: Organism, place: &str) -> String {
    let organism = organism.named_apart_from(&world.scenario().organisms().collect::<Vec<_>>());
    let name = serde_json::Value::from(organism.name.as_str());
    format!("do = 'inoculate'\norganism = {name}\n{place}\n{organism}")
}

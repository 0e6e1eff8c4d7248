//! Handling the window's requests.

use std::sync::Arc;

use gigaplate_engine::{Command, Recording, Result, ScenarioBuilder, Simulation};
use web_time::Instant;

use super::Driver;
use crate::storage::file::{File, encode_recording, scenario_stem};
use crate::storage::link::{SharedWorld, Viewpoint};
use crate::world::autosaver::Autosaver;
use crate::world::messages::{CheckedEdit, Request, Status, Update, WorldInfo};
use crate::world::opening::{CheckedStart, OpenError, OpenedWorld, Start};
use crate::world::scenario_text::ScenarioText;
use crate::world::series::Series;
use crate::world::tasks::PeriodicTasks;
use crate::world::waiting::latency;

impl Driver {
    pub(super) async fn handle(&mut self, request: Request) -> Result<()> {
        self.commands += u32::from(request.is_command());
        match request {
            Request::Open(start) => Box::pin(self.open(start)).await?,
            Request::Draw(spec, received) => {
                (self.schedule.wanted, self.schedule.received) = (Some(spec), received)
            }
            Request::Speed(speed) => self.pacer.set_speed(speed),
            Request::Pause => self.pause(),
            Request::RestoreHistory(index) => self.restore(index).await?,
            Request::WantHistograms(wanted) => self.wants_histograms = wanted,
            Request::Step => self.step(1).await?,
            Request::Seek(tick) => self.seek(tick).await?,
            Request::Command(command) => self.execute(&command).await?,
            Request::Inspect(at) => self.inspect(at).await?,
            Request::Locate(highlight) => {
                if let Some((world, _)) = &mut self.world {
                    self.updates.send(Update::Located(world.locate(&highlight).await?));
                }
            }
            Request::ExportSnapshot => self.export_snapshot().await?,
            Request::ExportRecording => {
                self.update_timeline().await?;
                if let Some(timeline) = &self.timeline {
                    self.updates.send(Update::Export(recording_file(&timeline.recording)?));
                }
            }
            Request::Share(viewpoint) => self.share(viewpoint).await?,
            Request::CheckEdit(base, text) => self.check_edit(&base, text),
        }
        Ok(())
    }

    async fn share(&mut self, viewpoint: Viewpoint) -> Result<()> {
        let (Some((world, _)), Some(timeline)) = (&mut self.world, &self.timeline) else {
            return Ok(());
        };
        let File { name, bytes, .. } = recording_file(&world.recording().await?)?;
        let (recording, text) = (Arc::unwrap_or_clone(bytes), timeline.text_to_store());
        self.updates.send(Update::Shared(SharedWorld { recording, text, viewpoint }, name));
        Ok(())
    }

    fn check_edit(&mut self, base: &ScenarioText, text: String) {
        self.keep_edit((text != base.text()).then(|| text.clone()));
        let start = Instant::now();
        let (outcome, cost) = (base.check(&text), start.elapsed());
        self.updates.send(Update::EditChecked(Box::new(CheckedEdit { text, outcome, cost })));
    }

    /// Puts an edit in the timeline, so that it outlives the window.
    fn keep_edit(&mut self, edit: Option<String>) {
        if let Some(timeline) = self.timeline.as_mut().filter(|timeline| timeline.edit != edit) {
            timeline.edit = edit;
            self.autosaver.timeline_changed();
        }
    }

    async fn inspect(&mut self, at: [u32; 2]) -> Result<()> {
        let Some((world, tasks)) = &mut self.world else { return Ok(()) };
        let at = world.clicked_position(at).await?;
        self.updates.send(Update::Inspection(Box::new(world.inspect(at).await?)));
        if let Some(portrait) = world.portrait(at).await? {
            self.updates.send(Update::Portrait(Box::new(portrait)));
        }
        tasks.inspected = Some(at);
        Ok(())
    }

    async fn execute(&mut self, command: &Command) -> Result<()> {
        let Some((world, tasks)) = &mut self.world else { return Ok(()) };
        world.execute(command).await?;
        tasks.world_changed(world);
        (self.schedule.stale, self.has_unrecorded_commands, self.target) = (true, true, None);
        self.autosaver.snapshot_is_stale = true;
        Ok(())
    }

    async fn export_snapshot(&mut self) -> Result<()> {
        let Some((world, _)) = &mut self.world else { return Ok(()) };
        let mut bytes = Vec::new();
        self.updates.send(Update::Busy(Some("Packing the world".into())));
        world.save(&mut bytes).await?;
        let name = format!("{}-{}.gplate", scenario_stem(world.scenario()), world.tick());
        self.updates.send(Update::Busy(None));
        self.updates.send(Update::Export(File::new(name, bytes)));
        Ok(())
    }

    async fn set_world(
        &mut self,
        mut world: Simulation,
        tasks: Option<PeriodicTasks>,
        target: u64,
    ) {
        #[cfg(target_arch = "wasm32")]
        if let Some(helper) = self.helper.clone() {
            world.use_helper(helper).await;
        }
        world.slice_work(self.pacer.slices());
        let mut tasks = tasks.unwrap_or_else(|| PeriodicTasks::new(&world));
        tasks.world_replaced(&mut world);
        self.target = (target > world.tick()).then_some(target);
        self.world = Some((world, tasks));
        self.schedule.stale = true;
        self.updates.send(Update::Busy(None));
    }

    async fn seek(&mut self, tick: u64) -> Result<()> {
        self.update_timeline().await?;
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        (timeline.position, self.pauses_at_target) = (tick, true);
        match &self.world {
            Some((world, _)) if timeline.is_faster_to_run_on(world.tick(), tick) => {
                self.target = (tick > world.tick()).then_some(tick);
                Ok(())
            }
            _ => self.rebuild_world().await,
        }
    }

    async fn restore(&mut self, index: usize) -> Result<()> {
        self.update_timeline().await?;
        self.timeline.iter_mut().for_each(|timeline| timeline.restore(index));
        self.world.iter_mut().for_each(|(_, tasks)| tasks.series = Series::default());
        self.pause();
        (self.autosaver, self.pauses_at_target) = (Autosaver::new(None), true);
        self.rebuild_world().await
    }

    /// Rebuilds the world from the timeline, and starts to replay it to the timeline's position.
    async fn rebuild_world(&mut self) -> Result<()> {
        let Some(timeline) = &self.timeline else { return Ok(()) };
        self.updates.send(Update::Busy(Some("Going back".into())));
        // Drop the old world first, since the device may not have room for both.
        let tasks = self.world.take().map(|(_, tasks)| tasks);
        let world = timeline.build_world(&self.backend).await?;
        self.set_world(world, tasks, timeline.position).await;
        Ok(())
    }

    /// If the new world cannot be made, the old one comes back.
    async fn open(&mut self, start: Start) -> Result<()> {
        let CheckedStart { source, running, is_stored, snapshot } = match start.check() {
            Ok(checked) => checked,
            Err(error) => {
                self.report_open_error(&start, error);
                return Ok(());
            }
        };
        self.updates.send(Update::Busy(Some("Making the world".into())));
        // An edit that is run belongs to the new world.
        let edit = self.timeline.as_ref().and_then(|timeline| timeline.edit.clone());
        if edit.as_deref() == start.builder().map(ScenarioBuilder::text) {
            self.keep_edit(None);
        }
        // A failed world cannot be saved, but that must not keep another from opening.
        if let Err(error) = self.save_before_closing().await {
            self.updates.send(Update::Failed(format!(
                "The last world's latest ticks are not autosaved: {error}"
            )));
        }
        self.world = None;
        let OpenedWorld { world, mut timeline, shrunk_from } = match source
            .open(&self.backend, &mut self.fast_size)
            .await
        {
            Ok(opened) => opened,
            Err(error) => {
                self.keep_edit(edit);
                return self.rebuild_world().await.map(|()| self.report_open_error(&start, error));
            }
        };
        let (scenario, position) = (world.scenario().clone(), timeline.position);
        self.pacer.start_world(scenario.size(), latency(&self.backend).await?);
        self.updates.send(Update::Opened(Box::new(WorldInfo {
            text: ScenarioText::of(timeline.recording.scenario(), timeline.source.as_ref()),
            edit: timeline.edit.clone(),
            backend: self.backend.to_string(),
            shrunk_from: shrunk_from
                .and_then(|own_size| Some((own_size, start.with_size_and_seed(own_size, None)?))),
            next_seed: start
                .with_size_and_seed(scenario.size(), Some(scenario.seed().wrapping_add(1))),
            scenario,
            viewpoint: start.viewpoint,
            running,
            name_patterns: timeline.autosave_id.name_patterns(),
        })));
        (self.schedule.wanted, self.schedule.drawn, self.last_status) =
            (None, None, Status::default());
        self.schedule.sent += 1;
        self.pauses_at_target = running != Some(true);
        if running == Some(false) {
            self.pacer.set_speed(0.0);
        }
        self.set_world(world, None, position).await;
        self.autosaver = Autosaver::new(self.timeline_state().filter(|_| is_stored));
        if let Some(bytes) = snapshot {
            self.autosaver.store_snapshot(&mut timeline, position, bytes, &self.updates);
        }
        self.timeline = Some(timeline);
        for command in start.commands {
            self.execute(&command).await?;
        }
        Ok(())
    }

    fn report_open_error(&self, start: &Start, OpenError(cause, size): OpenError) {
        self.updates.send(Update::Busy(None));
        self.updates.send(
            match size.and_then(|size| Some((size, start.with_size_and_seed(size, None)?))) {
                Some((size, other)) => Update::TooLarge(cause, size, other),
                None => Update::Failed(cause),
            },
        );
    }
}

/// Such as `genesis-1200.gprec`.
fn recording_file(recording: &Recording) -> Result<File> {
    let name = format!("{}-{}.gprec", scenario_stem(recording.scenario()), recording.tick());
    Ok(File::new(name, encode_recording(recording)?))
}

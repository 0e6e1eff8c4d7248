//! Making a world from a scenario, a file or a timeline.

use std::io::Cursor;

use gigaplate_engine::{
    Backend, Error, FileKind, Recording, Result, Scenario, ScenarioBuilder, Simulation, Size,
    Snapshot, file_kind,
};

use super::{Timeline, sizing};
use crate::files::File;
use crate::share::Outlook;

/// What the window opens on.
#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Start {
    source: Source,
    pub(super) commands: Vec<String>,
    /// With one, a recording is taken to its end.
    pub(super) outlook: Option<Outlook>,
}

#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
enum Source {
    Scenario(ScenarioBuilder),
    Fitted(ScenarioBuilder),
    Saved(File),
    Rescued(Box<Timeline>),
}

/// A start that has been read and checked.
pub enum Plan {
    Fresh {
        scenario: Box<Scenario>,
        builder: Option<ScenarioBuilder>,
    },
    /// With the tick to go to.
    Past(Box<Timeline>, u64),
}

pub struct Opened {
    pub world: Simulation,
    pub timeline: Timeline,
    pub target: u64,
    pub shrunk_from: Option<Size>,
}

impl Start {
    /// A scenario at its own size.
    pub fn scenario(builder: ScenarioBuilder) -> Self {
        Self::of(Source::Scenario(builder))
    }

    /// A scenario at the largest size, up to its own, that the device makes lively.
    pub fn fitted(builder: ScenarioBuilder) -> Self {
        Self::of(Source::Fitted(builder))
    }

    /// The bytes of a snapshot or a recording. Messages call it `name`.
    pub fn file(name: &str, bytes: Vec<u8>) -> Self {
        Self::saved(File::new(name.to_owned(), bytes))
    }

    /// Adds a [command](Simulation::command) to make once it is open.
    #[must_use]
    pub fn then(mut self, command: String) -> Self {
        self.commands.push(command);
        self
    }

    pub(crate) fn saved(file: File) -> Self {
        Self::of(Source::Saved(file))
    }

    pub(crate) fn shared(recording: Vec<u8>, outlook: Outlook) -> Self {
        Self { outlook: Some(outlook), ..Self::file("The link", recording) }
    }

    pub(crate) fn rescued(timeline: Timeline) -> Self {
        Self::of(Source::Rescued(Box::new(timeline)))
    }

    fn of(source: Source) -> Self {
        Self { source, commands: Vec::new(), outlook: None }
    }

    /// A file's world has only its own size.
    pub(super) fn resized(&self, size: Size) -> Option<Self> {
        let (Source::Scenario(builder) | Source::Fitted(builder)) = &self.source else {
            return None;
        };
        Some(Self::scenario(builder.clone().size(size)))
    }

    /// Finds what is wrong with it, while the old world still stands.
    pub(super) fn check(&self) -> Result<Plan> {
        let past = |timeline, tick| Plan::Past(Box::new(timeline), tick);
        Ok(match &self.source {
            Source::Scenario(builder) => {
                Plan::Fresh { scenario: Box::new(builder.build()?), builder: None }
            }
            Source::Fitted(builder) => {
                Plan::Fresh { scenario: Box::new(builder.build()?), builder: Some(builder.clone()) }
            }
            Source::Saved(File { name, bytes, .. })
                if self.outlook.is_some() || file_kind(bytes) == Some(FileKind::Recording) =>
            {
                let recording = Recording::read(name, Cursor::new(&bytes[..]))?;
                let tick = self.outlook.map_or(0, |_| recording.tick());
                past(Timeline::new(recording, None), tick)
            }
            Source::Saved(File { name, bytes, .. }) => {
                let recording = Snapshot::open(name, Cursor::new(&bytes[..]))?.recording().clone();
                let tick = recording.tick();
                past(Timeline::new(recording, Some(bytes.clone())), tick)
            }
            Source::Rescued(timeline) => Plan::Past(timeline.clone(), timeline.recording.tick()),
        })
    }
}

impl Plan {
    /// `lively` keeps the size that suits the backend, once that has been measured.
    pub async fn open(self, backend: &Backend, lively: &mut Option<Size>) -> Result<Opened> {
        let (mut scenario, builder) = match self {
            Self::Fresh { scenario, builder } => (*scenario, builder),
            Self::Past(timeline, target) => {
                let world = timeline.revisit(target, backend).await?;
                return Ok(Opened { world, timeline: *timeline, target, shrunk_from: None });
            }
        };
        let own = scenario.size();
        if let Some(builder) = &builder {
            let size = match *lively {
                Some(size) => size,
                None => *lively.insert(sizing::choose(backend).await?),
            };
            if size.area() < own.area() {
                scenario = builder.clone().size(size).build()?;
            }
        }
        let mut world = match (Simulation::new(&scenario, backend).await, builder) {
            // A graphics card tells its memory only by running out.
            (Err(Error::TooLarge { largest: Some(size), .. }), Some(builder)) => {
                Simulation::new(&builder.size(size).build()?, backend).await?
            }
            (made, _) => made?,
        };
        let timeline = Timeline::new(world.recording().await?, None);
        let shrunk_from = (world.scenario().size() != own).then_some(own);
        Ok(Opened { world, timeline, target: 0, shrunk_from })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_scenario_keeps_its_changes_at_another_size() {
        let changed = Scenario::built_in("genesis").unwrap().set("light.rate", "13").seed(5);
        let again = Start::fitted(changed.clone()).resized(Size::FULL).unwrap();
        let Ok(Plan::Fresh { scenario, builder: None }) = again.check() else {
            panic!("it is not a scenario of a set size");
        };
        assert_eq!(*scenario, changed.build().unwrap());
    }
}

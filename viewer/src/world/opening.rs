//! Making a world from a scenario, a file or a timeline.

use std::io::Cursor;

use gigaplate_engine::{
    Backend, Error, FileKind, Recording, Result, Scenario, ScenarioBuilder, Simulation, Size,
    Snapshot, file_kind,
};

use super::{Timeline, sizing, timeline_file};
use crate::autosaves::Identity;
use crate::files::{Bytes, File};
use crate::share::Outlook;

/// What the window opens on.
#[derive(Debug, Clone)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Start {
    source: Source,
    pub(super) commands: Vec<String>,
    /// With one, a recording is taken to its end.
    pub(super) outlook: Option<Outlook>,
    running: Option<bool>,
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
pub struct Checked {
    pub plan: Plan,
    /// Whether it is to run, unless that stays as it was.
    pub running: Option<bool>,
    /// Whether its timeline is stored as it stands.
    pub is_stored: bool,
    /// The snapshot that it came as.
    pub snapshot: Option<Bytes>,
}

pub enum Plan {
    Fresh { scenario: Box<Scenario>, builder: Option<ScenarioBuilder> },
    Past(Box<Timeline>),
}

pub struct Opened {
    pub world: Simulation,
    pub timeline: Timeline,
    pub shrunk_from: Option<Size>,
}

impl Start {
    /// A scenario at its own size.
    pub fn scenario(builder: ScenarioBuilder) -> Self {
        Self::of(Source::Scenario(builder))
    }

    /// A scenario at the largest size, up to its own, that the device makes lively. One with a
    /// size other than the full one keeps it, unless that would be very slow.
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
        Self { outlook: Some(outlook), ..Self::file("The link", recording) }.running(false)
    }

    pub(crate) fn running(self, running: bool) -> Self {
        Self { running: Some(running), ..self }
    }

    pub(crate) fn rescued(timeline: Timeline) -> Self {
        Self::of(Source::Rescued(Box::new(timeline))).running(false)
    }

    fn of(source: Source) -> Self {
        Self { source, commands: Vec::new(), outlook: None, running: None }
    }

    /// A file's world has only its own size and seed.
    pub(super) fn varied(&self, size: Size, seed: Option<u64>) -> Option<Self> {
        let (Source::Scenario(builder) | Source::Fitted(builder)) = &self.source else {
            return None;
        };
        let builder = seed.into_iter().fold(builder.clone().size(size), ScenarioBuilder::seed);
        Some(Self::scenario(builder).running(true))
    }

    /// Finds what is wrong with it, while the old world still stands.
    pub(super) fn check(&self) -> Result<Checked, Refusal> {
        let checked =
            |plan| Checked { plan, running: self.running, is_stored: false, snapshot: None };
        let past = |timeline| checked(Plan::Past(Box::new(timeline)));
        Ok(match &self.source {
            Source::Scenario(builder) => {
                checked(Plan::Fresh { scenario: Box::new(builder.build()?), builder: None })
            }
            Source::Fitted(builder) => checked(Plan::Fresh {
                scenario: Box::new(builder.build()?),
                builder: Some(builder.clone()),
            }),
            Source::Saved(File { name, bytes, .. })
                if self.outlook.is_some() || file_kind(bytes) == Some(FileKind::Recording) =>
            {
                let recording = Recording::read(name, Cursor::new(&bytes[..]))?;
                let tick = self.outlook.map_or(0, |_| recording.tick());
                past(Timeline::new(Identity::new(), recording, tick))
            }
            Source::Saved(file) if timeline_file::is_timeline(&file.bytes) => {
                let (timeline, running) =
                    timeline_file::read(file).map_err(|cause| Refusal(cause, None))?;
                let is_stored = timeline.identity.origin.is_some() && file.path.is_none();
                Checked { running: Some(running), is_stored, ..past(timeline) }
            }
            Source::Saved(File { name, bytes, .. }) => {
                let recording = Snapshot::open(name, Cursor::new(&bytes[..]))?.recording().clone();
                let mut timeline =
                    Timeline::new(Identity::new(), recording.clone(), recording.tick());
                timeline.adopt(recording, bytes.clone());
                Checked { snapshot: Some(bytes.clone()), ..past(timeline) }
            }
            Source::Rescued(timeline) => checked(Plan::Past(timeline.clone())),
        })
    }
}

/// Why a world did not open, and any size at which it would.
#[derive(Debug)]
pub struct Refusal(pub String, pub Option<Size>);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let size = if let Error::TooLarge { largest, .. } = error { largest } else { None };
        Self(error.to_string(), size)
    }
}

impl Plan {
    /// `lively` keeps the size that suits the backend, once that has been measured.
    pub async fn open(
        self,
        backend: &Backend,
        lively: &mut Option<Size>,
    ) -> Result<Opened, Refusal> {
        let (mut scenario, builder) = match self {
            Self::Fresh { scenario, builder } => (*scenario, builder),
            Self::Past(timeline) => {
                let world = timeline.revisit(backend).await?;
                return Ok(Opened { world, timeline: *timeline, shrunk_from: None });
            }
        };
        let own = scenario.size();
        if let Some(builder) = &builder {
            let lively = match *lively {
                Some(size) => size,
                None => *lively.insert(sizing::choose(backend).await?),
            };
            let size = sizing::fit(&scenario, lively)?;
            if size != own {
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
        let timeline = Timeline::new(Identity::new(), world.recording().await?, 0);
        let shrunk_from = (world.scenario().size() != own).then_some(own);
        Ok(Opened { world, timeline, shrunk_from })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_scenario_keeps_its_changes_at_another_size() {
        let changed = Scenario::built_in("genesis").unwrap().set("light.rate", "13").seed(5);
        let again = Start::fitted(changed.clone()).varied(Size::FULL, None).unwrap();
        let Ok(Plan::Fresh { scenario, builder: None }) = again.check().map(|it| it.plan) else {
            panic!("it is not a scenario of a set size");
        };
        assert_eq!(*scenario, changed.build().unwrap());
    }
}

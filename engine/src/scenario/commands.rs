//! Reading a command that comes from outside a scenario, in the words of its events.

use super::document::Node;
use super::files::Images;
use super::places::Atlas;
use super::roster::Roster;
use super::{Scenario, events};
use crate::common::error::Result;
use crate::model::command::Command;

impl Scenario {
    /// Also enrols the organisms and markers that the command brings, unless it is a mistake.
    pub(crate) fn read_command(&mut self, toml: &str) -> Result<Command> {
        let document = match toml.trim_start() {
            inline if inline.starts_with('{') => {
                Node::parse("command", &format!("event = {inline}"))?.require("event")?.clone()
            }
            _ => Node::parse("command", toml)?,
        };
        let mut roster = Roster::read(&document, self.organisms.clone())?;
        let mut atlas = Atlas { size: self.size, images: Images::new(None, Vec::new()) };
        let command = events::untimed(&document, &mut atlas, &mut roster)?;
        document.blame(self.check_lift(&command))?;
        self.organisms = roster.enrolled;
        self.markers.extend(command.markers().into_iter().flatten());
        self.markers.sort_unstable();
        self.markers.dedup();
        Ok(command)
    }
}

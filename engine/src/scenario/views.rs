//! The views that a scenario has.

use super::Scenario;
use super::input::{InputValue, fold_case};
use crate::common::error::{Error, Result, suggestion};
use crate::model::declared::declarations::Declarations;
use crate::pictures::{View, declared};

impl Scenario {
    /// False for a model of fields alone: a blank lattice with no variable and no organism.
    pub fn expects_cells(&self) -> bool {
        let Declarations { is_blank, fields, variables, .. } = &*self.declarations;
        !is_blank || fields.is_empty() || !variables.is_empty() || !self.organisms.is_empty()
    }

    /// Whether it says how its cells make up bodies.
    pub fn has_bodies(&self) -> bool {
        self.declarations.body.is_some()
    }

    /// Its declared views, variables and fields, and then the standard views that mean something in
    /// its world. A declared name hides a standard view of that name.
    pub fn views(&self) -> Vec<View> {
        let declarations = &self.declarations;
        let means_something = |view: &View| match view {
            _ if !declarations.is_blank => true,
            View::Clade | View::Species | View::Founder | View::Marker | View::Density => {
                self.expects_cells()
            }
            View::Energy | View::Light | View::Temperature | View::Supply | View::Antibiotic => {
                declarations.mentions(view.name())
            }
            _ => false,
        };
        let mut views: Vec<View> = Vec::new();
        let declared = declarations.view_names().map(View::Declared);
        for view in declared.chain(View::all().filter(means_something)) {
            if views.iter().all(|earlier| earlier.name() != view.name()) {
                views.push(view);
            }
        }
        views
    }

    /// The one of its [views](Self::views) with this name, in any letter case.
    pub fn view_named(&self, name: &str) -> Result<View> {
        let (name, views) = (fold_case(name), self.views());
        views.iter().copied().find(|view| view.name() == name).ok_or_else(|| {
            let hint = suggestion(&name, views.iter().map(|view| view.name()));
            Error::input(format!("no view is called \"{name}\"; {hint}"))
        })
    }

    /// A sentence on what a view shows. For a declared one it is its `help`, if it has any.
    pub fn view_meaning(&self, view: View) -> String {
        match view {
            View::Declared(name) => declared::meaning(name, &self.declarations),
            _ => view.meaning().to_owned(),
        }
    }
}

/// The key `view`, or its default.
pub fn read(document: &InputValue, scenario: &Scenario) -> Result<View> {
    let named: Vec<_> = scenario.views().into_iter().map(|view| (view.name(), view)).collect();
    let default = match named.first() {
        _ if !scenario.declarations.is_blank => View::Life,
        Some(&(_, view @ View::Declared(_))) => view,
        _ => View::Founder,
    };
    Ok(document.optional("view", |input| input.choice(&named))?.unwrap_or(default))
}

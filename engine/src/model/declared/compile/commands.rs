//! Kernels that run between ticks: the fields' start, and the declared side of commands.

use gigaplate_language::ir::{Interval, Node};
use gigaplate_language::number::{Number, approximately};

use super::tick::check_length;
use super::{Compiler, Context, Need};
use crate::common::error::{Result, suggestion};
use crate::common::name::Name;
use crate::model::command::{Filter, Strain};
use crate::model::declared::Conditions;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::{Declarations, Domain};
use crate::model::declared::kernel::{Input, Kernel, Place, Plane};
use crate::model::layout::MAX_SLOTS;
use crate::model::quantities::{FOUNDER, MARKER};
use crate::model::species_id::SpeciesId;

impl Compiler<'_> {
    pub(super) fn selected(&mut self) -> Node {
        self.b().input(Input::Selected, Interval::FLAG)
    }

    /// Sets a quantity to a formula, or without one to the value nearest zero.
    fn initialise(&mut self, domain: &Domain, code: Option<&Code>) -> Result<()> {
        let Some(slot) = self.slot(domain.name.as_str()) else { return Ok(()) };
        self.draw_for(domain.name.as_str(), "start");
        let Some(code) = code else {
            let zero = Number::of(self.b(), 0);
            return self.assign(&slot, Place::Here, &zero, &(0..0));
        };
        let value = self.formula(code)?;
        let [least, most] = [0, domain.max_level].map(|level| {
            let level = self.constant(level);
            self.value_of(&slot, level).bounds(self.b())[0].clone()
        });
        if value.value(self.b()).is_some_and(|value| value < least || value > most) {
            let [least, most] = [least, most].map(|bound| approximately(&bound));
            return Err(code.error(format!("\"{}\" runs from {least} to {most}", domain.name)));
        }
        self.in_code(code, |this| this.assign(&slot, Place::Here, &value, &code.span()))
    }

    /// The kernel that does some work at the selected positions.
    fn for_selection(
        mut self,
        code: Option<&Code>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Option<Kernel>> {
        let selected = self.selected();
        self.only_if(selected, work)?;
        self.balance_ledger();
        self.finish_checked(code)
    }

    pub(super) fn finish_checked(self, code: Option<&Code>) -> Result<Option<Kernel>> {
        let kernel = self.finish();
        check_length(kernel.as_ref().map_or(0, Kernel::operations), code).map(|()| kernel)
    }
}

pub fn start(declarations: &Declarations, conditions: &Conditions) -> Result<Option<Kernel>> {
    if declarations.fields.is_empty() {
        return Ok(None);
    }
    let mut compiler = Compiler::new(declarations, conditions, Context::Command);
    let domains = declarations.fields.iter().map(|field| &field.domain);
    let mut started = Vec::new();
    for domain in domains.filter(|domain| domain.start.is_some() || domain.least != 0) {
        compiler.initialise(domain, domain.start.as_ref())?;
        compiler.balance_ledger();
        started.extend(compiler.slot(domain.name.as_str()));
    }
    // A strip already has walls, beyond a walled edge, and rules can read the fields there. Emptying
    // them last leaves the ranges of the formulas, and so their rounding, as in a whole world.
    let (is_wall, zero) = (compiler.is_wall(Place::Here), compiler.constant(0));
    compiler.only_if(is_wall, |compiler| {
        started.iter().for_each(|slot| compiler.set_level(slot, Place::Here, zero));
    });
    compiler.finish_checked(None)
}

pub fn inoculation(
    declarations: &Declarations,
    conditions: &Conditions,
    given: &[(Name, Code)],
) -> Result<Option<Kernel>> {
    let domains = || declarations.variables.iter().map(|variable| &variable.domain);
    if let Some((name, code)) =
        given.iter().find(|(name, _)| domains().all(|domain| domain.name != *name))
    {
        let hint = suggestion(name.as_str(), domains().map(|domain| domain.name.as_str()));
        return Err(code.error(format!("no variable is called \"{name}\"; {hint}")));
    }
    if declarations.variables.is_empty() {
        return Ok(None);
    }
    Compiler::new(declarations, conditions, Context::Inoculation).for_selection(None, |compiler| {
        let zero = compiler.constant(0);
        for plane in 0..declarations.plane_layout().variables {
            compiler.set_word(Plane::Variables(plane), Place::Here, zero);
        }
        compiler.known_cells.push(Place::Here);
        domains().try_for_each(|domain| {
            let own = given.iter().rfind(|(name, _)| *name == domain.name).map(|(_, code)| code);
            compiler.initialise(domain, own.or(domain.start.as_ref()))
        })
    })
}

pub fn walls(declarations: &Declarations, conditions: &Conditions) -> Result<Option<Kernel>> {
    if declarations.fields.is_empty() {
        return Ok(None);
    }
    Compiler::new(declarations, conditions, Context::Command).for_selection(None, |compiler| {
        let zero = compiler.constant(0);
        for field in &declarations.fields {
            if let Some(slot) = compiler.slot(field.domain.name.as_str()) {
                compiler.change_level(&slot, Place::Here, zero);
            }
        }
        Ok(())
    })
}

pub fn statements(
    declarations: &Declarations,
    conditions: &Conditions,
    code: &Code,
) -> Result<Option<Kernel>> {
    Compiler::new(declarations, conditions, Context::Command).for_selection(
        Some(code),
        |compiler| {
            compiler.draw_for("command", "");
            compiler.run(code)
        },
    )
}

pub fn filter(
    declarations: &Declarations,
    conditions: &Conditions,
    Filter { when, strains }: &Filter,
    slot_of: impl Fn(SpeciesId) -> Option<u32>,
) -> Result<Option<Kernel>> {
    // It changes no plane, so it may look at the neighbours as a reaction does.
    let mut compiler = Compiler::new(declarations, conditions, Context::Position);
    compiler.draw_for("command", "when");
    let (mut passes, need) = compiler.needing(Place::Here, |this| this.holds(when.as_ref()))?;
    if need == Need::Cell || !strains.is_empty() {
        let is_alive = compiler.is_alive(Place::Here);
        passes = compiler.b().and(passes, is_alive);
    }
    let cell = compiler.word(Plane::Occupancy, Place::Here);
    let slot = compiler.b().field(cell, 0, MAX_SLOTS - 1);
    let [founder, marker] =
        [FOUNDER, MARKER].map(|label| compiler.level(&compiler.standard(&label), Place::Here));
    let labels = strains.iter().filter_map(|strain| match *strain {
        Strain::Founder(number) => Some((founder, number)),
        Strain::Marker(number) => Some((marker, number)),
        Strain::Species(born, site) => Some((slot, slot_of(SpeciesId { born, site })?)),
    });
    let (selected, b) = (compiler.selected(), compiler.b());
    let is_of_strain =
        labels.fold(b.constant(u32::from(strains.is_empty())), |any, (own, wanted)| {
            let wanted = b.constant(wanted);
            let matches = b.equal(own, wanted);
            b.or(any, matches)
        });
    let passes = b.and(passes, is_of_strain);
    let fails = b.not(passes);
    compiler.state.unselected = Some(b.and(selected, fails));
    compiler.finish_checked(when.as_ref())
}

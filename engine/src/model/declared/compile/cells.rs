//! Statements that act on whole cells: deaths, moves and births.

use gigaplate_language::ir::{Interval, Node};
use gigaplate_language::lower::Scope;
use gigaplate_language::syntax::{Expression, Word, suggestion};

use super::{Compiler, Context, Frame, Need};
use crate::common::error::Result;
use crate::model::declared::kernel::{Place, Plane};
use crate::model::quantities::{ACTION, AGE, DETRITUS, ENERGY, MEMORY};
use crate::model::rules::tally::{BIRTHS, DIED_BY_COMMAND, DIED_BY_RULE};

const VERBS: [&str; 8] = ["die", "speciate", "clone", "kill", "move", "swap", "divide", "replace"];
/// Marks `expanding` while a child's own rules are compiled.
const BIRTH: &str = "[birth]";

impl Compiler<'_> {
    pub(super) fn run_verb(
        &mut self,
        Word { text, span }: &Word,
        argument: Option<&Expression>,
    ) -> Result<()> {
        let (verb, here, there) = (text.as_str(), self.frame.subject, Place::Partner);
        if !VERBS.contains(&verb) {
            let hint = if self.is_known(verb) {
                format!("to change it, write {verb} = ...")
            } else {
                suggestion(verb, VERBS)
            };
            return self
                .mistake(span, format!("\"{verb}\" is not something that a rule can do; {hint}"));
        }
        match (verb, argument, self.context) {
            ("die" | "speciate", None, _) => {}
            _ if self.expanding.contains(&BIRTH) => {
                return self.mistake(span, "a newborn cannot do this");
            }
            ("clone", Some(direction), Context::Position) => return self.clone_from(direction),
            ("clone", ..) => {
                return self.mistake(
                    span,
                    "this goes in a reaction, with a direction, as in: clone pick(other.alive)",
                );
            }
            (_, Some(extra), _) => {
                return self.mistake(
                    &extra.span,
                    format!("nothing follows \"{verb}\"; start a new line, or write ;"),
                );
            }
            (_, _, Context::Pair) => {}
            _ => {
                return self.mistake(
                    span,
                    format!("\"{verb}\" needs a partner, so it goes in a contact's \"do\""),
                );
            }
        }
        self.refuse_after_move(span, here)?;
        self.note_need(here, Need::Cell);
        match verb {
            "die" => self.remove_cell(here),
            "speciate" if self.context == Context::Command => {
                return self.mistake(span, "an event cannot found a species");
            }
            "speciate" => self.mark_founder(),
            "kill" => {
                self.note_need(there, Need::Cell);
                self.remove_cell(there);
            }
            "swap" => {
                self.note_need(there, Need::Nothing);
                self.swap_cells();
            }
            _ => {
                self.note_need(there, if verb == "replace" { Need::Nothing } else { Need::Space });
                let has_cell = self.has_cell(here);
                if verb == "replace" {
                    self.only_if(has_cell, |this| this.remove_cell(there));
                }
                let is_empty = self.meets(there, Need::Space);
                let possible = self.b().and(has_cell, is_empty);
                if verb != "move" {
                    return self.only_if(possible, Self::divide);
                }
                self.only_if(possible, Self::move_cell);
            }
        }
        Ok(())
    }

    fn cell_planes(&self) -> Vec<Plane> {
        let variables = (0..self.declarations.plane_layout().variables).map(Plane::Variables);
        [Plane::Occupancy, Plane::Vitals, Plane::Traits].into_iter().chain(variables).collect()
    }

    fn cell_words(&mut self, place: Place) -> Vec<Node> {
        self.cell_planes().into_iter().map(|plane| self.word(plane, place)).collect()
    }

    fn put_cell(&mut self, place: Place, words: Vec<Node>) {
        self.known_cells.retain(|&known| known != place);
        for (plane, word) in self.cell_planes().into_iter().zip(words) {
            self.set_word(plane, place, word);
        }
    }

    fn swap_cells(&mut self) {
        self.has_moved = true;
        let [own, theirs] = [Place::Here, Place::Partner].map(|place| self.cell_words(place));
        self.put_cell(Place::Here, theirs);
        self.put_cell(Place::Partner, own);
    }

    /// It leaves its variables behind too, which saves storing any that no rule will read.
    fn move_cell(&mut self) {
        self.has_moved = true;
        let [own, mut theirs] = [Place::Here, Place::Partner].map(|place| self.cell_words(place));
        theirs.truncate(theirs.len() - usize::from(self.declarations.plane_layout().variables));
        self.put_cell(Place::Here, theirs);
        self.put_cell(Place::Partner, own);
    }

    /// Under the standard biology its energy becomes detritus, as after any death.
    fn remove_cell(&mut self, place: Place) {
        let (has_cell, is_command) = (self.has_cell(place), self.context == Context::Command);
        self.only_if(has_cell, |this| {
            let (energy, one, zero) =
                (this.level(&this.standard(&ENERGY), place), this.constant(1), this.constant(0));
            let (guard, made) = (this.guard, this.energy_made);
            let lost = this.b().select(guard, energy, zero);
            this.energy_made = this.b().subtract(made, lost);
            if !this.declarations.is_blank && !is_command {
                let detritus = this.standard(&DETRITUS);
                let remains = this.level(&detritus, place);
                let remains = this.b().add(remains, energy);
                let remains = this.b().clamp(remains, Interval::up_to(detritus.max_level));
                this.change_level(&detritus, place, remains);
            }
            this.count_guarded(if is_command { DIED_BY_COMMAND } else { DIED_BY_RULE }, one);
            this.set_word(Plane::Occupancy, place, zero);
        });
        self.known_cells.retain(|&known| known != place);
    }

    fn mark_founder(&mut self) {
        let (place, one) = (self.frame.subject, self.constant(1));
        self.state.founding_chance += self.lowering.likelihood();
        self.state.marks_partner |= place != Place::Here;
        if let Some(flag) = self.declarations.founder_flag() {
            self.set_bits(flag, place, one);
        }
    }

    /// Lists the cell here if it is marked as a founder. It must not move again in this tick.
    pub(super) fn list_founder(&mut self) {
        let Some(flag) = self.declarations.founder_flag() else { return };
        let (alive, is_marked, zero) =
            (self.is_alive(Place::Here), self.bits(flag, Place::Here), self.constant(0));
        self.state.founder = Some(self.b().and(alive, is_marked));
        self.set_bits(flag, Place::Here, zero);
    }

    /// Puts a child at the partner, with half of the cell's energy.
    fn divide(&mut self) -> Result<()> {
        let (words, slot) = (self.cell_words(Place::Here), self.standard(&ENERGY));
        self.put_cell(Place::Partner, words);
        let (energy, one) = (self.level(&slot, Place::Here), self.constant(1));
        let half = self.b().shift_right(energy, one);
        let rest = self.b().subtract(energy, half);
        let rest = self.b().assume(rest, Interval::up_to(slot.max_level));
        self.set_level(&slot, Place::Here, rest);
        self.begin_life(Place::Partner, half)
    }

    /// Puts a neighbour's child here, with no energy, in place of any cell.
    fn clone_from(&mut self, direction: &Expression) -> Result<()> {
        let number = self.evaluate(direction)?;
        let mut places = self.places_toward(&direction.span, &number)?;
        places.retain(|&(place, _)| place != Place::Here);
        let mut has_parent = self.constant(0);
        let mut words = vec![has_parent; self.cell_planes().len()];
        for (place, is_there) in places {
            let has_cell = self.meets(place, Need::Cell);
            let is_parent = self.b().and(is_there, has_cell);
            has_parent = self.b().or(has_parent, is_parent);
            for (word, theirs) in words.iter_mut().zip(self.cell_words(place)) {
                *word = self.b().select(is_there, theirs, *word);
            }
        }
        self.note_need(Place::Here, Need::Nothing);
        self.only_if(has_parent, |this| {
            this.remove_cell(Place::Here);
            this.put_cell(Place::Here, words);
            let none = this.constant(0);
            this.begin_life(Place::Here, none)
        })
    }

    /// Makes a newborn of a copy of its parent.
    fn begin_life(&mut self, place: Place, energy: Node) -> Result<()> {
        let (zero, one) = (self.constant(0), self.constant(1));
        self.set_level(&self.standard(&ENERGY), place, energy);
        for quantity in [AGE, ACTION, MEMORY].iter().filter(|_| !self.declarations.is_blank) {
            self.set_level(&self.standard(quantity), place, zero);
        }
        if let Some(flag) = self.declarations.founder_flag() {
            self.set_bits(flag, place, zero);
        }
        self.count_guarded(BIRTHS, one);
        self.inherit(place)
    }

    /// Gives a newborn each variable's `child`, all from its parent's values, and then runs `[birth]`.
    pub(super) fn inherit(&mut self, place: Place) -> Result<()> {
        let frame = Frame { subject: place, other: None, locals: Vec::new(), ..self.frame.clone() };
        let (declarations, known_cells, needs) =
            (self.declarations, self.known_cells.clone(), self.needs.clone());
        self.known_cells.push(place);
        self.expanding.push(BIRTH);
        let rule = self.purpose;
        self.in_frame(frame, |this| {
            let mut levels = Vec::new();
            for variable in &declarations.variables {
                let name = variable.domain.name.as_str();
                let (Some(code), Some(slot)) = (&variable.child, this.slot(name)) else { continue };
                this.draw_for(name, &format!("child {rule}"));
                let value = this.formula(code)?;
                levels.push((
                    this.in_code(code, |this| this.level_for(&slot, &value, &code.span()))?,
                    slot,
                ));
            }
            levels.iter().for_each(|(level, slot)| this.set_level(slot, place, *level));
            this.draw_for(BIRTH, &rule.to_string());
            declarations.birth.as_ref().map_or(Ok(()), |code| this.run(code))
        })?;
        self.expanding.pop();
        self.draw_for(BIRTH, &format!("after {rule}"));
        self.known_cells.retain(|known| known_cells.contains(known));
        self.needs = needs;
        Ok(())
    }
}

//! Reactions and contacts.
//!
//! A contact takes three kernels. In the first each position aims, and writes its intent with a
//! random priority. In the second each position is claimed by the intent of highest priority that
//! touches it. The third runs the contacts that won both of their positions.

use gigaplate_language::ir::Node;
use gigaplate_language::lower::Scope;
use gigaplate_language::number::Number;

use super::names::HERE;
use super::neighbours::{are_best, pick};
use super::{Compiler, Context, Need};
use crate::common::error::Result;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::{Contact, DeclaredRule};
use crate::model::declared::kernel::{Claim, FIRINGS, Place, Plane};
use crate::model::rules::directions::opposite;
use crate::model::rules::edit::{AMONG_CELLS, AMONG_SPACE};

/// An intent is the [`Claim`] that it would make on its own position, below its priority.
pub(super) const INTENTS: Plane = Plane::Scratch(0);
pub(super) const CLAIMS: Plane = Plane::Scratch(1);
const CLAIM_BITS: u32 =
    (Claim(0).with_contact(Claim(u32::MAX).contact()).0 + 1).next_power_of_two() - 1;

impl Compiler<'_> {
    /// What a rule needs at its own position and at its partner's. It is compiled once just to see.
    fn needs_of(&self, rule: &DeclaredRule) -> Result<[Need; 2]> {
        let contact =
            self.declarations.contacts.iter().find(|contact| contact.rule.name == rule.name);
        let mut trial = Self::new(self.declarations, self.conditions, Context::Position);
        let ([chosen, there], here) = trial.needing(Place::Here, |trial| {
            let holds = trial.holds(rule.when.as_ref())?;
            contact
                .and_then(|it| it.toward.as_ref())
                .map(|code| trial.formula(code))
                .transpose()?;
            trial.frame.other = contact.map(|_| Place::Neighbour(0));
            let mut choices =
                contact.iter().flat_map(|contact| [&contact.partner, &contact.prefer]).flatten();
            let (_, chosen) = trial.needing(Place::Neighbour(0), |trial| {
                choices.try_for_each(|code| trial.formula(code).map(drop))
            })?;
            if contact.is_some() {
                (trial.context, trial.frame.other) = (Context::Pair, Some(Place::Partner));
            }
            let (_, there) = trial.needing(Place::Partner, |trial| {
                trial.only_if(holds, |trial| trial.run(&rule.statements))
            })?;
            Ok([chosen, there])
        })?;
        let here = match rule.among {
            Some(AMONG_CELLS) => Need::Cell,
            Some(AMONG_SPACE) => Need::Space,
            Some(_) => Need::Nothing,
            // Empty ground does not act on a cell unless the rule says so.
            None if here == Need::Unknown && [chosen, there] != [Need::Unknown; 2] => Need::Cell,
            None => here,
        };
        Ok([here, there])
    }

    /// Works with the knowledge that these needs are met.
    fn assuming<T>(&mut self, needs: &[(Place, Need)], work: impl FnOnce(&mut Self) -> T) -> T {
        self.known_cells =
            needs.iter().filter(|(_, need)| *need == Need::Cell).map(|&(place, _)| place).collect();
        let result = work(self);
        self.known_cells.clear();
        result
    }

    /// Whether a rule's position suits it, and its `when` holds.
    fn applies(&mut self, rule: &DeclaredRule, need: Need) -> Result<Node> {
        self.draw_for(rule.name.as_str(), "when");
        let meets = self.meets(Place::Here, need);
        let holds = self.assuming(&[(Place::Here, need)], |this| this.holds(rule.when.as_ref()))?;
        Ok(self.b().and(meets, holds))
    }

    fn fire(&mut self, nth: usize, rule: &DeclaredRule) -> Result<()> {
        self.draw_for(rule.name.as_str(), "do");
        self.count(FIRINGS + nth as u32, self.guard);
        self.run(&rule.statements)?;
        self.balance_ledger();
        Ok(())
    }

    pub(super) fn reaction(&mut self, nth: usize, rule: &DeclaredRule) -> Result<()> {
        let [need, _] = self.needs_of(rule)?;
        let (chosen, applies) = (self.is_chosen(rule), self.applies(rule, need)?);
        let fires = self.b().and(chosen, applies);
        self.assuming(&[(Place::Here, need)], |this| {
            this.only_if(fires, |this| this.fire(nth, rule))
        })
    }

    /// Whether the reaction or contact of this name could happen here.
    pub(super) fn is_possible(&mut self, rule: &DeclaredRule) -> Result<Node> {
        match self.declarations.contacts.iter().find(|contact| contact.rule.name == rule.name) {
            Some(contact) => {
                let [applies, has_partner, _] = self.aim(contact)?;
                Ok(self.b().and(applies, has_partner))
            }
            None => self.applies(rule, self.needs_of(rule)?[0]),
        }
    }

    /// Whether a contact applies, whether it finds a partner, and that partner's direction.
    fn aim(&mut self, Contact { rule, partner, prefer, toward }: &Contact) -> Result<[Node; 3]> {
        let [here, there] = self.needs_of(rule)?;
        let applies = self.applies(rule, here)?;
        self.draw_for(rule.name.as_str(), "partner");
        if let Some(code) = toward {
            let [has_partner, direction] =
                self.assuming(&[(Place::Here, here)], |this| this.aim_toward(code, there))?;
            return Ok([applies, has_partner, direction]);
        }
        let direction = self.assuming(&[(Place::Here, here)], |this| {
            let mut weights = this.at_each_neighbour(this.neighbourhood(), |this, place| {
                let weight = match partner {
                    Some(code) => this.formula(code)?,
                    None => Number::of(this.b(), 1),
                };
                Ok((weight, this.meets(place, there)))
            })?;
            if let Some(code) = prefer {
                let mut scores = this.at_each_neighbour(this.neighbourhood(), |this, _| {
                    Ok((this.formula(code)?, this.constant(1)))
                })?;
                for (score, weight) in scores.iter_mut().zip(&weights) {
                    let b = this.b();
                    let (zero, weight) = (b.constant(0), weight.or_zero(b).word);
                    let is_allowed = b.less(zero, weight);
                    score.counts = b.and(score.counts, is_allowed);
                }
                let best = this
                    .in_code(code, |this| this.compute(&code.span(), |b| are_best(b, &scores)))?;
                weights.iter_mut().zip(best).for_each(|(weight, is_best)| weight.counts = is_best);
            }
            let weights: Vec<_> = weights.iter().map(|weight| weight.or_zero(this.b())).collect();
            let (code, draw) = (partner.as_ref().unwrap_or(&rule.statements), this.draw_here());
            this.in_code(code, |this| this.compute(&code.span(), |b| pick(b, &weights, draw)))
        })?;
        let none = self.constant(HERE);
        Ok([applies, self.b().less(direction, none), direction])
    }

    /// Whether the neighbour in a direction meets a need, and that direction.
    fn aim_toward(&mut self, code: &Code, need: Need) -> Result<[Node; 2]> {
        let (number, span) = (self.formula(code)?, &code.span());
        self.in_code(code, |this| {
            let mut has_partner = this.constant(0);
            for (place, is_there) in this.places_toward(span, &number)? {
                if this.neighbourhood().contains(&place) {
                    let meets = this.meets(place, need);
                    let suits = this.b().and(is_there, meets);
                    has_partner = this.b().or(has_partner, suits);
                }
            }
            Ok([has_partner, this.compute(span, |b| number.to_whole(b))?])
        })
    }

    /// Each position tries the first contact that applies and finds a partner.
    pub(super) fn write_intents(&mut self) -> Result<()> {
        let mut claim = self.constant(0);
        for (nth, contact) in self.declarations.contacts.iter().enumerate().rev() {
            let chosen = self.is_chosen(&contact.rule);
            let [applies, has_partner, direction] = self.aim(contact)?;
            let b = self.b();
            let own = b.constant(Claim(0).with_is_own(1).with_contact(nth as u32).0);
            // Nested, so that a backend can skip the search for a partner where it does not apply.
            let aimed = b.add(own, direction);
            let found = b.select(has_partner, aimed, claim);
            let tried = b.select(applies, found, claim);
            claim = b.select(chosen, tried, claim);
        }
        self.draw_for("contacts", "priority");
        let (draw, upper, zero) = (self.draw_here(), self.constant(!CLAIM_BITS), self.constant(0));
        let b = self.b();
        let (priority, tries) = (b.and(draw, upper), b.is_nonzero(claim));
        let intent = b.or(priority, claim);
        let intent = b.select(tries, intent, zero);
        self.set_word(INTENTS, Place::Here, intent);
        Ok(())
    }

    pub(super) fn resolve_intents(&mut self) {
        let (directions, zero) = (Claim(u32::MAX).direction(), self.constant(0));
        let mut rival = zero;
        for place in self.neighbourhood() {
            let Place::Neighbour(direction) = place else { continue };
            let (intent, back) =
                (self.word(INTENTS, place), self.constant(opposite(direction.into())));
            let b = self.b();
            let aimed = b.field(intent, 0, directions);
            let aims_here = b.equal(aimed, back);
            let contender = b.select(aims_here, intent, zero);
            rival = b.max(rival, contender);
        }
        let own = self.word(INTENTS, Place::Here);
        let turned = self.constant(Claim(0).with_is_neighbours(1).with_direction(opposite(0)).0);
        let b = self.b();
        let (wins, is_contested) = (b.less(rival, own), b.is_nonzero(rival));
        let (own, theirs) = (b.field(own, 0, CLAIM_BITS), b.field(rival, 0, directions));
        let theirs = b.xor(theirs, turned);
        let theirs = b.select(is_contested, theirs, zero);
        let claim = b.select(wins, own, theirs);
        self.set_word(CLAIMS, Place::Here, claim);
    }

    /// What a contact does, once it has won both of its positions.
    pub(super) fn contact(&mut self, nth: usize, contact: &Contact) -> Result<()> {
        let [here, there] = self.needs_of(&contact.rule)?;
        // No more contacts happen than are tried, which bounds the species that they found.
        let mut trial = Self::new(self.declarations, self.conditions, Context::Position);
        let applies = trial.applies(&contact.rule, here)?;
        let likelihood = trial.given(applies, |trial| trial.lowering.likelihood());
        let nth = self.declarations.reactions.len() + nth;
        self.assuming(&[(Place::Here, here), (Place::Partner, there)], |this| {
            this.fire(nth, &contact.rule)
        })?;
        self.state.founding_chance *= likelihood;
        Ok(())
    }
}

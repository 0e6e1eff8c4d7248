//! Reading and writing the quantities at a position, and what a kernel does in the end.

use std::collections::{BTreeMap, HashMap};
use std::mem::offset_of;

use gigaplate_language::ir::{Interval, Node, Op, Program, Unary};
use gigaplate_language::number::{Number, Ratio, typed};

use super::Compiler;
use crate::model::declared::Conditions;
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::{Effect, Input, Kernel, MAX_COUNT, Place, Plane};
use crate::model::declared::plane_layout::PlaneField;
use crate::model::layout::Species;
use crate::model::quantities::{ACTION, ALIVE, WALL};
use crate::model::quantity::{Quantity, Source, Unit, Word};

/// A quantity that can be read at a position, in the compiler's terms.
#[derive(Clone)]
pub(super) struct Slot {
    pub source: Source,
    pub needs_cell: bool,
    pub is_energy: bool,
    pub is_writable: bool,
    /// The value of level 0, in steps.
    pub least: i32,
    pub max_level: u32,
    /// It does not apply to a dose, whose levels are logarithmic.
    pub step: Ratio,
}

impl Slot {
    pub fn all(declarations: &Declarations) -> Vec<(&'static str, Self)> {
        let readable = |quantity: &Quantity| !matches!(quantity.source, Source::SpeciesNumber);
        let slot = |quantity: Quantity| (quantity.key, Self::of(&quantity, declarations));
        declarations.quantities().filter(readable).map(slot).collect()
    }

    pub fn of(quantity: &Quantity, declarations: &Declarations) -> Self {
        let is = |standard: &[Quantity]| standard.iter().any(|other| other.key == quantity.key);
        let mut slot = Self {
            source: quantity.source,
            needs_cell: quantity.needs_cell(),
            is_energy: declarations.is_energy(quantity),
            is_writable: match quantity.source {
                Source::Field(field) => {
                    field.word != Word::Physiology && !is(&[ALIVE, WALL, ACTION])
                }
                source => matches!(source, Source::Marker | Source::Declared(_)),
            },
            least: 0,
            max_level: match quantity.unit {
                Unit::Dose => u8::MAX.into(),
                unit => (quantity.most * unit.levels()).round() as u32,
            },
            step: typed(quantity.unit.levels()).recip(),
        };
        let is_this =
            |name: &str| matches!(quantity.source, Source::Declared(_)) && name == quantity.key;
        if let Some(domain) = declarations.domains().find(|domain| is_this(domain.name.as_str())) {
            (slot.least, slot.max_level, slot.step) =
                (domain.least, domain.max_level, typed(domain.step));
        }
        slot
    }
}

/// What a kernel has done so far.
#[derive(Clone, Default)]
pub(super) struct State {
    /// Words that have been replaced whole.
    words: HashMap<(Plane, Place), Node>,
    /// Bit fields that have been written since, by their shift, with their mask and level.
    fields: HashMap<(Plane, Place), BTreeMap<u32, (u32, Node)>>,
    /// The bits that earlier rules wrote. Neighbours would still show their old values.
    settled: HashMap<Plane, u32>,
    /// Whether a rule has read such bits from a neighbour, and so needs a kernel of its own.
    pub read_too_early: bool,
    counts: Vec<(u32, Node)>,
    pub founder: Option<Node>,
    pub unselected: Option<Node>,
    /// As in `Model`.
    pub founding_chance: f64,
    /// Whether a contact may have marked the cell at its partner as a founder.
    pub marks_partner: bool,
}

impl State {
    /// Call it between rules.
    pub fn settle(&mut self) {
        self.settled.extend(self.words.keys().map(|&(plane, _)| (plane, u32::MAX)));
        for (&(plane, _), fields) in &self.fields {
            let bits = fields.iter().fold(0, |all, (shift, (mask, _))| all | mask << shift);
            *self.settled.entry(plane).or_default() |= bits;
        }
    }
}

impl Compiler<'_> {
    /// A word before any bit field was written. Only `bits` of it will be used.
    pub(super) fn base_word(&mut self, plane: Plane, place: Place, bits: u32) -> Node {
        let settled = self.state.settled.get(&plane).copied().unwrap_or(0);
        self.state.read_too_early |= matches!(place, Place::Neighbour(_)) && settled & bits != 0;
        match self.state.words.get(&(plane, place)) {
            Some(&word) => word,
            None => self.b().input(Input::Word(plane, place), Interval::WORD),
        }
    }

    pub(super) fn word(&mut self, plane: Plane, place: Place) -> Node {
        let word = self.base_word(plane, place, u32::MAX);
        let fields = self.state.fields.get(&(plane, place)).cloned().unwrap_or_default();
        self.with_fields(
            word,
            fields.into_iter().map(|(shift, (mask, level))| (shift, mask, level)),
        )
    }

    /// A word with some bit fields replaced. Each is a shift, a mask and a level.
    pub(super) fn with_fields(
        &mut self,
        word: Node,
        fields: impl IntoIterator<Item = (u32, u32, Node)>,
    ) -> Node {
        let (mut written, mut kept) = (self.constant(0), u32::MAX);
        for (shift, mask, level) in fields {
            let count = self.constant(shift);
            let placed = self.b().shift_left(level, count);
            (written, kept) = (self.b().or(written, placed), kept & !(mask << shift));
        }
        let kept = self.constant(kept);
        let rest = self.b().and(word, kept);
        self.b().or(rest, written)
    }

    /// Replaces a word, where the guard holds.
    pub(super) fn set_word(&mut self, plane: Plane, place: Place, word: Node) {
        let (old, guard) = (self.word(plane, place), self.guard);
        let word = self.b().select(guard, word, old);
        self.state.fields.remove(&(plane, place));
        self.state.words.insert((plane, place), word);
    }

    pub(super) fn bits(
        &mut self,
        PlaneField { plane, shift, mask }: PlaneField,
        place: Place,
    ) -> Node {
        if let Some(&(_, level)) =
            self.state.fields.get(&(plane, place)).and_then(|all| all.get(&shift))
        {
            return level;
        }
        let word = self.base_word(plane, place, mask << shift);
        self.b().field(word, shift, mask)
    }

    /// Replaces a bit field, where the guard holds.
    pub(super) fn set_bits(&mut self, field: PlaneField, place: Place, level: Node) {
        let (old, guard) = (self.bits(field, place), self.guard);
        let level = self.b().select(guard, level, old);
        if level != old {
            self.state
                .fields
                .entry((field.plane, place))
                .or_default()
                .insert(field.shift, (field.mask, level));
        }
    }

    /// The word at this offset of the species at a place.
    pub(super) fn species_word(&mut self, offset: usize, place: Place) -> Node {
        self.b().input(Input::Species((offset / size_of::<u32>()) as u8, place), Interval::WORD)
    }

    /// Whether a rule has put another cell at this place, whose species a kernel cannot look up.
    pub(super) fn cell_has_changed(&mut self, place: Place) -> bool {
        self.base_word(Plane::Occupancy, place, 1);
        let changed = self.state.words.contains_key(&(Plane::Occupancy, place));
        self.state.read_too_early |= changed;
        changed && !self.state.settled.contains_key(&Plane::Occupancy)
    }

    /// Where no cell lives, that of a cell's quantity is stale.
    pub(super) fn level(&mut self, slot: &Slot, place: Place) -> Node {
        let level = match slot.source {
            Source::Field(field) if field.word == Word::Physiology => {
                let word = self.species_word(offset_of!(Species, physiology), place);
                self.b().field(word, field.shift, field.mask)
            }
            Source::Founder => self.species_word(offset_of!(Species, founder), place),
            Source::Map(map) => {
                let word = self.b().input(Input::Map(map as u8), Interval::WORD);
                self.b().field(word, 8 * map as u32, u8::MAX.into())
            }
            _ => {
                let (mut level, mut shift) = (self.constant(0), 0);
                for part in slot.source.bits().0 {
                    let bits = self.bits(part, place);
                    level = if shift == 0 {
                        bits
                    } else {
                        self.with_fields(level, [(shift, part.mask, bits)])
                    };
                    shift += part.mask.count_ones();
                }
                level
            }
        };
        let most = self.b().range(level).most.min(slot.max_level.into());
        let least = self.b().range(level).least.min(most);
        self.b().assume(level, Interval::new(least, most))
    }

    /// Sets a level that is within its range, where the guard holds. It leaves the ledger alone.
    pub(super) fn set_level(&mut self, slot: &Slot, place: Place, level: Node) {
        let mut shift = 0;
        for part in slot.source.bits().0 {
            let bits = self.b().field(level, shift, part.mask);
            self.set_bits(part, place, bits);
            shift += part.mask.count_ones();
        }
    }

    pub(super) fn standard(&self, quantity: &Quantity) -> Slot {
        Slot::of(quantity, self.declarations)
    }

    pub(super) fn is_alive(&mut self, place: Place) -> Node {
        self.level(&self.standard(&ALIVE), place)
    }

    /// Whether a cell lives there, without a test where that is known.
    pub(super) fn has_cell(&mut self, place: Place) -> Node {
        if self.known_cells.contains(&place) { self.constant(1) } else { self.is_alive(place) }
    }

    /// Rules never change a wall, so this reads the word as it was.
    pub(super) fn is_wall(&mut self, place: Place) -> Node {
        let (word, field) = (
            self.b().input(Input::Word(Plane::Occupancy, place), Interval::WORD),
            WALL.bit_field(),
        );
        self.b().field(word, field.shift, field.mask)
    }

    /// Whether a place has no wall, and is not behind two that touch at their corners.
    pub(super) fn is_open(&mut self, place: Place) -> Node {
        let mut closed = self.is_wall(place);
        if let Place::Neighbour(direction) = place
            && direction % 2 == 1
        {
            let [left, right] =
                [7, 1].map(|turn| self.is_wall(Place::Neighbour((direction + turn) % 8)));
            let both = self.b().and(left, right);
            closed = self.b().or(closed, both);
        }
        self.b().not(closed)
    }

    /// A level in the quantity's own units.
    pub(super) fn value_of(&mut self, slot: &Slot, level: Node) -> Number {
        let least = self.b().constant(slot.least);
        Number { word: self.b().add(level, least), unit: slot.step.clone() }
    }

    /// Adds a word that is never negative to a tally.
    pub(super) fn count(&mut self, tally: u32, amount: Node) {
        self.state.counts.push((tally, amount));
    }

    /// Adds to a tally, where the guard holds.
    pub(super) fn count_guarded(&mut self, tally: u32, amount: Node) {
        let (guard, zero) = (self.guard, self.constant(0));
        let amount = self.b().select(guard, amount, zero);
        self.count(tally, amount);
    }

    /// None if it would do nothing.
    pub(super) fn finish(mut self) -> Option<Kernel> {
        let mut outputs = Vec::new();
        let mut written: Vec<_> =
            self.state.words.keys().chain(self.state.fields.keys()).copied().collect();
        written.sort_unstable();
        written.dedup();
        for (plane, place) in written {
            let word = self.word(plane, place);
            if word != self.b().input(Input::Word(plane, place), Interval::WORD) {
                outputs.push((Effect::Store(plane, place), word));
            }
        }
        let mut totals: Vec<(u32, Node)> = Vec::new();
        for (tally, amount) in std::mem::take(&mut self.state.counts) {
            let b = &mut self.lowering.builder;
            let has_room = |sum| b.range(sum).most + b.range(amount).most <= MAX_COUNT.into();
            match totals.iter_mut().find(|&&mut (other, sum)| other == tally && has_room(sum)) {
                Some((_, sum)) => *sum = b.add(*sum, amount),
                None => totals.push((tally, amount)),
            }
        }
        for (tally, total) in totals {
            let b = self.b();
            let parts = match b.range(total).most <= MAX_COUNT.into() {
                true => vec![(0, total)],
                false => [0, 16].map(|shift| (shift, b.field(total, shift, 0xffff))).into(),
            };
            let parts = parts.into_iter().filter(|&(_, part)| b.value(part) != Some(0));
            outputs.extend(parts.map(|(shift, part)| (Effect::Count { tally, shift }, part)));
        }
        outputs.extend(self.state.founder.map(|founder| (Effect::ListFounder, founder)));
        outputs.extend(self.state.unselected.map(|flag| (Effect::Unselect, flag)));
        let (effects, nodes): (Vec<_>, Vec<_>) = outputs.into_iter().unzip();
        let program = self.b().finish(&nodes);
        let program = self.without_absent_walls(&program).without_settled_selections();
        (!effects.is_empty()).then_some(Kernel { program, effects })
    }

    /// Drops the tests for walls that a world cannot have. It is done last, since how a fraction is
    /// rounded depends on ranges, and must not depend on whether a wall has ever been built.
    fn without_absent_walls(&self, program: &Program<Input>) -> Program<Input> {
        let (Conditions { world, has_walls, .. }, wall) = (self.conditions, WALL.bit_field());
        program.specialised(|node| {
            let Op::Unary(Unary::Field { shift, mask }, word) = program.ops[node.0] else {
                return None;
            };
            let Op::Input(Input::Word(Plane::Occupancy, place)) = program.ops[word.0] else {
                return None;
            };
            let may_be_edge = world.walled != 0 && matches!(place, Place::Neighbour(_));
            ((shift, mask) == (wall.shift, wall.mask) && !has_walls && !may_be_edge).then_some(0)
        })
    }
}

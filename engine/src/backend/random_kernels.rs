//! Seeded random kernels, which use every operator, input and effect.

use gigaplate_language::ir::{Builder, Interval, Node};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::model::declared::kernel::*;
use crate::model::declared::plane_layout::{AdjustedPlanes, PlaneLayout};
use crate::model::layout::{SURFACE_SHIFT, Species};
use crate::model::rates::Rates;
use crate::model::rules::tally::HEAT;
use crate::model::rules::{Pass, Tick};

/// The planes whose words may be anything.
const FREE_PLANES: [Plane; 7] = [
    Plane::Vitals,
    Plane::Traits,
    Plane::Ground,
    Plane::Variables(0),
    Plane::Variables(1),
    Plane::Fields(0),
    Plane::Fields(1),
];
const CONTACTS: u32 = 4;

pub fn layout() -> PlaneLayout {
    PlaneLayout { variables: 2, fields: 2, scratch: 2, adjusted: AdjustedPlanes::default() }
}

/// What a kernel is for, which limits what it may read and do.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Step,
    Contact,
    /// It acts only where it is selected.
    Command {
        reads_neighbours: bool,
    },
}

pub struct KernelMaker<'a> {
    random: &'a mut Pcg32,
    purpose: Purpose,
    b: Builder<Input>,
    /// Earlier numbers, for later ones to share.
    made: Vec<Node>,
    outputs: Vec<(Node, Effect)>,
}

impl<'a> KernelMaker<'a> {
    pub fn new(random: &'a mut Pcg32, purpose: Purpose) -> Self {
        Self { random, purpose, b: Builder::default(), made: Vec::new(), outputs: Vec::new() }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn input(&mut self, input: Input) -> Node {
        self.b.input(input, Interval::WORD)
    }

    fn place(&mut self) -> Place {
        match (self.purpose, self.below(16)) {
            (Purpose::Contact, ..8) => Place::Partner,
            (Purpose::Step | Purpose::Command { reads_neighbours: true }, direction @ ..8) => {
                Place::Neighbour(direction as u8)
            }
            _ => Place::Here,
        }
    }

    fn draw(&mut self) -> Node {
        let [x, y] = [Input::X, Input::Y].map(|axis| self.b.input(axis, Interval::up_to(65_535)));
        let width = self.b.constant(65_536);
        let (row, purpose) = (self.b.multiply(y, width), self.random.next_u32());
        let position = self.b.add(row, x);
        self.b.draw(purpose, position)
    }

    fn leaf(&mut self) -> Node {
        let (place, nth) = (self.place(), self.below(1 << 16));
        let word_of = |bytes: usize| (nth % (bytes / 4)) as u8;
        match self.below(16) {
            0 => self.b.constant([0, 1, 3, 31, 1000, 1 << 31, u32::MAX][nth % 7]),
            1 => self.draw(),
            2 => self.input(Input::Species(word_of(size_of::<Species>()), place)),
            // The last word is filled in only for the shader of the ground, and no model can name it.
            3 => self.input(Input::Tick(word_of(std::mem::offset_of!(Tick, first_block_row)))),
            4 => self.input(Input::Rate(word_of(size_of::<Rates>()))),
            5 => {
                let levels = self.input(Input::Map(nth as u8 % 4));
                self.b.field(levels, 8 * (nth as u32 % 4), 255)
            }
            6 if self.purpose == Purpose::Contact => self.input(Input::Direction),
            7 if matches!(self.purpose, Purpose::Step | Purpose::Contact) => {
                self.input(Input::Amount)
            }
            // Slots differ between backends, so only the surface is a number.
            8 => {
                let cell = self.input(Input::Word(Plane::Occupancy, place));
                self.b.field(cell, SURFACE_SHIFT, 255)
            }
            9 | 10 if !self.made.is_empty() => self.made[nth % self.made.len()],
            _ => self.input(Input::Word(FREE_PLANES[nth % FREE_PLANES.len()], place)),
        }
    }

    fn condition(&mut self, depth: usize) -> Node {
        match self.below(6) {
            // These hold in whole rows, or in none, so that guarded blocks are skipped.
            0 | 1 => {
                let input = [Input::Y, Input::Tick(0)][self.below(2)];
                let word = self.input(input);
                self.b.field(word, 0, 1)
            }
            2 if depth > 0 => {
                let (first, second) = (self.condition(depth - 1), self.condition(depth));
                self.b.and(first, second)
            }
            kind => {
                let [x, y] = self.operands(depth);
                if kind == 3 { self.b.equal(x, y) } else { self.b.less(x, y) }
            }
        }
    }

    /// Two numbers, both signed or both unsigned.
    fn operands(&mut self, depth: usize) -> [Node; 2] {
        let is_signed = self.below(3) == 0;
        [(); 2].map(|()| {
            let number = self.number(depth.saturating_sub(1));
            let signed = Interval::new(i32::MIN.into(), i32::MAX.into());
            if is_signed { self.b.assume(number, signed) } else { number }
        })
    }

    /// An unsigned word.
    fn number(&mut self, depth: usize) -> Node {
        if depth == 0 {
            return self.leaf();
        }
        let kind = self.below(18);
        let condition = (kind >= 14).then(|| self.condition(depth / 2));
        let ([x, y], shift) = (self.operands(depth), self.below(32) as u32);
        let b = &mut self.b;
        let (unsigned, one) = (b.assume(x, Interval::WORD), b.constant(1));
        let number = match (condition, kind) {
            (Some(condition), _) => b.select(condition, x, y),
            (_, 0) => b.add(x, y),
            (_, 1) => b.subtract(x, y),
            (_, 2) => b.multiply(x, y),
            (_, 3) => {
                let divisor = b.assume(y, Interval::WORD);
                let divisor = b.field(divisor, shift, u32::MAX >> shift);
                let divisor = b.max(divisor, one);
                b.divide(unsigned, divisor)
            }
            (_, 4 | 5) => {
                let count = b.assume(y, Interval::WORD);
                let count = b.field(count, 0, 31);
                if kind == 4 { b.shift_left(x, count) } else { b.shift_right(x, count) }
            }
            (_, 6) => b.and(x, y),
            (_, 7) => b.or(x, y),
            (_, 8) => b.xor(x, y),
            (_, 9) => b.min(x, y),
            (_, 10) => b.max(x, y),
            (_, 11) => b.count_ones(unsigned),
            (_, 12) => b.leading_zeros(unsigned),
            _ => b.field(unsigned, shift / 2, 1023),
        };
        let number = b.assume(number, Interval::WORD);
        self.made.push(number);
        number
    }

    /// Adds an output, which a command replaces with `otherwise` where it is not selected.
    fn output(&mut self, mut word: Node, otherwise: Node, effect: Effect) {
        if let Purpose::Command { .. } = self.purpose {
            let selected = self.b.input(Input::Selected, Interval::FLAG);
            word = self.b.select(selected, word, otherwise);
        }
        self.outputs.push((word, effect));
    }

    fn finish(self) -> Kernel {
        let (outputs, effects): (Vec<_>, _) = self.outputs.into_iter().unzip();
        Kernel { program: self.b.finish(&outputs), effects }
    }

    /// Its expressions nest this deep.
    pub fn kernel(mut self, depth: usize) -> Kernel {
        let places = [Place::Here, Place::Partner];
        for place in places.into_iter().take(1 + usize::from(self.purpose == Purpose::Contact)) {
            for plane in [Plane::Occupancy].into_iter().chain(FREE_PLANES) {
                if self.below(3) != 0 {
                    continue;
                }
                let old = self.input(Input::Word(plane, place));
                let new = if plane == Plane::Occupancy {
                    let (from, condition) = (self.place(), self.condition(1));
                    let cell = self.input(Input::Word(plane, from));
                    self.b.select(condition, cell, old)
                } else {
                    // Mixing in the old word keeps a plane varied, and a condition keeps some quads.
                    let (condition, number) = (self.condition(1), self.number(depth));
                    let mixed = self.b.xor(old, number);
                    self.b.select(condition, mixed, old)
                };
                self.output(new, old, Effect::Store(plane, place));
            }
        }
        for tally in [HEAT, FIRINGS + self.below(64) as u32, ALL_TALLIES - 1] {
            let (number, zero) = (self.number(depth / 2), self.b.constant(0));
            let (amount, shift) = (self.b.field(number, 0, MAX_COUNT), 16 * self.below(2) as u32);
            self.output(amount, zero, Effect::Count { tally, shift });
        }
        self.finish()
    }

    /// Each position claims for itself or for a neighbour, so none is in two pairs.
    fn claims(mut self, plane: Plane) -> Kernel {
        let (drawn, key, b) = (self.draw(), self.input(Input::Tick(1)), &mut self.b);
        let (is_own, turn) = (b.field(drawn, 0, 1), b.field(drawn, 1, 3));
        let (first, contact) = (b.field(key, 0, 7), b.field(drawn, 3, CONTACTS - 1));
        let direction = b.add(first, turn);
        let direction = b.field(direction, 0, 7);
        let [own, neighbours, per_contact] = [
            Claim(0).with_is_own(1),
            Claim(0).with_is_neighbours(1).with_direction(4),
            Claim(0).with_contact(1),
        ]
        .map(|claim| b.constant(claim.0));
        let contact = b.multiply(contact, per_contact);
        let own = b.or(own, contact);
        let role = b.select(is_own, own, neighbours);
        self.outputs.push((b.xor(role, direction), Effect::Store(plane, Place::Here)));
        self.finish()
    }

    /// Lists one cell in 32.
    fn founders(mut self) -> Kernel {
        let (drawn, cell) = (self.draw(), self.input(Input::Word(Plane::Occupancy, Place::Here)));
        let b = &mut self.b;
        let (alive, roll, zero) = (b.field(cell, 31, 1), b.field(drawn, 0, 31), b.constant(0));
        let is_chosen = b.equal(roll, zero);
        self.outputs.push((b.and(alive, is_chosen), Effect::ListFounder));
        self.finish()
    }
}

/// A tick with every kind of step but the standard passes. Its first kernel is as deep as `depth`.
pub fn random_steps(random: &mut Pcg32, depth: usize) -> Vec<Step> {
    let claims = Plane::Scratch(random.next_u32() as u8 % 2);
    let mut kernel = |purpose, depth| KernelMaker::new(random, purpose).kernel(depth);
    let everywhere = [kernel(Purpose::Step, depth), kernel(Purpose::Step, 2)];
    let kernels = (0..CONTACTS).map(|_| kernel(Purpose::Contact, 2)).collect();
    let mut steps = Vec::from(everywhere.map(|kernel| Step::Everywhere(Pass::Apply, kernel)));
    steps.push(Step::Everywhere(
        Pass::Resolve,
        KernelMaker::new(random, Purpose::Step).claims(claims),
    ));
    steps.push(Step::Contacts { claims, kernels });
    steps
        .push(Step::Everywhere(Pass::Speciate, KernelMaker::new(random, Purpose::Step).founders()));
    steps.push(Step::FoundSpecies);
    steps
}

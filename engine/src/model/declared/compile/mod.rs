//! Compiles declarations to kernels.
//!
//! A [`Compiler`] builds one kernel. It runs the rules symbolically: reading a quantity gives a node
//! of the program, and writing one replaces that node for what follows.
//!
//! | For | See |
//! |---|---|
//! | the order of a tick, and where one kernel ends | `tick` |
//! | what a name means | `names`, `functions`, `neighbours`, `colours` |
//! | code that compiles, but cannot be what was meant | `slips` |
//! | reading and writing quantities | `state` |
//! | statements, and what happens to whole cells | `statements`, `cells` |
//! | reactions, contacts and fields | `rules`, `diffusion` |
//! | adjustments, and what genomes sense and trigger | `standard` |
//! | bodies, and the text of genes | `anatomy` |
//! | commands, the survey and the hash | `commands`, `survey` |

mod anatomy;
mod cells;
mod colours;
pub mod commands;
mod diffusion;
mod functions;
pub mod names;
mod neighbours;
mod rules;
mod slips;
pub mod standard;
mod state;
mod statements;
pub mod survey;
pub mod tick;

use gigaplate_language::ir::{Builder, Interval, Node};
use gigaplate_language::lower::{Lowering, Scope};
use gigaplate_language::number::Number;
use gigaplate_language::syntax::{self, Call, Comparison, Expression, Mistake, Reference, Span};

pub use self::anatomy::anatomy;
pub use self::colours::view;
use self::state::{Slot, State};
use super::Conditions;
use super::code::Code;
use super::declarations::Declarations;
use super::kernel::{Input, Place};
use crate::common::error::{Error, Result};
use crate::model::rules::random::hash_combine;

/// What the code that is being compiled may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    /// Anything at one position, and reading its neighbours.
    Position,
    /// Anything at the two positions of a contact.
    Pair,
    /// Anything at one position, between ticks.
    Command,
    /// Setting the variables of a cell that is not there yet.
    Inoculation,
    /// Reading, with nothing left to chance.
    Statistic,
    /// The same, and colours may show what no rule can read.
    View,
}

/// What code needs to find at a place, going by what it mentions.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Need {
    #[default]
    Unknown,
    Cell,
    Space,
    /// It tests `alive` itself, or works either way.
    Nothing,
}

/// What the names in some code refer to.
#[derive(Clone)]
struct Frame {
    code: Code,
    /// The place of a bare name.
    subject: Place,
    /// The place of `other`.
    other: Option<Place>,
    locals: Vec<(String, Number)>,
}

struct Compiler<'a> {
    declarations: &'a Declarations,
    conditions: &'a Conditions,
    /// Every quantity that is stored at a position, by name.
    slots: Vec<(&'static str, Slot)>,
    lowering: Lowering<Input>,
    state: State,
    context: Context,
    frame: Frame,
    /// Where statements take effect.
    guard: Node,
    /// The definitions that are being expanded, and `birth`.
    expanding: Vec<&'static str>,
    /// By place.
    needs: Vec<(Place, Need)>,
    /// The places that hold a cell wherever the code's result matters.
    known_cells: Vec<Place>,
    /// Whether a contact's cell may have left its position.
    has_moved: bool,
    /// The source of the next draw's purpose.
    purpose: u64,
    /// The energy that the present rule has made, less what it has destroyed.
    energy_made: Node,
}

impl<'a> Compiler<'a> {
    fn new(declarations: &'a Declarations, conditions: &'a Conditions, context: Context) -> Self {
        let mut lowering = Lowering::default();
        let (zero, one) = (lowering.builder.constant(0), lowering.builder.constant(1));
        let other = (context == Context::Pair).then_some(Place::Partner);
        Self {
            declarations,
            conditions,
            slots: Slot::all(declarations),
            lowering,
            state: State::default(),
            context,
            frame: Frame {
                code: Code::new("", ""),
                subject: Place::Here,
                other,
                locals: Vec::new(),
            },
            guard: one,
            expanding: Vec::new(),
            needs: Vec::new(),
            known_cells: Vec::new(),
            has_moved: false,
            purpose: 0,
            energy_made: zero,
        }
    }

    fn b(&mut self) -> &mut Builder<Input> {
        &mut self.lowering.builder
    }

    fn constant(&mut self, word: u32) -> Node {
        self.b().constant(word)
    }

    fn mistake<T>(&self, span: &Span, cause: impl ToString) -> Result<T> {
        Err(self.frame.code.error_at(span.clone(), cause))
    }

    /// Takes later draws from a stream with this name, so that adding a rule moves no other's.
    fn draw_for(&mut self, name: &str, part: &str) {
        let bytes = name.bytes().chain([0]).chain(part.bytes());
        self.purpose = bytes.map(u64::from).fold(0, hash_combine);
    }

    fn draw_at(&mut self, position: Node) -> Node {
        self.purpose = hash_combine(self.purpose, 0);
        let purpose = self.purpose as u32;
        self.b().draw(purpose, position)
    }

    fn draw_here(&mut self) -> Node {
        let position = self.position();
        self.draw_at(position)
    }

    fn coordinates(&mut self) -> [Node; 2] {
        let world = self.conditions.world;
        [(Input::X, world.width), (Input::Y, world.height)]
            .map(|(axis, side)| self.b().input(axis, Interval::up_to(side - 1)))
    }

    fn position_at(&mut self, [x, y]: [Node; 2]) -> Node {
        let width = self.constant(self.conditions.world.width);
        let row = self.b().multiply(y, width);
        self.b().add(row, x)
    }

    fn position(&mut self) -> Node {
        let at = self.coordinates();
        self.position_at(at)
    }

    /// Works on other code, or from another place.
    fn in_frame<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        self.frame = outer;
        result
    }

    fn in_code<T>(&mut self, code: &Code, work: impl FnOnce(&mut Self) -> T) -> T {
        self.in_frame(Frame { code: code.clone(), ..self.frame.clone() }, work)
    }

    /// Lets statements take effect only where a further condition holds.
    fn only_if<T>(&mut self, condition: Node, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard;
        self.guard = self.b().and(outer, condition);
        let result = self.given(condition, work);
        self.guard = outer;
        result
    }

    /// Does some work, and also says what it needs at a place.
    fn needing<T>(
        &mut self,
        place: Place,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Need)> {
        let outer: Vec<_> = self.needs.extract_if(.., |&mut (at, _)| at == place).collect();
        let result = work(self)?;
        let inner = self.needs.extract_if(.., |&mut (at, _)| at == place).last();
        self.needs.extend(outer);
        Ok((result, inner.map_or(Need::Unknown, |(_, need)| need)))
    }

    /// The first need at a place stands, unless a later mention lifts it.
    fn note_need(&mut self, place: Place, need: Need) {
        match self.needs.iter_mut().find(|(at, _)| *at == place) {
            Some((_, known)) if need == Need::Nothing => *known = need,
            Some(_) => {}
            None => self.needs.push((place, need)),
        }
    }

    /// Whether a place has no wall, and meets a need.
    fn meets(&mut self, place: Place, need: Need) -> Node {
        let (open, alive) = (self.is_open(place), self.is_alive(place));
        match need {
            Need::Cell if place == Place::Here => alive,
            Need::Cell => self.b().and(open, alive),
            Need::Space => {
                let empty = self.b().not(alive);
                self.b().and(open, empty)
            }
            Need::Unknown | Need::Nothing => open,
        }
    }

    /// Runs a formula's `let`s, and then lowers its expression with `lower`.
    fn with_formula<T>(
        &mut self,
        code: &Code,
        lower: impl FnOnce(&mut Self, &Expression) -> Result<T>,
    ) -> Result<T> {
        self.in_code(code, |this| {
            let formula = syntax::formula(&code.text).map_err(|mistake| this.error(mistake))?;
            formula.lets.iter().try_for_each(|(name, value)| this.bind(name, value))?;
            lower(this, &formula.value)
        })
    }

    /// The value of an expression, if it fits a word.
    fn checked(&mut self, expression: &Expression) -> Result<Number> {
        let value = self.evaluate(expression)?;
        self.compute(&expression.span, |b| value.checked(b))
    }

    fn formula(&mut self, code: &Code) -> Result<Number> {
        self.with_formula(code, Self::checked)
    }

    /// Whether a formula holds. An absent one does.
    fn holds(&mut self, code: Option<&Code>) -> Result<Node> {
        match code {
            Some(code) => self.with_formula(code, Self::condition),
            None => Ok(self.constant(1)),
        }
    }
}

impl Scope for Compiler<'_> {
    type Input = Input;
    type Error = Error;

    fn lowering(&mut self) -> &mut Lowering<Input> {
        &mut self.lowering
    }

    fn error(&self, Mistake { span, cause }: Mistake) -> Error {
        self.frame.code.error_at(span, cause)
    }

    fn read(&mut self, reference: &Reference) -> Result<Number> {
        self.read_reference(reference)
    }

    fn call(&mut self, call: &Call) -> Result<Number> {
        self.call_function(call)
    }

    fn check_condition(&self, expression: &Expression) -> Result<()> {
        self.refuse_lone_state(expression)
    }

    fn check_comparison(&self, [left, right]: [&Expression; 2], how: Comparison) -> Result<()> {
        let is_exact = matches!(how, Comparison::Equal | Comparison::NotEqual);
        [[left, right], [right, left]].into_iter().try_for_each(|[quantity, value]| match &quantity
            .kind
        {
            syntax::Kind::Reference(reference) => {
                self.check_value_for(&reference.name, value, is_exact)
            }
            _ => Ok(()),
        })
    }

    fn draw(&mut self, span: &Span) -> Result<Node> {
        if let Context::Statistic | Context::View = self.context {
            return self.mistake(span, "a statistic or a view cannot depend on chance");
        }
        Ok(self.draw_here())
    }
}

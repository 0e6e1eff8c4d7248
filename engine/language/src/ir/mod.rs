//! The intermediate representation: straight-line code on 32-bit words.
//!
//! Every operation is defined for all words, and gives the same bits on every device. A condition
//! is 0 or 1. `I` is the caller's type for what a program reads.

mod builder;
mod guards;
mod interval;
mod operators;
mod simplify;

pub use self::builder::Builder;
pub use self::guards::{Block, Guard};
pub use self::interval::Interval;
pub use self::operators::{Binary, Unary};

/// The result of one operation, as its index in a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Node(pub usize);

/// One operation. Its operands come earlier in the program.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Op<I> {
    /// A word.
    Constant(u32),
    /// A word that the caller supplies.
    Input(I),
    /// An operation on one word.
    Unary(Unary, Node),
    /// An operation on two.
    Binary(Binary, Node, Node),
    /// If the first is 1 the second, and if it is 0 the third.
    Select(Node, Node, Node),
    /// The caller's random word for a purpose, at the position with this number.
    Draw(u32, Node),
}

impl<I> Op<I> {
    /// The nodes that it reads.
    pub fn operands(&self) -> Vec<Node> {
        match *self {
            Self::Constant(_) | Self::Input(_) => Vec::new(),
            Self::Unary(_, a) | Self::Draw(_, a) => vec![a],
            Self::Binary(_, a, b) => vec![a, b],
            Self::Select(condition, a, b) => vec![condition, a, b],
        }
    }

    fn renumbered(self, new: impl Fn(Node) -> Node) -> Self {
        match self {
            Self::Constant(_) | Self::Input(_) => self,
            Self::Unary(operator, a) => Self::Unary(operator, new(a)),
            Self::Binary(operator, a, b) => Self::Binary(operator, new(a), new(b)),
            Self::Select(condition, a, b) => Self::Select(new(condition), new(a), new(b)),
            Self::Draw(purpose, position) => Self::Draw(purpose, new(position)),
        }
    }
}

/// A finished program. Every operation is needed by an output.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Program<I> {
    /// In the order in which they run.
    pub ops: Vec<Op<I>>,
    /// The values that each operation can stand for.
    pub ranges: Vec<Interval>,
    /// Its results.
    pub outputs: Vec<Node>,
}

impl<I> Program<I> {
    /// What it reads, each once.
    pub fn inputs(&self) -> impl Iterator<Item = (Node, &I)> {
        self.ops.iter().enumerate().filter_map(|(nth, op)| match op {
            Op::Input(input) => Some((Node(nth), input)),
            _ => None,
        })
    }

    /// Runs it once, an operation at a time, and returns its outputs. Tests take this as the
    /// oracle for every faster way of running it. `draw` takes a purpose and a position.
    pub fn evaluate(
        &self,
        mut input: impl FnMut(&I) -> u32,
        draw: impl Fn(u32, u32) -> u32,
    ) -> Vec<u32> {
        let mut words: Vec<u32> = Vec::with_capacity(self.ops.len());
        for op in &self.ops {
            words.push(match *op {
                Op::Constant(word) => word,
                Op::Input(ref wanted) => input(wanted),
                Op::Unary(operator, a) => operator.apply(words[a.0]),
                Op::Binary(operator, a, b) => operator.apply(words[a.0], words[b.0]),
                Op::Select(condition, a, b) => words[if words[condition.0] != 0 { a } else { b }.0],
                Op::Draw(purpose, position) => draw(purpose, words[position.0]),
            });
        }
        self.outputs.iter().map(|output| words[output.0]).collect()
    }
}

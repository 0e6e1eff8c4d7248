//! The part of a rule that names what a scenario declares: one condition, and its action.
//!
//! A clause holds names and values, and not indices and levels. So a genome prints and parses with
//! no scenario at hand, and means the same in every world that has those names.

use std::collections::HashMap;
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Action, SENSES};
use crate::common::name::Name;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Clause {
    pub condition: Option<Condition>,
    pub action: Option<Name>,
}

/// A test of a field or a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition {
    pub sense: Name,
    pub negated: bool,
    pub comparison: Comparison,
    pub value: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Comparison {
    Above,
    AtLeast,
    Is,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    /// The bits of a finite `f64`.
    Number(u64),
    State(Name),
}

/// A clause in one word, so that a genome stays small. Each distinct clause is kept until the
/// program ends, and equal clauses have equal ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ClauseId(u32);

/// Every clause but the empty one, in the order of their ids, and the id of each.
static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(Mutex::default);
type Kept = (Vec<Clause>, HashMap<Clause, ClauseId>);

impl ClauseId {
    pub const EMPTY: Self = Self(0);

    pub fn of(clause: Clause) -> Self {
        if clause == Clause::default() {
            return Self::EMPTY;
        }
        let (clauses, ids) = &mut *KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        *ids.entry(clause).or_insert_with(|| {
            clauses.push(clause);
            Self(clauses.len() as u32)
        })
    }

    pub fn clause(self) -> Clause {
        let kept = |nth: u32| KEPT.lock().unwrap_or_else(PoisonError::into_inner).0[nth as usize];
        self.0.checked_sub(1).map(kept).unwrap_or_default()
    }
}

impl fmt::Debug for ClauseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.clause().fmt(f)
    }
}

/// Where a declared name stands in a rule.
#[derive(Clone, Copy)]
pub enum Role {
    Sense,
    State,
    Action,
}

impl Role {
    fn standard_words(self) -> Vec<&'static str> {
        match self {
            Self::Sense => [&SENSES[..], &["neighbors", "chance"]].concat(),
            Self::State => Vec::new(),
            Self::Action => Action::all().map(Action::name).collect(),
        }
    }

    /// Whether a word has a meaning of its own here.
    pub fn reserves(self, word: &str) -> bool {
        ["and", "not"].contains(&word) || self.standard_words().contains(&word)
    }

    /// The standard word that this one is a letter away from. With no scenario to ask, such a word
    /// counts as a typing mistake unless it is in quotes.
    pub fn misspelt(self, word: &str) -> Option<&'static str> {
        let is_near = |standard: &&str| {
            word.len().abs_diff(standard.len()) <= 1
                && word.bytes().all(|letter| letter.is_ascii_lowercase())
                && strsim::damerau_levenshtein(word, standard) == 1
        };
        self.standard_words().into_iter().find(is_near)
    }

    /// A name as a genome's text has it.
    pub fn write(self, name: Name) -> String {
        match self.reserves(name.as_str()) || self.misspelt(name.as_str()).is_some() {
            true => format!("'{name}'"),
            false => name.to_string(),
        }
    }
}

impl Value {
    pub fn number(number: f64) -> Self {
        // Adding zero makes a negative zero positive.
        Self::Number((number + 0.0).to_bits())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(bits) => f64::from_bits(bits).fmt(f),
            Self::State(name) => Role::State.write(name).fmt(f),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (not, comparison) = match (self.comparison, self.negated) {
            (Comparison::Above, false) => ("", "above"),
            (Comparison::Above, true) => ("not ", "above"),
            (Comparison::AtLeast, false) => ("", "at least"),
            (Comparison::AtLeast, true) => ("", "below"),
            (Comparison::Is, false) => ("", "is"),
            (Comparison::Is, true) => ("", "is not"),
        };
        write!(f, "{not}{} {comparison} {}", Role::Sense.write(self.sense), self.value)
    }
}

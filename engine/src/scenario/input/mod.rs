//! Values that a user gives, in TOML or as arguments. Each knows where it came from, for error messages.

mod parse;

use std::borrow::Cow;
use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::location::Location;
use super::syntax_hints;
use crate::common::error::{Error, Result, suggestion};
use crate::common::excerpt::Excerpt;
use crate::model::declared::code::Code;

/// Large enough for scenarios that a program generates.
pub const MAX_BYTES: usize = 4 << 20;
const MAX_KEY_PARTS: usize = 16;

#[derive(Debug, Clone)]
pub enum Value {
    Integer(i128),
    Float(f64),
    Switch(bool),
    Text(String),
    List(Vec<InputValue>),
    Table(Vec<(String, InputValue)>),
}

impl Value {
    /// Takes names whose case has been folded.
    pub fn table(entries: impl Iterator<Item = Result<(String, InputValue)>>) -> Result<Self> {
        let mut names = std::collections::HashSet::new();
        let once = |(name, input): (String, InputValue)| match names.insert(name.clone()) {
            true => Ok((name, input)),
            false => Err(input.error("this key is given twice, in different letter case")),
        };
        entries
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .map(once)
            .collect::<Result<_>>()
            .map(Self::Table)
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Integer(number.into())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<bool> for Value {
    fn from(on: bool) -> Self {
        Self::Switch(on)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// A value that has yet to be checked. A whole TOML document is one, of the table kind.
#[derive(Debug, Clone)]
pub struct InputValue {
    value: Value,
    origin: Origin,
    line: usize,
    /// Its bytes in its file.
    span: Range<usize>,
    /// Dotted, with the entries of lists counted from 1.
    key: String,
}

#[derive(Debug, Clone)]
enum Origin {
    File {
        name: Arc<str>,
        text: Arc<str>,
    },
    Override,
    /// An argument of a function.
    Argument,
}

impl InputValue {
    /// An argument of a function, to be checked as the TOML key `key` is.
    pub fn argument(key: &str, value: impl Into<Value>) -> Self {
        Self {
            value: value.into(),
            origin: Origin::Argument,
            line: 0,
            span: 0..0,
            key: key.to_owned(),
        }
    }

    /// Several arguments, to be checked as the TOML table `key` is.
    pub fn arguments(key: &str, entries: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        let entry = |(name, value): (&str, _)| {
            (name.into(), Self::argument(&format!("{key}.{name}"), value))
        };
        Self::argument(key, Value::Table(entries.into_iter().map(entry).collect()))
    }

    /// Puts `value` at a dotted key, making tables on the way.
    pub fn set(&mut self, key: &str, value: Self) -> Result<()> {
        let parts = key_parts(key);
        if parts.len() > MAX_KEY_PARTS {
            return Err(Error::input(format!(
                "an override's key has at most {MAX_KEY_PARTS} parts"
            )));
        }
        let (mut input, mut rest) = (self, &parts[..]);
        while let [first, ..] = rest {
            // A quoted name may contain dots, so match the longest that exists.
            let known = input.entries().unwrap_or_default().iter().map(|(name, _)| name);
            let longest = known
                .filter(|name| rest.starts_with(&key_parts(name)))
                .max_by_key(|name| name.len());
            let name = longest.unwrap_or(first).clone();
            rest = &rest[key_parts(&name).len()..];
            let empty = Self {
                value: Value::Table(Vec::new()),
                origin: value.origin.clone(),
                line: value.line,
                span: value.span.clone(),
                key: input.child_key(&name),
            };
            input = match &mut input.value {
                Value::Table(entries) => {
                    let found = entries.iter().position(|(known, _)| *known == name);
                    let index = found.unwrap_or(entries.len());
                    entries.extend(found.is_none().then_some((name, empty)));
                    &mut entries[index].1
                }
                Value::List(items) => {
                    let cause =
                        format!("this is a list, with entries numbered from 1 to {}", items.len());
                    let index = name.parse::<usize>().ok().and_then(|nth| nth.checked_sub(1));
                    index
                        .and_then(|index| items.get_mut(index))
                        .ok_or_else(|| empty.error(cause))?
                }
                _ => return Err(empty.error("there are no keys inside a plain value")),
            };
        }
        *input = value;
        Ok(())
    }

    /// Every nested value that is not a table, with its dotted key relative to this one.
    #[cfg_attr(target_arch = "wasm32", allow(dead_code, reason = "only sweeps use it"))]
    pub fn leaves(&self) -> Result<Vec<(String, &Self)>> {
        let mut leaves = Vec::new();
        for (name, input) in self.entries()? {
            match input.value {
                Value::Table(_) => leaves.extend(
                    input
                        .leaves()?
                        .into_iter()
                        .map(|(rest, leaf)| (format!("{name}.{rest}"), leaf)),
                ),
                _ => leaves.push((name.clone(), input)),
            }
        }
        Ok(leaves)
    }

    fn child_key(&self, name: &str) -> String {
        if self.key.is_empty() { name.to_owned() } else { format!("{}.{name}", self.key) }
    }

    pub fn location(&self) -> Location {
        self.location_in_text(0)
    }

    fn location_in_text(&self, lines: usize) -> Location {
        let place = match (&self.origin, self.key.as_str()) {
            (Origin::File { name, .. }, "") => format!("{name}:{}", self.line),
            (Origin::File { name, .. }, key) => format!("{name}:{}: {key}", self.line + lines),
            (Origin::Override, key) => format!("override of {key}"),
            (Origin::Argument, "") => "the keys".to_owned(),
            (Origin::Argument, key) => key.to_owned(),
        };
        Location {
            place,
            span: matches!(self.origin, Origin::File { .. }).then(|| self.span.clone()),
        }
    }

    /// Text in the model language. A number, `true` or `false` stands for itself.
    pub fn code(&self) -> Result<Code> {
        if matches!(self.value, Value::List(_) | Value::Table(_)) {
            return Err(self.error("expected a number, or text in quotes"));
        }
        let Origin::File { name, text } = &self.origin else {
            return Ok(Code::new(&self.location().place, &self.to_string()));
        };
        let mut code = Code::new(&self.key, &self.to_string());
        code.origin.file =
            Some((name.clone(), Excerpt { text: text.clone(), span: self.span.clone() }));
        Ok(code)
    }

    pub fn is_override(&self) -> bool {
        matches!(self.origin, Origin::Override)
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        self.location().error(cause)
    }

    /// An error `lines` below the start of a text value.
    pub fn error_in_text(&self, lines: usize, cause: impl ToString) -> Error {
        self.location_in_text(lines).error(cause)
    }

    /// The entries of a table, in the order in which they were written.
    pub fn entries(&self) -> Result<&[(String, Self)]> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.error("expected a table of keys")),
        }
    }

    /// Refuses a table with any key but these.
    pub fn check_keys(&self, keys: &[&str]) -> Result<&Self> {
        match self.entries()?.iter().find(|(name, _)| !keys.contains(&name.as_str())) {
            Some((name, input)) => {
                Err(input.error(format!("unknown key; {}", suggestion(name, keys.iter().copied()))))
            }
            None => Ok(self),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entries().ok()?.iter().find(|(known, _)| known == name).map(|(_, input)| input)
    }

    pub fn require(&self, name: &str) -> Result<&Self> {
        self.get(name).ok_or_else(|| self.error(format!("\"{name}\" is missing")))
    }

    /// Reads a key if it is there.
    pub fn optional<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(name).map(read).transpose()
    }

    /// The items of a list. Any other value stands for a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Two values, or one that stands for both.
    pub fn pair(&self) -> Result<[&Self; 2]> {
        match self.items() {
            [only] => Ok([only, only]),
            [first, second] => Ok([first, second]),
            _ => Err(self.error("expected one value, or two in brackets")),
        }
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("expected text in quotes")),
        }
    }

    /// A file's name, with either kind of slash.
    pub fn path(&self) -> Result<String> {
        match self.text()?.trim() {
            text if text.contains(char::is_control) => {
                Err(self.error(syntax_hints::BACKSLASH_HINT))
            }
            text => Ok(text.replace('\\', "/")),
        }
    }

    /// Reads an override that is not valid TOML, such as `True` or `.5`, as a switch or a number.
    fn coerced(&self) -> Cow<'_, Value> {
        let (Value::Text(text), Origin::Override) = (&self.value, &self.origin) else {
            return Cow::Borrowed(&self.value);
        };
        let switch = text.to_lowercase().parse().map(Value::Switch).ok();
        let number = text.parse().map(Value::Integer).or(text.parse().map(Value::Float)).ok();
        switch.or(number).map_or(Cow::Borrowed(&self.value), Cow::Owned)
    }

    pub fn switch(&self) -> Result<bool> {
        match *self.coerced() {
            Value::Switch(on) => Ok(on),
            _ => Err(self.error("expected true or false")),
        }
    }

    /// Whether it is written with a minus sign.
    pub fn is_negative(&self) -> bool {
        match &self.value {
            Value::Integer(number) => *number < 0,
            Value::Float(number) => number.is_sign_negative(),
            Value::Text(text) => text.starts_with('-'),
            _ => false,
        }
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64> {
        match *self.coerced() {
            Value::Integer(number) if range.contains(&(number as f64)) => Ok(number as f64),
            Value::Float(number) if range.contains(&number) => Ok(number),
            _ => Err(self.error(format!(
                "expected a number from {} to {}",
                range.start(),
                range.end()
            ))),
        }
    }

    pub fn whole<T: TryFrom<i128> + PartialOrd + fmt::Display>(
        &self,
        range: RangeInclusive<T>,
    ) -> Result<T> {
        let number = match *self.coerced() {
            Value::Integer(number) => Some(number),
            Value::Float(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        };
        (number.and_then(|number| T::try_from(number).ok()).filter(|number| range.contains(number)))
            .ok_or_else(|| {
                self.error(format!(
                    "expected a whole number from {} to {}",
                    range.start(),
                    range.end()
                ))
            })
    }

    /// Refuses a file of a later format than `newest`.
    pub fn check_format(&self, newest: u32) -> Result<()> {
        match self.get("format") {
            Some(input) if input.whole(1..=u32::MAX)? > newest => Err(input.error(format!(
                "this version reads formats up to {newest}; a newer Gigaplate is needed"
            ))),
            _ => Ok(()),
        }
    }

    /// Gives an error this value's location.
    pub fn locate_error<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| self.error(error))
    }

    /// The value that goes with a word, in any letter case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        choose(&fold_case(self.text()?), choices, &self.location())
    }
}

/// The value that goes with `word`, or an error that suggests the nearest word.
pub fn choose<T: Copy>(word: &str, choices: &[(&str, T)], location: &Location) -> Result<T> {
    choices.iter().find(|(name, _)| *name == word).map(|&(_, value)| value).ok_or_else(|| {
        let hint = suggestion(word, choices.iter().map(|choice| choice.0));
        location.error(format!("\"{word}\" is unknown; {hint}"))
    })
}

/// Trims a key or a name and puts it in lower case, which is how they are compared.
pub fn fold_case(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The parts of a dotted key, in lower case and without their quotes.
fn key_parts(key: &str) -> Vec<String> {
    key.split('.').map(|part| fold_case(part.trim().trim_matches(['"', '\'']))).collect()
}

/// As in TOML, but without quotes around text.
impl fmt::Display for InputValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |parts: Vec<String>| parts.join(", ");
        match &self.value {
            Value::Integer(number) => number.fmt(f),
            Value::Float(number) => number.fmt(f),
            Value::Switch(on) => on.fmt(f),
            Value::Text(text) => text.fmt(f),
            Value::List(items) => {
                write!(f, "[{}]", joined(items.iter().map(Self::to_string).collect()))
            }
            Value::Table(entries) => {
                write!(
                    f,
                    "{{ {} }}",
                    joined(
                        entries.iter().map(|(name, input)| format!("{name} = {input}")).collect()
                    )
                )
            }
        }
    }
}

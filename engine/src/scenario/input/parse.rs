//! Reading TOML into input values, each with its line.

use std::borrow::Cow;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{InputValue, MAX_BYTES, Origin, Value, fold_case, key_parts};
use crate::common::error::{Error, Result};
use crate::common::sort::sort_by_number;
use crate::scenario::syntax_hints;

/// Converts the values that the TOML parser found in one text.
struct Source {
    origin: Origin,
    line_starts: Vec<usize>,
}

impl Source {
    fn line_at(&self, offset: usize) -> usize {
        1 + self.line_starts.partition_point(|&start| start <= offset)
    }

    fn input(&self, key: String, span: Range<usize>) -> InputValue {
        InputValue {
            value: Value::Table(Vec::new()),
            origin: self.origin.clone(),
            line: self.line_at(span.start),
            span,
            key,
        }
    }

    fn convert(&self, key: String, parsed: &Spanned<DeValue<'_>>) -> Result<InputValue> {
        let mut input = self.input(key, parsed.span());
        input.value = match parsed.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Boolean(on) => Value::Switch(*on),
            DeValue::Integer(number) => Value::Integer(
                i128::from_str_radix(number.as_str(), number.radix())
                    .map_err(|error| input.error(error))?,
            ),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|error| input.error(error))?)
            }
            DeValue::Datetime(_) => return Err(input.error("no key takes a date or a time")),
            DeValue::Array(items) => {
                let item = |(nth, item)| self.convert(input.child_key(&format!("{nth}")), item);
                Value::List((1..).zip(items.iter()).map(item).collect::<Result<_>>()?)
            }
            DeValue::Table(table) => self.table(&input, table)?,
        };
        // TOML drops a line break after the opening quotes, so count back from the last line.
        if let Value::Text(text) = &input.value {
            input.line =
                (self.line_at(parsed.span().end - 1).saturating_sub(text.matches('\n').count()))
                    .max(input.line);
        }
        Ok(input)
    }

    fn table(&self, parent: &InputValue, table: &DeTable<'_>) -> Result<Value> {
        let mut written: Vec<_> = table.iter().collect();
        sort_by_number(&mut written, |(name, _)| name.span().start as u64);
        let entry = |(name, value): (&Spanned<Cow<'_, str>>, _)| {
            let name = fold_case(name.get_ref());
            self.convert(parent.child_key(&name), value).map(|input| (name, input))
        };
        Value::table(written.into_iter().map(entry))
    }
}

impl InputValue {
    pub fn check_length(file: &str, bytes: usize) -> Result<()> {
        let cause = || format!("the file may be at most {} MiB", MAX_BYTES >> 20);
        if bytes > MAX_BYTES { Err(Error::input(cause()).in_file(file)) } else { Ok(()) }
    }

    pub fn parse(file: &str, text: &str) -> Result<Self> {
        Self::check_length(file, text.len())?;
        let line_starts = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
        let source =
            Source { origin: Origin::File { name: file.into(), text: text.into() }, line_starts };
        let table = DeTable::parse(text).map_err(|error| {
            let place = source.input(String::new(), error.span().unwrap_or_default());
            let line = text.lines().nth(place.line - 1).unwrap_or_default();
            place.error(syntax_hints::likely_cause(line).unwrap_or(error.message()))
        })?;
        let mut root = source.input(String::new(), 0..0);
        root.value = source.table(&root, table.get_ref())?;
        Ok(root)
    }

    /// The value of an override: TOML, or else plain text.
    pub fn parse_override(key: &str, value: &str) -> Result<Self> {
        let source = Source { origin: Origin::Override, line_starts: Vec::new() };
        let (key, value) = (key_parts(key).join("."), value.trim());
        match DeValue::parse(value) {
            // A size such as 0x16 would otherwise read as hexadecimal.
            Ok(parsed) if !value.starts_with("0x") => source.convert(key, &parsed),
            _ => Ok(Self { value: Value::Text(value.to_owned()), ..source.input(key, 0..0) }),
        }
    }
}

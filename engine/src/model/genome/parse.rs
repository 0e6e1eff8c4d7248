//! Reading a genome's text.

use super::clause::{Clause, ClauseId, Comparison, Condition, Role, Value};
use super::{Action, CHANCE, ENERGY_BELOW, Genome, NEIGHBOURS, PHRASES, shown_number};
use crate::common::error::suggestion;
use crate::common::name::Name;
use crate::model::declared::declarations::Declarations;
use crate::model::layout::*;
use crate::model::rates::DOUBLING;

type Parsed<T> = Result<T, String>;

const SIGNS: [(&str, &str); 9] = [
    (":", " : "),
    ("==", " is "),
    ("!=", " is not "),
    (">=", " at least "),
    ("≥", " at least "),
    ("<=", " at most "),
    ("≤", " at most "),
    (">", " above "),
    ("<", " below "),
];

/// Rewrites another comparison as one of [`PHRASES`]. Returns the phrase, its number, and whether
/// it is negated. Senses are whole numbers, so "at least 5" is "above 4".
fn normalise_comparison(phrase: &str, value: &str) -> Option<(String, String, bool)> {
    let (sense, comparison) = phrase.split_once(' ')?;
    let (word, offset, opposite) = match (sense, comparison) {
        (_, "at least") => ("above", -1.0, false),
        ("energy", "at most") => ("below", 1.0, false),
        (_, "at most") => ("above", 0.0, true),
        (_, "below") if sense != "energy" => ("above", -1.0, true),
        _ => return None,
    };
    let normal =
        Some(format!("{sense} {word}")).filter(|normal| PHRASES.contains(&normal.as_str()))?;
    Some((
        normal,
        value.parse::<f64>().map_or(value.to_owned(), |value| (value + offset).to_string()),
        opposite,
    ))
}

struct Parser<'a> {
    declarations: Option<&'a Declarations>,
    genome: Genome,
    rules: usize,
    /// A bit for each threshold that the text has given.
    given: u32,
}

impl Genome {
    /// An error comes with its line number, counted from zero. With no `declarations`, any name that
    /// is not standard is taken on trust.
    pub(crate) fn parse(
        text: &str,
        declarations: Option<&Declarations>,
    ) -> Result<Self, (usize, String)> {
        let mut parser = Parser { declarations, genome: Self::BLANK, rules: 0, given: 0 };
        for (number, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let line = line.split('#').next().unwrap_or_default().to_lowercase();
            let line = SIGNS.iter().fold(line, |line, (sign, words)| line.replace(sign, words));
            for line in line.split(';') {
                parser
                    .line(&line.split_whitespace().collect::<Vec<_>>())
                    .map_err(|cause| (number, cause))?;
            }
        }
        Ok(parser.genome)
    }

    /// The key of each of its numbers: the stepwise traits, and thresholds such as `energy_above`.
    pub(crate) fn number_keys() -> impl Iterator<Item = String> {
        let traits = Self::BLANK.stepwise_traits().map(|(name, _)| name);
        traits.chain(PHRASES.into_iter().take(THRESHOLDS as usize)).map(|key| key.replace(' ', "_"))
    }

    /// It with another value for one of those keys. A threshold must be one that a rule tests.
    pub(crate) fn with_number(self, key: &str, value: &str) -> Parsed<Self> {
        let mut parser = Parser { declarations: None, genome: self, rules: 0, given: 0 };
        let phrase = key.replace('_', " ");
        match PHRASES.iter().position(|&known| known == phrase) {
            None => parser.line(&[key, value])?,
            Some(fact) if self.tested_facts() >> fact & 1 == 0 => {
                return Err(format!("no rule of the genome tests \"{phrase}\""));
            }
            Some(fact) => parser.threshold(fact, value).map(drop)?,
        }
        Ok(parser.genome)
    }
}

impl Parser<'_> {
    fn line(&mut self, words: &[&str]) -> Parsed<()> {
        const STARTS: [&str; 7] =
            ["when", "otherwise", "unused", "resistance", "immunity", "affinity", "growth"];
        let physiology = self.genome.physiology;
        self.genome.physiology = match words {
            [] => return Ok(()),
            ["when" | "otherwise", ..] => return self.rule(words),
            ["unused", condition @ ..] => return self.condition(condition, Rule(0)).map(drop),
            ["resistance", value] => {
                physiology.with_resistance(number(value, DOUBLING as u32, 0, 255)?)
            }
            ["immunity", value] => physiology.with_immunity(number(value, 1, 0, PERCENT)?),
            ["affinity", value] => physiology.with_affinity(number(value, 1, 0, 255)?),
            ["growth", value] => physiology.with_growth(number(value, 1, 0, 255)?),
            [name, ..] if STARTS.contains(name) => return Err(format!("{name} takes one number")),
            [other, ..] => {
                return Err(format!(
                    "a line cannot start with \"{other}\"; {}",
                    suggestion(other, STARTS)
                ));
            }
        };
        Ok(())
    }

    fn rule(&mut self, words: &[&str]) -> Parsed<()> {
        let Some(colon) = words.iter().position(|&word| word == ":") else {
            return Err("a rule needs a colon before its action".to_owned());
        };
        let (mut rule, mut clause) = self.action(&words[colon + 1..])?;
        match &words[..colon] {
            ["otherwise"] | ["when", "possible"] => {}
            ["when", conditions @ ..] => {
                for condition in conditions.split(|&word| word == "and") {
                    match (self.declared_condition(condition)?, clause.condition) {
                        (None, _) => rule = self.condition(condition, rule)?,
                        (declared, None) => clause.condition = declared,
                        (Some(second), Some(first)) => {
                            return Err(format!(
                                "a rule can have one declared condition, and this has \"{first}\" and \"{second}\""
                            ));
                        }
                    }
                }
            }
            _ => return Err("\"otherwise\" takes no conditions; use \"when\"".to_owned()),
        }
        let full = || format!("a genome has at most {MAX_RULES} rules");
        *self.genome.rules.get_mut(self.rules).ok_or_else(full)? = rule.0;
        if let Some(declarations) = self.declarations {
            clause.encode(declarations)?;
        }
        self.genome.clauses[self.rules] = ClauseId::of(clause);
        self.rules += 1;
        Ok(())
    }

    /// The declared name that a word stands for, or none if it is standard or no name.
    fn name(&self, word: &str, role: Role) -> Parsed<Option<Name>> {
        if let Some(quoted) = word.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            return quoted.parse().map(Some);
        }
        if role.reserves(word) {
            return Ok(None);
        }
        match role.misspelt(word).filter(|_| self.declarations.is_none()) {
            Some(standard) => Err(format!(
                "\"{word}\" is not a standard word; did you mean \"{standard}\"? If a scenario declares it, write '{word}'"
            )),
            None => Ok(word.parse().ok()),
        }
    }

    /// Parses what follows a rule's colon: an action, and any "and turn" or "and flip memory".
    fn action(&self, words: &[&str]) -> Parsed<(Rule, Clause)> {
        let mut parts = words.split(|&word| word == "and").map(|part| part.join(" "));
        let name = parts.next().unwrap_or_default();
        let declared = self.name(&name, Role::Action)?;
        let standard = Action::all().find(|action| action.name() == name);
        let Some(action) = standard.or(declared.map(|_| Action::Rest)) else {
            let hint = suggestion(&name, Action::all().map(Action::name));
            return Err(format!("\"{name}\" is not an action; {hint}"));
        };
        let add = |rule: Rule, part: String| match part.as_str() {
            "turn" => Ok(rule.with_turns(1)),
            "flip memory" => Ok(rule.with_toggles(1)),
            _ => Err(format!(
                "\"{part}\" cannot follow an action; {}",
                suggestion(&part, ["turn", "flip memory"])
            )),
        };
        let rule = parts.try_fold(Rule(0).with_action(action as u32), add)?;
        Ok((rule, Clause { condition: None, action: declared }))
    }

    /// Gives none for any other condition.
    fn declared_condition(&self, words: &[&str]) -> Parsed<Option<Condition>> {
        let negated = words.first() == Some(&"not");
        let [word, rest @ ..] = &words[usize::from(negated)..] else { return Ok(None) };
        let (comparison, opposite, value) = match *rest {
            ["above", value] => (Comparison::Above, false, value),
            ["at", "most", value] => (Comparison::Above, true, value),
            ["at", "least", value] => (Comparison::AtLeast, false, value),
            ["below", value] => (Comparison::AtLeast, true, value),
            ["is", value] => (Comparison::Is, false, value),
            ["is", "not", value] => (Comparison::Is, true, value),
            _ => {
                let mut senses = self.declarations.iter().flat_map(|declared| &declared.senses);
                let is_sense = senses.any(|sense| sense.as_str() == *word);
                let is_standard =
                    PHRASES.iter().any(|phrase| phrase.split(' ').next() == Some(*word));
                return match is_sense && !is_standard && *word != "crowded" {
                    true => {
                        Err(format!("\"{word}\" needs a comparison, such as \"above\" or \"is\""))
                    }
                    false => Ok(None),
                };
            }
        };
        let Some(sense) = self.name(word, Role::Sense)? else { return Ok(None) };
        let value = match (self.name(value, Role::State)?, value.parse::<f64>()) {
            (Some(state), _) => Value::State(state),
            (None, Ok(number)) if number.is_finite() => Value::number(number),
            _ => return Err(format!("\"{value}\" is neither a number nor the name of a state")),
        };
        Ok(Some(Condition { sense, negated: negated != opposite, comparison, value }))
    }

    fn condition(&mut self, words: &[&str], rule: Rule) -> Parsed<Rule> {
        let negated = words.first() == Some(&"not");
        let words = &words[usize::from(negated)..];
        let numbered = words.iter().position(|word| word.starts_with(|c: char| !c.is_alphabetic()));
        let (phrase, value) = words.split_at(numbered.unwrap_or(words.len()));
        let (phrase, value) = (phrase.join(" ").replace("neighbors", "neighbours"), value.concat());
        let typed = format!("{phrase} {value}");
        let (phrase, value, opposite) =
            normalise_comparison(&phrase, &value).unwrap_or((phrase, value, false));
        let (read, negated) = (format!("{phrase} {value}"), negated != opposite);
        let explain = |cause| {
            if read == typed { cause } else { format!("\"{typed}\" tests \"{read}\", but {cause}") }
        };
        let fact = match PHRASES.iter().position(|&known| known == phrase) {
            Some(fact) if fact < THRESHOLDS as usize => {
                self.threshold(fact, &value).map_err(explain)?
            }
            Some(_) if !value.is_empty() => return Err(format!("\"{phrase}\" takes no number")),
            Some(fact) => fact,
            None if phrase == "crowded" && value.is_empty() => NEIGHBOURS,
            None => {
                return Err(format!(
                    "\"{phrase}\" is not a condition; {}",
                    suggestion(&phrase, PHRASES)
                ));
            }
        };
        if (rule.required() | rule.forbidden()) >> fact & 1 != 0 {
            return Err(format!("the rule tests \"{}\" twice", PHRASES[fact]));
        }
        Ok(match negated != (fact == ENERGY_BELOW) {
            true => rule.with_forbidden(rule.forbidden() | 1 << fact),
            false => rule.with_required(rule.required() | 1 << fact),
        })
    }

    fn threshold(&mut self, fact: usize, value: &str) -> Parsed<usize> {
        let (phrase, limit) = (PHRASES[fact], SENSE_LIMITS[fact]);
        let threshold = match fact {
            _ if value.is_empty() => return Err(format!("\"{phrase}\" needs a number")),
            ENERGY_BELOW => number(value, 1, 1, limit + 1)? - 1,
            CHANCE => {
                PERCENT
                    - number(
                        value.strip_suffix('%').ok_or("write a chance like 25%")?,
                        1,
                        0,
                        limit,
                    )?
            }
            _ => number(value, 1, 0, limit)?,
        } as u16;
        let earlier = std::mem::replace(&mut self.genome.thresholds[fact], threshold);
        if self.given >> fact & 1 != 0 && earlier != threshold {
            let earlier = shown_number(fact, earlier);
            return Err(format!(
                "a genome has one number for \"{phrase}\", and an earlier line made it {earlier}"
            ));
        }
        self.given |= 1 << fact;
        Ok(fact)
    }
}

/// Parses a number into a whole count of steps, with `steps` of them to the unit.
fn number(text: &str, steps: u32, least: u32, most: u32) -> Parsed<u32> {
    let unit = |count: u32| f64::from(count) / f64::from(steps);
    match text.parse::<f64>().map(|value| value * f64::from(steps)) {
        Ok(count)
            if (count - count.round()).abs() < 1e-9
                && (least.into()..=most.into()).contains(&count.round()) =>
        {
            Ok(count.round() as u32)
        }
        _ => Err(format!(
            "\"{text}\" must be a number from {} to {}, in steps of {}",
            unit(least),
            unit(most),
            unit(1)
        )),
    }
}

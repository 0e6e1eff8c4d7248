//! Checks declarations against their limits, before their code is compiled. A stored scenario is
//! checked too, since shaders trust the layout that follows from it.

use gigaplate_language::syntax::{self, KEYWORDS, suggestion};

use super::code::Code;
use super::compile::names::built_in;
use super::compile::standard::{DIVISION, OF_ENVIRONMENT, OF_PHYSIOLOGY, UPKEEP};
use super::declarations::*;
use crate::common::name::Name;
use crate::model::genome::Action;
use crate::model::rules::edit::AMONG_ALL;

/// The key at fault, with a list's entries counted from 0, and the cause.
type Checked = Result<(), (String, String)>;

fn ensure(holds: bool, key: impl ToString, cause: impl ToString) -> Checked {
    if holds { Ok(()) } else { Err((key.to_string(), cause.to_string())) }
}

/// Each name comes with its key.
fn ensure_distinct(names: impl IntoIterator<Item = (String, Name)>) -> Checked {
    let mut seen: Vec<(String, Name)> = Vec::new();
    for (key, name) in names {
        if let Some((earlier, _)) = seen.iter().find(|(_, known)| *known == name) {
            let section = earlier.split('.').next().unwrap_or_default();
            return Err((key, format!("\"{name}\" is already a name in {section}")));
        }
        seen.push((key, name));
    }
    Ok(())
}

fn among(key: String, name: &Name, known: Vec<&str>, kind: &str) -> Checked {
    let hint = suggestion(name.as_str(), known.iter().copied());
    ensure(known.contains(&name.as_str()), key, format!("\"{name}\" is not {kind}; {hint}"))
}

fn keyed<T>(section: &str, entries: &[(Name, T)]) -> Vec<(String, Name)> {
    entries.iter().map(|&(name, _)| (format!("{section}.{name}"), name)).collect()
}

impl Domain {
    fn check(&self, key: &str) -> Checked {
        let most = i64::from(self.least) + i64::from(self.max_level);
        ensure(
            self.max_level > 0,
            key,
            "it needs two values or more: its max must be above its min",
        )?;
        ensure(
            self.least >= 0 && most <= u32::MAX.into() || most <= i32::MAX.into(),
            key,
            "its range needs more than 32 bits",
        )?;
        ensure((FINEST_STEP..=1.0).contains(&self.step), key, "its step is out of range")?;
        let are_levels =
            self.least == 0 && self.step == 1.0 && self.states.len() == self.max_level as usize + 1;
        ensure(
            self.states.is_empty() || are_levels && self.states.len() <= MAX_STATES,
            key,
            "its states do not fit its range",
        )?;
        let [low, high] = self.scale;
        let is_sound = high - low >= self.step / 2.0
            && low.abs().max(high.abs()) <= 2.0 * f64::from(u32::MAX) * self.step;
        ensure(
            is_sound,
            format!("{key}.scale"),
            "give the values at the bottom and the top, as [low, high]",
        )?;
        ensure(
            self.help.len() <= MAX_HELP_BYTES,
            format!("{key}.help"),
            format!("this may have {MAX_HELP_BYTES} bytes"),
        )
    }
}

impl Declarations {
    pub fn check(&self) -> Checked {
        let copies = self.genes.iter().map(|gene| gene.copies.max(1) as usize);
        let lengths = [
            ("values", self.values.len(), MAX_VALUES),
            ("definitions", self.definitions.len(), MAX_DEFINITIONS),
            ("fields", self.fields.len(), MAX_FIELDS),
            ("variables", self.variables.len(), MAX_VARIABLES),
            ("reactions", self.rules().count(), MAX_DECLARED_RULES),
            ("adjust", self.adjustments.len(), MAX_DEFINITIONS),
            ("statistics", self.statistics.len(), MAX_STATISTICS),
            ("views", self.views.len(), MAX_VIEWS),
            ("genes", copies.fold(0, usize::saturating_add), MAX_GENES),
            ("genome", self.senses.len().max(self.actions.len()), MAX_GENOME_WORDS),
        ];
        for (key, length, most) in lengths {
            ensure(length <= most, key, format!("there may be {most} of these"))?;
        }
        ensure(
            self.values.iter().all(|(_, value)| value.abs() <= MAX_VALUE),
            "values",
            "one is too large",
        )?;
        ensure(
            self.rules().all(|rule| rule.among <= Some(AMONG_ALL)),
            "reactions",
            "one is among nothing known",
        )?;
        self.check_quantities()?;
        self.check_names()?;
        self.check_views()?;
        self.check_contacts()?;
        self.check_body()?;
        self.check_standard_biology()
    }

    fn keyed_domains(&self) -> impl Iterator<Item = (String, &Domain)> {
        self.domains().enumerate().map(|(nth, domain)| {
            (
                format!(
                    "{}.{}",
                    if nth < self.fields.len() { "fields" } else { "variables" },
                    domain.name
                ),
                domain,
            )
        })
    }

    fn check_quantities(&self) -> Checked {
        self.keyed_domains().try_for_each(|(key, domain)| domain.check(&key))?;
        for (Field { domain, is_energy, .. }, (key, _)) in
            self.fields.iter().zip(self.keyed_domains())
        {
            let cause =
                format!("a field has at most {MAX_FIELD_LEVEL} steps from its min to its max");
            ensure(domain.max_level <= MAX_FIELD_LEVEL, &key, cause)?;
            ensure(
                !is_energy || domain.least == 0 && domain.step == 1.0,
                key,
                "energy is in whole numbers, from 0",
            )?;
        }
        let cause = format!("together they need more than {MAX_PLANES} words of 32 bits");
        let layout = self.plane_layout();
        ensure(usize::from(layout.fields) <= MAX_PLANES, "fields", &cause)?;
        ensure(usize::from(layout.variables) <= MAX_PLANES, "variables", cause)
    }

    fn check_names(&self) -> Checked {
        let mut names =
            [keyed("values", &self.values), keyed("definitions", &self.definitions)].concat();
        let mut states = Vec::new();
        for (key, domain) in self.keyed_domains() {
            names.push((key.clone(), domain.name));
            // Quantities may share a state, if it has the same number in each.
            for state in domain.states.iter().copied().enumerate() {
                if !states.contains(&state) {
                    names.push((format!("{key}.states.{}", state.0), state.1));
                    states.push(state);
                }
            }
        }
        let adjusted = [UPKEEP, DIVISION].into_iter().filter(|_| !self.is_blank);
        let taken: Vec<_> = built_in(self).chain(KEYWORDS).chain(adjusted).collect();
        for (key, name) in &names {
            ensure(
                !taken.contains(&name.as_str()),
                key,
                format!("\"{name}\" already has a meaning; choose another name"),
            )?;
        }
        ensure_distinct(names)?;
        ensure_distinct(keyed("statistics", &self.statistics))?;
        ensure_distinct(keyed("adjust", &self.adjustments))?;
        ensure_distinct(self.rules().enumerate().map(|(nth, rule)| {
            match nth.checked_sub(self.reactions.len()) {
                Some(nth) => (format!("contacts.{nth}.name"), rule.name),
                None => (format!("reactions.{nth}.name"), rule.name),
            }
        }))
    }

    fn check_views(&self) -> Checked {
        for DeclaredView { name, help, legend, .. } in &self.views {
            let is_sound = |(label, colour): &(String, u32)| {
                label.len() <= MAX_HELP_BYTES && *colour < 1 << 24
            };
            let is_short = help.len() <= MAX_HELP_BYTES
                && legend.len() <= MAX_STATES
                && legend.iter().all(is_sound);
            let cause = format!(
                "a legend may have {MAX_STATES} colours, and a text {MAX_HELP_BYTES} bytes"
            );
            ensure(is_short, format!("views.{name}"), cause)?;
        }
        let views = self.views.iter().map(|view| (format!("views.{}", view.name), view.name));
        ensure_distinct(self.keyed_domains().map(|(key, domain)| (key, domain.name)).chain(views))
    }

    fn check_contacts(&self) -> Checked {
        self.contacts.iter().enumerate().try_for_each(|(nth, contact)| {
            let chooses = contact.partner.is_some() || contact.prefer.is_some();
            let cause = "this names the partner, so it leaves nothing to \"partner\" or \"prefer\"";
            ensure(contact.toward.is_none() || !chooses, format!("contacts.{nth}.toward"), cause)
        })
    }

    fn check_body(&self) -> Checked {
        let Some(DeclaredBody { birth, shapes, nursery, .. }) = &self.body else { return Ok(()) };
        ensure(shapes.len() <= Shape::NAMED.len(), "body.shapes", "a shape comes twice")?;
        if let Some(name) = birth {
            let rules = self.rules().map(|rule| rule.name.as_str()).collect();
            among("body.birth".into(), name, rules, "a reaction or a contact")?;
        }
        let Some(Nursery { side, ticks, values, .. }) = nursery else { return Ok(()) };
        let is_in_range = NURSERY_SIDES.contains(side)
            && NURSERY_TICKS.contains(ticks)
            && values.len() <= MAX_VALUES
            && values.iter().all(|(_, value)| value.abs() <= MAX_VALUE);
        ensure(is_in_range, "body.nursery", "one of its numbers is out of range")?;
        values.iter().try_for_each(|(name, _)| {
            let known = self.values.iter().map(|(known, _)| known.as_str()).collect();
            among(format!("body.nursery.values.{name}"), name, known, "a value")
        })
    }

    fn check_standard_biology(&self) -> Checked {
        let cause = "a blank lattice has no standard biology for this to change";
        ensure(!self.is_blank || self.adjustments.is_empty(), "adjust", cause)?;
        ensure(!self.is_blank || self.senses.len() + self.actions.len() == 0, "genome", cause)?;
        for (name, _) in &self.adjustments {
            let quantities =
                OF_PHYSIOLOGY.iter().chain(&OF_ENVIRONMENT).map(|quantity| quantity.key);
            among(
                format!("adjust.{name}"),
                name,
                quantities.chain([UPKEEP, DIVISION]).collect(),
                "something to adjust",
            )?;
        }
        for (nth, name) in self.senses.iter().enumerate() {
            let key = format!("genome.senses.{nth}");
            among(
                key.clone(),
                name,
                self.domains().map(|domain| domain.name.as_str()).collect(),
                "a field or a variable",
            )?;
            let is_fine = self
                .domains()
                .any(|domain| domain.name == *name && domain.max_level > MAX_SENSED_LEVEL);
            ensure(
                !is_fine,
                key,
                format!("a genome can test a quantity of up to {MAX_SENSED_LEVEL} steps"),
            )?;
        }
        for (nth, name) in self.actions.iter().enumerate() {
            let key = format!("genome.actions.{nth}");
            among(
                key.clone(),
                name,
                self.rules().map(|rule| rule.name.as_str()).collect(),
                "a reaction or a contact",
            )?;
            ensure(
                Action::all().all(|action| action.name() != name.as_str()),
                key,
                "this is a standard action; rename the rule",
            )?;
        }
        let listed = |key: &str, names: &[Name]| {
            names.iter().map(|&name| (format!("genome.{key}"), name)).collect::<Vec<_>>()
        };
        ensure_distinct(listed("senses", &self.senses))?;
        ensure_distinct(listed("actions", &self.actions))
    }

    fn code(&self) -> impl Iterator<Item = &Code> {
        let named = self
            .definitions
            .iter()
            .chain(&self.adjustments)
            .chain(&self.statistics)
            .map(|(_, code)| code);
        let optional = (self.domains().map(|domain| &domain.start))
            .chain(
                self.fields
                    .iter()
                    .flat_map(|field| [&field.diffusion, &field.decay, &field.supply]),
            )
            .chain(self.variables.iter().map(|variable| &variable.child))
            .chain(self.rules().map(|rule| &rule.when))
            .chain(
                self.contacts
                    .iter()
                    .flat_map(|contact| [&contact.partner, &contact.prefer, &contact.toward]),
            )
            .chain(self.views.iter().flat_map(|view| [&view.cells, &view.ground]))
            .chain([&self.birth]);
        named.chain(optional.flatten()).chain(self.rules().map(|rule| &rule.statements))
    }

    /// Whether any of its code has this word.
    pub fn mentions(&self, word: &str) -> bool {
        // A search of the whole text is far quicker than splitting it, and usually fails.
        self.code()
            .filter(|code| code.text.to_ascii_lowercase().contains(word))
            .any(|code| syntax::words(&code.text).any(|found| found == word))
    }
}

//! The columns of a scenario's statistics.

use std::collections::HashMap;

use super::Scenario;
use super::input::{InputValue, fold_case};
use crate::common::error::Error;
use crate::model::rules::tally::Tallies;
use crate::statistics::census::CellCounts;
use crate::statistics::declared::{Declaration, DeclaredCounts, column_names};
use crate::statistics::{Statistics, Survey, Totals};

/// A declaration whose column has the name of another.
pub struct NameClash {
    declaration: Declaration,
    pub cause: String,
}

impl Scenario {
    /// The name of each [figure](Statistics::figures) that its world has.
    pub(crate) fn figure_names(&self) -> impl Iterator<Item = String> + use<> {
        let counts = CellCounts { markers: Vec::new(), founders: Vec::new(), slots: Vec::new() };
        let (mut whole, _) =
            Survey::new(&self.markers, &self.organisms, &Tallies::default(), &counts);
        whole.add_declared(&self.declarations, &DeclaredCounts::default());
        let regions = self.regions.iter().map(|(name, _)| (name.clone(), whole.clone())).collect();
        let (totals, rule_names) = (Totals::default(), self.declarations.rules());
        let rule_names = rule_names.map(|rule| rule.name).collect();
        let empty = Statistics {
            tick: 0,
            whole,
            regions,
            totals,
            recent: totals,
            generations: 0.0,
            mutant_cells: 0,
            rule_names,
        };
        empty.figures(&totals).into_iter().map(|(name, _)| name)
    }

    pub(super) fn check_columns(&self) -> Result<(), NameClash> {
        let declared = column_names(&self.declarations);
        if declared.is_empty() {
            return Ok(());
        }
        let mut uses = HashMap::new();
        self.figure_names().for_each(|name| *uses.entry(name).or_insert(0) += 1);
        let Some(nth) = declared.iter().rposition(|(_, name)| uses[name] > 1) else {
            return Ok(());
        };
        let (declaration, column) = &declared[nth];
        let described = |Declaration { kind, name }: &Declaration| format!("the {kind} \"{name}\"");
        let other = match declared[..nth].iter().find(|(_, name)| name == column) {
            Some((other, _)) => described(other),
            None if column.starts_with("founder_") => "an organism".to_owned(),
            None if column.starts_with("marker_") => "a marker".to_owned(),
            None => "the standard statistics".to_owned(),
        };
        let own = described(declaration);
        let cause = format!("{own} and {other} would both have a column called \"{column}\"");
        Err(NameClash { declaration: *declaration, cause })
    }
}

impl NameClash {
    pub fn in_document(self, document: &InputValue) -> Error {
        let Declaration { kind, name } = self.declaration;
        let table = document.get(&format!("{kind}s")).unwrap_or(document);
        let mut rule_names = table.items().iter().filter_map(|rule| rule.get("name"));
        let of_rule = rule_names.find(|input| fold_case(&input.to_string()) == name.as_str());
        table.get(name.as_str()).or(of_rule).unwrap_or(table).error(self.cause)
    }
}

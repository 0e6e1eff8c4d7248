//! The sites of a genome that can make a difference to its cells.

use super::Genome;
use crate::model::layout::*;
use crate::model::rules::random::hash_combine;

/// Whether `earlier` acts whenever `rule` could. Neither has a declared part.
fn pre_empts(earlier: Rule, rule: Rule) -> bool {
    let holds_too =
        earlier.required() & !rule.required() == 0 && earlier.forbidden() & !rule.forbidden() == 0;
    holds_too && [REST, rule.action()].contains(&earlier.action())
}

impl Species {
    /// A digest of each site, of where it is and of its value: each stepwise trait that differs from
    /// its default, and each action and condition of the rules that can ever act.
    pub fn sites(&self) -> Vec<u64> {
        let digest = |words: &[u32]| words.iter().map(|&word| word.into()).fold(0, hash_combine);
        let traits = Physiology(self.physiology).fields().zip(Genome::BLANK.physiology.fields());
        let changed = (0..).zip(traits).filter(|(_, (own, default))| own != default);
        let mut sites: Vec<_> = changed.map(|(nth, ((_, own), _))| digest(&[nth, own])).collect();

        let rules = self.rule_list().iter().take_while(|&&rule| rule != NO_RULE);
        let mut live: Vec<(Rule, u32)> = Vec::new();
        for (rule, &extension) in rules.map(|&rule| Rule(rule)).zip(self.extension_list()) {
            let is_plain = RuleExtension(extension).declared_action() == 0;
            let comes_first = |&(earlier, own): &(Rule, u32)| {
                own == 0 && (is_plain || earlier.action() == REST) && pre_empts(earlier, rule)
            };
            if !live.iter().any(comes_first) {
                live.push((rule, extension));
            }
        }
        for (nth, (rule, extension)) in (0..).zip(live) {
            let (extension, deed) = (RuleExtension(extension), rule.with_required(0));
            sites.push(digest(&[nth, deed.with_forbidden(0).0, extension.declared_action()]));
            if extension.sense() != 0 {
                sites.push(digest(&[nth, FACTS, 0, extension.with_declared_action(0).0]));
            }
            for fact in
                (0..FACTS).filter(|fact| (rule.required() | rule.forbidden()) >> fact & 1 != 0)
            {
                let threshold = self.threshold_list().get(fact as usize).map_or(0, |&it| it.into());
                sites.push(digest(&[nth, fact, rule.required() >> fact & 1, threshold]));
            }
        }
        sites
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sites(text: &str) -> Vec<u64> {
        text.parse::<Genome>().unwrap().species(&Default::default()).unwrap().sites()
    }

    #[test]
    fn only_what_can_act_is_a_site() {
        let plain = "when energy above 160: divide; when prey nearby: attack";
        assert_eq!(sites(plain).len(), 4);
        for silent in ["unused age above 7", "when energy above 160 and memory set: divide"] {
            assert_eq!(sites(&format!("{plain}; {silent}")), sites(plain));
        }
        assert_eq!(sites(&format!("when possible: rest; {plain}")).len(), 1);
        assert_eq!(sites(&format!("growth 90; {plain}; when energy above 160: move")).len(), 7);
        assert_ne!(sites(&plain.replace("160", "161")), sites(plain));
    }
}

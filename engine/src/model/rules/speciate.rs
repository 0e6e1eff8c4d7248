//! The fourth pass: mutates the genome of each mutant born in this tick, and creates its species.

use super::context::Context;
use super::heredity::*;
use super::random::{FOR_GENOME_CHANGE, FOR_HUE, FOR_MUTATION, mix_word, random_below};
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::*;
use crate::model::species_id::SpeciesId;

/// A rule and its extension, which mutations move together.
type Gene = (Rule, RuleExtension);
type Genes = [Gene; MAX_RULES as usize];

/// Adds a rule at `at`. A full genome loses its last.
fn insert(genes: &mut Genes, at: u32, gene: Gene) {
    genes.copy_within(at as usize..MAX_RULES as usize - 1, at as usize + 1);
    genes[at as usize] = gene;
}

fn remove(genes: &mut Genes, at: u32) {
    genes.copy_within(at as usize + 1.., at as usize);
    genes[MAX_RULES as usize - 1] = (Rule(NO_RULE), RuleExtension(0));
}

fn threshold_limit(cx: &Context, sense: u32) -> u32 {
    cx.world.threshold_limits[sense as usize / 4][sense as usize % 4]
}

/// The declared actions are numbered on from the standard ones.
fn with_random_action(cx: &Context, (rule, extension): Gene, draw: u32) -> Gene {
    let action = REST + random_below(ATTACK + cx.world.declared_actions, draw);
    if action > ATTACK {
        return (rule.with_action(REST), extension.with_declared_action(action - ATTACK));
    }
    (rule.with_action(action), extension.with_declared_action(0))
}

/// Picks a fact or a declared sense at random. Drops the rule's condition on it, or if there is none
/// adds one, negated or not. A declared condition replaces any other, and its threshold is random.
fn with_random_condition(cx: &Context, (rule, extension): Gene, draw: u32) -> Gene {
    let which = random_below(FACTS + cx.world.declared_senses, draw);
    if which >= FACTS {
        let sense = which - FACTS + 1;
        let without = RuleExtension(0).with_declared_action(extension.declared_action());
        let threshold = random_below(threshold_limit(cx, sense) + 1, mix_word(draw));
        let added = without.with_sense(sense).with_negated(draw >> 31).with_threshold(threshold);
        return (rule, select(added, without, extension.sense() == sense));
    }
    let fact = 1 << which;
    let (required, forbidden) = (rule.required(), rule.forbidden());
    if (required | forbidden) & fact != 0 {
        return (rule.with_required(required & !fact).with_forbidden(forbidden & !fact), extension);
    }
    let added = select(
        rule.with_required(required | fact),
        rule.with_forbidden(forbidden | fact),
        draw >> 31 != 0,
    );
    (added, extension)
}

/// A threshold, moved by up to a quarter of its value.
fn shifted(value: u32, limit: u32, draw: u32) -> u32 {
    step_within(value, 1 + random_below(value / 4 + 1, draw), limit, draw)
}

/// Moves one of the standard thresholds, or that of one rule's declared condition.
fn shift_threshold(
    cx: &Context,
    thresholds: &mut [u32; 4],
    genes: &mut Genes,
    [first, second]: [u32; 2],
) {
    let declared = genes.iter().filter(|gene| gene.1.sense() != 0).count() as u32;
    let which = random_below(THRESHOLDS + declared, first);
    if which < THRESHOLDS {
        let (pair, shift) = (&mut thresholds[which as usize / 2], 16 * (which % 2));
        let value = (*pair >> shift) & 0xffff;
        *pair ^= (value ^ shifted(value, SENSE_LIMITS[which as usize], second)) << shift;
        return;
    }
    let mut sensing = genes.iter_mut().filter(|gene| gene.1.sense() != 0);
    if let Some((_, extension)) = sensing.nth((which - THRESHOLDS) as usize) {
        let limit = threshold_limit(cx, extension.sense());
        *extension = extension.with_threshold(shifted(extension.threshold(), limit, second));
    }
}

fn step_trait(cx: &Context, physiology: u32, which: u32, draw: u32) -> u32 {
    let [_, _, step, limit] = cx.heredity.mutation[which as usize];
    let value = (physiology >> (8 * which)) & 255;
    physiology ^ ((value ^ step_within(value, step, limit, draw)) << (8 * which))
}

/// The species of the mutant born at `position`, or none if the mutation changes nothing.
pub fn mutate(cx: &Context, parent: &Species, position: u32) -> Option<Species> {
    // Repeats the draw that made it a mutant, against each cumulative probability.
    let kind = (0..MUTATIONS - 1)
        .find(|&kind| happens(cx, cx.heredity.mutation[kind as usize], FOR_MUTATION, position))
        .unwrap_or(MUTATIONS - 1);
    let [index_draw, first, second] =
        [0, 1, 2].map(|nth| cx.draw(FOR_GENOME_CHANGE + nth, position));
    let mut child = *parent;
    let mut genes: Genes = std::array::from_fn(|nth| {
        (Rule(parent.rule_list()[nth]), RuleExtension(parent.extension_list()[nth]))
    });
    let count = genes.iter().filter(|(rule, _)| rule.0 != NO_RULE).count() as u32;
    let chosen = random_below(count, index_draw);
    let gene = genes[chosen as usize];
    let insert_at = random_below((count + 1).min(MAX_RULES), index_draw >> 16);

    match kind {
        ..MUTATE_POINT => child.physiology = step_trait(cx, parent.physiology, kind, first),
        MUTATE_INSERT => {
            let acting = with_random_action(cx, Gene::default(), first);
            insert(&mut genes, insert_at, with_random_condition(cx, acting, second));
        }
        MUTATE_POINT if first >> 29 < 3 => {
            shift_threshold(cx, &mut child.thresholds, &mut genes, [first, second]);
        }
        _ if count == 0 => {}
        MUTATE_POINT => {
            genes[chosen as usize] = match first >> 29 {
                3..=5 => with_random_condition(cx, gene, second),
                6 => with_random_action(cx, gene, second),
                _ => {
                    let flag =
                        select(Rule(0).with_turns(1), Rule(0).with_toggles(1), second & 1 != 0);
                    (Rule(gene.0.0 ^ flag.0), gene.1)
                }
            };
        }
        MUTATE_DELETE => remove(&mut genes, chosen),
        MUTATE_DUPLICATE => insert(&mut genes, insert_at, gene),
        _ => genes.swap(chosen as usize, random_below(count, first) as usize),
    }
    child.rules = bytemuck::cast(genes.map(|(rule, _)| rule));
    child.extensions = bytemuck::cast(genes.map(|(_, extension)| extension));
    (child != *parent).then(|| Species {
        taken: UNLISTED,
        hue: drift_hue(cx, parent.hue, position),
        ..child
    })
}

/// `parent` is a slot.
pub fn origin(cx: &Context, parent: u32, position: u32) -> Origin {
    let site = u64::from(RESERVED_SLOTS) + u64::from(position);
    Origin::new(SpeciesId { born: cx.tick.number(), site }, parent, position)
}

/// Shifts the hue enough to tell a new species from its parent, while relatives still look alike.
pub fn drift_hue(cx: &Context, hue: u32, position: u32) -> u32 {
    let draw = cx.draw(FOR_HUE, position);
    let step = 12 + random_below(24, draw);
    select(hue.wrapping_sub(step), hue + step, draw >> 31 != 0) & 255
}

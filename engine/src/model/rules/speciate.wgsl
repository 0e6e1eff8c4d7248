// The fourth pass: mutates the genome of each mutant born in this tick, and creates its species.

var<storage, read_write> occupancy: array<u32>;
var<storage, read_write> species: array<Species>;
var<storage, read_write> origins: array<Origin>;

// Each gene is a rule and its extension, which mutations move together.
var<private> genes: array<vec2<u32>, MAX_RULES>;

// Adds a rule at `at`. A full genome loses its last.
fn insert(at: u32, gene: vec2<u32>) {
    for (var later = MAX_RULES - 1u; later > at; later--) {
        genes[later] = genes[later - 1u];
    }
    genes[at] = gene;
}

fn remove(at: u32) {
    for (var later = at + 1u; later < MAX_RULES; later++) {
        genes[later - 1u] = genes[later];
    }
    genes[MAX_RULES - 1u] = vec2(NO_RULE, 0u);
}

fn threshold_limit(sense: u32) -> u32 {
    return world.threshold_limits[sense / 4u][sense % 4u];
}

// The declared actions are numbered on from the standard ones.
fn with_random_action(gene: vec2<u32>, drawn: u32) -> vec2<u32> {
    let action = REST + random_below(ATTACK + world.declared_actions, drawn);
    if action > ATTACK {
        return vec2(with_rule_action(gene.x, REST), with_declared_action(gene.y, action - ATTACK));
    }
    return vec2(with_rule_action(gene.x, action), with_declared_action(gene.y, 0u));
}

// Picks a fact or a declared sense at random. Drops the rule's condition on it, or if there is none
// adds one, negated or not. A declared condition replaces any other, and its threshold is random.
fn with_random_condition(gene: vec2<u32>, drawn: u32) -> vec2<u32> {
    let rule = gene.x;
    let extension = gene.y;
    let which = random_below(FACTS + world.declared_senses, drawn);
    if which >= FACTS {
        let sense = which - FACTS + 1u;
        let without = with_declared_action(0u, declared_action_of(extension));
        let threshold = random_below(threshold_limit(sense) + 1u, mix_word(drawn));
        let added = with_threshold(with_negated(with_sense(without, sense), drawn >> 31u), threshold);
        return vec2(rule, select(added, without, sense_of(extension) == sense));
    }
    let fact = 1u << which;
    let required = required_of(rule);
    let forbidden = forbidden_of(rule);
    if ((required | forbidden) & fact) != 0u {
        return vec2(with_forbidden(with_required(rule, required & ~fact), forbidden & ~fact), extension);
    }
    let added = select(with_required(rule, required | fact), with_forbidden(rule, forbidden | fact), (drawn >> 31u) != 0u);
    return vec2(added, extension);
}

// A threshold, moved by up to a quarter of its value.
fn shifted(value: u32, limit: u32, drawn: u32) -> u32 {
    return step_within(value, 1u + random_below(value / 4u + 1u, drawn), limit, drawn);
}

// Moves one of the standard thresholds, or that of one rule's declared condition.
fn shift_threshold(thresholds: vec4<u32>, first: u32, second: u32) -> vec4<u32> {
    var declared = 0u;
    for (var nth = 0u; nth < MAX_RULES; nth++) {
        declared += u32(sense_of(genes[nth].y) != 0u);
    }
    let which = random_below(THRESHOLDS + declared, first);
    if which < THRESHOLDS {
        let shift = 16u * (which % 2u);
        let value = (thresholds[which / 2u] >> shift) & 0xffffu;
        let moved = shifted(value, SENSE_LIMITS[which], second);
        return thresholds ^ select(vec4(0u), vec4((value ^ moved) << shift), vec4(0u, 1u, 2u, 3u) == vec4(which / 2u));
    }
    var number = THRESHOLDS;
    for (var nth = 0u; nth < MAX_RULES; nth++) {
        let extension = genes[nth].y;
        if sense_of(extension) != 0u && number == which {
            let limit = threshold_limit(sense_of(extension));
            genes[nth].y = with_threshold(extension, shifted(threshold_of(extension), limit, second));
        }
        number += u32(sense_of(extension) != 0u);
    }
    return thresholds;
}

fn step_trait(physiology: u32, which: u32, drawn: u32) -> u32 {
    let rate = heredity.mutation[which];
    let value = (physiology >> (8u * which)) & 255u;
    return physiology ^ ((value ^ step_within(value, rate.z, rate.w, drawn)) << (8u * which));
}

// The genome of the mutant born at `position`.
fn mutate(parent: Species, position: u32) -> Species {
    // Repeats the draw that made it a mutant, against each cumulative probability.
    var kind = 0u;
    while kind < MUTATIONS - 1u && !happens(heredity.mutation[kind], FOR_MUTATION, position) {
        kind++;
    }
    let index_draw = draw(FOR_GENOME_CHANGE, position);
    let first = draw(FOR_GENOME_CHANGE + 1u, position);
    let second = draw(FOR_GENOME_CHANGE + 2u, position);
    var child = parent;
    var length = 0u;
    for (var nth = 0u; nth < MAX_RULES; nth++) {
        genes[nth] = vec2(child.rules[nth / 4u][nth % 4u], child.extensions[nth / 4u][nth % 4u]);
        length += u32(genes[nth].x != NO_RULE);
    }
    let chosen = random_below(length, index_draw);
    let gene = genes[chosen];
    let insert_at = random_below(min(length + 1u, MAX_RULES), index_draw >> 16u);

    if kind < MUTATE_POINT {
        child.physiology = step_trait(parent.physiology, kind, first);
    } else if kind == MUTATE_INSERT {
        insert(insert_at, with_random_condition(with_random_action(vec2(0u), first), second));
    } else if kind == MUTATE_POINT && (first >> 29u) < 3u {
        child.thresholds = shift_threshold(parent.thresholds, first, second);
    } else if length == 0u {
        return child;
    } else if kind == MUTATE_POINT {
        switch first >> 29u {
            case 3u, 4u, 5u: { genes[chosen] = with_random_condition(gene, second); }
            case 6u: { genes[chosen] = with_random_action(gene, second); }
            default: { genes[chosen].x = gene.x ^ select(with_turns(0u, 1u), with_toggles(0u, 1u), (second & 1u) != 0u); }
        }
    } else if kind == MUTATE_DELETE {
        remove(chosen);
    } else if kind == MUTATE_DUPLICATE {
        insert(insert_at, gene);
    } else {
        let other = random_below(length, first);
        genes[chosen] = genes[other];
        genes[other] = gene;
    }
    child.rules = array(vec4(genes[0].x, genes[1].x, genes[2].x, genes[3].x), vec4(genes[4].x, genes[5].x, genes[6].x, genes[7].x));
    child.extensions = array(vec4(genes[0].y, genes[1].y, genes[2].y, genes[3].y), vec4(genes[4].y, genes[5].y, genes[6].y, genes[7].y));
    return child;
}

fn same_genome(a: Species, b: Species) -> bool {
    let same = (a.rules[0] == b.rules[0]) & (a.rules[1] == b.rules[1]) & (a.thresholds == b.thresholds)
        & (a.extensions[0] == b.extensions[0]) & (a.extensions[1] == b.extensions[1]);
    return all(same) && a.physiology == b.physiology;
}

// Shifts the hue enough to tell a new species from its parent, while relatives still look alike.
fn drift_hue(hue: u32, position: u32) -> u32 {
    let drawn = draw(FOR_HUE, position);
    let step = 12u + random_below(24u, drawn);
    return select(hue - step, hue + step, (drawn >> 31u) != 0u) & 255u;
}

fn with_later_site(source: Origin, more: u32) -> Origin {
    let carry = with_site_bits(0u, u32(source.site > ~more));
    return Origin(source.born_low, source.born_high + carry, source.parent, source.position, source.site + more);
}

// `parent` is a slot.
fn origin(parent: u32, position: u32) -> Origin {
    return with_later_site(Origin(tick.number_low, tick.number_high, parent, position, RESERVED_SLOTS), position);
}

// Creates the species of the mutant at this index, unless its mutation changes nothing.
fn create_species(index: u32) {
    let at = vec2(index % world.pitch, index / world.pitch);
    let position = position_at(at);
    let parent_slot = slot_of(occupancy[index]);
    let parent = species[parent_slot];
    var child = mutate(parent, position);
    if same_genome(child, parent) {
        count(SILENT_MUTANTS, u32(is_own(at.y)));
        return;
    }
    let slot = take_slot();
    child.hue = drift_hue(parent.hue, position);
    child.taken = UNLISTED;
    species[slot] = child;
    origins[slot] = origin(parent_slot, position);
    occupancy[index] = with_slot(occupancy[index], slot);
    count(SPECIATIONS, u32(is_own(at.y)));
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    open_tallies(thread);
    let first = SLOT_COUNTERS + group.x * THREADS + thread;
    if first == SLOT_COUNTERS {
        atomicStore(&counters[MUTANT_COUNTER], 0u);
    }
    // The list holds each index plus one, and ends at a zero.
    for (var entry = first; entry < arrayLength(&counters); entry += groups.x * THREADS) {
        let listed = atomicExchange(&counters[entry], 0u);
        if listed == 0u {
            break;
        }
        create_species(listed - 1u);
    }
    close_tallies(group, thread);
}

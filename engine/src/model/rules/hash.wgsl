// The state hash: the sum, in any order, of a 64-bit digest of each position.
//
// Digests read fields and not packed words, with stale fields as zero, so the packing is free to
// change. A cell's species enters as a digest of its own, and never by its slot.

var<storage, read> occupancy: array<u32>;
var<storage, read> vitals: array<u32>;
var<storage, read> traits: array<u32>;
var<storage, read> ground: array<u32>;
var<storage, read> species: array<Species>;
var<storage, read> origins: array<Origin>;

fn absorb(digest: vec2<u32>, value: u32) -> vec2<u32> {
    return vec2(digest.y, mix_word((digest.y + GOLDEN_RATIO) ^ value) + digest.x);
}

// Three more rounds, so that the last value reaches both words.
fn finish(digest: vec2<u32>) -> vec2<u32> {
    return absorb(absorb(absorb(digest, 0u), 0u), 0u);
}

fn position_digest(at: vec2<u32>) -> vec2<u32> {
    let index = index_at(at);
    let cell = occupancy[index];
    let vitals_word = select(0u, vitals[index], alive_of(cell) != 0u);
    let traits_word = select(0u, traits[index], alive_of(cell) != 0u);
    let species_hash = select(0u, atomicLoad(&counters[SLOT_COUNTERS + slot_of(cell)]), alive_of(cell) != 0u);
    let ground_word = ground[index];
    var digest = absorb(vec2(0u, 0u), position_at(at));
    digest = absorb(digest, alive_of(cell) | (wall_of(cell) << 1u) | (species_hash << 2u));
    digest = absorb(digest, heading_of(vitals_word) | (memory_of(vitals_word) << 8u) | (tag_of(cell) << 16u));
    digest = absorb(digest, energy_of(vitals_word) | (age_of(vitals_word) << 16u));
    digest = absorb(digest, last_action_of(vitals_word) | (marker(vitals_word, traits_word) << 16u));
    digest = absorb(digest, diet_of(traits_word) | (armour_of(traits_word) << 16u));
    digest = absorb(digest, key_of(traits_word) | (optimum_of(traits_word) << 16u));
    digest = absorb(digest, nutrient_of(ground_word) | (detritus_of(ground_word) << 16u));
    return finish(absorb(digest, toxin_of(ground_word)));
}

// A species' hue is left out, since only pictures use it.
fn species_digest(slot: u32) -> u32 {
    let genome = &species[slot];
    let origin = origins[slot];
    var digest = absorb(vec2(1u, 0u), origin.site);
    for (var nth = 0u; nth < MAX_RULES; nth++) {
        let rule = genome.rules[nth / 4u][nth % 4u];
        digest = absorb(digest, required_of(rule) | (forbidden_of(rule) << 16u));
        digest = absorb(digest, rule_action(rule) | (turns_of(rule) << 8u) | (toggles_of(rule) << 16u));
    }
    for (var pair = 0u; pair < THRESHOLDS / 2u; pair++) {
        digest = absorb(digest, genome.thresholds[pair]);
    }
    digest = absorb(digest, resistance_of(genome.physiology) | (immunity_of(genome.physiology) << 16u));
    digest = absorb(digest, affinity_of(genome.physiology) | (growth_of(genome.physiology) << 16u));
    digest = absorb(absorb(absorb(digest, genome.founder), origin.born_low), origin.born_high);
    for (var nth = 0u; nth < MAX_RULES; nth++) {
        let extension = genome.extensions[nth / 4u][nth % 4u];
        if extension != 0u {
            digest = absorb(digest, nth | (declared_action_of(extension) << 16u));
            let condition = sense_of(extension) | (negated_of(extension) << 8u);
            digest = absorb(digest, condition | (threshold_of(extension) << 16u));
        }
    }
    return finish(digest).x;
}

@compute @workgroup_size(THREADS)
fn hash_positions(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_tallies(thread);
    let top = (group.xy + vec2(0u, world.first_tile_row)) * vec2(THREADS, TILE_ROWS) + vec2(thread, 0u);
    var sum = vec2(0u);
    for (var y = top.y; y < min(top.y + TILE_ROWS, world.own_bottom) && top.x < world.width && is_own(top.y); y++) {
        sum += position_digest(vec2(top.x, y));
    }
    // These two tallies wrap, and only their low words count.
    count(HASH_LOW, sum.x);
    count(HASH_HIGH, sum.y);
    close_tallies(group, thread);
}

@compute @workgroup_size(THREADS)
fn hash_species(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = slot_for(id);
    if slot < arrayLength(&species) && species[slot].taken != 0u {
        atomicStore(&counters[SLOT_COUNTERS + slot], species_digest(slot));
    }
}

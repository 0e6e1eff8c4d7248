// A survey: sums over the positions under the stencil, and cells by species, marker and founder.
//
// `survey.rs` generates `add_position_sums`, `add_cell_sums`, `count_sums` and `trait_levels`.

var<storage, read> occupancy: array<u32>;
var<storage, read> vitals: array<u32>;
var<storage, read> traits: array<u32>;
var<storage, read> ground: array<u32>;
var<storage, read> species: array<Species>;

// These are not in a struct, since FXC may refuse to write an array in one by a loop's index.
var<private> trait_sums: array<u32, TRAIT_COUNT>;
var<private> trait_squares: array<u32, TRAIT_COUNT>;

fn survey_position(index: u32, cell: u32) {
    add_position_sums(cell, ground[index]);
    if alive_of(cell) == 0u {
        return;
    }
    let traits_word = traits[index];
    let vitals_word = vitals[index];
    let physiology_word = species[slot_of(cell)].physiology;
    add_cell_sums(cell, vitals_word, traits_word, physiology_word);
    var levels = trait_levels(cell, vitals_word, traits_word, physiology_word);
    for (var nth = 0u; nth < TRAIT_COUNT; nth++) {
        trait_sums[nth] += levels[nth];
        trait_squares[nth] += levels[nth] * levels[nth];
    }
}

fn count_survey() {
    count_sums();
    for (var nth = 0u; nth < TRAIT_COUNT; nth++) {
        count(TRAIT_SUMS + nth, trait_sums[nth]);
        count(TRAIT_SQUARES + nth, trait_squares[nth]);
    }
}

// A direct-mapped cache of cell counts. The first species to claim an entry keeps it, as its slot
// plus one. Without this, millions of additions would contend for a leading species' counter.
var<workgroup> cached_slots: array<atomic<u32>, THREADS>;
var<workgroup> cached_cells: array<atomic<u32>, THREADS>;

// Cells by marker, and then by founder.
const LABELS = SLOT_COUNTERS - MARKER_COUNTERS;
var<workgroup> cells_by_label: array<atomic<u32>, LABELS>;

// `kind` is a slot and a marker.
fn count_cells(kind: vec2<u32>, cells: u32) {
    let slot = kind.x;
    atomicAdd(&cells_by_label[kind.y], cells);
    atomicAdd(&cells_by_label[MARKERS + species[slot].founder], cells);
    let claim = atomicCompareExchangeWeak(&cached_slots[slot % THREADS], 0u, slot + 1u);
    if claim.exchanged || claim.old_value == slot + 1u {
        atomicAdd(&cached_cells[slot % THREADS], cells);
    } else {
        atomicAdd(&counters[SLOT_COUNTERS + slot], cells);
    }
}

// Zeroes the workgroup's counts. A barrier must follow.
fn open_cell_counts(thread: u32) {
    atomicStore(&cached_slots[thread], 0u);
    atomicStore(&cached_cells[thread], 0u);
    for (var label = thread; label < LABELS; label += THREADS) {
        atomicStore(&cells_by_label[label], 0u);
    }
}

// Adds the workgroup's counts to the global ones. A barrier must come first.
fn close_cell_counts(thread: u32) {
    let cached = atomicLoad(&cached_slots[thread]);
    if cached != 0u {
        atomicAdd(&counters[SLOT_COUNTERS + cached - 1u], atomicLoad(&cached_cells[thread]));
    }
    for (var label = thread; label < LABELS; label += THREADS) {
        let cells = atomicLoad(&cells_by_label[label]);
        if cells != 0u {
            atomicAdd(&counters[MARKER_COUNTERS + label], cells);
        }
    }
}

@compute @workgroup_size(THREADS)
fn survey(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_cell_counts(thread);
    open_tallies(thread);
    // Neighbours are often of one species and marker, so a run of them is counted at once.
    var kind = vec2(0u);
    var run = 0u;
    for (var row = 0u; row < TILE_ROWS; row++) {
        let offset = offset_of(group, thread, row);
        if !covers(offset) {
            continue;
        }
        let index = index_at(in_world(offset));
        let cell = occupancy[index];
        survey_position(index, cell);
        if alive_of(cell) != 0u {
            let next = vec2(slot_of(cell), marker(vitals[index], traits[index]));
            if run != 0u && any(next != kind) {
                count_cells(kind, run);
                run = 0u;
            }
            kind = next;
            run++;
        }
    }
    if run != 0u {
        count_cells(kind, run);
    }
    count_survey();
    close_tallies(group, thread);
    close_cell_counts(thread);
}

// What a command does to one position, between ticks.

// As a uniform, it crashes lavapipe 22 where that tries to specialise the shader on it.
var<storage, read> edit: Edit;
var<storage, read_write> occupancy: array<u32>;
var<storage, read_write> vitals: array<u32>;
var<storage, read_write> traits: array<u32>;
var<storage, read_write> ground: array<u32>;

fn edit_position(position: u32, index: u32) {
    let passed_over = (keyed_draw(edit.key, 0u, position) >> (32u - HAZARD_BITS)) >= edit.chance;
    if passed_over || alive_of(occupancy[index]) == edit.among {
        return;
    }
    if wall_of(occupancy[index]) != 0u {
        if edit.operation == ERASE_WALL {
            occupancy[index] = 0u;
            ground[index] = 0u;
        }
        return;
    }
    if alive_of(occupancy[index]) != 0u && edit.operation <= BUILD_WALL {
        count(DIED_BY_COMMAND, 1u);
        count(TAKEN_AWAY, energy_of(vitals[index]));
        occupancy[index] = 0u;
    }
    let drawn = keyed_draw(edit.key, 1u, position);
    let marker = marker_of(edit.vitals) + below(edit.markers, keyed_draw(edit.key, 2u, position));
    let underfoot = ground[index];
    switch edit.operation {
        case SOW: {
            occupancy[index] = with_heading(edit.occupancy, heading_of(edit.occupancy) + below(edit.headings, drawn));
            let age = age_of(edit.vitals) + below(edit.ages, drawn >> 16u);
            vitals[index] = with_marker(with_age(edit.vitals, age), marker);
            traits[index] = edit.traits;
            count(SOWN, 1u);
            count(ADDED, energy_of(edit.vitals));
        }
        case BUILD_WALL: {
            count(TAKEN_AWAY, nutrient_of(underfoot) + detritus_of(underfoot));
            occupancy[index] = WALL;
            ground[index] = SEALED;
        }
        case SET_NUTRIENT: {
            let kept = min(nutrient_of(underfoot), edit.nutrient);
            count(TAKEN_AWAY, nutrient_of(underfoot) - kept);
            count(ADDED, edit.nutrient - kept);
            ground[index] = with_nutrient(underfoot, edit.nutrient);
        }
        case RELABEL: {
            vitals[index] = with_marker(vitals[index], marker);
        }
        default: {}
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    open_tallies(thread);
    for (var row = 0u; row < TILE_ROWS; row++) {
        let offset = offset_of(group, thread, row);
        if covers(offset) {
            edit_position(position_at(in_world(offset)), index_at(in_world(offset)));
        }
    }
    close_tallies(group, thread);
}

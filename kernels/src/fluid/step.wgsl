// One step of one cell.
fn each(cell: u32) {
    var pulled: array<f32, 9>;
    for (var d = 0u; d < 9u; d++) { // unrolled
        let source = d * params.items + cell - cell_at(bitcast<vec2u>(VELOCITIES[d]));
        pulled[d] = state[min(source, 9u * params.items - 1u)];
    }
    let f = step_cell(position_of(cell), links_of(cell), pulled);
    for (var d = 0u; d < 9u; d++) { // unrolled
        next[d * params.items + cell] = f[d];
    }
}

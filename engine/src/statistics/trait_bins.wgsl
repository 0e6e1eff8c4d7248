// Writes the histogram bin of each trait of each cell, over a band of rows. See `traits.rs`.

var<uniform> viewport: Viewport;
var<storage, read> occupancy: array<u32>;
var<storage, read> vitals: array<u32>;
var<storage, read> traits: array<u32>;
var<storage, read> species: array<Species>;
var<storage, read_write> pixels: array<f32>;

@compute @workgroup_size(THREADS / TILE_ROWS, TILE_ROWS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= viewport.width || id.y >= viewport.height {
        return;
    }
    // The last band may reach past the last row.
    let inside = viewport.top + id.y < world.own_bottom;
    let index = select(0u, index_at(vec2(id.x, viewport.top + id.y)), inside);
    let cell = select(0u, occupancy[index], inside);
    var bins = trait_bins(cell, vitals[index], traits[index], species[slot_of(cell)].physiology);
    for (var nth = 0u; nth < TRAIT_COUNT; nth++) {
        pixels[(nth * viewport.height + id.y) * viewport.width + id.x] = select(-1.0, f32(bins[nth]), alive_of(cell) != 0u);
    }
}

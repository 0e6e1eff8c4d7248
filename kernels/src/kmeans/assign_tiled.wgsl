// Assigns points to the nearest of a tile of centres, unless their current centre is nearer. A
// thread keeps a few points in registers. The first tile discards the current assignment.

var<workgroup> tile: array<vec4f, TILE>;

// Coordinates past the last are zero.
fn padded(values: vec4f, quad: u32) -> vec4f {
    return select(vec4f(), values, 4u * quad + vec4(0u, 1u, 2u, 3u) < vec4(DIMENSIONS));
}

fn run(group: u32, thread: u32) {
    for (var nth = thread; nth < params.count * QUADS; nth += THREADS) {
        tile[nth] = padded(centre_coordinates(params.first + nth / QUADS, nth % QUADS * 4u), nth % QUADS);
    }
    let first_point = group * POINTS_PER_THREAD * THREADS + thread;
    var own_points: array<array<vec4f, QUADS>, POINTS_PER_THREAD>;
    // The label, and the bits of the squared distance. The bits sort in the same order, with NaN
    // last.
    var best: array<vec2u, POINTS_PER_THREAD>;
    for (var nth = 0u; nth < POINTS_PER_THREAD; nth++) { // unrolled
        let point = min(first_point + nth * THREADS, params.points - 1u);
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            own_points[nth][quad] = padded(coordinates(point, 4u * quad), quad);
        }
        best[nth] = vec2(NO_CLUSTER, INFINITY);
        if params.first > 0u && labels[point] != NO_CLUSTER {
            best[nth] = vec2(labels[point], bitcast<u32>(distances[point]));
        }
    }
    workgroupBarrier();

    for (var centre = 0u; centre < params.count; centre++) {
        var squares = array<f32, POINTS_PER_THREAD>();
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            let values = tile[centre * QUADS + quad];
            for (var nth = 0u; nth < POINTS_PER_THREAD; nth++) { // unrolled
                let offset = own_points[nth][quad] - values;
                squares[nth] = fma(offset.w, offset.w, fma(offset.z, offset.z, fma(offset.y, offset.y, fma(offset.x, offset.x, squares[nth]))));
            }
        }
        for (var nth = 0u; nth < POINTS_PER_THREAD; nth++) { // unrolled
            let candidate = vec2(params.first + centre, bitcast<u32>(squares[nth]));
            best[nth] = select(best[nth], candidate, candidate.y < best[nth].y);
        }
    }

    for (var nth = 0u; nth < POINTS_PER_THREAD; nth++) { // unrolled
        let point = first_point + nth * THREADS;
        if point < params.points {
            labels[point] = best[nth].x;
            distances[point] = bitcast<f32>(select(best[nth].y, 0u, best[nth].x == NO_CLUSTER));
        }
    }
}

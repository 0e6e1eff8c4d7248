// Offers a tile of centres to a few points, which a thread keeps in its registers. From the first
// centre on, they forget their old ones.

var<workgroup> tile: array<vec4f, TILE>;

// Coordinates past the last are zero.
fn padded(four: vec4f, quad: u32) -> vec4f {
    return select(vec4f(), four, 4u * quad + vec4(0u, 1u, 2u, 3u) < vec4(DIMENSIONS));
}

fn run(group: u32, thread: u32) {
    for (var nth = thread; nth < job.count * QUADS; nth += THREADS) {
        tile[nth] = padded(centre_coordinates(job.first + nth / QUADS, nth % QUADS * 4u), nth % QUADS);
    }
    let me = group * POINTS_A_THREAD * THREADS + thread;
    var held: array<array<vec4f, QUADS>, POINTS_A_THREAD>;
    // The label, and the bits of the squared distance, which sort as it does with NaN last.
    var best: array<vec2u, POINTS_A_THREAD>;
    for (var nth = 0u; nth < POINTS_A_THREAD; nth++) { // unrolled
        let point = min(me + nth * THREADS, job.points - 1u);
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            held[nth][quad] = padded(coordinates(point, 4u * quad), quad);
        }
        best[nth] = vec2(NO_CLUSTER, INFINITY);
        if job.first > 0u && labels[point] != NO_CLUSTER {
            best[nth] = vec2(labels[point], bitcast<u32>(distances[point]));
        }
    }
    workgroupBarrier();

    for (var centre = 0u; centre < job.count; centre++) {
        var squares = array<f32, POINTS_A_THREAD>();
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            let four = tile[centre * QUADS + quad];
            for (var nth = 0u; nth < POINTS_A_THREAD; nth++) { // unrolled
                let apart = held[nth][quad] - four;
                squares[nth] = fma(apart.w, apart.w, fma(apart.z, apart.z, fma(apart.y, apart.y, fma(apart.x, apart.x, squares[nth]))));
            }
        }
        for (var nth = 0u; nth < POINTS_A_THREAD; nth++) { // unrolled
            let offer = vec2(job.first + centre, bitcast<u32>(squares[nth]));
            best[nth] = select(best[nth], offer, offer.y < best[nth].y);
        }
    }

    for (var nth = 0u; nth < POINTS_A_THREAD; nth++) { // unrolled
        let point = me + nth * THREADS;
        if point < job.points {
            labels[point] = best[nth].x;
            distances[point] = bitcast<f32>(select(best[nth].y, 0u, best[nth].x == NO_CLUSTER));
        }
    }
}

// A thread's view of a plane that is read from neighbours: three rows, which slide down its column.

// A quad, and the word on either side of it.
struct Span {
    west: u32,
    quad: vec4<u32>,
    east: u32,
}

struct Window {
    north: Span,
    middle: Span,
    south: Span,
}

// Moves down a row. `loaded` is the new row as a wrapped world has it, and `outside` is the word
// that lies beyond a walled edge.
fn slid(window: Window, loaded: Span, is_outside: bool, outside: u32) -> Window {
    var span = loaded;
    if IS_WALLED {
        span.west = select(span.west, outside, is_outside | own_column.west_walled);
        span.quad = select(span.quad, vec4(outside), is_outside);
        span.east = select(span.east, outside, is_outside | own_column.east_walled);
    }
    if HAS_PADDING {
        // The lane after a row's last position stands in for its eastern neighbour.
        span.quad = select(span.quad, vec4(span.east), vec4(0u, 1u, 2u, 3u) == vec4(own_column.lanes));
    }
    return Window(window.middle, window.south, span);
}

// The quad, with each lane holding the word before, at or after it (for `step` 0, 1 or 2).
fn stepped_quad(span: Span, step: u32) -> vec4<u32> {
    let shifted = select(vec4(span.west, span.quad.xyz), vec4(span.quad.yzw, span.east), step == 2u);
    return select(shifted, span.quad, step == 1u);
}

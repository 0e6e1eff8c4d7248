// What every built-in shader starts with. Each defines `run`, and reads its values from `job`.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    run(job.first_group + id.y * GROUPS_A_ROW + id.x, thread);
}

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;

// A compiler may assume that no float is NaN, so these look at the bits.
fn is_nan(bits: u32) -> bool {
    return (bits & ~SIGN) > INFINITY;
}

// Metal's can see through a plain cast, but does not know what `job.zero` is.
fn is_finite(value: f32) -> bool {
    return ((bitcast<u32>(value) ^ job.zero) & ~SIGN) < INFINITY;
}

// An integer that sorts as the float does, with -0 just before +0.
fn ordered(bits: u32) -> u32 {
    return select(bits | SIGN, ~bits, bits >= SIGN);
}

fn product(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn conjugate(a: vec2f) -> vec2f {
    return vec2f(a.x, -a.y);
}

// The twins of `random.rs`.
fn mix_bits(start: u32) -> u32 {
    var word = (start ^ (start >> 16u)) * 0x7feb352du;
    word = (word ^ (word >> 15u)) * 0x846ca68bu;
    return word ^ (word >> 16u);
}

fn draw(key: u32, index: u32) -> u32 {
    return mix_bits(mix_bits(index) + mix_bits(key + 0x9e3779b9u));
}

// The start of every built-in shader. Each shader defines `run`, and reads its uniforms from
// `params`.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    run(params.first_group + id.y * GROUPS_PER_ROW + id.x, thread);
}

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;

// A compiler may assume that no float is NaN, so these look at the bits.
fn is_nan(bits: u32) -> bool {
    return (bits & ~SIGN) > INFINITY;
}

// Metal's compiler would optimise away a test on a plain bitcast. It cannot know that `params.zero`
// is 0.
fn is_finite(value: f32) -> bool {
    return ((bitcast<u32>(value) ^ params.zero) & ~SIGN) < INFINITY;
}

// An integer that sorts as the float does, with -0 just before +0.
fn sort_key(bits: u32) -> u32 {
    return select(bits | SIGN, ~bits, bits >= SIGN);
}

fn complex_mul(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn conjugate(a: vec2f) -> vec2f {
    return vec2f(a.x, -a.y);
}

// The same hash as in `random.rs`.
fn mix_bits(start: u32) -> u32 {
    var word = (start ^ (start >> 16u)) * 0x7feb352du;
    word = (word ^ (word >> 15u)) * 0x846ca68bu;
    return word ^ (word >> 16u);
}

fn random_bits(key: u32, index: u32) -> u32 {
    return mix_bits(mix_bits(index) + mix_bits(key + 0x9e3779b9u));
}

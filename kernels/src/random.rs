//! A stateless hash, so that both backends draw the same numbers. Its twin is in `prelude.wgsl`.

fn mix(mut word: u32) -> u32 {
    word = (word ^ (word >> 16)).wrapping_mul(0x7feb_352d);
    word = (word ^ (word >> 15)).wrapping_mul(0x846c_a68b);
    word ^ (word >> 16)
}

pub(crate) fn draw(key: u32, index: u32) -> u32 {
    mix(mix(index).wrapping_add(mix(key.wrapping_add(0x9e37_79b9))))
}

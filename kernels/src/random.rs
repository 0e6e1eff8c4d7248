//! A stateless hash, so that both backends draw the same random numbers. `prelude.wgsl` has the
//! GPU's version.

fn mix_bits(mut word: u32) -> u32 {
    word = (word ^ (word >> 16)).wrapping_mul(0x7feb_352d);
    word = (word ^ (word >> 15)).wrapping_mul(0x846c_a68b);
    word ^ (word >> 16)
}

pub(crate) fn random_bits(key: u32, index: u32) -> u32 {
    mix_bits(mix_bits(index).wrapping_add(mix_bits(key.wrapping_add(0x9e37_79b9))))
}

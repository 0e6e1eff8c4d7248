//! How a length is broken up.

/// The points that fit a workgroup's 16 KiB.
pub(super) const TILE: usize = 2048;
/// A workgroup then holds at least four lines, so that strided reads use whole memory sectors.
const LONGEST_STRIDED: usize = TILE / 4;
/// What a thread transforms in its registers, in the order of preference.
const RADICES: [usize; 8] = [8, 4, 2, 13, 11, 7, 5, 3];

fn divide_out(mut len: usize, divisors: &[usize]) -> Option<Vec<usize>> {
    let mut factors = Vec::new();
    for &divisor in divisors {
        while len.is_multiple_of(divisor) {
            factors.push(divisor);
            len /= divisor;
        }
    }
    (len == 1).then_some(factors)
}

/// The butterflies of a block.
pub(super) fn radices(block: usize) -> Vec<usize> {
    divide_out(block, &RADICES).filter(|radices| !radices.is_empty()).unwrap_or(vec![block])
}

/// The fewest blocks whose product is `len`, one for each trip through memory. `None` if it has a
/// prime factor above 13.
pub(super) fn blocks(len: usize, is_strided: bool) -> Option<Vec<usize>> {
    let primes = divide_out(len, &[13, 11, 7, 5, 3, 2])?;
    if len <= TILE && !is_strided {
        return Some(vec![len]);
    }
    (1..).find_map(|count| {
        let mut blocks = vec![1; count];
        for prime in &primes {
            *blocks.iter_mut().min()? *= prime;
        }
        blocks.iter().all(|&block| block <= LONGEST_STRIDED).then_some(blocks)
    })
}

/// An even length of at least `len`, at most a third more, that transforms quickly. There are only
/// three in an octave, so few shaders serve every padded transform.
pub(crate) fn padded_len(len: usize) -> usize {
    let [a, b, c] = [2, 6, 10].map(|odd| len.div_ceil(odd).next_power_of_two().saturating_mul(odd));
    a.min(b).min(c)
}

//! Factoring a transform's length.

/// The primes that have butterflies, largest first.
const PRIMES: [usize; 6] = [13, 11, 7, 5, 3, 2];

/// Splits `len` into a few factors of similar size, each at most `max`, largest first. `None` if
/// `len` has a prime factor that is not among [`PRIMES`].
pub(super) fn balanced_factors(mut len: usize, max: usize) -> Option<Vec<usize>> {
    let mut primes = Vec::new();
    for prime in PRIMES {
        while len.is_multiple_of(prime) {
            primes.push(prime);
            len /= prime;
        }
    }
    if len > 1 {
        return None;
    }
    (1..).find_map(|count| {
        let mut factors = vec![1; count];
        for prime in &primes {
            *factors.iter_mut().min()? *= prime;
        }
        factors.sort_unstable();
        factors.reverse();
        (factors[0] <= max).then_some(factors)
    })
}

/// An even length from `len` to a third more that transforms quickly. There are only three such
/// lengths per doubling, so a few shaders serve every padded transform.
pub(crate) fn padded_len(len: usize) -> usize {
    let [a, b, c] = [2, 6, 10].map(|odd| len.div_ceil(odd).next_power_of_two().saturating_mul(odd));
    a.min(b).min(c)
}

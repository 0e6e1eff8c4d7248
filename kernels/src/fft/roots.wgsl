fn root(power: u32) -> vec2f {
    return complex_mul(roots[power % FINE_ROOTS], roots[FINE_ROOTS + power / FINE_ROOTS]);
}

fn root(power: u32) -> vec2f {
    return product(roots[power % FINE_ROOTS], roots[FINE_ROOTS + power / FINE_ROOTS]);
}

// Numbers of every type are passed as their bits.
fn add(a: u32, b: u32) -> u32 {
    if IS_FLOAT {
        return bitcast<u32>(bitcast<f32>(a) + bitcast<f32>(b));
    }
    return a + b;
}

const DECIBELS_PER_DOUBLING = 3.0102999566;

fn each(i: u32) {
    // Except at zero and at Nyquist, half of the amplitude is at the negative frequency.
    let bin = i % (params.frame / 2u + 1u);
    let amplitude = spectra[i] * (params.gain * select(2.0, 1.0, bin == 0u || 2u * bin == params.frame));
    let power = dot(amplitude, amplitude);
    let level = DECIBELS_PER_DOUBLING * log2(max(power, params.min_power));
    levels[i] = bitcast<u32>(select(power, level, is_finite(power)));
}

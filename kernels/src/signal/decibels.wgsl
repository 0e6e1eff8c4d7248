const DECIBELS_AN_OCTAVE = 3.0102999566;

fn each(i: u32) {
    // Other frequencies have half of their amplitude at the negative one.
    let bin = i % (job.frame / 2u + 1u);
    let amplitude = spectra[i] * (job.gain * select(2.0, 1.0, bin == 0u || 2u * bin == job.frame));
    let power = dot(amplitude, amplitude);
    let level = DECIBELS_AN_OCTAVE * log2(max(power, job.least_power));
    levels[i] = bitcast<u32>(select(power, level, is_finite(power)));
}

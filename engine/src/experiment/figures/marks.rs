//! Round numbers for axes, colour bars and scale bars, and how they are printed.

use crate::model::quantity::{Quantity, Unit};

/// The largest of 1, 2 and 5 times a power of ten that is at most `limit`.
pub fn round_down(limit: f64) -> f64 {
    let decade = 10_f64.powf(limit.log10().floor());
    let mut lengths = [5.0, 2.0].into_iter().map(|multiple| multiple * decade);
    lengths.find(|&length| length <= limit).unwrap_or(decade)
}

/// From two to six round numbers between `least` and `most`, each with its label. They are
/// multiples of `finest` if that is a round number itself.
pub fn marks([least, most]: [f64; 2], finest: f64) -> Vec<(f64, String)> {
    let step = round_down((most - least) / 2.4).max(finest);
    let [first, last] = [(least / step - 1e-9).ceil(), (most / step + 1e-9).floor()];
    let largest = least.abs().max(most.abs());
    let (unit, suffix) = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|&(unit, _)| largest >= f64::max(unit, 1e4) && step >= unit / 10.0)
        .unwrap_or((1.0, ""));
    let label = |value: f64| match value {
        0.0 => "0".to_owned(),
        _ => number(value / unit) + suffix,
    };
    // Figures from a file can be too large to subtract, which would leave the range without end.
    let values = (first as i64..=last as i64).take(8).map(|nth| nth as f64 * step);
    values.map(|value| (value, label(value))).collect()
}

/// Keeps 12 digits, so that three tenths are 0.3.
pub fn without_rounding_error(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}

/// As a label, with a true minus sign.
pub fn number(value: f64) -> String {
    let rounded = without_rounding_error(value);
    let is_plain = rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }.replace('-', "−")
}

/// A count with commas between thousands, such as `1,234,567`.
pub fn with_commas(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), count % 1000),
    }
}

/// Its name and unit, such as `growth (%)`.
pub fn axis_label(quantity: &Quantity) -> String {
    match (quantity.key, quantity.unit, quantity.description.unit) {
        (name, Unit::Doublings, unit) => format!("{name} ({unit} of the MIC)"),
        (name, _, "") => name.to_owned(),
        (name, _, unit) => format!("{name} ({unit})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_round_and_tell_each_other_apart() {
        for (range, finest, expected) in [
            ([0.0, 100.0], 0.0, "0 20 40 60 80 100"),
            ([0.0, 1.0], 1.0, "0 1"),
            ([-0.3, 0.3], 0.0, "−0.2 0 0.2"),
            ([0.0, 30_000.0], 1.0, "0 10k 20k 30k"),
            ([0.0, 1.6e6], 0.0, "0 0.5M 1M 1.5M"),
            ([20_000.0, 20_003.0], 0.0, "20000 20001 20002 20003"),
            ([0.0, 3e-7], 0.0, "0 1e−7 2e−7 3e−7"),
        ] {
            let labels: Vec<_> = marks(range, finest).into_iter().map(|mark| mark.1).collect();
            assert_eq!(labels.join(" "), expected);
        }
        assert!(marks([-f64::MAX, f64::MAX], 0.0).len() <= 8);
    }
}

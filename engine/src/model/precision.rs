//! How finely a quantity can be set. A value is accepted only if it will act within 1% of itself.

const TOLERANCE: f64 = 0.01;

/// The values that a quantity can take: zero, and whole steps from the finest up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Precision {
    steps_per_unit: f64,
    pub finest: f64,
}

impl Precision {
    pub const fn steps(steps_per_unit: u64) -> Self {
        Self { steps_per_unit: steps_per_unit as f64, finest: 1.0 / steps_per_unit as f64 }
    }

    pub const fn with_finest(self, finest: f64) -> Self {
        Self { finest, ..self }
    }

    pub const fn with_step(self, step: f64) -> Self {
        Self { steps_per_unit: (1.0 / step).round(), finest: step }
    }

    /// `None` if the value is accepted, and otherwise the accepted values on either side, nearest
    /// first.
    pub fn alternatives(self, value: f64) -> Option<[f64; 2]> {
        let steps = value * self.steps_per_unit;
        let mut sides = match value < self.finest {
            true => [0.0, self.finest],
            false => [steps.floor(), steps.ceil()].map(|steps| steps / self.steps_per_unit),
        };
        if (sides[1] - value).abs() < (sides[0] - value).abs() {
            sides.reverse();
        }
        // People will type these, and four digits are well within the tolerance.
        let short = |side: f64| format!("{side:.3e}").parse().unwrap_or(side);
        ((sides[0] - value).abs() > TOLERANCE * value).then(|| sides.map(short))
    }

    pub fn nearest(self, value: f64) -> f64 {
        self.alternatives(value).map_or(value, |[nearest, _]| nearest)
    }
}

//! The frame of an SVG chart.

use std::io::{Result, Write};

const LEFT: f64 = 46.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 26.0;

pub struct Chart {
    pub width: f64,
    pub height: f64,
    /// The margin on the right.
    pub right: f64,
    /// The label at the left end of the bottom, and the value at its right end.
    pub zero: &'static str,
    pub last_mark: u64,
    /// The value at the top.
    pub most: f64,
}

/// About five round numbers from zero up to `most`.
fn marks(most: f64) -> impl Iterator<Item = f64> {
    let decade = 10_f64.powf((most / 6.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|multiple| multiple * decade)
        .find(|step| most / step <= 6.0)
        .unwrap_or(10.0 * decade);
    (0..=(most / step + 1e-9) as u32).map(move |nth| f64::from(nth) * step)
}

fn short(value: f64) -> String {
    let (unit, suffix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(unit, _)| value >= *unit)
        .unwrap_or((1.0, ""));
    format!("{}{suffix}", (value / unit * 1e4).round() / 1e4)
}

impl Chart {
    pub fn x(&self, mark: u64) -> f64 {
        self.x_between(mark as f64)
    }

    pub fn x_between(&self, value: f64) -> f64 {
        LEFT + (self.width - LEFT - self.right) * value / self.last_mark.max(1) as f64
    }

    pub fn y(&self, value: f64) -> f64 {
        self.height - BOTTOM - (self.height - BOTTOM - TOP) * value / self.most
    }

    /// Opens the picture. With a `unit` it has a scale on the left.
    pub fn open(&self, page: &mut impl Write, title: &str, unit: Option<&str>) -> Result<()> {
        let (right, floor) = (self.width - self.right, self.y(0.0));
        writeln!(
            page,
            "<svg viewBox='0 0 {} {}' role=img aria-label='{title}'>",
            self.width, self.height
        )?;
        for (value, unit) in marks(self.most).filter_map(|value| Some((value, unit?))) {
            let y = self.y(value);
            writeln!(page, "<path class=grid d='M{LEFT} {y:.1}H{right}' />")?;
            writeln!(
                page,
                "<text x={} y={:.1} text-anchor=end>{}{unit}</text>",
                LEFT - 6.0,
                y + 4.0,
                short(value)
            )?;
        }
        for mark in marks(self.last_mark.max(1) as f64).filter(|mark| mark.fract() == 0.0) {
            let (x, label) =
                (self.x(mark as u64), if mark == 0.0 { self.zero.to_owned() } else { short(mark) });
            writeln!(page, "<path class=grid d='M{x:.1} {TOP}V{floor}' />")?;
            writeln!(page, "<text x={x:.1} y={} text-anchor=middle>{label}</text>", floor + 18.0)?;
        }
        Ok(())
    }

    pub fn points(&self, values: impl Iterator<Item = (u64, f64)>) -> String {
        values
            .map(|(mark, value)| format!("{:.1},{:.1}", self.x(mark), self.y(value)))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

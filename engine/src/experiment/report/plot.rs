//! An SVG plot: its axes, its legend, and what is drawn on it.
//!
//! It has no id, style or script, so that any number can share a page and any editor can open one.

use crate::experiment::figures::canvas;
use crate::experiment::figures::marks::marks;

/// The size of most plots, without the rows of their legend.
pub const SIZE: [f64; 2] = [480.0, 260.0];
const FONT_SIZE: f64 = 13.0;
const LEGEND_ROW: f64 = 19.0;
// Margins.
const LEAST_LEFT: f64 = 62.0;
const RIGHT: f64 = 22.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 44.0;
/// The length of a mark on an axis.
const MARK: f64 = 4.0;

/// The reader's font is unknown, so it leaves room for one as wide as DejaVu Sans.
pub fn text_width(text: &str) -> f64 {
    1.1 * f64::from(canvas::text_width(text, FONT_SIZE as f32))
}

/// For text or an attribute. XML has no place for control characters.
pub fn escape(text: &str) -> String {
    let is_barred = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_quoted_attribute(&text.replace(is_barred, " ")).into_owned()
}

#[derive(Clone, Copy)]
pub struct Axis<'a> {
    /// Empty for a y axis that is not drawn.
    pub label: &'a str,
    pub range: [f64; 2],
    /// The least distance between its marks.
    pub finest: f64,
}

impl<'a> Axis<'a> {
    pub fn new(label: &'a str, range: [f64; 2]) -> Self {
        Self { label, range, finest: 0.0 }
    }

    /// From zero, with marks only at whole numbers.
    pub fn whole(label: &'a str, last: u64) -> Self {
        Self { label, range: [0.0, last.max(1) as f64], finest: 1.0 }
    }
}

/// An entry of a legend.
pub struct Key {
    pub name: String,
    pub colour: String,
    pub symbol: Symbol,
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Line,
    Area,
    Shade,
}

impl Symbol {
    /// The attributes that draw a shape in this way.
    pub fn paint(self, colour: &str) -> String {
        match self {
            Self::Line => format!(
                "fill='none' stroke='{colour}' stroke-width='1.75' stroke-linecap='round' stroke-linejoin='round'"
            ),
            Self::Area => format!("fill='{colour}'"),
            Self::Shade => format!("fill='{colour}' fill-opacity='0.22'"),
        }
    }
}

pub struct Plot {
    /// The width and height of the whole image.
    size: [f64; 2],
    /// For x and for y, the values at the ends of the axis.
    ranges: [[f64; 2]; 2],
    /// Where those ends are.
    ends: [[f64; 2]; 2],
    /// Drawn last, over the data.
    axes: String,
    body: String,
}

impl Plot {
    /// `labels_width` is room on the right for labels of its own.
    pub fn new(
        [width, height]: [f64; 2],
        [x, y]: [Axis; 2],
        keys: &[Key],
        labels_width: f64,
    ) -> Self {
        let y_marks = if y.label.is_empty() { Vec::new() } else { marks(y.range, y.finest) };
        let left =
            y_marks.iter().map(|(_, label)| text_width(label) + 32.0).fold(LEAST_LEFT, f64::max);
        let left = if y.label.is_empty() { RIGHT } else { left };
        let (left, right) = (left.ceil(), width - RIGHT - labels_width);
        let (size, ranges) = ([width, height], [x.range, y.range]);
        let mut plot = Self {
            size,
            ranges,
            ends: [[left, right]; 2],
            axes: String::new(),
            body: String::new(),
        };
        let legend_height = plot.draw_legend(keys);
        plot.size[1] += legend_height;
        let (top, bottom) = (TOP + legend_height, plot.size[1] - BOTTOM);
        plot.ends[1] = [bottom, top];

        let (mut lines, mut grid) = (format!("M{left} {bottom}H{right}"), String::new());
        for (value, label) in marks(x.range, x.finest) {
            lines += &format!("M{:.1} {bottom}v{MARK}", plot.x(value));
            plot.text([plot.x(value), bottom + 14.0], &label, "text-anchor='middle'");
        }
        plot.text([(left + right) / 2.0, bottom + 32.0], x.label, "text-anchor='middle'");
        for (value, label) in y_marks {
            lines += &format!("M{left} {:.1}h-{MARK}", plot.y(value));
            grid += &format!("M{left} {:.1}H{right}", plot.y(value));
            plot.text([left - MARK - 4.0, plot.y(value)], &label, "text-anchor='end'");
        }
        if !y.label.is_empty() {
            lines += &format!("M{left} {bottom}V{top}");
            plot.add(&format!("<path stroke='currentColor' stroke-opacity='0.1' d='{grid}'/>"));
            // A long label is set smaller, so that it stays within the image.
            let size = FONT_SIZE * ((bottom + top - 8.0) / text_width(y.label)).min(1.0);
            let turned =
                format!("text-anchor='middle' font-size='{size:.1}' transform='rotate(-90)'");
            plot.text([-(top + bottom) / 2.0, 13.0], y.label, &turned);
        }
        plot.axes = format!(
            "<path fill='none' stroke='currentColor' stroke-linecap='square' d='{lines}'/>"
        );
        plot
    }

    /// Gives its height. An empty legend has a row too, so that plots side by side line up.
    fn draw_legend(&mut self, keys: &[Key]) -> f64 {
        let (left, right) = (self.ends[0][0], self.size[0] - 8.0);
        let (mut x, mut y) = (left, 14.0);
        for Key { name, colour, symbol } in keys {
            let width = 20.0 + text_width(name).ceil();
            if x > left && x + width > right {
                (x, y) = (left, y + LEGEND_ROW);
            }
            let shape = match symbol {
                Symbol::Line => format!("M{x} {y}h15"),
                Symbol::Area | Symbol::Shade => format!("M{x} {}h15v10h-15z", y - 5.0),
            };
            self.add(&format!("<path {} d='{shape}'/>", symbol.paint(colour)));
            self.text([x + 20.0, y], name, "");
            x += width + 14.0;
        }
        y + 6.0
    }

    fn place(&self, axis: usize, value: f64) -> f64 {
        let ([least, most], [from, to]) = (self.ranges[axis], self.ends[axis]);
        from + (to - from) * (value - least) / (most - least)
    }

    pub fn x(&self, value: f64) -> f64 {
        self.place(0, value)
    }

    pub fn y(&self, value: f64) -> f64 {
        self.place(1, value)
    }

    /// The `points` attribute of a line or polygon through these values.
    pub fn points(&self, values: impl Iterator<Item = (u64, f64)>) -> String {
        let point = |(x, y): (u64, f64)| format!("{:.1},{:.1}", self.x(x as f64), self.y(y));
        values.map(point).collect::<Vec<_>>().join(" ")
    }

    pub fn add(&mut self, element: &str) {
        self.body.extend([element, "\n"]);
    }

    /// `y` is the middle of its letters.
    pub fn text(&mut self, [x, y]: [f64; 2], text: &str, attributes: &str) {
        self.add(&format!(
            "<text x='{x:.1}' y='{:.1}' {attributes}>{}</text>",
            y + 4.5,
            escape(text)
        ));
    }

    pub fn line(&mut self, values: &[(u64, f64)], colour: &str) {
        // The first point twice, so that a lone one shows as a dot.
        let points = self.points(values.iter().take(1).chain(values).copied());
        self.add(&format!("<polyline {} points='{points}'/>", Symbol::Line.paint(colour)));
    }

    /// Its own white ground lets it be read on a dark page too.
    pub fn into_svg(self, title: &str) -> String {
        let Self { size: [width, height], axes, body, .. } = self;
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
             role='img' aria-label='{}' color='#1a1a1a' fill='currentColor' \
             font-family='Helvetica, Arial, sans-serif' font-size='{FONT_SIZE}'>\n\
             <rect width='{width}' height='{height}' fill='#ffffff'/>\n{body}{axes}\n</svg>\n",
            escape(title)
        )
    }
}

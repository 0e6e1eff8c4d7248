//! The band beneath a map: the tick and a scale bar, and then the legend. Lengths are in ems.

use image::{RgbImage, imageops};

use super::canvas::{Canvas, INK, PAPER, shortened, text_width};
use super::colour_bar::ColourBar;
use super::marks::{number, round_down, with_commas};
use crate::model::palette::{bytes, mix_colours};

/// Type of this size is 10 points if the figure spans a page, and half that in one column.
const EMS_ACROSS: f32 = 48.0;
const SMALLEST_EM_IN_PIXELS: f32 = 13.0;
/// The band of a narrower map is wider than the map.
const LEAST_WIDTH: f32 = 24.0;
const MARGIN: f32 = 0.6;
const ROW: f32 = 1.5;
/// What a row with a colour bar needs for its labels.
const LABELS: f32 = 1.1;
const GAP: f32 = 1.1;
/// The height of a swatch or a bar.
const SWATCH: f32 = 0.85;
const BAR: f32 = 11.5;
/// Beside each end of a bar, for its point and half a label.
const BAR_MARGIN: f32 = 1.2;
const MAX_NAME: f32 = 14.0;
const SMALL_TYPE: f32 = 0.85;
const MAX_ROWS: usize = 3;
const MAX_KINDS: usize = 32;
/// The steps in which a GIF shows a colour bar.
const BAR_STEPS: u8 = 32;

/// One part of a legend.
pub enum Entry {
    Words(String),
    /// The shades of one kind, and its name.
    Swatch(Vec<[u8; 3]>, String),
    Bar(ColourBar),
}

/// What a band says.
pub struct Annotations {
    pub tick: u64,
    pub positions_per_pixel: f64,
    /// The colour bars, or else the view's name.
    pub heading: Vec<Entry>,
    /// The last of these are left out if there is no room.
    pub kinds: Vec<Entry>,
    pub terrain: Vec<Entry>,
}

impl Annotations {
    /// The colours of its swatches and bars, which a GIF must keep.
    pub fn colours(&self) -> Vec<[u8; 3]> {
        let mut colours = Vec::new();
        for entry in self.heading.iter().chain(&self.terrain).chain(&self.kinds) {
            match entry {
                Entry::Words(_) => {}
                Entry::Swatch(shades, _) => colours.extend(shades),
                Entry::Bar(bar) => {
                    for stripe in bar.stripes() {
                        let shares =
                            (0..=BAR_STEPS).map(|nth| f32::from(nth) / f32::from(BAR_STEPS));
                        colours.extend(shares.map(|share| colour_along(&stripe, share)));
                        // For the edges of its points.
                        let ends = [0.0, 1.0].map(|end| colour_along(&stripe, end));
                        colours.extend(ends.map(|end| colour_along(&[end, PAPER], 0.5)));
                    }
                }
            }
        }
        colours
    }
}

fn colour_along(colours: &[[u8; 3]], share: f32) -> [u8; 3] {
    let last = colours.len() - 1;
    let place = share * last as f32;
    let [from, to] = [0, 1].map(|next| colours[last.min(place as usize + next)].map(u32::from));
    bytes(mix_colours(from, to, (256.0 * place.fract()) as u32))
}

/// The sizes of a band, in pixels.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    em: f32,
    width: u32,
    height: u32,
    /// Of the legend.
    rows: usize,
}

/// The entries of one row, each with its left edge.
type Row<'a> = Vec<(f32, &'a Entry)>;

impl Band {
    /// With room for the annotations, and at least `least_rows` of legend.
    pub fn new(map: &RgbImage, annotations: &Annotations, least_rows: usize) -> Self {
        let side = (map.width() as f32).max(0.75 * map.height() as f32);
        let em = (side / EMS_ACROSS).max(SMALLEST_EM_IN_PIXELS).floor();
        let width = map.width().max((LEAST_WIDTH * em) as u32);
        let band = Self { em, width, height: 0, rows: 0 };
        let Annotations { heading, kinds, terrain, .. } = annotations;
        let rows = band.wrap(heading.iter().chain(kinds.iter().take(MAX_KINDS)).chain(terrain));
        let count = rows.len().clamp(least_rows, MAX_ROWS);
        let labels = rows.iter().filter(|row| has_bar(row)).count() as f32 * LABELS;
        let height = (em * (MARGIN + ROW * (1 + count) as f32 + labels)) as u32;
        Self { height, rows: count, ..band }
    }

    /// The map, with the band beneath it.
    pub fn draw(&self, map: &RgbImage, annotations: &Annotations) -> RgbImage {
        let Annotations { tick, heading, kinds, terrain, .. } = annotations;
        let (em, mut canvas) = (self.em, Canvas::new(self.width, map.height() + self.height));
        imageops::replace(&mut canvas.0, map, 0, 0);
        let mut baseline = map.height() as f32 + em * (ROW - 0.15);
        canvas.text([em * MARGIN, baseline], &format!("tick {}", with_commas(*tick)), em);
        self.draw_scale_bar(&mut canvas, baseline, map, annotations.positions_per_pixel);

        for shown in (0..=kinds.len().min(MAX_KINDS)).rev() {
            let rest = kinds.len() - shown;
            let more = (rest > 0).then(|| Entry::Words(format!("and {rest} more")));
            let rows = self.wrap(heading.iter().chain(&kinds[..shown]).chain(&more).chain(terrain));
            if rows.len() > self.rows && shown > 0 {
                continue;
            }
            for row in rows.iter().take(self.rows) {
                baseline += em * ROW;
                row.iter()
                    .for_each(|&(x, entry)| self.draw_entry(&mut canvas, [x, baseline], entry));
                baseline += if has_bar(row) { em * LABELS } else { 0.0 };
            }
            break;
        }
        canvas.0
    }

    fn right_edge(&self) -> f32 {
        self.width as f32 - self.em * MARGIN
    }

    fn draw_scale_bar(&self, canvas: &mut Canvas, baseline: f32, map: &RgbImage, step: f64) {
        let positions = round_down(f64::from(map.width().min(self.width / 4)) * step);
        let (em, length) = (self.em, (positions / step) as f32);
        let left = self.right_edge() - length;
        canvas.rectangle([left, baseline - 0.5 * em], [length, 0.28 * em], INK);
        let label = match positions {
            ..1.0 => format!("{} of a position", number(positions)),
            1.0 => "1 position".to_owned(),
            _ => format!("{} positions", with_commas(positions.round() as u64)),
        };
        canvas.text([left - 0.5 * em - text_width(&label, em), baseline], &label, em);
    }

    fn wrap<'a>(&self, entries: impl Iterator<Item = &'a Entry>) -> Vec<Row<'a>> {
        let (mut rows, mut x) = (Vec::<Row>::new(), f32::INFINITY);
        for entry in entries {
            let width = self.width_of(entry);
            if x + width > self.right_edge() {
                rows.push(Vec::new());
                x = self.em * MARGIN;
            }
            rows.last_mut().into_iter().for_each(|row| row.push((x, entry)));
            x += width + self.em * GAP;
        }
        rows
    }

    /// Its words, and how far they lie from its left edge.
    fn words_of(&self, entry: &Entry) -> (String, f32) {
        let (em, room) = (self.em, self.right_edge() - self.em * MARGIN);
        match entry {
            Entry::Words(words) => (shortened(words, em, room), 0.0),
            Entry::Swatch(shades, name) => {
                (shortened(name, em, em * MAX_NAME), self.swatch_width(shades) + 0.35 * em)
            }
            Entry::Bar(bar) => {
                let room = room - em * (BAR + 2.0 * BAR_MARGIN);
                (shortened(&bar.title, em, room.min(em * MAX_NAME)), 0.0)
            }
        }
    }

    fn swatch_width(&self, shades: &[[u8; 3]]) -> f32 {
        (self.em * SWATCH * if shades.len() > 1 { 1.6 } else { 1.0 }).round()
    }

    fn width_of(&self, entry: &Entry) -> f32 {
        let (words, indent) = self.words_of(entry);
        let bar = if let Entry::Bar(_) = entry { BAR + 1.5 * BAR_MARGIN } else { 0.0 };
        indent + text_width(&words, self.em) + self.em * bar
    }

    fn draw_entry(&self, canvas: &mut Canvas, [x, baseline]: [f32; 2], entry: &Entry) {
        let (em, (words, indent)) = (self.em, self.words_of(entry));
        canvas.text([x + indent, baseline], &words, em);
        let top = (baseline - 0.76 * em).round();
        match entry {
            Entry::Words(_) => {}
            Entry::Swatch(shades, _) => {
                // The edge shows a colour that is as pale as the paper.
                let (size, line) =
                    ([self.swatch_width(shades), (em * SWATCH).round()], self.line());
                canvas.rectangle([x, top], size, INK);
                let inside = size.map(|side| side - 2.0 * line);
                draw_gradient(canvas, [x + line, top + line], inside, shades);
            }
            Entry::Bar(bar) => {
                let left = (x + text_width(&words, em) + em * BAR_MARGIN).round();
                self.draw_bar(canvas, [left, top], bar);
            }
        }
    }

    /// The thickness of a thin line.
    fn line(&self) -> f32 {
        (self.em / 24.0).round().max(1.0)
    }

    fn draw_bar(&self, canvas: &mut Canvas, [left, top]: [f32; 2], bar: &ColourBar) {
        let (em, line) = (self.em, self.line());
        let (length, height) = ((em * BAR).round(), (em * SWATCH).round());
        let stripes = bar.stripes();
        for (nth, stripe) in stripes.iter().enumerate() {
            let above = (height * nth as f32 / stripes.len() as f32).round();
            draw_gradient(canvas, [left, top + above], [length, height - above], stripe);
        }
        for (share, is_open) in [0.0, 1.0].into_iter().zip(bar.is_open) {
            if is_open {
                let size = [(2.0 * share - 1.0) * 0.75 * height, height];
                canvas.arrowhead(
                    [left + share * length, top],
                    size,
                    colour_along(&stripes[stripes.len() / 2], share),
                );
            }
        }
        let mut free_from = f32::NEG_INFINITY;
        for (share, label) in &bar.marks {
            let x = left + *share as f32 * (length - line);
            let half = text_width(label, em * SMALL_TYPE) / 2.0;
            canvas.rectangle([x, top + height], [line, 0.25 * em], INK);
            if x - half >= free_from {
                let start = (x + line / 2.0 - half).min(self.width as f32 - 2.0 * half);
                canvas.text([start, top + height + 1.08 * em], label, em * SMALL_TYPE);
                free_from = x + half + 0.3 * em;
            }
        }
    }
}

fn has_bar(row: &Row) -> bool {
    row.iter().any(|(_, entry)| matches!(entry, Entry::Bar(_)))
}

fn draw_gradient(canvas: &mut Canvas, [left, top]: [f32; 2], size: [f32; 2], colours: &[[u8; 3]]) {
    for column in (0..size[0] as u32).map(|column| column as f32) {
        let colour = colour_along(colours, column / (size[0] - 1.0));
        canvas.rectangle([left + column, top], [1.0, size[1]], colour);
    }
}

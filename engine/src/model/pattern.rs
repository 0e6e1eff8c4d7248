//! Smooth fields over the world, for terrain and maps. Integer code, so every machine agrees.

use std::ops::Range;
use std::sync::Arc;

use image::{ImageBuffer, Luma};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::{Deserialize, Serialize};

use crate::common::size::Size;
use crate::model::compressed::CompressedWords;
use crate::model::layout::MAP_BLOCK;

/// The largest height of any pattern.
pub(crate) const PATTERN_MAX: u32 = 0xffff;

/// A picture's brightness, from 0 to [`PATTERN_MAX`].
pub(crate) type Image = ImageBuffer<Luma<u16>, Vec<u16>>;

const OCTAVES: u32 = 4;
/// Noise is ranked against a square of samples with this side.
const SAMPLES: u32 = 64;

/// A value from 0 to [`PATTERN_MAX`] at each position.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pattern {
    /// Rising from the western edge.
    East,
    /// Rising from the northern edge.
    South,
    /// Highest on the middle row, so that it wraps.
    Equator,
    /// Highest on the middle column.
    Meridian,
    /// Hills about `scale` positions apart. They wrap, and all heights are equally common.
    Noise { scale: u32, layer: u32 },
    /// The brightness of the nth of the scenario's pictures, stretched over the world.
    Image(usize),
    /// The same for a picture of this width that came with a command.
    Attached(u32, CompressedWords),
}

impl Pattern {
    pub fn attached(image: &Image) -> Self {
        let (pixels, most) = (image.as_raw(), PATTERN_MAX);
        let heights = CompressedWords::from_fn(pixels.len(), most, |nth| pixels[nth].into());
        Self::Attached(image.width(), heights)
    }

    /// The size of an attached picture, as it is compressed.
    pub fn bytes(&self) -> usize {
        if let Self::Attached(_, heights) = self { heights.bytes() } else { 0 }
    }

    fn image(&self, images: &[Arc<Image>]) -> Option<Arc<Image>> {
        match self {
            Self::Image(nth) => Some(images[*nth].clone()),
            Self::Attached(width, heights) => {
                let pixels = heights.to_vec().into_iter().map(|height| height as u16).collect();
                Image::from_raw(*width, heights.len() as u32 / width, pixels).map(Arc::new)
            }
            _ => None,
        }
    }
}

/// What a pattern depends on: the world's size, its terrain seed and the scenario's images.
#[derive(Clone, Copy)]
pub(crate) struct Terrain<'a> {
    pub size: Size,
    pub seed: u64,
    pub images: &'a [Arc<Image>],
}

/// Gives a pattern's height at each position of one world.
pub(crate) struct PatternSampler {
    pattern: Pattern,
    image: Option<Arc<Image>>,
    size: Size,
    octaves: Vec<Octave>,
    /// For every 16th value of raw noise, the share of the world that is lower.
    ranks: Vec<u32>,
}

struct Octave {
    /// The number of lattice points along each axis.
    points: [usize; 2],
    /// The lattice distance from one position to the next, with 32 fractional bits.
    steps: [u64; 2],
    heights: Vec<u16>,
}

impl PatternSampler {
    pub fn new(pattern: Pattern, Terrain { size, seed, images }: Terrain<'_>) -> Self {
        let image = pattern.image(images);
        let mut sampler = Self { pattern, image, size, octaves: Vec::new(), ranks: Vec::new() };
        let Pattern::Noise { scale, layer } = sampler.pattern else { return sampler };
        let mut random = Pcg32::new(seed, layer.into());
        sampler.octaves = (0..OCTAVES)
            .take_while(|&nth| nth == 0 || scale >> nth >= 4)
            .map(|nth| Octave::new(size, scale, nth, &mut random))
            .collect();

        let mut scatter =
            |side: u32| ((u64::from(random.next_u32()) * u64::from(side)) >> 32) as u32;
        let mut samples: Vec<_> = (0..SAMPLES * SAMPLES)
            .map(|_| sampler.noise([scatter(size.width()), scatter(size.height())]))
            .collect();
        samples.sort_unstable();
        let rank = |step| samples.partition_point(|&sample| sample / 16 < step) as u32;
        sampler.ranks = (0..=PATTERN_MAX / 16)
            .map(|step| rank(step) * PATTERN_MAX / (SAMPLES * SAMPLES))
            .collect();
        sampler
    }

    pub fn at(&self, [x, y]: [u32; 2]) -> u32 {
        let share = |at: u32, side: u32| ((u64::from(2 * at + 1) << 15) / u64::from(side)) as u32;
        match &self.pattern {
            Pattern::East => share(x, self.size.width()),
            Pattern::South => share(y, self.size.height()),
            Pattern::Equator => {
                PATTERN_MAX - (2 * share(y, self.size.height())).abs_diff(PATTERN_MAX)
            }
            Pattern::Meridian => {
                PATTERN_MAX - (2 * share(x, self.size.width())).abs_diff(PATTERN_MAX)
            }
            Pattern::Noise { .. } => self.ranks[self.noise([x, y]) as usize / 16],
            Pattern::Image(_) | Pattern::Attached(..) => self.image.as_ref().map_or(0, |image| {
                let x = pixel_under(x, self.size.width(), image.width());
                let y = pixel_under(y, self.size.height(), image.height());
                image[(x, y)].0[0].into()
            }),
        }
    }

    /// Whether it varies so slowly that the corners of a block of the maps show its range there.
    pub fn is_smooth(&self) -> bool {
        match self.pattern {
            Pattern::Noise { scale, .. } => scale >> (OCTAVES - 1) >= MAP_BLOCK,
            _ => self.image.is_none(),
        }
    }

    /// For an image: the image, and the columns and rows of all its pixels that fall on a position.
    pub fn pixels_at(&self, [x, y]: [u32; 2]) -> Option<(&Image, [Range<u32>; 2])> {
        let image = self.image.as_deref()?;
        let lines = |at: u32, side: u32, pixels: u32| {
            if pixels <= side {
                let only = pixel_under(at, side, pixels);
                return only..only + 1;
            }
            let edge = |at: u32| (u64::from(at) * u64::from(pixels) / u64::from(side)) as u32;
            edge(at)..edge(at + 1)
        };
        let (width, height) = (self.size.width(), self.size.height());
        Some((image, [lines(x, width, image.width()), lines(y, height, image.height())]))
    }

    /// The heights of the eastern and southern neighbours. Only noise wraps round an edge.
    pub fn neighbour_heights(&self, [x, y]: [u32; 2]) -> [u32; 2] {
        let wraps = matches!(self.pattern, Pattern::Noise { .. });
        let next =
            |at: u32, side: u32| if wraps { (at + 1) % side } else { (at + 1).min(side - 1) };
        [self.at([next(x, self.size.width()), y]), self.at([x, next(y, self.size.height())])]
    }

    fn noise(&self, at: [u32; 2]) -> u32 {
        self.octaves.iter().zip(1..).map(|(octave, nth)| octave.at(at) >> nth).sum()
    }
}

/// The column or row of an image under the middle of a column or row of the world.
fn pixel_under(at: u32, side: u32, pixels: u32) -> u32 {
    (u64::from(2 * at + 1) * u64::from(pixels) / u64::from(2 * side)) as u32
}

impl Octave {
    fn new(size: Size, scale: u32, nth: u32, random: &mut Pcg32) -> Self {
        let sides = [size.width(), size.height()];
        let points = sides.map(|side| (((side + scale / 2) / scale).max(1) << nth) as usize);
        Self {
            points,
            steps: [0, 1].map(|axis| ((points[axis] as u64) << 32) / u64::from(sides[axis])),
            heights: (0..points[0] * points[1]).map(|_| (random.next_u32() >> 16) as u16).collect(),
        }
    }

    fn at(&self, at: [u32; 2]) -> u32 {
        let [(left, right, across), (above, below, down)] = [0, 1].map(|axis| {
            let fixed = (u64::from(at[axis]) * self.steps[axis]) >> 16;
            let (point, t) = ((fixed >> 16) as usize, fixed & 0xffff);
            let next = if point + 1 == self.points[axis] { 0 } else { point + 1 };
            (point, next, ((t * t * (3 * 0x10000 - 2 * t)) >> 32) as u32)
        });
        let between = |a: u32, b: u32, weight: u32| (a * (0x10000 - weight) + b * weight) >> 16;
        let row = |y: usize| {
            let height = |x: usize| u32::from(self.heights[y * self.points[0] + x]);
            between(height(left), height(right), across)
        };
        between(row(above), row(below), down)
    }
}

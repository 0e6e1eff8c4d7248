//! Writing frames as an animated GIF.

use std::collections::BTreeSet;
use std::io::Write;

use color_quant::NeuQuant;

use super::canvas::{INK, PAPER};
use super::painter::Image;
use crate::experiment::error::WriteError;
use crate::experiment::files::folder::FileWriter;
use crate::model::palette::{bytes, mix_colours};

const PALETTE_SIZE: usize = 256;
/// How many of those the annotations may take.
const MAX_RESERVED: usize = 160;
/// Choosing colours from this many pixels looks as good as from all.
const SAMPLES: usize = 20_000;
/// Browsers slow down a GIF that is faster.
pub const MAX_FRAMES_PER_SECOND: f64 = 50.0;
/// The bits of each channel by which the nearest colour is remembered.
const BITS: u32 = 6;

pub struct GifWriter {
    encoder: gif::Encoder<FileWriter>,
    frames_per_second: f64,
    frames: u32,
}

impl GifWriter {
    pub fn start(
        file: FileWriter,
        first: &Image,
        frames_per_second: f64,
    ) -> Result<Self, WriteError> {
        let (width, height) = (first.width.try_into()?, first.height.try_into()?);
        let mut encoder = gif::Encoder::new(file, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, frames_per_second, frames: 0 })
    }

    pub fn add(&mut self, image: &Image) -> Result<(), WriteError> {
        // A delay is whole hundredths of a second. Rounding the times keeps the mean rate exact.
        let [start, end] = [self.frames, self.frames + 1]
            .map(|frame| (100.0 * f64::from(frame) / self.frames_per_second).round());
        self.frames += 1;
        let (palette, indices) = quantise(image);
        let frame = gif::Frame {
            width: image.width.try_into()?,
            height: image.height.try_into()?,
            delay: (end - start) as u16,
            buffer: indices.into(),
            palette: Some(palette.into_flattened()),
            ..gif::Frame::default()
        };
        Ok(self.encoder.write_frame(&frame)?)
    }

    pub fn finish(self) -> Result<(), WriteError> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}

/// A palette, and the index in it of each pixel. The annotations keep to colours of their own,
/// which do not depend on the map, so that they do not flicker.
fn quantise(image: &Image) -> (Vec<[u8; 3]>, Vec<u8>) {
    let (map, band) = image.rgb.as_chunks().0.split_at((image.width * image.map_height) as usize);
    let (ink, paper) = (INK.map(u32::from), PAPER.map(u32::from));
    let greys = (0..=8).map(|nth| bytes(mix_colours(ink, paper, 32 * nth)));
    let mut palette: Vec<_> =
        greys.chain(image.legend_colours.iter().copied()).take(MAX_RESERVED).collect();
    let of_band = nearest_colours(band, &palette);
    palette.extend(typical_colours(map, PALETTE_SIZE - palette.len()));
    let indices = [nearest_colours(map, &palette), of_band].concat();
    (palette, indices)
}

/// All of their colours, if there are no more than `most`.
fn typical_colours(pixels: &[[u8; 3]], most: usize) -> Vec<[u8; 3]> {
    let mut distinct = BTreeSet::new();
    if pixels.iter().all(|&pixel| !distinct.insert(pixel) || distinct.len() <= most) {
        return distinct.into_iter().collect();
    }
    let sample = pixels.iter().cycle().step_by(pixels.len().div_ceil(SAMPLES) | 1).take(SAMPLES);
    let rgba: Vec<_> = sample.flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
    NeuQuant::new(1, most, &rgba).color_map_rgb().as_chunks().0.to_vec()
}

fn nearest_colours(pixels: &[[u8; 3]], palette: &[[u8; 3]]) -> Vec<u8> {
    let key = |colour: &[u8; 3]| {
        colour.iter().fold(0, |key, &level| key << BITS | usize::from(level >> (8 - BITS)))
    };
    let mut known = vec![None; 1 << (3 * BITS)];
    // The palette's first colours come last, and so win.
    for (nth, colour) in palette.iter().enumerate().rev() {
        known[key(colour)] = Some(nth as u8);
    }
    let nearest = |pixel: &[u8; 3]| {
        let distance = |&nth: &usize| -> u32 {
            palette[nth].iter().zip(pixel).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
        };
        let search = || (0..palette.len()).min_by_key(distance).unwrap_or(0) as u8;
        *known[key(pixel)].get_or_insert_with(search)
    };
    pixels.iter().map(nearest).collect()
}

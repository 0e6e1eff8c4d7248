//! Arrays of words that commands carry, compressed in memory as they are in files.
//!
//! Each word is replaced by its difference from the one before, which is small where a plane is
//! smooth. A chunk holds the first byte of every difference, then the second, and so on, in DEFLATE.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use base64::prelude::*;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Words in a chunk. Chunks are independent, so that all cores work on them.
const CHUNK: usize = 1 << 17;

/// Copies share their bytes, and every chunk is known to be sound.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) struct CompressedWords {
    length: u32,
    /// Every word fits in this many, from 1 to 32.
    bits: u32,
    chunks: Arc<[Vec<u8>]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    length: u32,
    bits: u32,
    /// In Base64.
    chunks: Vec<String>,
}

impl CompressedWords {
    /// `word` gives each of `length` words, none of which is above `most`.
    pub fn from_fn(length: usize, most: u32, word: impl Fn(usize) -> u32 + Sync) -> Self {
        let bits = most.max(1).ilog2() + 1;
        let chunk = |start: usize| compress((start..length.min(start + CHUNK)).map(&word), bits);
        let chunks: Vec<_> = (0..length).into_par_iter().step_by(CHUNK).map(chunk).collect();
        Self { length: length as u32, bits, chunks: chunks.into() }
    }

    pub fn len(&self) -> usize {
        self.length as usize
    }

    /// Its size as it is compressed.
    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(Vec::len).sum()
    }

    /// The words at some of its indices.
    pub fn read(&self, indices: Range<usize>) -> Vec<u32> {
        let chunks = indices.start / CHUNK..indices.end.div_ceil(CHUNK);
        let part = |nth: usize| {
            let mut words = self.chunk(nth).unwrap_or_default();
            words.truncate(indices.end - nth * CHUNK);
            words.drain(..indices.start.saturating_sub(nth * CHUNK));
            words
        };
        chunks.into_par_iter().map(part).collect::<Vec<_>>().concat()
    }

    pub fn to_vec(&self) -> Vec<u32> {
        self.read(0..self.len())
    }

    /// Whether every word passes a test.
    pub fn all(&self, passes: impl Fn(u32) -> bool + Sync) -> bool {
        let all_pass = |words: Vec<u32>| words.into_iter().all(&passes);
        (0..self.chunks.len()).into_par_iter().all(|nth| self.chunk(nth).is_some_and(all_pass))
    }

    fn chunk(&self, nth: usize) -> Option<Vec<u32>> {
        decompress(&self.chunks[nth], CHUNK.min(self.len() - nth * CHUNK), self.bits)
    }
}

fn compress(words: impl Iterator<Item = u32>, bits: u32) -> Vec<u8> {
    let (spare, mut previous) = (u32::BITS - bits, 0);
    // The differences wrap within `bits`, and 0, -1, 1, -2 and so on become 0, 1, 2, 3.
    let difference = |word: u32| {
        let signed = (word.wrapping_sub(std::mem::replace(&mut previous, word)) << spare) as i32;
        ((signed >> spare << 1) ^ (signed >> 31)) as u32
    };
    let differences: Vec<_> = words.map(difference).collect();
    let mut bytes = Vec::new();
    for shift in (0..bits).step_by(8) {
        bytes.extend(differences.iter().map(|word| (word >> shift) as u8));
    }
    compress_to_vec(&bytes, 1)
}

fn decompress(chunk: &[u8], length: usize, bits: u32) -> Option<Vec<u32>> {
    let expected = length * bits.div_ceil(8) as usize;
    let bytes = decompress_to_vec_with_limit(chunk, expected).ok()?;
    let mut words = vec![0; length];
    for (bytes, shift) in bytes.chunks(length).zip([0, 8, 16, 24]) {
        words.iter_mut().zip(bytes).for_each(|(word, &byte)| *word |= u32::from(byte) << shift);
    }
    let (mask, mut previous) = (u32::MAX >> (u32::BITS - bits), 0_u32);
    for word in &mut words {
        previous = previous.wrapping_add((*word >> 1) ^ (*word & 1).wrapping_neg()) & mask;
        *word = previous;
    }
    (bytes.len() == expected).then_some(words)
}

impl From<CompressedWords> for Stored {
    fn from(CompressedWords { length, bits, chunks }: CompressedWords) -> Self {
        let chunks = chunks.iter().map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
        Self { length, bits, chunks }
    }
}

impl TryFrom<Stored> for CompressedWords {
    type Error = &'static str;

    fn try_from(Stored { length, bits, chunks }: Stored) -> Result<Self, Self::Error> {
        let decoded = chunks.iter().map(|text| BASE64_STANDARD.decode(text).ok());
        let is_sound = |words: &Self| {
            (1..=u32::BITS).contains(&bits)
                && chunks.len() == words.len().div_ceil(CHUNK)
                && words.all(|_| true)
        };
        let words = decoded.collect::<Option<_>>().map(|chunks| Self { length, bits, chunks });
        words.filter(is_sound).ok_or("an array is damaged")
    }
}

impl fmt::Debug for CompressedWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} words in {} bytes", self.length, self.bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::rules::random::mix_word;

    #[test]
    fn words_of_any_width_come_back_from_any_range() {
        for (length, bits) in [(0, 1), (99, 1), (99, 9), (99, 31), (99, 32), (CHUNK + 9, 3)] {
            let word = |nth: usize| mix_word(nth as u32) >> (32 - bits);
            let words = CompressedWords::from_fn(length, u32::MAX >> (32 - bits), word);
            let json = serde_json::to_string(&words).unwrap();
            let words: CompressedWords = serde_json::from_str(&json).unwrap();
            for indices in [0..length, length / 3..length / 2, length.saturating_sub(12)..length] {
                assert_eq!(words.read(indices.clone()), indices.map(word).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn stored_words_must_match_their_length_and_width() {
        let json = serde_json::to_string(&CompressedWords::from_fn(10, 255, |_| 7)).unwrap();
        for (old, new) in [(":10", ":9"), (":10", ":11"), (":10", ":0"), (":8", ":9"), (":8", ":0")]
        {
            assert!(serde_json::from_str::<CompressedWords>(&json.replace(old, new)).is_err());
        }
    }
}

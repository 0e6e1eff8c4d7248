//! What both kinds of file share: a signature, two versions, and tagged sections in checksummed
//! blocks of DEFLATE.
//!
//! Blocks are small and independent, so that all cores compress them and no file is held whole.

use std::io::{self, Read, Seek, Write};

use bytemuck::Pod;
use rayon::prelude::*;
use serde::Serialize;

use super::migration;
use crate::common::error::{Error, Result, ensure_valid};
use crate::common::size::Size;
use crate::model::rules::RULES_VERSION;

/// The newest version of both formats.
pub const FORMAT: u32 = 2;
/// The most that a block holds, uncompressed.
pub const BLOCK_BYTES: usize = 2 << 20;
/// How many blocks of records are compressed or decompressed in parallel.
const BLOCKS_AT_ONCE: usize = 8;
pub const BATCH_BYTES: usize = BLOCKS_AT_ONCE * BLOCK_BYTES;
/// The limit on a JSON section. It is large because a scenario may hold images.
const MAX_JSON_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Snapshot,
    Recording,
}

impl Kind {
    /// As in PNG, the first and last bytes reveal a file that was transferred as text.
    const SIGNATURES: [(Self, &[u8; 10], &str); 2] = [
        (Self::Snapshot, b"\x89GPLATE\r\n\x1a", "snapshot"),
        (Self::Recording, b"\x89GPRECO\r\n\x1a", "recording"),
    ];

    pub fn signature(self) -> &'static [u8] {
        Self::SIGNATURES[self as usize].1
    }

    fn preamble(self, format: u32, rules: u32) -> Vec<u8> {
        [self.signature(), &format.to_le_bytes(), &rules.to_le_bytes()].concat()
    }
}

/// A part of a file. Each starts with a block that holds its tag and its length.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Recording,
    State,
    MapBlocks,
    MapPatches,
    Lineage,
    Tree,
    TreeExtensions,
    Species,
    Extensions,
    Origins,
    Planes,
}

/// A tag padded with zeros, and then a count of records or of bytes of JSON.
type Heading = [u64; 3];

impl Section {
    fn tag(self) -> &'static str {
        [
            "recording",
            "state",
            "map blocks",
            "map patches",
            "lineage",
            "tree",
            "tree extensions",
            "species",
            "extensions",
            "origins",
            "planes",
        ][self as usize]
    }

    fn heading(self, count: u64) -> Heading {
        let mut heading = [0, 0, count];
        bytemuck::bytes_of_mut(&mut heading)[..self.tag().len()]
            .copy_from_slice(self.tag().as_bytes());
        heading
    }
}

/// Each checksum continues from the one before, so blocks cannot be swapped or left out.
fn checksum(last: u32, compressed: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(last);
    crc.update(compressed);
    crc.finalize()
}

fn write_error(error: impl ToString) -> Error {
    Error::Write(error.to_string())
}

#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
struct Block(#[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))] Vec<u8>);

/// Compressed blocks, which a [`Writer`] puts in a file.
#[derive(Default)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Blocks(Vec<Block>);

impl Blocks {
    /// Each may have up to [`BLOCK_BYTES`]. Large ones get the fastest level, since a world is too
    /// noisy to gain much from a higher one.
    pub fn of(blocks: impl IndexedParallelIterator<Item = impl AsRef<[u8]>>) -> Self {
        let compress = |block: &[u8]| {
            miniz_oxide::deflate::compress_to_vec(block, if block.len() < 1 << 16 { 6 } else { 1 })
        };
        Self(blocks.map(|block| Block(compress(block.as_ref()))).collect())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::of(bytes.par_chunks(BLOCK_BYTES))
    }

    fn of_heading(section: Section, count: usize) -> Self {
        Self::of_bytes(bytemuck::bytes_of(&section.heading(count as u64)))
    }

    fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Adds a section of fixed-size records, with as many whole ones in each block as fit.
    pub fn records<T: Pod + Sync>(
        &mut self,
        section: Section,
        mut records: impl ExactSizeIterator<Item = T>,
    ) {
        self.append(Self::of_heading(section, records.len()));
        let per_block = BLOCK_BYTES / size_of::<T>();
        while records.len() > 0 {
            let batch: Vec<_> = records.by_ref().take(BLOCKS_AT_ONCE * per_block).collect();
            self.append(Self::of(batch.par_chunks(per_block).map(bytemuck::cast_slice::<T, u8>)));
        }
    }

    pub fn json(&mut self, section: Section, value: &impl Serialize) -> Result<(), String> {
        let text = serde_json::to_vec(value).map_err(|error| error.to_string())?;
        if text.len() > MAX_JSON_BYTES {
            let limit = MAX_JSON_BYTES >> 20;
            return Err(format!("a scenario and its commands may take {limit} MiB"));
        }
        self.append(Self::of_heading(section, text.len()));
        self.append(Self::of_bytes(&text));
        Ok(())
    }
}

/// What a section of JSON holds.
pub trait JsonSection: Sized {
    /// Each type has its own. A generic one would be compiled again in every crate that reads a file,
    /// with all of serde's code for the type.
    fn parse(text: &[u8]) -> serde_json::Result<Self>;
}

pub struct Writer<W> {
    sink: W,
    checksum: u32,
}

impl<W: Write> Writer<W> {
    pub fn start(kind: Kind, sink: W) -> Result<Self> {
        let preamble = kind.preamble(FORMAT, RULES_VERSION);
        let mut writer = Self { sink, checksum: checksum(0, &preamble) };
        writer.write_all(&[&preamble, &writer.checksum.to_le_bytes()])?;
        Ok(writer)
    }

    fn write_all(&mut self, parts: &[&[u8]]) -> Result<()> {
        let written = parts.iter().try_for_each(|part| self.sink.write_all(part));
        written.map_err(write_error)
    }

    fn write_block(&mut self, compressed: &[u8]) -> Result<()> {
        self.checksum = checksum(self.checksum, compressed);
        self.write_all(&[
            &(compressed.len() as u32).to_le_bytes(),
            compressed,
            &self.checksum.to_le_bytes(),
        ])
    }

    pub fn append(&mut self, blocks: Blocks) -> Result<()> {
        blocks.0.iter().try_for_each(|block| self.write_block(&block.0))
    }

    pub fn heading(&mut self, section: Section, count: usize) -> Result<()> {
        self.append(Blocks::of_heading(section, count))
    }

    pub fn json(&mut self, section: Section, value: &impl Serialize) -> Result<()> {
        let mut blocks = Blocks::default();
        blocks.json(section, value).map_err(Error::Write)?;
        self.append(blocks)
    }

    /// An empty block marks the end.
    pub fn finish(mut self) -> Result<()> {
        self.write_block(&[])?;
        self.sink.flush().map_err(write_error)
    }
}

pub struct Reader<R> {
    source: R,
    checksum: u32,
    offset: u64,
    /// How many blocks have yet to be read.
    pub blocks_left: u64,
    pub format: u32,
}

fn read_error(error: io::Error) -> Error {
    Error::input(error.to_string())
}

impl<R: Read + Seek> Reader<R> {
    /// Verifies every checksum, which is far quicker than decompressing it, and seeks back to its
    /// first block.
    pub fn open(kind: Kind, source: R) -> Result<Self> {
        let mut reader = Self { source, checksum: 0, offset: 0, blocks_left: 0, format: FORMAT };
        reader.preamble(kind)?;
        let (checksum, offset) = (reader.checksum, reader.offset);
        let first_block = reader.source.stream_position().map_err(read_error)?;
        while !reader.compressed_block()?.is_empty() {
            reader.blocks_left += 1;
        }
        if reader.source.read(&mut [0]).map_err(read_error)? > 0 {
            return Err(reader.damaged("something follows its end"));
        }
        (reader.checksum, reader.offset) = (checksum, offset);
        reader.source.seek(io::SeekFrom::Start(first_block)).map_err(read_error)?;
        Ok(reader)
    }
}

impl<R: Read> Reader<R> {
    fn damaged(&self, symptom: &str) -> Error {
        Error::input(format!("the file is damaged near byte {}: {symptom}", self.offset))
    }

    /// Reads `count` bytes, or fewer at the end of the file.
    fn read_up_to(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count);
        self.offset +=
            self.source.by_ref().take(count as u64).read_to_end(&mut bytes).map_err(read_error)?
                as u64;
        Ok(bytes)
    }

    fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let bytes = self.read_up_to(count)?;
        if bytes.len() < count {
            return Err(Error::input(format!("the file is cut short, at byte {}", self.offset)));
        }
        Ok(bytes)
    }

    fn word(&mut self) -> Result<u32> {
        Ok(u32::from_le(bytemuck::pod_read_unaligned(&self.bytes(4)?)))
    }

    fn preamble(&mut self, kind: Kind) -> Result<()> {
        let (_, signature, name) = Kind::SIGNATURES[kind as usize];
        let found = self.read_up_to(signature.len())?;
        if !signature.starts_with(&found) {
            return Err(Error::input(
                match Kind::SIGNATURES.iter().find(|known| known.1[..] == found) {
                    Some((.., other)) => format!("this is a {other}, not a {name}"),
                    None => format!("this is not a Gigaplate {name}"),
                },
            ));
        }
        let (format, rules) = (self.word()?, self.word()?);
        self.verify(&kind.preamble(format, rules))?;
        self.format = format;
        for (what, found, newest) in [("format", format, FORMAT), ("rules", rules, RULES_VERSION)] {
            if !(1..=newest).contains(&found) {
                return Err(Error::input(format!(
                    "this {name} has {what} version {found}, and this Gigaplate reads up to {newest}; a newer one is needed"
                )));
            }
        }
        Ok(())
    }

    fn verify(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum = checksum(self.checksum, bytes);
        if self.word()? != self.checksum {
            return Err(self.damaged("a checksum does not match"));
        }
        Ok(())
    }

    fn compressed_block(&mut self) -> Result<Vec<u8>> {
        let length = self.word()? as usize;
        if length > 2 * BLOCK_BYTES {
            return Err(self.damaged("a block is too long"));
        }
        let compressed = self.bytes(length)?;
        self.verify(&compressed)?;
        Ok(compressed)
    }

    /// Decompresses the blocks that hold `length` bytes. Each but the last holds `per_block`.
    pub fn blocks(&mut self, length: usize, per_block: usize) -> Result<Vec<Vec<u8>>> {
        let count = length.div_ceil(per_block);
        ensure_valid(count as u64 <= self.blocks_left, "its length")?;
        self.blocks_left -= count as u64;
        let compressed = (0..count).map(|_| self.compressed_block()).collect::<Result<Vec<_>>>()?;
        let decompress = |(nth, compressed): (usize, Vec<u8>)| {
            let expected = per_block.min(length - nth * per_block);
            let block = miniz_oxide::inflate::decompress_to_vec_with_limit(&compressed, expected)
                .unwrap_or_default();
            ensure_valid(block.len() == expected, "the length of a block").map(|()| block)
        };
        compressed.into_par_iter().enumerate().map(decompress).collect()
    }

    /// Reads the length of the next section. Format 1 does not store it, and gives `implied`.
    pub fn heading(&mut self, section: Section, implied: usize) -> Result<usize> {
        if !migration::has_headings(self.format) {
            return Ok(implied);
        }
        let found @ [.., count] = self.records::<Heading>(1)?[0];
        let part = format!("the heading of its section \"{}\"", section.tag());
        ensure_valid(
            found == section.heading(count) && count <= Size::MAX_AREA.max(u32::MAX.into()),
            &part,
        )?;
        Ok(count as usize)
    }

    /// Reads the heading of a section whose length must be `count`.
    pub fn expect(&mut self, section: Section, count: usize) -> Result<()> {
        let part = format!("the length of its section \"{}\"", section.tag());
        ensure_valid(self.heading(section, count)? == count, &part)
    }

    /// Reads the records that [`Blocks::records`] wrote. The heading must have been read.
    pub fn each_record<T: Pod>(
        &mut self,
        mut count: usize,
        mut visit: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (size, per_block) = (size_of::<T>(), BLOCK_BYTES / size_of::<T>());
        while count > 0 {
            let batch = count.min(BLOCKS_AT_ONCE * per_block);
            for block in self.blocks(batch * size, per_block * size)? {
                block.chunks(size).map(bytemuck::pod_read_unaligned).try_for_each(&mut visit)?;
            }
            count -= batch;
        }
        Ok(())
    }

    pub fn records<T: Pod>(&mut self, count: usize) -> Result<Vec<T>> {
        let mut records = Vec::new();
        self.each_record(count, |record| {
            records.push(record);
            Ok(())
        })?;
        Ok(records)
    }

    pub fn json<T: JsonSection>(&mut self, section: Section) -> Result<T> {
        let length = match migration::has_headings(self.format) {
            true => self.heading(section, 0)? as u64,
            false => self.records::<u64>(1)?[0],
        };
        ensure_valid(length <= MAX_JSON_BYTES as u64, "the length of its description")?;
        let mut text = Vec::new();
        while text.len() < length as usize {
            text.append(
                &mut self.blocks(BLOCK_BYTES.min(length as usize - text.len()), BLOCK_BYTES)?[0],
            );
        }
        migration::json(self.format, section, text)
            .and_then(|text| T::parse(&text))
            .map_err(|error| Error::input(format!("the file is not valid: {error}")))
    }

    pub fn finish(&self) -> Result<()> {
        ensure_valid(self.blocks_left == 0, "its length")
    }
}

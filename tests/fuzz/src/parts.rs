//! Splits a file into the blocks of `docs/formats.md`, so that a test can alter them and reassemble
//! the file with valid checksums.

use serde_json::Value;

/// Separates the blocks of a file in its [plain form](Parts::to_plain_form).
const SEPARATOR: &[u8] = b"\n~seam~\n";

/// A snapshot or a recording.
#[derive(Clone)]
pub struct Parts {
    /// The signature and the versions.
    pub preamble: Vec<u8>,
    /// Decompressed.
    pub blocks: Vec<Vec<u8>>,
}

fn is_json(block: &[u8]) -> bool {
    block.starts_with(b"{\"")
}

impl Parts {
    /// Corrects the length of each JSON text, which is stored at the end of the block before it.
    fn with_correct_lengths(mut self) -> Self {
        for index in 1..self.blocks.len() {
            let (length, is_text) = (self.blocks[index].len() as u64, is_json(&self.blocks[index]));
            if let Some(stated) = self.blocks[index - 1].last_chunk_mut().filter(|_| is_text) {
                *stated = length.to_le_bytes();
            }
        }
        self
    }

    /// `file` must be valid.
    pub fn parse(file: &[u8]) -> Self {
        let (mut rest, mut blocks) = (&file[22..], Vec::new());
        while rest.len() > 8 {
            let length = u32::from_le_bytes(*rest.first_chunk().unwrap()) as usize;
            blocks.push(miniz_oxide::inflate::decompress_to_vec(&rest[4..][..length]).unwrap());
            rest = &rest[length + 8..];
        }
        Self { preamble: file[..18].to_vec(), blocks }
    }

    /// The file's bytes, with valid checksums.
    pub fn file(&self) -> Vec<u8> {
        let (mut file, mut crc) = (self.preamble.clone(), crc32fast::Hasher::new());
        crc.update(&file);
        file.extend(crc.clone().finalize().to_le_bytes());
        let packed =
            self.blocks.iter().map(|block| miniz_oxide::deflate::compress_to_vec(block, 0));
        for block in packed.chain([Vec::new()]) {
            crc.update(&block);
            let (length, crc) = (block.len() as u32, crc.clone().finalize());
            file.extend([&length.to_le_bytes()[..], &block, &crc.to_le_bytes()].concat());
        }
        file
    }

    /// The file, with one value replaced in the recording's JSON, which starts both kinds of file.
    pub fn with(&self, pointer: &str, value: impl Into<Value>) -> Vec<u8> {
        let (mut forged, mut json) =
            (self.clone(), serde_json::from_slice::<Value>(&self.blocks[1]).unwrap());
        *json.pointer_mut(pointer).unwrap_or_else(|| panic!("no {pointer}")) = value.into();
        forged.blocks[1] = json.to_string().into();
        forged.with_correct_lengths().file()
    }

    /// The file, with one byte of its preamble replaced.
    pub fn with_byte(&self, at: usize, value: u8) -> Vec<u8> {
        let mut forged = self.clone();
        forged.preamble[at] = value;
        forged.file()
    }

    /// The plain form, with no checksums or compression, in which a fuzzer can change anything.
    pub fn to_plain_form(&self) -> Vec<u8> {
        self.blocks
            .iter()
            .fold(self.preamble.clone(), |form, block| [&form, SEPARATOR, block].concat())
    }

    /// Turns a plain form back into a file. Any other input is returned unchanged.
    pub fn from_plain_form(form: &[u8]) -> Vec<u8> {
        let (mut parts, mut rest) = (Vec::new(), form);
        while let Some(end) = rest.windows(SEPARATOR.len()).position(|bytes| bytes == SEPARATOR) {
            parts.push(&rest[..end]);
            rest = &rest[end + SEPARATOR.len()..];
        }
        let Some((preamble, blocks)) = parts.split_first() else { return form.to_vec() };
        let blocks = blocks.iter().chain([&rest]).map(|block| block.to_vec()).collect();
        Self { preamble: preamble.to_vec(), blocks }.with_correct_lengths().file()
    }
}

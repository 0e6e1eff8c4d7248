//! A file taken apart as `docs/formats.md` says, to be put together again with good checksums.

use serde_json::Value;

/// Between the parts of an [opened](Parts::opened) file.
const SEAM: &[u8] = b"\n~seam~\n";

/// A snapshot or a recording.
#[derive(Clone)]
pub struct Parts {
    /// The signature and the versions.
    pub preamble: Vec<u8>,
    /// Unpacked.
    pub blocks: Vec<Vec<u8>>,
}

fn is_json(block: &[u8]) -> bool {
    block.starts_with(b"{\"")
}

impl Parts {
    /// Makes the block before each text, which ends with the text's length, tell the truth.
    fn with_true_lengths(mut self) -> Self {
        for nth in 1..self.blocks.len() {
            let (length, is_text) = (self.blocks[nth].len() as u64, is_json(&self.blocks[nth]));
            if let Some(stated) = self.blocks[nth - 1].last_chunk_mut().filter(|_| is_text) {
                *stated = length.to_le_bytes();
            }
        }
        self
    }

    /// `file` must be sound.
    pub fn of(file: &[u8]) -> Self {
        let (mut rest, mut blocks) = (&file[22..], Vec::new());
        while rest.len() > 8 {
            let length = u32::from_le_bytes(*rest.first_chunk().unwrap()) as usize;
            blocks.push(miniz_oxide::inflate::decompress_to_vec(&rest[4..][..length]).unwrap());
            rest = &rest[length + 8..];
        }
        Self { preamble: file[..18].to_vec(), blocks }
    }

    /// Packed, and with its checksums.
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

    /// The file, with another value in the recording that both kinds start with.
    pub fn with(&self, pointer: &str, value: impl Into<Value>) -> Vec<u8> {
        let (mut forged, mut json) =
            (self.clone(), serde_json::from_slice::<Value>(&self.blocks[1]).unwrap());
        *json.pointer_mut(pointer).unwrap_or_else(|| panic!("no {pointer}")) = value.into();
        forged.blocks[1] = json.to_string().into();
        forged.with_true_lengths().file()
    }

    /// The file, with another byte in its preamble.
    pub fn with_byte(&self, at: usize, value: u8) -> Vec<u8> {
        let mut forged = self.clone();
        forged.preamble[at] = value;
        forged.file()
    }

    /// A form with no checksums or compression, in which a fuzzer can change anything.
    pub fn opened(&self) -> Vec<u8> {
        self.blocks.iter().fold(self.preamble.clone(), |form, block| [&form, SEAM, block].concat())
    }

    /// The file that an opened form stands for. Anything else stands for itself.
    pub fn closed(form: &[u8]) -> Vec<u8> {
        let (mut parts, mut rest) = (Vec::new(), form);
        while let Some(end) = rest.windows(SEAM.len()).position(|bytes| bytes == SEAM) {
            parts.push(&rest[..end]);
            rest = &rest[end + SEAM.len()..];
        }
        let Some((preamble, blocks)) = parts.split_first() else { return form.to_vec() };
        let blocks = blocks.iter().chain([&rest]).map(|block| block.to_vec()).collect();
        Self { preamble: preamble.to_vec(), blocks }.with_true_lengths().file()
    }
}

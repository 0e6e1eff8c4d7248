//! The members' uniforms and textures. Each member sets its own on the host, and a round sends them
//! all at once: a slot or a row of each member in turn, and then the next of each.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use gigaplate_runtime::{Buffer, Gpu, Resource, Result, Texture, Usage};

use super::{ALIGNMENT, Shared, lock};

/// The largest uniform that every device allows. Larger ones go in storage buffers, which are slower.
pub const UNIFORM_BYTES: usize = 1 << 16;

#[derive(Clone, PartialEq, Eq)]
pub enum Shape {
    /// The words of a value, and its slots.
    Uniforms([usize; 2]),
    /// One value for all members.
    Constant(Vec<u32>),
    /// One member's width and height.
    Texture([u32; 2]),
}

enum Target {
    /// All slots, and a view of the first.
    Buffer([Buffer<u32>; 2]),
    Texture(Texture),
}

pub struct Values {
    label: &'static str,
    pub shape: Shape,
    target: Target,
    /// The words of one member's slot or row.
    row: usize,
    /// The words from one slot or row of all members to the next.
    pub stride: usize,
    members: Vec<Mutex<Rows>>,
    /// Whether each member has changed its rows since they were sent.
    is_unsent: Vec<AtomicBool>,
}

/// Writes the nth row.
type WriteRow = Box<dyn Fn(usize, &mut [u32]) + Send + Sync>;

/// One member's slots or rows.
enum Rows {
    Stored(Vec<u32>),
    /// With their number. The ticks of thousands of members would not stay in the cache if stored.
    Computed(usize, WriteRow),
}

/// One member's part of some [`Values`].
pub struct MemberValues {
    pub all: Arc<Values>,
    pub nth: usize,
}

impl MemberValues {
    pub fn set(&self, words: &[u32]) {
        let is_same =
            matches!(&*lock(&self.all.members[self.nth]), Rows::Stored(own) if own == words);
        if !is_same {
            self.replace(Rows::Stored(words.to_vec()));
        }
    }

    pub fn compute(&self, count: usize, write: impl Fn(usize, &mut [u32]) + Send + Sync + 'static) {
        self.replace(Rows::Computed(count, Box::new(write)));
    }

    fn replace(&self, rows: Rows) {
        *lock(&self.all.members[self.nth]) = rows;
        self.all.is_unsent[self.nth].store(true, Relaxed);
    }
}

impl Rows {
    fn count(&self, width: usize) -> usize {
        match self {
            Self::Stored(words) => words.len() / width,
            Self::Computed(count, _) => *count,
        }
    }

    /// Writes the nth row, if there is one.
    fn write(&self, nth: usize, row: &mut [u32]) {
        match self {
            Self::Stored(words) => {
                let own = words.get(nth * row.len()..(nth + 1) * row.len());
                own.inspect(|own| row.copy_from_slice(own));
            }
            Self::Computed(count, write) if nth < *count => write(nth, row),
            Self::Computed(..) => {}
        }
    }
}

impl Values {
    async fn new(gpu: &Gpu, label: &'static str, shape: Shape, members: usize) -> Result<Self> {
        let (row, rows, members) = match &shape {
            &Shape::Uniforms([words, slots]) => (words, slots, vec![Vec::new(); members]),
            Shape::Constant(words) => (words.len(), 1, vec![words.clone()]),
            &Shape::Texture([width, height]) => {
                (2 * width as usize, height as usize, vec![Vec::new(); members])
            }
        };
        let mut stride = row * members.len();
        let target = if let Shape::Texture([width, _]) = shape {
            Target::Texture(gpu.texture(label, width, (rows * members.len()) as u32).await?)
        } else {
            stride = stride.next_multiple_of(ALIGNMENT);
            let usage = Usage::UNIFORM | Usage::STORAGE | Usage::COPY_DST;
            let buffer = gpu.buffer_for(label, rows * stride, usage).await?;
            Target::Buffer([buffer.clone(), buffer.slice(0..row * members.len())?])
        };
        let is_unsent = members.iter().map(|words| (!words.is_empty()).into()).collect();
        let members = members.into_iter().map(Rows::Stored).map(Mutex::new).collect();
        Ok(Self { label, shape, target, row, stride, members, is_unsent })
    }

    pub fn fits_a_uniform(&self) -> bool {
        4 * self.stride <= UNIFORM_BYTES
    }

    pub fn resource(&self) -> Resource<'_> {
        match &self.target {
            Target::Buffer([_, first]) => first.resource(),
            Target::Texture(texture) => texture.resource(),
        }
    }

    /// Sends what these members have changed, and with it the same rows of all others.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn send_changes(&self, gpu: &Gpu, members: &[usize]) -> Result<()> {
        use rayon::prelude::*;

        // A constant has one member, which stands for all.
        let members = if let Shape::Constant(_) = self.shape { &[0] } else { members };
        let unsent = members.iter().filter(|&&nth| self.is_unsent[nth].load(Relaxed));
        let Some(count) = unsent.map(|&nth| lock(&self.members[nth]).count(self.row)).max() else {
            return Ok(());
        };
        let locked: Vec<_> = self.members.iter().map(lock).collect();
        let all: Vec<&Rows> = locked.iter().map(|rows| &**rows).collect();
        for (rows, is_unsent) in all.iter().zip(&self.is_unsent) {
            is_unsent.fetch_and(rows.count(self.row) > count, Relaxed);
        }
        let fill = |first, words: &mut [u32]| self.interleave(&all, first, words);
        match &self.target {
            Target::Buffer([slots, _]) => {
                gpu.upload_with(&slots.slice(0..count * self.stride)?, fill).await
            }
            Target::Texture(texture) => {
                let mut words = vec![0; count * self.stride];
                let rows = words.par_chunks_mut(self.stride).enumerate();
                rows.for_each(|(nth, row)| fill(nth * self.stride, row));
                gpu.set_texture(texture, words.as_chunks().0).await
            }
        }
    }

    /// Writes the words from `first` on. Those that no member has set may be anything.
    fn interleave(&self, members: &[&Rows], first: usize, words: &mut [u32]) {
        let (mut cut_row, mut done) = (vec![0; self.row], 0);
        while done < words.len() {
            let (nth, within) = ((first + done) / self.stride, (first + done) % self.stride);
            let (member, skipped) = (within / self.row, within % self.row);
            let length = (self.row - skipped).min(self.stride - within).min(words.len() - done);
            let target = &mut words[done..done + length];
            match members.get(member) {
                Some(rows) if length == self.row => rows.write(nth, target),
                Some(rows) => {
                    rows.write(nth, &mut cut_row);
                    target.copy_from_slice(&cut_row[skipped..skipped + length]);
                }
                None => {}
            }
            done += length;
        }
    }
}

impl Shared {
    pub(super) fn values(&self, label: &'static str, shape: Shape) -> Result<Arc<Values>> {
        let mut all = lock(&self.values);
        if let Some(known) = all.iter().find(|known| known.label == label && known.shape == shape) {
            return Ok(known.clone());
        }
        all.retain(|values| Arc::strong_count(values) > 1);
        let values = Values::new(&self.gpu, label, shape, self.mailboxes.len());
        all.push(Arc::new(pollster::block_on(values)?));
        Ok(all[all.len() - 1].clone())
    }
}

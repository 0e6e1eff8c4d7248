//! The members' uniforms and textures. Each member sets its own on the host, and a round sends them
//! all at once: a slot or a row of each member in turn, and then the next of each.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use gigaplate_runtime::{Buffer, Gpu, Resource, Result, Texture, Usage};
use rayon::prelude::*;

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
    members: Vec<Mutex<Vec<u32>>>,
    has_changed: AtomicBool,
}

/// One member's part of some [`Values`].
pub struct MemberValues {
    pub all: Arc<Values>,
    pub nth: usize,
}

impl MemberValues {
    pub fn set(&self, words: &[u32]) {
        let mut own = lock(&self.all.members[self.nth]);
        if *own != words {
            words.clone_into(&mut own);
            self.all.has_changed.store(true, Relaxed);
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
        let members = members.into_iter().map(Mutex::new).collect();
        Ok(Self { label, shape, target, row, stride, members, has_changed: true.into() })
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

    pub async fn send_changes(&self, gpu: &Gpu, words: &mut Vec<u32>) -> Result<()> {
        if !self.has_changed.swap(false, Relaxed) {
            return Ok(());
        }
        let length = self.interleave(words);
        match &self.target {
            Target::Buffer([all, _]) => gpu.upload(all, 0, &words[..length]).await,
            Target::Texture(texture) => {
                let words = std::mem::take(words);
                gpu.set_texture(texture, words[..length].as_chunks().0).await
            }
        }
    }

    /// Returns how many of the words it has used. What no member has set is left as it was.
    fn interleave(&self, words: &mut Vec<u32>) -> usize {
        let locked: Vec<_> = self.members.iter().map(lock).collect();
        let members: Vec<_> = locked.iter().map(|own| &own[..]).collect();
        let rows = match self.shape {
            Shape::Texture([_, height]) => height as usize,
            _ => members.iter().map(|own| own.len() / self.row).max().unwrap_or(0),
        };
        let length = rows * self.stride;
        if words.len() < length {
            *words = vec![0; length];
        }
        let slots = words[..length].par_chunks_mut(self.stride).enumerate();
        let width = self.row;
        slots.with_min_len(1 + (1 << 16) / self.stride).for_each(|(nth, slot)| {
            for (row, own) in slot.chunks_exact_mut(width).zip(&members) {
                if let Some(own) = own.get(nth * width..(nth + 1) * width) {
                    row.copy_from_slice(own);
                }
            }
        });
        length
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

//! Typed buffers, and uploads into them.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use crate::binding::{Resource, ResourceKind};
use crate::memory::Charge;
use crate::{Error, Gpu, Result, Usage};

/// An upload stages this much at a time, so the host never holds a second copy of a large one.
const UPLOAD_CHUNK_BYTES: usize = 16 << 20;

/// An array of `T` on the device, zeroed when made. `T` is a whole number of 32-bit words.
///
/// Clones, slices and casts are views of the same memory.
#[derive(Clone)]
pub struct Buffer<T> {
    pub(crate) raw: wgpu::Buffer,
    /// In bytes, from the start of `raw`.
    pub(crate) offset: u64,
    pub(crate) charge: Arc<Charge>,
    pub(crate) label: &'static str,
    pub(crate) len: usize,
    pub(crate) element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A view of some of the elements. To be bound, it must start at a multiple of the device's
    /// offset alignment, which 256 bytes always is.
    pub fn slice(&self, range: Range<usize>) -> Result<Self> {
        if range.start > range.end || range.end > self.len {
            let message = format!("elements {range:?} are not among its {}", self.len);
            return Err(Error::Invalid { label: self.label, message });
        }
        let offset = self.offset + bytes_of::<T>(range.start);
        Ok(Self { offset, len: range.len(), ..self.clone() })
    }

    /// The same bytes as elements of `U`, as many as fit whole.
    pub fn cast<U: Pod>(&self) -> Buffer<U> {
        let Self { raw, offset, charge, label, len, .. } = self.clone();
        let len = (bytes_of::<T>(len) / bytes_of::<U>(1)) as usize;
        Buffer { raw, offset, charge, label, len, element: PhantomData }
    }

    /// Whether both are views of one buffer. WebGPU will not bind one of them as read-only beside
    /// the other as writable, even if they do not overlap.
    pub fn shares_buffer<U>(&self, other: &Buffer<U>) -> bool {
        self.raw == other.raw
    }

    /// Whether any byte belongs to both.
    pub fn overlaps<U: Pod>(&self, other: &Buffer<U>) -> bool {
        let ends = [self.offset + bytes_of::<T>(self.len), other.offset + bytes_of::<U>(other.len)];
        self.shares_buffer(other) && self.offset.max(other.offset) < ends[0].min(ends[1])
    }

    /// The buffer as a kernel's binding. An empty one is bound as one element.
    pub fn resource(&self) -> Resource<'_> {
        let (offset, size) = (self.offset, bytes_of::<T>(self.len.max(1)));
        let kind = ResourceKind::Buffer { buffer: &self.raw, offset, size, slot_stride: 0 };
        Resource { kind, charge: &self.charge }
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer({:?}, {} elements)", self.label, self.len)
    }
}

/// Values of a uniform `T`, one to a slot.
///
/// Writes land before a whole submission, so dispatches in one batch that need different values
/// each take a slot, through [`Batch::dispatch_slot`](crate::Batch::dispatch_slot).
pub struct Uniforms<T> {
    words: Buffer<u32>,
    stride: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Uniforms<T> {
    /// The slots as a kernel's [`UNIFORM`](crate::Binding::UNIFORM) binding. Without a dynamic
    /// offset it sees the first.
    pub fn resource(&self) -> Resource<'_> {
        let kind = ResourceKind::Buffer {
            buffer: &self.words.raw,
            offset: 0,
            size: size_of::<T>() as u64,
            slot_stride: self.stride as u32,
        };
        Resource { kind, charge: &self.words.charge }
    }
}

pub(crate) fn bytes_of<T>(elements: usize) -> u64 {
    const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4)) };
    (elements as u64).saturating_mul(size_of::<T>() as u64)
}

impl Gpu {
    /// Allocates `len` zeroed elements, for storage, uploads and reads.
    pub async fn buffer<T: Pod>(&self, label: &'static str, len: usize) -> Result<Buffer<T>> {
        self.buffer_for(label, len, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST).await
    }

    /// Allocates a copy of `data`.
    pub async fn buffer_from<T: Pod>(&self, label: &'static str, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.buffer(label, data.len()).await?;
        self.upload(&buffer, 0, data).await?;
        Ok(buffer)
    }

    /// Allocates `slots` zeroed uniform values.
    pub async fn uniforms<T: Pod>(&self, label: &'static str, slots: usize) -> Result<Uniforms<T>> {
        let alignment = self.0.device.limits().min_uniform_buffer_offset_alignment;
        let stride = (bytes_of::<T>(1) as usize).next_multiple_of(alignment as usize);
        let words = slots.saturating_mul(stride / 4);
        let words = self.buffer_for(label, words, Usage::UNIFORM | Usage::COPY_DST).await?;
        Ok(Uniforms { words, stride, element: PhantomData })
    }

    /// Allocates `len` zeroed elements for the given uses alone.
    pub async fn buffer_for<T: Pod>(
        &self,
        label: &'static str,
        len: usize,
        Usage(usage): Usage,
    ) -> Result<Buffer<T>> {
        // WebGPU cannot bind an empty buffer.
        let size = bytes_of::<T>(len.max(1));
        let limit = self.report().limits.buffer_bytes;
        if size > limit {
            return Err(Error::TooLarge { label, needed: size, limit, unit: "bytes" });
        }
        self.0.memory.check_room(label, size)?;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let raw = self.guarded(label, |device| device.create_buffer(&descriptor)).await?;
        let charge = Arc::new(self.0.memory.charge(size));
        Ok(Buffer { raw, offset: 0, charge, label, len, element: PhantomData })
    }

    /// Writes `data` from element `start` on. It lands after every batch submitted so far, and
    /// before the next.
    pub async fn upload<T: Pod>(&self, buffer: &Buffer<T>, start: usize, data: &[T]) -> Result<()> {
        if start.saturating_add(data.len()) > buffer.len {
            let message = format!("{} elements at {start} overrun its {}", data.len(), buffer.len);
            return Err(Error::Invalid { label: buffer.label, message });
        }
        let mut offset = buffer.offset + bytes_of::<T>(start);
        for chunk in bytemuck::cast_slice::<T, u8>(data).chunks(UPLOAD_CHUNK_BYTES) {
            let write = |_: &_| self.0.queue.write_buffer(&buffer.raw, offset, chunk);
            self.guarded(buffer.label, write).await?;
            offset += chunk.len() as u64;
            if chunk.len() == UPLOAD_CHUNK_BYTES {
                self.batch().submit().await?;
            }
        }
        Ok(())
    }

    /// Writes `values` into the first slots of `uniforms`, in the same order as [`Gpu::upload`].
    pub async fn set_uniforms<T: Pod>(&self, uniforms: &Uniforms<T>, values: &[T]) -> Result<()> {
        let mut words = vec![0_u32; values.len() * uniforms.stride / 4];
        let slots = bytemuck::cast_slice_mut::<u32, u8>(&mut words).chunks_mut(uniforms.stride);
        for (slot, value) in slots.zip(values) {
            slot[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
        }
        self.upload(&uniforms.words, 0, &words).await
    }
}

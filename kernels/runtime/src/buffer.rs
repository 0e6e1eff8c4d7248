//! Typed buffers, and their allocation.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use crate::binding::{Resource, ResourceKind};
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::memory::Allocation;
use crate::usage::Usage;

/// An array of `T` on the device, zeroed when made. `T` is a whole number of 32-bit words.
///
/// Clones, slices and casts are views of the same memory.
#[derive(Clone)]
pub struct Buffer<T> {
    pub(crate) raw: wgpu::Buffer,
    /// In bytes, from the start of `raw`.
    pub(crate) offset: u64,
    pub(crate) allocation: Arc<Allocation>,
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
        let Self { raw, offset, allocation, label, len, .. } = self.clone();
        let len = (bytes_of::<T>(len) / bytes_of::<U>(1)) as usize;
        Buffer { raw, offset, allocation, label, len, element: PhantomData }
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
        Resource { kind, allocation: &self.allocation }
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
    pub(crate) words: Buffer<u32>,
    /// Bytes from one slot to the next.
    pub(crate) stride: usize,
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
        Resource { kind, allocation: &self.words.allocation }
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

    /// Allocates `slots` zeroed uniform values.
    pub async fn uniforms<T: Pod>(&self, label: &'static str, slots: usize) -> Result<Uniforms<T>> {
        let alignment = self.0.device.limits().min_uniform_buffer_offset_alignment;
        let stride = (bytes_of::<T>(1) as usize).next_multiple_of(alignment as usize);
        let words = slots.saturating_mul(stride / 4);
        let words = self.buffer_for(label, words, Usage::UNIFORM | Usage::COPY_DST).await?;
        Ok(Uniforms { words, stride, element: PhantomData })
    }

    /// Allocates `len` zeroed elements that allow only the given usage.
    pub async fn buffer_for<T: Pod>(
        &self,
        label: &'static str,
        len: usize,
        usage: Usage,
    ) -> Result<Buffer<T>> {
        // WebGPU cannot bind an empty buffer.
        let (raw, allocation) = self.allocate(label, bytes_of::<T>(len.max(1)), usage).await?;
        Ok(Buffer { raw, offset: 0, allocation, label, len, element: PhantomData })
    }

    async fn allocate(
        &self,
        label: &'static str,
        size: u64,
        Usage(usage): Usage,
    ) -> Result<(wgpu::Buffer, Arc<Allocation>)> {
        let limit = self.report().limits.buffer_bytes;
        if size > limit {
            return Err(Error::TooLarge { label, needed: size, limit, unit: "bytes" });
        }
        self.0.memory.check_budget(label, size)?;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let raw = self.catch_errors(label, |device| device.create_buffer(&descriptor)).await?;
        Ok((raw, Arc::new(self.0.memory.track(size))))
    }
}

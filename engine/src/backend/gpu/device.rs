//! The device as one world uses it: alone, or as a member of an [ensemble](super::ensemble).
//!
//! These types have the methods of the runtime's own. A member's buffers are real ones, so the runtime
//! may also be used on them directly, at the price of a submission that no other world shares.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice};
use gigaplate_runtime::{self as runtime, Buffer, Gpu, Result};

use super::ensemble::kernel::{SharedKernel, SharedResource};
use super::ensemble::member::{Dispatch, Member, MemberRead, Operation, Source, Target, Turn};
use super::ensemble::values::{MemberValues, Shape};
use super::shaders::{Shader, Specialisation, compile};

#[derive(Clone)]
pub enum Device {
    Whole(Gpu),
    Shared(Member),
}

pub enum Uniforms<T> {
    Own(runtime::Uniforms<T>),
    Shared(MemberValues),
}

pub enum Texture {
    Own(runtime::Texture),
    Shared(MemberValues),
}

pub enum Resource<'a> {
    Own(runtime::Resource<'a>),
    Shared(SharedResource),
}

pub enum BoundKernel {
    Own(runtime::BoundKernel),
    Shared(Arc<SharedKernel>),
}

#[must_use = "a batch does nothing until it is submitted"]
pub enum Batch<'a> {
    Own(runtime::Batch<'a>),
    Shared(&'a Member, Vec<Operation>),
}

pub enum Readback<T> {
    Own(runtime::Readback<T>),
    Shared(MemberRead, PhantomData<T>),
}

impl Device {
    pub fn gpu(&self) -> &Gpu {
        match self {
            Self::Whole(gpu) => gpu,
            Self::Shared(member) => member.gpu(),
        }
    }

    pub fn member(&self) -> Option<&Member> {
        if let Self::Shared(member) = self { Some(member) } else { None }
    }

    pub async fn buffer<T: Pod>(&self, label: &'static str, len: usize) -> Result<Buffer<T>> {
        match self {
            Self::Whole(gpu) => gpu.buffer(label, len).await,
            Self::Shared(member) => {
                Ok(member.buffer(label, len * size_of::<T>() / 4).await?.cast())
            }
        }
    }

    pub async fn upload<T: Pod>(&self, buffer: &Buffer<T>, start: usize, data: &[T]) -> Result<()> {
        match self {
            Self::Whole(gpu) => gpu.upload(buffer, start, data).await,
            Self::Shared(_) if data.is_empty() => Ok(()),
            Self::Shared(member) => {
                let target = Target::Device(member.span(buffer, start..start + data.len()));
                let write = Operation::copy(Source::Host(cast_slice(data).to_vec()), target);
                member.submit(vec![write], Turn::Now).await
            }
        }
    }

    pub async fn uniforms<T: Pod>(&self, label: &'static str, slots: usize) -> Result<Uniforms<T>> {
        Ok(match self {
            Self::Whole(gpu) => Uniforms::Own(gpu.uniforms(label, slots).await?),
            Self::Shared(member) => Uniforms::Shared(
                member.values(label, Shape::Uniforms([size_of::<T>() / 4, slots]))?,
            ),
        })
    }

    /// A uniform that a member never changes. Only members with the same value share a dispatch.
    pub async fn constant<T: Pod>(&self, label: &'static str, value: T) -> Result<Uniforms<T>> {
        if let Self::Shared(member) = self {
            return Ok(Uniforms::Shared(
                member.values(label, Shape::Constant(cast_slice(&[value]).to_vec()))?,
            ));
        }
        let uniforms = self.uniforms(label, 1).await?;
        self.set_uniforms(&uniforms, &[value]).await.map(|()| uniforms)
    }

    pub async fn set_uniforms<T: Pod>(&self, uniforms: &Uniforms<T>, values: &[T]) -> Result<()> {
        match uniforms {
            Uniforms::Own(own) => self.gpu().set_uniforms(own, values).await?,
            Uniforms::Shared(shared) => shared.set(cast_slice(values)),
        }
        Ok(())
    }

    /// Sets the first `count` slots. For a member, `value` is called later, when a round sends them.
    pub async fn compute_uniforms<T: Pod>(
        &self,
        uniforms: &Uniforms<T>,
        count: usize,
        value: impl Fn(usize) -> T + Send + Sync + 'static,
    ) -> Result<()> {
        let Uniforms::Shared(shared) = uniforms else {
            return self.set_uniforms(uniforms, &(0..count).map(value).collect::<Vec<_>>()).await;
        };
        shared.compute(count, move |nth, words| words.copy_from_slice(cast_slice(&[value(nth)])));
        Ok(())
    }

    pub async fn texture(&self, label: &'static str, [width, height]: [u32; 2]) -> Result<Texture> {
        Ok(match self {
            Self::Whole(gpu) => Texture::Own(gpu.texture(label, width, height).await?),
            Self::Shared(member) => {
                Texture::Shared(member.values(label, Shape::Texture([width, height]))?)
            }
        })
    }

    pub async fn set_texture(&self, texture: &Texture, texels: &[[u32; 2]]) -> Result<()> {
        match texture {
            Texture::Own(own) => self.gpu().set_texture(own, texels).await?,
            Texture::Shared(shared) => shared.set(texels.as_flattened()),
        }
        Ok(())
    }

    pub fn resource<'a, T: Pod>(&self, buffer: &'a Buffer<T>) -> Resource<'a> {
        match self {
            Self::Whole(_) => Resource::Own(buffer.resource()),
            Self::Shared(member) => Resource::Shared(SharedResource::Pool(member.pool_of(buffer))),
        }
    }

    /// The resources are in the order of [`Shader::resources`].
    pub async fn bind(
        &self,
        shader: &Shader<'_>,
        specialisation: Specialisation,
        resources: Vec<Resource<'_>>,
    ) -> Result<BoundKernel> {
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        for resource in resources {
            match resource {
                Resource::Own(resource) => own.push(resource),
                Resource::Shared(resource) => shared.push(resource),
            }
        }
        if let Self::Shared(member) = self {
            return Ok(BoundKernel::Shared(member.kernel(shader, specialisation, shared)));
        }
        let bindings: Vec<_> = shader.resources().map(|(_, binding)| binding).collect();
        let source = shader.assemble(specialisation);
        let kernel = compile(self.gpu(), [shader.label, shader.entry_point], &source, &bindings);
        Ok(BoundKernel::Own(self.gpu().bind(&kernel.await?, &own).await?))
    }

    pub fn batch(&self) -> Batch<'_> {
        match self {
            Self::Whole(gpu) => Batch::Own(gpu.batch()),
            Self::Shared(member) => Batch::Shared(member, Vec::new()),
        }
    }

    pub async fn finished(&self) -> Result<()> {
        match self {
            Self::Whole(gpu) => gpu.finished().await,
            Self::Shared(member) => member.finished().await,
        }
    }
}

impl<T: Pod> Uniforms<T> {
    pub fn resource(&self) -> Resource<'_> {
        match self {
            Self::Own(own) => Resource::Own(own.resource()),
            Self::Shared(shared) => Resource::Shared(SharedResource::Values(shared.all.clone())),
        }
    }
}

impl Texture {
    pub fn resource(&self) -> Resource<'_> {
        match self {
            Self::Own(own) => Resource::Own(own.resource()),
            Self::Shared(shared) => Resource::Shared(SharedResource::Values(shared.all.clone())),
        }
    }
}

impl<'a> Batch<'a> {
    pub fn dispatch(&mut self, kernel: &'a BoundKernel, groups: [u32; 3]) {
        self.dispatch_slot(kernel, 0, groups);
    }

    /// An ensemble takes the third axis for its members, so that must be one workgroup long.
    pub fn dispatch_slot(&mut self, kernel: &'a BoundKernel, slot: u32, groups: [u32; 3]) {
        match (self, kernel) {
            _ if groups.contains(&0) => {}
            (Self::Own(batch), BoundKernel::Own(kernel)) => {
                batch.dispatch_slot(kernel, slot, groups)
            }
            (Self::Shared(_, operations), BoundKernel::Shared(kernel)) => {
                let (kernel, groups) = (kernel.id, [groups[0], groups[1]]);
                operations.push(Operation::Dispatch(Dispatch { kernel, slot, groups }));
            }
            _ => unreachable!("a world has all of its resources from one device"),
        }
    }

    pub fn read<T: Pod>(&mut self, buffer: &'a Buffer<T>, range: Range<usize>) -> Readback<T> {
        match self {
            Self::Own(batch) => Readback::Own(batch.read(buffer, range)),
            Self::Shared(member, operations) => {
                let read = MemberRead::new(member);
                let source = Source::Device(member.span(buffer, range));
                operations.push(Operation::copy(source, Target::Host(read.1.clone())));
                Readback::Shared(read, PhantomData)
            }
        }
    }

    pub fn copy<T: Pod>(&mut self, source: &'a Buffer<T>, target: &'a Buffer<T>) {
        match self {
            Self::Own(batch) => batch.copy(source, target),
            Self::Shared(member, operations) => {
                let [from, to] =
                    [source, target].map(|buffer| member.span(buffer, 0..source.len()));
                operations.push(Operation::copy(Source::Device(from), Target::Device(to)));
            }
        }
    }

    pub async fn submit(self) -> Result<()> {
        self.submit_in(Turn::Now).await
    }

    /// A member waits for its turn.
    pub async fn submit_in(self, turn: Turn) -> Result<()> {
        match self {
            Self::Own(batch) => batch.submit().await,
            Self::Shared(member, operations) => member.submit(operations, turn).await,
        }
    }
}

impl<T: Pod> Readback<T> {
    pub async fn collect(self) -> Result<Vec<T>> {
        match self {
            Self::Own(own) => own.collect().await,
            Self::Shared(read, _) => read.collect().await,
        }
    }
}

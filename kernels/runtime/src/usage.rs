//! What a buffer may be used for.

use wgpu::BufferUsages as Raw;

/// The uses of a buffer, joined with `|`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Usage(pub(crate) Raw);

impl Usage {
    /// Bound as `var<storage>`.
    pub const STORAGE: Self = Self(Raw::STORAGE);
    /// Bound as `var<uniform>`.
    pub const UNIFORM: Self = Self(Raw::UNIFORM);
    /// Read back, or copied from.
    pub const COPY_SRC: Self = Self(Raw::COPY_SRC);
    /// Uploaded to, or copied to.
    pub const COPY_DST: Self = Self(Raw::COPY_DST);
    /// Drawn as vertices.
    pub const VERTEX: Self = Self(Raw::VERTEX);
    /// Drawn as indices.
    pub const INDEX: Self = Self(Raw::INDEX);
    /// The arguments of an indirect draw or dispatch.
    pub const INDIRECT: Self = Self(Raw::INDIRECT);
}

impl std::ops::BitOr for Usage {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

//! A compute shader: its description, and its compiled pipeline.

use std::sync::Arc;

use crate::binding::Binding;
use crate::diagnostic::Diagnostic;

/// The source, bindings and options from which a [`Kernel`] is compiled.
#[derive(Debug, Clone, Copy)]
pub struct KernelDescriptor<'a> {
    pub(crate) label: &'static str,
    pub(crate) wgsl: &'a str,
    pub(crate) entry_point: Option<&'a str>,
    pub(crate) bindings: &'a [Binding],
    pub(crate) checked: bool,
}

impl<'a> KernelDescriptor<'a> {
    /// Describes a shader with one compute entry point.
    pub fn new(label: &'static str, wgsl: &'a str, bindings: &'a [Binding]) -> Self {
        Self { label, wgsl, entry_point: None, bindings, checked: true }
    }

    /// Names the entry point, in a shader that has several.
    #[must_use]
    pub fn entry_point(self, name: &'a str) -> Self {
        Self { entry_point: Some(name), ..self }
    }

    /// Leaves out the shader's runtime checks, except under browser conditions.
    ///
    /// # Safety
    ///
    /// For everything that will be bound to it, the shader must index within bounds, end every
    /// loop, never divide by zero, and write workgroup memory before it reads it.
    #[expect(unsafe_code, reason = "the caller takes over the checks")]
    #[must_use]
    pub unsafe fn unchecked(self) -> Self {
        Self { checked: false, ..self }
    }
}

/// An owned copy of a [`KernelDescriptor`], as the key of the device's cache of kernels.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct KernelKey(&'static str, String, Option<String>, Vec<Binding>, bool);

impl KernelKey {
    pub fn new(descriptor: &KernelDescriptor<'_>) -> Self {
        let KernelDescriptor { label, wgsl, entry_point, bindings, checked } = *descriptor;
        Self(label, wgsl.to_owned(), entry_point.map(str::to_owned), bindings.to_vec(), checked)
    }
}

/// A compiled shader.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) label: &'static str,
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) bindings: Arc<[Binding]>,
    pub(crate) warnings: Arc<[Diagnostic]>,
}

impl Kernel {
    /// The compiler's warnings and notes.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

//! Compute pipelines from one descriptor, and their bindings.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;

use crate::lock::lock;
use crate::{Binding, Diagnostic, Error, Gpu, Result, Severity};

/// The cache starts afresh past this many pipelines, so generated shaders cannot grow it forever.
const CACHED_KERNELS: usize = 256;

/// Everything that makes a [`Kernel`].
#[derive(Debug, Clone, Copy)]
pub struct KernelDescriptor<'a> {
    label: &'static str,
    wgsl: &'a str,
    entry_point: Option<&'a str>,
    bindings: &'a [Binding],
    checked: bool,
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

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct KernelKey(&'static str, String, Option<String>, Vec<Binding>, bool);

/// A compiled shader.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) label: &'static str,
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) bindings: Arc<[Binding]>,
    warnings: Arc<[Diagnostic]>,
}

impl Kernel {
    /// What the compiler said of a shader that it accepted.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl Gpu {
    /// Compiles a kernel, or finds it compiled already.
    pub async fn kernel(&self, descriptor: &KernelDescriptor<'_>) -> Result<Kernel> {
        let checked =
            descriptor.checked || self.0.options.as_ref().is_some_and(|o| o.browser_conditions);
        let descriptor = KernelDescriptor { checked, ..*descriptor };
        let KernelDescriptor { label, wgsl, entry_point, bindings, .. } = descriptor;
        let entry_point = entry_point.map(str::to_owned);
        let key = KernelKey(label, wgsl.to_owned(), entry_point, bindings.to_vec(), checked);
        if let Some(kernel) = lock(&self.0.kernels).get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = self.compile(&descriptor).await?;
        let mut kernels = lock(&self.0.kernels);
        if kernels.len() == CACHED_KERNELS {
            kernels.clear();
        }
        kernels.insert(key, kernel.clone());
        Ok(kernel)
    }

    async fn compile(&self, descriptor: &KernelDescriptor<'_>) -> Result<Kernel> {
        let KernelDescriptor { label, wgsl, .. } = *descriptor;
        let (module, fault) = self.scoped(label, |device| module(device, descriptor)).await?;
        let messages = module.get_compilation_info().await.messages.into_iter();
        let diagnostics: Vec<_> = messages.map(|message| Diagnostic::new(message, wgsl)).collect();
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(Error::Shader { label, diagnostics });
        }
        fault?;
        let (pipeline, layout) =
            self.guarded(label, |device| pipeline(device, &module, descriptor)).await?;
        keep_source(label, wgsl);
        let (bindings, warnings) = (descriptor.bindings.into(), diagnostics.into());
        Ok(Kernel { label, pipeline, layout, bindings, warnings })
    }
}

/// Writes a shader into the folder that `GIGAPLATE_SHADER_FOLDER` names, for other compilers to check.
fn keep_source(label: &str, wgsl: &str) {
    if let Some(folder) = std::env::var_os("GIGAPLATE_SHADER_FOLDER") {
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(wgsl);
        let _ =
            std::fs::write(Path::new(&folder).join(format!("{label}-{digest:016x}.wgsl")), wgsl);
    }
}

fn module(device: &wgpu::Device, descriptor: &KernelDescriptor<'_>) -> wgpu::ShaderModule {
    let label = Some(descriptor.label);
    let source = wgpu::ShaderSource::Wgsl(descriptor.wgsl.into());
    let source = wgpu::ShaderModuleDescriptor { label, source };
    if descriptor.checked {
        device.create_shader_module(source)
    } else {
        // SAFETY: only `KernelDescriptor::unchecked` clears the flag, and its caller vouches.
        #[expect(unsafe_code)]
        unsafe {
            device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked())
        }
    }
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    descriptor: &KernelDescriptor<'_>,
) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
    let label = Some(descriptor.label);
    let entry = |(binding, kind): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: kind.layout(),
        count: None,
    };
    let entries: Vec<_> = (0..).zip(descriptor.bindings).map(entry).collect();
    let layout = device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        })),
        module,
        entry_point: descriptor.entry_point,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: descriptor.checked,
        },
        cache: None,
    });
    (pipeline, layout)
}

//! Compiling a [`KernelDescriptor`] into a [`Kernel`], with a cache.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use crate::binding::Binding;
use crate::device::Gpu;
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, KernelDescriptor, KernelKey};
use crate::lock::lock;

/// The cache is cleared at this many pipelines, so generated shaders cannot grow it forever.
const MAX_CACHED_KERNELS: usize = 256;

impl Gpu {
    /// Compiles a kernel, or finds it compiled already.
    pub async fn kernel(&self, descriptor: &KernelDescriptor<'_>) -> Result<Kernel> {
        let checked =
            descriptor.checked || self.0.options.as_ref().is_some_and(|o| o.browser_conditions);
        let descriptor = KernelDescriptor { checked, ..*descriptor };
        let key = KernelKey::new(&descriptor);
        if let Some(kernel) = lock(&self.0.kernels).get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = self.compile(&descriptor).await?;
        let mut kernels = lock(&self.0.kernels);
        if kernels.len() == MAX_CACHED_KERNELS {
            kernels.clear();
        }
        kernels.insert(key, kernel.clone());
        Ok(kernel)
    }

    async fn compile(&self, descriptor: &KernelDescriptor<'_>) -> Result<Kernel> {
        let KernelDescriptor { label, wgsl, .. } = *descriptor;
        let (module, outcome) =
            self.with_error_scopes(label, |device| create_module(device, descriptor)).await?;
        let messages = module.get_compilation_info().await.messages.into_iter();
        let diagnostics: Vec<_> = messages.map(|message| Diagnostic::new(message, wgsl)).collect();
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(Error::Shader { label, diagnostics });
        }
        outcome?;
        let (pipeline, layout) =
            self.catch_errors(label, |device| create_pipeline(device, &module, descriptor)).await?;
        dump_source(label, wgsl);
        let (bindings, warnings) = (descriptor.bindings.into(), diagnostics.into());
        Ok(Kernel { label, pipeline, layout, bindings, warnings })
    }
}

/// Writes a shader into the folder that `GIGAPLATE_SHADER_FOLDER` names, for other compilers to check.
fn dump_source(label: &str, wgsl: &str) {
    if let Some(folder) = std::env::var_os("GIGAPLATE_SHADER_FOLDER") {
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(wgsl);
        let _ =
            std::fs::write(Path::new(&folder).join(format!("{label}-{digest:016x}.wgsl")), wgsl);
    }
}

fn create_module(device: &wgpu::Device, descriptor: &KernelDescriptor<'_>) -> wgpu::ShaderModule {
    let label = Some(descriptor.label);
    let source = wgpu::ShaderSource::Wgsl(descriptor.wgsl.into());
    let source = wgpu::ShaderModuleDescriptor { label, source };
    if descriptor.checked {
        device.create_shader_module(source)
    } else {
        // SAFETY: only `KernelDescriptor::unchecked` clears the flag, and its caller guarantees
        // that the shader needs no checks.
        #[expect(unsafe_code)]
        unsafe {
            device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked())
        }
    }
}

fn create_pipeline(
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

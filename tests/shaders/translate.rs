//! Translates a WGSL shader to SPIR-V, MSL and HLSL.

use anyhow::{Result, anyhow};
use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

/// Bounds checks only add code, so checking the translation with them also covers the one without.
const CHECKED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

pub struct Shader {
    pub module: Module,
    info: ModuleInfo,
}

impl Shader {
    pub fn parse(wgsl: &str) -> Result<Self> {
        let module = naga::front::wgsl::parse_str(wgsl)
            .map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
        // WebGPU requires `pack2x16float`, though naga makes it a capability.
        let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
        Ok(Self { module, info })
    }

    pub fn spirv(&self) -> Result<Vec<u8>> {
        let options = spv::Options { bounds_check_policies: CHECKED, ..Default::default() };
        let words = spv::write_vec(&self.module, &self.info, &options, None)?;
        Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    pub fn msl(&self) -> Result<String> {
        let options = msl::Options {
            lang_version: (2, 4),
            bounds_check_policies: CHECKED,
            ..Default::default()
        };
        let (source, translated) =
            msl::write_string(&self.module, &self.info, &options, &Default::default())?;
        translated.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
        Ok(source)
    }

    /// For shader model 5.1, which is FXC's, with the names of the entry points.
    pub fn hlsl(&self) -> Result<(String, Vec<(ShaderStage, String)>)> {
        let (mut source, options, pipeline) = Default::default();
        let translated = hlsl::Writer::<&mut String>::new(&mut source, &options, &pipeline).write(
            &self.module,
            &self.info,
            None,
        )?;
        let names = translated.entry_point_names.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok((source, self.module.entry_points.iter().map(|entry| entry.stage).zip(names).collect()))
    }
}

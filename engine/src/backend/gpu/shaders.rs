//! Assembles each kernel's source from a generated prelude and `.wgsl` files.
//!
//! The files declare their resources without binding numbers. They are numbered here, and
//! `buffers.rs` binds them by name.

use gigaplate_runtime::{Binding, Gpu, Kernel, KernelDescriptor, Result};

use super::planes::planes_wgsl;
use crate::common::wgsl::constants;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::MAP_BLOCK;
use crate::model::rules::edit::Edit;
use crate::model::rules::{self, Pass, Tick};
use crate::model::world::World;
use crate::model::{biology, layout, rates};
use crate::pictures;
use crate::statistics::survey::survey_wgsl;
use crate::statistics::traits::trait_bins_wgsl;

constants! { constants_wgsl:
    /// On an H100, 32, 64 and 256 are no faster.
    THREADS = 128;
    /// A tile is the positions of one workgroup. It is as tall as a block of the maps, so that a
    /// thread usually looks up their levels once.
    TILE_ROWS = MAP_BLOCK;
    /// The widest texture that every device allows.
    PATCH_TEXELS_PER_ROW = 8192;
    SLOTS_PER_ROW = 1024 * THREADS;
}

/// The columns of the tile that a workgroup of a pass over the world takes.
pub fn tile_width(pass: Pass) -> u32 {
    match pass {
        Pass::Intent => 2 * THREADS,
        Pass::Resolve => 4 * THREADS,
        Pass::Apply | Pass::Speciate => THREADS,
    }
}

/// What a shader's source depends on, beside its files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Specialisation {
    pub layout: PlaneLayout,
    /// Which maps have patches.
    pub has_patches: [bool; 4],
    pub is_strip: bool,
}

/// One entry point, and the files that it needs beyond [`COMMON`].
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub label: &'static str,
    pub entry_point: &'static str,
    parts: &'a [&'a str],
    /// Generates the WGSL that only this shader needs.
    generated: fn() -> String,
}

macro_rules! files {
    ($($name:literal),*) => { &[$(include_str!(concat!("../../", $name, ".wgsl"))),*] };
}
pub(super) use files;

/// The label of every generated shader. Any other has one of its own.
const GENERATED: &str = "declared";
const COMMON: &[&str] =
    files!["model/rules/context", "model/rules/random", "model/rules/directions"];
const CENSUS: &[&str] = files!["model/rules/tally", "model/rules/stencil", "statistics/census"];
const EDIT: &[&str] =
    files!["model/rules/tally", "model/rules/stencil", "model/rules/selection", "model/rules/edit"];
const COLLECTION: &[&str] = files!["model/rules/collection"];
const ENTRIES: &[&str] = files!["model/rules/slots", "backend/gpu/entries"];
const HASH: &[&str] = files!["model/rules/tally", "model/rules/hash"];
const PYRAMID: &[&str] = files!["model/rules/environment", "pictures/colour", "pictures/pyramid"];

impl<'a> Shader<'a> {
    pub const INTENT: Self = Self::over_tiles(
        "intent",
        files![
            "model/rules/quad",
            "model/rules/queue",
            "model/rules/tiles",
            "model/rules/neighbours",
            "model/rules/environment",
            "model/rules/intent"
        ],
    );
    pub const RESOLVE: Self = Self::over_tiles(
        "resolve",
        files![
            "model/rules/quad",
            "model/rules/queue",
            "model/rules/tally",
            "model/rules/environment",
            "model/rules/tiles",
            "model/rules/ground",
            "model/rules/resolve"
        ],
    );
    pub const APPLY: Self = Self::over_tiles(
        "apply",
        files![
            "model/rules/quad",
            "model/rules/queue",
            "model/rules/tally",
            "model/rules/environment",
            "model/rules/life",
            "model/rules/tiles",
            "model/rules/heredity",
            "model/rules/apply"
        ],
    );
    pub const SPECIATE: Self = Self::main(
        "speciate",
        files![
            "model/rules/tally",
            "model/rules/heredity",
            "model/rules/slots",
            "model/rules/speciate"
        ],
    );
    pub const FOUND_SPECIES: Self = Self::named(
        "found_species",
        files![
            "model/rules/tally",
            "model/rules/heredity",
            "model/rules/slots",
            "model/rules/speciate",
            "model/rules/founding"
        ],
    );
    pub const FIND_ACTIVITY: Self =
        Self::main("activity", files!["model/rules/environment", "backend/gpu/activity"]);
    pub const EDIT: Self = Self::main("edit", EDIT);
    pub const NARROW_MASK: Self = Self::named("narrow_mask", EDIT);
    pub const STIR: Self = Self::main("stir", files!["model/rules/stencil", "model/rules/stir"]);
    pub const TRAIT_BINS: Self = Self {
        generated: trait_bins_wgsl,
        ..Self::main("trait_bins", files!["statistics/trait_bins"])
    };
    pub const INHERIT_CLADE_COLOURS: Self =
        Self::main("clade_colours", files!["pictures/clade_colours"]);
    pub const SURVEY: Self = Self { generated: survey_wgsl, ..Self::named("survey", CENSUS) };
    pub const FREE_EXTINCT: Self = Self::named("free_extinct", COLLECTION);
    pub const LIST_FREE: Self = Self::named("list_free", COLLECTION);
    pub const CLEAR_CELL_COUNTS: Self = Self::named("clear_cell_counts", COLLECTION);
    pub const LIST_NEW_SPECIES: Self = Self::named("list_new_species", COLLECTION);
    pub const READ_ENTRIES: Self = Self::named("read_entries", ENTRIES);
    pub const ADD_ENTRIES: Self = Self::named("add_entries", ENTRIES);
    pub const KEEP_ENTRIES: Self = Self::named("keep_entries", ENTRIES);
    pub const LIST_NEWBORN: Self = Self::named("list_newborn", ENTRIES);
    pub const LIST_SLOTS: Self = Self::named("list_slots", ENTRIES);
    pub const CLEAR_MARKS: Self = Self::named("clear_marks", ENTRIES);
    pub const RENUMBER: Self = Self::named("renumber", ENTRIES);
    pub const ON_LISTS: [Self; 7] = [
        Self::READ_ENTRIES,
        Self::ADD_ENTRIES,
        Self::KEEP_ENTRIES,
        Self::LIST_NEWBORN,
        Self::LIST_SLOTS,
        Self::CLEAR_MARKS,
        Self::RENUMBER,
    ];
    pub const HASH_POSITIONS: Self = Self::named("hash_positions", HASH);
    pub const HASH_SPECIES: Self = Self::named("hash_species", HASH);
    pub const BUILD_LEVEL: Self = Self::named("build_level", PYRAMID);
    pub const PAINT_LEVEL: Self = Self::named("paint_level", PYRAMID);

    /// The shader of a model's kernel.
    pub const fn generated(parts: &'a [&'a str]) -> Self {
        Self::main(GENERATED, parts)
    }

    pub const fn main(label: &'static str, parts: &'a [&'a str]) -> Self {
        Self { label, entry_point: "main", parts, generated: String::new }
    }

    const fn over_tiles(label: &'static str, parts: &'a [&'a str]) -> Self {
        Self { generated: || "const IS_LISTED = false;\n".into(), ..Self::main(label, parts) }
    }

    /// A standard pass, over all tiles or over those that are listed.
    pub fn of_pass(pass: Pass, is_listed: bool) -> Self {
        let (shader, label) = match pass {
            Pass::Intent => (Self::INTENT, "listed_intent"),
            Pass::Resolve => (Self::RESOLVE, "listed_resolve"),
            Pass::Apply => (Self::APPLY, "listed_apply"),
            Pass::Speciate => return Self::SPECIATE,
        };
        let generated = || "const IS_LISTED = true;\n".into();
        if is_listed { Self { label, generated, ..shader } } else { shader }
    }

    const fn named(entry_point: &'static str, parts: &'a [&'a str]) -> Self {
        Self { label: entry_point, entry_point, parts, generated: String::new }
    }

    fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        COMMON.iter().chain(self.parts).flat_map(|part| part.lines())
    }

    /// Its resources, in the order of their bindings.
    pub fn resources(&self) -> impl Iterator<Item = (&'a str, Binding)> + use<'a> {
        // Each world of a sweep asks, and a file declares them all before its first function.
        let is_generated = self.label == GENERATED;
        let declarations = move |part: &&'a str| {
            part.lines().take_while(move |line| is_generated || !line.starts_with("fn "))
        };
        COMMON.iter().chain(self.parts).flat_map(declarations).filter_map(resource_in)
    }

    /// What tells it from any other shader.
    pub fn identity(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let parts = if self.label == GENERATED { self.parts } else { &[] };
        [self.label].into_iter().chain(parts.iter().copied())
    }

    /// The whole source.
    pub fn assemble(&self, specialisation: Specialisation) -> String {
        let Specialisation { layout, has_patches, is_strip } = specialisation;
        let mut source = prelude() + &(self.generated)();
        source += &format!("const IS_STRIP = {is_strip};\n");
        source += &biology::wgsl(&(COMMON.concat() + &self.parts.concat() + &source));
        source += &planes_wgsl(layout, &(self.parts.concat() + &source));
        for (map, has_patches) in
            ["LIGHT", "TEMPERATURE", "SUPPLY", "DOSE"].into_iter().zip(has_patches)
        {
            // A kernel that never reads the flag keeps the same source, and so is compiled once.
            let reads_flag = self.parts.iter().any(|part| part.contains(&format!("{map}_VARIES")));
            source += &format!("const {map}_VARIES = {};\n", has_patches && reads_flag);
        }
        let mut bindings = 0..;
        for line in self.lines() {
            if let Some(binding) = resource_in(line).and_then(|_| bindings.next()) {
                source += &format!("@group(0) @binding({binding}) ");
            }
            source += line;
            source.push('\n');
        }
        source
    }
}

/// Compiles an assembled shader, which has this label and entry point.
pub async fn compile(
    gpu: &Gpu,
    [label, entry_point]: [&'static str; 2],
    source: &str,
    bindings: &[Binding],
) -> Result<Kernel> {
    let descriptor = KernelDescriptor::new(label, source, bindings).entry_point(entry_point);
    // SAFETY: these are the engine's own shaders, over buffers that `Buffers::new` sized for the same
    // `World`. Coordinates are compared with its sides or wrapped into them, rectangles and lists
    // of tiles are clipped by the host, slots come only from the table's range (a snapshot's are
    // checked), no divisor can be zero, every loop is bounded, and workgroup memory is set before
    // its first barrier. A generated kernel indexes only by position and by slot, and the
    // compiler lets a model copy a slot but never compute one. A member of an ensemble makes the
    // same accesses, within its own part of each buffer.
    // The parity tests run the same shaders with the checks on.
    #[expect(unsafe_code)]
    let descriptor = unsafe { descriptor.unchecked() };
    gpu.kernel(&descriptor).await
}

fn resource_in(line: &str) -> Option<(&str, Binding)> {
    let line = Some(line).filter(|line| line.starts_with("var"))?;
    let (declaration, name) = line.split_once(':')?.0.rsplit_once(' ')?;
    let binding = match declaration {
        "var<uniform>" if matches!(name, "tick" | "rates" | "level" | "viewport") => {
            Binding::UNIFORM.dynamic_offset()
        }
        "var<uniform>" => Binding::UNIFORM,
        "var<storage, read>" => Binding::READ,
        "var<storage, read_write>" => Binding::READ_WRITE,
        "var" => Binding::TEXTURE,
        _ => return None,
    };
    Some((name, binding))
}

fn prelude() -> String {
    [
        constants_wgsl(),
        layout::wgsl(),
        biology::compiled::CONSTANTS_WGSL.to_owned(),
        World::wgsl(),
        Tick::wgsl(),
        Edit::wgsl(),
        rules::stencil::Bounds::wgsl(),
        rates::constants_wgsl(),
        rates::Heredity::wgsl(),
        rates::Rates::wgsl(),
        super::activity::constants_wgsl(),
        super::entries::constants_wgsl(),
        rules::directions::constants_wgsl(),
        rules::edit::constants_wgsl(),
        rules::random::constants_wgsl(),
        rules::tally::constants_wgsl(),
        pictures::constants_wgsl(),
        pictures::colour::wgsl(),
        pictures::colouring::constants_wgsl(),
        pictures::colouring::Colouring::wgsl(),
        pictures::clade_colours::constants_wgsl(),
        pictures::Node::wgsl(),
        pictures::Level::wgsl(),
        pictures::Viewport::wgsl(),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;
    use crate::backend::gpu::ensemble::rewrite::{Sharing, for_members};
    use crate::model::declared::plane_layout::AdjustedPlanes;

    #[test]
    fn every_shader_is_valid_with_no_optional_feature_and_eight_storage_buffers() {
        use Shader as S;
        let one_of_each_source = [
            S::INTENT,
            S::RESOLVE,
            S::APPLY,
            S::SPECIATE,
            S::FOUND_SPECIES,
            S::FIND_ACTIVITY,
            S::EDIT,
            S::STIR,
            S::TRAIT_BINS,
            S::INHERIT_CLADE_COLOURS,
            S::SURVEY,
            S::LIST_NEW_SPECIES,
            S::READ_ENTRIES,
            S::HASH_SPECIES,
            S::BUILD_LEVEL,
        ];
        let [physiology, environment, upkeep, division, blocked_rules] = [0, 1, 2, 3, 4].map(Some);
        let adjusted = AdjustedPlanes { physiology, environment, upkeep, division, blocked_rules };
        let layouts =
            [PlaneLayout::default(), PlaneLayout { variables: 2, fields: 3, scratch: 5, adjusted }];
        for (shader, layout) in
            one_of_each_source.iter().flat_map(|shader| layouts.map(|layout| (shader, layout)))
        {
            let source = shader.assemble(Specialisation {
                layout,
                has_patches: [true; 4],
                is_strip: layout.scratch > 0,
            });
            let for_an_ensemble = |uniforms| {
                let sharing = |(name, binding)| match binding {
                    Binding::TEXTURE => (name, Sharing::Unchanged),
                    Binding::READ | Binding::READ_WRITE => (name, Sharing::Parts { words: 4 }),
                    _ => (name, uniforms),
                };
                for_members(&source, &shader.resources().map(sharing).collect::<Vec<_>>(), 8)
            };
            let uniforms =
                if layout.scratch == 0 { Sharing::Uniform } else { Sharing::UniformInStorage };
            for source in [&source, &for_an_ensemble(uniforms)] {
                let module = naga::front::wgsl::parse_str(source)
                    .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
                Validator::new(ValidationFlags::all(), Capabilities::empty())
                    .validate(&module)
                    .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            }
            let storage = |(_, kind): &(_, _)| [Binding::READ, Binding::READ_WRITE].contains(kind);
            assert!(shader.resources().filter(storage).count() <= 8, "{}", shader.label);
        }
    }
}

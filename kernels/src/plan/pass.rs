//! One shader over a row of workgroups.
//!
//! A kernel's WGSL holds only its mathematics. The constants and bindings that it uses, and the
//! uniform `params`, are declared from here.

use std::fmt::Write as _;

use bytemuck::Pod;
use gigaplate_runtime::{Binding, Buffer};

use super::unroll::unroll;

/// The most that WebGPU's default limits allow in a workgroup.
pub(crate) const THREADS: usize = 256;
/// How many items a thread takes when each is little work.
pub(crate) const ITEMS_PER_THREAD: usize = 4;
/// A dispatch of more workgroups than an axis allows has rows of this many.
pub(super) const GROUPS_PER_ROW: usize = 1 << 15;
/// The cost of a workgroup that only moves a few words per thread.
const MIN_COST: u64 = 1 << 16;

/// The contents of `params` for one dispatch. Its 256 bytes suit any device's offset alignment.
pub(super) type ParamBlock = [u32; 64];

/// Fields of the uniform `params`, each as its name, its WGSL type and its words.
#[derive(Clone, Default)]
pub(crate) struct UniformFields(Vec<(&'static str, &'static str, Vec<u32>)>);

impl UniformFields {
    pub fn float(self, name: &'static str, value: f32) -> Self {
        self.field(name, "f32", vec![value.to_bits()])
    }

    /// `wgsl` is a type made of `vec4f`s.
    pub fn vectors(self, name: &'static str, wgsl: &'static str, value: &[f32]) -> Self {
        self.field(name, wgsl, bytemuck::cast_slice(value).to_vec())
    }

    fn field(mut self, name: &'static str, wgsl: &'static str, words: Vec<u32>) -> Self {
        self.0.push((name, wgsl, words));
        self
    }
}

/// A storage buffer, with its name and element type in WGSL.
pub(super) struct Array {
    pub name: &'static str,
    element: &'static str,
    writable: bool,
    pub buffer: Buffer<u32>,
}

pub(crate) struct Pass {
    pub(super) label: &'static str,
    wgsl: String,
    pub(super) groups: usize,
    /// The most workgroups in one dispatch.
    pub(super) max_groups: usize,
    threads: usize,
    pub(super) cost: u64,
    fields: UniformFields,
    pub(super) arrays: Vec<Array>,
    pub(super) checked: bool,
}

impl Pass {
    /// `wgsl` defines `run(group, thread)`.
    pub fn groups(label: &'static str, wgsl: &str, groups: usize) -> Self {
        let (fields, arrays) = Default::default();
        let (wgsl, threads) = (wgsl.to_owned(), THREADS);
        let (max_groups, cost) = (usize::MAX, MIN_COST);
        Self { label, wgsl, groups, max_groups, threads, cost, fields, arrays, checked: false }
    }

    /// `wgsl` defines `each(item)`, which does little.
    pub fn each(label: &'static str, wgsl: &str, items: usize) -> Self {
        Self::over_items(label, wgsl, items, ITEMS_PER_THREAD).include(include_str!("each.wgsl"))
    }

    /// `wgsl` defines `each(item)`, which does about `cost` multiplications.
    pub fn each_with_cost(label: &'static str, wgsl: &str, items: usize, cost: usize) -> Self {
        Self::over_items(label, wgsl, items, 1)
            .include(include_str!("each.wgsl"))
            .cost(THREADS * cost)
    }

    /// `wgsl` defines `fetch(item) -> Fetched`, which only reads, and `finish(item, fetched)`.
    pub fn prefetching(label: &'static str, wgsl: &str, items: usize) -> Self {
        Self::over_items(label, wgsl, items, ITEMS_PER_THREAD)
            .include(include_str!("prefetch.wgsl"))
    }

    fn over_items(label: &'static str, wgsl: &str, items: usize, per_thread: usize) -> Self {
        Self::groups(label, wgsl, items.div_ceil(THREADS * per_thread))
            .constant("ITEMS_PER_THREAD", per_thread)
            .count("items", items)
    }

    pub fn include(mut self, wgsl: &str) -> Self {
        self.wgsl += "\n";
        self.wgsl += wgsl;
        self
    }

    /// For workgroups of fewer than [`THREADS`].
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// For a shader that is faster if its workgroups start in order. Each dispatch is then one row,
    /// since NVIDIA's devices start several rows side by side.
    pub fn in_order(self) -> Self {
        Self { max_groups: 2 * GROUPS_PER_ROW - 1, ..self }
    }

    /// Sets the cost of a workgroup, roughly in multiplications.
    pub fn cost(self, cost: usize) -> Self {
        Self { cost: MIN_COST.max(cost as u64), ..self }
    }

    /// Keeps the runtime checks, for a shader whose indices come from data that the host has not
    /// checked.
    pub fn checked(self) -> Self {
        Self { checked: true, ..self }
    }

    /// Declares a WGSL constant. Each value compiles to a separate shader.
    pub fn constant(self, name: &str, value: usize) -> Self {
        self.include(&format!("const {name} = {value}u;"))
    }

    pub fn flag(self, name: &str, value: bool) -> Self {
        self.include(&format!("const {name} = {value};"))
    }

    pub fn word(self, name: &'static str, value: u32) -> Self {
        Self { fields: self.fields.field(name, "u32", vec![value]), ..self }
    }

    /// A field of `params` for a length or an index, which the limit on elements keeps within a
    /// `u32`.
    pub fn count(self, name: &'static str, value: usize) -> Self {
        self.word(name, value as u32)
    }

    pub fn float(self, name: &'static str, value: f32) -> Self {
        Self { fields: self.fields.float(name, value), ..self }
    }

    pub fn vectors(self, name: &'static str, wgsl: &'static str, value: &[f32]) -> Self {
        Self { fields: self.fields.vectors(name, wgsl, value), ..self }
    }

    pub fn reads<T: Pod>(
        self,
        name: &'static str,
        element: &'static str,
        from: &Buffer<T>,
    ) -> Self {
        self.array(Array { name, element, writable: false, buffer: from.cast() })
    }

    pub fn writes<T: Pod>(self, name: &'static str, element: &'static str, to: &Buffer<T>) -> Self {
        self.array(Array { name, element, writable: true, buffer: to.cast() })
    }

    fn array(mut self, array: Array) -> Self {
        self.arrays.push(array);
        self
    }

    /// The pass's own fields and the shared ones, with vectors first so that none needs padding.
    fn all_fields<'a>(
        &'a self,
        shared: &'a UniformFields,
    ) -> Vec<&'a (&'static str, &'static str, Vec<u32>)> {
        let fields = self.fields.0.iter().chain(&shared.0);
        let (scalars, vectors): (Vec<_>, _) = fields.partition(|(_, _, words)| words.len() == 1);
        [vectors, scalars].concat()
    }

    pub(super) fn source(&self, shared: &UniformFields) -> (String, Vec<Binding>) {
        let mut wgsl = format!("const THREADS = {}u;\n", self.threads);
        _ = write!(wgsl, "const GROUPS_PER_ROW = {GROUPS_PER_ROW}u;\nstruct Params {{ ");
        for (name, ty, _) in self.all_fields(shared) {
            _ = write!(wgsl, "{name}: {ty}, ");
        }
        // `zero` is always 0, which the compiler cannot know. See `is_finite` in `prelude.wgsl`.
        wgsl +=
            "first_group: u32, zero: u32 }\n@group(0) @binding(0) var<uniform> params: Params;\n";
        let mut bindings = vec![Binding::UNIFORM.dynamic_offset()];
        for (nth, Array { name, element, buffer, .. }) in (1..).zip(&self.arrays) {
            // WebGPU lets parts of one buffer be bound together only if all are writable, or none.
            let writable = self.arrays.iter().any(|a| a.writable && a.buffer.shares_buffer(buffer));
            let access = if writable { "read_write" } else { "read" };
            let declaration = format!("@group(0) @binding({nth}) var<storage, {access}>");
            _ = writeln!(wgsl, "{declaration} {name}: array<{element}>;");
            bindings.push(if writable { Binding::READ_WRITE } else { Binding::READ });
        }
        (wgsl + include_str!("prelude.wgsl") + &unroll(&self.wgsl), bindings)
    }

    pub(super) fn param_block(&self, shared: &UniformFields, first_group: u32) -> ParamBlock {
        let words = self.all_fields(shared).into_iter().flat_map(|field| &field.2);
        let mut words = words.copied().chain([first_group]);
        std::array::from_fn(|_| words.next().unwrap_or(0))
    }
}

//! Writes the shader of a model's kernel: its program, and the code that joins that to
//! `everywhere.wgsl` or `contacts.wgsl`. It declares only the resources that the kernel uses.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gigaplate_language::write::{Wgsl, wgsl};

use super::planes::{Location, Placement};
use super::shaders::files;
use crate::common::wgsl::WgslType;
use crate::model::declared::kernel::{Claim, Effect, Input, Kernel, Place, Plane};
use crate::model::layout::{Species, WALL};
use crate::model::rates::Rates;
use crate::model::rules::Tick;
use crate::model::rules::directions::offsets;
use crate::model::world::World;

/// A longer program is compiled once, in a loop, and not once for each lane of a quad.
const LONGEST_UNROLLED: usize = 600;
/// The offset of the position `at` into the stencil's rectangle.
const OFFSET: &str = "at - vec2(bounds.left, bounds.top)";

/// When a kernel runs, which decides what is selected.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Occasion {
    /// As the nth step of a tick.
    Step(usize),
    Stencil,
    Edit,
}

/// A shader, as the files that it needs and the text that was generated for it.
pub struct Source {
    pub files: Vec<&'static str>,
    pub text: String,
    occasion: Occasion,
    /// The buffers of planes that it uses, and whether it writes each.
    buffers: BTreeMap<&'static str, bool>,
    /// The tally and shift of each count.
    counts: Vec<(u32, u32)>,
}

/// The shader of a kernel that runs at every position. It reads planes where they lie `before`, and
/// stores them where they lie `after`.
pub fn everywhere(
    kernel: &Kernel,
    occasion: Occasion,
    world: &World,
    [before, after]: [Placement<'_>; 2],
) -> Source {
    let mut source = Source::new(std::slice::from_ref(kernel), occasion);
    source.files.extend(files!["model/rules/quad", "backend/gpu/everywhere"]);
    let mut planes: BTreeSet<_> = kernel.reads().map(|(plane, _)| plane).collect();
    if occasion == Occasion::Edit && kernel.has_input(|input| input == Input::Selected) {
        planes.insert(Plane::Occupancy);
    }
    let has_window = |plane| kernel.reads_from_neighbours(plane);
    if planes.iter().any(|&plane| has_window(plane)) {
        source.files.extend(files!["backend/gpu/window"]);
    }
    let name = |plane| format!("plane_{}", planes.range(..plane).count());

    let [mut variables, mut slides, mut loads, mut stores, mut ends] = [const { String::new() }; 5];
    for &plane in &planes {
        let (name, location) = (name(plane), before.of(plane));
        let mut quad = |index: &str| source.element(location, false, 4, index);
        if !has_window(plane) {
            variables += &format!("var<private> {name}: vec4<u32>;\n");
            loads += &format!("    {name} = {};\n", quad("quad"));
            continue;
        }
        let [west, centre, east] = ["own_column.west_x", "own_column.x", "own_column.east_x"]
            .map(|x| quad(&format!("quad_at(vec2({x}, y))")));
        let west_lane = if world.pitch == world.width { "3" } else { "own_column.west_x % 4u" };
        let span = format!("Span({west}[{west_lane}], {centre}, {east}[0])");
        let outside = if plane == Plane::Occupancy { WALL } else { 0 };
        variables += &format!("var<private> {name}: Window;\n");
        slides += &format!("    {name} = slid({name}, {span}, is_outside, {outside}u);\n");
    }

    let Wgsl { statements: mut body, outputs } = source.program(kernel, "0u", |plane, place| {
        let [x, y] = if let Place::Neighbour(to) = place { offsets(to.into()) } else { [1, 1] };
        let (name, row) = (name(plane), ["north", "middle", "south"][y as usize]);
        match has_window(plane) {
            true => format!("word_in_lane(stepped_quad({name}.{row}, {x}u), lane)"),
            false => format!("word_in_lane({name}, lane)"),
        }
    });
    for (nth, (&effect, output)) in kernel.effects.iter().zip(outputs).enumerate() {
        let (output, kept) = (format!("select(0u, {output}, exists)"), format!("output_{nth}"));
        match effect {
            Effect::Store(plane, _) => {
                variables += &format!("var<private> {kept}: vec4<u32>;\n");
                body += &format!("    {kept} = vec4({kept}.yzw, {output});\n");
                let store =
                    format!("{} = {kept};", source.element(after.of(plane), true, 4, "quad"));
                stores += &match planes.contains(&plane) && before.of(plane) == after.of(plane) {
                    true => format!("    if any({kept} != {}) {{ {store} }}\n", name(plane)),
                    false => format!("    {store}\n"),
                };
            }
            Effect::Count { tally, shift } => {
                variables += &format!("var<private> {kept}: u32;\n");
                body += &format!("    {kept} += {};\n", if_own(&output));
                ends += &source.count(tally, shift, &kept);
            }
            Effect::ListFounder => body += &source.list_founder(&output),
            Effect::Unselect => body += &unselect(&output),
        }
    }

    let begin = if reads_maps(kernel) { "    own_block = block_at(corner);\n" } else { "" };
    let lanes = match kernel.program.ops.len() <= LONGEST_UNROLLED {
        true => [0, 1, 2, 3].map(|lane| format!("    run_nth_lane(first, {lane}u);\n")).concat(),
        false => {
            "    for (var lane = 0u; lane < 4u; lane++) { run_nth_lane(first, lane); }\n".into()
        }
    };
    let (is_walled, has_padding) = (world.walled != 0, world.pitch != world.width);
    source.text += &format!(
        "const IS_WALLED = {is_walled};\n\
         const HAS_PADDING = {has_padding};\n\
         {variables}\
         fn begin_column(corner: vec2<u32>) {{\n{begin}}}\n\
         fn slide_windows(y: u32, is_outside: bool) {{\n{slides}}}\n\
         fn load_quads(quad: u32) {{\n{loads}}}\n\
         fn run_lane(at: vec2<u32>, lane: u32, exists: bool) {{\n{body}}}\n\
         fn run_lanes(first: vec2<u32>) {{\n{lanes}}}\n\
         fn store_quads(quad: u32) {{\n{stores}}}\n\
         fn end_column() {{\n{ends}}}\n"
    );
    source.finish("vec4<u32>", kernel.keeps_to_stencil())
}

/// The shader of the nth step of a tick, which runs contacts.
pub fn contacts(claims: Plane, kernels: &[Kernel], nth: usize, planes: Placement<'_>) -> Source {
    let mut source = Source::new(kernels, Occasion::Step(nth));
    source.files.extend(files!["model/rules/queue", "backend/gpu/contacts"]);
    let index = |place| if place == Place::Partner { "there" } else { "here" };
    let mut cases = String::new();
    for (contact, kernel) in kernels.iter().enumerate() {
        let words: HashMap<_, _> = (kernel.reads())
            .map(|word @ (plane, place)| {
                (word, source.element(planes.of(plane), false, 1, index(place)))
            })
            .collect();
        let Wgsl { statements: mut body, outputs } =
            source.program(kernel, "direction", |plane, place| words[&(plane, place)].clone());
        for (&effect, output) in kernel.effects.iter().zip(outputs) {
            body += &match effect {
                Effect::Store(plane, place) => {
                    let word = source.element(planes.of(plane), true, 1, index(place));
                    format!("    {word} = {output};\n")
                }
                Effect::Count { tally, shift } => source.count(tally, shift, &if_own(&output)),
                Effect::ListFounder => source.list_founder(&output),
                Effect::Unselect => unreachable!("no tick has a stencil"),
            };
        }
        let begin = if reads_maps(kernel) { "    own_block = block_at(at);\n" } else { "" };
        cases += &format!("    case {contact}u: {{\n{begin}{body}    }}\n");
    }
    let claim = source.element(planes.of(claims), false, 1, "index_at(at)");
    // An intent has a direction too, so the names of a claim's fields take a prefix.
    source.text += &Claim::wgsl().replace("fn ", "fn claim_");
    source.text += &format!(
        "fn claim_at(at: vec2<u32>) -> u32 {{ return {claim}; }}\n\
         fn run_contact(nth: u32, at: vec2<u32>, direction: u32) {{\n    \
         let here = index_at(at);\n    \
         let there = index_at(neighbour(at, direction));\n    \
         switch nth {{\n{cases}    default: {{}}\n    }}\n}}\n"
    );
    source.finish("u32", false)
}

/// An amount to count, or zero in a halo.
fn if_own(amount: &str) -> String {
    format!("select(0u, {amount}, is_own(at.y))")
}

/// A statement that takes a position out of the stencil's mask.
fn unselect(condition: &str) -> String {
    let clear = format!("atomicAnd(&mask[word_of({OFFSET})], ~(1u << (({OFFSET}).x % 32u)));");
    format!("    if {condition} != 0u {{ {clear} }}\n")
}

fn reads_maps(kernel: &Kernel) -> bool {
    kernel.has_input(|input| matches!(input, Input::Map(_)))
}

impl Source {
    /// Declares what the kernels read, other than planes.
    fn new(kernels: &[Kernel], occasion: Occasion) -> Self {
        let reads =
            |wanted: fn(Input) -> bool| kernels.iter().any(|kernel| kernel.has_input(wanted));
        let (mut files, mut text) =
            (files!["model/rules/tally", "backend/gpu/counts"].to_vec(), String::new());
        if reads(|input| matches!(input, Input::Species(..))) {
            text += "var<storage, read> species: array<u32>;\n";
        }
        if reads(|input| input == Input::Amount) {
            text += "var<storage, read> claims: array<u32>;\n";
        }
        if kernels.iter().any(reads_maps) {
            files.extend(files!["model/rules/environment"]);
            text += "var<private> own_block: Block;\n";
        }
        let has = |effect| kernels.iter().any(|kernel| kernel.effects.contains(&effect));
        if reads(|input| input == Input::Selected) || has(Effect::Unselect) {
            match occasion {
                Occasion::Step(_) => {}
                Occasion::Stencil => files.extend(files!["model/rules/stencil"]),
                Occasion::Edit => {
                    files.extend(files!["model/rules/stencil", "model/rules/selection"])
                }
            }
        }
        if has(Effect::ListFounder) {
            files.extend(files!["backend/gpu/list_founder"]);
        }
        Self { files, text, occasion, buffers: BTreeMap::new(), counts: Vec::new() }
    }

    /// An element of a plane, in a shader whose elements hold this many words.
    fn element(&mut self, location: Location, is_written: bool, words: u32, index: &str) -> String {
        let Location { buffer, nth } = location;
        *self.buffers.entry(buffer).or_default() |= is_written;
        format!("{buffer}[{nth}u * (world.padded_area / {words}u) + {index}]")
    }

    /// The program, for a function that knows its position as `at`.
    fn program(
        &self,
        kernel: &Kernel,
        direction: &str,
        word: impl Fn(Plane, Place) -> String,
    ) -> Wgsl {
        let covered = format!("covers({OFFSET})");
        wgsl(&kernel.program, |&input| match input {
            Input::Word(plane, place) => word(plane, place),
            Input::Species(nth, place) => {
                let (cell, words) = (word(Plane::Occupancy, place), size_of::<Species>() / 4);
                format!("species[slot_of({cell}) * {words}u + {nth}u]")
            }
            Input::X => "at.x".to_owned(),
            Input::Y => "whole_row(at.y)".to_owned(),
            Input::Map(nth) => {
                let map = ["light", "temperature", "supply", "dose"][nth as usize];
                let varies = map.to_uppercase() + "_VARIES";
                let seasons = format!("seasons_at(own_block.{map}, {varies}, {map}_patches, at)");
                format!("with_{map}(0u, current_level({seasons}))")
            }
            Input::Amount => {
                "(claims[(world.padded_area + index_at(at)) / 4u] >> (8u * (at.x % 4u))) & 255u"
                    .into()
            }
            Input::Direction => direction.to_owned(),
            Input::Selected => match self.occasion {
                Occasion::Step(_) => "1u".to_owned(),
                Occasion::Stencil => format!("u32({covered})"),
                Occasion::Edit => {
                    let cell = word(Plane::Occupancy, Place::Here);
                    format!("u32({covered} && selects(position_at(at), {cell}))")
                }
            },
            // Binding these again as arrays would crash lavapipe 22, as `edit` would as a uniform.
            Input::Tick(nth) => format!("tick{}", Tick::path_to_word(nth.into())),
            Input::Rate(nth) => format!("rates{}", Rates::path_to_word(nth.into())),
        })
    }

    /// A statement that adds to a tally.
    fn count(&mut self, tally: u32, shift: u32, amount: &str) -> String {
        self.counts.push((tally, shift));
        format!("    add_count({}u, {amount});\n", self.counts.len() - 1)
    }

    /// Only a tick has a step that takes the list.
    fn list_founder(&self, condition: &str) -> String {
        match self.occasion {
            Occasion::Step(_) => format!("    if {condition} != 0u {{ list_founder(at); }}\n"),
            _ => String::new(),
        }
    }

    /// Declares the buffers of planes as arrays of `element`, the counts, and where tiles lie.
    fn finish(mut self, element: &str, keeps_to_stencil: bool) -> Self {
        for (buffer, &is_written) in &self.buffers {
            let access = if is_written { "read_write" } else { "read" };
            self.text += &format!("var<storage, {access}> {buffer}: array<{element}>;\n");
        }
        // An array cannot be empty, so it ends with a target that no count has.
        let targets = self.counts.iter().chain(&[(0, 0)]);
        let targets: String =
            targets.map(|(tally, shift)| format!("vec2({tally}u, {shift}u), ")).collect();
        let (left, tile_row) = match self.occasion {
            Occasion::Step(nth) => ("0u", format!("tile_row(group, {}u)", nth % 2)),
            _ if keeps_to_stencil => (
                "bounds.left / 4u * 4u",
                "bounds.top / TILE_ROWS + world.first_tile_row + group.y".to_owned(),
            ),
            _ => ("0u", "tile_row(group, 0u)".to_owned()),
        };
        self.text += &format!(
            "const COUNTS = {}u;\n\
             const COUNT_TARGETS = array({targets});\n\
             fn tile_corner(group: vec3<u32>) -> vec2<u32> {{\n    \
             return vec2({left} + group.x * 4u * THREADS, ({tile_row}) * TILE_ROWS);\n}}\n",
            self.counts.len()
        );
        self
    }
}

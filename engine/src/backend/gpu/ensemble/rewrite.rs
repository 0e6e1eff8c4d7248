//! Turns the shader of one world into that of many, so that no rule is written twice.
//!
//! A workgroup's third coordinate picks its member from a list. Each use of a resource then becomes a
//! use of that member's part. This relies on a shader never indexing a local variable, or taking a
//! field of one, that has the name of one of its resources.

/// How a resource holds the parts of all members.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// It has no parts, or is a texture. In a texture the members' rows are interleaved.
    Unchanged,
    /// An array, with the length of a part.
    Parts {
        words: usize,
    },
    Uniform,
    /// A uniform that is too large to be bound as one.
    UniformInStorage,
}

/// `resources` are those that the source declares. The list of members is bound after them.
pub fn for_members(source: &str, resources: &[(&str, Sharing)], members: usize) -> String {
    let mut lines: Vec<_> =
        source.lines().map(|line| line.split("//").next().unwrap_or_default().to_owned()).collect();
    let mut uses = vec![("textureLoad(".to_owned(), "load_own_texel(".to_owned())];
    // Parts of one length and type start at the same index. Working that out once saves 5% of a tick.
    let mut starts: Vec<((usize, String), String)> = Vec::new();
    let declarations = lines.iter_mut().filter(|line| line.starts_with("@group"));
    for (line, &(name, sharing)) in declarations.zip(resources) {
        let Some((start, element)) = line.trim_end_matches([' ', ';']).split_once(": ") else {
            continue;
        };
        *line = match sharing {
            Sharing::Unchanged => continue,
            Sharing::Parts { words } if element.starts_with("array<") => {
                let (whole, kind) = (format!("arrayLength(&{name})"), (words, element.to_owned()));
                let part = format!("({whole} / MEMBERS)");
                let nth =
                    starts.iter().position(|(known, _)| *known == kind).unwrap_or_else(|| {
                        starts.push((kind, format!("member * {part}")));
                        starts.len() - 1
                    });
                uses.push((format!("{name}["), format!("{name}[part_start_{nth} + ")));
                uses.push((whole, part));
                continue;
            }
            Sharing::Uniform => format!("{start}: array<{element}, MEMBERS>;"),
            Sharing::Parts { .. } | Sharing::UniformInStorage => {
                format!("{}: array<{element}>;", start.replace("<uniform>", "<storage, read>"))
            }
        };
        uses.push((format!("{name}."), format!("{name}[member].")));
    }
    let (variables, assignments): (String, String) = (starts.iter().zip(0..))
        .map(|((_, start), nth)| {
            (format!("var<private> part_start_{nth}: u32;"), format!("part_start_{nth} = {start};"))
        })
        .unzip();
    let (binding, vectors) = (resources.len(), members.div_ceil(4));
    format!(
        "{}
const MEMBERS = {members}u;
@group(0) @binding({binding}) var<uniform> member_list: array<vec4<u32>, {vectors}>;
var<private> member: u32;
var<private> member_with_same_maps: u32;
{variables}
fn choose_member(nth: u32) {{
    let entry = member_list[nth / 4u][nth % 4u];
    member = entry & 0xffffu;
    member_with_same_maps = entry >> 16u;
    {assignments}
}}
fn load_own_texel(texels: texture_2d<u32>, at: vec2<u32>, mip: i32) -> vec4<u32> {{
    return textureLoad(texels, vec2(at.x, at.y * MEMBERS + member_with_same_maps), mip);
}}
",
        choosing_members(&replace_uses(&lines.join("\n"), &uses))
    )
}

/// Replaces each of these texts where it starts a name that is not a field.
fn replace_uses(mut source: &str, uses: &[(String, String)]) -> String {
    let is_in_path = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let mut text = String::new();
    while let Some(start) = source.find(is_in_path) {
        let (before, rest) = source.split_at(start);
        let path = &rest[..rest.find(|letter| !is_in_path(letter)).unwrap_or(rest.len())];
        let found = uses.iter().find(|(old, _)| rest.starts_with(old));
        let (old, new) = found.map_or((path, path), |(old, new)| (old, new));
        // What follows a replaced `name.` is a field.
        let end = old.len().max(if old.ends_with('.') { path.len() } else { 0 });
        text.extend([before, new, &rest[old.len()..end]]);
        source = &rest[end..];
    }
    text + source
}

/// Starts each entry point with the choice of its member.
fn choosing_members(source: &str) -> String {
    let mut parts = source.split("@compute");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (signature, body) = part.split_once('{').unwrap_or_default();
        let ids = ["(workgroup_id) ", "(global_invocation_id) "].into_iter();
        let id = ids.filter_map(|id| signature.split_once(id)?.1.split(':').next()).next();
        text +=
            &format!("@compute{signature}{{ choose_member({}.z);{body}", id.unwrap_or_default());
    }
    text
}

//! Unrolling loops in WGSL source, since WGSL has no attribute for it.
//!
//! Unrolling keeps arrays in registers, and lets loads overlap. Drivers unroll some loops, but not
//! long ones, nor those to which a browser has added a termination counter.

/// Marks a loop to unroll. Its first line has the form `for (var k = 0u; k < BOUND; k++) {`, where
/// the bound is a literal or a constant defined as one.
const MARKER: &str = "++) { // unrolled";

pub(super) fn unroll(wgsl: &str) -> String {
    let mut unrolled = String::new();
    expand(&wgsl.lines().collect::<Vec<_>>(), wgsl, &mut unrolled);
    unrolled
}

fn expand(mut lines: &[&str], wgsl: &str, unrolled: &mut String) {
    while let Some(line) = lines.split_off_first() {
        let Some(header) = line.strip_suffix(MARKER) else {
            unrolled.extend([line, "\n"]);
            continue;
        };
        let (indent, counter, iterations) =
            parse_header(header, wgsl).expect("it has the form of `MARKER`");
        let end = lines.iter().position(|line| line.strip_prefix(indent) == Some("}"));
        let body = lines.split_off(..=end.expect("the loop ends")).unwrap_or_default();
        for iteration in 0..iterations {
            *unrolled += &format!("{indent}{{ const {counter} = {iteration}u;\n");
            expand(body, wgsl, unrolled);
        }
    }
}

fn parse_header<'a>(header: &'a str, wgsl: &'a str) -> Option<(&'a str, &'a str, usize)> {
    let (indent, rest) = header.split_once("for (var ")?;
    let (bound, counter) = rest.split_once(" < ")?.1.split_once("; ")?;
    let number = wgsl.split_once(&format!("const {bound} = ")).map_or(bound, |parts| parts.1);
    Some((indent, counter, number.split_once('u')?.0.parse().ok()?))
}

//! Spelling loops out, which WGSL has no way to ask for.
//!
//! Arrays then stay in registers, and loads go out together. Drivers do the same for some loops, but
//! not for long ones, nor for those that a browser has given a counter of its own.

/// Ends the first line of a loop of the form `for (var k = 0u; k < BOUND; k++) {`, whose bound is a
/// number, or a constant that is one.
const MARK: &str = "++) { // unrolled";

pub(super) fn unroll(wgsl: &str) -> String {
    let mut unrolled = String::new();
    spell(&wgsl.lines().collect::<Vec<_>>(), wgsl, &mut unrolled);
    unrolled
}

fn spell(mut lines: &[&str], wgsl: &str, unrolled: &mut String) {
    while let Some(line) = lines.split_off_first() {
        let Some(head) = line.strip_suffix(MARK) else {
            unrolled.extend([line, "\n"]);
            continue;
        };
        let (indent, counter, turns) = read_head(head, wgsl).expect("it has the form of `MARK`");
        let end = lines.iter().position(|line| line.strip_prefix(indent) == Some("}"));
        let body = lines.split_off(..=end.expect("the loop ends")).unwrap_or_default();
        for turn in 0..turns {
            *unrolled += &format!("{indent}{{ const {counter} = {turn}u;\n");
            spell(body, wgsl, unrolled);
        }
    }
}

fn read_head<'a>(head: &'a str, wgsl: &'a str) -> Option<(&'a str, &'a str, usize)> {
    let (indent, rest) = head.split_once("for (var ")?;
    let (bound, counter) = rest.split_once(" < ")?.1.split_once("; ")?;
    let number = wgsl.split_once(&format!("const {bound} = ")).map_or(bound, |parts| parts.1);
    Some((indent, counter, number.split_once('u')?.0.parse().ok()?))
}

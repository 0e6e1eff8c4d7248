//! Writes the shader that transforms a few lines of one block's length in a workgroup.
//!
//! It is Stockham's algorithm, which needs no reordering. In each round a thread gathers the
//! points of a butterfly, transforms them in its registers, and scatters them. The first round
//! gathers from the input and the last scatters to the output, so only the rounds between meet in
//! workgroup memory.

use std::fmt::Write as _;

use super::butterfly;
use super::factors::{TILE, radices};
use crate::plan::THREADS;

pub(super) struct Block {
    pub len: usize,
    /// Whether neighbours in memory are of neighbouring lines, and not of the same line.
    pub reads_across: bool,
    pub writes_across: bool,
}

struct Round {
    nth: usize,
    radix: usize,
    /// The product of the radices before it.
    done: usize,
    is_last: bool,
}

impl Block {
    /// How many lines a workgroup takes.
    pub fn lines(&self) -> usize {
        TILE / self.len
    }

    pub fn wgsl(&self) -> String {
        let radices = radices(self.len);
        let (mut functions, mut run, mut done) = (String::new(), String::new(), 1);
        for (nth, &radix) in radices.iter().enumerate() {
            let round = Round { nth, radix, done, is_last: nth + 1 == radices.len() };
            functions += &self.gather(&round);
            functions += &self.scatter(&round);
            run += &self.run(&round);
            done *= radix;
        }
        format!(
            "{functions}fn run(group: u32, thread: u32) {{\n    first_line = group * LINES;\n{run}}}"
        )
    }

    /// Names the `line` of a butterfly and its number `j` there, so that neighbouring threads
    /// touch neighbouring memory.
    fn locate(&self, round: &Round) -> String {
        let each = self.len / round.radix;
        match if round.is_last && round.nth > 0 { self.writes_across } else { self.reads_across } {
            true => "    let line = butterfly % LINES;\n    let j = butterfly / LINES;\n".into(),
            false => {
                format!("    let line = butterfly / {each}u;\n    let j = butterfly % {each}u;\n")
            }
        }
    }

    fn gather(&self, round: &Round) -> String {
        let Round { nth, radix, done, .. } = *round;
        let step = self.len / radix;
        let point = |q: usize| match (nth, q) {
            (0, _) => format!("load(source(line), j + {}u)", q * step),
            (_, 0) => "tile[slot(line, j)]".into(),
            _ => {
                let twiddle = format!("block_roots[j % {done}u * {}u]", q * step / done);
                format!("product(tile[slot(line, j + {}u)], {twiddle})", q * step)
            }
        };
        let body = self.locate(round) + &butterfly::body((0..radix).map(point));
        format!("fn gather{nth}(butterfly: u32) -> array<vec2f, {radix}> {{\n{body}}}\n")
    }

    fn scatter(&self, round: &Round) -> String {
        let Round { nth, radix, done, is_last } = *round;
        let mut body = self.locate(round);
        _ = writeln!(body, "    let first = (j - j % {done}u) * {radix}u + j % {done}u;");
        for q in 0..radix {
            _ = match is_last {
                true => writeln!(body, "    store(line, first + {}u, points[{q}]);", q * done),
                false => {
                    writeln!(body, "    tile[slot(line, first + {}u)] = points[{q}];", q * done)
                }
            };
        }
        format!("fn scatter{nth}(butterfly: u32, points: array<vec2f, {radix}>) {{\n{body}}}\n")
    }

    fn run(&self, round: &Round) -> String {
        let Round { nth, radix, is_last, .. } = *round;
        let butterflies = self.lines() * self.len / radix;
        let (mut gathers, mut scatters) = (String::new(), String::new());
        for first in (0..butterflies).step_by(THREADS) {
            let (held, mine) = (format!("held{nth}_{first}"), format!("thread + {first}u"));
            let exists = format!("if {mine} < {butterflies}u");
            _ = writeln!(gathers, "    var {held}: array<vec2f, {radix}>;");
            _ = writeln!(gathers, "    {exists} {{ {held} = gather{nth}({mine}); }}");
            _ = writeln!(scatters, "    {exists} {{ scatter{nth}({mine}, {held}); }}");
        }
        let barrier = |needed| if needed { "    workgroupBarrier();\n" } else { "" };
        [&gathers, barrier(nth > 0 && !is_last), &scatters, barrier(!is_last)].concat()
    }
}

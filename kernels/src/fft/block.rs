//! Writes the shader that transforms a few lines of one block's length in a workgroup.
//!
//! It is Stockham's algorithm, which needs no reordering. In each round a thread gathers the
//! points of a butterfly, transforms them in its registers, and scatters them. The first round
//! gathers from the input and the last scatters to the output, so only the rounds between meet in
//! workgroup memory. Real parts cross it before imaginary ones, which doubles what it can serve.

use std::fmt::Write as _;

use super::butterfly;
use super::factors::even_factors;
use super::roots::root;
use crate::Complex32;
use crate::plan::{Pass, THREADS};

/// Workgroup memory has this many banks, and most GPUs run this many threads together.
const WARP: usize = 32;
const USUAL_RADIX: usize = 16;
/// A workgroup takes rows until it has about this many points.
const POINTS_OF_ROWS: usize = 2048;
/// The same for strided lines, of which more make better use of a cache line.
const POINTS_ACROSS: usize = 4096;
/// Four lines then fill a sector of memory.
pub(super) const LONGEST_ACROSS: usize = POINTS_ACROSS / 4;
/// A longer one would not fit the threads' registers.
pub(super) const LONGEST_ROW: usize = 8192;

pub(super) struct Block {
    pub len: usize,
    /// How many lines a workgroup takes.
    lines: usize,
    /// Whether neighbours in memory are of neighbouring lines, and not of the same line.
    reads_across: bool,
    writes_across: bool,
    /// Whether `store` also wants the point at the opposite frequency.
    mirrors: bool,
}

struct Round {
    nth: usize,
    radix: usize,
    /// The product of the radices before it.
    done: usize,
    /// In all the lines.
    butterflies: usize,
    threads: usize,
}

impl Round {
    /// The names of the butterflies that a thread takes, and the conditions on which they exist.
    fn turns(&self) -> impl Iterator<Item = (String, String)> {
        (0..self.butterflies).step_by(self.threads).enumerate().map(|(turn, first)| {
            let exists = format!("thread < {}u", self.butterflies - first);
            let is_full = first + self.threads <= self.butterflies;
            (format!("{}_{turn}", self.nth), if is_full { "true".into() } else { exists })
        })
    }

    /// Where point `q` of a butterfly's result belongs in its line.
    fn destination(&self, turn: &str, q: usize) -> String {
        format!("first{turn} + {}u", q * self.done)
    }
}

impl Block {
    pub fn new(len: usize, reads_across: bool, writes_across: bool) -> Self {
        let points = if reads_across { POINTS_ACROSS } else { POINTS_OF_ROWS };
        // A power of two keeps to whole sectors, and no thread has more than a few butterflies.
        let lines = (1 << (points / len).max(1).ilog2()).min(THREADS);
        Self { len, lines, reads_across, writes_across, mirrors: false }
    }

    pub fn mirrors(self, mirrors: bool) -> Self {
        Self { mirrors, ..self }
    }

    fn rounds(&self) -> Vec<Round> {
        // A thread should have about one butterfly in each round.
        let most = self.len.div_ceil(THREADS).next_power_of_two().max(USUAL_RADIX);
        let radices = even_factors(self.len, most).expect("a block has only small primes");
        let (points, mut done) = (self.lines * self.len, 1);
        let fewest = points / radices[0];
        let threads = fewest.div_ceil(fewest.div_ceil(THREADS)).next_multiple_of(WARP);
        let round = |(nth, radix)| {
            done *= radix;
            Round { nth, radix, done: done / radix, butterflies: points / radix, threads }
        };
        radices.into_iter().enumerate().map(round).collect()
    }

    /// Round after round, with neighbouring threads' side by side. The rounds before one take
    /// `done - 1` places, since no butterfly turns its first point.
    pub fn twiddles(&self) -> Vec<Complex32> {
        let of_round = |Round { radix, done, .. }| {
            (done..done * radix)
                .map(move |at| root((at / done * (at % done)) as u64, (done * radix) as u64))
        };
        self.rounds().into_iter().flat_map(of_round).collect()
    }

    /// `ends` defines `source`, `load` and `store`, as `trip.wgsl` does.
    pub fn pass(&self, ends: &str, lines: usize) -> Pass {
        let (rounds, mut functions, mut run) = (self.rounds(), String::new(), String::new());
        for round in &rounds {
            functions += &self.butterfly(round);
            run += &self.locate(round, round.nth + 1 == rounds.len());
            run += &match round.nth {
                0 => self.load(round),
                nth => self.exchange(&rounds[nth - 1], round, |turn, q| {
                    format!("j{turn} + {}u", q * self.len / round.radix)
                }),
            };
            for (turn, _) in round.turns() {
                let nth = round.nth;
                _ = writeln!(run, "let out{turn} = butterfly{nth}(in{turn}, j{turn});");
            }
        }
        run += &self.store(&rounds[rounds.len() - 1]);
        let points = self.lines * self.len;
        Pass::groups("fft", ends, lines.div_ceil(self.lines))
            .include(include_str!("tile.wgsl"))
            .include(&format!("{functions}fn run(group: u32, thread: u32) {{\n{run}}}"))
            .threads(rounds[0].threads)
            .cost(points * 128)
            .constant("BLOCK", self.len)
            .constant("LINES", self.lines)
            .constant("TILE", points.next_multiple_of(WARP))
            .flag("READS_ACROSS", self.reads_across)
            .flag("WRITES_ACROSS", self.writes_across)
            .count("lines", lines)
    }

    fn butterfly(&self, &Round { nth, radix, done, .. }: &Round) -> String {
        let twiddle = |q: usize| format!("twiddles[j % {done}u + {}u]", q * done - 1);
        let point = |q: usize| match (nth, q) {
            (0, _) | (_, 0) => format!("points[{q}]"),
            _ => format!("product(points[{q}], {})", twiddle(q)),
        };
        let (array, body) =
            (format!("array<vec2f, {radix}>"), butterfly::body((0..radix).map(point)));
        format!("fn butterfly{nth}(points: {array}, j: u32) -> {array} {{\n{body}}}\n")
    }

    /// Names the `line` of each butterfly and its number `j` there, so that neighbouring threads
    /// touch neighbouring memory. Threads with none left repeat the last.
    fn locate(&self, round: &Round, is_last: bool) -> String {
        let Round { nth, radix, done, butterflies, threads } = *round;
        let is_across = if is_last && nth > 0 { self.writes_across } else { self.reads_across };
        let (each, mut wgsl) = (self.len / radix, String::new());
        for (first, (turn, _)) in (0..).step_by(threads).zip(round.turns()) {
            let mine = format!("min(thread + {first}u, {}u)", butterflies - 1);
            let (line, j) = match is_across {
                true => (format!("{mine} % LINES"), format!("{mine} / LINES")),
                false => (format!("{mine} / {each}u"), format!("{mine} % {each}u")),
            };
            let first = format!("j{turn} / {done}u * {}u + j{turn} % {done}u", done * radix);
            _ = writeln!(wgsl, "let line{turn} = {line};\nlet j{turn} = {j};");
            _ = writeln!(wgsl, "let first{turn} = {first};");
        }
        wgsl
    }

    fn load(&self, round: &Round) -> String {
        let mut wgsl = String::new();
        for (turn, _) in round.turns() {
            let firsts = (0..self.len).step_by(self.len / round.radix);
            let points = firsts.map(|first| format!("load(source{turn}, j{turn} + {first}u)"));
            _ = writeln!(wgsl, "let source{turn} = source(group * LINES + line{turn});");
            _ = writeln!(wgsl, "let in{turn} = array({});", points.collect::<Vec<_>>().join(", "));
        }
        wgsl
    }

    /// Scatters the results of one round, and gives each butterfly of another the points it wants.
    fn exchange(&self, from: &Round, to: &Round, wanted: impl Fn(&str, usize) -> String) -> String {
        let (name, mut wgsl) = (if from.nth == to.nth { "mirror" } else { "in" }, String::new());
        for (turn, _) in to.turns() {
            _ = writeln!(wgsl, "var {name}{turn}: array<vec2f, {}>;", to.radix);
        }
        for part in ['x', 'y'] {
            if from.nth > 0 || part == 'y' {
                wgsl += "workgroupBarrier();\n";
            }
            for (turn, exists) in from.turns() {
                _ = writeln!(wgsl, "if {exists} {{");
                for q in 0..from.radix {
                    let point = from.destination(&turn, q);
                    _ = writeln!(wgsl, "tile[slot(line{turn}, {point})] = out{turn}[{q}].{part};");
                }
                wgsl += "}\n";
            }
            wgsl += "workgroupBarrier();\n";
            for (turn, _) in to.turns() {
                for q in 0..to.radix {
                    let point = wanted(&turn, q);
                    _ = writeln!(
                        wgsl,
                        "{name}{turn}[{q}].{part} = tile[slot(line{turn}, {point})];"
                    );
                }
            }
        }
        wgsl
    }

    fn store(&self, round: &Round) -> String {
        let opposite =
            |turn: &str, q| format!("(BLOCK - ({})) % BLOCK", round.destination(turn, q));
        let mut wgsl = if self.mirrors { self.exchange(round, round, opposite) } else { "".into() };
        for (turn, exists) in round.turns() {
            let line = format!("group * LINES + line{turn}");
            _ = writeln!(wgsl, "if {exists} && {line} < job.lines {{");
            for q in 0..round.radix {
                let point = round.destination(&turn, q);
                let mirror = if self.mirrors { format!(", mirror{turn}[{q}]") } else { "".into() };
                _ = writeln!(wgsl, "store({line}, {point}, out{turn}[{q}]{mirror});");
            }
            wgsl += "}\n";
        }
        wgsl
    }
}

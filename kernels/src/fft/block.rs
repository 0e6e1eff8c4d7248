//! Generates the shader in which a workgroup transforms a few lines. A line is the points of one
//! transform, and a block is a transform short enough to fit a workgroup.
//!
//! It uses Stockham's algorithm, which needs no bit reversal. In each round a thread gathers the
//! points of a butterfly, transforms them in registers, and scatters them. The first round reads
//! the input and the last writes the output. Between rounds the points pass through workgroup
//! memory, real parts first and then imaginary ones, which halves the memory needed.

use std::fmt::Write as _;
use std::ops::Range;

use num_complex::Complex32;

use super::butterfly;
use super::factors::balanced_factors;
use super::roots::root;
use crate::plan::{Pass, THREADS};

/// Workgroup memory has this many banks, and most GPUs run this many threads together.
const WARP: usize = 32;
const DEFAULT_RADIX: usize = 16;
/// A workgroup takes rows until it has about this many points.
const ROW_POINTS_PER_GROUP: usize = 2048;
/// The same for strided lines. It is larger, since more adjacent lines use more of each cache line.
const STRIDED_POINTS_PER_GROUP: usize = 4096;
/// A workgroup then has at least four strided lines, whose adjacent points fill a 32-byte memory
/// sector.
pub(super) const MAX_STRIDED_LEN: usize = STRIDED_POINTS_PER_GROUP / 4;
/// A longer row would not fit the threads' registers.
pub(super) const MAX_ROW_LEN: usize = 8192;

/// A large block has a workgroup of this many threads. It is a row of [`MAX_ROW_LEN`], or columns
/// of a length among [`LARGE_COLUMNS`], which would otherwise take two passes.
pub(super) const LARGE_THREADS: usize = 512;
pub(super) const LARGE_COLUMNS: [usize; 2] = [2048, 4096];
/// A large block of columns has this many points, and needs half as many words of workgroup memory.
pub(super) const LARGE_POINTS: usize = 1 << 14;
/// A large block loads the twiddle factors for powers up to this and for its multiples, and makes
/// the rest from those.
const TWIDDLE_STEP: usize = 4;

pub(super) struct Block {
    pub len: usize,
    /// How many lines a workgroup takes.
    lines: usize,
    is_large: bool,
    /// Whether a line's points are strided, so that adjacent elements belong to adjacent lines.
    reads_strided: bool,
    writes_strided: bool,
    /// Whether `store` also takes the point at the opposite frequency.
    mirrors: bool,
}

struct Round {
    nth: usize,
    radix: usize,
    /// The length of the sub-transforms finished so far, which is the product of the earlier
    /// radices.
    sub_len: usize,
    /// The number of butterflies in all the workgroup's lines.
    butterflies: usize,
    threads: usize,
}

impl Round {
    /// For each butterfly that a thread computes: the suffix of its WGSL variables, and the WGSL
    /// condition under which the thread has it.
    fn thread_butterflies(&self) -> impl Iterator<Item = (String, String)> {
        self.thread_butterflies_in(0..self.butterflies)
    }

    /// The same, for those of the workgroup's butterflies that are in `range`.
    fn thread_butterflies_in(&self, range: Range<usize>) -> impl Iterator<Item = (String, String)> {
        (0..range.end).step_by(self.threads).enumerate().filter_map(move |(id, first)| {
            let [start, end] = [range.start.saturating_sub(first), range.end - first];
            let exists = match (start, end >= self.threads) {
                (0, true) => "true".into(),
                (0, false) => format!("thread < {end}u"),
                _ => format!("thread >= {start}u && thread < {end}u"),
            };
            (start < self.threads).then(|| (format!("{}_{id}", self.nth), exists))
        })
    }

    /// Where point `q` of a butterfly's result belongs in its line.
    fn destination(&self, id: &str, q: usize) -> String {
        format!("first{id} + {}u", q * self.sub_len)
    }
}

impl Block {
    pub fn new(len: usize, reads_strided: bool, writes_strided: bool) -> Self {
        let points = if reads_strided { STRIDED_POINTS_PER_GROUP } else { ROW_POINTS_PER_GROUP };
        // A power of two uses whole sectors. The cap leaves each thread only a few butterflies.
        let lines = (1 << (points / len).max(1).ilog2()).min(THREADS);
        Self { len, lines, is_large: false, reads_strided, writes_strided, mirrors: false }
    }

    pub fn large(len: usize, is_strided: bool) -> Self {
        let lines = if is_strided { LARGE_POINTS / len } else { 1 };
        Self { lines, is_large: true, ..Self::new(len, is_strided, is_strided) }
    }

    /// The points pass through workgroup memory in this many slices of each line. Less workgroup
    /// memory leaves more for the cache.
    fn slices(&self) -> usize {
        if self.is_large { 2 } else { 1 }
    }

    fn max_threads(&self) -> usize {
        if self.is_large { LARGE_THREADS } else { THREADS }
    }

    pub fn mirrors(self, mirrors: bool) -> Self {
        Self { mirrors, ..self }
    }

    pub fn radices(&self) -> Vec<usize> {
        // A thread should have about one butterfly in each round.
        let max = self.len.div_ceil(self.max_threads()).next_power_of_two().max(DEFAULT_RADIX);
        balanced_factors(self.len, max).expect("a block has only small primes")
    }

    fn rounds(&self) -> Vec<Round> {
        let (radices, points, mut sub_len) = (self.radices(), self.lines * self.len, 1);
        let min_butterflies = points / radices[0];
        let per_thread = min_butterflies.div_ceil(self.max_threads());
        let threads = min_butterflies.div_ceil(per_thread).next_multiple_of(WARP);
        let round = |(nth, radix)| {
            sub_len *= radix;
            Round { nth, radix, sub_len: sub_len / radix, butterflies: points / radix, threads }
        };
        radices.into_iter().enumerate().map(round).collect()
    }

    /// The twiddle factors of each round in turn, with those of adjacent threads adjacent. A
    /// round's factors start at `sub_len - 1`, since a butterfly's first point needs none.
    /// On an H100, computing them all in the shader is no faster than this table.
    pub fn twiddles(&self) -> Vec<Complex32> {
        let of_round = |Round { radix, sub_len, .. }| {
            (sub_len..sub_len * radix).map(move |at| {
                root((at / sub_len * (at % sub_len)) as u64, (sub_len * radix) as u64)
            })
        };
        self.rounds().into_iter().flat_map(of_round).collect()
    }

    /// `io_wgsl` defines `source`, `load` and `store`, as `stockham.wgsl` does.
    pub fn pass(&self, io_wgsl: &str, lines: usize) -> Pass {
        let (rounds, mut functions, mut run) = (self.rounds(), String::new(), String::new());
        for round in &rounds {
            functions += &self.butterfly(round);
            run += &self.locate(round, round.nth + 1 == rounds.len());
            run += &match round.nth {
                0 => self.load(round),
                nth => self.exchange(&rounds[nth - 1], round, |id, q| {
                    format!("j{id} + {}u", q * self.len / round.radix % (self.len / self.slices()))
                }),
            };
            for (id, _) in round.thread_butterflies() {
                let nth = round.nth;
                _ = writeln!(run, "let out{id} = butterfly{nth}(in{id}, j{id});");
            }
        }
        run += &self.store(&rounds[rounds.len() - 1]);
        let points = self.lines * self.len;
        Pass::groups("fft", io_wgsl, lines.div_ceil(self.lines))
            .include(include_str!("tile.wgsl"))
            .include(&format!("{functions}fn run(group: u32, thread: u32) {{\n{run}}}"))
            .threads(rounds[0].threads)
            .cost(points * 128)
            .constant("BLOCK", self.len)
            .constant("LINES", self.lines)
            .constant("TILE", (points / self.slices()).next_multiple_of(WARP))
            .flag("READS_STRIDED", self.reads_strided)
            .flag("WRITES_STRIDED", self.writes_strided)
            .count("lines", lines)
    }

    fn butterfly(&self, &Round { nth, radix, sub_len, .. }: &Round) -> String {
        let loaded = |q: usize| format!("twiddles[j % {sub_len}u + {}u]", q * sub_len - 1);
        let twiddle = |q: usize| match q % TWIDDLE_STEP {
            rest if self.is_large && rest > 0 && rest < q => {
                format!("complex_mul({}, {})", loaded(rest), loaded(q - rest))
            }
            _ => loaded(q),
        };
        let point = |q: usize| match (nth, q) {
            (0, _) | (_, 0) => format!("points[{q}]"),
            _ => format!("complex_mul(points[{q}], {})", twiddle(q)),
        };
        let (array, body) =
            (format!("array<vec2f, {radix}>"), butterfly::body((0..radix).map(point)));
        format!("fn butterfly{nth}(points: {array}, j: u32) -> {array} {{\n{body}}}\n")
    }

    /// Declares each butterfly's `line`, and its index `j` in that line, so that adjacent threads
    /// touch adjacent memory. Surplus threads repeat the last butterfly.
    fn locate(&self, round: &Round, is_last: bool) -> String {
        let Round { nth, radix, sub_len, butterflies, threads } = *round;
        let is_strided = if is_last && nth > 0 { self.writes_strided } else { self.reads_strided };
        let (per_line, mut wgsl) = (self.len / radix, String::new());
        for (first, (id, _)) in (0..).step_by(threads).zip(round.thread_butterflies()) {
            let butterfly = format!("min(thread + {first}u, {}u)", butterflies - 1);
            let (line, j) = match is_strided {
                true => (format!("{butterfly} % LINES"), format!("{butterfly} / LINES")),
                false => {
                    (format!("{butterfly} / {per_line}u"), format!("{butterfly} % {per_line}u"))
                }
            };
            let first = format!("j{id} / {sub_len}u * {}u + j{id} % {sub_len}u", sub_len * radix);
            _ = writeln!(wgsl, "let line{id} = {line};\nlet j{id} = {j};");
            _ = writeln!(wgsl, "let first{id} = {first};");
        }
        wgsl
    }

    fn load(&self, round: &Round) -> String {
        let mut wgsl = String::new();
        for (id, _) in round.thread_butterflies() {
            let firsts = (0..self.len).step_by(self.len / round.radix);
            let points = firsts.map(|first| format!("load(source{id}, j{id} + {first}u)"));
            _ = writeln!(wgsl, "let source{id} = source(group * LINES + line{id});");
            _ = writeln!(wgsl, "let in{id} = array({});", points.collect::<Vec<_>>().join(", "));
        }
        wgsl
    }

    /// Writes the results of round `from` to workgroup memory, and reads the points that each
    /// butterfly of round `to` needs.
    fn exchange(
        &self,
        from: &Round,
        to: &Round,
        wanted_point: impl Fn(&str, usize) -> String,
    ) -> String {
        let (name, mut wgsl) = (if from.nth == to.nth { "mirror" } else { "in" }, String::new());
        for (id, _) in to.thread_butterflies() {
            _ = writeln!(wgsl, "var {name}{id}: array<vec2f, {}>;", to.radix);
        }
        // A slice takes the results of a run of butterflies, and holds a run of the points of
        // each butterfly of the next round.
        let [slice_len, writers, reads] =
            [self.len, from.butterflies, to.radix].map(|whole| whole / self.slices());
        let turns = (0..self.slices()).flat_map(|slice| [(slice, 'x'), (slice, 'y')]);
        for (turn, (slice, part)) in turns.enumerate() {
            if from.nth > 0 || turn > 0 {
                wgsl += "workgroupBarrier();\n";
            }
            for (id, exists) in from.thread_butterflies_in(slice * writers..(slice + 1) * writers) {
                _ = writeln!(wgsl, "if {exists} {{");
                for q in 0..from.radix {
                    let point = format!("{} - {}u", from.destination(&id, q), slice * slice_len);
                    _ = writeln!(wgsl, "tile[slot(line{id}, {point})] = out{id}[{q}].{part};");
                }
                wgsl += "}\n";
            }
            wgsl += "workgroupBarrier();\n";
            for (id, _) in to.thread_butterflies() {
                for q in slice * reads..(slice + 1) * reads {
                    let point = wanted_point(&id, q);
                    _ = writeln!(wgsl, "{name}{id}[{q}].{part} = tile[slot(line{id}, {point})];");
                }
            }
        }
        wgsl
    }

    fn store(&self, round: &Round) -> String {
        let opposite = |id: &str, q| format!("(BLOCK - ({})) % BLOCK", round.destination(id, q));
        let mut wgsl = if self.mirrors { self.exchange(round, round, opposite) } else { "".into() };
        for (id, exists) in round.thread_butterflies() {
            let line = format!("group * LINES + line{id}");
            _ = writeln!(wgsl, "if {exists} && {line} < params.lines {{");
            for q in 0..round.radix {
                let point = round.destination(&id, q);
                let mirror = if self.mirrors { format!(", mirror{id}[{q}]") } else { "".into() };
                _ = writeln!(wgsl, "store({line}, {point}, out{id}[{q}]{mirror});");
            }
            wgsl += "}\n";
        }
        wgsl
    }
}

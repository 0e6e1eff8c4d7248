//! Writes a short forward transform as straight-line WGSL.

use std::fmt::Write as _;

use super::roots::root;

/// The WGSL generated so far. Each statement declares one complex value.
#[derive(Default)]
struct Statements {
    wgsl: String,
    count: usize,
}

impl Statements {
    fn declare(&mut self, expression: String) -> String {
        self.count += 1;
        _ = writeln!(self.wgsl, "    let t{} = {expression};", self.count);
        format!("t{}", self.count)
    }

    fn transform(&mut self, x: &[String]) -> Vec<String> {
        match x.len() {
            1 => x.to_vec(),
            len if len.is_multiple_of(2) => self.radix_2(x),
            _ => self.odd_radix(x),
        }
    }

    /// Cooley and Tukey's split into the even and the odd points.
    fn radix_2(&mut self, x: &[String]) -> Vec<String> {
        let len = x.len();
        let [even, odd] = [0, 1].map(|first| {
            self.transform(&x[first..].iter().step_by(2).cloned().collect::<Vec<_>>())
        });
        let mut spectrum = vec![String::new(); len];
        for (k, (even, odd)) in even.iter().zip(odd).enumerate() {
            let w = root(k as u64, len as u64);
            let twiddled = match k {
                0 => odd,
                _ if 4 * k == len => self.declare(format!("vec2({odd}.y, -{odd}.x)")),
                _ => self.declare(format!("complex_mul({odd}, vec2f({:?}, {:?}))", w.re, w.im)),
            };
            spectrum[k] = self.declare(format!("{even} + {twiddled}"));
            spectrum[k + len / 2] = self.declare(format!("{even} - {twiddled}"));
        }
        spectrum
    }

    /// A direct transform of odd length. Points k and -k have equal cosines and opposite sines, and
    /// so do bins k and -k, which saves most of the multiplications.
    fn odd_radix(&mut self, x: &[String]) -> Vec<String> {
        let (len, pairs) = (x.len(), 1..=x.len() / 2);
        let [sums, differences] = ['+', '-'].map(|sign| {
            pairs
                .clone()
                .map(|k| self.declare(format!("{} {sign} {}", x[k], x[len - k])))
                .collect::<Vec<_>>()
        });
        let mut spectrum = vec![self.declare(format!("{} + {}", x[0], sums.join(" + "))); len];
        for bin in pairs {
            let weighted = |terms: &[String], part: fn(num_complex::Complex32) -> f32| {
                let term =
                    |(k, term)| format!("{term} * {:?}", part(root(k * bin as u64, len as u64)));
                (1..).zip(terms).map(term).collect::<Vec<_>>().join(" + ")
            };
            let even = self.declare(format!("{} + {}", x[0], weighted(&sums, |w| w.re)));
            let odd = self.declare(weighted(&differences, |w| w.im));
            spectrum[bin] = self.declare(format!("{even} + vec2(-{odd}.y, {odd}.x)"));
            spectrum[len - bin] = self.declare(format!("{even} - vec2(-{odd}.y, {odd}.x)"));
        }
        spectrum
    }
}

/// The body of a function that returns the transform of `points`, which are expressions.
pub(super) fn body(points: impl Iterator<Item = String>) -> String {
    let mut statements = Statements::default();
    let points: Vec<_> = points.map(|point| statements.declare(point)).collect();
    let spectrum = statements.transform(&points);
    format!("{}    return array({});\n", statements.wgsl, spectrum.join(", "))
}

//! Writes a short forward transform as straight-line WGSL.

use std::fmt::Write as _;

use super::roots::root;

/// The statements so far. Each names one complex value.
#[derive(Default)]
struct Lines {
    wgsl: String,
    count: usize,
}

impl Lines {
    fn name(&mut self, expression: String) -> String {
        self.count += 1;
        _ = writeln!(self.wgsl, "    let t{} = {expression};", self.count);
        format!("t{}", self.count)
    }

    fn transform(&mut self, x: &[String]) -> Vec<String> {
        match x.len() {
            1 => x.to_vec(),
            len if len.is_multiple_of(2) => self.by_halves(x),
            _ => self.by_symmetry(x),
        }
    }

    /// Cooley and Tukey's split into the even and the odd points.
    fn by_halves(&mut self, x: &[String]) -> Vec<String> {
        let len = x.len();
        let [even, odd] = [0, 1].map(|first| {
            self.transform(&x[first..].iter().step_by(2).cloned().collect::<Vec<_>>())
        });
        let mut spectrum = vec![String::new(); len];
        for (k, (even, odd)) in even.iter().zip(odd).enumerate() {
            let w = root(k as u64, len as u64);
            let turned = match k {
                0 => odd,
                _ if 4 * k == len => self.name(format!("vec2({odd}.y, -{odd}.x)")),
                _ => self.name(format!("product({odd}, vec2f({:?}, {:?}))", w.re, w.im)),
            };
            spectrum[k] = self.name(format!("{even} + {turned}"));
            spectrum[k + len / 2] = self.name(format!("{even} - {turned}"));
        }
        spectrum
    }

    /// At an odd length, points k and -k share their cosines, and so do the bins.
    fn by_symmetry(&mut self, x: &[String]) -> Vec<String> {
        let (len, pairs) = (x.len(), 1..=x.len() / 2);
        let [sums, differences] = ['+', '-'].map(|sign| {
            pairs
                .clone()
                .map(|k| self.name(format!("{} {sign} {}", x[k], x[len - k])))
                .collect::<Vec<_>>()
        });
        let mut spectrum = vec![self.name(format!("{} + {}", x[0], sums.join(" + "))); len];
        for bin in pairs {
            let weighted = |terms: &[String], part: fn(crate::Complex32) -> f32| {
                let term =
                    |(k, term)| format!("{term} * {:?}", part(root(k * bin as u64, len as u64)));
                (1..).zip(terms).map(term).collect::<Vec<_>>().join(" + ")
            };
            let even = self.name(format!("{} + {}", x[0], weighted(&sums, |w| w.re)));
            let odd = self.name(weighted(&differences, |w| w.im));
            spectrum[bin] = self.name(format!("{even} + vec2(-{odd}.y, {odd}.x)"));
            spectrum[len - bin] = self.name(format!("{even} - vec2(-{odd}.y, {odd}.x)"));
        }
        spectrum
    }
}

/// The body of a function that returns the transform of `points`, which are expressions.
pub(super) fn body(points: impl Iterator<Item = String>) -> String {
    let mut lines = Lines::default();
    let points: Vec<_> = points.map(|point| lines.name(point)).collect();
    let spectrum = lines.transform(&points);
    format!("{}    return array({});\n", lines.wgsl, spectrum.join(", "))
}

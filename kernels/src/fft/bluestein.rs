//! Lengths with a large prime factor, as Bluestein's convolution with a chirp.
//!
//! The convolution needs twice the length. Its even and its odd frequencies are computed one after
//! the other, each at half of that, so a prime just under 2²⁴ fits the same 128 MiB as 2²⁴ itself.

use num_complex::Complex32;
use rayon::prelude::*;

use super::factors::padded_len;
use super::roots::root;
use super::shape::{Axis, Transform};
use super::stockham::ComplexBuffer;
use super::{Direction, Fft};
use crate::call::CpuFft;
use crate::error::Result;
use crate::plan::{Pass, PlanBuilder};

/// A batch is transformed in chunks of at most this many points, or of one line if that is longer.
const MAX_CHUNK_POINTS: usize = 1 << 24;

/// e^(-πi · k² / len)
fn chirp(k: usize, len: usize) -> Complex32 {
    root(k as u64 * k as u64, 2 * len as u64)
}

/// The even or the odd bins of the spectrum of the convolution's kernel: the conjugate chirp,
/// centred on index zero of a cyclic array of `2 * padded` points.
fn response(len: usize, padded: usize, is_odd: bool) -> Vec<Complex32> {
    let tap = |k: usize| if k < len { chirp(k, len).conj() } else { Complex32::ZERO };
    let folded = (0..padded).into_par_iter().with_min_len(1 << 12).map(|k| match is_odd {
        true => (tap(k) - tap(padded - k)) * root(k as u64, 2 * padded as u64),
        false => tap(k) + tap(padded - k),
    });
    let forward = Transform::Complex(Direction::Forward);
    CpuFft::default().to_vec(&Fft::new(padded), forward, &folded.collect::<Vec<_>>())
}

impl PlanBuilder<'_> {
    pub(super) async fn bluestein(
        &mut self,
        axis: Axis,
        input: &ComplexBuffer,
        output: &ComplexBuffer,
    ) -> Result<()> {
        let (planner, len, padded) = (self.planner, axis.len, padded_len(axis.len));
        let (lines, blocks) =
            (input.len() / len, planner.blocks(padded, false).expect("it is padded to be smooth"));
        let lines_per_chunk = (MAX_CHUNK_POINTS / padded).clamp(1, lines);
        let (signals, spectra) = (
            self.scratch(lines_per_chunk * padded).await?,
            self.scratch(lines_per_chunk * padded).await?,
        );
        let chirps =
            || (0..len).into_par_iter().with_min_len(1 << 12).map(|k| chirp(k, len)).collect();
        let chirps = planner.table("a chirp", &[len], chirps).await?;

        for is_odd in [false, true] {
            let key = [len, is_odd.into()];
            let response =
                planner.table("a chirp's spectrum", &key, || response(len, padded, is_odd)).await?;
            for first in (0..lines).step_by(lines_per_chunk) {
                let count = lines_per_chunk.min(lines - first);
                let (signals, spectra) =
                    (signals.slice(0..count * padded)?, spectra.slice(0..count * padded)?);
                let pass = |label, wgsl, items| {
                    let pass = Pass::each(label, wgsl, items)
                        .include(include_str!("chirp.wgsl"))
                        .count("len", len)
                        .count("padded", padded)
                        .count("stride", axis.stride)
                        .count("first", first)
                        .word("is_odd", is_odd.into())
                        .float("sign", axis.sign())
                        .float("scale", (f64::from(axis.scale) / (2 * padded) as f64) as f32)
                        .reads("chirps", "vec2f", &chirps);
                    planner.with_roots(pass, 2 * padded)
                };
                let chirp_in =
                    pass("chirp in", include_str!("chirp_in.wgsl"), count * padded).await?;
                self.add(
                    chirp_in.reads("input", "vec2f", input).writes("signals", "vec2f", &signals),
                );
                self.stockham(
                    Axis::rows(padded, Direction::Forward, 1.0),
                    &blocks,
                    &signals,
                    &spectra,
                )
                .await?;
                self.multiply_spectra(&spectra, &response);
                self.stockham(
                    Axis::rows(padded, Direction::Inverse, 1.0),
                    &blocks,
                    &spectra,
                    &signals,
                )
                .await?;
                let chirp_out =
                    pass("chirp out", include_str!("chirp_out.wgsl"), count * len).await?;
                self.add(
                    chirp_out.reads("signals", "vec2f", &signals).writes("output", "vec2f", output),
                );
            }
        }
        [signals, spectra].into_iter().for_each(|scratch| self.release(scratch));
        Ok(())
    }
}

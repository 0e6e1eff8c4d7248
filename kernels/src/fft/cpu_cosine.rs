//! Cosine and sine transforms on the CPU, by the method of `cosine.wgsl`. The Fourier transform is
//! a real one, so each of its bins stands for two coefficients.

use num_complex::Complex32;
use rayon::prelude::*;

use super::Direction;
use super::cpu::make_ends_real;
use super::cpu_lines::{POINTS_PER_TASK, change_lines};
use super::roots::root;
use super::shape::{Axis, Cosine};
use crate::call::CpuFft;

struct Scratch {
    samples: Vec<f32>,
    bins: Vec<Complex32>,
    for_plan: Vec<Complex32>,
}

impl CpuFft {
    pub(super) fn cosine(
        &self,
        axis: Axis,
        cosine: Cosine,
        input: Option<&[f32]>,
        data: &mut [f32],
    ) {
        let (len, Cosine { is_sine, first_weight }) = (axis.len, cosine);
        let (forward, inverse) = self.real(len);
        let turns: Vec<_> = (0..axis.bins())
            .into_par_iter()
            .with_min_len(POINTS_PER_TASK)
            .map(|bin| root(bin as u64, 4 * len as u64) * axis.scale)
            .collect();
        let (evens, odd_sign) = (len.div_ceil(2), if is_sine { -1.0 } else { 1.0 });

        let type_2 = |line: &mut [f32], Scratch { samples, bins, for_plan }: &mut Scratch| {
            for (nth, pair) in line.chunks(2).enumerate() {
                samples[nth] = pair[0];
                pair.get(1).inspect(|&odd| samples[len - 1 - nth] = odd_sign * odd);
            }
            forward.process_with_scratch(samples, bins, for_plan).expect("the lengths fit");
            line[0] = 2.0 * first_weight * axis.scale * bins[0].re;
            for bin in 1..bins.len() {
                let turned = 2.0 * bins[bin] * turns[bin];
                (line[len - bin], line[bin]) = (-turned.im, turned.re);
            }
            if is_sine {
                line.reverse();
            }
        };
        let type_3 = |line: &mut [f32], Scratch { samples, bins, for_plan }: &mut Scratch| {
            if is_sine {
                line.reverse();
            }
            bins[0] = (first_weight * axis.scale * line[0]).into();
            for bin in 1..bins.len() {
                bins[bin] = (Complex32::new(line[bin], line[len - bin]) * turns[bin]).conj();
            }
            make_ends_real(bins, len);
            inverse.process_with_scratch(bins, samples, for_plan).expect("both ends are real");
            let (even, odd) = samples.split_at(evens);
            line.iter_mut().step_by(2).zip(even).for_each(|(to, from)| *to = *from);
            let odd = line.iter_mut().skip(1).step_by(2).zip(odd.iter().rev());
            odd.for_each(|(to, from)| *to = odd_sign * from);
        };

        let scratch = || Scratch {
            samples: forward.make_input_vec(),
            bins: forward.make_output_vec(),
            for_plan: bytemuck::zeroed_vec(
                forward.get_scratch_len().max(inverse.get_scratch_len()),
            ),
        };
        change_lines(axis, input, data, scratch, |lines, scratch| {
            for line in lines.chunks_mut(len) {
                match axis.direction {
                    Direction::Forward => type_2(line, scratch),
                    Direction::Inverse => type_3(line, scratch),
                }
            }
        });
    }
}

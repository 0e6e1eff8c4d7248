//! Kernels that pass over an array once or twice.

use gigaplate_kernels::Kernels;
use gigaplate_kernels::binning::Binning;
use gigaplate_kernels::heatmap::{ColourMap, Span};
use gigaplate_kernels::histogram::Bins;
use gigaplate_kernels::points::{Camera, Point};
use gigaplate_kernels::reduce::{Reduction, Scan};

use crate::checker::{EXACT, MAX_WORDS, Numbers, ROUNDING, Random, check, flat};

/// The elements per workgroup of a scan and of a reduction.
const SCAN_BLOCK: usize = 11_264;
const REDUCE_BLOCK: usize = 8192;
const LENGTHS: [usize; 7] = [0, 1, 3, REDUCE_BLOCK + 1, SCAN_BLOCK, SCAN_BLOCK + 6, 4_200_001];
const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

#[test]
fn reductions_and_scans_of_floats() {
    for len in LENGTHS {
        let values: Vec<_> = Random::new(len).floats(len).iter().map(|x| x + 0.5).collect();
        let mut sums = vec![0.0];
        values.iter().for_each(|&x| sums.push(sums.last().unwrap() + f64::from(x)));
        let case = format!("{len} floats");
        check(&case, &sums[len..], ROUNDING, async |k| k.reduce(Reduction::Sum, &values).await);
        check(&case, &sums[1..], ROUNDING, async |k| k.scan(Scan::Inclusive, &values).await);
        check(&case, &sums[..len], ROUNDING, async |k| k.scan(Scan::Exclusive, &values).await);
        for (reduction, pick) in
            [(Reduction::Min, f32::min as fn(_, _) -> _), (Reduction::Max, f32::max)]
        {
            if let Some(expected) = values.iter().copied().reduce(pick) {
                check(&case, &[expected.into()], EXACT, async |k| {
                    k.reduce(reduction, &values).await
                });
            }
        }
    }
}

#[test]
fn reductions_and_scans_of_integers_wrap() {
    let mut random = Random::new(5);
    let unsigned: Vec<_> = (0..70_001).map(|_| random.below(1 << 32) as u32).collect();
    let signed: Vec<_> = unsigned.iter().map(|&x| x as i32).collect();
    let mut sums = vec![0_u32];
    unsigned.iter().for_each(|&x| sums.push(sums.last().unwrap().wrapping_add(x)));
    check("a scan of u32", &sums.numbers()[1..], EXACT, async |k| {
        k.scan(Scan::Inclusive, &unsigned).await
    });
    let expected = [
        (Reduction::Sum, sums[70_001], sums[70_001] as i32),
        (Reduction::Min, *unsigned.iter().min().unwrap(), *signed.iter().min().unwrap()),
        (Reduction::Max, *unsigned.iter().max().unwrap(), *signed.iter().max().unwrap()),
    ];
    for (reduction, of_unsigned, of_signed) in expected {
        check("u32", &[of_unsigned.into()], EXACT, async |k| k.reduce(reduction, &unsigned).await);
        check("i32", &[of_signed.into()], EXACT, async |k| k.reduce(reduction, &signed).await);
    }
}

#[test]
fn a_scan_through_many_sections_of_blocks() {
    let ones = vec![1_u32; 15_000_001];
    let sums: Vec<_> = (1..=ones.len()).map(|sum| sum as f64).collect();
    check("large: a scan", &sums, EXACT, async |k| k.scan(Scan::Inclusive, &ones).await);
}

/// A block's total that has the bits of `UNLIKELY` in `scan.wgsl` is never seen to arrive, so the
/// blocks after it are all left for the later dispatches, on any device.
#[test]
fn a_scan_whose_blocks_give_up_waiting() {
    let mut values = vec![0_u32; 2 * 256 * SCAN_BLOCK + 9];
    values[0] = 0xffd3_a5c7;
    values[256 * SCAN_BLOCK..].fill(3);
    let add = |sum: &mut u32, value: &u32| {
        *sum = sum.wrapping_add(*value);
        Some(f64::from(*sum))
    };
    let sums: Vec<_> = values.iter().scan(0, add).collect();
    check("large: a late scan", &sums, EXACT, async |k| k.scan(Scan::Inclusive, &values).await);
}

#[test]
fn nan_spreads_through_reductions_and_scans() {
    for nan in [NAN, -NAN] {
        let mut values = vec![-1.0; 5000];
        values[3000] = nan;
        for reduction in [Reduction::Sum, Reduction::Min, Reduction::Max] {
            check("a NaN", &[f64::NAN], EXACT, async |k| k.reduce(reduction, &values).await);
        }
        let sums: Vec<_> =
            (1..=5000).map(|i| if i > 3000 { f64::NAN } else { -f64::from(i) }).collect();
        check("a NaN", &sums, EXACT, async |k| k.scan(Scan::Inclusive, &values).await);
    }
    let ends = [-INFINITY, INFINITY];
    check("infinities", &[f64::NEG_INFINITY], EXACT, async |k| {
        k.reduce(Reduction::Min, &ends).await
    });
}

#[test]
fn counts_go_past_2_to_the_24() {
    let (ones, count) = (vec![1.0; MAX_WORDS - 1], [(MAX_WORDS - 1) as f64]);
    let bins = Bins::linear(1, 0.0, 2.0).unwrap();
    check("large: a histogram", &count, EXACT, async |k| k.histogram(&bins, &ones).await);
    check("large: a sum", &count, 1e-7, async |k| k.reduce(Reduction::Sum, &ones).await);
    let (keys, len) = (vec![0; (1 << 24) + 3], (1 << 24) + 3);
    check("large: a bin", &[1.0, len as f64], EXACT, async |k| {
        let bin = k.binning(&Binning::new(1), &keys, &ones[..len]).await?.value[0];
        Ok(vec![f64::from(bin.mean), bin.count.into()])
    });
}

#[test]
fn histograms_are_exact_at_the_edges() {
    let all = [
        Bins::linear(1, -1.0, 0.0),
        Bins::linear(10, -0.7, 0.9),
        Bins::linear(5000, 0.0, 1.0),
        Bins::log(77, 1e-3, 0.8),
    ];
    for bins in all.map(Result::unwrap) {
        let edges = bins.edges();
        let mut values = Random::new(edges.len()).floats(70_001);
        values.extend(edges.iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]));
        values.extend([NAN, -NAN, INFINITY, -INFINITY, -0.0]);
        for values in [&values[..0], &values[..1], &values] {
            let last = bins.count() - 1;
            let contains = |bin: usize, x: f32| {
                x >= edges[bin] && (x < edges[bin + 1] || bin == last && x == edges[bin + 1])
            };
            let expected: Vec<_> = (0..=last)
                .map(|bin| values.iter().filter(|&&x| contains(bin, x)).count() as f64)
                .collect();
            let case = format!("{} values in {} bins", values.len(), last + 1);
            check(&case, &expected, EXACT, async |k| k.histogram(&bins, values).await);
        }
    }
}

/// Compares each sum and mean relative to its own size, however small its bin's values are.
fn check_binning(bins: usize, columns: usize, keys: &[u32], values: &[f32]) {
    let mut expected = vec![[0.0; 2]; bins * columns];
    for (at, &value) in values.iter().enumerate() {
        if let Some([sum, count]) =
            expected.get_mut(keys[at / columns] as usize * columns + at % columns)
        {
            (*sum, *count) = (*sum + f64::from(value), *count + 1.0);
        }
    }
    let size = |x: f64| if x.is_normal() { x.abs() } else { 1.0 };
    let scaled = |[sum, count]: [f64; 2], found: [f64; 3]| {
        [found[0] / size(sum), found[1] / size(sum / count), found[2] - count]
    };
    let wanted: Vec<_> =
        expected.iter().flat_map(|&bin| scaled(bin, [bin[0], bin[0] / bin[1], bin[1]])).collect();
    check(
        &format!("{} values in {bins} × {columns} bins", values.len()),
        &wanted,
        2e-7,
        async |k| {
            let found = k.binning(&Binning::new(bins).columns(columns), keys, values).await?.value;
            let found = found.iter().map(|bin| [bin.sum.into(), bin.mean.into(), bin.count.into()]);
            Ok(expected
                .iter()
                .zip(found)
                .flat_map(|(&bin, found)| scaled(bin, found))
                .collect::<Vec<_>>())
        },
    );
}

#[test]
fn binning_by_key() {
    for (bins, columns, len) in [(3, 1, 0), (0, 1, 5), (1, 1, 1), (7, 3, 70_001), (3000, 1, 70_001)]
    {
        let mut random = Random::new(len);
        let keys: Vec<_> = (0..len).map(|_| random.below(bins + 2) as u32).collect();
        let scale = |at: usize| 10_f32.powi(keys[at / columns] as i32 % 50 - 25);
        let values: Vec<_> = (0..len * columns).map(|at| random.float() * scale(at)).collect();
        check_binning(bins, columns, &keys, &values);
    }
    let keys = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, u32::MAX];
    let values =
        [1.0, -NAN, 1.0, INFINITY, -INFINITY, 1.0, INFINITY, -INFINITY, 1e8, 0.25, -1e8, NAN];
    check_binning(6, 1, &keys, &values);
}

#[test]
fn heatmaps() {
    let maps = [ColourMap::Viridis, ColourMap::Grey, ColourMap::BlueRed];
    for (map, [first, last]) in maps.into_iter().zip([[-0.5, 1.5], [1.0, -1.0], [0.25, 0.25]]) {
        // The values are multiples of 1/2048, so that rounding never decides a colour.
        let mut values: Vec<_> =
            Random::new(6).floats(70_001).iter().map(|x| (x * 4096.0).round() / 2048.0).collect();
        values.extend([NAN, INFINITY, -INFINITY]);
        let colours = map.colours();
        let pixel = |&x: &f32| match (f64::from(x) - first) / (last - first) {
            _ if x.is_nan() => [0; 4],
            _ if first == last => colours[0],
            share => colours[(share * 256.0).clamp(0.0, 255.0) as usize],
        };
        for values in [&values[..0], &values[..1], &values] {
            let expected = values.iter().flat_map(pixel).collect::<Vec<_>>().numbers();
            check(&format!("{map:?} of {}", values.len()), &expected, EXACT, async |k| {
                Ok(k.heatmap(map, Span::new(first as f32, last as f32), values)
                    .await?
                    .value
                    .concat())
            });
        }
    }
    let middle = ColourMap::Viridis.colours()[128].map(f64::from);
    assert!(crate::checker::error(&middle, &[32.5, 144.6, 140.4, 255.0]) < 0.005);
}

#[test]
fn points_through_a_camera() {
    let matrix = [1.2, 0.1, 0.0, 0.1, -0.2, 0.9, 0.0, 0.0, 0.0, 0.1, 1.5, 1.2, 0.1, 0.0, 0.4, 0.8];
    let (camera, size @ [width, height]) = (Camera::new(matrix), [37, 20]);
    let project = |point: &Point| {
        let whole = [point[0], point[1], point[2], 1.0];
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| {
            (0..4).map(|i| f64::from(matrix[4 * i + row]) * f64::from(whole[i])).sum::<f64>()
        });
        ([(x / w + 1.0) / 2.0 * width as f64, (1.0 - y / w) / 2.0 * height as f64, z / w], w)
    };
    let mut points: Vec<Point> = Random::new(7).many(70_001);
    // Rounding may put a point on either side of a pixel's edge.
    points.retain(|point| project(point).0.iter().all(|x| (x - x.round()).abs() > 1e-3));
    points.extend([[NAN, 0.0, 0.0], [0.0, 0.0, INFINITY]]);
    for points in [&points[..0], &points[..1], &points] {
        let (mut projected, mut counts) = (Vec::new(), vec![0.0; width * height]);
        for ([x, y, z], w) in points.iter().map(project) {
            let in_view = w > 0.0
                && x > 0.0
                && x < width as f64
                && y > 0.0
                && y < height as f64
                && z > 0.0
                && z < 1.0;
            projected.extend(if in_view { [x, y, z] } else { [f64::NAN; 3] });
            if in_view {
                counts[y as usize * width + x as usize] += 1.0;
            }
        }
        assert!(points.len() < 2 || counts.iter().sum::<f64>() > 10_000.0);
        check("a projection", &projected, ROUNDING, async |k| {
            Ok(flat(&k.project(&camera, size, points).await?.value))
        });
        check("a density", &counts, EXACT, async |k| k.density(&camera, size, points).await);
    }
}

#[test]
fn downsampling_takes_one_point_from_each_even_run() {
    for (len, budget) in [(0, 5), (5, 0), (1, 1), (7, 100), (1000, 667), (3_000_000, 70_001)] {
        let points: Vec<_> = (0..len).map(|i| [i as f32, 1.0, 2.0]).collect();
        let pick = |seed| {
            pollster::block_on(Kernels::cpu().downsample(&points, budget, seed)).unwrap().value
        };
        let (kept, run) = (pick(1), len as f64 / budget.min(len) as f64);
        assert_eq!(kept.len(), budget.min(len));
        assert!(kept.is_sorted_by(|a, b| a[0] < b[0]));
        assert!(
            (0..)
                .zip(&kept)
                .all(|(nth, point)| (f64::from(point[0]) - (f64::from(nth) + 0.5) * run).abs()
                    <= run / 2.0 + 1.5)
        );
        assert_eq!(kept != pick(2), len > 100);
        check("a sample", &flat(&kept), EXACT, async |k| {
            Ok(flat(&k.downsample(&points, budget, 1).await?.value))
        });
    }
}

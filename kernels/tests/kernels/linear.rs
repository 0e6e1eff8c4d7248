//! Dense and sparse products.

use gigaplate_kernels::matmul::{Matmul, Weights};
use gigaplate_kernels::runtime::AdapterKind;
use gigaplate_kernels::spmv::Csr;

use crate::checker::{EXACT, Random, check, check_on_gpus, checked_gpu, is_full, size_prefix};

/// For a sum of `terms` products, added in any order.
fn bound(terms: usize) -> f64 {
    1e-7 * (terms as f64 + 4.0).sqrt()
}

fn check_product([batch, m, n, k]: [usize; 4], [transpose_a, transpose_b]: [bool; 2]) {
    let mut random = Random::new(m + n + k);
    let [a, b, c] = [m * k, k * n, m * n].map(|len| random.floats(batch * len));
    let element = |at: usize| {
        let (nth, row, column) = (at / (m * n), at / n % m, at % n);
        let a = |i| f64::from(a[nth * m * k + if transpose_a { i * m + row } else { row * k + i }]);
        let b = |i| {
            f64::from(b[nth * k * n + if transpose_b { column * k + i } else { i * n + column }])
        };
        (0..k).map(|i| a(i) * b(i)).sum::<f64>()
    };
    let product: Vec<_> = (0..c.len()).map(element).collect();
    let shape = Matmul::new(m, n, k).batch(batch);
    let shape = if transpose_a { shape.transpose_a() } else { shape };
    let shape = if transpose_b { shape.transpose_b() } else { shape };
    let case = format!("{}{shape:?}", size_prefix(c.len() * k));
    check(&case, &product, bound(k), async |kernels| kernels.matmul(&shape, &a, &b).await);

    let weights = Weights { alpha: -0.5, beta: 3.0 };
    let expected: Vec<_> =
        product.iter().zip(&c).map(|(ab, &c)| 3.0 * f64::from(c) - 0.5 * ab).collect();
    check(&case, &expected, bound(k), async |kernels| {
        kernels.matmul_add(&shape, weights, &a, &b, &c).await
    });
}

#[test]
fn matmul_of_any_shape() {
    let empty = [[1, 0, 3, 2], [1, 3, 0, 2], [1, 3, 2, 0], [0, 2, 2, 2]];
    let transposes = [[false, false], [true, true], [true, false], [false, true]];
    for shape in empty.into_iter().chain([
        [1, 1, 1, 1],
        [3, 65, 130, 7],
        [1, 600, 1, 33],
        [9, 5, 6, 70_001],
        [2, 68, 72, 19],
        [1, 30, 20, 8200],
        [1, 30, 20, 0],
    ]) {
        let tries_all = is_full() || shape == [3, 65, 130, 7];
        for &transposes in &transposes[..if tries_all { 4 } else { 2 }] {
            check_product(shape, transposes);
        }
    }
}

#[test]
fn matmul_on_large_tiles() {
    check_product([32, 129, 131, 21], [false, false]);
    check_product([32, 132, 136, 21], [true, false]);
    check_product([32, 129, 131, 21], [true, true]);
}

/// A software driver takes the aligned shader at any size, and a card only for a large product.
fn is_software() -> bool {
    checked_gpu().planner().unwrap().gpu().report().kind == AdapterKind::Software
}

#[test]
fn matmul_on_aligned_tiles() {
    let shape = if is_software() { [2, 116, 252, 32] } else { [256, 116, 500, 32] };
    let transposes = [[false, false], [true, true], [true, false], [false, true]];
    for &transposes in &transposes[..if is_full() { 4 } else { 1 }] {
        check_product(shape, transposes);
    }
}

/// Both matrices are transposed first, and the last tiles leave rests. A card takes this shader only
/// in the next test, which transposes A alone.
#[test]
fn matmul_on_aligned_tiles_with_long_sides() {
    check_product([2, 244, 248, 168], [false, true]);
}

/// Its entries repeat, so that the reference is quick, and they are integers, so that it is exact.
#[test]
#[ignore = "takes a software driver seconds; tests/run --full runs it"]
fn matmul_on_aligned_tiles_in_two_passes() {
    // On a card, the most tiles whose inputs still fit the default limits.
    let side = if is_software() { 128 } else { 4032 };
    let [m, n, k] = [side, side, 8192 + 32];
    let (a_entry, b_entry) =
        (|row: usize, i: usize| (row + i) % 3, |i: usize, column: usize| (i * i + column) % 7);
    let a: Vec<_> = (0..m * k).map(|at| a_entry(at / k, at % k) as f32).collect();
    let b: Vec<_> = (0..k * n).map(|at| b_entry(at / n, at % n) as f32).collect();
    let sum = |at: usize| (0..k).map(|i| a_entry(at / 7, i) * b_entry(i, at % 7)).sum::<usize>();
    let sums: [_; 21] = std::array::from_fn(sum);
    let expected: Vec<_> = (0..m * n).map(|at| sums[at / n % 3 * 7 + at % n % 7] as f64).collect();
    let shape = Matmul::new(m, n, k);
    check("a deep product", &expected, EXACT, async |kernels| kernels.matmul(&shape, &a, &b).await);
}

#[test]
fn matmul_of_more_than_65535_workgroups() {
    // As one grid of two rows, and then with a few left over.
    check_product([1 << 22, 2, 2, 1], [false, false]);
    check_product([4_200_000, 2, 2, 1], [false, false]);
}

#[test]
fn matmul_spreads_nan_but_never_reads_c_for_a_beta_of_zero() {
    let (shape, nan) = (Matmul::new(2, 1, 1), f32::NAN);
    let run = async |k: &gigaplate_kernels::Kernels| {
        k.matmul_add(&shape, Weights::PLAIN, &[nan, 2.0], &[3.0], &[nan; 2]).await
    };
    check("matmul with NaN", &[f64::NAN, 6.0], EXACT, run);
}

fn check_sparse(case: &str, width: usize, lengths: &[usize]) {
    let mut random = Random::new(lengths.len());
    let mut offsets = vec![0];
    lengths.iter().for_each(|&len| offsets.push(offsets.last().unwrap() + len as u32));
    let nonzeros = lengths.iter().sum();
    let columns: Vec<_> = (0..nonzeros).map(|_| random.below(width) as u32).collect();
    let (values, x) = (random.floats(nonzeros), random.floats(width));
    let term =
        |at: u32| f64::from(values[at as usize]) * f64::from(x[columns[at as usize] as usize]);
    let expected: Vec<f64> =
        offsets.windows(2).map(|row| (row[0]..row[1]).map(term).sum()).collect();
    let matrix = Csr::new(lengths.len(), width, &offsets, &columns, &values).unwrap();
    let longest = lengths.iter().copied().max().unwrap_or(0);
    let bound = bound(longest.min(1024));
    check(case, &expected, bound, async |k| k.spmv(&matrix, &x).await);

    // A matrix that stays on the device may be kept in another order.
    let zeros = vec![0.0; nonzeros];
    let pattern = Csr::new(lengths.len(), width, &offsets, &columns, &zeros).unwrap();
    for (matrix, is_set_later) in [(&matrix, false), (&pattern, true)] {
        check_on_gpus(&format!("{case}, planned"), &expected, bound, async |planner| {
            let gpu = planner.gpu();
            let matrix = matrix.upload(gpu).await?;
            if is_set_later {
                let values = gpu.buffer_from("values", &values).await?;
                planner.set_nonzeros(&matrix, &values).await?.run().await?;
            }
            let (x, y) = (gpu.buffer_from("x", &x).await?, gpu.buffer("y", lengths.len()).await?);
            planner.spmv(&matrix, &x, &y).await?.run().await?;
            Ok(gpu.read(&y).await?)
        });
    }
}

#[test]
fn spmv_with_rows_of_any_length() {
    check_sparse("no rows", 3, &[]);
    check_sparse("no columns", 0, &[0; 3]);
    check_sparse("one element", 1, &[1]);
    check_sparse("empty rows", 5, &[0; 3000]);
    check_sparse("rows about a block long", 50, &[1023, 1, 1024, 0, 1025, 2048, 0, 2049, 3]);
    check_sparse("an even matrix", 1000, &[5; 3001]);
    let mut random = Random::new(4);
    let uneven: Vec<_> = (0..20_000).map(|_| 20_000 / (1 + random.below(20_000)) - 1).collect();
    check_sparse("a power law", 9999, &[&uneven[..], &[400_000], &uneven[..99]].concat());
}

#[test]
fn spmv_of_a_matrix_that_is_wide_enough_for_bands() {
    check_sparse("three bands", 6_500_000, &[&[13; 500][..], &[0, 9000, 1]].concat());
}

//! K-means.

use gigaplate_kernels::kmeans::{KMeans, NO_CLUSTER};
use gigaplate_kernels::{Kernels, Result};
use pollster::FutureExt as _;

use crate::checker::{EXACT, Numbers, ROUNDING, Random, check, checked_gpu, flat, size_prefix};

/// Lloyd's iterations from `centres`. Returns the centres, the labels and the inertia.
fn lloyd(
    points: &[f32],
    mut centres: Vec<f64>,
    dimensions: usize,
    iterations: usize,
) -> [Vec<f64>; 3] {
    let points = flat(points);
    let nearest = |centres: &[f64], point: &[f64]| {
        let distance =
            |centre: &[f64]| centre.iter().zip(point).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        centres
            .chunks(dimensions)
            .map(distance)
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap()
    };
    for _ in 0..iterations {
        let mut sums = vec![[0.0; 2]; centres.len()];
        for point in points.chunks(dimensions) {
            let sums = sums[nearest(&centres, point).0 * dimensions..].iter_mut();
            sums.zip(point).for_each(|([sum, count], x)| (*sum, *count) = (*sum + x, *count + 1.0));
        }
        centres = sums.iter().map(|[sum, count]| sum / count).collect();
    }
    let found: Vec<_> = points.chunks(dimensions).map(|point| nearest(&centres, point)).collect();
    [
        centres,
        found.iter().map(|each| each.0 as f64).collect(),
        vec![found.iter().map(|each| each.1).sum()],
    ]
}

fn check_lloyd(points: &[f32], clusters: usize, dimensions: usize, iterations: usize) {
    let shape = KMeans::new(clusters, dimensions).seed(3);
    let start =
        Kernels::cpu().kmeans(&shape.iterations(0), points).block_on().unwrap().value.centres;
    assert!(
        start
            .chunks(dimensions)
            .all(|centre| points.chunks(dimensions).any(|point| point == centre))
    );
    let [centres, labels, inertia] = lloyd(points, flat(&start), dimensions, iterations);
    // Each part is scaled to count alike, so that one wrong label is far past the bound.
    let joined = |centres: Vec<f64>, found: Vec<f64>, total: f64| {
        let wrong = found.iter().zip(&labels).filter(|(a, b)| a != b).count() as f64;
        let weight = (centres.len() as f64).sqrt();
        [centres, vec![wrong * weight, (total - inertia[0]) / inertia[0].max(1.0) * weight]]
            .concat()
    };
    let case = format!(
        "{}{clusters} clusters of {} × {dimensions}",
        size_prefix(points.len()),
        labels.len()
    );
    check(
        &case,
        &joined(centres, labels.clone(), inertia[0]),
        1e-7 * (dimensions as f64 + 100.0).sqrt(),
        async |k| {
            let found = k.kmeans(&shape.iterations(iterations), points).await?.value;
            Ok(joined(flat(&found.centres), found.labels.numbers(), found.inertia.into()))
        },
    );
}

#[test]
fn iterations_match_lloyds_algorithm() {
    for (points, clusters, dimensions, iterations) in
        [(1, 1, 1, 2), (5001, 7, 3, 11), (300, 40, 501, 3), (5, 2, 65_535, 1), (700, 150, 30, 2)]
    {
        check_lloyd(
            &Random::new(points).floats(points * dimensions),
            clusters,
            dimensions,
            iterations,
        );
    }
}

#[test]
fn more_than_65535_workgroups_of_points() {
    let points: Vec<_> = (0..(1 << 24) + 300).map(|i| (i % 2 * 10 + i % 3) as f32).collect();
    check_lloyd(&points, 1, 1, 0);
}

#[test]
fn seeding_samples_in_proportion_to_squared_distance() {
    // From 0, the next centre is 3 nine times in ten. From 1, it is 3 four times in five.
    let mut pairs = [[0.0; 4]; 4];
    for seed in 0..6000 {
        let shape = KMeans::new(2, 1).iterations(0).seed(seed);
        let centres =
            Kernels::cpu().kmeans(&shape, &[0.0, 1.0, 3.0]).block_on().unwrap().value.centres;
        pairs[centres[0] as usize][centres[1] as usize] += 1.0_f64 / 2000.0;
    }
    for (found, expected) in
        [(pairs[0][3], 0.9), (pairs[0][1], 0.1), (pairs[1][3], 0.8), (pairs[3][0], 9.0 / 13.0)]
    {
        assert!((found - expected).abs() < 0.05, "{pairs:?}");
    }
}

#[test]
fn non_finite_and_repeated_points() {
    let points = [f32::NAN, 2.0, 2.0, f32::INFINITY, 2.0];
    let none = f64::from(NO_CLUSTER);
    check("NaN and duplicates", &[2.0, 2.0, none, 0.0, 0.0, none, 0.0, 0.0], EXACT, async |k| {
        let found = k.kmeans(&KMeans::new(2, 1), &points).await?.value;
        Ok([flat(&found.centres), found.labels.numbers(), found.inertia.numbers()].concat())
    });
}

#[test]
fn an_empty_cluster_takes_the_farthest_point() {
    let planner = checked_gpu().planner().unwrap();
    let gpu = planner.gpu();
    let centres: Result<_> = async {
        let points = gpu.buffer_from("points", &[0.0, 1.0, 5.0, 20.0]).await?;
        let centres = gpu.buffer_from("centres", &[0.0, 900.0, 800.0]).await?;
        let (labels, inertia) = (gpu.buffer("labels", 4).await?, gpu.buffer("inertia", 1).await?);
        planner
            .kmeans(&KMeans::new(3, 1).iterations(5), &points, &centres, &labels, &inertia)
            .await?
            .run()
            .await?;
        Ok(gpu.read(&centres).await?)
    }
    .block_on();
    assert_eq!(centres.unwrap(), [5.0, 20.0, 0.5]);
}

#[test]
fn both_backends_refill_a_cluster_that_empties_on_the_way() {
    // The start is at 0, 1 and 18. After one iteration, the middle centre has lost all its points.
    let points = [0.0, 1.0, 9.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 18.0];
    let run = async |k: &Kernels, seed, iterations| {
        let shape = KMeans::new(3, 1).seed(seed).iterations(iterations);
        let mut centres = k.kmeans(&shape, &points).await?.value.centres;
        centres.sort_by(f32::total_cmp);
        Ok(centres)
    };
    let cpu = Kernels::cpu();
    let has_that_start =
        |&seed: &u32| run(&cpu, seed, 0).block_on() == Result::Ok(vec![0.0, 1.0, 18.0]);
    let seed = (0..1_000_000).find(has_that_start).unwrap();
    check("an emptied cluster", &[0.5, 89.0 / 9.0, 18.0], ROUNDING, async |k| {
        run(k, seed, 20).await
    });
}

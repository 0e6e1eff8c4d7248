//! The statistics that use the kernel library: histograms of traits, and patch size.

use gigaplate_engine::{Backend, Simulation, View};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, Plate};
use crate::random_scenario::random_scenario;
use crate::statistics::exported;

#[test]
fn histograms_match_a_count_of_cells_in_one_band_or_several() {
    for (size, ticks) in [("301x67", 41), ("1001x1100", 0)] {
        let scenario = random_scenario(3, size, "wrapped").build().unwrap();
        for backend in [&Backend::Cpu, &*LAVAPIPE] {
            let mut world = Simulation::new(&scenario, backend).block_on().unwrap();
            world.step(ticks).block_on().unwrap();
            let hash = world.hash().block_on().unwrap();
            let histograms = world.trait_histograms().block_on().unwrap();
            let traits = world.statistics().block_on().unwrap().whole.traits;
            let names: Vec<_> = histograms.iter().map(|histogram| histogram.name).collect();
            assert_eq!(names, traits.iter().map(|spread| spread.name).collect::<Vec<_>>());
            let documented = "diet armour optimum resistance immunity affinity growth";
            assert!(documented.split(' ').all(|name| names.contains(&name)));
            for histogram in histograms {
                let mut expected = vec![0; histogram.cells.len()];
                let (_, values) = exported(&mut world, histogram.name);
                for value in values.into_iter().filter(|value| !value.is_nan()) {
                    expected[(f64::from(value) / histogram.step).round() as usize] += 1;
                }
                assert!(expected.iter().sum::<u64>() > 1000);
                assert_eq!(histogram.cells, expected, "{}", histogram.name);
            }
            assert_eq!(world.hash().block_on().unwrap(), hash);
        }
    }
}

#[test]
fn patches_follow_the_width_of_stripes() {
    let patches = |plate: Plate| {
        let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
        world.patches(View::Life).block_on().unwrap()
    };
    for width in [8_u16, 20] {
        let stripe = |plate: Plate, x| {
            plate.with(&format!("[[walls]]; where = {{ x = [{x}, {}] }}", x + width))
        };
        let striped =
            (0..480).step_by(2 * usize::from(width)).fold(Plate::walled("480x400"), stripe);
        // Across stripes the correlation is 1 - 2x/width, and the mean of |cos| is 2/π.
        let expected = (1.0 - (-1.0_f32).exp()) * f32::from(width) * std::f32::consts::PI / 4.0;
        let found = patches(striped);
        assert_eq!((found.correlation[0], found.correlation.len()), (1.0, 161));
        assert!((found.size.unwrap() / expected - 1.0).abs() < 0.05, "{found:?}, not {expected}");
    }
    for size in ["1x1", "50x3"] {
        let blank = patches(Plate::walled(size));
        assert_eq!((blank.correlation.len(), blank.size), (0, None));
    }
}

//! Supply, decay and diffusion.

use crate::plate::{Outcome, Plate, assert_uniform};

fn nutrient(place: &str, value: u32) -> String {
    format!("[[events]]; do = 'nutrient'; value = {value}; where = {{ {place} }}")
}

fn total(after: &Outcome, within: impl Fn([u32; 2]) -> bool) -> u64 {
    after
        .sites_with_positions()
        .filter(|&(at, _)| within(at))
        .map(|(_, site)| u64::from(site.nutrient))
        .sum()
}

#[test]
fn nutrient_spreads_at_its_coefficient_and_alike_in_all_directions() {
    // One tick's blocks are shared by the whole world, so only many seeds average them out.
    let (mut mass, mut moments) = (0.0, [0.0; 5]);
    for seed in 0..200 {
        let plate = Plate::walled("61x61")
            .with(&nutrient("x = 30, y = 30", 4000))
            .set("nutrient.diffusion", 0.1);
        for (at, site) in plate.set("world.seed", seed).run_on_cpu(100).sites_with_positions() {
            let ([x, y], weight) = (at.map(|at| f64::from(at) - 30.0), f64::from(site.nutrient));
            mass += weight;
            moments
                .iter_mut()
                .zip([x, y, x * y, x * x, y * y])
                .for_each(|(sum, term)| *sum += weight * term);
        }
    }
    assert_eq!(mass, 200.0 * 4000.0);
    let [x, y, xy, xx, yy] = moments.map(|sum| sum / mass);
    assert!(x.abs() < 0.1 && y.abs() < 0.1 && xy.abs() < 0.2, "{x} {y} {xy}");
    assert!(
        [xx, yy].iter().all(|variance| (variance / (2.0 * 0.1 * 100.0) - 1.0).abs() < 0.03),
        "{xx} {yy}"
    );
}

#[test]
fn nothing_diffuses_through_a_wall_or_a_walled_edge() {
    let plate = Plate::walled("9x5")
        .with("[[walls]]; where = { x = 4 }")
        .with(&nutrient("x = [0, 4]", 900));
    let after = plate.set("nutrient.diffusion", 0.25).run(60);
    assert_eq!((total(&after, |[x, _]| x < 4), total(&after, |[x, _]| x >= 4)), (20 * 900, 0));
}

#[test]
fn an_odd_wrapped_world_has_no_seam() {
    for (size, line, axis) in [("7x1", "x = 0", 0), ("1x7", "y = 0", 1)] {
        let plate =
            Plate::wrapped(size).with(&nutrient(line, 4000)).set("nutrient.diffusion", 0.25);
        let mut sides = [0, 0];
        for seed in 0..400 {
            let after = plate.clone().set("world.seed", seed).run_on_cpu(1);
            sides = [
                sides[0] + total(&after, |at| at[axis] == 1) / 2000,
                sides[1] + total(&after, |at| at[axis] == 6) / 2000,
            ];
        }
        assert_uniform(&sides);
    }
}

#[test]
fn supply_and_washout_settle_at_their_ratio() {
    let plate = Plate::wrapped("32x32").with("[[maps]]; map = 'supply'; value = 0.5");
    let after = plate.set("nutrient.supply", 3).set("nutrient.washout", 0.05).run(300);
    let mean = after.statistics.stored_nutrient as f64 / 1024.0;
    assert!((mean - 30.0).abs() < 0.3, "{mean}");
}

#[test]
fn detritus_decays_to_nutrient_and_toxin_fades() {
    let plate =
        Plate::wrapped("64x64").inoculate("otherwise: secrete", "", "").set("death.background", 1);
    let after = plate.set("detritus.decay", 0.1).set("toxin.decay", 0.2).run(6).statistics;
    assert!((after.stored_detritus as f64 / 4096.0 - 100.0 * 0.9_f64.powi(5)).abs() < 0.2);
    assert!((after.toxin as f64 / 4096.0 - 64.0 * 0.8_f64.powi(5)).abs() < 0.2);
    assert_eq!(after.stored_detritus + after.stored_nutrient, 100 * 4096);
}

#[test]
fn toxin_diffuses_too() {
    let plate = Plate::walled("9x9").cell([4, 4], "secrete", "").set("toxin.diffusion", 0.2);
    let after = plate.run(7);
    assert_eq!(after.statistics.toxin, 7 * 64);
    assert!(after.sites.iter().filter(|site| site.toxin > 0).count() > 8);
}

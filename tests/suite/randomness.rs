//! Random choices are unbiased in direction and position, and independent between seeds.

use gigaplate_engine::{Backend, Scenario, Simulation};
use pollster::FutureExt as _;

use crate::mutation::{children, mutating_parents};
use crate::plate::{Plate, assert_share, assert_uniform, is_full_run};

/// Checks that positions are uniform over 4×4 regions of a square world, and over x and y modulo 4.
fn assert_spread_evenly(positions: impl Iterator<Item = [u32; 2]>, side: u32) {
    let (mut regions, mut phases) = ([0; 16], [0; 16]);
    for [x, y] in positions {
        regions[(y * 4 / side * 4 + x * 4 / side) as usize] += 1;
        phases[(y % 4 * 4 + x % 4) as usize] += 1;
    }
    assert_uniform(&regions);
    assert_uniform(&phases);
}

#[test]
fn each_of_eight_contenders_wins_as_often_in_every_region() {
    let lawn = Plate::wrapped("1024x1024")
        .inoculate("otherwise: divide", "", "")
        .with("[[events]]; do = 'kill'; share = 0.02");
    let (before, after) = (lawn.run_on_cpu(0), lawn.run_on_cpu(1));
    // With no other gap within two positions, all eight neighbours aim at this one.
    let is_isolated = |[x, y]: [u32; 2]| {
        (0..25)
            .filter(|nth| {
                before
                    .site([(x + 1022 + nth % 5) % 1024, (y + 1022 + nth / 5) % 1024])
                    .cell
                    .is_none()
            })
            .count()
            == 1
    };
    let mut wins = [0; 8 * 4];
    for ([x, y], child) in children(&after).filter(|&(at, _)| is_isolated(at)) {
        wins[(child.heading + 8 * (x / 512 + 2 * (y / 512))) as usize] += 1;
    }
    assert_uniform(&wins);
    assert_uniform(&std::array::from_fn::<_, 8, _>(|heading| {
        wins.iter().skip(heading).step_by(8).sum()
    }));
}

#[test]
fn aim_is_uniform_and_diagonals_go_ahead_at_their_probability() {
    let plate = Plate::wrapped("1024x1024").inoculate(
        "otherwise: move and turn",
        "",
        "share = 0.05; heading = 'east'",
    );
    let mut headings = [0; 8];
    let after = plate.set("aim.diagonal", 0.5).run_on_cpu(1);
    for (_, cell) in
        after.cells().filter(|(_, cell)| cell.last_action == Some(gigaplate_engine::Action::Move))
    {
        headings[cell.heading as usize] += 1;
    }
    let [axial, diagonal] =
        [0, 1].map(|first| [0, 2, 4, 6].map(|heading| headings[heading + first]));
    assert_uniform(&axial);
    assert_uniform(&diagonal);
    assert_share(diagonal.iter().sum(), headings.iter().sum(), 1.0 / 3.0);
}

#[test]
fn drift_is_symmetric_in_every_region() {
    let after = mutating_parents("1024x1024", "diet", 0.3).run_on_cpu(1);
    let drifted = |sign| {
        children(&after).filter(move |(_, cell)| cell.diet.cmp(&50) == sign).map(|(at, _)| at)
    };
    let signs = [std::cmp::Ordering::Less, std::cmp::Ordering::Greater];
    signs.into_iter().for_each(|sign| assert_spread_evenly(drifted(sign), 1024));
    assert_uniform(&signs.map(|sign| drifted(sign).count() as u64));
}

#[test]
fn mutants_are_uniform_over_regions_and_directions() {
    let (mut founders, mut headings) = (Vec::new(), [0; 8]);
    for seed in 0..20 {
        let after =
            mutating_parents("256x256", "insert", 0.04).set("world.seed", seed).run_on_cpu(1);
        for (at, founder) in children(&after).filter(|(_, cell)| cell.species.born() != 0) {
            founders.push(at);
            headings[founder.heading as usize] += 1;
        }
    }
    assert_spread_evenly(founders.into_iter(), 256);
    assert_uniform(&headings);
}

#[test]
fn neighbouring_seeds_give_independent_worlds() {
    let survivors = |seed: u64| {
        let plate = Plate::wrapped("128x128")
            .inoculate("", "", "")
            .set("death.background", 0.5)
            .set("world.seed", seed);
        plate.run_on_cpu(1).sites.iter().map(|site| site.cell.is_some()).collect::<Vec<_>>()
    };
    let worlds: Vec<_> = (0..200).map(survivors).collect();
    let mut agreements = 0;
    for pair in worlds.windows(2) {
        agreements += pair[0].iter().zip(&pair[1]).filter(|(a, b)| a == b).count() as u64;
    }
    assert_share(agreements, 199 * 128 * 128, 0.5);

    // If a seed only permuted the same draws, every world would have the same number of survivors.
    let scores: Vec<_> = worlds
        .iter()
        .map(|world| (world.iter().filter(|&&alive| alive).count() as f64 - 8192.0) / 64.0)
        .collect();
    let variance = scores.iter().map(|score| score * score).sum::<f64>() / 200.0;
    let correlation = scores.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / 199.0;
    assert!(
        (0.65..1.45).contains(&variance) && correlation.abs() < 0.28,
        "{variance} {correlation}"
    );
}

/// The mean radius within 10° of the axes, divided by that within 10° of the diagonals.
fn roundness(scenario: &Scenario) -> f64 {
    let mut world = Simulation::new(scenario, &Backend::Cpu).block_on().unwrap();
    while world.statistics().block_on().unwrap().population < 100_000 {
        world.step(10).block_on().unwrap();
    }
    let mut areas = [0.0, 0.0];
    for (nth, site) in world.sites(0..449, 0..449).block_on().unwrap().iter().enumerate() {
        let [x, y] = [nth % 449, nth / 449].map(|at| (at as f64 - 224.0).abs());
        let degrees = x.min(y).atan2(x.max(y)).to_degrees();
        areas[0] += f64::from(site.cell.is_some() && degrees < 10.0);
        areas[1] += f64::from(site.cell.is_some() && degrees > 35.0);
    }
    (areas[0] / areas[1]).sqrt()
}

#[test]
fn a_colony_grows_round_whether_chance_or_light_sets_its_pace() {
    let colony = "[world]\nsize = '449x449'\n[mutation]\nscale = 0\n[death]\nbackground = 0\n\
        [organisms.alga]\ngenome = 'when energy above 120: divide'\n\
        [[founders]]\norganism = 'alga'\nwhere = { radius = 0 }";
    let seeds = if is_full_run() { 3 } else { 1 };
    for light in ["255", "12", "6"] {
        let ratios = (0..seeds).map(|seed| {
            roundness(
                &Scenario::from_toml("colony", colony)
                    .set("light.rate", light)
                    .seed(seed)
                    .build()
                    .unwrap(),
            )
        });
        let ratio = ratios.sum::<f64>() / seeds as f64;
        println!("axial over diagonal radius at light {light}: {ratio:.3}");
        assert!((ratio - 1.0).abs() < 0.05, "light {light}: {ratio}");
    }
}

//! One cell's rules, energy intake, costs and deaths.

use gigaplate_engine::Action;

use crate::plate::{Plate, assert_share};

const CELLS: u64 = 256 * 256;

fn lawn(genome: &str, traits: &str) -> Plate {
    Plate::wrapped("256x256").inoculate(genome, traits, "")
}

#[test]
fn a_rule_whose_action_is_impossible_does_not_shadow_later_ones() {
    let genome = "otherwise: divide; otherwise: move; otherwise: attack; otherwise: share; otherwise: feed; otherwise: secrete";
    let after = Plate::walled("1x1").inoculate(genome, "", "").run(1);
    assert_eq!(after.cell([0, 0]).last_action, Some(Action::Secrete));
    assert_eq!(after.site([0, 0]).toxin, 64);
}

#[test]
fn each_condition_holds_exactly_when_it_says() {
    // The cell has 100 energy, age 7, 30 nutrient, no toxin, 60% light, and two neighbours.
    let holds = |condition: &str| {
        let plate = Plate::walled("3x2")
            .inoculate(
                &format!("when {condition}: secrete"),
                "key = 9",
                "where = { x = 1, y = 0 }; age = 7",
            )
            .cell([0, 0], "rest", "tag = 9")
            .cell([2, 1], "rest", "")
            .with("[[maps]]; map = 'light'; value = 0.6; [[events]]; do = 'nutrient'; value = 30");
        plate.run(1).statistics.totals.secretions == 1
    };
    let cases = [
        ("energy above 99", "energy above 100"),
        ("energy below 101", "energy below 100"),
        ("age above 6", "age above 7"),
        ("neighbours above 1", "neighbours above 2"),
        ("nutrient above 29", "nutrient above 30"),
        ("not toxin above 0", "toxin above 0"),
        ("light above 59", "light above 60"),
        ("chance 100%", "chance 0%"),
        ("space nearby", "not space nearby"),
        ("prey nearby", "not prey nearby"),
        ("stranger nearby", "not stranger nearby"),
        ("not memory set", "memory set"),
        ("prey nearby and not crowded", "prey nearby and crowded"),
    ];
    for (yes, no) in cases {
        assert!(holds(yes) && !holds(no), "{yes} / {no}");
    }
}

#[test]
fn memory_lets_a_cell_alternate() {
    let genome = "when memory set: secrete and flip memory; otherwise: rest and flip memory";
    let totals = Plate::walled("1x1").inoculate(genome, "", "").run(7).statistics.totals;
    assert_eq!((totals.rests, totals.secretions), (4, 3));
}

#[test]
fn a_mover_keeps_its_heading_unless_it_turns() {
    let placement = "where = { x = 1, y = 8 }; heading = 'northeast'";
    assert_eq!(
        Plate::wrapped("10x10")
            .inoculate("otherwise: move", "", placement)
            .run(5)
            .cell([6, 3])
            .heading,
        7
    );
    assert!(
        Plate::wrapped("10x10")
            .inoculate("otherwise: move and turn", "", placement)
            .run(5)
            .site([6, 3])
            .cell
            .is_none()
    );
}

#[test]
fn light_follows_the_map_diet_growth_and_season() {
    let earned = |plate: Plate, ticks: u64| {
        plate.set("light.rate", 8).run_on_cpu(ticks).statistics.totals.energy_light as f64
            / (CELLS * ticks) as f64
    };
    let near = |seen: f64, expected: f64| {
        assert!((seen - expected).abs() < 0.01, "{seen} is not {expected}")
    };
    near(earned(lawn("", ""), 1), 8.0);
    near(earned(lawn("", "diet = 11"), 1), 8.0 * 2.0 / 3.0);
    near(earned(lawn("", "diet = 33"), 1), 0.0);
    near(earned(lawn("growth 101", ""), 1), 8.08);
    near(earned(lawn("", "").with("[[maps]]; map = 'light'; value = 0.35"), 1), 2.8);
    let dark_winters = lawn("", "").with("[[maps]]; map = 'light'; season = 'winter'; value = 0");
    near(earned(dark_winters.clone(), 20), 8.0);
    near(earned(dark_winters.set("seasons.length", 20), 20), 4.0);
    near(earned(lawn("otherwise: secrete", ""), 1), 0.0);
}

#[test]
fn uptake_saturates_and_affinity_moves_the_half_way_point() {
    for (nutrient, affinity, share) in
        [(40, 100, 0.5), (120, 100, 0.75), (4000, 100, 0.99), (40, 200, 2.0 / 3.0), (20, 50, 0.2)]
    {
        let plate = lawn(&format!("affinity {affinity}; otherwise: feed"), "diet = 33")
            .with(&format!("[[events]]; do = 'nutrient'; value = {nutrient}"))
            .set("nutrient.half_saturation", 40)
            .set("nutrient.mouthful", 10);
        assert_share(plate.run_on_cpu(1).statistics.totals.energy_ground / 10, CELLS, share);
    }
}

#[test]
fn feeding_peaks_at_diet_33_and_a_hunter_can_live_only_on_prey() {
    for (diet, eaten) in [(0, 0), (11, 10), (33, 30), (55, 10), (66, 0), (100, 0)] {
        let plate = Plate::walled("1x1")
            .cell([0, 0], "feed", &format!("diet = {diet}"))
            .with("[[events]]; do = 'nutrient'; value = 99")
            .set("nutrient.half_saturation", 0)
            .set("nutrient.mouthful", 30);
        let after = plate.run(1).statistics;
        assert_eq!((after.totals.energy_ground, after.hunters), (eaten, u64::from(diet >= 66)));
    }
}

#[test]
fn each_cost_is_charged_for_what_it_names() {
    let genome = "resistance 3; immunity 40; affinity 70; growth 60; otherwise: feed";
    let plate = Plate::walled("1x1")
        .inoculate(genome, "diet = 10; armour = 20; optimum = 29", "")
        .with("[[events]]; do = 'nutrient'; value = 9")
        .set("nutrient.mouthful", 0);
    assert_eq!(plate.run(1).cell([0, 0]).energy, 100);
    let costs = [
        ("upkeep", 7.0, 7),
        ("feed", 2.0, 2),
        ("diet", 0.5, 5),
        ("armour", 0.5, 10),
        ("temperature", 0.5, 8),
        ("resistance", 5.0, 15),
        ("immunity", 0.5, 20),
        ("affinity", 0.5, 35),
        ("growth", 0.5, 30),
    ];
    for (cost, rate, paid) in costs {
        assert_eq!(
            plate.clone().set(&format!("cost.{cost}"), rate).run(1).cell([0, 0]).energy,
            100 - paid,
            "{cost}"
        );
    }
}

#[test]
fn a_cell_that_cannot_pay_starves_unless_that_is_turned_off() {
    let plate = Plate::walled("1x1").cell([0, 0], "rest", "").set("cost.upkeep", 50);
    assert_eq!(plate.run(2).energies(), [Some(0)]);
    assert_eq!(plate.run(3).statistics.totals.deaths_starvation, 1);
    assert_eq!(plate.set("death.starvation", false).run(9).energies(), [Some(0)]);
}

#[test]
fn what_overflows_a_field_is_heat() {
    let after = Plate::walled("1x1").cell([0, 0], "rest", "").set("cell.capacity", 60).run(1);
    assert_eq!((after.cell([0, 0]).energy, after.statistics.totals.energy_heat), (60, 40));
    let after = (Plate::walled("1x1").with("[[maps]]; map = 'supply'; value = 1"))
        .set("nutrient.supply", 50)
        .run(100);
    assert_eq!(after.site([0, 0]).nutrient, 4095);
    assert!(after.statistics.totals.energy_heat > 900);
}

#[test]
fn age_and_chance_kill_at_their_rates() {
    let plate = lawn("", "").set("death.lifespan", 3).set("death.age", 0.2);
    assert_eq!(plate.run_on_cpu(3).statistics.totals.deaths(), 0);
    assert_share(plate.run_on_cpu(4).statistics.totals.deaths_age, CELLS, 0.2);
    let after = lawn("", "").set("death.background", 0.05).run_on_cpu(1).statistics;
    assert_share(after.totals.deaths_background, CELLS, 0.05);
    assert_eq!(after.stored_detritus, 100 * after.totals.deaths_background);
}

#[test]
fn toxin_kills_in_proportion_and_immunity_protects() {
    for (immunity, chance) in [(0, 0.32), (75, 0.08), (100, 0.0)] {
        let plate = lawn(&format!("immunity {immunity}; otherwise: secrete"), "")
            .set("toxin.lethality", 0.005);
        assert_share(plate.run_on_cpu(2).statistics.totals.deaths_toxin, CELLS, chance);
    }
}

#[test]
fn an_antibiotic_inhibits_up_to_the_mic_and_kills_beyond_it() {
    let dosed = |resistance: u32, dose: f64| {
        let plate = Plate::wrapped("256x256").inoculate(
            &format!("resistance {resistance}; otherwise: divide"),
            "",
            "share = 0.3",
        );
        plate
            .with(&format!("[[maps]]; map = 'antibiotic'; value = {dose}"))
            .set("antibiotic.ramp", 2)
            .set("antibiotic.kill", 0.4)
    };
    let cases = [
        (0, 0.0, 1.0, 0.0),
        (0, 0.25, 1.0, 0.0),
        (0, 0.5, 0.5, 0.0),
        (0, 1.0, 0.0, 0.0),
        (0, 2.0, 0.0, 0.2),
        (0, 99.0, 0.0, 0.4),
        (3, 4.0, 0.5, 0.0),
        (3, 16.0, 0.0, 0.2),
    ];
    for (resistance, dose, dividing, dying) in cases {
        let totals = dosed(resistance, dose).run_on_cpu(1).statistics.totals;
        // A cell or two has no room to divide.
        assert_share(totals.divisions, totals.inoculated, dividing * 0.9999);
        assert_share(totals.deaths_antibiotic, totals.inoculated, dying);
    }
    let spared = dosed(0, 99.0)
        .set("antibiotic.inhibition", 0)
        .set("antibiotic.kill", 0)
        .run_on_cpu(1)
        .statistics
        .totals;
    assert!(spared.deaths() == 0 && spared.divisions + 9 > spared.inoculated);
}

#[test]
fn a_growth_advantage_of_one_percent_shows_in_divisions() {
    for growth in [100, 101] {
        let plate = Plate::wrapped("1024x1024").inoculate(
            &format!("growth {growth}; otherwise: divide"),
            "",
            "share = 0.2",
        );
        let mut trials = [0, 0];
        for seed in 0..8 {
            let totals =
                plate.clone().set("division.chance", 0.5).set("world.seed", seed).totals_on_cpu(1);
            trials = [trials[0] + totals.divisions, trials[1] + totals.inoculated];
        }
        // Four standard deviations are 0.3% of the rate.
        assert_share(trials[0], trials[1], 0.005 * f64::from(growth));
    }
}

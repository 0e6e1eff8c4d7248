//! What happens when cells aim at each other, or at the same empty position.

use gigaplate_engine::Action;

use crate::plate::Plate;

#[test]
fn of_two_cells_that_want_one_gap_one_enters_and_both_pay() {
    let plate = Plate::walled("3x1")
        .cell([0, 0], "divide", "")
        .cell([2, 0], "divide", "")
        .set("cost.divide", 10);
    let mut winners = Vec::new();
    for seed in 0..12 {
        let after = plate.clone().set("world.seed", seed).run(1);
        let winner = after.cell([1, 0]).species.site();
        let expected = if winner == 0 { [45, 45, 90] } else { [90, 45, 45] };
        assert_eq!(after.energies(), expected.map(Some));
        assert_eq!((after.statistics.totals.births, after.statistics.totals.conflicts), (1, 1));
        winners.push(winner);
    }
    assert!(winners.contains(&0) && winners.contains(&1));
}

#[test]
fn of_eight_cells_that_want_one_gap_one_moves_in() {
    let ring = (0..9).filter(|&nth| nth != 4).map(|nth| [nth % 3, nth / 3]);
    let after = ring
        .clone()
        .fold(Plate::walled("3x3"), |plate, at| plate.cell(at, "move", ""))
        .set("cost.move", 1)
        .run(1);
    let vacated: Vec<_> =
        (0..).zip(ring).filter(|&(_, at)| after.site(at).cell.is_none()).collect();
    assert_eq!(vacated.len(), 1);
    assert_eq!(after.cell([1, 1]).species.site(), vacated[0].0);
    assert!(after.cells().all(|(_, cell)| cell.energy == 99));
    assert_eq!((after.statistics.population, after.statistics.totals.conflicts), (8, 1));
}

#[test]
fn a_position_vacated_this_tick_cannot_be_entered() {
    let after = Plate::walled("3x1").cell([0, 0], "move", "").cell([1, 0], "move", "").run(1);
    assert_eq!(after.energies(), [Some(100), None, Some(100)]);
    assert_eq!(after.cell([0, 0]).last_action, Some(Action::Rest));
}

#[test]
fn a_bite_feeds_the_attacker_and_the_rest_is_detritus() {
    let after = Plate::walled("2x1")
        .cell([0, 0], "attack", "key = 9")
        .cell([1, 0], "rest", "tag = 9")
        .run(1);
    assert_eq!(after.energies(), [Some(115), Some(70)]);
    assert_eq!((after.site([0, 0]).detritus, after.statistics.totals.energy_prey), (15, 15));
    assert_eq!(after.cell([1, 0]).last_action, None);
}

#[test]
fn a_mutual_attack_cancels_both_and_both_pay() {
    let after = Plate::walled("2x1")
        .cell([0, 0], "attack", "")
        .cell([1, 0], "attack", "")
        .set("cost.attack", 4)
        .run(1);
    assert_eq!(after.energies(), [Some(96), Some(96)]);
    assert_eq!((after.statistics.totals.attacks, after.statistics.totals.bites), (2, 0));
}

#[test]
fn in_a_chain_of_attacks_only_the_first_bites_and_every_target_is_stopped() {
    let after = Plate::walled("4x1")
        .cell([0, 0], "attack", "tag = 1; key = 2")
        .cell([1, 0], "attack", "tag = 2; key = 3")
        .cell([2, 0], "divide", "tag = 3")
        .run(1);
    assert_eq!(after.energies(), [Some(115), Some(70), Some(100), None]);
}

#[test]
fn a_bite_that_takes_all_energy_kills_unless_that_is_turned_off() {
    let plate = Plate::walled("2x1")
        .cell([0, 0], "attack", "key = 9")
        .cell([1, 0], "rest", "tag = 9")
        .set("attack.bite", 255);
    let after = plate.run(1);
    assert_eq!(
        (after.energies(), after.statistics.totals.deaths_attack),
        (vec![Some(150), None], 1)
    );
    assert_eq!(plate.set("death.attack", false).run(1).energies(), [Some(150), Some(0)]);
}

#[test]
fn diet_armour_and_cover_scale_a_bite() {
    let bitten = |attacker: &str, victim: &str, key: &str, value: f64| {
        let plate = Plate::walled("2x1").cell([0, 0], "attack", &format!("key = 9; {attacker}"));
        let plate = plate
            .cell([1, 0], "rest", &format!("tag = 9; {victim}"))
            .set("attack.bite", 80)
            .set(key, value);
        100 - plate.run(1).cell([1, 0]).energy
    };
    assert_eq!(bitten("diet = 0", "", "attack.weakest", 0.25), 20);
    assert_eq!(bitten("diet = 50", "", "attack.weakest", 0.25), 35);
    assert_eq!(bitten("diet = 100", "", "attack.weakest", 0.25), 80);
    assert_eq!(bitten("", "armour = 75", "attack.cover", 0.0), 20);
    assert_eq!(bitten("", "", "attack.cover", 0.5), 40);
    assert_eq!(bitten("", "", "attack.cover", 1.0), 0);
    assert_eq!(bitten("", "", "attack.satiation", 100.0), 0);
    assert_eq!(bitten("diet = 29", "", "attack.diet", 30.0), 0);
    assert_eq!(bitten("diet = 30", "", "attack.diet", 30.0), 80);
}

#[test]
fn the_reach_of_a_key_wraps_around_the_tags() {
    for (tag, prey) in [(61, false), (62, true), (1, true), (4, true), (5, false), (33, false)] {
        let plate = Plate::walled("2x1").cell([0, 0], "attack", "key = 1").cell(
            [1, 0],
            "rest",
            &format!("tag = {tag}"),
        );
        assert_eq!(
            plate.set("attack.reach", 3).run(1).statistics.totals.bites,
            u64::from(prey),
            "tag {tag}"
        );
    }
}

#[test]
fn an_attack_outranks_a_gift() {
    for seed in 0..8 {
        let plate = Plate::walled("3x1").cell([0, 0], "share", "").cell([1, 0], "rest", "").cell(
            [2, 0],
            "attack",
            "tag = 9",
        );
        assert_eq!(plate.set("world.seed", seed).run(1).energies(), [100, 70, 115].map(Some));
    }
}

#[test]
fn a_gift_to_a_cell_that_moves_goes_with_it() {
    let after = Plate::walled("3x1").cell([0, 0], "share", "").cell([1, 0], "move", "").run(1);
    assert_eq!(after.energies(), [Some(80), None, Some(120)]);
}

#[test]
fn a_gift_to_a_cell_that_dies_becomes_detritus() {
    let after = (Plate::walled("2x1").cell([0, 0], "share", ""))
        .inoculate("otherwise: rest", "", "where = { x = 1 }; age = 50")
        .set("death.lifespan", 50)
        .set("death.age", 1)
        .run(1);
    assert_eq!((after.energies(), after.site([1, 0]).detritus), (vec![Some(80), None], 120));
}

#[test]
fn a_giver_that_is_struck_gives_nothing() {
    let plate = Plate::walled("3x1")
        .cell([0, 0], "attack", "tag = 9")
        .cell([1, 0], "share", "")
        .cell([2, 0], "rest", "");
    assert_eq!(plate.run(1).energies(), [115, 70, 100].map(Some));
}

#[test]
fn strangers_get_no_gift() {
    let after =
        Plate::walled("2x1").cell([0, 0], "share", "").cell([1, 0], "rest", "tag = 1").run(1);
    assert_eq!(after.energies(), [Some(100), Some(100)]);
}

#[test]
fn a_birth_crosses_a_wrapped_edge_and_never_a_walled_one() {
    for (parent, gap) in
        [([0, 2], [4, 2]), ([4, 1], [0, 1]), ([2, 0], [2, 3]), ([4, 3], [0, 0]), ([0, 3], [4, 0])]
    {
        let open =
            |[x, y]: [u32; 2]| format!("[[events]]; do = 'kill'; where = {{ x = {x}, y = {y} }}");
        let plate = (Plate::wrapped("5x4").inoculate("otherwise: rest", "", "").with(&open(parent)).with(&open(gap)))
            .with("[organisms.a]; genome = 'otherwise: divide'; diet = 7")
            .with(&format!("[[events]]; do = 'inoculate'; organism = 'a'; marker = 5; where = {{ x = {}, y = {} }}", parent[0], parent[1]));
        let after = plate.run(1);
        let child = after.cell(gap);
        assert_eq!((child.energy, child.age, child.marker, child.diet), (50, 0, 5, 7));
        assert_eq!((after.cell(parent).energy, after.cell(parent).age), (50, 1));
        assert_eq!(plate.set("world.edges", "walled").run(1).statistics.totals.births, 0);
    }
}

#[test]
fn a_cell_alone_in_a_wrapped_world_is_its_own_neighbour_to_no_effect() {
    for action in ["attack", "share", "move", "divide"] {
        assert_eq!(Plate::wrapped("1x1").cell([0, 0], action, "").run(3).energies(), [Some(100)]);
    }
}

#[test]
fn a_whole_world_of_cells_that_aim_overflows_the_queues_and_loses_none() {
    let after = Plate::wrapped("600x20").inoculate("otherwise: share", "", "").run(2);
    assert_eq!(after.statistics.totals.shares, 2 * 600 * 20);
}

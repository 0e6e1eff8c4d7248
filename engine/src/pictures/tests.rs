//! Tests of the pyramid, which no public call shows, and of the table of views.

use pollster::FutureExt as _;

use super::colour::position_node;
use super::{Node, stored_levels};
use crate::backend::Backend;
use crate::pictures::View;
use crate::scenario::Scenario;
use crate::simulation::{Highlight, Simulation};

async fn check(scenario: &Scenario, backend: &Backend) -> crate::common::error::Result<Vec<Node>> {
    let mut simulation = Simulation::new(scenario, backend).await?;
    simulation.command("{ do = 'wall', share = 0.1 }").await?;
    simulation.step(6).await?;
    let world = simulation.world;
    simulation.picture_of(View::Life, 0..world.width, 0..world.height, 4).await?;
    let pyramid =
        simulation.stepper.local_parts()[0].read_nodes(0..super::node_count(&world)).await?;
    let planes = simulation.stepper.read_positions(0..world.padded_area as usize).await?;
    let (species, _) = simulation.stepper.read_table().await?;
    let colouring = simulation.colouring(View::Life, &Highlight::Everything).await?;
    for level in stored_levels(&world) {
        let mut sums = vec![Node::default(); level.len()];
        for (x, y) in (0..world.height).flat_map(|y| (0..world.width).map(move |x| (x, y))) {
            let sum = &mut sums[(y / level.block * level.width + x / level.block) as usize];
            *sum = sum.plus(position_node(
                &colouring,
                planes.words(world.index_at([x, y])),
                &species,
                &[],
            ));
        }
        assert!(sums == pyramid[level.start as usize..][..level.len()], "{level:?} on {backend}");
    }
    let cells: u32 = pyramid[..stored_levels(&world).next().map_or(0, |base| base.len())]
        .iter()
        .map(|node| node.life[0])
        .sum();
    assert_eq!(u64::from(cells), simulation.statistics().await?.population);
    Ok(pyramid)
}

#[test]
fn every_level_sums_exactly_to_the_planes_on_both_backends() {
    let backends = Backend::both();
    let mut totals = Node::default();
    for size in ["1x1", "5x3", "1031x67", "35x2051", "256x128"] {
        let builder = Scenario::built_in("crowded").unwrap().size(size.parse().unwrap());
        let scenario = builder.build().unwrap();
        let [on_cpu, on_gpu] =
            backends.each_ref().map(|backend| check(&scenario, backend).block_on().unwrap());
        assert!(on_cpu == on_gpu, "{size}");
        totals = totals.plus(on_cpu[on_cpu.len() - 1]);
    }
    assert!(totals.life.iter().chain(&totals.terrain).all(|&sum| sum > 0), "{totals:?}");
}

#[test]
fn files_store_each_view_under_its_name() {
    for view in View::all() {
        assert_eq!(serde_json::to_value(view).unwrap(), view.name());
    }
}

#[test]
fn legends_mark_their_scales_in_the_units_of_each_quantity() {
    let expected = [
        (View::Density, "0% 25% 50% 75% 100%"),
        (View::Energy, "0 62 125 188 250"),
        (View::Age, "0 200 400 600 800"),
        (View::Tag, "0 16 32 48 64"),
        (View::Optimum, "10° 17.5° 25° 32.5° 40°"),
        (View::Resistance, "1× 8× 64× 512× 4096×"),
        (View::Growth, "0% 50% 100% 150% 200%"),
        (View::Nutrient, "0 20 60 180 more"),
        (View::Light, "0% 25% 50% 75% 100%"),
        (View::Antibiotic, "0.25× 2× 16× 128× 1024×"),
        (View::Marker, ""),
    ];
    for (view, marks) in expected {
        assert_eq!(
            view.legend(&Default::default(), &Default::default()).marks.join(" "),
            marks,
            "{view:?}"
        );
    }
}

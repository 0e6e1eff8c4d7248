//! A world whose lineage is kept, and whose snapshots are packed, by a helper, as in a page.

use std::sync::{Arc, Mutex, mpsc};

use gigaplate_engine::viewing::wire::{decode, encode};
use gigaplate_engine::viewing::{Detail, Helper, HelperState, Highlight, Reply};
use gigaplate_engine::{Backend, Scenario, Simulation, View};
use pollster::FutureExt as _;

use crate::snapshots::{COMMANDS, loaded, saved};
use crate::viewing::pixels;

/// It gets only bytes, and answers only while the lock is free.
fn helper_on_a_thread() -> (Helper, Arc<Mutex<usize>>) {
    let (sender, calls) = mpsc::channel::<(Vec<u8>, Reply)>();
    let answered = Arc::new(Mutex::new(0));
    let count = Arc::clone(&answered);
    std::thread::spawn(move || {
        let mut state = HelperState::default();
        for (call, reply) in calls {
            *count.lock().unwrap() += 1;
            reply(state.answer(decode(&call)));
        }
    });
    (Helper::new(move |call, reply| sender.send((encode(&call), reply)).unwrap()), answered)
}

fn world(name: &str) -> Simulation {
    let builder = Scenario::built_in(name).unwrap().size("67x45".parse().unwrap());
    let builder = builder.set("mutation.scale", "20").set("world.census_interval", "20");
    let scenario = builder.set("lineage.established", "5").build().unwrap();
    Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap()
}

fn assert_same(worlds: &mut [Simulation; 2]) {
    let [alone, helped] = worlds.each_mut().map(|world| {
        let summary = world.lineage_summary().block_on().unwrap();
        let clade = Highlight::Clade(summary.clades.last().unwrap().name.clone());
        let colours = pixels(world, View::Clade, &clade, &[Detail::Cells]);
        let is_extinct = world.is_extinct(summary.leaders[0].0.id).block_on().unwrap();
        let inspect = |x| world.inspect([x, 20]).block_on().unwrap().ancestry;
        let ancestries: Vec<_> = (0..67).map(inspect).collect();
        let now = world.current_lineage_summary().block_on().unwrap();
        let lineage = world.lineage().block_on().unwrap();
        (summary, colours, is_extinct, ancestries, now, lineage, world.modes(), saved(world))
    });
    assert!(alone == helped);
}

#[test]
fn a_helper_changes_no_answer_and_no_byte_of_a_snapshot() {
    let (helper, answered) = helper_on_a_thread();
    for name in ["crowded", "plasmid"] {
        let mut worlds = [world(name), world(name)];
        worlds[1].use_helper(helper.clone()).block_on();
        for world in &mut worlds {
            world.track_modes(40).unwrap();
            // One of them gives the scenario another organism.
            for command in COMMANDS {
                world.step(33).block_on().unwrap();
                world.command(command).block_on().unwrap();
            }
        }
        assert_same(&mut worlds);

        // The same helper takes over a lineage that has grown.
        worlds = worlds.map(|mut world| loaded(&saved(&mut world), &Backend::Cpu).unwrap());
        worlds[1].use_helper(helper.clone()).block_on();
        let before = *answered.lock().unwrap();
        worlds.iter_mut().for_each(|world| world.step(90).block_on().unwrap());
        assert_same(&mut worlds);
        assert!(*answered.lock().unwrap() > before + 4, "each census is a job");
    }
}

#[test]
fn a_world_ticks_and_is_drawn_while_its_helper_is_busy() {
    let ((helper, answered), mut world) = (helper_on_a_thread(), world("crowded"));
    world.use_helper(helper).block_on();
    let draw = |world: &mut _| pixels(world, View::Clade, &Highlight::Everything, &[Detail::Cells]);
    world.step(19).block_on().unwrap();
    world.lineage_summary().block_on().unwrap();
    let before = draw(&mut world);

    let busy = answered.lock().unwrap();
    world.step(20).block_on().unwrap();
    assert!(draw(&mut world) != before);
    drop(busy);
    assert_eq!(world.lineage_summary().block_on().unwrap().tick, 20);
}

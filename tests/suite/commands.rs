//! A typed command does what its text does, and refuses what its text refuses.

use gigaplate_engine::{
    Area, Backend, Command, Error, ORGANISMS, Organism, PARAMETERS, ParameterKind, Result,
    Scenario, Simulation,
};
use pollster::FutureExt;

const SCENARIO: &str = "
    world.size = '40x30'
    walls = [{ where = { x = 12 } }]
    founders = [{ organism = 'alga', share = 0.5 }]
    stop = [{ name = 'Full', statistic = 'population', above = 1e6 }]";

const DISC: &str = "where = { centre = [10, 20], radius = 7 }";

fn disc() -> Area {
    Area::disc([10, 20], 7).unwrap()
}

fn world() -> Simulation {
    let scenario = Scenario::from_toml("test", SCENARIO).build().unwrap();
    let mut world = Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap();
    world.step(2).block_on().unwrap();
    world
}

/// It holds the scenario, the commands and the hash of the world.
fn recording(world: &mut Simulation) -> Vec<u8> {
    let mut file = Vec::new();
    world.recording().block_on().unwrap().write(&mut file).unwrap();
    file
}

/// The recording after a command, or the reason why it was refused.
fn outcome(command: Result<Command>) -> Result<Vec<u8>, String> {
    let mut world = world();
    match command.and_then(|command| world.execute(&command).block_on()) {
        Ok(()) => Ok(recording(&mut world)),
        Err(Error::Input { cause, .. }) => {
            assert!(recording(&mut world) == recording(&mut self::world()), "it left a trace");
            Err(cause)
        }
        Err(other) => panic!("{other}"),
    }
}

#[track_caller]
fn assert_same(typed: Result<Command>, text: &str) {
    let expected = outcome(Command::parse(text)).unwrap();
    assert!(outcome(typed).unwrap() == expected, "{text}");
}

#[track_caller]
fn assert_both_refused(typed: Result<Command>, text: &str) {
    assert_eq!(outcome(typed).err(), Some(outcome(Command::parse(text)).unwrap_err()), "{text}");
}

fn hunter(change: impl FnOnce(&mut Organism)) -> Organism {
    let organisms = Organism::read("organisms", ORGANISMS).unwrap().unwrap();
    let mut hunter = organisms.into_iter().find(|organism| organism.name == "hunter").unwrap();
    change(&mut hunter);
    hunter
}

fn inoculation(organism: &Organism, keys: &str) -> String {
    format!("do = 'inoculate'\norganism = '{}'\n{keys}\n{DISC}\n{organism}", organism.name)
}

type Paint = fn(f64, Area) -> Result<Command>;

const MAPS: [(&str, Paint); 4] = [
    ("light", Command::paint_light),
    ("temperature", Command::paint_temperature),
    ("supply", Command::paint_supply),
    ("antibiotic", Command::paint_antibiotic),
];

#[test]
fn each_constructor_records_what_its_text_does() -> Result<()> {
    for (typed, keys) in [
        (Command::kill(disc()), "do = 'kill'"),
        (Command::kill(disc()).share(0.3)?, "do = 'kill', share = 0.3"),
        (Command::kill(disc()).count(9)?, "do = 'kill', count = 9"),
        (Command::wall(disc()), "do = 'wall'"),
        (Command::erase(disc()), "do = 'erase'"),
        (Command::nutrient(4095, disc())?, "do = 'nutrient', value = 4095"),
        (Command::stir(3, disc())?, "do = 'stir', rounds = 3"),
        (Command::stir(Command::STIR_ROUNDS, disc())?, "do = 'stir'"),
    ] {
        assert_same(Ok(typed), &format!("{{ {keys}, {DISC} }}"));
    }
    for (map, paint) in MAPS {
        for value in [0.0, 0.75] {
            let text = format!("{{ do = 'paint', map = '{map}', value = {value}, {DISC} }}");
            assert_same(paint(value, disc()), &text);
        }
    }
    assert_same(
        Ok(Command::reseed(u64::MAX)),
        &format!("{{ do = 'reseed', seed = {} }}", u64::MAX),
    );
    assert_same(Ok(Command::lift(None)), "do = 'lift'");
    assert_same(Ok(Command::lift(Some(" FULL"))), "{ do = 'lift', stop = 'full' }");
    Ok(())
}

#[test]
fn each_area_covers_what_its_text_does() {
    for (area, keys) in [
        (Ok(Area::everywhere()), ""),
        (Area::disc([3, 4], 0), "centre = [3, 4], radius = 0"),
        (Area::disc([50, 2], 1000), "centre = [50, 2], radius = 1000"),
        (Area::rectangle(3..9, 20..99), "x = [3, 9], y = [20, 99]"),
        (Area::rectangle(3..3, 0..1), "x = [3, 3], y = 0"),
    ] {
        assert_same(area.map(Command::wall), &format!("{{ do = 'wall', where = {{ {keys} }} }}"));
    }
}

#[test]
fn each_parameter_is_set_as_its_text_sets_it() {
    for parameter in PARAMETERS {
        let (key, most) = (parameter.key, parameter.most);
        let text = |value: String| format!("{{ do = 'set', key = '{key}', value = {value} }}");
        if parameter.kind == ParameterKind::Switch {
            assert_same(Command::set_switch(key, false), &text("false".into()));
            assert_both_refused(Command::set(key, 1.0), &text("1".into()));
        } else {
            assert_same(Command::set(key, most), &text(most.to_string()));
            assert_both_refused(Command::set(key, most + 1.0), &text((most + 1.0).to_string()));
        }
    }
}

#[test]
fn an_inoculation_brings_its_organism() -> Result<()> {
    let guest = hunter(|guest| {
        (guest.name, guest.armour, guest.optimum) = (" My Guest".into(), 7, 30.25);
        (guest.tag, guest.key) = (3, 5);
    });
    let typed = Command::inoculate(&guest, disc())?;
    assert_same(Ok(typed.clone()), &inoculation(&guest, ""));
    assert_same(typed.energy(150)?.share(0.3), &inoculation(&guest, "energy = 150\nshare = 0.3"));

    let by_name = Command::parse(&format!("do = 'inoculate'\norganism = 'my guest'\n{DISC}"))?;
    let guests = [guest];
    assert_same(by_name.with_organisms(&guests), &inoculation(&guests[0], ""));
    assert_same(Command::reseed(4).with_organisms(&guests), "{ do = 'reseed', seed = 4 }");
    Ok(())
}

#[test]
fn a_name_that_is_taken_is_refused_or_numbered() -> Result<()> {
    let impostor = hunter(|impostor| impostor.name = "alga".into());
    let typed = Command::inoculate(&impostor, disc())?;
    assert_both_refused(Ok(typed.clone()), &inoculation(&impostor, ""));

    let (typed, numbered) = (typed.rename_if_taken(), hunter(|own| own.name = "alga-2".into()));
    assert_same(Ok(typed.clone()), &inoculation(&numbered, ""));
    let mut world = world();
    for _ in 0..2 {
        world.execute(&typed).block_on()?;
    }
    let names: Vec<_> = world.scenario().organisms().map(|organism| organism.name).collect();
    assert_eq!(names, ["alga", "alga-2"]);
    Ok(())
}

#[test]
fn a_number_that_is_out_of_range_or_too_fine_is_refused() {
    let numbers =
        [(f64::NAN, "nan"), (f64::INFINITY, "inf"), (-0.5, "-0.5"), (1e6, "1e6"), (1e-13, "1e-13")];
    for (number, text) in numbers {
        let share = Command::kill(disc()).share(number);
        assert_both_refused(share, &format!("{{ do = 'kill', share = {text} }}"));
        let set = format!("{{ do = 'set', key = 'light.rate', value = {text} }}");
        assert_both_refused(Command::set("light.rate", number), &set);
        // A tiny dose of antibiotic is accepted, as none.
        for (map, paint) in MAPS.into_iter().filter(|map| (map.0, text) != ("antibiotic", "1e-13"))
        {
            let text = format!("{{ do = 'paint', map = '{map}', value = {text} }}");
            assert_both_refused(paint(number, disc()), &text);
        }
    }
}

#[test]
fn each_constructor_refuses_what_its_text_does() {
    let (start, end) = (9, 3);
    for (typed, keys) in [
        (Command::nutrient(4096, disc()), "do = 'nutrient', value = 4096"),
        (Command::stir(0, disc()), "do = 'stir', rounds = 0"),
        (Command::stir(65, disc()), "do = 'stir', rounds = 65"),
        (Command::set("light.rat", 1.0), "do = 'set', key = 'light.rat', value = 1"),
        (Command::set("step.key", 1.5), "do = 'set', key = 'step.key', value = 1.5"),
        (Command::set_switch("step.key", true), "do = 'set', key = 'step.key', value = true"),
        (Ok(Command::lift(Some("empty"))), "do = 'lift', stop = 'empty'"),
        (
            Area::disc([0, u32::MAX], 1).map(Command::kill),
            "do = 'kill', where = { centre = [0, 4294967295], radius = 1 }",
        ),
        (
            Area::disc([0, 0], u32::MAX).map(Command::kill),
            "do = 'kill', where = { centre = [0, 0], radius = 4294967295 }",
        ),
        (
            Area::rectangle(start..end, 0..1).map(Command::kill),
            "do = 'kill', where = { x = [9, 3], y = 0 }",
        ),
    ] {
        assert_both_refused(typed, &format!("{{ {keys} }}"));
    }
    for organism in [
        hunter(|own| own.diet = 101),
        hunter(|own| own.armour = 101),
        hunter(|own| own.tag = Organism::MAX_TAG + 1),
        hunter(|own| own.key = Organism::MAX_TAG + 1),
        hunter(|own| own.optimum = 0.1),
        hunter(|own| own.optimum = 64.0),
    ] {
        assert_both_refused(Command::inoculate(&organism, disc()), &inoculation(&organism, ""));
    }
    let hunter = hunter(|_| {});
    let overfed = Command::inoculate(&hunter, disc()).unwrap().energy(1 << 20);
    assert_both_refused(overfed, &inoculation(&hunter, "energy = 1048576"));
}

#[test]
fn an_option_of_another_kind_of_command_is_refused() {
    for (refused, key) in [
        (Command::reseed(1).share(0.5), "share"),
        (Command::paint_light(0.0, disc()).unwrap().count(3), "count"),
        (Command::kill(disc()).energy(5), "energy"),
    ] {
        assert!(refused.unwrap_err().to_string().starts_with(key));
    }
}

#[test]
fn an_error_found_on_execution_names_its_line() {
    let command = Command::parse("do = 'inoculate'\n\norganism = 'algae'").unwrap();
    let message = world().execute(&command).block_on().unwrap_err().to_string();
    assert_eq!(message, "command:3: organism: \"algae\" is unknown; did you mean \"alga\"?");
}

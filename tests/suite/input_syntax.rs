//! Common variants of syntax and encoding are accepted, and the rest are refused with a reason.

use std::fs;

use gigaplate_engine::{Genome, Scenario};

use crate::program::{command, error_line, json, run_ok, table};

const DISH: &str =
    "world.size = '16x16'\n# At 25 °C\n[[founders]]\norganism = \"alga\"\nshare = 0.5\n";

#[test]
fn a_file_in_utf_16_gives_the_same_world_and_another_encoding_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let marked = format!("\u{feff}{}", DISH.replace('\n', "\r\n"));
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let hash = |bytes: Vec<u8>| {
        fs::write(path.join("dish.toml"), bytes).unwrap();
        json(path, "run dish.toml --ticks 5 --backend cpu --json")["hash"].clone()
    };
    let plain = hash(DISH.into());
    assert_eq!(
        [hash(wide(&marked, u16::to_le_bytes)), hash(wide(&marked, u16::to_be_bytes))],
        [plain.clone(), plain]
    );
    let latin = DISH.chars().map(|letter| letter as u8).collect();
    for (bytes, place) in
        [(latin, "dish.toml:2: "), (wide(DISH, u16::to_le_bytes), "dish.toml:1: ")]
    {
        fs::write(path.join("dish.toml"), bytes).unwrap();
        let cause = error_line(command(path, "run dish.toml").output().unwrap(), 2);
        assert!(cause.contains(place) && cause.contains("save the file as UTF-8"), "{cause}");
    }
}

#[test]
fn flags_take_numbers_and_switches_as_other_programs_write_them() {
    let folder = tempfile::tempdir().unwrap();
    let run = |rest: &str| {
        json(folder.path(), &format!("run {rest} --backend cpu --json"))["hash"].clone()
    };
    const WORLD: &str = "crowded --size 8x8";
    let plain = run(&format!(
        "{WORLD} --ticks 1000 --seed 70 --set light.rate=0.5 --set death.starvation=false"
    ));
    for [ticks, seed, rate, switch] in [
        ["1e3", "7e1", ".5", "False"],
        ["1_000", "070", "5E-1", "FALSE"],
        ["1e+03", "70.0", "+0.50", "false"],
    ] {
        assert_eq!(
            run(&format!(
                "{WORLD} --ticks {ticks} --seed {seed} --set light.rate={rate} --set death.starvation={switch}"
            )),
            plain
        );
    }
    run(&format!("{WORLD} --ticks 0 --out ."));
    assert_eq!(
        run("final.gplate --ticks 9 --set light.rate=.5"),
        run("final.gplate --ticks 9 --set light.rate=0.5")
    );
    for ticks in ["1.5", "1,000", "1e30", "nan"] {
        let output =
            command(folder.path(), &format!("run {WORLD} --ticks {ticks}")).output().unwrap();
        assert!(error_line(output, 2).contains("give a whole number"));
    }
}

#[test]
fn a_genome_takes_any_comparison() {
    let read = |condition: &str| format!("when {condition}: divide").parse::<Genome>();
    for (typed, meant) in [
        ("energy >= 160", "energy above 159"),
        ("energy≥160", "energy above 159"),
        ("energy <= 50", "energy below 51"),
        ("not age at least 3", "not age above 2"),
        ("toxin < 5", "not toxin above 4"),
        ("not neighbors at most 2", "neighbours above 2"),
    ] {
        assert_eq!(read(typed).unwrap(), read(meant).unwrap(), "{typed}");
    }
    let cause = read("age >= 0").unwrap_err().to_string();
    assert!(cause.contains("\"age at least 0\" tests \"age above -1\""), "{cause}");
}

#[test]
fn a_name_with_a_full_stop_can_be_set_and_varied() {
    let folder = tempfile::tempdir().unwrap();
    let dish =
        DISH.replace("alga", "E. coli") + "[organisms.'E. coli']\ngenome = 'otherwise: rest'";
    let plan = "scenario = 'plates\\dish.toml'\nticks = 0\nset.'light.rate' = 3\nvary.organisms.'E. coli'.diet = [0, 10]";
    fs::create_dir(folder.path().join("plates")).unwrap();
    fs::write(folder.path().join("plates/dish.toml"), &dish).unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    run_ok(&mut command(folder.path(), "sweep plan.toml --backend cpu --out out"));
    let diets: Vec<_> = table(&folder.path().join("out/sweep.csv"))
        .iter()
        .map(|row| row["diet_mean"].clone())
        .collect();
    assert_eq!(diets, ["0.000000", "10.000000"]);
    for key in ["organisms.\"E. coli\".diet", "organisms.E. coli.diet"] {
        let scenario = Scenario::from_toml("dish", &dish).set(key, "7").build().unwrap();
        assert_eq!(scenario.organisms().map(|own| own.diet).collect::<Vec<_>>(), [7]);
    }
}

#[test]
fn toml_lookalikes_get_a_clear_error_and_either_slash_finds_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    image::GrayImage::new(1, 1).save(folder.path().join("maps/new.png")).unwrap();
    let build = |line: &str| {
        fs::write(folder.path().join("dish.toml"), format!("{DISH}{line}")).unwrap();
        Scenario::from_file(folder.path().join("dish.toml")).unwrap().build()
    };
    assert_eq!(build(r"where.image = 'maps\new.png'"), build("where.image = 'maps/new.png'"));
    assert!(build(r"where.image = 'maps\new.png'").is_ok());
    for (line, cause) in [
        ("heading = “east”", "curly quotes"),
        ("heading = \"east”", "curly quotes"),
        ("where.x = −3", "a plain minus"),
        ("energy =\u{a0}5", "no-break"),
        (r#"where.image = "maps\new.png""#, "backslash"),
        (r#"where.image = "maps\old.png""#, "backslash"),
    ] {
        let message = build(line).unwrap_err().to_string();
        assert!(message.contains("dish.toml:6") && message.contains(cause), "{message}");
    }
    assert!(!build("heading = \"“east”\" \"west\"").unwrap_err().to_string().contains("curly"));
}

#[test]
fn more_ticks_lift_the_stop_that_has_fired_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let stop =
        |name, from| format!("[[stop]]\nname = '{name}'\nstatistic = 'tick'\nabove = {from}\n");
    fs::write(path.join("dish.toml"), [DISH, &stop("First", 50), &stop("second", 750)].concat())
        .unwrap();
    let tick = |line: &str| json(path, &format!("{line} --backend cpu --json"))["tick"].clone();
    assert_eq!(tick("run dish.toml --out a"), 100);
    assert_eq!(tick("run a/final.gplate --ticks 0"), 100);
    assert_eq!(tick("run a/final.gplate --ticks 500 --out b"), 600);
    assert_eq!(tick("run b/final.gplate --ticks 500 --out c"), 800);
    assert_eq!(tick("replay c/run.gprec"), 800);
    assert_eq!(tick("run dish.toml --ticks 900 --event do='lift'"), 900);
    let output = command(path, "run dish.toml --event do='lift',stop='frist' --backend cpu")
        .output()
        .unwrap();
    assert!(error_line(output, 2).contains("did you mean \"first\"?"));
}

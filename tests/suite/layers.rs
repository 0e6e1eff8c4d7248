//! No layer of the engine or the viewer imports one that is built on it.

use std::fs;
use std::path::{Path, PathBuf};

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|end| end == "rs") => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

/// The modules that a crate's root declares, in their order.
fn layers(root: &str) -> Vec<&str> {
    let declared = root.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    declared.collect()
}

/// The first name of each path in a file that starts from the crate's root, `depth` modules above it.
fn imports(source: &str, depth: usize) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    let mut names = Vec::new();
    for line in code {
        // An indented line may be in a nested module, whose `super` is the file itself.
        for root in &roots[..if line.starts_with(' ') { 1 } else { 2 }] {
            let paths = line.split(root.as_str()).skip(1);
            names.extend(paths.filter_map(|path| path.split([':', ';', ' ', ')']).next()));
        }
    }
    names
}

/// Each import of a higher layer, or through the crate's root, which would hide its layer.
fn violations(folder: &Path) -> Vec<String> {
    let root = fs::read_to_string(folder.join("lib.rs")).unwrap();
    let layers = layers(&root);
    assert!(layers.len() > 1, "{} declares no layers", folder.display());
    let mut found = Vec::new();
    for file in rust_files(folder) {
        let module = file.strip_prefix(folder).unwrap().with_extension("");
        let names: Vec<_> = module.iter().filter(|&name| name != "mod").collect();
        // Tests may use every layer.
        if names == ["lib"] || names.iter().any(|&name| name == "tests") {
            continue;
        }
        let own = layers.iter().position(|&layer| names[0] == layer).unwrap();
        let source = fs::read_to_string(&file).unwrap();
        let wrong = imports(&source, names.len()).into_iter();
        let wrong = wrong.filter(|name| !layers[..=own].contains(name));
        found.extend(wrong.map(|name| format!("{} imports {name}", module.display())));
    }
    found
}

#[test]
fn layers_run_one_way() {
    for source in ["engine/src", "viewer/src"] {
        let found = violations(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
        assert!(found.is_empty(), "in {source}:\n{}", found.join("\n"));
    }
}

#[test]
fn the_check_finds_each_way_to_a_higher_layer() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    write("lib.rs", "mod low;\npub mod high;\npub use high::Thing;\n");
    write("high.rs", "use crate::low::Part;\n");
    write("low.rs", "use crate::high::Thing;\nuse super::high::Thing;\nuse crate::Thing;\n");
    let expected = ["low imports high", "low imports high", "low imports Thing"];
    assert_eq!(violations(folder.path()), expected);
}

#[test]
fn storage_does_not_import_pictures() {
    for file in rust_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("engine/src/storage")) {
        let source = fs::read_to_string(&file).unwrap();
        assert!(!imports(&source, 2).contains(&"pictures"), "{}", file.display());
    }
}

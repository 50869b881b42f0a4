//! Each folder of the source uses only those before it in [`LAYERS`].

use std::{fs, path::Path};

const LAYERS: [&str; 11] =
    ["report", "machine", "function", "analysis", "unit", "ir", "codegen", "peephole", "transform", "verify", "arch"];

/// The first word of each path that starts at `crate`.
fn folders_used(source: &str) -> Vec<String> {
    let mut used = Vec::new();
    for path in source.split("crate::").skip(1) {
        let (mut depth, mut tops) = (0, String::new());
        for letter in path.chars().take_while(|&letter| letter != ';') {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            tops.extend((depth == i32::from(path.starts_with('{'))).then_some(letter));
        }
        let words = tops.split(',').filter_map(|top| top.trim_matches(['{', ' ', '\n']).split("::").next());
        used.extend(words.take(if path.starts_with('{') { usize::MAX } else { 1 }).map(String::from));
    }
    used
}

fn check(path: &Path, layer: usize, faults: &mut Vec<String>) {
    if path.is_dir() {
        fs::read_dir(path).unwrap().for_each(|entry| check(&entry.unwrap().path(), layer, faults));
    // The proofs of the rules are tests, and try every target.
    } else if !path.ends_with("proofs.rs") {
        let above = folders_used(&fs::read_to_string(path).unwrap()).into_iter();
        faults.extend(above.filter(|it| LAYERS[layer + 1..].contains(&&**it)).map(|it| format!("{path:?} uses {it}")));
    }
}

#[test]
fn no_folder_uses_one_above_it() {
    assert_eq!(folders_used("use crate::{Pass, ir::{Body, live::Live}, arch::x};"), ["Pass", "ir", "arch"]);
    let (source, mut faults) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    LAYERS.iter().enumerate().for_each(|(layer, name)| check(&source.join(name), layer, &mut faults));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

//! Each file in `faults` is a loop that was once rewritten wrongly. Its name starts with its target.

use std::{fs, path::Path};

use lathe_driver::Target;
use lathe_fuzz::Hunt;

#[test]
fn no_fault_comes_back() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults")).unwrap();
    let mut names: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    names.sort();
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let target = |path: &Path| name(path).split('.').next().unwrap().parse::<Target>().unwrap();
    let (mut failures, mut agreed) = (Vec::new(), 0);
    for paths in names.chunk_by(|a, b| target(a) == target(b)) {
        let mut hunt = Hunt::new(target(&paths[0]), Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap();
        paths.iter().for_each(|path| hunt.replay(&name(path), &fs::read_to_string(path).unwrap()).unwrap());
        assert_eq!(hunt.tally.untested, 0);
        failures.extend(hunt.tally.failures);
        agreed += hunt.tally.agreed;
    }
    assert!(failures.is_empty() && agreed >= names.len(), "{}", failures.join("\n"));
}

//! Whole libraries from their packages, built through the shims at each level and compared with the plain build.

#[path = "../../../firmware/programs/libraries.rs"]
mod libraries;

use self::libraries::{Library, MLKEM, OPUS, ZLIB};
use crate::{AN547, ARM, NEWLIB, POWER, RISCV, with_shims};

fn compare(library: &Library, compiler: &str, level: &str) {
    let (workspace, (name, version)) = (with_shims(), library.package);
    let manifest = "[workspace]\n[package]\nname = 'holder'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[dependencies]";
    workspace.write("Cargo.toml", format!("{manifest}\n{name} = '={version}'\n"));
    workspace.run(&format!("{} metadata --format-version 1 > packages.json", env!("CARGO")));
    let listed: serde_json::Value = serde_json::from_slice(&workspace.read("packages.json")).unwrap();
    let package = listed["packages"].as_array().unwrap().iter().find(|package| package["name"] == name).unwrap();
    let folder = package["manifest_path"].as_str().unwrap().trim_end_matches("/Cargo.toml");
    let (linking, emulator) = match compiler {
        ARM => (NEWLIB.replace("an547", "../an547"), format!("{AN547} -kernel")),
        RISCV => ("-static".into(), "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,rvv_ta_all_1s=true".into()),
        _ => ("-static".into(), "qemu-ppc64le -cpu power9".into()),
    };
    workspace.write("packages.c", include_str!("../../../firmware/programs/main.c"));
    // The facts are comments, so GNU's tools make the plain build of the same assembly.
    let Library { sources, flags, .. } = library;
    workspace.run(&format!(
        "P='{folder}'; mkdir s; cd s; {compiler} -B ../tools {level} -w {flags} -S {sources} ../packages.c"
    ));
    let run = |flags: &str| {
        let said = workspace.run(&format!("cd s; {compiler} {flags} *.s {linking} -lm -o ../program"));
        (said, workspace.expect(&format!("timeout 100 {emulator} program 2>&1 | grep hash"), 0, &["hash"]))
    };
    let (_, plain) = run("");
    for level in ["-O1", "-O2"] {
        let (remarks, printed) = run(&format!("-B ../tools -Wa,{level},--remarks,--fatal-warnings"));
        assert_eq!(printed, plain, "{name} at {level}");
        assert!(level == "-O1" || remarks.contains(": vectorized"), "{remarks}");
    }
}

#[test]
fn opus_on_cortex_m55() {
    compare(&OPUS, ARM, "-Os");
}

#[test]
fn zlib() {
    [ARM, RISCV, POWER].into_iter().for_each(|compiler| compare(&ZLIB, compiler, "-O2"));
}

#[test]
fn mlkem() {
    [ARM, RISCV, POWER].into_iter().for_each(|compiler| compare(&MLKEM, compiler, "-O2"));
}

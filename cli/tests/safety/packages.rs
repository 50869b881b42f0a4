//! Whole libraries from their packages, built through the shims at each level and compared with the plain build.

use crate::{AN547, ARM, NEWLIB, POWER, RISCV, with_shims};

struct Library {
    package: (&'static str, &'static str),
    /// In these, `$P` is the package's folder.
    sources: &'static str,
    flags: &'static str,
}

const ZLIB: Library = Library {
    package: ("libz-sys", "1.1.22"),
    sources: "$(ls $P/src/zlib/*.c | grep -v '/gz\\|infback')",
    flags: "-DZLIB -I$P/src/zlib",
};
const MLKEM: Library = Library {
    package: ("pqcrypto-mlkem", "0.1.1"),
    sources: "$P/pqclean/crypto_kem/ml-kem-768/clean/*.c $P/pqclean/common/fips202.c",
    // Its check of the compiler's version wants a header that newlib lacks.
    flags: "-DMLKEM -DPQCLEAN_COMMON_COMPAT_H '-DPQCLEAN_PREVENT_BRANCH_HACK(b)=' -I$P/pqclean/crypto_kem/ml-kem-768/clean -I$P/pqclean/common",
};
const OPUS: Library = Library {
    package: ("opusic-sys", "0.7.7"),
    sources: "$(ls $P/opus/celt/*.c $P/opus/silk/*.c $P/opus/silk/fixed/*.c | grep -v 'demo\\|qext\\|mini_kfft') \
              $P/opus/src/opus.c $P/opus/src/opus_??coder.c $P/opus/src/repacketizer.c $P/opus/src/extensions.c",
    flags: "-DOPUS_BUILD -DFIXED_POINT -DDISABLE_FLOAT_API -DVAR_ARRAYS -I$P/opus/include -I$P/opus/celt -I$P/opus/silk \
            -I$P/opus/silk/fixed",
};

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

//! `lathe as` gives POWER objects the contents and relocations that GNU as gives them.

use std::{path::Path, process::Command};

const LATHE: &str = concat!(env!("CARGO_BIN_EXE_lathe"), " as");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/power");
/// Each target's tool prefix, compiler flag and assembler flags.
const TARGETS: [(&str, &str, &str); 2] = [
    ("powerpc64le-linux-gnu", "-mcpu=power9", "-a64 -mpower9 -many -mlittle"),
    ("powerpc-linux-gnu", "-mcpu=powerpc", "-a32 -mppc -many -mbig"),
];

fn run(folder: &Path, command: &str) -> String {
    let output = Command::new("sh").args(["-ec", command]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assert_same_object(folder: &Path, tools: &str, flags: &str, source: &str) {
    let describe = |assembler: &str| {
        let script = format!(
            "{assembler} {flags} {source} -o out.o
            {tools}-objdump -drs -j .text -j .data -j .rodata -j .toc -j .got2 -j .eh_frame out.o
            {tools}-readelf -hAsW out.o | grep -E 'Flags|Tag|FUNC|TLS' | cut -d: -f2- | sort"
        );
        run(folder, &script)
    };
    let (ours, theirs) = (describe(LATHE), describe(&format!("{tools}-as")));
    assert!(theirs.contains("R_PPC"), "{theirs}");
    assert_eq!(ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs), None, "{tools}");
    assert_eq!(ours.len(), theirs.len());
}

#[test]
fn start_up_code() {
    let folder = tempfile::tempdir().unwrap();
    for (tools, _, flags) in TARGETS {
        assert_same_object(folder.path(), tools, flags, &format!("{SOURCES}/start.s"));
    }
}

#[test]
fn compiled_code_in_each_model() {
    let folder = tempfile::tempdir().unwrap();
    for (tools, processor, flags) in TARGETS {
        for model in ["-O2 -fPIC -g", "-O2 -fPIE", "-Os -fpic", "-O0 -fno-pie"] {
            run(folder.path(), &format!("{tools}-gcc {processor} {model} -S {SOURCES}/threads.c -o in.s"));
            assert_same_object(folder.path(), tools, flags, "in.s");
        }
    }
}

#[test]
fn the_other_byte_order_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let message = run(folder.path(), &format!("! {LATHE} -a64 -mbig {SOURCES}/start.s -o out.o 2>&1"));
    assert!(message.contains("`-mbig` is not supported for the 64-bit, little-endian power9"), "{message}");
}

//! What the generated projects of `cargo xtask scripts` do not cover, and the values that start-up code relies on.

use crate::common::Workspace;

const MEMORY: &str = "MEMORY { rom (rx) : o = 0x8000, l = 64K  ram (rwx) : o = 0x20000000, l = 64K }";
const TEXT: &str = ".text : { *(.text* .rodata* .one .two stray_code) } > rom";

fn with_parts(script: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.run("arm-none-eabi-as -march=armv8.1-m.main parts.s -o parts.o");
    workspace.write("test.ld", script);
    workspace
}

#[test]
fn a_copy_table_holds_a_count() {
    let table = ".table : { LONG((to - from) / 4) } > rom  .bss : { from = .; . += 0x120; } > ram";
    let workspace =
        with_parts(&format!("{MEMORY} SECTIONS {{ {TEXT} {table} size = SIZEOF(.bss); to = from + size; }}"));
    workspace.run("lathe ld -T test.ld parts.o && arm-none-eabi-objcopy -O binary -j .table a.out table");
    let size = workspace.run("nm -P a.out | grep '^size A' | cut -d' ' -f3");
    assert_eq!(workspace.read("table"), (u32::from_str_radix(size.trim(), 16).unwrap() / 4).to_le_bytes());
}

#[test]
fn no_segment_covers_the_gap_between_regions() {
    let memory = "MEMORY { boot : o = 0x8000, l = 1K  settings : o = 0x8400, l = 1K  rom : o = 0x8800, l = 8K }";
    // The second has addresses in place of regions, and there GNU ld does cover the gap.
    for sections in
        [".one : { *(.one) } > boot  .rest : { *(*) } > rom", ".one 0x8000 : { *(.one) } .rest 0x8800 : { *(*) }"]
    {
        let workspace = with_parts(&format!("{memory} SECTIONS {{ {sections} }}"));
        workspace.expect(
            "lathe ld -T test.ld parts.o && readelf -lW a.out",
            0,
            &["0x00008000 0x00008000 0x0000c 0x0000c"],
        );
    }
}

#[test]
fn flags_and_scripts_take_effect_in_their_order() {
    let workspace = with_parts(&format!("{MEMORY} size = 1; half = size / 2; SECTIONS {{ {TEXT} }}"));
    workspace.write("more.ld", "size = 6;");
    for (arguments, size) in [
        ("--defsym size=8 -T test.ld", "size A 1"),
        ("-T test.ld --defsym size=8", "size A 8"),
        ("more.ld -T test.ld", "size A 1"),
        ("-T test.ld more.ld --defsym size=8", "size A 8"),
    ] {
        workspace.compare("arm-none-eabi", &format!("parts.o {arguments}"));
        workspace.expect("nm -P ours", 0, &[size]);
    }
}

#[test]
fn slips_that_gnu_ld_lets_pass() {
    for (script, warning) in [
        (format!("{MEMORY} SECTIONS {{ {TEXT} .mail : {{ *(.mail) }} > shared }}"), "there is no region `shared`"),
        (format!("MEMORY {{ rom : o = 0, l = 1 }} {MEMORY} SECTIONS {{ {TEXT} }}"), "`rom` is declared twice"),
        (format!("size = 16B; {MEMORY} SECTIONS {{ {TEXT} }}"), "`16B` has a digit beyond its radix, and so is 1"),
        (format!("//old = 1;\n{MEMORY} SECTIONS {{ {TEXT} }}"), ""),
        (format!("{MEMORY} SECTIONS {{ {TEXT} .room 0x8000 (NOLOAD) : {{ . += 8; }} }}"), ""),
    ] {
        let workspace = with_parts(&script);
        workspace.compare("arm-none-eabi", "-T test.ld parts.o");
        workspace.expect("lathe ld -T test.ld parts.o", 0, &[warning]);
    }
}

#[test]
fn collection_starts_from_the_names_that_gnu_ld_knows() {
    let workspace = with_parts("SECTIONS { .text 0x100 : { *(.text.*) } }");
    let names = ["unused", "start", "_init", "_fini"];
    workspace
        .write("it.s", names.map(|name| format!(".section .text.{name}\n.global {name}\n{name}: .word 0\n")).concat());
    workspace.run("arm-none-eabi-as it.s -o it.o");
    workspace.compare("arm-none-eabi", "-T test.ld --gc-sections it.o");
    workspace.expect("nm -P ours", 0, &["start T 100", "_fini T 108"]);
}

#[test]
fn sections_spill_into_later_regions() {
    let workspace = Workspace::new();
    let sizes = [("a", 40), ("b", 40), ("c", 8), ("d", 60)];
    workspace.write(
        "banks.s",
        sizes.map(|(name, size)| format!(".section .data.{name}\n{name}: .fill {size}, 1, 7\n")).concat(),
    );
    workspace.write(
        "banks.ld",
        "MEMORY { one : o = 0x100, l = 64  two : o = 0x200, l = 64  three : o = 0x300, l = 64 }
        SECTIONS { .one : { *(.data.*) } > one  .two : { *(.data.*) end = .; } > two  .three : { *(.data.*) } > three }",
    );
    workspace.run("arm-none-eabi-as banks.s -o banks.o");
    workspace.compare("arm-none-eabi", "--enable-non-contiguous-regions -T banks.ld banks.o");
    workspace.expect("nm -P ours", 0, &["b d 200", "c d 228", "d d 300"]);
    workspace.run("sed -i 's/0x300, l = 64/0x300, l = 32/' banks.ld");
    workspace.expect("lathe ld --enable-non-contiguous-regions -T banks.ld banks.o", 1, &["`three` overflows by 28"]);
}

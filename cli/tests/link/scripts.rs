//! Each script must give GNU ld's bytes and symbol values.

use crate::common::Workspace;

const MEMORY: &str = "MEMORY { rom (rx) : ORIGIN = 0x8000000, LENGTH = 64K  ram (w!x) : org = 0x20000000, l = 1M }\n";

#[track_caller]
fn check(script: &str, flags: &str) -> Workspace {
    let workspace = Workspace::with_linker();
    workspace.run("arm-none-eabi-as -march=armv8.1-m.main parts.s -o parts.o");
    workspace.write("test.ld", script.replace("MEMORY\n", MEMORY));
    workspace
        .compare("arm-none-eabi", &format!("{} parts.o {flags}", if script.is_empty() { "" } else { "-T test.ld" }));
    workspace
}

#[test]
fn built_in_script() {
    check("", "");
    check("", "-Ttext-segment=0x60000000 --section-start=stray_code=0x100 --defsym=handler=helper");
    check("", "--gc-sections -u at.one -Tdata=0x20000000");
}

#[test]
fn regions_load_addresses_and_orphans() {
    let script = "MEMORY
        REGION_ALIAS(\"code\", rom)
        SECTIONS {
          .text : { KEEP(*(.text)) *(.text.*) . = ALIGN(8); text_end = .; } > code
          .empty : { *(.nothing) } > rom
          .rodata : ALIGN(64) { *(SORT(.rodata.*)) *(.rodata) } > rom
          .data : { data = .; *(.data*) } > ram AT > rom
          source = LOADADDR(.data);
          .arrays : { *(SORT_BY_INIT_PRIORITY(.init_array.*)) } > ram
          .bss (NOLOAD) : { *(.bss) *(COMMON) } > ram
          .heap (NOLOAD) : { . = ALIGN(16); heap = .; . += 1K; } > ram
          bss_source = LOADADDR(.bss);
          PROVIDE(handler = fallback); PROVIDE(fallback = helper); PROVIDE(unused = 1);
          top = ORIGIN(ram) + LENGTH(ram);
        }";
    check(script, "");
    check(script, "--gc-sections -e _start");
}

#[test]
fn a_load_region_passes_only_to_the_next_section() {
    check(
        "MEMORY
        SECTIONS {
          .text : { *(.text* .rodata* stray_code) } > rom
          .data : { *(.data* .init*) } > ram AT > rom
          .one : { *(.one) } > rom
          .two : { *(.two stray_data) } > ram
        }",
        "",
    );
}

#[test]
fn the_first_provide_wins() {
    check(
        "PHDRS { all PT_LOAD FLAGS(access); } PROVIDE(access = 7);
        SECTIONS { .text 0x100 : { *(.text*) PROVIDE(handler = .); } :all .rodata : { *(.ro*) } PROVIDE(handler = 5); }",
        "",
    );
}

#[test]
fn a_symbol_under_defined_is_not_needed() {
    let script = "PROVIDE(size = 3); a = DEFINED(size) ? size : 4; b = DEFINED(handler) ? handler : 5;
        SECTIONS { .text 0x100 : { *(.one) *(.text*) } }";
    let workspace = check(script, "--gc-sections -e _start");
    // GNU ld would collect the section even so, and leave the value without a meaning.
    workspace.write("more.ld", "c = DEFINED(at.one) ? at.one : 6;");
    workspace.expect(
        "lathe ld -T test.ld more.ld parts.o --gc-sections -e _start -u c && nm -P a.out",
        0,
        &["c T 100"],
    );
}

#[test]
fn what_is_made_from_one_thumb_function_is_one() {
    for value in ["helper + 2", "ABSOLUTE(helper)", "at.one ? helper : 0", "helper - _start"] {
        check(&format!("SECTIONS {{ .text 0x100 : {{ *(.text*) }} .rodata : {{ *(.ro*) }} }} handler = {value};"), "");
    }
}

#[test]
fn regions_by_attributes() {
    check(
        "MEMORY\nSECTIONS { .text : { *(.text* .one .two *code) } .data : { *(.data* .init* *data) } .bss : { *(.bss) } }",
        "",
    );
}

#[test]
fn expressions() {
    check(
        "early = late + 1; small = 017 + 1Fh + 101b + 2M; \"quoted name\" = 3;
        SECTIONS {
          . = 0x1000;
          .text : { *(.text* .ro* .one .two stray_code) relative = 0x10; exact = ABSOLUTE(0x10); span = . - _start; . = 0x100; low = . & 0xff; }
          .data ALIGN(0x400) : AT(ADDR(.text) + SIZEOF(.text)) { *(.data .init* stray_data) copy = small; }
          late = ALIGN(ADDR(.data) + 3, 16) | 1 << 20;
          .after : { *(.data.wide) }
          after = LOADADDR(.after);
          counter = 1; counter += 4; counter <<= 2; counter = counter % 7;
          choice = DEFINED(nothing) ? 1 : MAX(LOG2CEIL(33), ALIGNOF(.after)) - MIN(2, -1) / 2;
          truth = (1 < 2 && !0 || 0) + (~5 & 7) * (helper > _start);
          ASSERT(late > early - 2, \"never\")
        }",
        "",
    );
}

#[test]
fn data_and_fill() {
    check(
        "SECTIONS {
          .text 0x100 : { BYTE(1) SHORT(0x203) *(.text*) LONG(helper) QUAD(-2) . += 7; FILL(0xa1b2c3) . = ALIGN(64); } =0x1122
          .rodata : SUBALIGN(16) { *(.rodata*) } =0xfe + 1
          .table : { LONG(ADDR(.rodata)) LONG(SIZEOF(.table)) }
          /DISCARD/ : { *(.one .two) }
        }",
        "",
    );
}

#[test]
fn patterns_and_sorting() {
    let script = "SECTIONS {
          .first : { other.o(.text) parts.o(.rodata.[a-b]) *(EXCLUDE_FILE(*parts.o) .one) *(.t?o) }
          .flags : { INPUT_SECTION_FLAGS(SHF_WRITE & !SHF_EXECINSTR) *(stray_*) }
          .sorted : { *(SORT_BY_ALIGNMENT(.rodata*)) }
          .constant : ONLY_IF_RO { *(.data*) }
          .variable : ONLY_IF_RW { *(.data*) }
          .rest : { *(.text* .one stray_code .init* .bss COMMON) }
        }";
    check(&script.replace("other.o", "*other.o"), "");
}

#[test]
fn overlays() {
    check(
        "SECTIONS {
          .text 0x1000 : { *(.text* .rodata* stray_code) }
          OVERLAY 0x4000 : AT(0x2000) { .one { *(.one) } .two { *(.two) } }
          past = .; first = __load_start_one; second = __load_stop_two;
          .data : AT(0x3000) { *(.data* .init* stray_data) }
        }",
        "",
    );
}

#[test]
fn insert_into_the_built_in_script() {
    check("SECTIONS { .mine : { mine = .; *(.one .rodata.a) } } INSERT AFTER .data;", "");
    check("SECTIONS { .mine : { mine = .; *(.one) } } INSERT BEFORE .rodata;", "");
}

#[test]
fn declared_segments() {
    let workspace = check(
        "ENTRY(_start) PHDRS { head PT_PHDR PHDRS; code PT_LOAD FILEHDR PHDRS; data PT_LOAD FLAGS(7); }
        SECTIONS {
          . = 0x10000 + SIZEOF_HEADERS;
          .text : { *(.text* .one .two stray_code) } :code
          .rodata : { *(.rodata*) }
          .data 0x20000 : ALIGN_WITH_INPUT { *(.data* .init* stray_data) } :data
          .bss : { *(.bss stray_zeros COMMON) }
        }",
        "",
    );
    let segments = |file| workspace.run(&format!("readelf -lW {file}"));
    assert_eq!(segments("ours"), segments("gnu"));
}

#[test]
fn scripts_as_people_save_them() {
    let workspace = check("SECTIONS { .text 0x100 : { *(.text*) } .rodata : { *(.ro*) } }", "");
    workspace.write("body.ld", b"/* caf\xe9 */\t*(.text*)\r\n");
    workspace.write(
        "saved.ld",
        "\u{feff}SECTIONS\r\n{\r\n\t.text 0X100 :\r\n\t{ INCLUDE body.ld }\r\n.rodata : { *(.ro*) }}",
    );
    workspace.write("arguments", "-T saved.ld\r\n'parts.o'\r\n");
    workspace.run("shims/ld @arguments -o saved");
    assert!(workspace.read("saved") == workspace.read("ours"));
}

#[test]
fn archives_groups_and_wrapping() {
    let workspace = Workspace::with_linker();
    for (name, uses) in [
        ("_start", "a, wrapped"),
        ("a", "b"),
        ("b", "c"),
        ("c", "0"),
        ("unused", "missing"),
        ("wrapped", "0"),
        ("__wrap_wrapped", "__real_wrapped"),
    ] {
        workspace.write("it.s", format!(".global {name}\n{name}: .word {uses}\n.section .one,\"aG\",%progbits,one,comdat\n.weak one\none: .word one\n"));
        workspace.run(&format!("arm-none-eabi-as it.s -o {name}.o"));
    }
    workspace.run("arm-none-eabi-ar rcs libx.a c.o unused.o a.o wrapped.o __wrap_wrapped.o");
    workspace.run("arm-none-eabi-ar rcsT liby.a b.o");
    workspace.write("libboth.a", "GROUP(-lx liby.a)");
    workspace.compare("arm-none-eabi", "_start.o -L. --start-group -lx -ly --end-group --wrap=wrapped");
    workspace.compare("arm-none-eabi", "_start.o -L. -lboth --wrap wrapped");
    // As with lld, a group is not needed.
    workspace.run("lathe ld _start.o -L. -lx -ly --wrap=wrapped -o ungrouped");
    assert!(workspace.read("ungrouped") == workspace.read("ours"));
}

#[test]
fn an_archive_gives_a_common_symbol_its_value() {
    let workspace = Workspace::new();
    workspace.write("use.s", ".comm x, 4, 4\n.global _start\n_start: .word x\n");
    for member in [".data; .balign 4; x: .word 9", ".comm x, 4; .word 9", ".type x, %function; x: .word 9"] {
        workspace.write("member.s", format!(".global x; {member}\n"));
        workspace.run("for name in use member; do arm-none-eabi-as $name.s -o $name.o; done; ar rcs x.a member.o");
        workspace.compare("arm-none-eabi", "use.o x.a");
    }
}

#[test]
fn sorting_by_flag_leaves_the_pieces_of_init_in_order() {
    let workspace = Workspace::new();
    workspace.write("first.s", ".section .init\nfirst: .short 1\n");
    workspace.write("second.s", ".section .init\n.balign 4\nsecond: .word 2\n");
    workspace.write("test.ld", "SECTIONS { .init 0x100 : { *(.init) } }");
    workspace.run("for name in first second; do arm-none-eabi-as $name.s -o $name.o; done");
    workspace.compare("arm-none-eabi", "-T test.ld --sort-section=alignment first.o second.o");
}

#[test]
fn the_frames_of_an_unused_object_are_collected() {
    let workspace = Workspace::new();
    workspace.write("last.s", ".section .eh_frame, \"a\"\n.word 0\n");
    workspace.run("for name in parts last; do arm-none-eabi-as -march=armv8.1-m.main $name.s -o $name.o; done");
    for frames in ["*(.eh_frame)", "KEEP(*(.eh_frame))"] {
        workspace.write("test.ld", format!("SECTIONS {{ .text : {{ *(.text*) {frames} text_end = .; }} }}"));
        workspace.compare("arm-none-eabi", "-T test.ld --gc-sections -e _start parts.o last.o");
    }
}

use crate::{common::Workspace, gnu::MACHINES};

#[test]
fn compilers_use_it_through_a_shim() {
    let workspace = Workspace::new();
    workspace.run("lathe shims shims");
    for machine in &MACHINES {
        let (triple, flags) = (machine.triple, machine.compiler_flags);
        let said = workspace.run(&format!("{triple}-gcc {flags} -B shims -Wa,-v -pipe -w -I. -g -O2 -c features.c"));
        assert!(said.contains("Lathe"), "{said}");
        assert!(workspace.run(&format!("{triple}-nm features.o")).contains("dispatch"));
    }
    for flags in ["arm-none-eabi -mcpu=cortex-m55", "riscv64-unknown-elf -march=rv64gcv"] {
        workspace.run(&format!("clang-22 --target={flags} -fno-integrated-as -B shims -g -O2 -c features.c"));
    }
}

#[test]
fn source_as_people_save_it_gives_the_same_object() {
    let workspace = Workspace::new();
    let clean = "\t.syntax unified\n\t.macro twice r\n\tadds \\r, \\r @ note\n\t.endm\nf:\ttwice r1\n\tldr r0, =0x12345\n\t.word 1 /* note */\n";
    let object = |source: &[u8]| {
        workspace.write("saved.s", source);
        workspace.run("lathe as --target cortex-m55 saved.s -o saved.o");
        workspace.read("saved.o")
    };
    let stray_bytes = clean.as_bytes().iter().zip(clean.as_bytes()[1..].iter().chain(b" "));
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.trim_end().into(),
        clean.to_uppercase().replace("F:", "f:").into_bytes(),
        clean.replace('\t', "   ").replace(", ", "\t,\t").into_bytes(),
        stray_bytes.map(|pair| if pair == (&b'o', &b't') { 0xe9 } else { *pair.0 }).collect(),
    ];
    for variant in variants {
        assert_eq!(object(&variant), object(clean.as_bytes()), "{}", variant.escape_ascii());
    }
}

#[test]
fn includes_are_searched_and_listed() {
    let workspace = Workspace::new();
    workspace.write("far away/word.inc", "\u{feff}.word 7\n");
    workspace.write("main.s", ".include \"word.inc\"\n");
    workspace.run("lathe as --target rv32gcv -I 'far away' main.s -o main.o --MD main.d");
    assert_eq!(workspace.read("main.d"), b"main.o: main.s far\\ away/word.inc\n");
}

#[test]
fn opt_leaves_what_it_does_not_rewrite_as_written() {
    let workspace = Workspace::new();
    workspace.run("lathe opt --target rv64gcv --defsym GIVEN=1 language.s -o same.s");
    assert_eq!(workspace.read("same.s"), workspace.read("language.s"));
}

#[test]
fn warnings_can_be_hidden_or_fatal() {
    let workspace = Workspace::new();
    let call = |flag| workspace.attempt(&format!("echo '.byte 256' | lathe as --target ppc32 {flag} -o /dev/null"));
    assert_eq!(call(""), (0, "<stdin>:1:1: warning: 0x100 is cut to 8 bits\n".into()));
    assert_eq!(call("-W"), (0, String::new()));
    assert_eq!(call("--fatal-warnings"), (1, "<stdin>:1:1: error: 0x100 is cut to 8 bits\n".into()));
}

#[test]
fn wrong_calls_are_named() {
    let workspace = Workspace::new();
    let cases = [
        ("arm.s", "no target"),
        ("--target z80 arm.s", "unknown target"),
        ("-mcpu=cortex-a53 arm.s", "`cortex-a53` is not supported"),
        ("-mthumb -EB arm.s", "`-EB` is not supported"),
        ("-march=rv64gc_zfinx riscv.s", "`zfinx` takes the encodings of `f`"),
        ("-mthumb --frob arm.s", "unknown flag `--frob`"),
        ("-mthumb arm.s -o", "`-o` needs a value"),
        ("-mthumb arm.s -o ./arm.s", "would replace the source"),
    ];
    for (arguments, cause) in cases {
        let (status, said) = workspace.attempt(&format!("lathe as {arguments}"));
        assert!(status == 2 && said.contains(cause), "{arguments}: {said}");
    }
    assert!(workspace.run("lathe as --version").contains("GNU assembler"));
}

#[test]
fn a_request_for_a_listing_does_not_stop_a_build() {
    Workspace::new().expect("lathe as -mthumb -a -ad -alms=arm.lst divided.s && ls a.out", 0, &["warning: listings"]);
}

#[test]
fn a_trap_does_not_keep_the_optimizer_out() {
    let workspace = Workspace::new();
    let clear = "movs r1, #0; movs r2, #99; 1: str r1, [r0], #4; subs r2, #1; bne 1b; bx lr";
    workspace.write("trap.s", format!(".syntax unified\nf: cbnz r0, 2f\n.inst 0xdeff\n2: {clear}\n"));
    workspace.expect("lathe opt --target cortex-m55 --remarks trap.s -o new.s", 0, &["made a hardware loop"]);
    workspace.expect("arm-none-eabi-as -march=armv8.1-m.main new.s && arm-none-eabi-objdump -d", 0, &["deff"]);
}

#[test]
fn a_file_that_would_outgrow_a_literal_pool_is_left_as_it_is() {
    let workspace = Workspace::new();
    let copy = "1: ldr r3, [r1], #4; adds r3, #1; str r3, [r0], #4; subs r2, #1; bne 1b; bx lr";
    workspace.write("far.s", format!(".syntax unified\n.global a, b\na: ldr r0, =0x12345678; bx lr\nb: {copy}\n.size b, . - b\n.space 4070\n.ltorg\n"));
    workspace.expect(
        "lathe as --target cortex-m55 -O2 far.s -o new.o",
        0,
        &["far.s:3:4: warning: no loop in this file"],
    );
    workspace.run("lathe as --target cortex-m55 far.s -o old.o");
    assert_eq!(workspace.run("readelf -x .text new.o"), workspace.run("readelf -x .text old.o"));
}

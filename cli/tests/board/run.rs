use lathe_boards::{Board, Firmware};

use crate::common::Workspace;

fn firmware(board: &str, body: &str) -> Workspace {
    let (workspace, board) = (Workspace::new(), Board::find(board).unwrap());
    let counter = board.qemu.as_ref().map_or(lathe_boards::Counter::Dwt, |qemu| qemu.counter);
    let (mut firmware, mut options) = (Firmware::new(&board, counter).unwrap(), board.options());
    options.object.describe_source = true;
    firmware.assemble("main.s", &format!(".global main; .type main, %function\nmain: {body}\n"), &options).unwrap();
    workspace.write("main.elf", firmware.link().unwrap().elf);
    workspace
}

#[test]
fn statuses_faults_and_hangs_show_on_every_board() {
    for (board, exit, hang) in [
        ("an547", "mov r0, #42; bx lr", "b ."),
        ("virt-rv64", "li a0, 42; ret", "j ."),
        ("virt-rv32", "li a0, 42; ret", "j ."),
        ("pseries", "li 3, 42; blr", "b ."),
        ("ppce500", "li 3, 42; blr", "b ."),
    ] {
        let run = format!("lathe run --board {board} main.elf");
        firmware(board, exit).expect(&run, 42, &["status 42"]);
        let illegal = if board == "an547" {
            "udf #0"
        } else if hang == "j ." {
            "unimp"
        } else {
            "trap"
        };
        firmware(board, &format!("nop\n{illegal}")).expect(&run, 1, &["faulted", " at main+0x", "main.s:3)"]);
        firmware(board, hang).expect(&format!("{run} --timeout 1"), 1, &["still running at main+0x0", "--timeout"]);
    }
}

#[test]
fn a_reset_is_no_success() {
    let reset = "ldr r0, =0xe000ed0c; ldr r1, =0x05fa0004; str r1, [r0]; dsb; b .";
    firmware("an547", reset).expect("lathe run --board an547 main.elf", 1, &["faulted: reset near main+0x"]);
    for (board, reset) in [
        ("virt-rv64", "li t0, 0x100000; li t1, 0x7777; sw t1, (t0); j ."),
        ("virt-rv32", "li t0, 0x100000; li t1, 0x7777; sw t1, (t0); j ."),
        ("ppce500", "lis 3, 0xe00e; li 4, 2; stw 4, 0xb0(3); b ."),
        (
            "pseries",
            "li 3, 0; ori 3, 3, 0xf000; lis 4, x@ha; addi 4, 4, x@l; sc 1; b .; x: .byte 0, 0, 0x20, 4, 0, 0, 0, 0, 0, 0, 0, 1; .long 0",
        ),
    ] {
        firmware(board, reset).expect(&format!("lathe run --board {board} main.elf"), 1, &["faulted: reset\n"]);
    }
}

#[test]
fn a_power_off_gives_its_status() {
    for (word, status) in [(0x5555, 0), (0x7_3333, 7)] {
        let body = format!("li t0, 0x100000; li t1, {word}; sw t1, (t0); j .");
        firmware("virt-rv64", &body).expect("lathe run --board virt-rv64 main.elf", status, &[]);
    }
}

/// QEMU has no caches, so the start-up code is given RAM for its registers, filled as a Cortex-M85 has them.
#[test]
fn start_up_code_turns_on_the_caches_and_the_predictor() {
    let start = include_str!("../../../boards/start/arm.s")
        .replace("0xe000ed00", "0x21000000")
        .replace("0xe001e000", "0x21000300");
    let main = ".syntax unified; .global main; .thumb_func
        main: ldr r1, =0x21000000; ldr r0, [r1, #0x14]; ldr r2, [r1, #0x300]; orr r0, r2; lsrs r0, #12
        ldr r2, [r1, #0x250]; ldr r3, [r1, #0x260]; orrs r2, r3; it ne; movne r0, #1; bx lr
        .section .registers, \"a\"; .word 0x410fd230; .org 0x78; .word 3, 0, 255 << 13 | 3 << 3 | 1; .org 0x250; .word 1; .org 0x260; .word 1";
    let workspace = Workspace::new();
    workspace.write("start.s", start);
    workspace.write("main.s", format!("{main}\n"));
    let memory = "MEMORY { code : o = 0, l = 64K  data : o = 0x20000000, l = 64K } SECTIONS { .registers 0x21000000 : { *(.registers) } }";
    workspace.write("all.ld", format!("{memory}{}", include_str!("../../../boards/start/firmware.ld")));
    workspace.run(
        "lathe as -mthumb start.s -o start.o && lathe as -mthumb main.s -o main.o && lathe ld -T all.ld start.o main.o",
    );
    workspace.expect("lathe run --board an547 a.out", 0xf3, &[]);
}

#[test]
fn start_up_code_clears_the_rounding_mode_and_starts_the_counters() {
    let body = "csrr a0, fcsr; csrr a1, mcountinhibit; or a0, a0, a1; bnez s11, 1f
        li s11, 1; csrwi frm, 3; csrwi mcountinhibit, 5; j _start
        1: ret";
    firmware("virt-rv32", body).run("lathe run --board virt-rv32 main.elf");
}

#[test]
fn an_image_holds_neither_headers_nor_the_gap_between_regions() {
    let workspace = Workspace::new();
    workspace.write("two.s", ".byte 1, 2, 3, 4\n.data\n.balign 16\n.byte 5\n");
    workspace.write("two.ld", "SECTIONS { .text 0x10400 : { *(.text) } .data 0x10800 : { *(.data) } }");
    workspace.run(
        "lathe as -mthumb two.s -o two.o && arm-none-eabi-ld -e 0 -T two.ld two.o && lathe flash a.out -o two.hex",
    );
    workspace.expect("cat two.hex", 0, &[":020000040001F9\n:0404000001020304EE\n:0108000005F2\n:04000005"]);
    workspace
        .run("lathe flash a.out -o ours.bin && arm-none-eabi-objcopy -O binary a.out gnu.bin && cmp gnu.bin ours.bin");
}

#[test]
fn a_signal_to_either_program_fails_the_run_and_leaves_nothing() {
    let workspace = firmware("an547", "mov r0, #'!'; bl lathe_putchar; b .");
    let start = "mkdir -p scratch; : >said; TMPDIR=scratch lathe run --board an547 main.elf >said & \
                 until test -s said; do sleep 0.1; done; qemu=$(cat /proc/$!/task/$!/children)";
    workspace.expect(&format!("{start}; kill $qemu; wait $!"), 1, &["ended before the firmware did"]);
    let qemu_ends = "while grep -qs qemu /proc/${qemu% }/cmdline; do sleep 0.1; done";
    workspace.run(&format!("{start}; kill $!; {qemu_ends}; rmdir scratch"));
}

#[test]
fn a_users_board_file_works_as_it_is_saved() {
    let (workspace, an547) =
        (firmware("an547", "mov r0, #0; bx lr"), include_str!("../../../boards/builtin/an547.toml"));
    let run = |text: String, status, message| {
        workspace.write("my board.toml", text);
        workspace.expect("lathe run --board 'my board.toml' main.elf", status, &[message]);
    };
    run(format!("\u{feff}{}", an547.replace('\n', "\r\n")), 0, "");
    run(
        an547.replace("format = 1", "format = 2\nnew = 1"),
        1,
        "my board.toml:2:10: error: this Lathe reads board format 1",
    );
    run(an547.replace("console", "konsole"), 1, "my board.toml:4:1: error: unknown field `konsole`");
    run(an547.replace("0x2000_0000", "0x100"), 1, "my board.toml:6:1: error: `code` and `data` overlap");
    run(an547.replace("qemu-system-arm", "qemu-absent"), 1, "qemu-absent is not on the PATH; install QEMU");
    run(an547.replace("mps3-an547", "absent"), 1, "unsupported machine type");
    let probe = "[probe]\nchip = 'STM32N699'\ncounter = 'dwt'";
    run(format!("{}{probe}", an547.split("[qemu]").next().unwrap()), 1, "Some that it knows: STM32N6");
    firmware("ra8", "bx lr").expect("lathe run --board an547 main.elf", 1, &["locked up", "linked for this board"]);
    workspace.expect("lathe run --board ra8 --variant fast main.elf", 1, &["cannot be emulated"]);
    workspace.expect("lathe run --board pseries main.elf", 1, &["is for cortex-m55, but board pseries is a power9"]);
    workspace.expect("lathe run --board an547 'my board.toml'", 1, &["not an ELF file"]);
}

#[test]
fn a_raw_binary_of_overlapping_sections_is_refused() {
    let workspace = Workspace::new();
    workspace.write("two.s", ".space 64\n.data\n.word 1\n");
    workspace.write("two.ld", "SECTIONS { .text 0 : { *(.text) } .data 0x20000000 : AT(8) { *(.data) } }");
    workspace.run("lathe as -mthumb two.s -o two.o && lathe ld -T two.ld --no-check-sections two.o");
    workspace.expect("lathe flash a.out -o two.bin", 1, &["two sections overlap at 0x8"]);
}

#[test]
fn files_for_other_programmers_hold_what_objcopy_finds() {
    let workspace = firmware("ppce500", "lis 3, x@ha; blr; .space 70001, 7; .data; x: .long 0x1234");
    workspace.expect("lathe flash --board ppce500 main.elf", 1, &["probe-rs does not support POWER"]);
    let objcopy = "powerpc-linux-gnu-objcopy -O binary";
    workspace.expect(&format!("{objcopy} main.elf wanted"), 0, &[]);
    for (extension, format) in [("bin", "binary"), ("hex", "ihex"), ("srec", "srec")] {
        workspace.expect(&format!("lathe flash main.elf -o main.{extension}"), 0, &[]);
        workspace.expect(&format!("{objcopy} -I {format} main.{extension} found"), 0, &[]);
        assert!(workspace.read("found") == workspace.read("wanted"), "{extension}");
    }
}

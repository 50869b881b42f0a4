//! What a profile says, and what it refuses.

use lathe_boards::{Board, Firmware};

use crate::{GCC, NEWLIB, common::Workspace, function, profile, with_builds, with_shims};

fn build(workspace: &Workspace, board: &str, body: &str) {
    let board = Board::find(board).unwrap();
    let mut firmware = Firmware::new(&board, board.emulation().unwrap().counter).unwrap();
    let source = format!(".global main; .type main, %function; main: {body}; .size main, . - main");
    firmware.assemble("main.s", &source, &board.options()).unwrap();
    workspace.write("main.elf", firmware.link().unwrap().elf);
}

#[test]
fn counts_and_trips_are_exact_on_every_board() {
    let arm = ".syntax unified; movs r0, #7; 1: movs r1, #30; 2: subs r1, #1; bne 2b; subs r0, #1; bne 1b; bx lr";
    let risc_v = "li a0, 7; 1: li a1, 30; 2: addi a1, a1, -1; bnez a1, 2b; addi a0, a0, -1; bnez a0, 1b; ret";
    let power = "li 3, 7; 1: li 4, 30; 2: addic. 4, 4, -1; bne 2b; addic. 3, 3, -1; bne 1b; blr";
    let workspace = Workspace::new();
    for (board, body) in
        [("an547", arm), ("virt-rv64", risc_v), ("virt-rv32", risc_v), ("pseries", power), ("ppce500", power)]
    {
        build(&workspace, board, body);
        let profile = profile(&workspace, &format!("--board {board} main.elf"));
        let main = function(&profile, "main");
        let figures = |index: usize| ["instructions", "entries", "trips"].map(|key| main["loops"][index][key].clone());
        assert_eq!((&profile["format"], &main["instructions"]), (&1.into(), &443.into()), "{board}");
        assert_eq!([figures(0), figures(1)], [[420, 7, 210], [21, 1, 7]], "{board}: {main}");
    }
}

#[test]
fn two_builds_stand_side_by_side_with_remarks_and_lines() {
    let workspace = with_builds();
    let parts = ["loop at app.c:11, ", "400 × 63.0 trips: vectorized", "modelled cycles", "app.c:12 in mix"];
    let table = workspace.expect("lathe profile --board an547 new.elf --against old.elf", 0, &parts);
    assert!(!table.contains("loop at app.c:23"), "a cold loop is shown:\n{table}");
    let profile = profile(&workspace, "--board an547 new.elf --against old.elf");
    let [new, old] = [&profile, &profile["against"]].map(|build| function(build, "mix"));
    assert!(5 * new["instructions"].as_u64().unwrap() < old["instructions"].as_u64().unwrap());
    assert_eq!(new["source_bytes"], old["bytes"]);
    let mut lines = function(&profile, "chase")["lines"].as_array().unwrap().iter();
    assert!(lines.all(|line| line["line"].as_u64() >= Some(15)), "inlined code is not at its caller");
}

#[test]
fn remarks_pass_through_gnu_ld_and_leave_with_their_function() {
    let workspace = with_builds();
    workspace.run(&format!(
        "rm tools/ld*; {GCC} {NEWLIB} -Wa,-O2 app.c -Wl,--gc-sections,--fatal-warnings,-z,noexecstack -o gnu.elf"
    ));
    workspace.expect("lathe profile --board an547 gnu.elf", 0, &["trips: vectorized"]);
    assert!(!workspace.run("arm-none-eabi-readelf -p .lathe.remarks gnu.elf").contains("lathe: off"));
}

#[test]
fn a_script_that_forbids_orphans_need_not_place_the_remarks() {
    let workspace = with_shims();
    workspace.write("sum.c", "int sum(const int *x, int n) { int s = 0; while (n--) s += *x++; return s; }");
    let others = "/DISCARD/ : { *(.comment .ARM.attributes) }";
    workspace.write("strict.ld", format!("SECTIONS {{ .text : {{ *(.text*) }} {others} }}"));
    workspace.run(&format!("{GCC} -Wa,-O2 -c sum.c && tools/ld -T strict.ld --orphan-handling=error sum.o -o sum.elf"));
    workspace.expect("readelf -p .lathe.remarks sum.elf", 0, &["vectorized"]);
}

#[test]
fn the_time_limit_and_ctrl_c_both_give_a_report() {
    let workspace = Workspace::new();
    build(&workspace, "an547", "nop; b main");
    workspace.expect("lathe profile --board an547 main.elf --timeout 1", 0, &["when the time ran out", "  main\n"]);
    // A shell starts a background job deaf to Ctrl-C, so the signal comes from one.
    let interrupt = "(until grep -q 'has run for' log; do sleep 0.1; done; kill -INT $$) &";
    let command = format!("touch log; {interrupt} exec lathe profile --board an547 main.elf --timeout 0 2>log");
    workspace.expect(&command, 0, &["was stopped at main", "  main\n"]);
}

#[test]
fn a_wrong_file_is_refused_with_its_cause() {
    let workspace = with_builds();
    workspace.run(&format!("arm-none-eabi-strip old.elf -o bare.elf; {GCC} -c app.c; echo kept > out.json"));
    for (arguments, cause) in [
        ("an547 app.c", "app.c: not an ELF file"),
        ("an547 app.o", "app.o: not an executable"),
        ("an547 new.elf --against bare.elf", "bare.elf: the file is stripped"),
        ("virt-rv64 new.elf", "the firmware is for cortex-m55, but board virt-rv64"),
    ] {
        workspace.expect(&format!("lathe profile --board {arguments} -o out.json"), 1, &[cause]);
    }
    workspace.expect("lathe profile --board an547 new.elf -o new.elf", 2, &["both an input and an output"]);
    assert_eq!(workspace.read("out.json"), b"kept\n");
}

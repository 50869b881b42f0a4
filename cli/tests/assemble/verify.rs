//! `lathe verify` with no board, and `--verify`.

use crate::common::Workspace;

const ADD: &str = "# lathe: returns a0
add:    li t0, 0
1:      lw t1, 0(a1)    # lathe-fact: ordinary align=4
        lw t2, 0(a2)    # lathe-fact: ordinary align=4
        addw t1, t1, t2
        sw t1, 0(a0)    # lathe-fact: ordinary align=4
        addi a0, a0, 4
        addi a1, a1, 4
        addi a2, a2, 4
        addi t0, t0, 1
        bne t0, a3, 1b
        li a0, 0
        ret
";

/// Compares a function `f` with itself, and then with a copy in which `old` has become `new`.
#[track_caller]
fn catches(target: &str, body: &str, [old, new]: [&str; 2], report: &[&str]) {
    let workspace = Workspace::new();
    let syntax = if target == "cortex-m55" { ".syntax unified\n" } else { "" };
    let file = format!("{syntax}.global f\n.type f, %function\nf:\n{}\n", body.replace("; ", "\n"));
    workspace.write("right.s", &file);
    workspace.write("wrong.s", file.replacen(&old.replace("; ", "\n"), &new.replace("; ", "\n"), 1));
    let verify = |name: &str| format!("lathe verify --target {target} --fatal-warnings {name} --against right.s");
    workspace.expect(&verify("right.s"), 0, &["f: agrees"]);
    workspace.expect(&verify("wrong.s"), 1, &[&["`f` differs from the original"], report].concat());
}

#[test]
fn a_rewrite_agrees_in_every_new_block() {
    let workspace = Workspace::new();
    workspace.write("add.s", format!(".global add\n.type add, %function\n{ADD}"));
    workspace.expect("lathe verify --target rv64gcv --fatal-warnings add.s", 0, &["add: agrees"]);
    // A file's first function is no entry point, whose vector loop the linker would skip.
    workspace.write("second.s", format!("first: ret\n.global add\n.type add, %function\n{ADD}"));
    let blocks = |name: &str| workspace.run(&format!("lathe verify --target rv64gcv {name} | sed 's/.*which//'"));
    assert_eq!(blocks("add.s"), blocks("second.s"));
    workspace.run("lathe as --target rv64gcv -O2 add.s -o plain.o");
    assert_eq!(workspace.run("lathe as --target rv64gcv -O2 --verify add.s -o checked.o"), "");
    assert!(workspace.read("plain.o") == workspace.read("checked.o"));
}

/// Compares two bodies of a function `f` that do the same.
#[track_caller]
fn agrees(target: &str, bodies: [&str; 2], blocks: &str) {
    let workspace = Workspace::new();
    for (name, body) in ["old.s", "new.s"].into_iter().zip(bodies) {
        let file = format!(".global f; .type f, %function; f:; # lathe-fact: function; {body}; ");
        workspace.write(name, file.replace("; ", "\n"));
    }
    let verify = format!("lathe verify --target {target} --fatal-warnings new.s --against old.s");
    workspace.expect(&verify, 0, &["f: agrees", blocks]);
}

fn framed(body: &str) -> String {
    let body = body.replace(" SPILL", " # lathe-fact: spill").replace(" LOCAL", " # lathe-fact: ordinary");
    format!("addi sp, sp, -48; sd ra, 40(sp); {body}; ld ra, 40(sp); addi sp, sp, 48; ret # lathe-fact: reads a0")
}

#[test]
fn dead_spill_slots_are_not_compared() {
    let body = |slot: u8| {
        framed(&format!(
            "sd a1, {slot}(sp) SPILL; call g # lathe-fact: reads a0; beqz a0, 1f; ld a0, {slot}(sp) SPILL; 1:"
        ))
    };
    agrees("rv64gcv", [&body(8), &body(16)], "3 of 3");
    let moved = body(8).replacen("8(sp) # lathe-fact: spill", "16(sp)", 1);
    catches("rv64gcv", &body(8), [&body(8), &moved], &["a0 is"]);
}

#[test]
fn an_array_that_overflows_into_an_idle_slot_shows_nothing() {
    let store = "andi a1, a1, 8; add a1, a1, sp; sd zero, 0(a1) LOCAL";
    let old = framed(&format!("{store}; bnez a1, 1f; sd a0, 8(sp) SPILL; ld a0, 8(sp) SPILL; 1:"));
    let new = framed(&format!("sd a0, 8(sp) SPILL; {store}; ld a0, 8(sp) SPILL"));
    agrees("rv64gcv", [&old, &new], "1 of 1");
}

#[test]
fn a_callee_reads_and_changes_a_local_that_it_is_given() {
    let [store, call] = ["sw zero, 8(sp) # lathe-fact: ordinary", "addi a0, sp, 8; call g # lathe-fact: reads a0"];
    let body = framed(&format!("{store}; {call}; lw a0, 8(sp) LOCAL; beqz a0, 1f; li a0, 7; 1:"));
    let body = format!("# lathe-fact: function; {body}");
    catches("rv64gcv", &body, [&format!("{store}; {call}"), &format!("{call}; {store}")], &["does not store to sp-40"]);
    catches("rv64gcv", &body, ["li a0, 7", "li a0, 8"], &["after call 1"]);
}

#[test]
fn a_callee_does_not_change_a_spill_slot_that_the_original_seldom_uses() {
    let call = "addi a0, sp, 8; call g # lathe-fact: reads a0";
    let rare = "bne sp, zero, 2f; sd a0, 16(sp) SPILL; ld a0, 16(sp) SPILL; 2:";
    let old = framed(&format!("{call}; {rare}; li a0, 1"));
    let new =
        framed(&format!("sd zero, 16(sp) SPILL; {call}; ld a1, 16(sp) SPILL; li a0, 1; beqz a1, 1f; li a0, 2; 1:"));
    let workspace = Workspace::new();
    for (name, body) in [("old.s", old), ("new.s", new)] {
        let file = format!(".global f; .type f, %function; f:; # lathe-fact: function; {body}; ");
        workspace.write(name, file.replace("; ", "\n"));
    }
    workspace.expect("lathe verify --target rv64gcv new.s --against old.s", 0, &["f: agrees"]);
}

#[test]
fn an_index_that_strays_into_a_jump_table_shows_nothing() {
    let load = "andi a0, a0, 8; lla a1, 3f; add a0, a0, a1; ld a0, 0(a0)";
    let body = |padding: &str| {
        format!("{load}; {padding}; 1: ret # lathe-fact: reads a0; .section .rodata; .balign 8; 3: .8byte 5, 1b")
    };
    agrees("rv64gcv", [&body("nop"), &body("nop; nop")], "1 of 1");
}

#[test]
fn a_double_that_is_taken_for_a_single_shows_nothing() {
    let body =
        |copy: &str| format!("{copy} fa0, fa1; fsd fa2, 0(a0) # lathe-fact: ordinary; ret # lathe-fact: reads f10");
    agrees("rv64gcv", [&body("fmv.s"), &body("fmv.d")], "1 of 1");
}

#[test]
fn an_array_of_negative_size_shows_nothing() {
    let body = |slot: u8| {
        let enter = ".syntax unified; push {r7, lr}; sub sp, #16; mov r7, sp";
        let allocate = "ands r0, r0, #8; sub r0, r0, #8; it ne; movne r0, #16; sub sp, sp, r0";
        let spill = format!("[r7, #{slot}] @ lathe-fact: spill");
        format!(
            "{enter}; str r1, {spill}; {allocate}; ldr r0, {spill}; adds r7, #16; mov sp, r7; pop {{r7, pc}} @ lathe-fact: reads r0"
        )
    };
    agrees("cortex-m55", [&body(8), &body(0)], "1 of 1");
}

#[test]
fn a_pointer_below_a_frame_shows_nothing() {
    let load = "rldicl 3, 3, 0, 60; add 3, 3, 1; ld 3, -8(3) # lathe-fact: ordinary";
    let body = |save: &str| format!("stdu 1, -64(1); {save}; {load}; addi 1, 1, 64; blr # lathe-fact: reads r3");
    agrees("power9", [&body("nop"), &body("std 4, -8(1)")], "1 of 1");
}

#[test]
fn the_scratch_of_a_small_callee_is_no_argument() {
    let workspace = Workspace::new();
    for (name, scratch) in [("old.s", "a4"), ("new.s", "a5")] {
        let callee = format!(".type g, %function; g:; slli {scratch}, a0, 1; add a0, a0, {scratch}; ret");
        let caller = "addi sp, sp, -16; sd ra, 8(sp); call g; li a5, 0; call h; ld ra, 8(sp); addi sp, sp, 16; ret";
        workspace.write(name, format!("{callee}; .global f; .type f, %function; f:; {caller}; ").replace("; ", "\n"));
    }
    let (_, report) = workspace.attempt("lathe verify --target rv64gcv new.s --against old.s");
    assert!(report.contains("f: agrees"), "{report}");
}

#[test]
fn a_callee_keeps_what_a_new_caller_relies_on() {
    let workspace = Workspace::new();
    let file = |scratch: &str, kept: &str| {
        let callee = format!("beqz a0, 1f; li {scratch}, 3; add a0, a0, {scratch}; 1: ret # lathe-fact: reads a0");
        let caller = framed(&format!("mv {kept}, a1; call g # lathe-fact: reads a0; add a0, a0, {kept}"));
        let start = |name: &str| format!(".type {name}, %function; {name}:; # lathe-fact: function");
        format!("{}; {callee}; .global f; {}; {caller}; ", start("g"), start("f")).replace("; ", "\n")
    };
    workspace.write("old.s", file("t0", "t1"));
    workspace.write("right.s", file("t2", "t3"));
    workspace.write("wrong.s", file("t2", "t2"));
    workspace.expect("lathe verify --target rv64gcv right.s --against old.s", 0, &["g: agrees"]);
    workspace.expect("lathe verify --target rv64gcv wrong.s --against old.s", 1, &["`g` differs", "t2 is 0x3"]);
}

#[test]
fn a_table_reaches_cases_that_follow_padding() {
    let jump = "andi a0, a0, 1; slli a0, a0, 3; lla a1, 3f; add a0, a0, a1; ld a0, 0(a0); jr a0 # lathe-fact: reads";
    let cases = "nop; 1: li a0, 5; ret # lathe-fact: reads a0; nop; 2: li a0, 6; ret # lathe-fact: reads a0";
    let body = format!("{jump}; {cases}; .section .rodata; .balign 8; 3: .8byte 1b, 2b");
    agrees("rv64gcv", [&body, &body], "3 of 3");
}

#[test]
fn a_run_ends_at_a_call_that_does_not_return() {
    let body =
        |after: &str| framed(&format!("beqz a0, 1f; li a0, 1; call stop # lathe-fact: noreturn a0; {after}; 1:"));
    agrees("rv64gcv", [&body("li a0, 2"), &body("li a0, 3")], "3 of 3");
    catches("rv64gcv", &body("nop"), ["li a0, 1", "li a0, 2"], &["at the call of `stop`"]);
}

#[test]
fn the_smallest_state_is_shown() {
    let body = "mv a1, a0; li a0, 0; li t0, 37; blt a1, t0, 1f; li a0, 1; 1: ret";
    catches("rv64gcv", body, ["li a0, 1", "li a0, 2"], &["a0 is 0x2 at the return, not 0x1", "a0 = 37"]);
}

#[test]
fn a_lost_argument_result_or_saved_register_is_caught() {
    let call = "push {r4, lr}; movs r1, #40; bl g @ lathe-fact: reads r0 r1; movs r4, #1; pop {r4, pc}";
    catches("cortex-m55", call, ["movs r1", "movs r2"], &["r1 is", "at the call of `g`, not 0x28"]);
    catches("cortex-m55", call, ["movs r4", "movs r5"], &["r5 is 0x1 at the return"]);
    catches("power9", "fadd 3, 1, 2; blr", ["fadd 3", "fadd 0"], &["at the return"]);
    let reserved = "# lathe-fact: reserved t6; li t5, 1; ret";
    catches("rv64gcv", reserved, ["li t5", "li t6"], &["t6 is 0x1 at the return"]);
}

#[test]
fn a_tail_call_passes_on_only_what_it_reads() {
    let workspace = Workspace::new();
    for (name, scratch) in [("old.s", "fa0"), ("new.s", "ft0")] {
        let body = format!("fmv.w.x {scratch}, zero\ntail g # lathe-fact: reads a0\n");
        workspace.write(name, format!(".type g, %function\ng: ret\n.global f\nf:\n{body}"));
    }
    workspace.expect("lathe verify --target rv64gcv new.s --against old.s", 0, &["f: agrees"]);
}

#[test]
fn volatile_accesses_keep_their_number_and_order() {
    let [first, second] = ["stw 5, 0(3) # lathe-fact: volatile", "stw 5, 8(3) # lathe-fact: volatile"];
    let [forward, backward] = [format!("{first}; {second}"), format!("{second}; {first}")];
    catches("power9", &format!("{forward}; blr"), [&forward, &backward], &["access 1", "store"]);
    let twice = "ldr r1, [r0] @ lathe-fact: volatile; ldr r1, [r0] @ lathe-fact: volatile; bx lr";
    catches("cortex-m55", twice, ["ldr r1, [r0]", "nop"], &["access 2", "missing"]);
}

#[test]
fn joined_bytes_may_be_misaligned() {
    let bytes = "vsetivli zero, 4, e8, m1, ta, ma; vle8.v v8, (a1); vse8.v v8, (a0)";
    let word = "vsetivli zero, 1, e32, m1, ta, ma; vle32.v v8, (a1); vse32.v v8, (a0)";
    catches("rv64gcv", &format!("{bytes}; ret"), [bytes, word], &["has a misaligned address"]);
}

#[test]
fn a_missing_overlap_check_is_caught() {
    let apart = "lw t0, 0(a1); sw t0, 0(a0); lw t1, 4(a1); sw t1, 4(a0)";
    let hoisted = "lw t0, 0(a1); lw t1, 4(a1); sw t0, 0(a0); sw t1, 4(a0)";
    catches("rv64gcv", &format!("{apart}; ret"), [apart, hoisted], &["it leaves"]);
}

#[test]
fn the_hardware_is_inconvenient() {
    let below = "sub sp, #8; str r0, [sp]; ldr r0, [sp]; add sp, #8; bx lr";
    catches("cortex-m55", below, ["ldr r0, [sp]; add sp, #8", "add sp, #8; ldr r0, [sp, #-8]"], &["r0 is"]);
    let tail = "vsetivli zero, 4, e32, m1, ta, ma; vle32.v v8, (a0); vsetivli zero, 1, e32, m1, tu, ma; \
                vmv.v.i v8, 0; vsetivli zero, 4, e32, m1, ta, ma; vse32.v v8, (a0); ret";
    catches("rv64gcv", tail, ["tu", "ta"], &["agnostic lanes set"]);
    let strips = "beqz a1, 2f; 1: vsetvli t0, a1, e8, m1, ta, ma; vmv.v.i v8, 7; vse8.v v8, (a0); sub a1, a1, t0; \
                  add a0, a0, t0; bnez a1, 1b; 2: li a0, 0; ret";
    catches("rv64gcv", strips, ["add a0, a0, t0", "csrr t1, vlenb; add a0, a0, t1"], &["vl split evenly"]);
}

#[test]
fn a_float_exception_is_a_result() {
    catches("rv64gcv", "nop; ret", ["nop", "fdiv.s ft0, fa0, fa1"], &["raises the float exception"]);
}

#[test]
fn blocks_that_did_not_run_are_named() {
    let workspace = Workspace::new();
    workspace.write("f.s", ".global f\nf: bne a0, a0, 1f\nret\n1: li a0, 1\nret\n");
    let verify = "lathe verify --target rv64gcv f.s --against f.s";
    workspace.expect(verify, 0, &["warning: `f` is not verified in 1 of 3 blocks", "(line 4)"]);
    workspace.expect(&format!("{verify} --fatal-warnings"), 1, &["is not verified"]);
}

#[test]
fn a_block_that_constants_rule_out_is_no_goal() {
    let workspace = Workspace::new();
    let bodies = [
        ("cortex-m55", ".syntax unified\nmovs r1, #0\ncmp r1, #0\nbeq 1f\nmovs r0, #1\n1: bx lr"),
        ("rv64gcv", "li a1, 0\nbeqz a1, 1f\nli a0, 1\n1: ret"),
        ("power9", "li 11, 0\ncmpdi 11, 0\nbeq 1f\nli 3, 1\n1: blr"),
    ];
    for (target, body) in bodies {
        workspace.write("f.s", format!(".global f\nf:\n{body}\n"));
        workspace.expect(&format!("lathe verify --target {target} f.s --against f.s"), 0, &["2 of 2 blocks"]);
    }
}

#[test]
fn bad_input_is_refused() {
    let workspace = Workspace::new();
    workspace.write("f.s", ".global f\nf: ret\n");
    workspace.write("g.s", ".global g\ng: ret\n");
    workspace.write("bad.s", "f: nonsense\n");
    let verify = |files: &str| format!("lathe verify --target rv64gcv {files}");
    workspace.expect(&verify("g.s --against f.s"), 1, &["only the original has the function `f`"]);
    workspace.expect(&verify("f.s --against bad.s"), 1, &["bad.s:1"]);
    workspace.expect(&verify("f.s --against absent.s"), 1, &["absent.s"]);
    let unlinkable = "lwz 9, far(0)\n1: stwu 8, 4(3)\naddic. 9, 9, -1\nbne 1b\nblr\nfar: .long 8\n";
    workspace.write("far.s", format!(".global f\n.type f, @function\nf:\n{unlinkable}"));
    workspace.expect("lathe verify --target ppc32 far.s", 1, &["cannot verify"]);
    workspace.expect(&verify("f.s"), 0, &["nothing was rewritten"]);
}

#[test]
fn every_case_of_the_optimizer_does_what_its_input_does() {
    let (workspace, mut count) = (Workspace::new(), 0);
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../optimizer/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "s" {
            let source = std::fs::read_to_string(&path).unwrap();
            let mut header = source.lines().next().unwrap().split_whitespace().skip(1);
            let is_flag = |word: &&str| word.starts_with('-') && *word != "--print-after";
            let (target, flags) = (header.next().unwrap(), header.filter(is_flag).collect::<Vec<_>>());
            workspace.write("case.s", &source);
            let flags = flags.join(" ");
            let report =
                workspace.run(&format!("lathe verify --target {target} -O1 {flags} --effort 20 case.s # {path:?}"));
            // The text that is expected must be the very code that has been checked.
            workspace.write("expected.s", std::fs::read(path.with_extension("expected")).unwrap());
            workspace.run(&format!("lathe opt --target {target} -O1 {flags} case.s -o rewritten.s"));
            let code = |name: &str| {
                workspace.run(&format!("lathe as --target {target} -O0 {name}.s -o code.o"));
                workspace.read("code.o")
            };
            assert!(code("rewritten") == code("expected"), "{path:?}");
            assert!(report.contains("agrees") || code("case") == code("expected"), "{path:?} was not compared");
            count += 1;
        }
    }
    assert!(count > 20);
}

#[test]
fn a_double_is_no_input_where_a_single_is_moved() {
    let workspace = Workspace::new();
    let file = |copy: &str| {
        format!(
            ".global f\nf: {copy} fa0, fa1\nblez a5, 1f\nfcvt.d.s fa5, fa2\nfld fa4, 0(a3)\nfsub.d fa4, fa4, fa5\n\
             fsd fa4, 0(a2)\n1: ret\n"
        )
    };
    workspace.write("old.s", file("fmv.s"));
    workspace.write("new.s", file("fmv.d"));
    workspace.expect("lathe verify --target rv64gcv new.s --against old.s", 0, &["f: agrees"]);
}

#[test]
fn half_an_address_may_change_when_code_moves() {
    let workspace = Workspace::new();
    let file = |before: &str| {
        format!(".global f\nf: {before}\n1: auipc a1, %pcrel_hi(v)\nsw a0, %pcrel_lo(1b)(a1)\nret\n.data\nv: .word 0\n")
    };
    workspace.write("old.s", file("nop"));
    workspace.write("new.s", file(""));
    workspace.expect("lathe verify --target rv64gcv new.s --against old.s", 0, &["f: agrees"]);
}

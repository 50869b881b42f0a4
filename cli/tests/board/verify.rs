use crate::{BOARDS, EXAMPLE, common::Workspace};

const ADD: &str = "--call 'add_i32_hand(out i32[n], in i32[n], in i32[n], n)'";

#[test]
fn rewritten_kernels_agree_on_every_board() {
    for (board, target) in BOARDS {
        let verify = format!("lathe verify --board {board} '{EXAMPLE}/{target}/scalar.s' --size n=0,1,9,67 --call");
        Workspace::new().expect(
            &format!("{verify} 'add_i32(out i32[n], in i32[n], in i32[n], n)'"),
            0,
            &["in 56 calls"],
        );
        Workspace::new().expect(&format!("{verify} 'axpy_f32(inout f32[n], in f32[n], f32, n)'"), 0, &["agrees"]);
    }
}

#[test]
fn a_search_may_read_ahead() {
    let workspace = Workspace::new();
    workspace.write(
        "find.c",
        "int find(const short *a, int n) {
           for (int i = 0; i < n; i++) if (__builtin_expect_with_probability(a[i] > 32700, 0, 0.99)) return i;
           return -1;
         }",
    );
    for board in ["an547", "virt-rv64", "pseries"] {
        let call = "find.c --size n=0,9,67 --call 'find(in i16[n], n) -> i32'";
        workspace.expect(&format!("lathe verify --board {board} {call}"), 0, &["agrees"]);
        workspace.expect(&format!("lathe bench --board {board} {call} --format json"), 0, &["reads ahead"]);
    }
}

/// Plants `new` in place of `old` in a target's hand-written kernels.
fn planted(board: &str, target: &str, old: &str, new: &str, parts: &[&str]) {
    let (workspace, good) = (Workspace::new(), std::fs::read_to_string(format!("{EXAMPLE}/{target}/hand.s")).unwrap());
    workspace.write("good.s", &good);
    workspace.write("bad.s", good.replacen(old, new, 1));
    let command = format!("lathe verify --board {board} bad.s --against good.s --size n=0..9 --no-overlap {ADD}");
    workspace.expect(&command, 1, parts);
}

#[test]
fn a_wrong_tail_is_caught() {
    planted(
        "an547",
        "cortex-m55",
        "subs r3, #4",
        "subs r3, #5",
        &["bad.s at -O0 left", "element 4 of argument 1", "n = 5"],
    );
    for board in ["virt-rv64", "virt-rv32"] {
        planted(board, "rv64gcv", "bnez a3, 1b", "bnez a3, 1b; sw zero, -4(a0)", &["element 0 of argument 1", "n = 1"]);
    }
    for board in ["pseries", "ppce500"] {
        planted(board, "ppc32", "cmpwi r6, 0\n\tbne", "cmpwi r6, 1\n\tbgt", &["element 1 of argument 1", "n = 2"]);
    }
}

#[test]
fn an_over_read_is_caught() {
    let parts = ["bad.s at -O0 read memory after argument 2, near add_i32_hand+", "bad.s:", "n = 1"];
    planted("an547", "cortex-m55", "vpstttt\n\tvldrwt.u32 q0, [r1], #16", "vldrw.u32 q0, [r1], #16; vpsttt", &parts);
    for board in ["virt-rv64", "virt-rv32"] {
        planted(board, "rv64gcv", "with 32, m4, a3, vle32.v v8", "with 32, m4, zero, vle32.v v8", &parts);
    }
    for board in ["pseries", "ppce500"] {
        planted(board, "ppc32", "lwzu r7, 4(r4)", "lwzu r7, 4(r4); lbz r9, 4(r4)", &parts);
    }
}

#[test]
fn a_stray_store_is_caught() {
    planted(
        "an547",
        "cortex-m55",
        "cmp r3, #0",
        "str r3, [r0, #-4]; cmp r3, #0",
        &["wrote to memory before argument 1"],
    );
}

#[test]
fn a_clobbered_register_is_caught() {
    for (board, target, instruction, register) in [
        ("an547", "cortex-m55", "movs r7, #0", "r7"),
        ("an547", "cortex-m55", "vmov.i32 q4, #0", "d8"),
        ("virt-rv64", "rv64gcv", "li s11, 0", "s11"),
        ("virt-rv32", "rv64gcv", "fmv.d fs1, fs0", "fs1"),
        ("pseries", "ppc32", "vspltisb v31, 0", "v31"),
        ("ppce500", "ppc32", "crnot 8, 8", "cr2"),
    ] {
        let message = format!("changed {register}, which it must preserve");
        planted(board, target, "add_i32_hand:", &format!("add_i32_hand: {instruction}"), &[&message, "n = 0"]);
    }
}

#[test]
fn a_store_to_the_callers_frame_and_a_changed_mode_are_caught() {
    let (frame, modes) = ("wrote to its caller's stack frame", "left the float and vector modes at");
    for (board, target, instructions, message) in [
        ("an547", "cortex-m55", "str r0, [sp]", frame),
        ("virt-rv32", "rv64gcv", "sw a0, 0(sp)", frame),
        ("pseries", "ppc32", "std r3, 96(r1)", frame),
        ("ppce500", "ppc32", "stw r3, 8(r1)", frame),
        ("an547", "cortex-m55", "mov ip, lr; dlstp.8 lr, r0; mov lr, ip", modes),
        ("virt-rv64", "rv64gcv", "fsrmi 1", modes),
        ("pseries", "ppc32", "mtfsb1 31", modes),
        ("ppce500", "ppc32", "mtfsb1 31", modes),
    ] {
        planted(board, target, "add_i32_hand:", &format!("add_i32_hand: {instructions}"), &[message, "n = 0"]);
    }
}

#[test]
fn a_difference_that_only_a_nan_shows_is_caught() {
    let workspace = Workspace::new();
    workspace.write("good.s", ".global f\nf: feq.s a0, fa0, fa0; ret\n");
    workspace.write("bad.s", ".global f\nf: li a0, 1; ret\n");
    let command = "lathe verify --board virt-rv32 bad.s --against good.s --call 'f(f32, n) -> i32' --size n=0..99";
    workspace.expect(command, 1, &["returned 1, not 0", "f(NaN, "]);
}

/// GCC is the judge of each calling convention: the function traps unless every argument has arrived.
#[test]
fn arguments_and_results_travel_as_gcc_expects() {
    let compilers = [
        "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard",
        "riscv64-unknown-elf-gcc -march=rv64gc -mabi=lp64d -mcmodel=medany",
        "riscv64-unknown-elf-gcc -march=rv32gc -mabi=ilp32d",
        "powerpc64le-linux-gnu-gcc -mcpu=power9",
        "powerpc-linux-gnu-gcc -mcpu=e500mc",
    ];
    let workspace = Workspace::new();
    workspace.write(
        "f.c",
        "struct S { unsigned short taps; float *state; double gain; };
        long long f(signed char a, float x, long long b, double y, float z, struct S *s, unsigned c, int d, int e,
                    long long g, short h, long long i) {
            if (a != -3 || x != 0.5f || b != -5000000000 || y != -2 || z != 8 || s->taps != 3 || s->gain != 0.25
                || c != 0xfffffff0 || d != 1 || e != 2 || g != 0x123456789 || h != -7 || i != 9) __builtin_trap();
            s->state[2] = x;
            return g + K;
        }
        float r(void) { return 1.5f + K; }",
    );
    let call = "f(i8 = -3, f32 = 0.5, i64 = -5000000000, f64 = -2, f32 = 8, {u16 = 3, inout f32[3], f64 = 0.25}, \
                u32 = 0xfffffff0, 1, 2, i64 = 0x123456789, i16 = -7, i64 = 9) -> i64";
    for ((board, _), compiler) in BOARDS.into_iter().zip(compilers) {
        (0..2).for_each(|k| _ = workspace.expect(&format!("{compiler} -O2 -fno-pic -S f.c -DK={k} -o {k}.s"), 0, &[]));
        let verify = format!("lathe verify --board {board} 1.s --against 0.s --call");
        workspace.expect(&format!("{verify} '{call}'"), 1, &["returned 4886718346, not 4886718345"]);
        workspace.expect(&format!("{verify} 'r() -> f32'"), 1, &["returned 2.5, not 1.5"]);
        workspace.expect(&format!("{verify} 'r() -> f32' --tolerance 0.5"), 0, &["agrees"]);
    }
}

#[test]
fn further_objects_archives_and_sources_are_linked() {
    let workspace = Workspace::new();
    for (name, body) in [("f", "b g"), ("g", "b h"), ("h", "b add_i32_hand")] {
        workspace.write(&format!("{name}.s"), format!(".global {name}; .type {name}, %function; {name}: {body}\n"));
        workspace.expect(&format!("lathe as --target cortex-m55 {name}.s -o {name}.o"), 0, &[]);
    }
    workspace.expect("arm-none-eabi-ar rcs h.a h.o", 0, &[]);
    let verify = "lathe verify --board an547 f.s --call 'f(out i32[n], in i32[n], in i32[n], n)' --size n=5 --link g.o";
    workspace.expect(&format!("{verify} --link h.a --link '{EXAMPLE}/cortex-m55/hand.s'"), 0, &["agrees"]);
    workspace.expect(verify, 1, &["g.o", "`h`"]);
}

#[test]
fn fast_math_lets_a_reordered_sum_differ_by_rounding_alone() {
    let workspace = Workspace::new();
    workspace.write("sum.c", "float sum(float *x, int n) { float s = 0; while (n-- > 0) s += *x++; return s; }");
    workspace.expect("arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -O1 -S sum.c", 0, &[]);
    let verify = "lathe verify --board an547 sum.s --call 'sum(in f32[n], n) -> f32' --size n=0,3,64,257";
    workspace.expect(&format!("{verify} -O0"), 0, &["agrees", "nothing was rewritten"]);
    workspace.expect(&format!("{verify} --fast-math"), 0, &["agrees"]);
    workspace.expect(&format!("{verify} --fast-math --tolerance 0"), 1, &["sum.s at -O2 returned"]);
}

#[test]
fn wrong_calls_are_explained() {
    let (workspace, verify) =
        (Workspace::new(), format!("lathe verify --board an547 '{EXAMPLE}/cortex-m55/hand.s' --call"));
    workspace.expect(&format!("{verify} 'f(in q15[n])'"), 2, &["column 6 of the call: expected a type"]);
    workspace.expect(&format!("{verify} 'f(n)'"), 1, &["must name a global function", "has no `f`"]);
    workspace.expect(&format!("{verify} 'f(in u8[n])' --size n=4000000000"), 1, &["an547 has room for"]);
    workspace.expect(&format!("{verify} 'f(a, b, c, d, e, g)'"), 1, &["more than 50000 calls"]);
    workspace.expect(
        &format!("{verify} 'sum_u8_hand(in u8[n-1], n)'"),
        1,
        &["at -O0 read memory after", "description"],
    );
}

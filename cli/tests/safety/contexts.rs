//! Start-up code and handlers that call into other files.

use crate::{AN547, ARM, POWER, RISCV, with_shims};

const CHECK: &str = "void scale(int *, const int *, int, int);
static int data[40];
static __attribute__((noinline)) int is_wrong(void) {
    *(volatile int *)&data[39] = 5;
    scale(data, data, 3, 40);
    return data[0] != 1 || data[39] != 14;
}
";
const FREESTANDING: &str = "-B tools -O2 -ffreestanding -fno-stack-protector -nostdlib -static -Wa,-O2";
const NOTE: &str = "`scale` runs its scalar loops";

#[test]
fn arm_code_is_scalar_until_the_unit_is_on() {
    let workspace = with_shims();
    let enable = "*(volatile unsigned *)0xe000ed88 |= 0xf00000; __asm__ volatile(\"isb\");";
    for (before, after, is_early) in [("", enable, true), (enable, "", false)] {
        let boot = format!(
            "{CHECK}void begin(void) {{
                {before}
                register unsigned reason __asm__(\"r1\");
                int wrong = is_wrong();
                {after}
                reason = wrong ? 0x20023 : 0x20026;
                __asm__ volatile(\"movs r0, #0x18; bkpt 0xab\" :: \"r\"(reason) : \"r0\");
            }}
            __attribute__((section(\".first\"), used)) void *const table[] = {{(void *)0x20080000, begin}};"
        );
        workspace.write("boot.c", boot);
        let places = "-Wl,-e,begin,--section-start=.first=0,-Ttext=0x1000,-Tbss=0x20000000,--fatal-warnings";
        let said = workspace.run(&format!("{ARM} {FREESTANDING} {places} boot.c scale.c -o boot"));
        assert_eq!(said.contains(&format!("{NOTE}, since it may run from `begin`")), is_early, "{said}");
        workspace.run(&format!("timeout 20 {AN547} -kernel boot"));
    }
}

/// Neither processor has the vector instructions, so the program ends well only if it runs none.
#[test]
fn a_program_that_never_turns_the_unit_on_runs_without_it() {
    let builds = [
        (RISCV, "mv a0, %0; li a7, 93; ecall", "qemu-riscv64 -cpu rv64"),
        (POWER, "mr 3, %0; li 0, 1; sc", "qemu-ppc64le -cpu power8"),
    ];
    for (compiler, exit, emulator) in builds {
        let workspace = with_shims();
        let start = format!("{CHECK}void begin(void) {{ __asm__ volatile(\"{exit}\" :: \"r\"(is_wrong())); }}");
        workspace.write("start.c", start);
        let older = if compiler == POWER { "-mcpu=power8" } else { "-mno-relax" };
        workspace.run(&format!("{compiler} {FREESTANDING} {older} -c start.c"));
        workspace.expect(&format!("{compiler} {FREESTANDING} -Wl,-e,begin start.o scale.c -o program"), 0, &[NOTE]);
        workspace.run(&format!("{emulator} program"));
        let said =
            workspace.run(&format!("{compiler} {FREESTANDING},--only,scale -Wl,-e,begin start.o scale.c -o program"));
        assert!(said.is_empty() && workspace.attempt(&format!("{emulator} program")).0 != 0, "{said}");
    }
}

#[test]
fn straight_code_is_scalar_too_while_the_unit_is_off() {
    let steps: String = (0..16).map(|index| format!("p[{index}] *= 3; ")).collect();
    runs_with_the_unit_off(&format!("void triple(char *p) {{ {steps} }}"), &[ARM, RISCV, POWER]);
}

#[test]
fn a_library_call_is_made_while_the_unit_is_off() {
    let source = "void *memset(void *, int, __SIZE_TYPE__);
        volatile int count = 14;
        void triple(char *p) { __builtin_memset(p + 1, 5, count); p[0] *= 3; p[15] *= 3; }";
    runs_with_the_unit_off(source, &[ARM, RISCV]);
}

#[test]
fn an_unswitched_nest_is_scalar_while_the_unit_is_off() {
    let source = "volatile int rows = 3, count = 16, third;
        void triple(char *p) {
            for (int row = rows, n = count; row; row--) {
                int last = third = row == 1;
                for (int i = 0; i < n; i++) p[i] += p[i] * 2 * last;
            }
        }";
    runs_with_the_unit_off(source, &[ARM, RISCV, POWER]);
}

/// `source` defines `triple`, which must use the vector unit unless the linker keeps it from that.
fn runs_with_the_unit_off(source: &str, compilers: &[&str]) {
    let check = "void triple(char *);
        void *memset(void *to, int value, __SIZE_TYPE__ size) {
            for (volatile char *at = to; size--;) *at++ = value;
            return to;
        }
        static char data[16] = {1, [15] = 7};
        static __attribute__((noinline)) int is_wrong(void) { triple(data); return data[0] != 3 || data[15] != 21; }";
    let table = "__attribute__((section(\".first\"), used)) void *const table[] = {(void *)0x20080000, begin};";
    let builds = [
        (ARM, "mov r1, %0; movs r0, #0x18; bkpt 0xab", "0x20026 - 3 *", format!("{AN547} -kernel")),
        (RISCV, "mv a0, %0; li a7, 93; ecall", "", "qemu-riscv64 -cpu rv64".into()),
        (POWER, "mr 3, %0; li 0, 1; sc", "", "qemu-ppc64le -cpu power8".into()),
    ];
    for (compiler, exit, status, emulator) in builds.into_iter().filter(|build| compilers.contains(&build.0)) {
        let workspace = with_shims();
        let begin = format!("void begin(void) {{ __asm__ volatile(\"{exit}\" :: \"r\"({status} is_wrong())); }}");
        workspace.write("start.c", format!("{check}\n{begin}\n{}", if compiler == ARM { table } else { "" }));
        workspace.write("triple.c", source);
        let (older, places) = match compiler {
            ARM => ("", ",--section-start=.first=0,-Ttext=0x1000,-Tdata=0x20000000"),
            POWER => ("-mcpu=power8", ""),
            _ => ("-mno-relax", ""),
        };
        workspace.run(&format!("{compiler} {FREESTANDING} {older} -c start.c"));
        // Nothing sets RISC-V's global pointer.
        let absolute = if compiler == RISCV { older } else { "" };
        let rest = format!("{absolute} -fno-tree-vectorize -Wl,-e,begin{places} start.o triple.c -o program");
        workspace.expect(&format!("{compiler} {FREESTANDING} {rest}"), 0, &["`triple` runs its scalar"]);
        workspace.run(&format!("timeout 20 {emulator} program"));
        workspace.run(&format!("{compiler} {FREESTANDING},--only,triple {rest}"));
        assert_ne!(workspace.attempt(&format!("timeout 20 {emulator} program")).0, 0);
    }
}

#[test]
fn a_handlers_callees_are_scalar_unless_the_processor_saves_the_state() {
    let workspace = with_shims();
    let main = "int main(void) { return 0; }\n__attribute__((interrupt, used)) void tick(void) { is_wrong(); }";
    workspace.write("main.c", format!("{CHECK}{main}"));
    let said = workspace.run(&format!("{RISCV} -static -B tools -O2 -Wa,-O2 main.c scale.c"));
    assert!(said.contains(&format!("{NOTE}, since it may run in the interrupt handler `tick`")), "{said}");
    let said = workspace.run(&format!("{ARM} {} -B tools -O2 -w -Wa,-O2 main.c scale.c", crate::NEWLIB));
    assert!(!said.contains(NOTE), "{said}");
}

#[test]
fn gnu_ld_leaves_the_summary_out() {
    let workspace = with_shims();
    workspace.write("main.c", format!("{CHECK}int main(void) {{ return is_wrong(); }}"));
    workspace.run(&format!("rm tools/ld* && {POWER} -static -B tools -O2 -Wa,-O2 -c main.c scale.c"));
    workspace.expect("readelf -S scale.o", 0, &[".lathe.calls"]);
    workspace.run(&format!("{POWER} -static -Wl,--fatal-warnings,--gc-sections main.o scale.o -o program"));
    assert!(!workspace.run("qemu-ppc64le -cpu power9 program && readelf -S program").contains("lathe.calls"));
}

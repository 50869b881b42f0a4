//! The stand-ins for GCC's compilers proper.

use crate::{ARM, POWER, RISCV, common::Workspace, with_shims};

const MIXED: &str = "struct three { double a, b, c; };
struct three other(int, float);
int total(const int *from, int count) { int sum = 0; while (count--) sum += *from++; return sum; }
struct three drain(int *to, volatile int *port, int count) {
    for (int i = 0; i < count; i++) to[i] = *port;
    __asm__ volatile(\"\" ::: \"memory\");
    return other(count, 1);
}
";

fn text(workspace: &Workspace, name: &str) -> String {
    String::from_utf8(workspace.read(name)).unwrap()
}

fn without_facts(assembly: &str) -> Vec<&str> {
    let code =
        assembly.lines().map(|line| line.split_once(" lathe-fact:").map_or(line, |(code, _)| &code[..code.len() - 1]));
    code.map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

#[test]
fn facts_are_all_that_is_added() {
    let workspace = with_shims();
    workspace.write("mixed.c", MIXED);
    for compiler in [ARM, RISCV, POWER] {
        for flags in ["-O2", "-Os -g", "-O2 -pipe -x c++", "-O0 -fverbose-asm"] {
            workspace.run(&format!("{compiler} {flags} -S mixed.c -o plain.s"));
            workspace.run(&format!("{compiler} {flags} -B tools -S mixed.c -o - > told.s"));
            let [plain, told] = ["plain.s", "told.s"].map(|name| text(&workspace, name));
            assert_eq!(without_facts(&told), without_facts(&plain), "{compiler} {flags}");
            for fact in ["function", "ordinary align=4", "volatile", "barrier", "reads"] {
                assert!(told.contains(&format!("lathe-fact: {fact}")), "{compiler} {flags}: no {fact} in\n{told}");
            }
        }
    }
}

#[test]
fn a_call_that_returns_twice_or_never_is_told_apart() {
    let workspace = with_shims();
    let source = "int setjmp(void *); _Noreturn void stop(int); int plain(int);
        int f(void *state) { if (setjmp(state)) stop(1); return plain(2) + 1; }";
    workspace.write("calls.c", source);
    for compiler in [ARM, RISCV, POWER] {
        workspace.run(&format!("{compiler} -O2 -B tools -S calls.c"));
        let told = text(&workspace, "calls.s");
        let fact = |callee: &str| {
            let call = told.lines().find(|line| line.contains(callee) && !line.starts_with("\t.")).unwrap();
            call.split("lathe-fact: ").nth(1).and_then(|fact| fact.split(' ').next())
        };
        assert_eq!(["setjmp", "stop", "plain"].map(fact), [None, Some("noreturn"), Some("reads")], "{told}");
    }
}

#[test]
fn only_what_the_compiler_takes_for_built_in_is_expanded() {
    let workspace = with_shims();
    let source = "void *memcpy(void *, const void *, __SIZE_TYPE__);
        int f(char *to, const char *from, int count) { memcpy(to, from, count); return *to; }";
    workspace.write("copy.c", source);
    for (compiler, target, load) in [(ARM, "cortex-m55", "vldrb"), (RISCV, "rv64gcv", "vle8")] {
        for (flags, is_expanded) in
            [("-O2", true), ("-O2 -fno-builtin", false), ("-O2 -ffreestanding", false), ("-Os", false)]
        {
            workspace.run(&format!("{compiler} {flags} -B tools -S copy.c"));
            workspace.run(&format!("lathe opt --target {target} -O2 copy.s -o new.s"));
            let new = text(&workspace, "new.s");
            assert_eq!([new.contains(load), !new.contains("memcpy")], [is_expanded; 2], "{compiler} {flags}: {new}");
        }
    }
}

#[test]
fn every_way_to_compile_gives_the_same_object() {
    let workspace = with_shims();
    let compile = format!("{ARM} -B tools -O2 -g -Wa,-O2");
    workspace.expect(&format!("{compile} -Wa,--remarks -c scale.c -o first.o"), 0, &["scale: vectorized"]);
    let ways = [
        format!("{compile} -c scale.c"),
        format!("{compile} -pipe -c scale.c"),
        format!("{compile} -save-temps -c scale.c"),
        format!("{compile} -S scale.c && {compile} -g0 -c scale.s"),
        format!("CCACHE_DIR=cache ccache {compile} -c scale.c"),
        format!("CCACHE_DIR=cache ccache {compile} -c scale.c"),
        format!("echo '-c scale.c' > flags && {compile} @flags"),
    ];
    for way in ways {
        workspace.run(&format!("rm -f scale.o && {way}"));
        assert!(workspace.read("scale.o") == workspace.read("first.o"), "{way}");
    }
    let twice = format!("{compile} -flto -ffat-lto-objects -frandom-seed=1 -Wa,-W -c scale.c -o");
    workspace.run(&format!("{twice} lto.o && mv lto.o other.o && {twice} lto.o && cmp lto.o other.o"));
}

#[test]
fn other_jobs_and_errors_pass_through() {
    let workspace = with_shims();
    for job in ["-E scale.c", "-M scale.c", "-fsyntax-only scale.c", "-O2 -S -dp scale.c -o -"] {
        assert_eq!(workspace.run(&format!("{ARM} -B tools {job}")), workspace.run(&format!("{ARM} {job}")));
    }
    workspace.run(&format!("{ARM} -B tools -O2 -fdump-rtl-final=own -c scale.c && test -s own"));
    workspace.write("bad.c", "int f(void) { return missing; }\n");
    let said = workspace.expect(&format!("{ARM} -B tools -c bad.c"), 1, &["bad.c:1:22: error"]);
    assert!(!said.contains("lathe") && !workspace.path("bad.o").exists(), "{said}");
    workspace.expect("tools/cc1", 2, &["is for GCC to start"]);
}

#[test]
fn without_facts_one_warning_asks_for_the_users_word() {
    let workspace = with_shims();
    workspace.run(&format!("(cat scale.c; sed s/scale/again/ scale.c) > two.c && {ARM} -O2 -S two.c"));
    let assemble = "lathe as --target cortex-m55 -O2 --remarks two.s";
    let said = workspace.run(assemble);
    assert!(said.matches("warning").count() == 1 && said.contains("--ordinary-memory"), "{said}");
    assert!(!said.contains(": vectorized"), "{said}");
    let said = workspace.run(&format!("{assemble} --ordinary-memory"));
    assert!(said.matches(": vectorized").count() == 2 && !said.contains("warning"), "{said}");
}

#[test]
fn a_volatile_access_stays_known_through_rewriting_as_text() {
    let workspace = with_shims();
    workspace.write("mixed.c", MIXED.replace("__asm__", "// "));
    workspace.run(&format!("{ARM} -B tools -O2 -fno-branch-count-reg -S mixed.c"));
    workspace.expect("lathe opt --target cortex-m55 --remarks mixed.s -o once.s", 0, &["drain: made a hardware loop"]);
    workspace.expect("lathe as --target cortex-m55 -O2 --ordinary-memory --remarks once.s", 0, &["is a volatile"]);
}

#[test]
fn skipping_a_function_skips_its_clones() {
    let workspace = with_shims();
    workspace.run("sed 's/^void/static __attribute__((noinline)) void/' scale.c > clone.c");
    workspace.run("echo 'void use(int *a, int *b, int n) { scale(a, b, 3, n); scale(b, a, 3, n); }' >> clone.c");
    let compile = format!("{ARM} -B tools -O2 -c clone.c -Wa,-O2,--remarks");
    workspace.expect(&compile, 0, &["scale.constprop.0: vectorized"]);
    workspace.expect(
        &format!("{compile},--skip,scale"),
        0,
        &["scale.constprop.0: left alone: its function is excluded"],
    );
}

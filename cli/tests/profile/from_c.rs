//! The header, remarks without `-g`, C files as input, and completions.

use crate::{GCC, with_shims};

#[test]
fn the_header_excludes_a_function_and_asks_for_a_loop() {
    let workspace = with_shims();
    let clang =
        "clang-22 -O2 -fno-vectorize -fno-unroll-loops -ffreestanding -fno-integrated-as -B tools -I tools/include";
    for compiler in [
        GCC.into(),
        "riscv64-linux-gnu-gcc -march=rv64gcv -O2 -B tools".into(),
        "powerpc64le-linux-gnu-gcc -mcpu=power9 -O2 -B tools".into(),
        format!("{clang} --target=riscv64-linux-gnu -march=rv64gcv"),
    ] {
        let parts = ["app.c: remark: kept: left alone: its function is excluded", "app.c: remark: asked: vectorized"];
        workspace.expect(&format!("{compiler} -Wa,-O2,--remarks -c app.c"), 0, &parts);
    }
    workspace.run("cc -I tools/include -Wall -Werror -c app.c");
}

#[test]
fn loops_that_were_left_alone_can_be_left_out() {
    let command = format!("{GCC} -pipe -Wa,-O2,--remarks,--no-missed-remarks -c app.c");
    assert!(!with_shims().expect(&command, 0, &["app.c: remark: mix: vectorized"]).contains("left alone"));
}

#[test]
fn verify_and_bench_take_c_and_refuse_objects() {
    let workspace = with_shims();
    let call = "--board an547 --call 'asked(inout i32[n], n)' --size n=64";
    workspace.expect("lathe verify --target cortex-m55 app.c --only mix", 0, &["mix"]);
    workspace.expect(&format!("sed -i 's/int main/int start/' app.c; lathe bench app.c {call}"), 0, &["app.c at -O2"]);
    workspace.run(&format!("{GCC} -c app.c"));
    for command in [format!("bench {call}"), format!("verify {call}"), "verify --target cortex-m55".into()] {
        workspace.expect(&format!("lathe {command} app.o"), 1, &["app.o is already assembled"]);
    }
}

#[test]
fn bash_completes_subcommands_and_flags() {
    let workspace = with_shims();
    for (words, expected) in [("pro", "profile\n"), ("profile --ag", "--against\n"), ("as --pro", "--profile\n")] {
        let ask =
            format!("COMP_WORDS=(lathe {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _lathe; echo $COMPREPLY");
        assert_eq!(workspace.run(&format!("bash -c 'eval \"$(lathe completions bash)\"; {ask}'")), expected);
    }
}

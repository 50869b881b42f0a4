//! TrustZone: secure gateways and import libraries.

use crate::{
    common::Workspace,
    programs::{AN547, MACHINE},
};

#[test]
fn secure_and_non_secure_images_call_each_other() {
    let workspace = Workspace::with_linker();
    let compiler = "arm-none-eabi-gcc -B shims -mcpu=cortex-m55 -O2 -nostartfiles -Wl,--gc-sections";
    workspace
        .run(&format!("{compiler} -mcmse secure.c -T secure.ld -Wl,--cmse-implib,--out-implib=gateways.o -o secure"));
    workspace.run(&format!(
        "{compiler} non_secure.c gateways.o -Wl,-e,run,--section-start=.entry=0x40000,-Ttext=0x40100 -o normal"
    ));
    workspace.expect(
        &format!("timeout 20 {AN547} -device loader,file=normal {MACHINE} secure"),
        0,
        &["called back with the secret\n"],
    );
}

fn entries(names: &[&str]) -> String {
    let entry = |name| {
        format!(
            ".global {name}, __acle_se_{name}; .type {name}, %function; .type __acle_se_{name}, %function
            {name}: __acle_se_{name}: bxns lr; .size {name}, 2\n"
        )
    };
    ".syntax unified; .thumb\n".to_owned() + &names.iter().map(entry).collect::<String>()
}

#[test]
fn gateways_lie_as_with_gnu_ld_and_keep_their_addresses() {
    let workspace = Workspace::new();
    let link = "it.o -e 0 -Ttext=0x1000 --cmse-implib --section-start=.gnu.sgstubs";
    for (names, flags) in [
        (&["open", "read", "write", "close", "seek"][..], "--out-implib=first.o"),
        (&["stat", "open", "write", "close", "seek", "erase"], "--in-implib=first.o --out-implib=second.o"),
    ] {
        workspace.write("it.s", entries(names));
        workspace.run("arm-none-eabi-as -march=armv8-m.main it.s -o it.o");
        workspace
            .run(&format!("arm-none-eabi-ld {link}=0x800 {flags} -o gnu && lathe ld {link}=0x800 {flags} -o ours"));
        workspace.assert_same("arm-none-eabi-objcopy -O verilog FILE bytes && cat bytes");
    }
    let listed = |file| workspace.run(&format!("arm-none-eabi-nm -P {file} | cut -d' ' -f1,3,4 | grep -v '^_'"));
    assert_eq!(listed("second.o"), listed("gnu"));
    workspace.expect(&format!("lathe ld {link}=0x900 --in-implib=first.o"), 1, &["would move from 0x8"]);
    workspace.expect("lathe ld it.o -e 0", 1, &["the secure gateways have no place"]);
    workspace.expect(
        &format!("lathe ld {link}=0x800 --in-implib=it.o"),
        1,
        &["it.o: error: this is no import library"],
    );
}

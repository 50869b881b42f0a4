//! Flags do what they say.

use crate::common::Workspace;

fn with_objects() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("a.c", "int twice(int); int _start(void) { return twice(2); }");
    workspace.write("b.c", "int count; int twice(int n) { return 2 * n + count; }");
    workspace.run("arm-none-eabi-gcc -mcpu=cortex-m55 -g3 -c a.c b.c");
    workspace
}

#[test]
fn listings() {
    let workspace = with_objects();
    let table = |linker| workspace.run(&format!("{linker} a.o b.o --cref"));
    assert_eq!(table("lathe ld"), table("arm-none-eabi-ld"));
    workspace.expect("lathe ld a.o b.o --cref -Map map > out && test ! -s out && cat map", 0, &["Cross Reference"]);
    assert_eq!(workspace.run("lathe ld a.o b.o -y twice"), "a.o: reference to twice\nb.o: definition of twice\n");
    workspace.expect("readelf -p .comment a.out", 0, &["Linker: Lathe 0.", "GCC: "]);
    workspace.write("named.ld", "OUTPUT(named.elf)");
    workspace.run("lathe ld a.o b.o named.ld && cmp a.out named.elf");
}

#[test]
fn a_build_id_is_the_hash_that_it_names() {
    let workspace = with_objects();
    for style in ["sha1", "md5"] {
        let notes = workspace.run(&format!("lathe ld a.o b.o --build-id={style} && readelf -n a.out"));
        let id = notes.split("Build ID: ").nth(1).unwrap().trim();
        workspace.run(&format!("lathe ld a.o b.o --build-id=0x{} -o blank", "0".repeat(id.len())));
        workspace.expect(&format!("{style}sum blank"), 0, &[id]);
    }
}

#[test]
fn compressed_debug_sections_say_the_same() {
    let workspace = with_objects();
    workspace.run("lathe ld a.o b.o -o gnu && lathe ld a.o b.o --compress-debug-sections=zlib -o ours");
    assert!(workspace.read("ours").len() + 4096 < workspace.read("gnu").len());
    workspace.assert_same("readelf --debug-dump=info,macro,decodedline FILE");
}

#[test]
fn any_file_is_data() {
    let workspace = with_objects();
    workspace.write("art/logo-1.bin", b"\x7fELF, or not");
    workspace.compare("arm-none-eabi", "a.o -b binary art/logo-1.bin -b elf32-littlearm b.o");
    workspace.expect("nm -P ours", 0, &["_binary_art_logo_1_bin_size A c"]);
    workspace.run("lathe ld -r -b binary art/logo-1.bin -o logo.o");
    workspace.run("arm-none-eabi-ld a.o logo.o b.o -o ours");
    workspace.assert_same("arm-none-eabi-objcopy -O verilog FILE bytes && cat bytes");
}

#[test]
fn emitted_relocations_are_those_of_gnu_ld() {
    let workspace = with_objects();
    for (triple, flags) in [("arm-none-eabi", "-mcpu=cortex-m55"), ("powerpc-linux-gnu", "-fno-pic")] {
        workspace.run(&format!("{triple}-gcc {flags} -fno-asynchronous-unwind-tables -c a.c b.c"));
        workspace.write("test.ld", "SECTIONS { .text 0x100 : { *(.text) } .bss : { *(.sbss .bss) } }");
        workspace.compare(triple, "-T test.ld --emit-relocs a.o b.o");
        workspace.assert_same("readelf -rW FILE | awk '/R_/ { $2 = \"\"; print }'");
    }
}

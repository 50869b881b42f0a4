//! The toolchain file, with the probes that CMake makes.

use crate::common::Workspace;

const TOOLCHAIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../cmake/lathe.cmake");

#[test]
fn cmake_builds_a_program_that_runs() {
    let workspace = Workspace::new();
    let project = "cmake_minimum_required(VERSION 3.21)\nproject(hosted C ASM)
        add_executable(hosted hosted.c other.c)
        target_compile_options(hosted PRIVATE -fcommon -Wa,-v)
        target_link_libraries(hosted m -Wl,-v)";
    workspace.write("CMakeLists.txt", project);
    workspace.run(&format!("cmake -B build --toolchain '{TOOLCHAIN}' -DLATHE_TARGET=power9"));
    workspace.expect("cmake --build build", 0, &["compatible with GNU assembler", "compatible with GNU ld"]);
    workspace.expect("qemu-ppc64le -cpu power9 build/hosted", 0, &["ab 47 1 7 6"]);
}

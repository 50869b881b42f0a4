//! Damaged objects, archives and scripts must give an executable or an error, and never a panic.

use crate::workspace::Workspace;
use lathe_driver::{BuildId, LinkFiles, LinkInput, LinkOptions, link};

const SCRIPT: &str = "ENTRY(main) MEMORY { rom (rx) : o = 0x1000, l = 64K ram (w) : o = 0x40000, l = 1M }
    PHDRS { a PT_LOAD FILEHDR; b PT_LOAD; c PT_TLS; }
    SECTIONS { .text : { KEEP(*(SORT(.text*))) *(.ro*) LONG(4 / 2) . = ALIGN(8); } > rom :a =0x11
    .data : ALIGN(4) { *(.data* .got* .toc .sdata*) PROVIDE(x = . + 1 << 2); } > ram AT > rom :b
    OVERLAY : { .p { *(registry) } .q { *(.init*) } } > ram AT > rom __global_pointer$ = ADDR(.data); }";

struct Memory([Vec<u8>; 3]);

impl LinkFiles for Memory {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        Ok(["hosted.o", "other.a", "script"].iter().position(|name| *name == path).map(|index| &self.0[index][..]))
    }
}

/// `LATHE_DAMAGE_ROUNDS` makes the run longer.
#[test]
fn no_damage_panics() {
    let rounds = std::env::var("LATHE_DAMAGE_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut state = 1u64;
    let mut random = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for compiler in [
        "arm-none-eabi-gcc -mcpu=cortex-m55",
        "riscv64-linux-gnu-gcc -fno-pic",
        "powerpc64le-linux-gnu-gcc",
        "powerpc-linux-gnu-gcc",
    ] {
        let workspace = Workspace::new();
        workspace.run(&format!("{compiler} -O2 -g1 -funwind-tables -fcommon -c hosted.c other.c"));
        workspace.run("ar rcs other.a other.o");
        let clean = [workspace.read("hosted.o"), workspace.read("other.a"), SCRIPT.into()];
        let mut linked = 0;
        for round in 0..rounds {
            let mut files = Memory(clean.clone());
            let victim = &mut files.0[random(3)];
            for _ in 0..=random(4) {
                let at = random(victim.len());
                victim[at] = [0, 1, 0xff, 0x80, random(256) as u8, victim[random(victim.len())]][random(6)];
            }
            if random(20) == 0 {
                victim.truncate(random(victim.len()));
            }
            let mut options = LinkOptions::default();
            options.inputs = vec![LinkInput::File("hosted.o".into()), LinkInput::File("other.a".into())];
            options.inputs.extend((round % 2 == 0).then(|| LinkInput::Script("script".into())));
            (options.allow_undefined, options.gc_sections) = (round % 5 != 0, round % 3 == 0);
            (options.map, options.frame_index, options.entry) = (true, true, Some("main".into()));
            options.build_id = (round % 7 == 0).then_some(BuildId::Hash(20));
            let result = link(&options, &files);
            assert!(result.executable.is_some() || !result.diagnostics.is_empty());
            linked += usize::from(result.executable.is_some());
        }
        assert!(linked > rounds / 10, "{compiler}: only {linked} links reached the last phase");
    }
}

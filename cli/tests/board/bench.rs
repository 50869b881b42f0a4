use crate::{BOARDS, EXAMPLE, common::Workspace};

#[test]
fn instruction_counts_are_exact() {
    // The instructions in the loop of `add_i32_hand`, the elements that a trip takes, and the instructions around it.
    let shapes = [(8, 4, 3), (14, 16, 2), (14, 16, 2), (7, 1, 6), (7, 1, 6)];
    for ((board, target), (inside, elements, around)) in BOARDS.into_iter().zip(shapes) {
        let workspace = Workspace::new();
        let call = "add_i32_hand(out i32[n], in i32[n], in i32[n], n)";
        let file = format!("{EXAMPLE}/{target}/hand.s");
        workspace.expect(
            &format!("lathe bench --board {board} '{file}' --call '{call}' --size n=16,960 -o r.json"),
            0,
            &[],
        );
        let report: serde_json::Value = serde_json::from_slice(&workspace.read("r.json")).unwrap();
        let benchmark = &report["benchmarks"][0];
        assert_eq!((&report["format"], &benchmark["unit"]), (&1.into(), &"instructions".into()));
        let counts = [16, 960].map(|n| n / elements * inside + around);
        assert_eq!(benchmark["builds"][0]["counts"], serde_json::json!(counts), "{board}");
        assert!(benchmark["builds"][1]["counts"][1].as_u64().unwrap() < counts[1], "{board}");
    }
}

#[test]
fn source_text_stays_text_in_the_page() {
    let (workspace, source) =
        (Workspace::new(), std::fs::read_to_string(format!("{EXAMPLE}/cortex-m55/hand.s")).unwrap());
    workspace.write("<i>.s", source.replace("movs r2, #0", "movs r2, #0 @ </pre><script>"));
    let command = "lathe bench --board an547 '<i>.s' --call 'sum_u8_hand(in u8[n], n) -> u32' --format html";
    let page = workspace.expect(command, 0, &["&lt;/pre&gt;&lt;script&gt;", "<svg", "remark: sum_u8_hand", "letp"]);
    assert!(!page.contains("<script") && !page.contains("<i>"));
}

/// The vector loop takes long rows, and a short row pays only for the check of its count.
#[test]
fn a_short_inner_loop_pays_two_instructions_for_its_vector_version() {
    let workspace = Workspace::new();
    let source = "void boxes(int *sums, const signed char *pixels, int side, int pitch, int count) {
        for (int box = 0; box < count; box++) {
            int sum = 0;
            for (int y = 0; y < side; y++)
                for (int x = 0; x < side; x++) sum += pixels[(y * pitch + x) * count + box];
            sums[box] = sum;
        }
    }";
    workspace.write("boxes.c", source);
    workspace.run("riscv64-unknown-elf-gcc -march=rv32gcv -mabi=ilp32d -O2 -S boxes.c");
    let call = "boxes(out i32[50], in i8[50*s*s], s, s, 50)";
    workspace.run(&format!("lathe bench --board virt-rv32 boxes.s --call '{call}' --size s=2,32 -o r.json"));
    let report: serde_json::Value = serde_json::from_slice(&workspace.read("r.json")).unwrap();
    let count = |build: usize, case: usize| report["benchmarks"][0]["builds"][build]["counts"][case].as_u64().unwrap();
    let (rows, once) = (2 * 50, 10);
    assert!(count(1, 0) <= count(0, 0) + 2 * rows + once && count(1, 1) < count(0, 1) / 2, "{report}");
}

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

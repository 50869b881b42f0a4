//! Released formats keep working. The files in `format-1` are never edited: a new format gets a new folder.

use serde_json::Value;

use crate::common::Workspace;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/board/format-1");

fn document(bytes: Vec<u8>) -> Value {
    serde_json::from_slice(&bytes).unwrap()
}

/// Together the files have every key and every choice. A count comes right only if the keys mean what they did.
#[test]
fn board_files_of_format_1_still_run() {
    for (board, end) in [("arm", "bx lr"), ("riscv", "ret"), ("power9", "blr"), ("ppc32", "blr")] {
        let workspace = Workspace::new();
        workspace.write("f.s", format!(".global f\nf: .rept 99; nop; .endr; {end}\n"));
        workspace.run(&format!("lathe bench --board '{SAMPLES}/{board}.toml' f.s --call 'f()' -o r.json"));
        assert_eq!(document(workspace.read("r.json"))["benchmarks"][0]["builds"][0]["counts"][0], 100, "{board}");
    }
}

/// Fields may be added, and figures and wording may change.
fn assert_has_fields_of(old: &Value, new: &Value, path: &str) {
    assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path} was {old}, and is {new}");
    for (key, old) in old.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        assert_has_fields_of(old, new.get(key).unwrap_or_else(|| panic!("{path} is gone")), &path);
    }
    for (index, old) in old.as_array().into_iter().flatten().enumerate() {
        assert_has_fields_of(old, &new[index], &format!("{path}[{index}]"));
    }
}

#[test]
fn reports_keep_every_field_of_format_1() {
    let workspace = Workspace::new();
    workspace.run(&format!("cp '{SAMPLES}/loops.s' . && lathe opt -mthumb loops.s --remarks=json 2>remarks.json"));
    workspace.run("lathe bench --board an547 loops.s -O1 --call 'clear(out i32[100], n)' --size n=1 -o bench.json");
    for name in ["remarks.json", "bench.json"] {
        let [old, new] = [std::fs::read(format!("{SAMPLES}/{name}")).unwrap(), workspace.read(name)].map(document);
        assert_eq!(new["format"], 1, "{name}");
        assert_has_fields_of(&old, &new, name);
    }
}

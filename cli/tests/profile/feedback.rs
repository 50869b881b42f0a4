//! `--profile`.

use crate::{GCC, NEWLIB, function, profile, with_builds, with_shims};

const BUILD: &str = "-Wa,-O2,--remarks,--profile=profile.json";

#[test]
fn cold_code_keeps_its_size_whichever_build_was_profiled() {
    let workspace = with_builds();
    let plain = profile(&workspace, "--board an547 old.elf");
    for build in ["old.elf", "new.elf"] {
        profile(&workspace, &format!("--board an547 {build}"));
        let parts = ["mix: vectorized", "once: left alone: the profile says that it is cold", "asked: vectorized"];
        let said = workspace.expect(&format!("{GCC} {NEWLIB} {BUILD} app.c -o tuned.elf"), 0, &parts);
        assert!(!said.contains("warning"), "{said}");
        let tuned = profile(&workspace, "--board an547 tuned.elf");
        assert_eq!(function(&tuned, "once")["bytes"], function(&plain, "once")["bytes"]);
    }
}

#[test]
fn a_hot_loop_of_few_trips_stays_scalar() {
    let workspace = with_shims();
    workspace.run(&format!("sed -i 's/size = 500/size = 1/; s/restrict //' app.c; {GCC} {NEWLIB} app.c -o old.elf"));
    workspace.expect(&format!("{GCC} -Wa,-O2,--remarks -c app.c"), 0, &["mix: vectorized"]);
    profile(&workspace, "--board an547 old.elf");
    workspace.expect(&format!("{GCC} {BUILD} -c app.c"), 0, &["mix: recompiled; not vectorized: it would not pay"]);
}

#[test]
fn a_warm_loop_must_be_worth_its_bytes() {
    let workspace = with_shims();
    for (count, fate) in
        [(150, "once: left alone: by the profile, it would save too little"), (512, "once: vectorized")]
    {
        workspace
            .run(&format!("sed 's|size / 50|size - 500 + {count}|' app.c >warm.c; {GCC} {NEWLIB} warm.c -o old.elf"));
        profile(&workspace, "--board an547 old.elf");
        workspace.expect(&format!("{GCC} {BUILD} -c warm.c"), 0, &["mix: vectorized", fate]);
    }
}

#[test]
fn a_profile_of_older_code_is_used_where_it_fits() {
    let workspace = with_builds();
    profile(&workspace, "--board an547 old.elf");
    workspace
        .run("sed -i 's/>> 1;/* from[i + 1] ^ from[i + 2];/; s/square(i);/square(i) * square(at - 77777);/' app.c");
    let parts = ["the profile is of older code, and is not used for `mix` and 1 more", "once: left alone: the profile"];
    let said = workspace.expect(&format!("{GCC} {BUILD} -c app.c"), 0, &parts);
    assert_eq!(said.matches("warning").count(), 1, "{said}");
}

#[test]
fn a_stored_profile_opens_and_a_damaged_one_names_its_cause() {
    let workspace = with_shims();
    let stored = include_str!("../board/format-1/profile.json");
    for text in [stored.into(), format!("\u{feff}{}", stored.replace(',', ",\r\n"))] {
        workspace.write("profile.json", text);
        workspace.expect(&format!("{GCC} {BUILD} -c app.c"), 0, &["once: left alone: the profile"]);
    }
    for (text, cause) in [
        (&stored[..200], "not a profile in JSON: EOF"),
        ("{}", "it has no `format`"),
        (r#"{"format": 2}"#, "has format 2, and this Lathe reads 1"),
        (r#"{"format": 1, "functions": [{"name": "f", "instructions": -1}]}"#, "damaged: invalid value"),
    ] {
        workspace.write("profile.json", text);
        workspace.expect(&format!("{GCC} {BUILD} -c app.c"), 1, &["profile.json: ", cause]);
    }
}

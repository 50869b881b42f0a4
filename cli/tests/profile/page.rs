//! The page, in headless Chromium.

use crate::with_builds;

const CHROMIUM: &str = "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir=browser $(test $(id -u) = 0 && echo --no-sandbox)";

/// Sorts and opens the functions, and leaves what it then sees in the title.
const VISIT: &str = r#"<script>
    const first = key => {
        document.querySelector(`[data-key=${key}]`).click();
        return document.querySelector("details").dataset.name;
    };
    const orders = ["name", "gain"].map(first), colour = () => getComputedStyle(document.body).color;
    document.querySelectorAll("details").forEach(row => row.open = true);
    const root = document.documentElement, light = colour();
    root.style.colorScheme = "dark";
    root.style.width = "360px";
    const fits = document.body.scrollWidth <= 360;
    document.title += ` | ${orders[0] < "c"} ${orders[1]} fits=${fits} darkens=${colour() != light}`;
</script>"#;

#[test]
fn the_page_sorts_fits_a_phone_and_keeps_text_as_text() {
    let workspace = with_builds();
    workspace.run("arm-none-eabi-objcopy --redefine-sym 'chase=<img src=x onerror=alert(1)>' new.elf '<b>.elf'");
    workspace.run("lathe profile --board an547 '<b>.elf' --against old.elf -o page.html");
    let page = String::from_utf8(workspace.read("page.html")).unwrap();
    assert!(!page.contains("<img") && !page.contains("<b>.elf") && !page.contains("http"));
    assert!(page.contains("to[i] += from[i] &gt;&gt; 1;") && page.contains("letp lr, +") && page.contains("ldrsh"));
    workspace.run("lathe profile --board an547 new.elf --against old.elf -o page.html");
    workspace.write("visit.html", [workspace.read("page.html"), VISIT.into()].concat());
    let title = "<title>new.elf against old.elf | true mix fits=true darkens=true</title>";
    workspace.expect(
        &format!("{CHROMIUM} --dump-dom visit.html 2>/dev/null | grep -o '<title>.*</title>'"),
        0,
        &[title],
    );
}

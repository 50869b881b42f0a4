//! Linker scripts in the style of vendors' own.

use lathe_driver::Target;

use super::{dice::Dice, expression::Names};

/// Where a section runs and is loaded.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Flash,
    /// In RAM, from a copy in flash.
    Copied,
    Ram,
}
use Home::*;

/// An output section, the patterns that it may have, its home, and the chance in a hundred that a script names it.
const OUTPUTS: [(&str, &[&str], Home, u8); 22] = [
    (".boot", &[".boot"], Flash, 20),
    (".isr_vector", &[".isr_vector"], Flash, 60),
    (".text", &[".text .text.*", ".glue_7", ".rodata .rodata.*", ".eh_frame"], Flash, 95),
    (".rodata", &[".rodata .rodata.*", "commands"], Flash, 65),
    (".config", &[".config"], Flash, 30),
    (".eh_frame", &[".eh_frame"], Flash, 25),
    (".ARM.exidx", &[".ARM.exidx*"], Flash, 60),
    (".init_array", &[".init_array.* .init_array"], Flash, 50),
    (".table", &[], Flash, 40),
    (".unused", &[".unused"], Flash, 25),
    (".ramfunc", &[".ramfunc", ".itcm"], Copied, 40),
    (".data", &[".data .data.*", ".sdata", ".ramfunc"], Copied, 90),
    (".shared", &[".shared"], Copied, 25),
    (".spare", &[".spare"], Copied, 20),
    (".tdata", &[".tdata"], Copied, 20),
    (".tbss", &[".tbss"], Ram, 20),
    (".bss", &[".bss .bss.*", "COMMON", ".dma"], Ram, 85),
    (".noinit", &[".noinit", ".shared"], Ram, 40),
    (".retained", &[".retained"], Ram, 20),
    (".heap", &[".heap"], Ram, 40),
    (".stack", &[".stack"], Ram, 40),
    (".reserved", &[], Ram, 30),
];

struct Writer<'d> {
    dice: &'d mut Dice,
    names: Names,
    has_regions: bool,
    has_segments: bool,
    /// Whether copies are placed by `AT(...)` and not by `AT>`, and then where the next one goes.
    copies_by_address: bool,
    next_copy: String,
    fixed_addresses: u32,
}

/// `labels` are symbols of the objects, starting with the entry point.
pub fn generate(dice: &mut Dice, target: Target, labels: &[String]) -> String {
    let has_regions = dice.percent(80);
    let (has_segments, copies_by_address) = (dice.percent(6), !has_regions || dice.percent(35));
    let regions = if has_regions { vec!["FLASH", "RAM", "CONFIG", "TCM"] } else { Vec::new() };
    let names = Names { symbols: labels.to_vec(), regions, ..Names::default() };
    let next_copy = "flash_end".into();
    let mut writer =
        Writer { dice, names, has_regions, has_segments, copies_by_address, next_copy, fixed_addresses: 0 };
    let mut text = writer.preamble() + "SECTIONS {\n";
    text += if has_regions { "" } else { "  . = 0x10000;\n" };
    let mut outputs: Vec<_> = OUTPUTS.into_iter().filter(|output| writer.dice.percent(output.3)).collect();
    outputs.retain(|output| output.0 != ".ARM.exidx" || target == Target::CortexM55);
    let in_flash = outputs.iter().take_while(|output| output.2 == Flash).count();
    if writer.dice.percent(15) {
        writer.dice.shuffle(&mut outputs[if has_regions && !copies_by_address { 0 } else { in_flash }..]);
    }
    for (index, (name, patterns, home, _)) in outputs.into_iter().enumerate() {
        if index == in_flash {
            text += &format!("  flash_end = {};\n", writer.dice.pick(&[".", "ALIGN(4)", "ALIGN(32)", "ALIGN(0x400)"]));
            text += if has_regions { "" } else { "  . = 0x200000;\n" };
            text += &if writer.dice.percent(15) { writer.overlay() } else { String::new() };
        }
        let name = if name == ".data" { writer.dice.pick(&[".data", ".data", ".data", ".relocate"]) } else { name };
        text += &writer.output(name, patterns, home);
        text += &writer.between();
    }
    text += writer.dice.maybe(15, "  /DISCARD/ : { *(.eh_frame) *(.ARM.exidx*) }\n");
    // As an orphan it would follow `.boot`, which has no flags, and GNU ld would go on from its end.
    text += writer.dice.maybe(if text.contains(".boot") { 100 } else { 50 }, "  .comment 0 : { *(.comment) }\n");
    text += writer.dice.maybe(20, "  .debug_info 0 : { *(.debug_info) }\n");
    text + &format!("}}\nstack_top = {};\n", if has_regions { "ORIGIN(RAM) + LENGTH(RAM)" } else { "0x210000" })
}

impl Writer<'_> {
    fn preamble(&mut self) -> String {
        let size =
            ["stack_size = 0x40;", "PROVIDE(stack_size = 0);", "stack_size = DEFINED(stack_size) ? stack_size : 96;"];
        let mut text = format!("ENTRY(reset)\n{}\nPROVIDE(handler = reset);\n", self.dice.pick(&size));
        if self.has_regions {
            let (code, data) =
                (self.dice.pick(&["(rx)", "(rx)", "(rx!w)", ""]), self.dice.pick(&["(rwx)", "(w!x)", "(rw)", ""]));
            let origin = self.dice.pick(&["0x10000", "0x10800", "0x10c02"]);
            text += &format!(
                "MEMORY {{\n  FLASH {code} : ORIGIN = {origin}, LENGTH = 64K\n  CONFIG : ORIGIN = 0xfc00, LENGTH = 512\n"
            );
            text += &format!(
                "  RAM {data} : ORIGIN = 0x200000, LENGTH = 64K\n  TCM : ORIGIN = 0x1ff800, LENGTH = 2K\n}}\n"
            );
        }
        text + if self.has_segments { "PHDRS { flash PT_LOAD; copied PT_LOAD; ram PT_LOAD; }\n" } else { "" }
    }

    fn assignment(&mut self, value: &str) -> String {
        let name = format!("mark{}", self.names.symbols.len());
        self.names.symbols.push(name.clone());
        match self.dice.pick(&["", "", "", "", "PROVIDE", "PROVIDE_HIDDEN"]) {
            "" => format!("{name} = {value}; "),
            wrapper => format!("{wrapper}({name} = {value}); "),
        }
    }

    fn calculation(&mut self) -> String {
        let depth = self.dice.within(0..=3);
        self.names.expression(self.dice, depth)
    }

    fn between(&mut self) -> String {
        let statement = match self.dice.within(0..=15) {
            0 | 1 => self.assignment("."),
            2..=4 => {
                let value = self.calculation();
                self.assignment(&value)
            }
            5 | 6 => format!(". = ALIGN({});", self.dice.pick(&["4", "8", "0x100"])),
            7 => ". += 0x10;".into(),
            _ => return String::new(),
        };
        format!("  {statement}\n")
    }

    fn rule(&mut self, patterns: &str) -> String {
        let sort = self.dice.pick(&["SORT", "SORT_BY_ALIGNMENT", "SORT_BY_NAME"]);
        let sort = if patterns.contains("array") { "SORT_BY_INIT_PRIORITY" } else { sort };
        let words = patterns.split(' ');
        let rules: Vec<String> = match self.dice.within(0..=11) {
            0..=2 => words.map(|word| format!("*({word})")).collect(),
            3 => words.map(|word| format!("*({sort}({word}))")).collect(),
            4 => vec![format!(
                "*({})",
                words
                    .map(|it| if it.ends_with('*') { format!("{sort}({it})") } else { it.into() })
                    .collect::<Vec<_>>()
                    .join(" ")
            )],
            5 => {
                let file = self.dice.pick(&["*1.o", "*libpart.a:*", "*libpart.a", "EXCLUDE_FILE(*0.o) *", "SORT(*)"]);
                vec![format!("{file}({patterns})"), format!("*({patterns})")]
            }
            _ => vec![format!("*({patterns})")],
        };
        let keeps = self.dice.percent(30);
        rules.iter().map(|rule| if keeps { format!("KEEP({rule}) ") } else { format!("{rule} ") }).collect()
    }

    fn filler(&mut self, home: Home) -> String {
        match self.dice.within(0..=24) {
            0..=4 => self.assignment("."),
            5..=8 => format!(". = ALIGN({}); ", self.dice.pick(&["4", "4", "8", "32", ". != 0 ? 8 : 1"])),
            9 => {
                let value = self.calculation();
                self.assignment(&value)
            }
            10 => self.dice.pick(&[". += 6; ", ". = . + stack_size; ", ". += 16; "]).into(),
            11 if home != Ram => self.data(),
            12 if home != Ram => self.dice.maybe(30, "FILL(0xdeadbeef) ").into(),
            _ => String::new(),
        }
    }

    fn data(&mut self) -> String {
        format!("{}({}) ", self.dice.pick(&["LONG", "LONG", "LONG", "SHORT", "BYTE", "QUAD"]), self.calculation())
    }

    fn output(&mut self, name: &str, patterns: &[&str], home: Home) -> String {
        let mut body = self.filler(home) + &self.filler(home);
        for (index, patterns) in patterns.iter().enumerate() {
            if index == 0 || self.dice.percent(45) {
                body += &(self.rule(patterns) + &self.filler(home));
            }
        }
        match name {
            ".table" => (0..self.dice.within(1..=4)).for_each(|_| body += &self.data()),
            ".reserved" | ".heap" | ".stack" => body += self.dice.maybe(60, ". += stack_size; "),
            _ => {}
        }
        body += &self.filler(home);
        self.fixed_addresses += 1;
        let fixed = if home == Flash { 0x11000 } else { 0x201000 } + 0x800 * self.fixed_addresses;
        let address = match self.dice.within(0..=29) {
            0 => format!("{fixed:#x}"),
            1 if !self.has_regions || home == Flash => self.dice.pick(&[".", "ALIGN(16)"]).into(),
            _ => String::new(),
        };
        // GNU ld works `AT` out anew for `LOADADDR`, and after an empty section with an address gets another value.
        if home == Flash && self.copies_by_address && !address.is_empty() {
            body += ". = ALIGN(1); ";
        }
        let kind = match self.dice.within(0..=19) {
            0..=7 if home == Ram && name != ".tbss" => "(NOLOAD)",
            8..=11 if matches!(name, ".heap" | ".stack" | ".reserved") => self.dice.pick(&["(COPY)", "(INFO)"]),
            12 if name == ".config" => "(NOLOAD)",
            12 if name == ".init_array" => "(READONLY)",
            _ => "",
        };
        let alignment = self.dice.pick(&["ALIGN(4)", "ALIGN(64)", "SUBALIGN(8)", "ALIGN_WITH_INPUT"]);
        let (alignment, fill) = (self.dice.maybe(20, alignment), self.dice.pick(&["=0xff", "=0x12345678", "=0"]));
        let (load, regions) = self.placement(name, home);
        // GNU ld gives sections before the first that names a segment to the last that is named.
        let chance = if !self.has_segments {
            0
        } else if self.names.sections.is_empty() {
            100
        } else {
            80
        };
        let segment = [":flash", ":copied", ":ram"][home as usize];
        let (segment, fill) = (self.dice.maybe(chance, segment), self.dice.maybe(8, fill));
        self.names.sections.push(name.into());
        let source = if home == Copied { self.assignment(&format!("LOADADDR({name})")) } else { String::new() };
        format!("  {name} {address} {kind} : {load} {alignment} {{ {body}}} {regions} {segment} {fill}\n  {source}\n")
    }

    /// What comes before a section's body and after it, to say where it goes.
    fn placement(&mut self, name: &str, home: Home) -> (String, String) {
        let region = match home {
            _ if !self.has_regions || self.dice.percent(5) => "",
            Flash if name == ".config" && self.dice.percent(50) => ">CONFIG",
            Flash => ">FLASH",
            _ => self.dice.pick(&[">RAM", ">RAM", ">RAM", ">RAM", ">TCM"]),
        };
        if home == Copied && self.copies_by_address && self.dice.percent(85) {
            let next = format!("LOADADDR({name}) + SIZEOF({name})");
            return (format!("AT({})", std::mem::replace(&mut self.next_copy, next)), region.into());
        }
        let chance = if !self.has_regions {
            0
        } else if home == Copied && !self.copies_by_address {
            85
        } else {
            5
        };
        let load = if home == Ram { self.dice.pick(&[" AT>FLASH", " AT>RAM"]) } else { " AT>FLASH" };
        (String::new(), format!("{region}{}", self.dice.maybe(chance, load)))
    }

    fn overlay(&mut self) -> String {
        let (load, regions) = self.placement(".bank1", Copied);
        let address = self.dice.maybe(40, "0x200000");
        format!("  OVERLAY {address} : {load} {{ .bank0 {{ *(.bank0) }} .bank1 {{ *(.bank1) }} }} {regions}\n")
    }
}

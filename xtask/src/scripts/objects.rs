//! Assembly with the sections that compilers and start-up files make.

use lathe_driver::Target;

use super::dice::Dice;

/// A name, flags and type, and the chance in a hundred that an object has it. `#` stands for a letter.
const SECTIONS: [(&str, &str, u8); 34] = [
    (".isr_vector", r#""a""#, 30),
    (".text", r#""ax""#, 60),
    (".text.#", r#""ax""#, 60),
    (".text.#", r#""ax""#, 40),
    (".text.startup", r#""ax""#, 15),
    (".ramfunc", r#""ax""#, 20),
    (".itcm", r#""awx""#, 5),
    (".boot", r#""""#, 5),
    (".rodata", r#""a""#, 40),
    (".rodata.#", r#""a""#, 40),
    (".rodata.str1.1", r#""aMS",%progbits,1"#, 30),
    (".rodata.str1.4", r#""aMS",%progbits,1"#, 30),
    (".rodata.cst4", r#""aM",%progbits,4"#, 15),
    (".config", r#""a""#, 15),
    ("commands", r#""a""#, 10),
    (".init_array", r#""aw",%init_array"#, 20),
    (".init_array.00101", r#""aw",%init_array"#, 10),
    (".init_array.00200", r#""aw",%init_array"#, 10),
    (".data", r#""aw""#, 50),
    (".data.#", r#""aw""#, 40),
    (".sdata", r#""aw""#, 10),
    (".sbss", r#""aw",%nobits"#, 8),
    (".note.version", r#""a",%note"#, 4),
    (".shared", r#""aw""#, 15),
    (".tdata", r#""awT""#, 6),
    (".tbss", r#""awT",%nobits"#, 6),
    (".bss", r#""aw",%nobits"#, 50),
    (".bss.#", r#""aw",%nobits"#, 40),
    (".noinit", r#""aw",%nobits"#, 20),
    (".dma", r#""aw",%nobits"#, 10),
    (".stack", r#""aw""#, 10),
    (".heap", r#""aw",%nobits"#, 10),
    (".bank0", r#""ax""#, 15),
    (".bank1", r#""ax""#, 15),
];

const STRINGS: [&str; 9] = ["", "error", "or", "no error", "ok", "fault: %d", "%d", "hard fault: %d", "stack"];

struct Part {
    object: u32,
    name: String,
    flags: &'static str,
    label: String,
}

impl Part {
    fn is_code(&self) -> bool {
        self.flags.contains('x') && !self.flags.contains(',')
    }

    fn is_addressable(&self) -> bool {
        !self.flags.contains('T')
    }
}

/// Gives each object's source, and the labels of the first object, starting with the entry point.
pub fn generate(dice: &mut Dice, target: Target) -> (Vec<String>, Vec<String>) {
    let count = dice.within(1..=3);
    let mut parts = vec![Part { object: 0, name: ".text.reset".into(), flags: r#""ax""#, label: "reset".into() }];
    for object in 0..count {
        let start = parts.len();
        for (name, flags, chance) in SECTIONS {
            let name = name.replace('#', dice.pick(&["a", "b", "c", "z"]));
            if dice.percent(chance) && !parts[start..].iter().any(|part| part.name == name) {
                parts.push(Part { object, name, flags, label: format!("part{}", parts.len()) });
            }
        }
        dice.shuffle(&mut parts[start..]);
    }
    let sources = (0..count).map(|object| source(dice, target, &parts, object)).collect();
    let labels = parts.iter().filter(|part| part.object == 0 && part.is_addressable() && !part.flags.contains('M'));
    (sources, labels.map(|part| part.label.clone()).collect())
}

fn source(dice: &mut Dice, target: Target, parts: &[Part], object: u32) -> String {
    let mut lines: Vec<String> = Vec::new();
    lines.push(match target {
        Target::CortexM55 => ".syntax unified; .thumb".into(),
        Target::Power9 => ".abiversion 2".into(),
        // GNU ld leaves some calls long that are within reach, and works padding out from stale addresses.
        Target::Rv32gcv | Target::Rv64gcv => ".option norelax".into(),
        _ => String::new(),
    });
    for part in parts.iter().filter(|part| part.object == object) {
        let Part { name, flags, label, .. } = part;
        let alignment = match () {
            () if name.ends_with('4') || flags.contains("note") => 4,
            () if name.ends_with(".1") => 1,
            () if part.is_code() => dice.pick(&[4, 4, 4, 8]),
            () => dice.pick(&[1, 2, 4, 4, 4, 8, 32]),
        };
        lines.push(format!(".section {name},{flags}\n.balign {alignment}\n.global {label}"));
        if part.is_code() {
            lines.push(function(dice, target, parts, part));
            continue;
        }
        lines.push(format!("{label}:"));
        if flags.contains("note") {
            lines.push(".4byte 0, 4, 1, 7".into());
            continue;
        }
        for _ in 0..dice.within(u32::from(flags.contains('M'))..=4) {
            lines.push(match () {
                () if flags.contains("nobits") => format!(".space {}", dice.within(1..=40)),
                () if flags.contains("MS") => format!(".balign {alignment}\n.asciz \"{}\"", dice.pick(&STRINGS)),
                () if flags.contains('M') => format!(".4byte {}", dice.within(1..=4)),
                () if flags.contains("array") || dice.percent(50) => pointer(dice, target, parts),
                () => format!(".fill {}, 1, {}", dice.within(1..=9), dice.within(1..=255)),
            });
        }
    }
    for _ in 0..dice.pick(&[0, 0, 0, 2, 4]) {
        let (name, size) = (dice.pick(&["count", "state", "buffer", "ticks", "errno", "flags"]), dice.within(1..=30));
        lines.push(format!(".comm {name}, {size}, {}", dice.pick(&[1, 2, 4, 8, 32])));
    }
    lines.join("\n") + "\n"
}

fn pointer(dice: &mut Dice, target: Target, parts: &[Part]) -> String {
    let part = dice.pick(&parts.iter().filter(|part| part.is_addressable()).collect::<Vec<_>>());
    let value = match dice.within(0..=9) {
        0 => dice.pick(&["handler", "stack_top", "stack_size", "hook; .weak hook"]).into(),
        1 | 2 if !part.flags.contains('M') => format!("{} + {}", part.label, dice.within(1..=4)),
        _ => part.label.clone(),
    };
    format!(".{}byte {value}", target.word_bits() / 8)
}

fn function(dice: &mut Dice, target: Target, parts: &[Part], part: &Part) -> String {
    let label = &part.label;
    // Calls stay among the parts of `.text`, since the order of several veneers is each linker's own.
    let is_near = |other: &&Part| other.name.starts_with(".text") && part.name.starts_with(".text");
    let callees: Vec<&Part> = parts.iter().filter(is_near).collect();
    let mut body = "nop\n".repeat(dice.within(1..=5) as usize);
    if !callees.is_empty() && target != Target::Power9 && dice.percent(60) {
        let call = if matches!(target, Target::Rv32gcv | Target::Rv64gcv) { "call" } else { "bl" };
        body += &format!("{call} {}\n", dice.pick(&callees).label);
    }
    for _ in 0..dice.within(0..=if label == "reset" { 6 } else { 1 }) {
        body += &(pointer(dice, target, parts) + "\n");
    }
    let (open, close) = match target {
        _ if dice.percent(75) => ("", ""),
        Target::CortexM55 => (".fnstart", ".cantunwind; .fnend"),
        _ => (".cfi_startproc", ".cfi_endproc"),
    };
    format!(".type {label}, %function\n{label}:\n{open}\n{body}{close}\n.size {label}, . - {label}")
}

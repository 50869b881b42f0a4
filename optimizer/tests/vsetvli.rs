//! `vsetvli` placement: its warnings, the settings that must stay, and generated code. `LATHE_REFRESH=1` writes the
//! expected warnings anew.

use std::{env, fmt::Write, fs};

use lathe_assembler::{Files, Options, Program};
use lathe_isa::Target;

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str) -> Result<Vec<u8>, String> {
        Err(String::new())
    }
}

/// The text, and then a comment for each warning.
fn optimized(source: &str) -> String {
    let mut program = Program::new("input.s", source.as_bytes(), &Options::new(Target::Rv64gcv)).unwrap();
    program.parse(&mut NoFiles);
    assert_eq!(program.take_messages(), []);
    let report = lathe_optimizer::optimize(&mut program, &Default::default());
    let mut text = String::from_utf8(program.print()).unwrap();
    for (place, warning) in report.warnings {
        writeln!(text, "# warning at line {}: {warning}", program.locate(place).1).unwrap();
    }
    text
}

fn read(name: &str) -> (String, String) {
    let stem = format!("{}/tests/vsetvli/{name}", env!("CARGO_MANIFEST_DIR"));
    (fs::read_to_string(format!("{stem}.s")).unwrap(), format!("{stem}.expected"))
}

#[test]
fn faults_in_the_input_are_named() {
    let (source, expected) = read("invalid");
    let text = optimized(&source);
    if env::var_os("LATHE_REFRESH").is_some() {
        fs::write(&expected, &text).unwrap();
    }
    assert_eq!(text, fs::read_to_string(expected).unwrap());
}

#[test]
fn settings_that_are_needed_stay() {
    let (source, _) = read("kept");
    assert_eq!(optimized(&source), source);
}

/// Random settings and demands in nested branches and loops.
fn generate(random: &mut fastrand::Rng, depth: u8, out: &mut String) {
    for _ in 0..random.u8(1..5) {
        let (label, register) = (out.len(), random.choice(["a1", "a1", "a2", "t0", "t1"]).unwrap());
        let shape = random.choice(["e8, m1", "e16, m2", "e32, m4", "e16, m1", "e32, m2", "e8, mf2"]).unwrap();
        let kind = format!("{shape}, t{}, m{}", random.choice(['a', 'u']).unwrap(), random.choice(['a', 'u']).unwrap());
        let result = random.choice(["zero", "zero", "t0", "t1"]).unwrap();
        match random.u8(..12) {
            0 | 1 if depth < 3 => {
                writeln!(out, "beqz a4, .L{label}").unwrap();
                generate(random, depth + 1, out);
                writeln!(out, ".L{label}:")
            }
            2 | 3 if depth < 3 => {
                writeln!(out, ".L{label}:").unwrap();
                generate(random, depth + 1, out);
                writeln!(out, "lw a4, 0(a0)\nbnez a4, .L{label}")
            }
            4 => writeln!(out, "vsetivli {result}, {}, {kind}", random.choice([0, 1, 4, 20]).unwrap()),
            5 => writeln!(out, "vsetvli t0, zero, {kind}"),
            6 => writeln!(out, "{}", random.choice(["mv a2, a1", "mv t1, t0", "li a2, 4", "sub a1, a1, t0"]).unwrap()),
            _ => writeln!(out, "vsetvli {result}, {register}, {kind}"),
        }
        .unwrap();
        let uses = [
            "vadd.vv v8, v8, v16, v0.t",
            "vle8.v v16, (a0)",
            "vse8.v v8, (a0)",
            "vmv.s.x v8, a1",
            "vle8ff.v v8, (a0)",
            "vmv.x.s a4, v8; sw a4, 0(a0)",
            "",
        ];
        writeln!(out, "{}", random.choice(uses).unwrap()).unwrap();
    }
}

#[test]
fn the_verifier_proves_every_placement_in_generated_code() {
    let mut random = fastrand::Rng::with_seed(env::var("LATHE_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut source = String::new();
    for number in 0..400 {
        writeln!(source, ".globl f{number}\n.type f{number}, @function\nf{number}:\nvsetvli t0, a1, e8, m1\nmv t1, a2")
            .unwrap();
        generate(&mut random, 0, &mut source);
        writeln!(source, "ret\n.size f{number}, . - f{number}").unwrap();
    }
    let text = optimized(&source);
    assert_eq!(text.lines().find(|line| line.contains("warning")), None);
    assert!(10 * text.matches("vset").count() < 9 * source.matches("vset").count());
}

//! Whether time and memory grow in step with the input.

use std::{
    fs::File,
    io::{BufWriter, Write},
};

use anyhow::Result;
use lathe_driver::Target;

use super::{Bench, Machine, directory, peers, sqlite, usage::Usage};

pub const HEADING: &str = "\
The ratios are for ten times the input, so 10 is linear and 100 quadratic.
                                        a tenth              all   time memory";

const SIZES: [&str; 2] = ["small", "large"];

/// Parts of a function. In each, `;` ends a line and `N` makes a label unique.
struct Parts {
    header: &'static str,
    /// Two blocks.
    diamond: &'static str,
    /// A loop that `-O2` vectorizes, and that leaves its registers for the next.
    scalar_loop: &'static str,
    /// A loop that `-O1` improves.
    improved_loop: &'static str,
    /// A way back to `.LtopN` from any distance.
    latch: &'static str,
    end: &'static str,
}

fn parts(target: Target) -> Parts {
    match target {
        Target::CortexM55 => Parts {
            header: ".syntax unified",
            diamond: "cmp r1, r3; beq .LskipN; adds r3, #3; .LskipN:",
            scalar_loop: "mov ip, r1; .LloopN: ldr r2, [r0]; add r2, r3; str r2, [r0], #4; subs ip, #1; bne .LloopN",
            improved_loop: "mov r2, r1; cmp r2, #0; ble .LdoneN; .LvectorN: vctp.32 r2; vpst; vstrwt.32 q0, [r0], #16; \
                subs r2, #4; bgt .LvectorN; .LdoneN:",
            latch: "ldr r2, [r0]; cmp r2, #0; beq .LoutN; b .LtopN; .LoutN:",
            end: "bx lr",
        },
        Target::Rv64gcv | Target::Rv32gcv => Parts {
            header: "",
            diamond: "beq a1, a3, .LskipN; addi a3, a3, 3; .LskipN:",
            scalar_loop: "mv a4, a1; .LloopN: lw a2, 0(a0); add a2, a2, a3; sw a2, 0(a0); addi a0, a0, 4; \
                addi a4, a4, -1; bnez a4, .LloopN",
            improved_loop: "mv a4, a1; .LvectorN: vsetivli zero, 4, e32, m1, ta, ma; vle32.v v1, (a0); \
                vadd.vx v1, v1, a3; vse32.v v1, (a0); addi a0, a0, 16; addi a4, a4, -1; bnez a4, .LvectorN",
            latch: "lw a2, 0(a0); beqz a2, .LoutN; j .LtopN; .LoutN:",
            end: "ret",
        },
        _ => Parts {
            header: "",
            diamond: "cmpw 4, 6; beq .LskipN; addi 6, 6, 3; .LskipN:",
            scalar_loop: "mtctr 4; .LloopN: lwz 5, 0(3); add 5, 5, 6; stw 5, 0(3); addi 3, 3, 4; bdnz .LloopN",
            improved_loop: "li 7, 100; .LcountN: stwu 6, 4(3); addi 7, 7, -1; cmpwi 7, 0; bne .LcountN",
            latch: "lwz 5, 0(3); cmpwi 5, 0; beq .LoutN; b .LtopN; .LoutN:",
            end: "blr",
        },
    }
}

/// One function of each part, as often as it says. The last parts count down, so that loops nest.
fn write_function(name: &str, parts: &Parts, body: &[(&str, usize)]) -> Result<()> {
    let mut out = BufWriter::new(File::create(directory().join(name))?);
    writeln!(out, "{}\n.global f\n.type f, %function\nf:", parts.header)?;
    for &(part, count) in body {
        for number in 0..count {
            let number = if part == parts.latch { count - 1 - number } else { number };
            writeln!(out, "{}", part.replace('N', &number.to_string()).replace(';', "\n"))?;
        }
    }
    writeln!(out, "{}\n.size f, . - f", parts.end)?;
    Ok(out.flush()?)
}

/// `arguments` has `SIZE` for the part of the file names that differs.
fn row(bench: &Bench, machine: &Machine, label: &str, arguments: &str) -> Result<()> {
    let [small, large] = Usage::least(bench.runs, SIZES.map(|size| bench.lathe(&arguments.replace("SIZE", size))))?;
    let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
    println!("{:10} {label:18} {small} {large}{time:7.1}{memory:7.1}", machine.target.name());
    Ok(())
}

fn each_level(bench: &Bench, machine: &Machine, label: &str) -> Result<()> {
    ["-O0", "-O1", "-O2"].iter().try_for_each(|level| {
        row(bench, machine, &format!("{label} {level}"), &format!("as {} {level} SIZE.s -o SIZE.o", machine.assembler))
    })
}

pub fn copies(bench: &Bench, machine: &Machine) -> Result<()> {
    let source = sqlite::assembly(machine, "-g0")?;
    SIZES.iter().zip([1, 10]).try_for_each(|(size, count)| sqlite::copy(&source, count, &format!("{size}.s")))?;
    each_level(bench, machine, "SQLite")?;
    row(bench, machine, "SQLite, linked", &format!("ld SIZE.o {} -o out.elf", peers::libraries(machine)?))
}

pub fn functions(bench: &Bench, machine: &Machine) -> Result<()> {
    let parts = parts(machine.target);
    let Parts { diamond, scalar_loop, improved_loop, latch, .. } = parts;
    let both_loops = format!("{scalar_loop}; {improved_loop}");
    for label in ["100,000 blocks", "10,000 loops", "10,000 nested"] {
        for (size, scale) in SIZES.iter().zip([1, 10]) {
            let body: &[_] = match label {
                "100,000 blocks" => &[(".LtopN:", 1), (diamond, 5000 * scale), (&both_loops, 1), (latch, 1)],
                "10,000 loops" => &[(&both_loops, 500 * scale)],
                _ => &[(&format!(".LtopN:; {diamond}"), 1000 * scale), (&both_loops, 1), (latch, 1000 * scale)],
            };
            write_function(&format!("{size}.s"), &parts, body)?;
        }
        each_level(bench, machine, label)?;
    }
    Ok(())
}

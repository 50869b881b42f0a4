//! What each integer vector instruction does to one lane, and the instructions that take vectors apart.

use lathe_isa::Operation::{self, *};

use crate::machine::forms::{forms, size_letter, when};

forms! {
    load_signed(to, base, offset; bytes: u8) => "l{} {to}, {offset}({base})", size_letter(bytes);
    set_if_less(to, a, b; signed: bool) => "slt{} {to}, {a}, {b}", when(!signed, "u");
    slide_down_by(to, from, count) => "vslidedown.vi {to}, {from}, {count}";
    append_lane(vector, from) => "vslide1down.vx {vector}, {vector}, {from}";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Copy,
    Apply(Operation),
    /// The second source less the first.
    SubtractFrom,
    /// Adds a product or subtracts it. The result's old value is a factor, or else the addend.
    Accumulate {
        sum: Operation,
        is_factor: bool,
    },
    Number,
    /// Moves the lanes by one, and fills the gap with a scalar.
    ShiftIn {
        is_up: bool,
    },
    SlideDown,
    /// Gives every lane the one that a number names.
    Broadcast,
    Reduce(Operation),
    GetFirst,
    SetFirst,
    CopyRegister,
    /// Of elements with so many bits.
    Load(u8),
    Store(u8),
}

/// What an operation needs above an element's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Any,
    Signed,
    Unsigned,
}

/// Widths are logarithms, relative to SEW.
#[derive(Clone, Copy)]
pub struct Row {
    pub work: Work,
    pub result: i8,
    pub sources: [(i8, Extension); 2],
}

/// The row for a mnemonic of the tables.
pub fn row(mnemonic: &str) -> Option<Row> {
    use Extension::{Any, Signed, Unsigned};
    let (stem, form) = mnemonic.split_once('.')?;
    let row = |work, result, sources| Row { work, result, sources };
    let single = |work, extension| row(work, 0, [(0, extension); 2]);
    let widening = |work, a, b| row(work, 1, [(i8::from(form.starts_with('w')), a), (0, b)]);
    let narrowing = |work, extension| row(work, 0, [(1, extension), (0, Any)]);
    let extending = |extension| {
        Some(row(Work::Copy, 0, [(-(form.strip_prefix("vf")?.parse::<u8>().ok()?.ilog2() as i8), extension); 2]))
    };
    let accumulate = |sum, is_factor| Work::Accumulate { sum, is_factor };
    let bits = |prefixes: [&str; 2]| prefixes.iter().find_map(|prefix| stem.strip_prefix(prefix)?.parse::<u8>().ok());
    Some(match (stem, form) {
        ("vadd", _) => single(Work::Apply(Add), Any),
        ("vsub", _) => single(Work::Apply(Subtract), Any),
        ("vrsub", _) => single(Work::SubtractFrom, Any),
        ("vmul", _) => single(Work::Apply(Multiply), Any),
        ("vand", _) => single(Work::Apply(And), Any),
        ("vor", _) => single(Work::Apply(Or), Any),
        ("vxor", _) => single(Work::Apply(Xor), Any),
        ("vmin", _) => single(Work::Apply(MinSigned), Signed),
        ("vmax", _) => single(Work::Apply(MaxSigned), Signed),
        ("vminu", _) => single(Work::Apply(MinUnsigned), Unsigned),
        ("vmaxu", _) => single(Work::Apply(MaxUnsigned), Unsigned),
        ("vsll", _) => single(Work::Apply(ShiftLeft), Any),
        ("vsrl", _) => row(Work::Apply(ShiftRightUnsigned), 0, [(0, Unsigned), (0, Any)]),
        ("vsra", _) => row(Work::Apply(ShiftRightSigned), 0, [(0, Signed), (0, Any)]),
        ("vmacc", _) => single(accumulate(Add, false), Any),
        ("vnmsac", _) => single(accumulate(Subtract, false), Any),
        ("vmadd", _) => single(accumulate(Add, true), Any),
        ("vnmsub", _) => single(accumulate(Subtract, true), Any),

        ("vwadd", _) => widening(Work::Apply(Add), Signed, Signed),
        ("vwaddu", _) => widening(Work::Apply(Add), Unsigned, Unsigned),
        ("vwsub", _) => widening(Work::Apply(Subtract), Signed, Signed),
        ("vwsubu", _) => widening(Work::Apply(Subtract), Unsigned, Unsigned),
        ("vwmul", _) => widening(Work::Apply(Multiply), Signed, Signed),
        ("vwmulu", _) => widening(Work::Apply(Multiply), Unsigned, Unsigned),
        ("vwmulsu", _) => widening(Work::Apply(Multiply), Signed, Unsigned),
        ("vwmacc", _) => widening(accumulate(Add, false), Signed, Signed),
        ("vwmaccu", _) => widening(accumulate(Add, false), Unsigned, Unsigned),
        ("vwmaccsu", _) => widening(accumulate(Add, false), Signed, Unsigned),
        ("vsext", _) => extending(Signed)?,
        ("vzext", _) => extending(Unsigned)?,
        ("vnsrl", _) => narrowing(Work::Apply(ShiftRightUnsigned), Unsigned),
        ("vnsra", _) => narrowing(Work::Apply(ShiftRightSigned), Signed),

        ("vredsum", _) => single(Work::Reduce(Add), Any),
        ("vredand", _) => single(Work::Reduce(And), Any),
        ("vredor", _) => single(Work::Reduce(Or), Any),
        ("vredxor", _) => single(Work::Reduce(Xor), Any),
        ("vredmin", _) => single(Work::Reduce(MinSigned), Signed),
        ("vredmax", _) => single(Work::Reduce(MaxSigned), Signed),

        ("vmv", "v.v" | "v.x" | "v.i") => single(Work::Copy, Any),
        ("vmv", "x.s") => single(Work::GetFirst, Signed),
        ("vmv", "s.x") => single(Work::SetFirst, Any),
        ("vmv1r", _) => single(Work::CopyRegister, Any),
        ("vid", _) => single(Work::Number, Any),
        ("vslide1up", _) => single(Work::ShiftIn { is_up: true }, Any),
        ("vslide1down", _) => single(Work::ShiftIn { is_up: false }, Any),
        ("vslidedown", "vi") => single(Work::SlideDown, Any),
        ("vrgather", "vi") => single(Work::Broadcast, Any),
        _ => single(bits(["vle", "vlse"]).map(Work::Load).or(bits(["vse", "vsse"]).map(Work::Store))?, Any),
    })
}

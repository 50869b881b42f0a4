//! The instructions that passes write on RISC-V, other than by the rules.

use alloc::{format, string::String};

use lathe_isa::{Condition, Operation};

use crate::machine::forms::{forms, size_letter, when};

forms! {
    // Control
    jump(label) => "j {label}";
    branch(a, b, label; relation: Condition) => "b{} {a}, {b}, {label}", relation_suffix(relation);
    /// It sets bits of a status register, or else writes it.
    change_status(old, status, source; only_sets: bool) => "csrr{} {old}, {status}, {source}", if only_sets { 's' } else { 'w' };

    // Scalars
    copy(to, from) => "mv {to}, {from}";
    copy_float(to, from; is_double: bool) => "fmv.{} {to}, {from}", if is_double { 'd' } else { 's' };
    constant(to, value) => "li {to}, {value}";
    compute(to, a, b; operation: Operation) => "{} {to}, {a}, {b}", integer_stem(operation);
    compute_with(to, a, number; operation: Operation) => "{}i {to}, {a}, {number}", integer_stem(operation);
    negate(to, from) => "neg {to}, {from}";
    extend_word(to, from) => "addiw {to}, {from}, 0";
    float_from_unsigned(to, from; is_double: bool) => "fcvt.{} {to}, {from}, rtz", if is_double { "d.lu" } else { "s.wu" };
    float_bits(to, from; is_double: bool) => "fmv.x.{} {to}, {from}", if is_double { 'd' } else { 'w' };
    load(to, base, offset; bytes: u8, adds_zeros: bool) => "l{}{} {to}, {offset}({base})", size_letter(bytes), when(adds_zeros, "u");
    store(from, base, offset; bytes: u8) => "s{} {from}, {offset}({base})", size_letter(bytes);

    // Configuration
    /// The grouping is in eighths of a register.
    vector_type(bits; eighths: u32, keeps_tail: bool) => "e{bits}, m{}, t{}, ma", if eighths < 8 { format!("f{}", 8 / eighths) } else { format!("{}", eighths / 8) }, if keeps_tail { 'u' } else { 'a' };
    set_length(to, wanted, kind) => "vsetvli {to}, {wanted}, {kind}";
    set_fixed_length(to, wanted, kind) => "vsetivli {to}, {wanted}, {kind}";
    read_length(to) => "csrr {to}, vl";
    set_rounding(mode) => "csrwi vxrm, {mode}";

    // Vector accesses
    transfer(vector, address, bits; is_store: bool, is_masked: bool) => "v{}e{bits}.v {vector}, ({address}){}", direction(is_store), mask(is_masked);
    load_until_fault(vector, address, bits) => "vle{bits}ff.v {vector}, ({address})";
    transfer_segments(vector, address, bits, fields; is_store: bool) => "v{}seg{fields}e{bits}.v {vector}, ({address})", direction(is_store);
    transfer_strided(vector, address, stride, bits; is_store: bool, is_masked: bool) => "v{}se{bits}.v {vector}, ({address}), {stride}{}", direction(is_store), mask(is_masked);
    /// A scatter is ordered.
    transfer_indexed(vector, base, offsets, bits; is_store: bool, is_masked: bool) => "v{}xei{bits}.v {vector}, ({base}), {offsets}{}", if is_store { "so" } else { "lu" }, mask(is_masked);

    // Vector moves
    copy_registers(to, from, count) => "vmv{count}r.v {to}, {from}";
    splat(to, from) => "vmv.v.x {to}, {from}";
    splat_number(to, number) => "vmv.v.i {to}, {number}";
    splat_float(to, from) => "vfmv.v.f {to}, {from}";
    lane_numbers(to) => "vid.v {to}";
    scale_lanes(vector, factor) => "vmul.vx {vector}, {vector}, {factor}";
    offset_lanes(to, from, addend) => "vadd.vx {to}, {from}, {addend}";
    extend_lanes(to, from, ratio; signed: bool) => "v{}ext.vf{ratio} {to}, {from}", if signed { 's' } else { 'z' };
    narrow_lanes(to, from, amount; signed: bool, by_number: bool) => "vnsr{}.w{} {to}, {from}, {amount}", if signed { 'a' } else { 'l' }, if by_number { 'i' } else { 'x' };
    shift_in(to, from, first) => "vslide1up.vx {to}, {from}, {first}";
    slide_down(to, from, count) => "vslidedown.vx {to}, {from}, {count}";
    set_first(to, from; is_float: bool) => "{} {to}, {from}", if is_float { "vfmv.s.f" } else { "vmv.s.x" };
    get_first(to, from; is_float: bool) => "{} {to}, {from}", if is_float { "vfmv.f.s" } else { "vmv.x.s" };
    shift_lanes_right(vector, amount) => "vsrl.vx {vector}, {vector}, {amount}";

    // Masks
    lanes_before_first(to, mask) => "vmsbf.m {to}, {mask}";
    count_lanes(to, mask) => "vcpop.m {to}, {mask}";

    // Reductions
    widening_product(to, a, b; signed: bool, by_scalar: bool) => "vwmul{}.v{} {to}, {a}, {b}", when(!signed, "u"), if by_scalar { 'x' } else { 'v' };
    reduce(to, vector, start; how: Reduce, is_masked: bool) => "{}.vs {to}, {vector}, {start}{}", how.stem(), mask(is_masked);
}

/// How lanes are folded into a total.
#[derive(Clone, Copy)]
pub enum Reduce {
    By(Operation),
    /// A sum of twice the width, and whether lanes are signed.
    WideSum(bool),
    OrderedSum,
}

impl Reduce {
    fn stem(self) -> String {
        match self {
            Self::WideSum(signed) => format!("vwredsum{}", when(!signed, "u")),
            Self::OrderedSum => "vfredosum".into(),
            Self::By(Operation::Add) => "vredsum".into(),
            Self::By(Operation::FloatAdd(_)) => "vfredusum".into(),
            Self::By(Operation::FloatMin(_)) => "vfredmin".into(),
            Self::By(Operation::FloatMax(_)) => "vfredmax".into(),
            Self::By(Operation::MinSigned) => "vredmin".into(),
            Self::By(Operation::MaxSigned) => "vredmax".into(),
            Self::By(Operation::MinUnsigned) => "vredminu".into(),
            Self::By(Operation::MaxUnsigned) => "vredmaxu".into(),
            Self::By(operation) => format!("vred{}", integer_stem(operation)),
        }
    }
}

fn direction(is_store: bool) -> char {
    if is_store { 's' } else { 'l' }
}

fn mask(is_masked: bool) -> &'static str {
    when(is_masked, ", v0.t")
}

fn relation_suffix(relation: Condition) -> &'static str {
    match relation {
        Condition::Lo => "ltu",
        Condition::Hs => "geu",
        Condition::Hi => "gtu",
        Condition::Ls => "leu",
        signed => signed.name(),
    }
}

/// An operation without an instruction gets text that does not assemble.
fn integer_stem(operation: Operation) -> &'static str {
    match operation {
        Operation::Add => "add",
        Operation::Subtract => "sub",
        Operation::Multiply => "mul",
        Operation::And => "and",
        Operation::Or => "or",
        Operation::Xor => "xor",
        Operation::ShiftLeft => "sll",
        Operation::ShiftRightUnsigned => "srl",
        Operation::ShiftRightSigned => "sra",
        Operation::Compare(Condition::Lo) => "sltu",
        _ => "?",
    }
}

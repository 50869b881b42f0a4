//! The instructions that passes write on Arm, other than by the rules.

use alloc::{format, string::String};

use lathe_isa::{Condition, Operation, Precision};

use crate::{
    machine::forms::{forms, sign_letter as sign, size_letter, when},
    transform::vectorize::scalarize::Lanewise,
};

forms! {
    // Operands
    number(value) => "#{value}";
    shifted_left(register, amount) => "{register}, lsl #{amount}";
    at_offset(base, offset) => "[{base}, #{offset}]";
    stepping_before(base, step) => "[{base}, #{step}]!";
    stepping_after(base, step) => "[{base}], #{step}";
    indexed(base, index; shift: u32) => "[{base}, {index}{}]", if shift == 0 { String::new() } else { format!(", uxtw #{shift}") };

    // Control
    jump(label) => "b {label}";
    branch(label; condition: Condition) => "b{} {label}", condition.name();
    branch_by_zero(tested, label; if_zero: bool) => "cb{}z {tested}, {label}", when(!if_zero, "n");
    branch_by_byte(index) => "tbb [pc, {index}]";
    branch_by_halfword(index) => "tbh [pc, {index}, lsl #1]";
    open_block(slots; condition: Condition) => "it{slots} {}", condition.name();
    open_vector_block(slots) => "vpst{slots}";
    start_loop(count; tail_bits: Option<u8>) => "dls{} lr, {count}", tail(tail_bits);
    start_or_skip_loop(count, label; tail_bits: Option<u8>) => "wls{} lr, {count}, {label}", tail(tail_bits);
    end_loop(label; is_tail_predicated: bool) => "le{} lr, {label}", when(is_tail_predicated, "tp");
    clear_tail() => "lctp";

    // Integers
    copy(to, from) => "mov {to}, {from}";
    copy_if(to, from; condition: Condition) => "mov{} {to}, {from}", condition.name();
    select(to, chosen, other; condition: Condition) => "csel {to}, {chosen}, {other}, {}", condition.name();
    set_half(to, half; is_top: bool) => "mov{} {to}, #{half}", if is_top { 't' } else { 'w' };
    compute(to, a, b; operation: Operation) => "{} {to}, {a}, {b}", integer_stem(operation);
    compute_with_flags(to, a, b; operation: Operation) => "{}s {to}, {a}, {b}", integer_stem(operation);
    fold_halves(register, amount; operation: Operation) => "{} {register}, {register}, {register}, lsr #{amount}", integer_stem(operation);
    clear_bits(to, a, b) => "bic {to}, {a}, {b}";
    negate(to, from) => "rsb {to}, {from}, #0";
    subtract_from(to, from, number) => "rsb {to}, {from}, #{number}";
    invert(to, from) => "mvn {to}, {from}";
    reverse_bits(to, from) => "rbit {to}, {from}";
    count_leading_zeros(to, from) => "clz {to}, {from}";
    extract(to, from, first, bits) => "ubfx {to}, {from}, #{first}, #{bits}";
    extend(to, from, bits; signed: bool) => "{}bfx {to}, {from}, #0, #{bits}", sign(signed);
    saturate(to, bits, from; signed: bool, shift: i64) => "{}sat {to}, #{bits}, {from}{}", sign(signed), if shift == 0 { String::new() } else { format!(", asr #{shift}") };
    compare(a, b) => "cmp {a}, {b}";
    test_bits(tested, mask) => "tst {tested}, #{mask}";

    // Memory
    load(to, address; bytes: u8, signed: bool) => "ldr{}{} {to}, {address}", when(signed, "s"), scalar_size(bytes);
    transfer_pair(low, high, base, offset; is_store: bool) => "{}d {low}, {high}, [{base}, #{offset}]", if is_store { "str" } else { "ldr" };
    store(from, address; bytes: u8) => "str{} {from}, {address}", scalar_size(bytes);
    push(list) => "push {{{list}}}";
    pop(list) => "pop {{{list}}}";
    push_vectors(; count: u8) => "vpush {{d8-d{}}}", 7 + 2 * count;
    pop_vectors(; count: u8) => "vpop {{d8-d{}}}", 7 + 2 * count;
    load_lanes(to, address, bits; bytes: u8, signed: bool) => "vldr{}.{}{bits} {to}, {address}", size_letter(bytes), sign(signed);
    store_lanes(from, address, bits; bytes: u8) => "vstr{}.{bits} {from}, {address}", size_letter(bytes);

    // Vectors and floats
    /// Between any two of general, float and vector registers.
    transfer(to, from) => "vmov {to}, {from}";
    copy_float(to, from) => "vmov.f32 {to}, {from}";
    fold_floats(to, a, b; operation: Operation) => "{}.f32 {to}, {a}, {b}", float_stem(operation);
    splat(to, from, bits) => "vdup.{bits} {to}, {from}";
    splat_number(to, pattern, bits) => "vmov.i{bits} {to}, #{pattern}";
    ramp(to, first, bits; step: i64) => "v{}dup.u{bits} {to}, {first}, #{}", if step < 0 { 'd' } else { 'i' }, step.abs();
    shift_in(vector, carry, bits) => "vshlc {vector}, {carry}, #{bits}";
    first_lane(to, vector; bits: u8, signed: bool) => "vmov.{}{bits} {to}, {vector}[0]", if bits == 32 { String::new() } else { sign(signed).into() };
    extreme_lane(running, vector, bits; is_least: bool, signed: bool) => "v{}v.{}{bits} {running}, {vector}", if is_least { "min" } else { "max" }, sign(signed);
    /// `operands` are one or two general registers, and one or two vectors.
    sum_lanes(operands, bits; products: bool, is_long: bool, signed: bool) => "{}.{}{bits} {operands}", [["vaddva", "vaddlva"], ["vmladava", "vmlaldava"]][usize::from(products)][usize::from(is_long)], sign(signed);
    sum_distances(operands, bits; signed: bool) => "vabav.{}{bits} {operands}", sign(signed);

    // Masks
    tail_mask(count, bits) => "vctp.{bits} {count}";
    invert_mask() => "vpnot";
    read_mask(to) => "vmrs {to}, p0";
    write_mask(from) => "vmsr p0, {from}";
}

fn tail(bits: Option<u8>) -> String {
    bits.map(|bits| format!("tp.{bits}")).unwrap_or_default()
}

fn scalar_size(bytes: u8) -> &'static str {
    ["b", "h", "", "?"][bytes.ilog2() as usize]
}

/// An operation without an instruction gets text that does not assemble.
fn integer_stem(operation: Operation) -> &'static str {
    match operation {
        Operation::Add => "add",
        Operation::Subtract => "sub",
        Operation::And => "and",
        Operation::Or => "orr",
        Operation::Xor => "eor",
        Operation::Multiply => "mul",
        Operation::DivideUnsigned => "udiv",
        Operation::ShiftLeft => "lsl",
        Operation::ShiftRightUnsigned => "lsr",
        Operation::ShiftRightSigned => "asr",
        _ => "?",
    }
}

fn float_stem(operation: Operation) -> &'static str {
    match operation {
        Operation::FloatMin(_) => "vminnm",
        Operation::FloatMax(_) => "vmaxnm",
        _ => "vadd",
    }
}

/// An instruction's text with its four-byte encoding asked for.
pub fn widened(text: &str) -> Option<String> {
    let (mnemonic, operands) = text.split_once(' ')?;
    Some(format!("{}.w {operands}", mnemonic.strip_suffix(".n").unwrap_or(mnemonic)))
}

/// An access's text up to its address.
pub fn without_address(text: &str) -> Option<&str> {
    Some(&text[..text.find('[')?])
}

/// A vector compare's text as one that opens a block of these further slots, or else as a plain one.
pub fn compare_opening(text: &str, slots: Option<&str>) -> Option<String> {
    let rest = &text[text.find('.')?..];
    Some(slots.map_or_else(|| format!("vcmp{rest}"), |slots| format!("vpt{slots}{rest}")))
}

const SINGLE: Precision = Precision::Single;
/// The instructions whose four lanes can be read as scalar work.
pub const LANEWISE: [(&str, Lanewise); 13] = [
    ("vdup.32", Lanewise::Copy),
    ("vmov", Lanewise::Copy),
    ("vadd.i32", Lanewise::Apply(Operation::Add)),
    ("vsub.i32", Lanewise::Apply(Operation::Subtract)),
    ("vmul.i32", Lanewise::Apply(Operation::Multiply)),
    ("vand", Lanewise::Apply(Operation::And)),
    ("veor", Lanewise::Apply(Operation::Xor)),
    ("vmin.s32", Lanewise::Apply(Operation::MinSigned)),
    ("vmax.s32", Lanewise::Apply(Operation::MaxSigned)),
    ("vadd.f32", Lanewise::Apply(Operation::FloatAdd(SINGLE))),
    ("vsub.f32", Lanewise::Apply(Operation::FloatSubtract(SINGLE))),
    ("vmul.f32", Lanewise::Apply(Operation::FloatMultiply(SINGLE))),
    ("vfma.f32", Lanewise::Accumulate(Operation::FloatMultiplyAdd(SINGLE))),
];

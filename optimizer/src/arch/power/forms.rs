//! The instructions that passes write on POWER, other than by the rules. Registers are numbers, and `{:#}` is a
//! vector's number among all 64 VSX registers.

use alloc::{format, string::String};

use lathe_isa::Condition;

use crate::machine::forms::{forms, sign_letter as sign, size_letter, when};

forms! {
    // Control
    jump(label) => "b {label}";
    branch(field, label; condition: Condition) => "b{} {field},{label}", bit_name(condition);
    start_loop(count) => "mtctr {count}";
    read_counter(to) => "mfctr {to}";
    repeat_loop(label) => "bdnz {label}";
    leave_loop(label) => "bdz {label}";
    return_after_loop() => "bdzlr";
    set_machine_state(from; is_wide: bool) => "mtmsr{} {from}", when(is_wide, "d");

    // Scalars
    copy(to, from) => "mr {to},{from}";
    copy_float(to, from) => "fmr {to},{from}";
    constant(to, number) => "li {to},{number}";
    upper_constant(to, number) => "lis {to},{number}";
    set_bits(register, half; is_upper: bool) => "ori{} {register},{register},{half}", when(is_upper, "s");
    add(to, a, b) => "add {to},{a},{b}";
    add_number(to, from, number) => "addi {to},{from},{number}";
    add_and_test(register, number) => "addic. {register},{register},{number}";
    subtract_from(to, from, number) => "subfic {to},{from},{number}";
    subtract(to, a, b) => "subf {to},{b},{a}";
    negate(to, from) => "neg {to},{from}";
    multiply(to, a, b; word: u8) => "mull{} {to},{a},{b}", letter(word);
    multiply_by(to, from, number) => "mulli {to},{from},{number}";
    and(to, a, b) => "and {to},{a},{b}";
    or(to, a, b) => "or {to},{a},{b}";
    xor(to, a, b) => "xor {to},{a},{b}";
    mask_and_test(to, from, mask) => "andi. {to},{from},{mask}";
    shift_left(to, from, amount; word: u8) => "sl{}i {to},{from},{amount}", letter(word);
    shift_right(to, from, amount; word: u8, signed: bool) => "sr{}{}i {to},{from},{amount}", when(signed, "a"), letter(word);
    shift_right_and_test(to, from, amount) => "srdi. {to},{from},{amount}";
    clear_low(to, from, count; word: u8) => "clrr{}i {to},{from},{count}", letter(word);
    clear_high(to, from, count; word: u8) => "clrl{}i {to},{from},{count}", letter(word);
    extract_bits(to, from, count; first: u32) => "rldicl {to},{from},{},64-{count}", (64 - first) % 64;
    extend_sign(to, from; bits: u8) => "exts{} {to},{from}", letter(bits);
    compare(field, a, b; word: u8, signed: bool) => "cmp{}{} {field},{a},{b}", when(!signed, "l"), letter(word);
    compare_with(field, a, number; word: u8, signed: bool) => "cmp{}{}i {field},{a},{number}", when(!signed, "l"), letter(word);
    select_if_less(to, chosen, other) => "isel {to},{chosen},{other},0";
    /// No load extends a byte's sign.
    load(to, base, offset; bytes: u8, signed: bool) => "{} {to},{offset}({base})", load_stem(bytes, signed);
    load_indexed(to, base, index; bytes: u8) => "{}x {to},{base},{index}", load_stem(bytes, false);
    store(from, base, offset; bytes: u8) => "st{} {from},{offset}({base})", size_letter(bytes);

    // Vector accesses. Less than a vector is in its high half, except where a length is given.
    transfer(vector, base, offset; is_store: bool) => "{}v {vector:#},{offset}({base})", direction(is_store);
    transfer_half(vector, base, offset; is_store: bool) => "{}sd {vector},{offset}({base})", direction(is_store);
    transfer_at(vector, address; is_store: bool, bytes: i64) => "{}{}x {vector:#},0,{address}", direction(is_store), part_stem(bytes, is_store);
    transfer_some(vector, address, length; is_store: bool) => "{}vl {vector:#},{address},{length}", direction(is_store);
    transfer_reversed(vector, address; is_store: bool, bits: u8) => "{}v{}{}x {vector:#},0,{address}", direction(is_store), letter(bits), 128 / bits;

    // Between the register files
    to_high_half(to, from) => "mtvsrd {to:#},{from}";
    to_both_halves(to, from) => "mtvsrdd {to:#},{from},{from}";
    to_each_word(to, from) => "mtvsrws {to:#},{from}";
    from_half(to, vector; is_low: bool) => "mfvsr{}d {to},{vector:#}", when(is_low, "l");
    extract(to, offset, vector; bits: u8) => "vextu{}rx {to},{offset},{vector}", letter(bits);
    first_set_byte(to, vector) => "vctzlsbb {to},{vector}";
    insert(vector, from, offset; bits: u8) => "vinsert{} {vector},{from},{offset}", letter(bits);
    copy_any(to, from) => "xxlor {to:#},{from:#},{from:#}";
    to_single(to, from) => "xscvdpspn {to:#},{from:#}";
    to_double(to, from) => "xscvspdpn {to:#},{from:#}";
    add_floats(to, a, b; bits: u8) => "xsadd{}p {to:#},{a:#},{b:#}", if bits == 64 { 'd' } else { 's' };

    // Vectors
    copy_vector(to, from) => "vor {to},{from},{from}";
    splat_small(to, number; bits: u8) => "vspltis{} {to},{number}", letter(bits);
    splat_byte(to, byte) => "xxspltib {to:#},{byte}";
    splat_lane(vector, lane; bits: u8) => "vsplt{} {vector},{vector},{lane}", letter(bits);
    splat_double(to, from) => "xxspltd {to:#},{from:#},0";
    byte_numbers(to, zero) => "lvsl {to},0,{zero}";
    reverse_bytes(to, from) => "xxbrq {to:#},{from:#}";
    slide(to, high, low, bytes) => "vsldoi {to},{high},{low},{bytes}";
    permute(to, high, low, selector) => "vpermr {to},{high},{low},{selector}";
    merge(to, odd, even; bits: u8, is_high: bool) => "vmrg{}{} {to},{odd},{even}", half(is_high), letter(bits);
    unpack(to, from; bits: u8, is_high: bool) => "vupk{}s{} {to},{from}", half(is_high), letter(bits);
    pack(to, high, low; bits: u8) => "vpku{}um {to},{high},{low}", letter(bits);
    multiply_words(to, a, b; is_odd: bool, signed: bool) => "vmul{}{}w {to},{a},{b}", if is_odd { 'o' } else { 'e' }, sign(signed);
    sum_products(sum, a, b; bits: u8, signed: bool) => "vmsum{}{}m {sum},{a},{b},{sum}", if bits == 8 && signed { 'm' } else { sign(signed) }, letter(bits);
}

fn letter(bits: u8) -> char {
    size_letter(bits / 8)
}

fn half(is_high: bool) -> char {
    if is_high { 'h' } else { 'l' }
}

fn direction(is_store: bool) -> &'static str {
    if is_store { "stx" } else { "lx" }
}

fn bit_name(condition: Condition) -> &'static str {
    match condition {
        Condition::Vs => "so",
        Condition::Vc => "ns",
        other => other.name(),
    }
}

fn load_stem(bytes: u8, signed: bool) -> &'static str {
    match (bytes, signed) {
        (1, _) => "lbz",
        (2, false) => "lhz",
        (2, true) => "lha",
        (4, false) => "lwz",
        (4, true) => "lwa",
        _ => "ld",
    }
}

fn part_stem(bytes: i64, is_store: bool) -> String {
    match bytes {
        16 => "v".into(),
        8 => "sd".into(),
        _ => format!("si{}{}", if bytes == 4 { 'w' } else { 'h' }, when(!is_store, "z")),
    }
}

//! Plainly counted assembly loops of random arithmetic, in spellings that compilers rarely choose.

use lathe_driver::Target;

use super::{
    function,
    spelling::{Kind, Spelling},
};
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

// `D` is the destination, `A` the last result and `B` any value. `S` is a shift, `I` a small constant, `M` a mask,
// `C` a condition, `L` and `E` new labels and `T` a register that holds nothing.
const ARM: &str = "add D, A, B|sub D, A, B|rsb D, A, #I|add D, B, A, lsl #S|sub D, B, A, asr #S|add D, A, #I|mul D, A, B\
    |mla D, A, B, B|mls D, A, B, B|and D, A, B|and D, A, #M|orr D, B, A, lsr #S|eor D, A, B|eor D, A, A, asr #31\
    |bic D, A, A, asr #31|bic D, A, #M|orn D, A, B|mvn D, A|lsl D, A, #S|lsr D, A, #S|asr D, A, #S|asr D, A, #S\
    |ror D, A, #S|lsl D, A, B|and T, B, #M; asr D, A, T|and T, B, #7; lsr D, A, T|sxtb D, A|sxth D, A|uxtb D, A\
    |uxth D, A|uxtab D, B, A|sxtah D, B, A|uxtb D, A, ror #8|ubfx D, A, #S, #1|sbfx D, A, #3, #9|ubfx D, A, #4, #8\
    |mov D, B; bfi D, A, #2, #5|ssat D, #8, A|ssat D, #16, A|usat D, #8, A|usat D, #15, A, asr #S|ssat D, #12, A, lsl #2\
    |smulbb D, A, B|smultb D, A, B|smlabb D, A, B, B|smmul D, A, B|smull T, D, A, B|umull T, D, A, B|qadd D, A, B\
    |cmp A, B; csel D, A, B, C|cmp A, #I; csel D, A, B, C|cmp A, B; cset D, C|cmp A, #0; csneg D, A, A, C\
    |cmn A, #I; csinc D, A, B, C|cmp A, B; csinv D, A, B, C|subs D, A, B; it C; rsbC D, D, #0|adds D, A, B; it C; movC D, #I\
    |mov D, A; cmp D, #M; it C; movC D, #M|tst A, #M; ite ne; movne D, A; moveq D, B|cmp A, B; adc D, A, #0\
    |cmp A, B; sbc D, A, A|lsls D, A, #S; adc D, D, #0|mov D, A; cmp D, B; bC L; mov D, B; L:|clz D, A|rev16 D, A\
    |mov T, A; mov D, B; cmp T, #0; bC L; cmp T, #M; it ge; movge T, #M; orr D, D, T, asr #S; L:\
    |mov T, A; cmp T, B; bC L; lsl D, T, #S; b E; L:; add D, T, #I; E:";
const RISCV: &str = "add D, A, B|sub D, A, B|addi D, A, I|addi D, A, -I|neg D, A|not D, A|mul D, A, B|mulh D, A, B\
    |mulhu D, A, B|mulhsu D, A, B|and D, A, B|or D, A, B|xor D, A, B|andi D, A, M|andi D, A, -I|ori D, A, I|xori D, A, M\
    |slli D, A, S|srli D, A, S|srai D, A, S|srai D, A, S|sll D, A, B|srl D, A, B|andi T, B, 7; sra D, A, T|slt D, A, B\
    |sltu D, A, B|slti D, A, I|sltiu D, A, M|seqz D, A|snez D, A|slt T, A, B; neg T, T; and D, A, T\
    |slt T, B, A; addi T, T, -1; and D, B, T|srai T, A, 31; xor D, A, T; sub D, D, T|min D, A, B|max D, A, B\
    |minu D, A, B|maxu D, A, B|li T, M; min D, A, T|li T, -I; max D, A, T|neg T, A; max D, A, T|sext.b D, A|sext.h D, A\
    |zext.h D, A|andn D, A, B|sh1add D, A, B|rori D, A, S|mv T, B; mv D, A; bC D, T, L; mv D, T; L:\
    |li T, M; mv D, A; bC D, T, L; mv D, T; L:|mv D, A; bC D, zero, L; neg D, D; L:\
    |mv T, A; mv D, B; bC T, zero, L; slli T, T, S; or D, D, T; L:|mv T, A; bC T, B, L; li D, M; j E; L:; mv D, T; E:";
const RISCV_WIDE: &str = "addw D, A, B|subw D, A, B|addiw D, A, I|mulw D, A, B|negw D, A|slliw D, A, S|srliw D, A, S\
    |sraiw D, A, S|sllw D, A, B|sraw D, A, B|srlw D, A, B|sext.w D, A|add.uw D, A, B|slli D, A, 32; srli D, D, 32\
    |srai D, A, 32|srli D, A, 48|slli D, A, 48; srai D, D, 50|srai D, A, 63|slli D, A, 32; srli D, D, S";
const POWER: &str = "add D, A, B|subf D, A, B|addi D, A, I|addi D, A, -I|subfic D, A, I|neg D, A|mullw D, A, B\
    |mulld D, A, B|mulli D, A, I|mulhw D, A, B; extsw D, D|and D, A, B|or D, A, B|xor D, A, B|nor D, A, B|andc D, A, B\
    |eqv D, A, B|andi. D, A, M|ori D, A, I|xori D, A, M|xoris D, A, 0x8000|slwi D, A, S|srwi D, A, S|srawi D, A, S\
    |srawi D, A, S|sldi D, A, S|srdi D, A, S|sradi D, A, S|sradi D, A, 63|srdi D, A, 63|slw D, A, B|sraw D, A, B\
    |andi. T, B, 7; srw D, A, T|rlwinm D, A, S, 24, 31|rlwinm D, A, S, S, S|rldicl D, A, S, 48|rldicr D, A, S, S\
    |extsb D, A|extsh D, A|extsw D, A|clrldi D, A, 32|clrlwi D, A, 16|clrlwi D, A, 24|srawi D, A, S; addze D, D\
    |cmpw A, B; isel D, A, B, 0|cmpd A, B; isel D, A, B, 1|cmplw A, B; isel D, B, A, 0|cmpwi A, I; isel D, A, B, 2\
    |li T, M; cmpw A, T; isel D, T, A, 1|li T, -I; cmpd A, T; isel D, T, A, 0|srawi T, A, 31; xor D, A, T; subf D, T, D\
    |mr T, B; mr D, A; cmpw D, T; bC L; mr D, T; L:|mr T, B; mr D, A; cmpld D, T; bC L; mr D, T; L:|maddld D, A, B, B\
    |mr T, A; cmpwi T, I; bC L; li D, I; b E; L:; mr D, T; E:|mr T, B; cmpd A, T; bC L; mr D, A; b E; L:; neg D, T; E:";

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let spell = Spelling::new(target, dice);
    let [d, a, b, n, k, spare, total, x, y, z] = spell.choose(
        ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r12", "lr"],
        ["a0", "a1", "a2", "a3", "a4", "t0", "a6", "t1", "t2", "a7"],
        ["3", "4", "5", "6", "7", "8", "9", "10", "11", "12"],
    );
    let conditions =
        spell.choose("eq ne lt le gt ge lo ls hi hs mi pl", "eq ne lt le gt ge ltu geu", "eq ne lt le gt ge");
    let common = dice.pick(&[1, 2, 4]);
    let sizes = [0; 3].map(|_| if dice.chance(75) { common } else { dice.pick(&[1, 2, 4]) });
    let mut body = spell.transfer(false, sizes[1], x, a, 0) + &spell.transfer(false, sizes[2], y, b, 0);
    let (mut last, steps) = (x, dice.roll(1..=4));
    // The last step may fold into the total, and `z` may be read before this trip writes it.
    let folds = dice.chance(40);
    for step in 0..=steps {
        let is_fold = folds && step == steps;
        let is_wide = spell.kind == Kind::RiscV && spell.is_wide && dice.chance(35);
        let forms: Vec<&str> = if is_wide { RISCV_WIDE } else { spell.choose(ARM, RISCV, POWER) }.split('|').collect();
        let forms: Vec<&str> = forms.into_iter().filter(|form| !is_fold || form.contains('B')).collect();
        let (to, condition) = (if is_fold { total } else { dice.pick(&[x, x, z]) }, dice.word(conditions));
        let other = if is_fold { total } else { dice.pick(&[y, y, y, y, x, k, k, z, n]) };
        let (first, other) = if is_fold && dice.chance(50) { (total, last) } else { (last, other) };
        let mask = dice.word("1 7 15 31 127 255");
        body.extend(dice.pick(&forms).chars().map(|letter| match letter {
            'D' => to.into(),
            'A' => first.into(),
            'B' => other.into(),
            'T' => spare.into(),
            'C' => condition.into(),
            'M' => mask.into(),
            'S' => dice.word("1 1 2 3 7 8 8 15 16 24 31").into(),
            'I' => dice.word("1 1 2 5 16 127 128 255").into(),
            'L' => format!("@skip{step}"),
            'E' => format!("@join{step}"),
            _ => letter.to_string(),
        }));
        body += ";";
        body += &dice.maybe(15, spell.extend(to, dice.pick(&[8, 16, 32]), dice.chance(50)));
        last = if is_fold { last } else { to };
    }
    if !folds || dice.chance(30) {
        let (condition, guarded) = (dice.word("eq ne lt le gt ge lo hs"), spell.transfer(true, sizes[0], y, d, 0));
        // What is computed may only decide whether there is a store.
        body += &match dice.roll(0..=9) {
            0 | 1 if spell.kind == Kind::Arm => {
                format!("cmp {last}, {k}; it {condition}; {}", guarded.replacen(' ', &format!("{condition} "), 1))
            }
            0 => format!("{}{guarded} @kept:;", spell.branch(condition, last, Some(k), "@kept")),
            _ => spell.transfer(true, sizes[0], last, d, 0),
        };
    }
    body.extend([d, a, b].into_iter().zip(sizes).map(|(pointer, size)| spell.offset(pointer, pointer, size)));
    let start = dice.pick(&[spell.constant(total, 0), spell.copy(total, k), spell.constant(total, 100)]);
    let (guard, again) = (spell.branch("le", n, None, "@done"), spell.branch("ne", n, None, "@top"));
    let (enter, leave) = spell.choose(
        ("push {r4-r7, lr}; ldr r4, [sp, #20];", "mov r0, r6; mov r1, #0; pop {r4-r7, pc}"),
        ("", "mv a0, a6; li a1, 0; ret"),
        ("", "mr 3, 9; li 4, 0; blr"),
    );
    let (previous, count) = (spell.constant(z, 3), spell.offset(n, n, -1));
    let text = format!("{enter}{start}{previous}{guard} @top:; {body}{count}{again} @done:; {leave}");
    let buffers = sizes.map(|size| Buffer::of_integers(size, size, 0));
    Case::new(number, function(&Case::name(number), true, &text), buffers)
}

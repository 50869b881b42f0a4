//! C loops of Helium intrinsics: with a `vctp` on every trip, or with a predicated tail.

use crate::{
    case::{Buffer, Case, Content, Returns},
    dice::Dice,
};

/// A statement without a tail mask, and the same under the mask `p`.
type Statement = [String; 2];

struct Vectors<'d> {
    dice: &'d Dice,
    /// The suffix of the intrinsics, such as `s16`.
    suffix: String,
    bits: i64,
}

impl Vectors<'_> {
    fn is_float(&self) -> bool {
        self.suffix.starts_with('f')
    }

    fn load(&self, to: &str, from: &str) -> Statement {
        let t = &self.suffix;
        [format!("{to} = vld1q_{t}({from});"), format!("{to} = vld1q_z_{t}({from}, p);")]
    }

    fn store(&self, value: &str) -> Statement {
        let t = &self.suffix;
        [format!("vst1q_{t}(d, {value});"), format!("vst1q_p_{t}(d, {value}, p);")]
    }

    fn statement(&self) -> Statement {
        let (dice, t) = (self.dice, &self.suffix);
        let (to, x, y) = (dice.word("u u v w"), dice.word("u u v w"), dice.word("u v v w"));
        let merged = |stem: &str, form: &str, inputs: &str| {
            let idle = dice.pick(&[to, to, x, &format!("vuninitializedq_{t}()")]).to_string();
            [
                format!("{to} = {stem}q{form}_{t}({inputs});"),
                format!("{to} = {stem}q_m{form}_{t}({idle}, {inputs}, p);"),
            ]
        };
        let reduced = |total: &str, stem: &str, inputs: &str| {
            ["", "_p"].map(|p| format!("{total} = {stem}q{p}_{t}({total}, {inputs}{});", p.replace('_', ", ")))
        };
        let both = |text: String| [text.clone(), text];
        match dice.roll(0..=17) {
            0..=4 if self.is_float() => merged(dice.word("vadd vsub vabd vmaxnm"), "", &format!("{x}, {y}")),
            5..=9 if self.is_float() => [format!("w = vfmaq_{t}(w, u, v);"), format!("w = vfmaq_m_{t}(w, u, v, p);")],
            0..=3 => {
                let stem = dice.word("vadd vsub vmul vand vorr veor vorn vbic vmin vmax vqadd vqsub vabd vhadd vmulh");
                merged(stem, "", &format!("{x}, {y}"))
            }
            4 => merged(dice.word("vmvn vclz"), "", x),
            5 => merged(dice.word("vshr vshl vrshr"), "_n", &format!("{x}, 3")),
            6 => reduced("s", "vaddva", x),
            7 => reduced("s", "vmladava", &format!("{x}, {y}")),
            8 => reduced("e", dice.word("vminv vmaxv"), x),
            9 if self.bits > 8 => reduced("l", "vmlaldava", &format!("{x}, {y}")),
            10 => merged(dice.word("vadd vsub"), "_n", &format!("{x}, (k & 7)")),
            11 => {
                let relation = dice.word(if t.starts_with('u') { "eq ne hi cs" } else { "eq ne gt le" });
                let user = match dice.roll(0..=2) {
                    0 => format!("{to} = vpselq_{t}({x}, {y}, q);"),
                    1 => format!("vst1q_p_{t}(d, {x}, q);"),
                    _ => format!("{to} = vaddq_m_{t}({to}, {x}, {y}, {}(q));", dice.maybe(30, "vpnot")),
                };
                [
                    format!("q = vcmp{relation}q_{t}({x}, {y}); {user}"),
                    format!("q = vcmp{relation}q_m_{t}({x}, {y}, p); {user}"),
                ]
            }
            12 => both(match dice.roll(0..=3) {
                0 => format!("{to} = vrev64q_{t}({x});"),
                1 => format!("s += vgetq_lane_{t}({x}, {});", dice.roll(0..=3)),
                2 => format!("if (vgetq_lane_{t}({x}, {}) == 1) goto done;", dice.roll(0..=3)),
                _ => "if (*b == k) goto done;".into(),
            }),
            13 => [format!("{to} = {x};"), format!("{to} = vpselq_{t}({x}, {to}, p);")],
            14 => self.load(to, dice.word("a b d")),
            _ => self.store(x),
        }
    }
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let (kind, bits) =
        dice.pick(&[("int", 8), ("uint", 8), ("int", 16), ("uint", 16), ("int", 32), ("uint", 32), ("float", 32)]);
    let (vectors, lanes) =
        (Vectors { dice, suffix: format!("{}{bits}", kind[..1].replace('i', "s")), bits }, 128 / bits);
    let mut statements = vec![vectors.load("u", "a"), vectors.load("v", "b")];
    statements.extend((0..dice.roll(1..=4)).map(|_| vectors.statement()));
    statements.extend(dice.chance(60).then(|| vectors.store("u")));
    let render = |masked: i64| -> String {
        let lines = statements.iter().map(|forms| format!("    {}\n", forms[usize::from(dice.chance(masked))]));
        lines.collect::<String>() + &format!("    d += {lanes}; a += {lanes}; b += {lanes};\n")
    };
    let (body, count_type) = (render(dice.pick(&[100, 100, 85, 60])), dice.word("int int unsigned"));
    let is_signed = count_type == "int";
    let mask =
        |count: &str| format!("p = vctp{}q({count});", if dice.chance(4) { dice.pick(&[8, 16, 32]) } else { bits });
    let above = dice.word("0 0 0 0 0 1 -1");
    let code = match dice.roll(0..=9) {
        0 | 1 => format!("for (int i = n; i > {above}; i -= {lanes}) {{ {}\n{body}  }}", mask("i")),
        2 => format!("for ({count_type} i = 0; i < n; i += {lanes}) {{ {}\n{body}  }}", mask("n - i")),
        3 => format!("do {{ {}\n{body}  n -= {lanes}; }} while ((int)n > {above});", mask("n")),
        4 => {
            let bias = lanes - dice.pick(&[1, 1, 1, 0, 2]);
            format!("for (int i = (n + {bias}) / {lanes}; i > 0; i--) {{ {}\n{body}  n -= {lanes}; }}", mask("n"))
        }
        5 => format!("while ((int)n > 0) {{ {} n -= {lanes};\n{body}  }}", mask("n")),
        _ => {
            let whole = dice.pick(&[format!("n >> {}", lanes.ilog2()), format!("n / {lanes}")]);
            let rest = dice.pick(&[format!("n & {}", lanes - 1), format!("n % {lanes}")]);
            let main = render(0);
            format!(
                "for ({count_type} i = {whole}; i > 0; i--) {{\n{main}  }}\n  if (({rest}) > 0) {{ {}\n{body}  }}",
                mask(&rest)
            )
        }
    };
    let code = match dice.chance(15) {
        true => format!("for (int row = k & 1, count = n; row < 2; row++) {{ n = count; {code} }}"),
        false => code,
    };
    let t = &vectors.suffix;
    let kept = |vector: &str, slot: i64| format!("vst1q_{t}((void *)(out + {slot}), {vector}); ");
    let after =
        [dice.maybe(50, kept("w", 0)), dice.maybe(8, kept("u", 2)), dice.maybe(15, "out[4] = (long)a; ".into())];
    let source = format!(
        "int64_t {}({kind}{bits}_t *d, {kind}{bits}_t *a, {kind}{bits}_t *b, {count_type} n, int k, int64_t *out) {{
  {kind}{bits}x{lanes}_t u = vdupq_n_{t}(1), v = u, w = vdupq_n_{t}({});
  int s = 0; int64_t l = 0; {kind}{bits}_t e = k & 15; mve_pred16_t p, q;
  {code}\ndone:\n  {}\n  return l + s + (int)e;\n}}\n",
        Case::name(number),
        dice.word("0 k&3"),
        after.concat()
    );
    let content = if vectors.is_float() { Content::Floats } else { Content::Integers };
    let buffer = Buffer { content, ..Buffer::of_integers(bits / 8, bits / 4, 48) };
    let (least, uses_floats) = (if is_signed { -7 } else { 0 }, vectors.is_float());
    Case { returns: Returns::Int64, least, uses_floats, ..Case::new(number, source, [buffer; 3]) }
}

//! The instructions that do recipes.

use super::*;
use crate::analysis::graph::Graph;

/// The one instruction that does a recipe.
pub struct Spelling {
    pub mnemonic: String,
    pub inputs: Vec<RecipeId>,
    /// The second input may be a general register.
    pub takes_scalar: bool,
    pub commutes: bool,
}

impl Spelling {
    pub fn of(plan: &Plan, graph: &Graph, id: RecipeId) -> Option<Self> {
        use Operation::*;
        let (recipe, bits) = (&plan[id], plan.bits);
        let typed = |stem: &str, letter: char| format!("{stem}.{letter}{bits}");
        let is = |input: usize, wanted| matches!(plan[recipe.inputs[input]].kind, Kind::Uniform(value) if graph.as_constant(value) == Some(wanted));
        let mut inputs = recipe.inputs.clone();
        let (mnemonic, takes_scalar, commutes) = match recipe.kind {
            Kind::Widen(Subtract) if is(0, 0) => {
                inputs.remove(0);
                (typed("vneg", 's'), false, false)
            }
            Kind::Widen(Xor) if is(1, -1) => {
                inputs.remove(1);
                ("vmvn".into(), false, false)
            }
            Kind::Idiom(Idiom::AndNot) => ("vbic".into(), false, false),
            Kind::Widen(Add) => (typed("vadd", 'i'), true, true),
            Kind::Widen(Subtract) => (typed("vsub", 'i'), true, false),
            Kind::Widen(Multiply) => (typed("vmul", 'i'), true, true),
            Kind::Widen(And) => ("vand".into(), false, true),
            Kind::Widen(Or) => ("vorr".into(), false, true),
            Kind::Widen(Xor) => ("veor".into(), false, true),
            Kind::Widen(operation @ (MinSigned | MinUnsigned)) => {
                (typed("vmin", sign(operation == MinSigned)), false, true)
            }
            Kind::Widen(operation @ (MaxSigned | MaxUnsigned)) => {
                (typed("vmax", sign(operation == MaxSigned)), false, true)
            }
            Kind::Widen(FloatAdd(_)) => (typed("vadd", 'f'), true, true),
            Kind::Widen(FloatSubtract(_)) => (typed("vsub", 'f'), true, false),
            Kind::Widen(FloatMultiply(_)) => (typed("vmul", 'f'), true, true),
            Kind::Widen(FloatMin(_)) => (typed("vminnm", 'f'), false, true),
            Kind::Widen(FloatMax(_)) => (typed("vmaxnm", 'f'), false, true),
            Kind::Widen(FloatNegate(_)) => (typed("vneg", 'f'), false, false),
            Kind::Widen(FloatAbsolute(_)) => (typed("vabs", 'f'), false, false),
            Kind::Widen(FloatFromInteger(_, signed)) => (typed(&typed("vcvt", 'f'), sign(signed)), false, false),
            Kind::Widen(FloatToInteger(_, _, signed)) => (typed(&typed("vcvt", sign(signed)), 'f'), false, false),
            Kind::Idiom(Idiom::SaturatingAdd(signed)) => (typed("vqadd", sign(signed)), true, true),
            Kind::Idiom(Idiom::SaturatingSubtract(signed)) => (typed("vqsub", sign(signed)), true, false),
            Kind::Idiom(Idiom::Average(signed)) => (typed("vhadd", sign(signed)), true, true),
            Kind::Idiom(Idiom::RoundingAverage(signed)) => (typed("vrhadd", sign(signed)), false, true),
            Kind::Idiom(Idiom::AbsoluteDifference(signed)) => (typed("vabd", sign(signed)), false, true),
            Kind::Idiom(Idiom::Absolute) => (typed("vabs", 's'), false, false),
            Kind::Idiom(Idiom::MultiplyHigh(signed)) => (typed("vmulh", sign(signed)), false, true),
            Kind::Idiom(Idiom::FractionalMultiply(rounds)) => {
                (typed(if rounds { "vqrdmulh" } else { "vqdmulh" }, 's'), true, true)
            }
            _ => return None,
        };
        Some(Self { mnemonic, inputs, takes_scalar, commutes })
    }
}

/// That of a shift by a constant.
pub fn shift_mnemonic(operation: Operation, bits: u8) -> String {
    match operation {
        Operation::ShiftLeft => format!("vshl.i{bits}"),
        _ => format!("vshr.{}{bits}", sign(operation == Operation::ShiftRightSigned)),
    }
}

/// That of an instruction which adds lanes, or their products, to one register or to a pair.
pub fn sum_stem(products: bool, is_long: bool) -> &'static str {
    [["vaddva", "vaddlva"], ["vmladava", "vmlaldava"]][usize::from(products)][usize::from(is_long)]
}

/// That of a load, if `signed` is given, or else of a store, between elements of `bytes` and lanes of `bits`.
pub fn transfer_mnemonic((bytes, bits, signed): (u8, u8, Option<bool>), then: &str) -> String {
    let letter = ['b', 'h', 'w'][usize::from(bytes / 2)];
    match signed {
        Some(signed) => format!("vldr{letter}{then}.{}{bits}", sign(signed)),
        None => format!("vstr{letter}{then}.{bits}"),
    }
}

//! Finds the rule of a target's table that does a recipe, and makes its instructions.

use alloc::{format, string::String, vec::Vec};
use core::cmp::Reverse;

use lathe_isa::{Condition, Guard, Operation, sign_extend};

use super::{
    code::{Spelling, Temp},
    lowering::{Job, Lowered, Lowering, Lowers},
    plan::{Idiom, Kind, Pairing, Plan, RecipeId, Resize, Saturation},
};
use crate::{
    Reason,
    analysis::{
        facts::Facts,
        graph::Graph,
        simplify::{commutes, swapped},
    },
    codegen::select::{
        lanes::{Field, LaneRule, Term},
        rules::Formula,
    },
    machine::env::Env,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Recipe(RecipeId),
    /// What a recipe extends from half its width.
    Half(RecipeId),
    Vector(Temp),
    /// A general register.
    Scalar(Temp),
}

/// What a pattern's letters stand for.
#[derive(Clone, Default)]
pub struct Binding {
    pub inputs: Vec<(char, Input)>,
    pub number: Option<i64>,
}

impl Binding {
    pub fn get(&self, letter: char) -> Option<Input> {
        self.inputs.iter().find(|known| known.0 == letter).map(|known| known.1)
    }
}

impl Kind {
    /// What rules call it.
    pub fn word(self) -> Option<&'static str> {
        use {Idiom::*, Operation::*};
        let either = |flag: bool, set, clear| if flag { set } else { clear };
        Some(match self {
            Self::Widen(Compare(Condition::Hs)) => "hs",
            Self::Widen(Compare(Condition::Lo)) => "lo",
            Self::Widen(Compare(relation)) => relation.name(),
            Self::Widen(FloatCompare(relation, _)) => {
                let relations = [Condition::Eq, Condition::Lt, Condition::Le, Condition::Gt, Condition::Ge];
                ["feq", "flt", "fle", "fgt", "fge"][relations.iter().position(|&it| it == relation)?]
            }
            Self::Widen(FloatAdd(_)) => "fadd",
            Self::Widen(FloatSubtract(_)) => "fsub",
            Self::Widen(FloatMultiply(_)) => "fmul",
            Self::Widen(FloatDivide(_)) => "fdiv",
            Self::Widen(FloatMultiplyAdd(_)) => "fma",
            Self::Widen(FloatMin(_)) => "fmin",
            Self::Widen(FloatMax(_)) => "fmax",
            Self::Widen(FloatNegate(_)) => "fneg",
            Self::Widen(FloatAbsolute(_)) => "fabs",
            Self::Widen(FloatSquareRoot(_)) => "fsqrt",
            Self::Widen(FloatFromInteger(_, signed)) => either(signed, "float_s", "float_u"),
            Self::Widen(FloatToInteger(_, _, signed)) => either(signed, "fix_s", "fix_u"),
            Self::Widen(operation) => return crate::codegen::select::rules::word_for(operation),
            Self::Idiom(SaturatingAdd(signed)) => either(signed, "qadd_s", "qadd_u"),
            Self::Idiom(SaturatingSubtract(signed)) => either(signed, "qsub_s", "qsub_u"),
            Self::Idiom(Average(signed)) => either(signed, "mean_s", "mean_u"),
            Self::Idiom(RoundingAverage(signed)) => either(signed, "rmean_s", "rmean_u"),
            Self::Idiom(AbsoluteDifference(signed)) => either(signed, "abd_s", "abd_u"),
            Self::Idiom(MultiplyHigh(signed)) => either(signed, "mulhs", "mulhu"),
            Self::Idiom(FractionalMultiply(rounds)) => either(rounds, "rfraction", "fraction"),
            Self::Idiom(Absolute) => "abs",
            Self::Idiom(AndNot) => "andn",
            Self::Idiom(MultiplyAdd) => "mla",
            Self::Idiom(RoundingShift(signed)) => either(signed, "rsar", "rshr"),
            Self::Resize(Resize::Extend { is_odd: false, signed }) => either(signed, "even_s", "even_u"),
            Self::Resize(Resize::Extend { is_odd: true, signed }) => either(signed, "odd_s", "odd_u"),
            Self::Resize(Resize::Multiply { is_odd: false, signed }) => either(signed, "mul_even_s", "mul_even_u"),
            Self::Resize(Resize::Multiply { is_odd: true, signed }) => either(signed, "mul_odd_s", "mul_odd_u"),
            Self::Resize(Resize::Narrow(None)) => "narrow",
            Self::Resize(Resize::Narrow(Some(Saturation::Signed))) => "qnarrow_s",
            Self::Resize(Resize::Narrow(Some(Saturation::Unsigned))) => "qnarrow_u",
            Self::Resize(Resize::Narrow(Some(Saturation::SignedToUnsigned))) => "qnarrow_su",
            Self::Pairs(Pairing::Exchange) => "exchange",
            Self::Pairs(Pairing::AddTurned { is_forward, precision: None }) => either(is_forward, "add_i", "sub_i"),
            Self::Pairs(Pairing::AddTurned { is_forward, .. }) => either(is_forward, "fadd_i", "fsub_i"),
            Self::Pairs(Pairing::Product(_)) => "complex_mul",
            Self::BothMasks => "both",
            Self::EitherMask => "either",
            Self::InverseMask => "not",
            _ => return None,
        })
    }

    /// What gives the same with the first two inputs exchanged.
    fn mirrored(self) -> Option<Self> {
        use Operation::*;
        match self {
            Self::Widen(Compare(relation)) => Some(Self::Widen(Compare(swapped(relation)))),
            Self::Widen(FloatCompare(relation, precision)) => {
                Some(Self::Widen(FloatCompare(swapped(relation), precision)))
            }
            Self::Widen(FloatAdd(_) | FloatMultiply(_) | FloatMultiplyAdd(_) | FloatMin(_) | FloatMax(_)) => Some(self),
            Self::Widen(operation) => commutes(operation).then_some(self),
            Self::Idiom(Idiom::SaturatingSubtract(_) | Idiom::AndNot | Idiom::Absolute | Idiom::RoundingShift(_)) => {
                None
            }
            Self::Idiom(_) => Some(self),
            _ => None,
        }
    }
}

/// Matches patterns with the recipes of one plan, for lanes of `bits`.
pub struct Matcher<'m> {
    pub plan: &'m Plan,
    pub graph: &'m Graph,
    pub bits: u8,
}

impl Matcher<'_> {
    /// Each rule that does `kind` to the inputs, the preferred first.
    pub fn rules<'r>(&self, env: &Env, job: Job<'r>, kind: Kind, inputs: &[Input]) -> Vec<(&'r LaneRule, Binding)> {
        let mut found = Vec::new();
        for (number, rule) in job.rules.at(env, self.bits).iter().enumerate() {
            let bindings = self.applications(&rule.pattern, kind, inputs, &Binding::default()).into_iter();
            let exists = |it: &Binding| job.rules.exists(env, job.unit, self.bits, number, it.number.unwrap_or(0));
            found.extend(bindings.filter(exists).map(|binding| (rule, binding)));
        }
        found
    }

    fn applications(&self, term: &Term, kind: Kind, inputs: &[Input], binding: &Binding) -> Vec<Binding> {
        let mut found = Vec::new();
        for (kind, is_mirrored) in [(Some(kind), false), (kind.mirrored(), true)] {
            if kind.and_then(Kind::word) == Some(&term.word) && term.inputs.len() == inputs.len() {
                let input = |index: usize| inputs[if is_mirrored && index < 2 { 1 - index } else { index }];
                let mut parts = term.inputs.iter().enumerate();
                found.extend(
                    parts.try_fold(binding.clone(), |binding, (index, part)| self.bind(part, input(index), binding)),
                );
            }
        }
        found
    }

    fn bind(&self, term: &Term, input: Input, mut binding: Binding) -> Option<Binding> {
        let id = if let Input::Recipe(id) | Input::Half(id) = input { Some(id) } else { None };
        let (kind, constant) = (id.map(|id| self.plan[id].kind), id.and_then(|id| self.plan.constant(self.graph, id)));
        let mut take = |number: i64| *binding.number.get_or_insert(number) == number;
        let fits = match (term.word.as_bytes(), &term.inputs[..]) {
            (&[sign @ (b's' | b'u')], [inner]) => {
                return self
                    .is_extended(kind?, sign == b's', inner.word == "r")
                    .then(|| self.bind(inner, Input::Half(id?), binding))?;
            }
            (b"power", _) => {
                return constant
                    .is_some_and(|it| it > 0 && it.trailing_zeros() >= 23 && take((it >> 23) - 127))
                    .then_some(binding);
            }
            (_, [_, ..]) => {
                let inputs: Vec<Input> = self.plan[id?].inputs.iter().map(|&input| Input::Recipe(input)).collect();
                return self.applications(term, kind?, &inputs, &binding).into_iter().next();
            }
            // An assembler may take a larger number for a negative one.
            (b"N", _) => return take(i32::try_from(sign_extend(constant?, self.bits)).ok()?.into()).then_some(binding),
            (b"r" | b"x", _) if matches!(input, Input::Scalar(_)) => true,
            (b"a" | b"b" | b"c" | b"m", _) => !matches!(input, Input::Scalar(_)),
            (b"r", _) => matches!(kind?, Kind::Uniform(_) | Kind::Broadcast { .. }),
            (b"x", _) => kind?.is_scalar(),
            (b"n", _) => matches!(kind?, Kind::Uniform(_)),
            (b"f", _) => matches!(kind?, Kind::UniformFloat(_)),
            _ => {
                let wanted = Formula(&term.word).value(&[binding.number.unwrap_or(0); 4]);
                return (sign_extend(constant?, self.bits) == sign_extend(wanted, self.bits)).then_some(binding);
            }
        };
        let letter =
            term.word.chars().next().filter(|&letter| fits && binding.get(letter).is_none_or(|it| it == input))?;
        binding.inputs.push((letter, input));
        Some(binding)
    }

    /// Whether a recipe extends a vector, or else a scalar, of half the width.
    fn is_extended(&self, kind: Kind, signed: bool, is_scalar: bool) -> bool {
        match (kind, is_scalar) {
            (Kind::Load { element, signed: found }, false) | (Kind::Broadcast { element, signed: found }, true) => {
                (element.bytes * 16, found) == (self.bits, signed)
            }
            (Kind::Uniform(value), true) => {
                let ((low, high), limit) =
                    (Facts::default().range(self.graph, value).bounds(true), 1 << (self.bits / 2 - u8::from(signed)));
                low >= if signed { -limit } else { 0 } && high < limit
            }
            _ => false,
        }
    }
}

/// Something that a rule is to do.
pub struct Task<'t> {
    pub kind: Kind,
    pub inputs: &'t [Input],
    /// Without it, a new vector.
    pub to: Option<Temp>,
    pub bits: u8,
    pub guard: Guard,
}

impl<Target> Lowering<'_, '_, '_, '_, Target>
where
    Self: Lowers,
{
    pub fn by_rule(&mut self, id: RecipeId) -> Lowered {
        self.redo(id, self.plan[id].kind, None, Guard::Always)
    }

    /// Does `kind` to a recipe's inputs.
    pub fn redo(&mut self, id: RecipeId, kind: Kind, to: Option<Temp>, guard: Guard) -> Lowered {
        let inputs: Vec<Input> = self.plan[id].inputs.iter().map(|&input| Input::Recipe(input)).collect();
        self.perform(Task { kind, inputs: &inputs, to, bits: self.plan[id].bits, guard })
    }

    /// Does an operation to vectors of lanes of `bits`.
    pub fn apply(&mut self, operation: Operation, bits: u8, to: Option<Temp>, vectors: &[Temp]) -> Lowered {
        let inputs: Vec<Input> = vectors.iter().map(|&vector| Input::Vector(vector)).collect();
        self.perform(Task { kind: Kind::Widen(operation), inputs: &inputs, to, bits, guard: Guard::Always })
    }

    pub fn perform(&mut self, Task { kind, inputs, to, bits, guard }: Task) -> Lowered {
        let matcher = Matcher { plan: self.plan, graph: &self.analyses.values.graph, bits };
        let first = matcher.rules(self.analyses.env, self.job, kind, inputs).into_iter().next();
        let (rule, mut binding) = first.ok_or(Reason::NoLaneOperation(kind.noun()))?;
        // The input that takes most registers is made while none is held. Of equal ones, an accumulator comes first.
        binding.inputs.sort_by_key(|&(letter, input)| match input {
            Input::Recipe(id) => Reverse((self.needs[id.0], letter == 'c')),
            _ => Reverse((0, false)),
        });
        let (number, mut temps) = (binding.number.unwrap_or(0), Vec::new());
        // The mask comes last, since other inputs may need its register.
        for &(letter, input) in binding.inputs.iter().filter(|known| known.0 != 'm') {
            temps.push((letter, self.operand(letter, input)?));
        }
        if let Some(Input::Recipe(mask)) = binding.get('m') {
            self.guard(Some(mask))?;
        }
        let to = to.map_or_else(|| self.fresh(bits), Ok)?;
        temps.push(('d', to));
        let text = rule.fill(number, |field| {
            let (letter, part, start) = match field {
                Field::Register(letter, part, start) => (letter, part, start),
                Field::Bytes(formula) => return Some(format!("{}", self.bytes(formula.value(&[number; 4])).ok()?)),
                Field::Number(_) => return None,
            };
            let find =
                |temps: &[(char, Temp)], letter| temps.iter().find(|known| known.0 == letter).map(|known| known.1);
            let temp = find(&temps, letter).or_else(|| Some(temps.push_mut((letter, self.fresh(bits).ok()?)).1))?;
            start
                .and_then(|start| find(&temps, start))
                .filter(|&it| it != temp)
                .into_iter()
                .for_each(|it| self.assign(temp, it));
            Some(format!("{}", temp.part(temp.part + part)))
        });
        self.configure(bits, &rule.attributes)?;
        for line in text.ok_or(Reason::VectorRegisters)?.split(';') {
            let is_apart = rule.attributes.contains("apart");
            self.emit(Spelling { is_apart, guard, ..String::from(line.trim()).into() });
        }
        Ok(to)
    }

    fn operand(&mut self, letter: char, input: Input) -> Lowered {
        match (letter, input) {
            (_, Input::Vector(temp) | Input::Scalar(temp)) => Ok(temp),
            ('r' | 'x', Input::Recipe(id) | Input::Half(id)) => self.scalar(id),
            (_, Input::Half(id)) => self.half(id),
            (_, Input::Recipe(id)) => match (letter, self.plan[id].kind) {
                ('f', Kind::UniformFloat(value)) => self.code.float(value),
                ('n', Kind::Uniform(value)) => Ok(self.code.scalar(self.analyses.values.graph.scale(value, -1))),
                _ => self.vector(id),
            },
        }
    }
}

//! Searches for the cheapest instructions that give a value.

use alloc::{rc::Rc, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Operation, Units, Value, sign_extend};

use super::{
    rules::{Form, INPUTS, Numbers, Pattern, RELATION, Root, Rules, Shapes, Transfer},
    views::{View, demands, views},
};
use crate::{
    analysis::graph::{Graph, NO_INPUT, low_bits},
    ir::Name,
    machine::env::Env,
};

/// The most rules in a row.
const MAX_DEPTH: u8 = 4;
/// Less than this buys no instruction.
const CHEAPEST: f32 = 1.0;

pub enum Cover {
    Have(Name),
    /// A form, with a cover for each input that it has.
    Make(Rc<Form>, Vec<Part>),
}

/// The input with this number, which needs the low `bits` of a value.
pub struct Part {
    pub index: usize,
    pub value: Value,
    pub bits: u8,
    pub cover: Rc<Cover>,
}

pub type Priced = (f32, Rc<Cover>);

/// What a search may use.
pub trait Stock {
    /// The best name that has the low `bits` of a value, and what it costs to use it.
    fn find(&self, graph: &mut Graph, value: Value, bits: u8) -> Option<(f32, Name)>;
    /// What an instruction that gives this value costs, for each of its cycles. One that can leave a loop costs less.
    fn weight(&self, graph: &Graph, value: Value) -> f32;
}

#[derive(Clone, Copy, Default)]
struct Binding {
    inputs: [Option<(Value, u8)>; INPUTS],
    numbers: Numbers,
    known: u8,
}

/// The parts of a pattern that have yet to be matched, each with its value and the bits that are needed of that.
type Pending<'s> = heapless::Vec<(&'s Pattern, Value, u8), 8>;

pub struct Search<'s, 'p, 'a> {
    env: &'s Env<'p, 'a>,
    rules: &'s Rules,
    graph: &'s mut Graph,
    stock: &'s dyn Stock,
    nearby: &'s [Value],
    /// The flags that may be changed.
    free: Units,
    views: HashMap<(Value, u8), Rc<[View]>>,
    /// The budget with which each value was sought, and what was found.
    found: HashMap<(Value, u8), (f32, Option<Priced>)>,
    /// How many more matches it may try.
    steps: u32,
}

impl<'s, 'p, 'a> Search<'s, 'p, 'a> {
    pub fn new(
        env: &'s Env<'p, 'a>,
        rules: &'s Rules,
        graph: &'s mut Graph,
        stock: &'s dyn Stock,
        nearby: &'s [Value],
        free: Units,
        steps: u32,
    ) -> Self {
        Self { env, rules, graph, stock, nearby, free, views: HashMap::new(), found: HashMap::new(), steps }
    }

    /// The cheapest way to the low `bits` of a value, if that costs less than `budget`.
    pub fn value(&mut self, value: Value, bits: u8, budget: f32) -> Option<Priced> {
        self.deepen(budget, |search, depth, budget| search.within(value, bits, budget, depth))
    }

    /// The same for an access.
    pub fn access(&mut self, transfer: Transfer, address: Value, budget: f32) -> Option<Priced> {
        let (word, zero) = (self.graph.bits, self.graph.constant(0));
        let mut views = self.views_of(address, word).to_vec();
        views.push((Operation::Add, [address, zero, NO_INPUT]));
        for &base in self.nearby {
            let offset = self.graph.distance(address, base).map(|offset| self.graph.constant(offset));
            views.extend(
                offset.map(|offset| (Operation::Add, [base, offset, NO_INPUT])).filter(|it| !views.contains(it)),
            );
        }
        self.deepen(budget, |search, depth, budget| search.best_of(&views, Some(transfer), word, 1.0, budget, depth))
    }

    /// Short covers are tried first, since they leave less budget for long ones.
    fn deepen(&mut self, mut budget: f32, attempt: impl Fn(&mut Self, u8, f32) -> Option<Priced>) -> Option<Priced> {
        let mut best = None;
        for depth in 1..=MAX_DEPTH {
            if budget > f32::from(depth) - 1.0 {
                self.found.retain(|_, found| found.1.is_some());
                self.found.values_mut().for_each(|found| found.0 = 0.0);
                best = attempt(self, depth, budget).inspect(|found| budget = found.0).or(best);
            }
        }
        best
    }

    fn views_of(&mut self, value: Value, bits: u8) -> Rc<[View]> {
        self.views.entry((value, bits)).or_insert_with(|| views(self.graph, value, bits, self.nearby).into()).clone()
    }

    /// The operations that an input of a view can be seen as the result of.
    fn shapes_of(&mut self, view: &View, input: usize, bits: u8) -> Shapes {
        if self.graph.as_constant(view.1[input]).is_some() {
            return Shapes::CONSTANT;
        }
        let views = self.views_of(view.1[input], demands(self.graph, view, bits)[input]);
        views.iter().fold(Shapes::ANY, |all, view| all.with(Shapes::of(view.0)))
    }

    fn within(&mut self, value: Value, bits: u8, budget: f32, depth: u8) -> Option<Priced> {
        let known = match self.found.get(&(value, bits)) {
            Some((tried, found)) if *tried >= budget => return found.clone().filter(|it| it.0 < budget),
            Some((_, found @ Some(_))) => found.clone(),
            _ => self.stock.find(self.graph, value, bits).map(|(cost, name)| (cost, Rc::new(Cover::Have(name)))),
        };
        let (mut best, weight) = (known.filter(|it| it.0 < budget), self.stock.weight(self.graph, value));
        let left = best.as_ref().map_or(budget, |best| best.0);
        if left > CHEAPEST * weight {
            let made = match self.graph.as_constant(value) {
                Some(constant) => self.constant(constant, bits, weight).filter(|it| it.0 < left),
                None if depth == 0 => return best,
                None => {
                    // Nothing is made from itself.
                    self.found.insert((value, bits), (f32::MAX, best.clone()));
                    let views = self.views_of(value, bits);
                    self.best_of(&views, None, bits, weight, left, depth)
                }
            };
            best = made.or(best);
        }
        self.found.insert((value, bits), (budget, best.clone()));
        best
    }

    fn constant(&self, constant: i64, bits: u8, weight: f32) -> Option<Priced> {
        let spellings = [sign_extend(constant, bits), self.graph.wrap(constant & low_bits(bits) as i64), constant];
        let forms = spellings.into_iter().filter_map(|value| self.rules.constant(self.env, value));
        let form = forms.min_by(|a, b| a.cycles.total_cmp(&b.cycles))?;
        Some((weight * form.cycles, Rc::new(Cover::Make(form, Vec::new()))))
    }

    fn best_of(
        &mut self,
        views: &[View],
        access: Option<Transfer>,
        bits: u8,
        weight: f32,
        mut budget: f32,
        depth: u8,
    ) -> Option<Priced> {
        let (rules, mut best, mut bindings) = (self.rules, None, Vec::new());
        for view in views {
            let root = if let Operation::Compare(_) = view.0 { Root::Compare } else { Root::Apply(view.0) };
            let mut shapes = [None; 3];
            for &rule in rules.with_root(access.map_or(root, Root::Access)) {
                if self.steps == 0 || budget <= CHEAPEST * weight {
                    return best;
                }
                let mut wanted = rules.rules[rule].shapes.into_iter().enumerate().filter(|it| it.1 != Shapes::ANY);
                let fits = |(input, wanted): (usize, Shapes)| match wanted {
                    _ if view.1[input] == NO_INPUT => false,
                    Shapes::CONSTANT => self.graph.as_constant(view.1[input]).is_some(),
                    _ => shapes[input].get_or_insert_with(|| self.shapes_of(view, input, bits)).includes(wanted),
                };
                if !wanted.all(fits) {
                    continue;
                }
                self.match_view(
                    &rules.rules[rule].pattern,
                    view,
                    bits,
                    &mut Pending::new(),
                    Binding::default(),
                    &mut bindings,
                );
                for binding in bindings.drain(..) {
                    self.steps = self.steps.saturating_sub(1);
                    if let Some(found) =
                        (self.steps > 0).then(|| self.price(rule, &binding, weight, budget, depth)).flatten()
                    {
                        (budget, best) = (found.0, Some(found));
                    }
                }
            }
        }
        best
    }

    fn price(&mut self, rule: usize, binding: &Binding, weight: f32, budget: f32, depth: u8) -> Option<Priced> {
        let (mut cost, mut inputs) = (CHEAPEST * weight, heapless::Vec::<Part, INPUTS>::new());
        for (index, &(value, bits)) in
            binding.inputs.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)))
        {
            let (price, cover) = self.within(value, bits, budget - cost, depth - 1)?;
            cost += price;
            inputs.push(Part { index, value, bits, cover }).ok()?;
        }
        let form =
            self.rules.form(self.env, rule, binding.numbers).filter(|form| (form.flags - self.free).is_empty())?;
        cost += (form.cycles - CHEAPEST) * weight;
        (cost < budget).then(|| (cost, Rc::new(Cover::Make(form, inputs.into_iter().collect()))))
    }

    /// Matches a pattern with a view, and then the `rest`.
    fn match_view(
        &mut self,
        pattern: &'s Pattern,
        view: &View,
        bits: u8,
        rest: &mut Pending<'s>,
        mut binding: Binding,
        found: &mut Vec<Binding>,
    ) {
        let parts = match (pattern, view.0) {
            (Pattern::Apply(wanted, parts), operation) if *wanted == operation => parts,
            (Pattern::Compare(parts), Operation::Compare(relation)) => {
                binding.numbers[RELATION] = relation as i64;
                parts
            }
            _ => return,
        };
        let is_constant = |value: Value| self.graph.as_constant(value).is_some();
        let may_match = |(part, value): (&Pattern, Value)| match part {
            Pattern::Input(_) => true,
            Pattern::Apply(..) | Pattern::Compare(_) => !is_constant(value),
            _ => is_constant(value),
        };
        if !parts.iter().zip(view.1).all(may_match) {
            return;
        }
        let (length, demands) = (rest.len(), demands(self.graph, view, bits));
        (0..parts.len()).rev().for_each(|index| _ = rest.push((&parts[index], view.1[index], demands[index])));
        self.match_rest(rest, binding, found);
        rest.truncate(length);
    }

    fn match_rest(&mut self, rest: &mut Pending<'s>, mut binding: Binding, found: &mut Vec<Binding>) {
        let Some(next @ (pattern, value, bits)) = rest.pop() else { return found.push(binding) };
        let constant = self.graph.as_constant(value);
        let mut bind = |index: usize, number: i64| {
            let is_new = binding.known >> index & 1 == 0;
            binding.known |= 1 << index;
            core::mem::replace(&mut binding.numbers[index], number) == number || is_new
        };
        let matches = match *pattern {
            Pattern::Input(index) => {
                let (known, most) = binding.inputs[index].unwrap_or((value, bits));
                binding.inputs[index] = Some((value, most.max(bits)));
                known == value
            }
            Pattern::Number(index) => constant.is_some_and(|constant| bind(index, constant)),
            Pattern::Ones(index, is_inverse) => {
                constant.map(|it| if is_inverse { !it } else { it }).is_some_and(|ones| {
                    ones > 0 && ones & ones.wrapping_add(1) == 0 && bind(index, ones.count_ones().into())
                })
            }
            Pattern::Literal(number) => constant == Some(number),
            Pattern::Equal(formula) => constant == Some(formula.value(&binding.numbers)),
            Pattern::Apply(..) | Pattern::Compare(_) => {
                let has_root = |view: &&View| !matches!(pattern, Pattern::Apply(root, _) if *root != view.0);
                for view in self.views_of(value, bits).iter().filter(has_root) {
                    self.match_view(pattern, view, bits, rest, binding, found);
                }
                false
            }
        };
        if matches {
            self.match_rest(rest, binding, found);
        }
        _ = rest.push(next);
    }
}

//! Unrolls an outer loop four times, and jams the copies of an inner loop that only sums.
//!
//! The inner loop then has its own trips in the lanes, and loads once what the four rows share, such as a filter's
//! taps or the vector that a matrix multiplies. The four sums become the lanes of the outer loop's vector.

use super::{memory::transfer_form, *};
use crate::{analysis::graph::Graph, transform::vectorize::plan::InnerPhi};

const ROWS: usize = 4;

/// An inner loop that adds up a row's elements, or their products with those of a shared one.
pub struct Rows {
    row: Element,
    shared: Option<Element>,
    signed: bool,
    /// How a term is added.
    sum: Operation,
    start: RecipeId,
    trips: Value,
    likely_trips: u32,
}

impl Rows {
    pub fn of(graph: &Graph, plan: &Plan) -> Option<Self> {
        let inner = plan.inner.as_ref().filter(|_| plan.bits == 32 && !plan.is_mixed())?;
        let &[InnerPhi { start, next }] = &inner.inner_phis[..] else { return None };
        let only_sums = plan.totals.iter().all(|total| total.of.operation == Operation::Add);
        (only_sums && plan.stores_of(true).is_empty()).then_some(())?;
        let is_phi = |id: &RecipeId| plan[*id].kind == Kind::InnerPhi(0);
        let (sum, factors) = match (plan[next].kind, &plan[next].inputs[..]) {
            (Kind::Idiom(Idiom::MultiplyAdd), [a, b, phi]) if is_phi(phi) => (Operation::Add, vec![*a, *b]),
            (Kind::Widen(fused @ Operation::FloatMultiplyAdd(_)), [a, b, phi]) if is_phi(phi) => (fused, vec![*a, *b]),
            (Kind::Widen(sum @ (Operation::Add | Operation::FloatAdd(_))), [phi, term] | [term, phi])
                if is_phi(phi) =>
            {
                match (sum, plan[*term].kind) {
                    (Operation::Add, Kind::Widen(Operation::Multiply)) => (sum, plan[*term].inputs.clone()),
                    (_, Kind::Widen(Operation::FloatMultiply(precision))) => {
                        (Operation::FloatMultiplyAdd(precision), plan[*term].inputs.clone())
                    }
                    _ => (sum, vec![*term]),
                }
            }
            _ => return None,
        };
        let (mut row, mut shared) = (None, None);
        for &factor in &factors {
            match plan[factor].kind {
                Kind::Load { element, signed } if plan[factor].inputs.is_empty() => row = Some((element, signed)),
                Kind::Broadcast { element, signed } => shared = Some((element, signed)),
                _ => return None,
            }
        }
        let (row, signed) = row.filter(|_| shared.is_some() || factors.len() == 1)?;
        let is_alike = |(element, is_signed): (Element, bool)| {
            let step = plan.streams[element.stream].inner.and_then(|step| graph.as_constant(step));
            (element.bytes, is_signed, step) == (row.bytes, signed, Some(row.bytes.into()))
        };
        (is_alike((row, signed)) && shared.is_none_or(is_alike) && (sum == Operation::Add || row.bytes == 4))
            .then_some(())?;
        let shared = shared.map(|shared| shared.0);
        Some(Self { row, shared, signed, sum, start, trips: inner.trips, likely_trips: inner.likely_trips })
    }
}

impl Lowering<'_, '_, '_, '_> {
    /// LR counts the inner loop, so the outer one masks its own tail.
    pub(super) fn jam(&mut self, totals: &[[Temp; 2]]) -> Result<(), Reason> {
        let rows = Rows::of(&self.analyses.values.graph, self.plan).ok_or(Reason::Unsupported)?;
        let (plan, left) = (self.plan, self.code.variable(self.job.count));
        let is_whole = self.analyses.values.graph.possible(self.job.count).is_multiple_of(ROWS as u64);
        self.code.reserved |= self.analyses.env.convention.flags;
        self.repeat(Loop::Main, |lowering| {
            let pointers = lowering.row_pointers(rows.row, Some(left).filter(|_| !is_whole));
            let sums = lowering.sum_rows(&rows, pointers)?;
            lowering.own.limits.extend((!is_whole).then_some(left));
            let outcome = if lowering.constant(rows.start) == Some(0) {
                sums
            } else {
                let sum =
                    if let Operation::FloatMultiplyAdd(it) = rows.sum { Operation::FloatAdd(it) } else { rows.sum };
                let inputs = &[Input::Vector(sums), Input::Recipe(rows.start)];
                lowering.perform(Task { kind: Kind::Widen(sum), inputs, to: None, bits: 32, guard: Guard::Always })?
            };
            let outcomes = plan.live().filter(|(_, recipe)| recipe.kind == Kind::Outcome(0));
            outcomes.for_each(|(id, _)| lowering.vectors[id.0] = Some(outcome));
            lowering.trip(totals)?;
            lowering.emit(forms::compute_with_flags(left, left, forms::number(ROWS), Operation::Subtract));
            Ok(Some(forms::branch("", Condition::Hi)))
        })?;
        // A move inside the inner loop would lose the lanes past its tail.
        let made = self.code.setup.iter().flat_map(|line| &line.instruction.results).map(|result| result.name);
        for name in made.collect::<Vec<_>>() {
            self.code.pin_vector(name);
        }
        Ok(())
    }

    /// A pointer to each of this trip's rows. Those past the `left` rows repeat the last.
    fn row_pointers(&mut self, row: Element, left: Option<Temp>) -> [Temp; ROWS] {
        let (stream, graph) = (self.plan.streams[row.stream], &mut self.analyses.values.graph);
        let first = self.code.variable(graph.offset(stream.start, row.offset));
        let mut pointers = [self.restart(first); ROWS];
        for number in 1..=ROWS {
            let (earlier, next) = (pointers[number - 1], if number < ROWS { self.code.scratch() } else { first });
            match stream.stride.map(|stride| self.code.scalar(stride)) {
                Some(stride) => self.emit(forms::compute(next, earlier, stride, Operation::Add)),
                None => self.add_constant(next, earlier, stream.step),
            }
            let Some(pointer) = pointers.get_mut(number) else { break };
            if let Some(left) = left {
                self.emit(forms::compare(left, forms::number(number)));
                self.emit(forms::select(next, next, earlier, Condition::Hi));
            }
            *pointer = next;
        }
        pointers
    }

    /// Appends the inner loop, and gives a vector of its sums.
    fn sum_rows(&mut self, rows: &Rows, pointers: [Temp; ROWS]) -> Lowered {
        let (bits, is_float) = (8 * rows.row.bytes, rows.sum != Operation::Add);
        let shared = rows.shared.map(|element| {
            let start = self.analyses.values.graph.offset(self.plan.streams[element.stream].start, element.offset);
            let start = self.code.scalar(start);
            self.restart(start)
        });
        let sums = [(); ROWS].map(|()| if is_float { self.code.vector() } else { self.code.scratch() });
        for sum in sums {
            self.emit(if is_float { forms::splat_number(sum, 0, 32) } else { forms::copy(sum, forms::number(0)) });
            self.code.pin_vector(sum.name);
        }
        let trips = self.code.scalar(rows.trips);
        self.emit(forms::start_loop(trips, Some(bits)));
        self.repeat(Loop::Inner(rows.likely_trips.div_ceil(128 / u32::from(bits))), |lowering| {
            let shared = shared.map(|pointer| lowering.next_vector(pointer));
            for (pointer, sum) in pointers.into_iter().zip(sums) {
                let factors: Vec<Temp> = [lowering.next_vector(pointer)].into_iter().chain(shared).collect();
                if is_float {
                    let inputs: Vec<Input> = factors.into_iter().chain([sum]).map(Input::Vector).collect();
                    let kind = Kind::Widen(rows.sum);
                    lowering.perform(Task { kind, inputs: &inputs, to: Some(sum), bits, guard: Guard::Always })?;
                } else {
                    let operands = factors.iter().fold(format!("{sum}"), |all, factor| format!("{all}, {factor}"));
                    lowering.emit(forms::sum_lanes(operands, bits, shared.is_some(), false, rows.signed));
                }
            }
            Ok(Some(forms::end_loop("", true)))
        })?;
        let all = self.code.vector();
        for (lane, sum) in (1..).zip(sums) {
            if is_float {
                let [a, b, c, d] = [1, 2, 3, 4].map(|part| sum.part(part));
                for (to, first, second) in [(a, a, b), (c, c, d), (all.part(lane), a, c)] {
                    self.emit(doing(VectorWork::Copy, forms::fold_floats(to, first, second, rows.sum)));
                }
            } else {
                self.emit(doing(VectorWork::Copy, forms::transfer(all.part(lane), sum)));
            }
        }
        Ok(all)
    }

    /// Loads a whole vector, and steps past it.
    fn next_vector(&mut self, pointer: Temp) -> Temp {
        let to = self.code.vector();
        self.emit(transfer_form(to, &forms::stepping_after(pointer, 16), (1, 8, Some(false))));
        to
    }
}

//! The place of a minimum or maximum.
//!
//! Each lane keeps its own best term, and the place at which it took that. Places rise from trip to trip. So among the
//! lanes that end with the best term of all, the least place is the first occurrence, and the greatest is the last.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Guard, Operation, Value};

use super::{
    code::Temp,
    kernel::{Check, Kernel},
    lowering::{Lowered, Lowering, Lowers},
    matching::{Input, Task},
    plan::{Kind, Plan, Total},
    reduction::{Carried, Reduction},
    steps::joined,
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        facts::extension,
        graph::Node,
        interval::Interval,
        simplify::{swapped, unsigned},
    },
};

/// A place that starts below this, and rises by less, fits a signed 32-bit lane.
const HALF_RANGE: i64 = 1 << 30;

impl Kernel {
    /// Makes reductions of the registers that note where another takes a new minimum or maximum.
    pub fn take_places(&mut self, analyses: &mut Analyses, carried: &mut Vec<Carried>, trips: Value) {
        let all = carried.clone();
        carried.retain(|&place| {
            let found = all.iter().find_map(|&extremum| {
                self.place(analyses, place, extremum, trips)
                    .or_else(|| self.unrolled_place(analyses, place, extremum, trips))
            });
            let Some((reduction, check)) = found else { return true };
            self.reductions.push(reduction);
            self.checks.extend(check);
            false
        });
    }

    pub fn has_places(&self) -> bool {
        self.reductions.iter().any(|reduction| reduction.place_of.is_some())
    }

    /// Whether a reduction is a place, or has one.
    pub fn is_placed(&self, reduction: &Reduction) -> bool {
        let is_its_place = |other: &Reduction| other.place_of.is_some_and(|of| of.0 == reduction.unit);
        reduction.place_of.is_some() || self.reductions.iter().any(is_its_place)
    }

    /// A lane takes one term on each trip, so the steps of an unrolled loop must have been rolled up again.
    pub fn check_places(&self, analyses: &Analyses) -> Result<(), Reason> {
        let unrolled = self.reductions.iter().find(|it| self.is_placed(it) && it.terms.len() > 1);
        unrolled.map_or(Ok(()), |it| Err(Reason::Carried(analyses.env.describe(it.unit))))
    }

    fn unrolled_place(
        &mut self,
        analyses: &mut Analyses,
        place: Carried,
        extremum: Carried,
        trips: Value,
    ) -> Option<(Reduction, Option<Check>)> {
        let (steps, mut checks) = (self.steps(analyses, [place, extremum])?, Vec::new());
        let found = joined(steps.into_iter().map(|[place, extremum]| {
            let (found, check) = self.place(analyses, place, extremum, trips)?;
            checks.push(check);
            Some(found)
        }))?;
        checks.iter().all(|&check| check == checks[0]).then_some((found, checks[0]))
    }

    fn place(
        &mut self,
        analyses: &mut Analyses,
        place: Carried,
        extremum: Carried,
        trips: Value,
    ) -> Option<(Reduction, Option<Check>)> {
        use {Condition::*, Operation::*};
        let (graph, word) = (&mut analyses.values.graph, analyses.env.word_bits);
        let Node::Apply(Select, [condition, chosen, other]) = graph[place.next] else { return None };
        let mut keeps = |side| {
            let (inner, bits, signed) = extension(graph, side).unwrap_or((side, word, true));
            inner == place.phi && graph.extend(place.start, bits, signed) == place.start
        };
        let (here, holds) = if keeps(other) { (chosen, true) } else { keeps(chosen).then_some((other, false))? };
        let (relation, a, b) = graph.relation(condition, holds);
        let is_general = |register: Carried| analyses.scalars().contains(register.unit);
        (place.unit != extremum.unit && is_general(place) && is_general(extremum)).then_some(())?;

        let best = self.any_reduction(analyses, extremum)?;
        let (&[term], running) = (&best.terms[..], analyses.values.graph.extend(extremum.phi, best.bits, best.signed))
        else {
            return None;
        };
        let relation = if (a, b) == (term, running) {
            relation
        } else {
            ((b, a) == (term, running)).then(|| swapped(relation))?
        };
        let orders = [(MaxSigned, [Gt, Ge]), (MinSigned, [Lt, Le]), (MaxUnsigned, [Hi, Hs]), (MinUnsigned, [Lo, Ls])];
        let [strict, loose] = orders.into_iter().find(|order| order.0 == best.operation)?.1;
        let takes_ties = [strict, loose].contains(&relation).then_some(relation == loose)?;

        self.bound_by_sources(analyses, place.start);
        let (here, first, signed, check) = self.rising(analyses, here, trips)?;
        let (least, greatest, at_most) =
            if signed { (MinSigned, MaxSigned, Le) } else { (MinUnsigned, MaxUnsigned, Ls) };
        // A lane that has taken nothing may tie with the best, so its place must lose.
        if takes_ties && self.facts.decide(&analyses.values.graph, at_most, place.start, first) != Some(true) {
            return None;
        }
        Some((
            Reduction {
                unit: place.unit,
                operation: if takes_ties { greatest } else { least },
                start: place.start,
                terms: vec![here],
                bits: word,
                signed,
                is_extended: true,
                is_partial: false,
                upper: None,
                place_of: Some((extremum.unit, relation)),
            },
            check,
        ))
    }

    /// A value that rises on every trip and never wraps: its form, its first value, whether it is signed, and the
    /// check on the count that this may rest on.
    fn rising(
        &mut self,
        analyses: &mut Analyses,
        value: Value,
        trips: Value,
    ) -> Option<(Value, Value, bool, Option<Check>)> {
        let word = analyses.env.word_bits;
        let inner = extension(&analyses.values.graph, value).filter(|it| it.1 >= 32).map_or(value, |it| it.0);
        let (first, step) = self.affine(analyses, inner).filter(|&(_, step)| step > 0)?;
        self.bound_by_sources(analyses, first);
        let (range, graph) = (self.facts.range(&analyses.values.graph, value), &mut analyses.values.graph);
        let is_bounded = |&signed: &bool| inner == value && range.bounds(signed) != Interval::full(word).bounds(signed);
        let is_small = self.facts.range(graph, first).bounds(false).1 < HALF_RANGE.into();
        match [true, false].into_iter().find(is_bounded) {
            Some(signed) if !is_small || range.bounds(signed).1 >> 32 == 0 => Some((value, first, signed, None)),
            _ => is_small.then(|| {
                let check = (Condition::Lo, trips, graph.constant(HALF_RANGE / step));
                (graph.extend(inner, 32, true), first, true, Some(check))
            }),
        }
    }
}

impl Plan {
    pub fn has_places(&self) -> bool {
        self.totals.iter().any(|total| total.of.place_of.is_some())
    }

    /// The number of the total of which this one is the place. It comes later, so it changes later on each trip.
    pub fn extremum_of(&self, place: &Total) -> Option<usize> {
        self.totals.iter().position(|total| Some(total.of.unit) == place.of.place_of.map(|of| of.0))
    }
}

impl<Target> Lowering<'_, '_, '_, '_, Target>
where
    Self: Lowers,
{
    /// Updates `places` in the lanes whose terms are about to change `best`.
    pub fn note_places(&mut self, place: &Total, extremum: &Total, [places, best]: [Temp; 2]) -> Result<(), Reason> {
        let (term, (_, relation)) = (extremum.terms[0], place.of.place_of.ok_or(Reason::NoResult)?);
        let [here, offered] = [self.vector(place.terms[0].value)?, self.vector(term.value)?].map(Input::Vector);
        let test = (if term.signed { relation } else { unsigned(relation) }, offered, Input::Vector(best));
        self.blend(test, [here, Input::Vector(places)], Some(places)).map(drop)
    }

    /// The `places` of the lanes of `best` that equal `winner`. The others get a place that loses.
    pub fn winning_places(&mut self, place: &Total, [places, best]: [Temp; 2], winner: Input) -> Lowered {
        let loser = Input::Vector(self.vector(place.terms[1].value)?);
        self.blend((Condition::Eq, Input::Vector(best), winner), [Input::Vector(places), loser], None)
    }

    fn blend(
        &mut self,
        (relation, a, b): (Condition, Input, Input),
        [chosen, other]: [Input; 2],
        to: Option<Temp>,
    ) -> Lowered {
        let (bits, guard, kind) = (self.plan.bits, Guard::Always, Kind::Widen(Operation::Compare(relation)));
        let register = self.mask_register();
        let mask = self.perform(Task { kind, inputs: &[a, b], to: register, bits, guard })?;
        self.mask = None;
        self.perform(Task {
            kind: Kind::Widen(Operation::Select),
            inputs: &[Input::Vector(mask), chosen, other],
            to,
            bits,
            guard,
        })
    }
}

//! What a function's callers and callees may read, by the compiler's word, the convention and the file's own code.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;
use lathe_isa::{Architecture, Flow, Unit, Units};

use crate::{
    code::{Callee, Code, Op},
    listing::Listing,
    platform::{Platform, VECTORS},
};

/// All of this is worked out from the original, but for what the changed build's callers come to rely on.
pub struct Contracts {
    pub platform: Platform,
    /// For each function: what it and its callees may change.
    clobbers: Vec<Units>,
    /// What it reads before writing.
    inputs: Vec<Units>,
    /// What a caller in the file reads after it.
    read_after: Vec<Units>,
    /// The sticky flags that the file reads for their own sake.
    pub observed: Units,
    reserved: Units,
}

/// The callee of an instruction that leaves its function, if it is one.
fn callee_of(code: &Code, index: usize) -> Option<Callee> {
    let op = &code.ops[index];
    // A RISC-V call is an `auipc` and a jump from there.
    let paired = index.checked_sub(1).map(|before| &code.ops[before]).filter(|it| it.site.place == op.site.place);
    let paired = paired.filter(|before| before.is_half_an_address()).map(|before| {
        let (high, low) = (before.decoded.unlabelled as i32 & !0xfff, op.decoded.unlabelled as i32 >> 20);
        before.decoded.address.wrapping_add_signed(i64::from(high) + i64::from(low))
    });
    let named = op.decoded.label.or(paired).and_then(|target| code.callee(target));
    match op.effects.flow {
        Flow::Call => named.or(Some(Callee::Unseen)),
        Flow::Jump | Flow::Branch => named,
        Flow::Indirect => named.or((op.site.reads.is_some() || op.site.function.is_none()).then_some(Callee::Unseen)),
        _ => None,
    }
}

/// Each caller, instruction and callee.
fn calls_in(code: &Code) -> Vec<(usize, usize, Callee)> {
    let calls =
        code.functions.iter().enumerate().flat_map(|(caller, ops)| {
            ops.clone().filter_map(move |index| Some((caller, index, callee_of(code, index)?)))
        });
    calls.collect()
}

/// A callee of either build as the original numbers it.
pub fn original_callee(original: &Listing, code: &Code, callee: Callee) -> Callee {
    let Callee::Local(function) = callee else { return callee };
    original.function_named(&code.listing.functions[function].name).map_or(Callee::Unseen, Callee::Local)
}

impl Contracts {
    pub fn of(code: &Code, changed: &Code) -> Self {
        let listing = code.listing;
        let platform = Platform::of(code.decoder);
        let (count, convention) = (code.functions.len(), platform.convention);
        let observers = code.ops.iter().map(|op| op.effects.reads - op.effects.writes);
        let observed = observers.collect::<Units>() & (convention.sticky - Unit(107));
        let (none, reserved) = (vec![Units::NONE; count], listing.reserved);
        let clobbers = (0..count).map(|function| code.writes(function) & platform.clobbered()).collect();
        let mut all = Self { platform, clobbers, inputs: none.clone(), read_after: none, observed, reserved };
        let calls = calls_in(code);
        let mut has_changed = true;
        while core::mem::take(&mut has_changed) {
            for &(caller, _, callee) in &calls {
                let more = all.clobbers(listing, callee) - all.clobbers[caller];
                all.clobbers[caller] |= more;
                has_changed |= !more.is_empty();
            }
        }
        for (function, ops) in code.functions.iter().enumerate().filter(|(_, ops)| !ops.is_empty()) {
            all.inputs[function] = all.read_from(listing, code, ops.start) - convention.preserved - convention.link;
        }
        for &(_, index, callee) in calls.iter().filter(|call| code.ops[call.1].effects.flow == Flow::Call) {
            if let (Callee::Local(callee), Some(next)) = (callee, code.find(code.ops[index].end())) {
                let read = all.read_from(listing, code, next) - convention.link - convention.sticky;
                // A compiler reads results that it knows of, and what it has seen the callee leave alone.
                let is_private = !listing.functions[callee].is_described;
                all.read_after[callee] |= read - if is_private { Units::NONE } else { all.clobbers[callee] };
            }
        }
        // A new caller may keep a value in anything that the original callee leaves alone, and so must the new callee.
        for (_, index, callee) in
            calls_in(changed).into_iter().filter(|it| changed.ops[it.1].effects.flow == Flow::Call)
        {
            let (callee, next) = (original_callee(listing, changed, callee), changed.find(changed.ops[index].end()));
            if let (Callee::Local(function), Some(next)) = (callee, next) {
                let read = all.read_from(listing, changed, next) - convention.link - convention.sticky;
                let kept = read - all.clobbers(listing, callee);
                all.read_after[function] |= kept;
            }
        }
        // What a function leaves alone for its callers, its callees must too.
        has_changed = true;
        while core::mem::take(&mut has_changed) {
            for &(caller, _, callee) in &calls {
                let Callee::Local(callee) = callee else { continue };
                let more = all.read_after[caller] - all.clobbers[caller] - all.read_after[callee];
                all.read_after[callee] |= more;
                has_changed |= !more.is_empty();
            }
        }
        all
    }

    /// What some path from an instruction surely reads before it writes it.
    fn read_from(&self, original: &Listing, code: &Code, start: usize) -> Units {
        let (mut read, mut seen) = (Units::NONE, HashSet::new());
        let mut work = vec![(start, self.platform.clobbered())];
        while let Some((index, mut unwritten)) = work.pop().filter(|_| seen.len() < 400) {
            let op = &code.ops[index];
            // A store may only be padding a frame, and a vector instruction names more registers than it may use.
            let is_doubtful =
                op.effects.role == lathe_isa::Role::Push || op.is_vector() && self.platform.is(Architecture::RiscV);
            let partly_written =
                if op.is_vector() || op.effects.flow != Flow::Next { op.effects.writes } else { Units::NONE };
            read |= if is_doubtful { Units::NONE } else { (op.effects.reads - partly_written) & unwritten };
            let callee = callee_of(code, index);
            read |= op.site.reads.filter(|_| callee.is_some()).unwrap_or_default() & unwritten;
            let clobbers = |callee| self.clobbers(original, original_callee(original, code, callee));
            unwritten -= op.effects.writes | callee.map_or(Units::NONE, clobbers);
            let target = op.decoded.label.filter(|_| callee.is_none() && op.effects.flow != Flow::Next);
            let successors =
                target.into_iter().chain(op.may_continue().then(|| op.end())).filter_map(|it| code.find(it));
            let own = successors.filter(|&next| code.ops[next].site.function == op.site.function);
            work.extend(own.filter(|&next| !unwritten.is_empty() && seen.insert(next)).map(|next| (next, unwritten)));
        }
        read
    }

    pub fn clobbers(&self, listing: &Listing, callee: Callee) -> Units {
        let all = match callee {
            Callee::Local(function) if !listing.functions[function].is_weak => self.clobbers[function],
            _ => self.platform.clobbered(),
        };
        all - self.reserved
    }

    /// What a callee may change but must have set, if it is to be read.
    pub fn results(&self, callee: Callee) -> Units {
        let private = if let Callee::Local(function) = callee { self.read_after[function] } else { Units::NONE };
        self.platform.convention.results | private
    }

    /// What holds a value on entry.
    pub fn given(&self, function: usize) -> Units {
        let convention = self.platform.convention;
        convention.arguments | convention.preserved | self.inputs[function] | self.read_after[function] | self.reserved
    }

    /// RISC-V passes vectors only to and from a function whose symbol says so.
    fn unshared(&self, is_variant: bool) -> Units {
        if self.platform.is(Architecture::RiscV) && !is_variant { VECTORS } else { Units::NONE }
    }

    fn always_read(&self) -> Units {
        let convention = self.platform.convention;
        (convention.preserved - convention.general - convention.vector - convention.flags) | self.reserved
    }

    pub fn at_call(&self, code: &Code, call: &Op, callee: Callee) -> Units {
        let (private, is_variant) = match callee {
            Callee::Local(function) => (self.inputs[function], code.listing.functions[function].is_variant),
            Callee::Unseen => (Units::NONE, false),
        };
        let by_convention = (self.platform.convention.arguments - self.unshared(is_variant)) | private;
        // A stub that the linker adds may use Arm's r12, and POWER's holds the callee's address.
        let scratch = if self.platform.is(Architecture::RiscV) { Units::NONE } else { Units::of(Unit(12)) - private };
        (call.site.reads.unwrap_or(by_convention - scratch) | self.always_read()) - self.platform.convention.link
    }

    /// What must be as the caller left it.
    pub fn preserved(&self, code: &Code, function: usize) -> Units {
        let described = &code.listing.functions[function];
        // Clang does not mark every function that has the vector convention.
        let vectors = match self.platform.is(Architecture::RiscV) && (described.is_variant || !described.is_described) {
            true => (Units::run(Unit(65), 7) | Units::run(Unit(88), 8)) - self.clobbers[function],
            false => Units::NONE,
        };
        // The global entry sets POWER's TOC pointer.
        (self.platform.convention.preserved - self.reserved) | vectors
    }

    /// `declared` is what the compiler says is read by the return, or by the jump to another function.
    pub fn at_return(&self, code: &Code, function: usize, declared: Option<Units>) -> Units {
        let (described, convention) = (&code.listing.functions[function], self.platform.convention);
        let by_convention = convention.results - self.unshared(described.is_variant);
        let results = described.returns.or(declared).unwrap_or(by_convention) - convention.link;
        results | described.live | self.read_after[function] | self.reserved | self.preserved(code, function)
    }
}

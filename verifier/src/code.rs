//! A build's instructions, decoded once, with their meanings bound when they first run.

use alloc::{rc::Rc, string::String, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;
use lathe_isa::{
    Architecture, Effects, Flow, Guard, Lanes, Operand, Role, Target, Units,
    semantics::{Decoded, Decoder, OpenBlock},
};

use crate::{
    image::{CODE, Image},
    interpreter::Routine,
    listing::{Listing, Site},
    platform::VECTOR_TYPE,
};

pub struct Op {
    pub decoded: Decoded,
    pub effects: Effects,
    pub site: Site,
    /// The general registers that its address is made of.
    pub address: Units,
    /// One for each vector type that it has run with, if that matters to it.
    routines: Vec<(i128, Routine)>,
    is_typed: bool,
}

impl Op {
    pub fn end(&self) -> u64 {
        self.decoded.address + u64::from(self.decoded.size)
    }

    /// It orders the accesses around it, and makes none.
    pub fn is_fence(&self) -> bool {
        let Effects { pinned, loads, stores, reads, writes, .. } = self.effects;
        pinned && loads && stores && (reads | writes).is_empty()
    }

    /// Its result depends on where the code lies until a second half is added.
    pub fn is_half_an_address(&self) -> bool {
        self.effects.role == Role::HighAddress
    }

    /// Whether the instruction after it can be the next to run.
    pub fn may_continue(&self) -> bool {
        let is_plain = matches!(self.effects.flow, Flow::Next | Flow::Call | Flow::Branch | Flow::MaybeReturn);
        is_plain && !self.site.never_returns || self.decoded.instruction.guard() != Guard::Always
    }

    pub fn is_vector(&self) -> bool {
        self.effects.lanes != Lanes::Scalar
    }

    #[inline]
    pub fn routine(&mut self, decoder: &Decoder, vector_type: impl FnOnce() -> i128) -> Option<&mut Routine> {
        let key = if self.is_typed { vector_type() } else { 0 };
        let index = match self.routines.iter().position(|(known, _)| *known == key) {
            Some(index) => index,
            None => {
                let meaning = decoder.meaning(&self.decoded, self.is_typed.then_some((VECTOR_TYPE, key)))?;
                self.routines.push((key, meaning.into()));
                self.routines.len() - 1
            }
        };
        Some(&mut self.routines[index].1)
    }
}

pub struct Code<'c> {
    pub decoder: &'c Decoder,
    pub listing: &'c Listing,
    pub image: Rc<Image>,
    /// Those of each function are neighbours, in order.
    pub ops: Vec<Op>,
    pub functions: Vec<Range<usize>>,
    at: HashMap<u64, u32>,
    /// The function that each entry point belongs to.
    entries: HashMap<u64, usize>,
    /// By function: whether a call runs it.
    pub followed: Vec<bool>,
}

/// The major opcode of `b`.
const POWER_JUMP: u32 = 18;

/// Where a call goes.
#[derive(Clone, Copy)]
pub enum Callee {
    Local(usize),
    /// A stand-in, or an address that is not the file's.
    Unseen,
}

impl<'c> Code<'c> {
    pub fn new(decoder: &'c Decoder, image: Image, listing: &'c Listing) -> Self {
        let addresses: HashMap<u32, u64> = image.statements.iter().copied().collect();
        let (at, entries) = (HashMap::with_capacity(addresses.len()), HashMap::new());
        let mut code = Self {
            decoder,
            listing,
            image: image.into(),
            ops: Vec::new(),
            functions: Vec::new(),
            at,
            entries,
            followed: Vec::new(),
        };
        for (number, function) in listing.functions.iter().enumerate() {
            let (first, mut block) = (code.ops.len(), OpenBlock::default());
            let starts: Vec<(u64, Site)> =
                function.statements.iter().map(|it| (addresses[it], listing.sites[it])).collect();
            for (index, &(start, site)) in starts.iter().enumerate() {
                let next = starts.get(index + 1).map_or(start + 8, |next| next.0);
                code.add_statement(start..next.max(start + 1), site, &mut block);
            }
            code.functions.push(first..code.ops.len());
            // POWER's local entry is two instructions after the global one.
            let count = if decoder.target().architecture() == Architecture::Power { 3 } else { 1 };
            let entries = code.ops[first..].iter().take(count).step_by(2);
            code.entries.extend(entries.map(|op| (op.decoded.address, number)));
        }
        code.followed = (0..code.functions.len()).map(|function| code.may_be_inlined(function)).collect();
        code
    }

    /// Follows the calls that the original does, whatever has become of their callees.
    pub fn follow_as(&mut self, original: &Self) {
        for (function, is_followed) in self.listing.functions.iter().zip(&mut self.followed) {
            *is_followed =
                original.listing.function_named(&function.name).map_or(*is_followed, |it| original.followed[it]);
        }
    }

    /// Whether a function is a private one of straight code with no frame.
    fn may_be_inlined(&self, function: usize) -> bool {
        let (symbol, pointer) = (&self.listing.functions[function], self.decoder.set().convention().stack_pointer);
        let is_straight =
            |op: &&Op| op.effects.flow == Flow::Next && !op.effects.pinned && !op.effects.reads.contains(pointer);
        let end = self.ops[self.functions[function].clone()].iter().find(|op| !is_straight(op));
        let returns = |op: &Op| {
            op.effects.flow == Flow::Return && !op.effects.loads && op.decoded.instruction.guard() == Guard::Always
        };
        !symbol.is_global && !symbol.is_weak && end.is_some_and(returns)
    }

    /// A statement may be two instructions, as a RISC-V call or a long branch is, and padding may follow it.
    fn add_statement(&mut self, room: Range<u64>, site: Site, block: &mut OpenBlock) {
        let mut address = room.start;
        let may_be_two = self.decoder.target().architecture() == Architecture::RiscV;
        while room.contains(&address) {
            let Some(op) = self.decode(address, site, block) else { return };
            let is_padding = op.effects.role == Role::Nop;
            let is_first_half = |last: &Op| last.effects.pinned || last.decoded.label == Some(op.end());
            if address != room.start && !is_padding && !(may_be_two && self.ops.last().is_some_and(is_first_half)) {
                return;
            }
            let barriers = if address == room.start { site.barriers } else { [false; 2] };
            let never_returns = site.never_returns && op.effects.flow == Flow::Call;
            address = op.end();
            self.add(Op { site: Site { barriers, never_returns, ..site }, ..op });
        }
    }

    fn decode(&self, address: u64, site: Site, block: &mut OpenBlock) -> Option<Op> {
        let decoded = self.decoder.decode(self.image.bytes(address), address, block)?;
        let mut effects = self.decoder.set().effects(decoded.instruction);
        // POWER's effects take a branch to a number for one that cannot be followed.
        if decoded.label.is_some() && self.decoder.target().architecture() == Architecture::Power {
            effects.pinned = false;
            effects.flow = match effects.flow {
                Flow::Indirect if decoded.unlabelled >> 26 == POWER_JUMP => Flow::Jump,
                Flow::Indirect => Flow::Branch,
                flow => flow,
            };
        }
        let is_typed =
            self.decoder.target().architecture() == Architecture::RiscV && effects.reads.contains(VECTOR_TYPE);
        let address = if effects.loads || effects.stores { self.address_of(&decoded, &effects) } else { Units::NONE };
        Some(Op { decoded, effects, site, address, routines: Vec::new(), is_typed })
    }

    fn address_of(&self, decoded: &Decoded, effects: &Effects) -> Units {
        let (set, mut data) = (self.decoder.set(), Units::NONE);
        let general = effects.reads & (set.convention().general | set.convention().stack_pointer);
        let operands = set.operands(decoded.instruction);
        let registers = operands.iter().filter_map(|operand| match *operand {
            Operand::Register(register, _) => Some(register.units()),
            Operand::List(units, _) => {
                data |= units;
                None
            }
            _ => None,
        });
        let registers: Vec<Units> = registers.collect();
        // What is stored comes before the address. Arm's `strd` stores two registers, and has no index.
        let is_pair =
            self.decoder.target() == Target::CortexM55 && decoded.unlabelled >> 25 == 0x74 && registers.len() == 3;
        let count = usize::from(effects.stores && data.is_empty()) + usize::from(is_pair);
        let named: Units = registers.iter().skip(count).copied().collect();
        general & if named.is_empty() { set.convention().stack_pointer.into() } else { named }
    }

    fn add(&mut self, op: Op) -> usize {
        self.at.insert(op.decoded.address, self.ops.len() as u32);
        self.ops.push(op);
        self.ops.len() - 1
    }

    /// The instruction of a statement that is at an address.
    pub fn find(&self, address: u64) -> Option<usize> {
        self.at.get(&address).map(|&index| index as usize)
    }

    /// The same, or else one that the linker has made, or that was written as data.
    #[inline]
    pub fn fetch(&mut self, address: u64) -> Option<usize> {
        self.find(address).or_else(|| {
            let op = self.decode(address, Site::default(), &mut OpenBlock::default())?;
            Some(self.add(op))
        })
    }

    /// The function that starts at an address, unless that is just a place in the code.
    #[inline]
    pub fn callee(&self, address: u64) -> Option<Callee> {
        let is_unseen = !CODE.contains(&address) || self.image.externals.contains_key(&address);
        if is_unseen { Some(Callee::Unseen) } else { self.entries.get(&address).map(|&number| Callee::Local(number)) }
    }

    pub fn name_at(&self, address: u64) -> Option<&String> {
        let local = self.entries.get(&address).map(|&number| &self.listing.functions[number].name);
        local.or_else(|| self.image.externals.get(&address))
    }

    pub fn writes(&self, function: usize) -> Units {
        self.ops[self.functions[function].clone()].iter().map(|op| op.effects.writes).collect()
    }

    /// What a function and those that calls run may read or write, apart from what they pass on.
    pub fn touches(&self, function: usize) -> Units {
        let run = self.functions.iter().enumerate().filter(|&(other, _)| other == function || self.followed[other]);
        run.flat_map(|(_, ops)| &self.ops[ops.clone()]).map(|op| op.effects.reads | op.effects.writes).collect()
    }

    pub fn text(&self, op: usize) -> String {
        let mut text = String::new();
        _ = self.decoder.set().print(self.ops[op].decoded.instruction, &|_, _| Ok(()), &mut text);
        text.replace('\t', " ")
    }
}

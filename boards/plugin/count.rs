//! A QEMU plugin that counts every instruction, and every backward transfer between blocks.
//!
//! `build.rs` compiles it once for each of QEMU's two interfaces. Its arguments are `out=FILE` and `slots=N`, the most
//! addresses that it tells apart. At exit it writes triples of 64-bit numbers: where from, where to, and how often.
//! An instruction's count has `u64::MAX` for where from.

use std::{
    collections::HashMap,
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    fs, ptr,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

type Pointer = *mut c_void;

const ADD: c_int = 0;
const NO_REGISTERS: c_int = 0;

#[cfg(scoreboards)]
#[repr(C)]
struct Entry {
    board: Pointer,
    offset: usize,
}

// Debian does not ship QEMU's header.
unsafe extern "C" {
    fn qemu_plugin_register_vcpu_tb_trans_cb(plugin: u64, callback: extern "C" fn(u64, Pointer));
    fn qemu_plugin_register_vcpu_tb_exec_cb(
        code: Pointer,
        callback: extern "C" fn(c_uint, Pointer),
        flags: c_int,
        data: Pointer,
    );
    fn qemu_plugin_register_atexit_cb(plugin: u64, callback: extern "C" fn(u64, Pointer), data: Pointer);
    fn qemu_plugin_tb_n_insns(code: Pointer) -> usize;
    fn qemu_plugin_tb_get_insn(code: Pointer, index: usize) -> Pointer;
    fn qemu_plugin_insn_vaddr(instruction: Pointer) -> u64;
    #[cfg(not(scoreboards))]
    fn qemu_plugin_register_vcpu_insn_exec_inline(
        instruction: Pointer,
        operation: c_int,
        counter: *mut u64,
        amount: u64,
    );
    #[cfg(scoreboards)]
    fn qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
        instruction: Pointer,
        operation: c_int,
        entry: Entry,
        amount: u64,
    );
    #[cfg(scoreboards)]
    fn qemu_plugin_scoreboard_new(bytes: usize) -> Pointer;
    #[cfg(scoreboards)]
    fn qemu_plugin_u64_sum(entry: Entry) -> u64;
}

#[unsafe(no_mangle)]
#[allow(non_upper_case_globals, reason = "QEMU looks for this name")]
static qemu_plugin_version: c_int = if cfg!(scoreboards) { 2 } else { 1 };

/// Counters that the translated code adds to.
#[derive(Clone, Copy)]
struct Counters(usize);

#[cfg(not(scoreboards))]
impl Counters {
    fn new(slots: usize) -> Self {
        Self(vec![0u64; slots].leak().as_mut_ptr() as usize)
    }

    unsafe fn attach(self, instruction: Pointer, slot: usize) {
        unsafe { qemu_plugin_register_vcpu_insn_exec_inline(instruction, ADD, (self.0 as *mut u64).add(slot), 1) }
    }

    unsafe fn read(self, slot: usize) -> u64 {
        unsafe { (self.0 as *const u64).add(slot).read_volatile() }
    }
}

#[cfg(scoreboards)]
impl Counters {
    fn new(slots: usize) -> Self {
        // SAFETY: it only allocates.
        Self(unsafe { qemu_plugin_scoreboard_new(8 * slots) } as usize)
    }

    fn entry(self, slot: usize) -> Entry {
        Entry { board: self.0 as Pointer, offset: 8 * slot }
    }

    unsafe fn attach(self, instruction: Pointer, slot: usize) {
        unsafe { qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(instruction, ADD, self.entry(slot), 1) }
    }

    unsafe fn read(self, slot: usize) -> u64 {
        unsafe { qemu_plugin_u64_sum(self.entry(slot)) }
    }
}

/// The addresses of a block's first and last instructions, and the two latest backward transfers to it.
#[derive(Default)]
struct Block {
    first: u64,
    last: u64,
    recent: [[AtomicU64; 2]; 2],
}

struct State {
    path: String,
    counters: Counters,
    capacity: usize,
    slots: HashMap<u64, usize>,
    blocks: HashMap<(u64, u64), &'static Block>,
    transfers: HashMap<(u64, u64), u64>,
}

static STATE: Mutex<Option<State>> = Mutex::new(None);
/// The last instruction of the block that ran last. Processors take turns, since QEMU counts instructions.
static PREVIOUS: AtomicU64 = AtomicU64::new(0);

fn with_state(action: impl FnOnce(&mut State)) {
    if let Ok(mut state) = STATE.lock()
        && let Some(state) = state.as_mut()
    {
        action(state);
    }
}

extern "C" fn executed(_: c_uint, block: Pointer) {
    // SAFETY: it is the leaked block that was registered with this callback.
    let block = unsafe { &*block.cast::<Block>() };
    let from = PREVIOUS.load(Relaxed);
    PREVIOUS.store(block.last, Relaxed);
    if from >= block.first {
        match block.recent.iter().find(|[known, _]| known.load(Relaxed) == from) {
            Some([_, count]) => count.store(count.load(Relaxed) + 1, Relaxed),
            None => make_room(block, from),
        }
    }
}

#[cold]
fn make_room(block: &Block, from: u64) {
    let [newer, older] = &block.recent;
    let [source, count] = [0, 1].map(|field| older[field].swap(newer[field].swap([from, 1][field], Relaxed), Relaxed));
    with_state(|state| *state.transfers.entry((source, block.first)).or_default() += count);
}

extern "C" fn translated(_: u64, code: Pointer) {
    // SAFETY: QEMU lends `code` and its instructions for the length of this call, and every slot exists.
    with_state(|state| unsafe {
        let mut addresses = Vec::new();
        for instruction in (0..qemu_plugin_tb_n_insns(code)).map(|index| qemu_plugin_tb_get_insn(code, index)) {
            let (address, next) = (qemu_plugin_insn_vaddr(instruction), state.slots.len());
            // The slot after the last is for every address that finds no room.
            let key = if next < state.capacity || state.slots.contains_key(&address) { address } else { u64::MAX };
            state.counters.attach(instruction, *state.slots.entry(key).or_insert(next));
            addresses.push(address);
        }
        if let (Some(&first), Some(&last)) = (addresses.first(), addresses.last()) {
            let new = || &*Box::leak(Box::new(Block { first, last, ..Block::default() }));
            let block: &Block = state.blocks.entry((first, last)).or_insert_with(new);
            qemu_plugin_register_vcpu_tb_exec_cb(code, executed, NO_REGISTERS, ptr::from_ref(block).cast_mut().cast());
        }
    });
}

extern "C" fn finished(_: u64, _: Pointer) {
    with_state(|state| {
        // SAFETY: every slot exists.
        let counts = state.slots.iter().map(|(&to, &slot)| [u64::MAX, to, unsafe { state.counters.read(slot) }]);
        let recent = state.blocks.values().flat_map(|block| {
            block.recent.iter().map(|[from, count]| [from.load(Relaxed), block.first, count.load(Relaxed)])
        });
        let transfers = state.transfers.iter().map(|(&(from, to), &count)| [from, to, count]).chain(recent);
        let words = counts.chain(transfers).filter(|triple| triple[2] != 0).flatten();
        // Lathe says so if the file is missing.
        _ = fs::write(&state.path, words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>());
    });
}

#[unsafe(no_mangle)]
extern "C" fn qemu_plugin_install(plugin: u64, _: Pointer, count: c_int, arguments: *const *const c_char) -> c_int {
    // SAFETY: QEMU gives `count` strings.
    let argument = |index| unsafe { CStr::from_ptr(*arguments.offset(index)) }.to_string_lossy();
    let value = |name: &str| (0..count as isize).find_map(|index| Some(argument(index).strip_prefix(name)?.to_owned()));
    let (Some(path), Some(Ok(capacity))) = (value("out="), value("slots=").map(|slots| slots.parse::<usize>())) else {
        return 1;
    };
    let (slots, blocks, transfers) = Default::default();
    let state = State { path, counters: Counters::new(capacity + 1), capacity, slots, blocks, transfers };
    *STATE.lock().unwrap_or_else(|poisoned| poisoned.into_inner()) = Some(state);
    // SAFETY: the callbacks have the types that QEMU expects.
    unsafe {
        qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
        qemu_plugin_register_atexit_cb(plugin, finished, ptr::null_mut());
    }
    0
}

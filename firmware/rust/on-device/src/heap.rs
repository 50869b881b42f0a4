//! A heap that remembers how full it has been.

use core::{
    alloc::{GlobalAlloc, Layout},
    mem::MaybeUninit,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use embedded_alloc::LlffHeap;

const SIZE: usize = if cfg!(feature = "whole") { 128 << 10 } else { 80 << 10 };

struct Heap {
    blocks: LlffHeap,
    peak: AtomicUsize,
}

#[global_allocator]
static HEAP: Heap = Heap { blocks: LlffHeap::empty(), peak: AtomicUsize::new(0) };

// SAFETY: every call goes to an allocator that keeps the contract.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { self.blocks.alloc(layout) };
        defmt::assert!(!block.is_null(), "the heap has no room for {} more bytes", layout.size());
        self.peak.fetch_max(self.blocks.used(), Relaxed);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.blocks.dealloc(block, layout) }
    }
}

/// Gives the heap its memory. A second call panics.
pub fn start() {
    let memory = cortex_m::singleton!(: MaybeUninit<[u8; SIZE]> = MaybeUninit::uninit()).unwrap();
    // SAFETY: the memory is handed out once, and nothing else uses it.
    unsafe { HEAP.blocks.init(memory.as_mut_ptr() as usize, SIZE) }
}

/// The most bytes that were in use at once since the last call.
pub fn take_peak() -> usize {
    HEAP.peak.swap(0, Relaxed)
}

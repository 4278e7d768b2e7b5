//! The allocator of a component.
//!
//! An instance lives for one pass, and most passes need some tens of kilobytes in small blocks. Those come from
//! an arena in the initial memory, at a few instructions each. All else goes to the standard allocator.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::ptr;

const ARENA_BYTES: usize = 128 << 10;
/// Blocks are aligned to this, and their sizes are multiples of it.
const GRAIN: usize = 16;
/// Up to a node of a JSON object.
const MOST_GRAINS: usize = 32;

#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: Heap = Heap::new();

#[cfg(target_family = "wasm")]
// SAFETY: a component has one thread.
unsafe impl Sync for Heap {}

/// Makes room for what the host passes in. The C library frees some of that itself, so none may be in the arena.
#[cfg(target_family = "wasm")]
#[unsafe(no_mangle)]
unsafe extern "C" fn cabi_realloc(block: *mut u8, old_size: usize, align: usize, size: usize) -> *mut u8 {
    // SAFETY: the canonical ABI asks for valid layouts, and resizes only what it got here.
    let moved = unsafe {
        match (old_size, size) {
            (_, 0) => ptr::without_provenance_mut(align),
            (0, _) => System.alloc(Layout::from_size_align_unchecked(size, align)),
            _ => System.realloc(block, Layout::from_size_align_unchecked(old_size, align), size),
        }
    };
    if moved.is_null() {
        std::process::abort();
    }
    moved
}

#[repr(C, align(16))]
struct Heap {
    arena: UnsafeCell<[u8; ARENA_BYTES]>,
    used: Cell<usize>,
    /// For each size in grains, the block that was freed last. It holds the address of the one before.
    freed: [Cell<*mut u8>; MOST_GRAINS + 1],
}

impl Heap {
    const fn new() -> Self {
        let freed = [const { Cell::new(ptr::null_mut()) }; MOST_GRAINS + 1];
        Self { arena: UnsafeCell::new([0; ARENA_BYTES]), used: Cell::new(0), freed }
    }

    #[inline(always)]
    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.arena.get().addr()) < ARENA_BYTES
    }
}

// SAFETY: a block of the arena is handed out once, and again only after it is freed, for the same number of
// grains. Any other block is the standard allocator's from start to end.
unsafe impl GlobalAlloc for Heap {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let grains = layout.size().div_ceil(GRAIN);
        if grains <= MOST_GRAINS && layout.align() <= GRAIN {
            let (block, used) = (self.freed[grains].get(), self.used.get());
            if !block.is_null() {
                // SAFETY: `dealloc` wrote an address there.
                self.freed[grains].set(unsafe { block.cast::<*mut u8>().read() });
                return block;
            } else if used + grains * GRAIN <= ARENA_BYTES {
                self.used.set(used + grains * GRAIN);
                return self.arena.get().cast::<u8>().wrapping_add(used);
            }
        }
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block is the caller's to give up, and one of the arena has room for an address.
        unsafe {
            if self.holds(block) {
                block.cast::<*mut u8>().write(self.freed[layout.size().div_ceil(GRAIN)].replace(block));
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block has this layout, and that the new size makes a valid one.
        unsafe {
            if !self.holds(block) {
                return System.realloc(block, layout, size);
            } else if size.div_ceil(GRAIN) == layout.size().div_ceil(GRAIN) {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use std::slice;

    use super::*;

    #[test]
    fn blocks_keep_their_bytes_and_their_alignment_in_the_arena_and_beyond_it() {
        let heap = Box::new(Heap::new());
        let mut blocks: Vec<Option<(*mut u8, Layout)>> = vec![None; 2000];
        let mut seed = 1_u64;
        let mut below = |limit: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % limit
        };
        for _ in 0..50_000 {
            let (place, size) = (below(blocks.len()), 1 + below(600));
            // SAFETY: each block is used with its own layout, and not after it is freed.
            unsafe {
                let is_intact = |block, size| {
                    slice::from_raw_parts::<u8>(block, size).iter().all(|it| *it == place as u8)
                };
                let (block, align) = match blocks[place].take() {
                    None => {
                        let align = 1 << below(7);
                        (heap.alloc(Layout::from_size_align(size, align).unwrap()), align)
                    }
                    Some((block, layout)) if size % 2 == 0 => {
                        assert!(is_intact(block, layout.size()));
                        heap.dealloc(block, layout);
                        continue;
                    }
                    Some((block, layout)) => {
                        let moved = heap.realloc(block, layout, size);
                        assert!(is_intact(moved, size.min(layout.size())));
                        (moved, layout.align())
                    }
                };
                assert!(block.addr().is_multiple_of(align));
                block.write_bytes(place as u8, size);
                blocks[place] = Some((block, Layout::from_size_align(size, align).unwrap()));
            }
        }
        assert!(heap.used.get() > ARENA_BYTES - GRAIN * MOST_GRAINS, "the arena was never full");
    }

    #[test]
    fn a_freed_block_is_used_again() {
        let (heap, layout) = (Box::new(Heap::new()), Layout::new::<[u8; 40]>());
        // SAFETY: the block is freed with its own layout.
        unsafe {
            let block = heap.alloc(layout);
            heap.dealloc(block, layout);
            assert!(heap.holds(block) && heap.alloc(layout) == block);
        }
    }
}

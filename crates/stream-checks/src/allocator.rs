//! Counts each thread's allocations, so that tests running side by side do not disturb each other.

// A global allocator cannot be written without `unsafe`. This one exists only in test binaries.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What a piece of code asked of the allocator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Allocations and reallocations.
    pub allocations: usize,
    /// Bytes allocated, less bytes freed.
    pub bytes: isize,
}

thread_local! {
    static USED: Cell<Usage> = const { Cell::new(Usage { allocations: 0, bytes: 0 }) };
}

/// Runs `work` and reports what it allocated on this thread.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let before = USED.get();
    let result = work();
    let after = USED.get();
    (
        result,
        Usage {
            allocations: after.allocations - before.allocations,
            bytes: after.bytes - before.bytes,
        },
    )
}

fn count(allocations: usize, bytes: isize) {
    let used = USED.get();
    USED.set(Usage {
        allocations: used.allocations + allocations,
        bytes: used.bytes.wrapping_add(bytes),
    });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on to the system allocator unchanged, and counting never allocates.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: the caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: the caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(1, size as isize - layout.size() as isize);
        // SAFETY: the caller keeps the contract of `realloc`.
        unsafe { System.realloc(block, layout, size) }
    }
}

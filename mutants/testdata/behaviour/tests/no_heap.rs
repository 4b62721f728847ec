use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static IS_FORBIDDEN: Cell<bool> = const { Cell::new(false) });

struct Strict;

unsafe impl GlobalAlloc for Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_FORBIDDEN.get() { std::ptr::null_mut() } else { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        System.dealloc(block, layout)
    }
}

#[global_allocator]
static HEAP: Strict = Strict;

#[test]
fn a_frame_allocates_nothing() {
    let mut frames = 1;
    IS_FORBIDDEN.set(true);
    behaviour::count_frame(&mut frames);
    IS_FORBIDDEN.set(false);
    assert_ne!(frames, 1);
}

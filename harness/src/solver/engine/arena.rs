//! The visited states, in the order in which they were found.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use super::machine::{self, HUGE_PAGE_BYTES};

/// A list that grows a page at a time. It never copies its items nor holds twice their memory,
/// as a growing `Vec` does, and other threads can read them while it grows.
pub(crate) struct Arena<T> {
    /// Each page is allocated with its [`layout`](Self::layout), and all but the last are full.
    items: Snapshot<T>,
    owns: PhantomData<T>,
}

impl<T> Arena<T> {
    /// A page takes up to one of the system's huge pages, and at least one item.
    const PAGE_BITS: u32 =
        HUGE_PAGE_BYTES.ilog2().saturating_sub(size_of::<T>().next_power_of_two().ilog2());
    const PAGE_LEN: usize = 1 << Self::PAGE_BITS;

    pub fn new() -> Self {
        Arena { items: Snapshot::new(), owns: PhantomData }
    }

    /// The first page is an ordinary one, since clearing a huge page takes longer than a tiny level.
    fn layout(page: usize) -> Layout {
        let align = if page == 0 { 1 } else { HUGE_PAGE_BYTES };
        let bytes = size_of::<T>().max(1) * Self::PAGE_LEN;
        Layout::from_size_align(bytes, align.max(align_of::<T>())).expect("a page fits in memory")
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.items.len
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let place = self.items.len & (Self::PAGE_LEN - 1);
        if place == 0 {
            self.add_page();
        }
        // SAFETY: the place lies within its page, and holds no item yet.
        unsafe { self.items.pages[self.items.len >> Self::PAGE_BITS].add(place).write(item) };
        self.items.len += 1;
    }

    #[cold]
    fn add_page(&mut self) {
        let layout = Self::layout(self.items.pages.len());
        // SAFETY: the layout's size is not zero.
        let page = NonNull::new(unsafe { alloc::alloc(layout) });
        let page = page.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        if !self.items.pages.is_empty() {
            machine::prefer_huge_pages(page.as_ptr(), layout.size());
        }
        self.items.pages.push(page.cast());
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &T {
        self.items.get(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages().flatten()
    }

    pub fn pages(&self) -> impl Iterator<Item = &[T]> {
        // SAFETY: these items have been written, and stay as they are until the arena is dropped.
        (0..self.items.pages.len()).map(|page| unsafe { &*self.written(page) })
    }

    fn written(&self, page: usize) -> *mut [T] {
        let len = (self.items.len - page * Self::PAGE_LEN).min(Self::PAGE_LEN);
        ptr::slice_from_raw_parts_mut(self.items.pages[page].as_ptr(), len)
    }
}

impl<T> Drop for Arena<T> {
    fn drop(&mut self) {
        for page in 0..self.items.pages.len() {
            // SAFETY: each written item is dropped once, and each page freed with its own layout.
            unsafe {
                ptr::drop_in_place(self.written(page));
                alloc::dealloc(self.items.pages[page].as_ptr().cast(), Self::layout(page));
            }
        }
    }
}

/// The items that an [`Arena`] held at one moment. The arena may go on growing meanwhile.
pub(super) struct Snapshot<T> {
    pages: Vec<NonNull<T>>,
    len: usize,
}

// SAFETY: it only hands out shared items. `Arena` also drops them, so `owns` requires `T: Send`.
unsafe impl<T: Sync> Send for Snapshot<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Snapshot<T> {}

impl<T> Snapshot<T> {
    pub fn new() -> Self {
        Snapshot { pages: Vec::new(), len: 0 }
    }

    /// Takes in the items that `arena` has gained.
    ///
    /// # Safety
    /// It must always be the same arena, which must outlive every use of the snapshot.
    pub unsafe fn catch_up(&mut self, arena: &Arena<T>) {
        self.pages.extend(&arena.items.pages[self.pages.len()..]);
        self.len = arena.items.len;
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &T {
        let id = id as usize;
        assert!(id < self.len);
        // SAFETY: every item below `len` has its page and has been written. The arena is alive,
        // and never moves, changes or removes an item.
        unsafe {
            let page = *self.pages.as_ptr().add(id >> Arena::<T>::PAGE_BITS);
            &*page.as_ptr().add(id & (Arena::<T>::PAGE_LEN - 1))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn items_stay_in_order_across_pages_and_are_dropped_once() {
        let (mut arena, counted) = (Arena::new(), Rc::new(()));
        for number in 0..300 {
            arena.push(([number; 4000], Rc::clone(&counted)));
        }
        assert!(arena.pages().count() > 2);
        assert!(arena.iter().map(|(numbers, _)| numbers[3999]).eq(0..300));
        assert!((0..300).all(|id| arena.get(id).0[0] == id));
        drop(arena);
        assert_eq!(Rc::strong_count(&counted), 1);
    }
}

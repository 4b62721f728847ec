//! The visited states, in the order in which they were found.

/// A list that grows a page at a time. It never copies its items nor holds twice their memory,
/// as a growing `Vec` does, and other threads can read them while it grows.
pub(in crate::search) struct Arena<T> {
    pages: Vec<Vec<T>>,
    len: usize,
}

impl<T> Arena<T> {
    /// A page takes about 256 KiB, and at least one item.
    const PAGE_BITS: u32 = 18u32.saturating_sub(size_of::<T>().next_power_of_two().ilog2());
    const PAGE_MASK: usize = (1 << Self::PAGE_BITS) - 1;

    pub fn new() -> Self {
        Arena { pages: Vec::new(), len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len & Self::PAGE_MASK == 0 {
            self.pages.push(Vec::with_capacity(Self::PAGE_MASK + 1));
        }
        self.pages[self.len >> Self::PAGE_BITS].push(item);
        self.len += 1;
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &T {
        let id = id as usize;
        assert!(id < self.len);
        // SAFETY: every page but the last is full, so each item below `len` has its page and place.
        unsafe {
            &*(*self.pages.as_ptr().add(id >> Self::PAGE_BITS)).as_ptr().add(id & Self::PAGE_MASK)
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flatten()
    }

    pub fn pages(&self) -> impl Iterator<Item = &[T]> {
        self.pages.iter().map(Vec::as_slice)
    }
}

/// The items that an [`Arena`] held at one moment. The arena may go on growing meanwhile.
pub(super) struct Snapshot<'a, T>(Vec<&'a [T]>);

impl<'a, T> Snapshot<'a, T> {
    pub fn new() -> Self {
        Snapshot(Vec::new())
    }

    /// Takes in the items that `arena` has gained.
    ///
    /// # Safety
    /// The arena must outlive every use of the snapshot.
    pub unsafe fn catch_up(&mut self, arena: &Arena<T>) {
        self.0.pop();
        for page in &arena.pages[self.0.len()..] {
            // SAFETY: a page never grows past the capacity that it began with, so its items stay
            // where they are, and no method changes or removes an item.
            self.0.push(unsafe { std::slice::from_raw_parts(page.as_ptr(), page.len()) });
        }
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &T {
        &self.0[id as usize >> Arena::<T>::PAGE_BITS][id as usize & Arena::<T>::PAGE_MASK]
    }
}

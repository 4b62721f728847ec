//! What depends on the processor or the operating system. It changes the speed and nothing else.

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub(super) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// A bit for each of the `bytes` that equals `wanted`.
#[inline(always)]
pub(super) fn positions_of(wanted: u8, bytes: &[u8; 16]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of x86-64, and the load reads exactly the array.
    unsafe {
        use std::arch::x86_64::*;
        let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted as i8))) as u32
    }
    #[cfg(not(target_arch = "x86_64"))]
    portable_positions_of(wanted, bytes)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn portable_positions_of(wanted: u8, bytes: &[u8; 16]) -> u32 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let in_half = |half: u64| {
        let differences = half ^ (u64::from(wanted) * 0x0101_0101_0101_0101);
        let zero_bytes = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        // Gathers the highest bit of each byte in the highest byte.
        (zero_bytes.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    };
    let bytes = u128::from_le_bytes(*bytes);
    in_half(bytes as u64) | in_half((bytes >> 64) as u64) << 8
}

pub(super) const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Asks for huge pages under the `bytes` that have been allocated at `start`. Probes at random
/// addresses otherwise spend most of their time in page walks.
pub(super) fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    let skipped = start.align_offset(HUGE_PAGE_BYTES);
    let bytes = bytes.saturating_sub(skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if bytes > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes the contents of no memory.
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), bytes, libc::MADV_HUGEPAGE)
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Dice;

    #[test]
    fn every_processor_finds_the_same_positions() {
        let mut dice = Dice::new(1);
        for _ in 0..2000 {
            let mut byte = || [0, 1, 0x7f, 0x80, 0x81, 0xff][dice.below(6)];
            let (wanted, bytes) = (byte(), std::array::from_fn(|_| byte()));
            let expected: u32 = (0..16).filter(|&at| bytes[at] == wanted).map(|at| 1 << at).sum();
            assert_eq!(positions_of(wanted, &bytes), expected);
            assert_eq!(portable_positions_of(wanted, &bytes), expected);
        }
    }
}

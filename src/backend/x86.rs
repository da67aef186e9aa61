//! x86

#[inline(always)]
pub fn opaque(mut word: u64) -> u64 {
    // SAFETY: the assembly is empty.
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags))
    };
    word
}

//! What the two x86-64 back ends share.

use core::arch::asm;

/// Returns `word` with its origin hidden. It costs no instruction, and stops two rewrites that slow
/// the generator: a rotation (`rorx`, which keeps its operand) into a copy and a shift, and two
/// shifts into `shld`.
#[inline(always)]
pub fn opaque(mut word: u64) -> u64 {
    // SAFETY: the assembly is only a comment.
    unsafe { asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags)) };
    word
}

/// Like [`opaque`], but not `pure`, so a running XOR is neither made into a tree nor moved.
#[inline(always)]
pub fn in_order(mut word: u64) -> u64 {
    // SAFETY: the assembly is only a comment.
    unsafe { asm!("/* {} */", inout(reg) word, options(nomem, nostack, preserves_flags)) };
    word
}

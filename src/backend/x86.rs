//! What the two x86-64 back ends share.

use core::arch::asm;

/// Returns `word` with its origin hidden. It costs no instruction, and stops three rewrites that
/// slow the generator: a rotation (`rorx`, which keeps its operand) into a copy and a shift, two
/// shifts into `shld`, and a running XOR into a tree that outgrows the registers.
#[inline(always)]
pub fn opaque(mut word: u64) -> u64 {
    // SAFETY: the assembly is only a comment.
    unsafe { asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags)) };
    word
}

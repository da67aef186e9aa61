//! Barriers and single instructions for the compact engines, where words have 32 bits.
#![allow(unsafe_code)]

/// Returns `word`, but the optimizer no longer knows how it was computed. So it cannot turn a mask
/// back into a branch.
#[inline(always)]
pub fn opaque(word: u32) -> u32 {
    #[cfg(any(target_arch = "arm", target_arch = "riscv32", target_arch = "x86"))]
    // SAFETY: the assembly is empty.
    unsafe {
        let mut word = word;
        core::arch::asm!("/* {0} */", inout(reg) word, options(nomem, nostack, preserves_flags));
        word
    }
    #[cfg(not(any(target_arch = "arm", target_arch = "riscv32", target_arch = "x86")))]
    core::hint::black_box(word)
}

/// Keeps a chain of operations as it is written. Only speed and size depend on this.
#[inline(always)]
pub fn in_order(word: u32) -> u32 {
    #[cfg(target_arch = "arm")]
    // SAFETY: the assembly is empty.
    unsafe {
        let mut word = word;
        core::arch::asm!("/* {0} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        word
    }
    #[cfg(not(target_arch = "arm"))]
    if cfg!(target_arch = "riscv32") { opaque(word) } else { word }
}

/// The low and high halves of a carry-less product.
#[cfg(target_feature = "zbkc")]
#[cfg_attr(serial, allow(dead_code))]
#[inline(always)]
pub fn carryless_product(x: u32, y: u32) -> (u32, u32) {
    let (low, high);
    // SAFETY: the target has Zbkc, and the instructions touch only their operands.
    unsafe {
        core::arch::asm!("clmul {}, {}, {}", lateout(reg) low, in(reg) x, in(reg) y, options(pure, nomem, nostack));
        core::arch::asm!("clmulh {}, {}, {}", lateout(reg) high, in(reg) x, in(reg) y, options(pure, nomem, nostack));
    }
    (low, high)
}

/// `serial::authenticate`, through the carry flag: 11 instructions a bit, where the compiler takes 17.
#[cfg(all(thumb2, serial))]
#[inline(always)]
pub fn authenticate([a0, a1, r0, r1]: &mut [u32; 4], plain: u8, output: u16) {
    // SAFETY: the instructions touch only their operands and the flags.
    unsafe {
        core::arch::asm!(
            "2: lsrs {plain}, #1",
            "sbcs {skip}, {skip}",
            "bic {masked}, {r0}, {skip}", "eors {a0}, {masked}",
            "bic {masked}, {r1}, {skip}", "eors {a1}, {masked}",
            "lsrs {output}, #2", "rrxs {r1}, {r1}", "rrx {r0}, {r0}",
            "subs {bits}, #1",
            "bne 2b",
            a0 = inout(reg) *a0, a1 = inout(reg) *a1, r0 = inout(reg) *r0, r1 = inout(reg) *r1,
            plain = inout(reg) plain => _, output = inout(reg) output => _, bits = inout(reg) 8 => _,
            skip = inout(reg) 0 => _, masked = out(reg) _,
            options(pure, nomem, nostack),
        );
    }
}

//! Barriers and shifts for the compact engine on AVR and MSP430, where words have 16 bits.
//!
//! These cores shift by one bit an instruction. The compiler does not chain such shifts across
//! registers, so its taps are much slower than these.
#![allow(unsafe_code)]

use core::arch::asm;

/// Repeats some instructions `$count` times. They are not `pure`, so they stay in order with the reads.
macro_rules! repeat {
    ($count:expr, [$($line:literal),*], $($operands:tt)*) => {
        // SAFETY: the instructions touch only their operands and the flags.
        unsafe {
            asm!(".rept {count}", $($line,)* ".endr", $($operands)*, count = const $count, options(nostack))
        }
    };
}

/// Evaluates `$body` with `$name` as a constant equal to `$value`, which is one of `$cases`.
macro_rules! with_constant {
    ($name:ident = $value:expr, [$($case:literal)*], $body:expr) => {
        match $value {
            $($case => { const $name: usize = $case; $body })*
            _ => {}
        }
    };
}

/// Reads afresh for every tap. Otherwise the compiler copies the whole state to the stack.
#[inline(always)]
fn read<T: Copy>(value: &T) -> T {
    // SAFETY: a reference is valid to read.
    unsafe { core::ptr::read_volatile(value) }
}

/// The 16 bits that start at bit `index`, shifted there from the nearest byte.
#[cfg(target_arch = "avr")]
#[inline(always)]
pub fn tap(words: &[u16; 8], index: usize) -> u16 {
    // SAFETY: the sizes are equal, and any bits are valid bytes.
    let bytes: &[u8; 16] = unsafe { &*words.as_ptr().cast() };
    // SAFETY: the range is checked, and on AVR nothing needs alignment.
    let pair = |at: usize| read(unsafe { &*bytes[at..at + 2].as_ptr().cast::<u16>() });
    let (at, shift) = (index / 8, index % 8);
    let mut word = pair(if shift > 4 { at + 1 } else { at });
    with_constant!(SHIFT = shift, [1 2 3 4], repeat!(
        SHIFT, ["lsr {1}", "ror {0:h}", "ror {0:l}"], inout(reg_pair) word, inout(reg) read(&bytes[at + 2]) => _
    ));
    with_constant!(SHIFT = shift, [5 6 7], repeat!(
        8 - SHIFT, ["lsl {1}", "rol {0:l}", "rol {0:h}"], inout(reg_pair) word, inout(reg) read(&bytes[at]) => _
    ));
    word
}

/// The 16 bits that start at bit `index`, shifted there from the nearest word.
#[cfg(target_arch = "msp430")]
#[inline(always)]
pub fn tap(words: &[u16; 8], index: usize) -> u16 {
    let (at, shift) = (index / 16, index % 16);
    let mut word = read(&words[if shift > 8 { at + 1 } else { at }]);
    with_constant!(SHIFT = shift, [1 2 3 4 5 6 7 8], repeat!(
        SHIFT, ["rrc {1}", "rrc {0}"], inout(reg) word, inout(reg) read(&words[at + 1]) => _
    ));
    with_constant!(SHIFT = shift, [9 10 11 12 13 14 15], repeat!(
        16 - SHIFT, ["rla {1}", "rlc {0}"], inout(reg) word, inout(reg) read(&words[at]) => _
    ));
    word
}

/// Returns `word`, but the optimizer no longer knows how it was computed. It costs nothing.
#[inline(always)]
pub fn opaque(mut word: u16) -> u16 {
    #[cfg(target_arch = "avr")]
    repeat!(0, ["/* {0} */"], inout(reg_pair) word);
    #[cfg(target_arch = "msp430")]
    repeat!(0, ["/* {0} */"], inout(reg) word);
    word
}

pub use opaque as in_order;

/// `serial::authenticate`, through the carry flag and with nothing spilled.
#[cfg(target_arch = "avr")]
#[inline(always)]
pub fn authenticate([a0, a1, a2, a3, r0, r1, r2, r3]: &mut [u16; 8], plain: u8, output: u16) {
    // SAFETY: the instructions touch only their operands and the flags.
    unsafe {
        asm!(
            "ldi {count}, 8",
            "2: lsr {plain}",
            "sbc {mask}, {mask}",
            "mov r0, {r0:l}", "and r0, {mask}", "eor {a0:l}, r0",
            "mov r0, {r0:h}", "and r0, {mask}", "eor {a0:h}, r0",
            "mov r0, {r1:l}", "and r0, {mask}", "eor {a1:l}, r0",
            "mov r0, {r1:h}", "and r0, {mask}", "eor {a1:h}, r0",
            "mov r0, {r2:l}", "and r0, {mask}", "eor {a2:l}, r0",
            "mov r0, {r2:h}", "and r0, {mask}", "eor {a2:h}, r0",
            "mov r0, {r3:l}", "and r0, {mask}", "eor {a3:l}, r0",
            "mov r0, {r3:h}", "and r0, {mask}", "eor {a3:h}, r0",
            "lsr {output:h}", "ror {output:l}", "lsr {output:h}", "ror {output:l}",
            "ror {r3:h}", "ror {r3:l}", "ror {r2:h}", "ror {r2:l}",
            "ror {r1:h}", "ror {r1:l}", "ror {r0:h}", "ror {r0:l}",
            "dec {count}",
            "brne 2b",
            a0 = inout(reg_pair) *a0, a1 = inout(reg_pair) *a1, a2 = inout(reg_pair) *a2, a3 = inout(reg_pair) *a3,
            r0 = inout(reg_pair) *r0, r1 = inout(reg_pair) *r1, r2 = inout(reg_pair) *r2, r3 = inout(reg_pair) *r3,
            plain = inout(reg) plain => _,
            output = inout(reg_pair) output => _,
            mask = out(reg) _,
            count = out(reg_upper) _,
            options(nomem, nostack),
        );
    }
}

/// `serial::authenticate`, through the carry flag. The accumulator stays in memory.
#[cfg(target_arch = "msp430")]
#[inline(always)]
pub fn authenticate([sum @ .., r0, r1, r2, r3]: &mut [u16; 8], plain: u8, output: u16) {
    // SAFETY: the instructions touch only their operands, the flags and the 8 bytes of `sum`.
    unsafe {
        asm!(
            "2: rrc {plain}",
            "subc {skip}, {skip}",
            "mov {r0}, {masked}", "bic {skip}, {masked}", "xor {masked}, 0({sum})",
            "mov {r1}, {masked}", "bic {skip}, {masked}", "xor {masked}, 2({sum})",
            "mov {r2}, {masked}", "bic {skip}, {masked}", "xor {masked}, 4({sum})",
            "mov {r3}, {masked}", "bic {skip}, {masked}", "xor {masked}, 6({sum})",
            "rrc {output}", "rrc {output}", "rrc {r3}", "rrc {r2}", "rrc {r1}", "rrc {r0}",
            "dec {bits}",
            "jnz 2b",
            sum = in(reg) sum.as_mut_ptr(),
            r0 = inout(reg) *r0, r1 = inout(reg) *r1, r2 = inout(reg) *r2, r3 = inout(reg) *r3,
            plain = inout(reg) u16::from(plain) => _, output = inout(reg) output => _,
            bits = inout(reg) 8_u16 => _, skip = out(reg) _, masked = out(reg) _,
            options(nostack),
        );
    }
}

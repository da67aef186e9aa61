//! The engine for speed on 32-bit cores: four bytes of input at a time.

use super::instructions::opaque;
use super::product::middle;
use super::registers::{Registers, zeros};
use super::split::split;
use crate::generator::Schedule;
use crate::piece::Piece;
use core::mem;
use core::sync::atomic::{Ordering, compiler_fence};
use zeroize::Zeroize;

#[repr(C)]
pub struct Engine {
    registers: Registers,
    /// The accumulator, then its shift register.
    authenticator: [u32; 4],
    /// The word of authentication stream that follows the shift register.
    upcoming: u32,
    /// The unused keystream of the current word. As it leaves at the bottom, plaintext enters at the
    /// top, so a used-up word is the one to authenticate.
    word: u32,
    /// The first word of a pair, kept until the second is complete.
    first: u32,
    /// The bytes of input so far, modulo 8.
    position: u8,
}

impl Engine {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            registers: Registers::new(),
            authenticator: zeros(),
            upcoming: 0,
            word: 0,
            first: 0,
            position: 0,
        }
    }

    #[inline(always)]
    pub fn start(
        &mut self,
        schedule: Schedule,
        key: &[u8; 16],
        nonce: &[u8; 12],
        _expected: usize,
    ) {
        self.registers.initialize(schedule, key, nonce, &mut self.authenticator);
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn absorb(&mut self, mut piece: Piece<'_>) {
        while !piece.input().is_empty() {
            if self.position.is_multiple_of(4) {
                self.generate();
                if let Some(plain) = take(&mut piece, self.word) {
                    self.position = self.position.wrapping_add(4);
                    self.authenticate(u32::from_le_bytes(plain));
                    continue;
                }
            }
            let Some([plain]) = take(&mut piece, self.word) else { return };
            self.word = self.word >> 8 | u32::from(plain) << 24;
            self.position = self.position.wrapping_add(1);
            if self.position.is_multiple_of(4) {
                self.authenticate(self.word);
            }
        }
    }

    /// Clocks the generator for one word of input.
    #[inline(never)]
    fn generate(&mut self) {
        let registers = &mut self.registers;
        // Two steps in line pay only where both registers stay in the CPU's.
        (self.word, self.upcoming) = if cfg!(all(any(thumb2, target_arch = "riscv32"), not(small)))
        {
            let first = opaque(registers.step_inline());
            // Mixed together, the steps would spill.
            compiler_fence(Ordering::SeqCst);
            split(first, opaque(registers.step_inline()))
        } else {
            split(registers.step(), registers.step())
        };
    }

    /// Adds the word `m`, which ends at `position`, to the accumulator.
    ///
    /// With `A`, `B` and `C` as successive 64-bit windows of the stream, 32 bits apart, a pair of
    /// words adds `m0 A + m1 B` to the low half and `m0 B + m1 C` to the high half. Karatsuba's trick
    /// needs three products, not four: each half is `(m0 + m1) B` plus `m0 (A + B)` or `m1 (B + C)`.
    #[cfg_attr(optimized, inline(always))]
    fn authenticate(&mut self, m: u32) {
        let ([low, high, r0, r1], r2) = (&mut self.authenticator, self.upcoming);
        let own = middle(m, *r0 ^ *r1, *r1 ^ r2);
        if self.position % 8 == 4 {
            *low ^= own;
            self.first = m;
        } else {
            *high ^= own;
            let shared = middle(m ^ self.first, *r0, *r1);
            *low ^= shared;
            *high ^= shared;
        }
        (*r0, *r1) = (*r1, r2);
    }

    /// Pads with a one bit, then with zeros to the end of a pair of words. The zeros select nothing,
    /// so the generator need not run for them.
    #[cfg_attr(optimized, inline(always))]
    pub fn tag(&mut self) -> u64 {
        let used = self.position % 4;
        let mut m = (self.word >> 8 | 1 << 24) >> (24 - 8 * used);
        self.position = (self.position - used).wrapping_add(4);
        loop {
            self.authenticate(m);
            if self.position.is_multiple_of(8) {
                return u64::from(self.authenticator[0]) | u64::from(self.authenticator[1]) << 32;
            }
            (m, self.position) = (0, 0);
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.authenticator.zeroize();
        self.upcoming.zeroize();
        self.word.zeroize();
        self.first.zeroize();
    }
}

/// Takes up to four bytes off the front of `piece`, applies `keystream` as it asks, and returns
/// their plaintext.
#[cfg_attr(optimized, inline(always))]
fn take<const N: usize>(piece: &mut Piece<'_>, keystream: u32) -> Option<[u8; N]> {
    let input: [u8; N] = *piece.input().first_chunk()?;
    let mut word = [0; 4];
    *word.first_chunk_mut()? = input;
    let output = *(u32::from_le_bytes(word) ^ keystream).to_le_bytes().first_chunk()?;
    match piece {
        Piece::Associated(bytes) | Piece::Verify(bytes) => *bytes = bytes.get(N..)?,
        Piece::Seal(bytes) | Piece::Open(bytes) => {
            let (first, rest) = mem::take(bytes).split_first_chunk_mut()?;
            (*first, *bytes) = (output, rest);
        }
    }
    Some(if matches!(piece, Piece::Open(_) | Piece::Verify(_)) { output } else { input })
}

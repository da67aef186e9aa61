//! The generator, a word at a time.

use super::instructions::in_order;
use super::terms::evaluate;
use crate::generator::{Schedule, padded_nonce};
use crate::word::Taps;
use zeroize::Zeroize;

#[cfg(narrow)]
pub type Word = u16;
#[cfg(not(narrow))]
pub type Word = u32;

pub const WORD_BITS: usize = Word::BITS as usize;
pub const WORDS: usize = 128 / WORD_BITS;

/// 128 bits.
pub type Words = [Word; WORDS];

/// Makes `Words` from an expression for each. A loop would stay a loop at opt-level z, or become a
/// call to `memmove`, which is larger than all that it replaces.
macro_rules! words {
    ($index:pat => $word:expr) => {{
        #[cfg(narrow)]
        let words = words!($index => $word; 0 1 2 3 4 5 6 7);
        #[cfg(not(narrow))]
        let words = words!($index => $word; 0 1 2 3);
        words
    }};
    ($index:pat => $word:expr; $($value:literal)*) => {
        [$(match $value as usize { $index => $word }),*]
    };
}

#[cfg(any(serial, test))]
pub(super) use words;

/// Zeros, without a call to `memset`.
#[inline(always)]
pub fn zeros() -> Words {
    words!(_ => in_order(0))
}

/// Both registers, complemented for the sake of `terms`.
#[repr(C)]
pub struct Registers {
    s: Words,
    b: Words,
}

impl Registers {
    #[inline(always)]
    pub fn new() -> Self {
        Self { s: [0; WORDS], b: [0; WORDS] }
    }

    /// Runs the initialization, and leaves the last 128 bits of its output in `authenticator`.
    #[cfg_attr(optimized, inline(always))]
    pub fn initialize(
        &mut self,
        schedule: Schedule,
        key: &[u8; 16],
        nonce: &[u8; 12],
        authenticator: &mut Words,
    ) {
        let (key, nonce) = (Bytes(key), Bytes(&padded_nonce(nonce)));
        self.s = words!(index => in_order(!nonce.tap(index * WORD_BITS)));
        self.b = words!(index => in_order(!key.tap(index * WORD_BITS)));
        for step in 0..schedule.clocks() / WORD_BITS {
            // Amending what an ordinary step appended saves a copy of the formulas.
            let y = self.step();
            let ([.., f], [.., g]) = (&mut self.s, &mut self.b);
            [*f, *g] = schedule.feed(step * WORD_BITS, [*f, *g, y], &key);
            authenticator[step % WORDS] = y;
        }
    }

    /// Advances by one word, and returns the output.
    #[inline(never)]
    pub fn step(&mut self) -> Word {
        self.step_inline()
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn step_inline(&mut self) -> Word {
        let [f, g, y] = evaluate(&self.s, &self.b);
        self.s = words!(index => *self.s.get(index + 1).unwrap_or(&f));
        self.b = words!(index => *self.b.get(index + 1).unwrap_or(&g));
        y
    }
}

impl Drop for Registers {
    fn drop(&mut self) {
        self.s.zeroize();
        self.b.zeroize();
    }
}

/// A key or a padded nonce, read at multiples of the word size.
struct Bytes<'a>(&'a [u8; 16]);

impl Taps for Bytes<'_> {
    type Word = Word;

    #[cfg_attr(optimized, inline(always))]
    fn tap(&self, index: usize) -> Word {
        Word::from_le_bytes(self.0.as_chunks().0[index / WORD_BITS % WORDS])
    }
}

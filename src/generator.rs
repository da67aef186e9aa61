//! The two registers, and how each version initializes them.

use crate::feedback::{f, g, y};
use crate::word::{Taps, Word};

/// What `s` starts with: the nonce, 31 ones and a zero. `b` starts with the key.
#[inline(always)]
pub fn padded_nonce(nonce: &[u8; 12]) -> [u8; 16] {
    let mut padded = [0xff; 16];
    let [start @ .., _, _, _, last] = &mut padded;
    (*start, *last) = (*nonce, 0x7f);
    padded
}

/// An initialization. It is all that differs between the versions.
#[derive(Clone, Copy, Debug)]
pub enum Schedule {
    #[cfg(feature = "v1")]
    V1,
    V2,
}

impl Schedule {
    /// The clocks before the first bit of input.
    #[inline(always)]
    pub const fn clocks(self) -> usize {
        match self {
            #[cfg(feature = "v1")]
            Self::V1 => 384,
            Self::V2 => 512,
        }
    }

    /// What is appended to `s` and to `b` at `clock`, given the formulas' values there.
    #[inline(always)]
    pub fn feed<W: Word>(
        self,
        clock: usize,
        [f, g, y]: [W; 3],
        key: &impl Taps<Word = W>,
    ) -> [W; 2] {
        match (self, clock) {
            (Self::V2, 0..320) => [f ^ y, g ^ y],
            (Self::V2, 320..384) => [f ^ y ^ key.tap(clock - 256), g ^ y ^ key.tap(clock - 320)],
            #[cfg(feature = "v1")]
            (Self::V1, 0..256) => [f ^ y, g ^ y],
            #[cfg(feature = "v1")]
            (Self::V1, 256..384) => [f ^ key.tap(clock - 256), g],
            _ => [f, g],
        }
    }
}

/// The values of `f`, `g` and `y` in one state.
#[inline(always)]
pub fn evaluate<R: Taps>(s: &R, b: &R) -> [R::Word; 3] {
    [f(s), g(s.tap(0), b), y(s, b)]
}

/// A shift register of 128 bits that moves a word at a time.
#[cfg(any(wide, feature = "hazmat"))]
pub trait Register: Taps {
    /// Drops the first word and appends `word`.
    fn shift_in(&mut self, word: Self::Word);
}

/// The linear register `s` and the nonlinear register `b`.
#[cfg(any(wide, feature = "hazmat"))]
pub struct Generator<R> {
    pub s: R,
    pub b: R,
}

#[cfg(any(wide, feature = "hazmat"))]
impl<R: Register> Generator<R> {
    /// Advances by one word from `clock`, as `schedule` says, and returns the output.
    #[inline(always)]
    pub fn step(
        &mut self,
        schedule: Schedule,
        clock: usize,
        key: &impl Taps<Word = R::Word>,
    ) -> R::Word {
        // Both registers wait for the output, so it starts first.
        let y = y(&self.s, &self.b);
        let g = g(self.s.tap(0), &self.b);
        let [into_s, into_b] = schedule.feed(clock, [f(&self.s), g, y], key);
        self.s.shift_in(into_s);
        self.b.shift_in(into_b);
        y
    }
}

//! The generator after initialization, for one message.
//!
//! From then on only `g` is serial. Each register is written out as a tape of all the bits that have
//! passed through it, so that the other two formulas can run many clocks at once:
//!
//! - `g` runs 32 clocks a step, in scalar registers.
//! - `f` is linear, and squaring a binary polynomial doubles its exponents. After three squarings the
//!   same taps relate whole *bytes* of the tape, which gives 32 bytes at once from the 128 before.
//! - `y` feeds nothing back, so it reads the finished tapes a vector at a time.

use super::bytes::{array, array_mut};
use super::isa::{Isa, Vector, swap_bits};
use super::pad::{PAD, Pad};
use super::windows::Windows;
use crate::feedback::{f, g, y};
use crate::generator::Register;
use crate::word::Taps;
use zeroize::{Zeroize, zeroize_bytes};

/// The bytes of tape in a register, in a step, and in one application of `f` to bytes.
const STATE: usize = 16;
const STEP: usize = 4;
const CHUNK: usize = 32;
/// The bytes of `s` before its present state that `f` on bytes reaches back to.
const HISTORY: usize = 128 - STATE;
/// The widest vector may start at any chunk.
const SLACK: usize = 32;

#[repr(C, align(32))]
pub struct Tapes {
    s: [u8; HISTORY + STATE + 2 * PAD + SLACK],
    b: [u8; STATE + 2 * PAD],
    /// How much of the history is filled, and how far the last run moved the state along the tapes.
    history: usize,
    advance: usize,
}

impl Tapes {
    pub const EMPTY: Self = Self { s: [0; _], b: [0; _], history: 0, advance: 0 };

    #[inline(always)]
    pub fn set_state(&mut self, s: u128, b: u128) {
        *array_mut(&mut self.s, HISTORY) = s.to_le_bytes();
        *array_mut(&mut self.b, 0) = b.to_le_bytes();
    }

    /// Fills `pad` for at least `wanted` bytes of input, or as many as it holds, and says how many.
    #[inline(always)]
    pub fn fill<I: Isa>(&mut self, isa: I, pad: &mut Pad, wanted: usize) -> usize {
        // A byte of input takes two of tape.
        let end = (2 * wanted.min(PAD)).next_multiple_of(STEP);
        let mut b = Windows::new(u128::from_le_bytes(*array(&self.b, self.advance)));
        if self.advance > 0 {
            *array_mut::<STATE>(&mut self.b, 0) = *array(&self.b, self.advance);
            *array_mut::<{ HISTORY + STATE }>(&mut self.s, 0) = *array(&self.s, self.advance);
        }

        let (mut at, mut emitted) = (0, 0);
        while emitted < end {
            if at + CHUNK <= end {
                self.extend(isa, &mut b, at, CHUNK / STEP);
            } else if at < end {
                self.extend(isa, &mut b, at, (end - at) / STEP);
            }
            // The output lags a chunk behind: its loads need not wait for recent stores, and the
            // vector units work beside the scalar ones.
            while emitted + I::Vector::BYTES <= at && emitted < end {
                self.emit(isa, pad, emitted);
                emitted += I::Vector::BYTES;
            }
            at += CHUNK;
        }
        self.history = HISTORY.min(self.history + end);
        self.advance = end;
        end / 2
    }

    /// Extends both tapes by `steps`, at most a chunk, from the state at byte `at`.
    #[inline(always)]
    fn extend<I: Isa>(&mut self, isa: I, b: &mut Windows, at: usize, steps: usize) {
        let s_tape: &mut [u8; HISTORY + STATE + CHUNK + SLACK] = array_mut(&mut self.s, at);
        if self.history + at >= HISTORY {
            for offset in (0..CHUNK).step_by(I::Vector::BYTES) {
                f(&ByteTaps(isa, &s_tape[offset..])).store(&mut s_tape[HISTORY + STATE + offset..]);
            }
        } else {
            let mut s = Windows::new(u128::from_le_bytes(*array(s_tape, HISTORY)));
            for word in s_tape[HISTORY + STATE..][..CHUNK].as_chunks_mut().0.iter_mut().take(steps)
            {
                let feedback = f(&s);
                s.shift_in(feedback);
                *word = feedback.to_le_bytes();
            }
        }

        let s_words = s_tape[HISTORY..].as_chunks().0;
        let b_words = array_mut::<CHUNK>(&mut self.b, at + STATE).as_chunks_mut().0;
        for (word, s0) in b_words.iter_mut().zip(s_words).take(steps) {
            let feedback = g(u32::from_le_bytes(*s0), b);
            b.shift_in(feedback);
            *word = feedback.to_le_bytes();
        }
    }

    /// Computes a vector of output from byte `at`, and deals its bits alternately into the pad.
    #[inline(always)]
    fn emit<I: Isa>(&self, isa: I, pad: &mut Pad, at: usize) {
        let length = I::Vector::BYTES + STATE;
        let output = y(
            &BitTaps(isa, &self.s[HISTORY + at..][..length]),
            &BitTaps(isa, &self.b[at..][..length]),
        );
        let (even, odd) = pad.outputs(at / 2);
        swap_bits(isa, isa.unzip_bits(output), 0x00f0_00f0_00f0_00f0, 4).store_unzipped(even, odd);
    }
}

impl Zeroize for Tapes {
    #[inline]
    fn zeroize(&mut self) {
        zeroize_bytes(&mut self.s);
        zeroize_bytes(&mut self.b);
    }
}

/// A tape whose taps count bits.
struct BitTaps<'a, I>(I, &'a [u8]);

impl<I: Isa> Taps for BitTaps<'_, I> {
    type Word = I::Vector;

    #[inline(always)]
    fn tap(&self, index: usize) -> I::Vector {
        let Self(isa, tape) = *self;
        if index.is_multiple_of(8) {
            return isa.load(&tape[index / 8..]);
        }
        let (at, shift) = (index / 64 * 8, index % 64);
        isa.load(&tape[at..]) >> shift | isa.load(&tape[at + 8..]) << (64 - shift)
    }
}

/// A tape whose taps count bytes.
struct ByteTaps<'a, I>(I, &'a [u8]);

impl<I: Isa> Taps for ByteTaps<'_, I> {
    type Word = I::Vector;

    #[inline(always)]
    fn tap(&self, index: usize) -> I::Vector {
        self.0.load(&self.1[index..])
    }
}

//! The generator after initialization, for one message.
//!
//! From then on only `g` is serial. Each register is written out as a tape of all the bits that have
//! passed through it, so that the other two formulas can run many clocks at once:
//!
//! - `g` runs 32 clocks a step, in scalar registers.
//! - `f` is linear, and squaring a binary polynomial doubles its exponents. After three squarings the
//!   same taps relate whole *bytes* of the tape, which gives 32 bytes at once from the 128 before.
//! - `y` feeds nothing back, so it reads the finished tapes a vector at a time.

use super::bytes::{array, array_mut, halves, set_halves};
use super::isa::{Isa, Vector, swap_bits};
use super::pad::{PAD, Pad};
use super::windows::{Tap, Windows};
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
    /// The present state of `b`.
    nonlinear: [u64; 2],
    /// How much of the history is filled, and how far the last run moved the state along the tapes.
    history: usize,
    advance: usize,
}

impl Tapes {
    pub const EMPTY: Self =
        Self { s: [0; _], b: [0; _], nonlinear: [0; 2], history: 0, advance: 0 };

    #[inline(always)]
    pub fn set_state(&mut self, s: [u64; 2], b: [u64; 2]) {
        set_halves(&mut self.s[HISTORY..], s);
        self.nonlinear = b;
    }

    /// Fills `pad` for at least `wanted` bytes of input, or as many as it holds, and says how many.
    #[inline(always)]
    pub fn fill<I: Isa>(&mut self, isa: I, pad: &mut Pad, wanted: usize) -> usize {
        // A byte of input takes two of tape.
        let end = 2 * wanted.next_multiple_of(STEP / 2).min(PAD);
        let mut b = Windows::new(isa, self.nonlinear);
        set_halves(&mut self.b, self.nonlinear);
        if self.advance > 0 {
            *array_mut::<{ HISTORY + STATE }>(&mut self.s, 0) = *array(&self.s, self.advance);
        }
        self.advance = end;

        self.extend_s(isa, 0);

        let mut at = 0;
        while at + CHUNK <= end {
            self.extend_s(isa, at + CHUNK);
            macro_rules! steps {
                ($($step:literal)*) => {$( self.step_b(isa, &mut b, at + STEP * $step); )*};
            }
            steps!(0 1 2 3);
            // The output lags a chunk behind: its loads need not wait for recent stores, and the
            // vector units work beside the scalar ones.
            self.emit_before(isa, pad, at);
            steps!(4 5 6 7);
            at += CHUNK;
        }
        for at in (at..end).step_by(STEP) {
            self.step_b(isa, &mut b, at);
        }
        let mut emitted = at.saturating_sub(CHUNK) / I::Vector::BYTES * I::Vector::BYTES;
        while emitted < end {
            self.emit(isa, pad, emitted);
            emitted += I::Vector::BYTES;
        }
        self.nonlinear = b.halves();
        self.history = HISTORY.min(self.history + self.advance);
        self.advance / 2
    }

    #[inline(always)]
    fn extend_s<I: Isa>(&mut self, isa: I, at: usize) {
        let Some(tape) = self.s[at..].first_chunk_mut::<{ HISTORY + STATE + CHUNK + SLACK }>() else { return };
        if self.history + at >= HISTORY {
            for at in (0..CHUNK).step_by(I::Vector::BYTES) {
                f(&ByteTaps(isa, &tape[at..])).store(&mut tape[HISTORY + STATE + at..]);
            }
        } else if at < self.advance {
            let mut s = Windows::new(isa, halves(&tape[HISTORY..]));
            for word in tape[HISTORY + STATE..][..CHUNK].as_chunks_mut().0 {
                let feedback = f(&s);
                *word = feedback.word().to_le_bytes();
                s.shift_in(feedback);
            }
        }
    }

    #[inline(always)]
    fn step_b<I: Isa>(&mut self, isa: I, b: &mut Windows<I>, at: usize) {
        let feedback = g(Tap::new(isa, u32::from_le_bytes(*array(&self.s, HISTORY + at))), b);
        *array_mut(&mut self.b, STATE + at) = feedback.word().to_le_bytes();
        b.shift_in(feedback);
    }

    #[inline(always)]
    fn emit_before<I: Isa>(&self, isa: I, pad: &mut Pad, at: usize) {
        let width = I::Vector::BYTES.max(CHUNK);
        if at >= width && at.is_multiple_of(width) {
            for offset in (0..width).step_by(I::Vector::BYTES) {
                self.emit(isa, pad, at - width + offset);
            }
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
        self.nonlinear.zeroize();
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
        let (at, shift) = (index / 8 / I::FUNNEL * I::FUNNEL, index % (8 * I::FUNNEL));
        isa.load(&tape[at..]) >> shift | isa.load(&tape[at + I::FUNNEL..]) << (8 * I::FUNNEL - shift)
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

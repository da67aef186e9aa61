//! The generator after initialization, for one message.
//!
//! From then on only `g` is serial. Each register is written out as a tape of all the bits that have
//! passed through it, so that the other two formulas can run many clocks at once:
//!
//! - `g` runs 32 clocks a step, in scalar registers.
//! - `f` is linear, and squaring a binary polynomial doubles its exponents. After three squarings the
//!   same taps relate whole *bytes* of the tape, which gives 32 bytes at once from the 128 before.
//! - `y` feeds nothing back, so it reads the finished tapes a vector at a time.
//!
//! A position `at` counts bytes of tape from the state that the present fill began in.

use super::bytes::{array, array_mut, halves, set_halves};
use super::isa::{Isa, Task, Vector};
use super::pad::{PAD, Pad};
use super::windows::{Tap, Windows};
use crate::feedback::{f, g, y};
use crate::generator::Register;
use crate::word::Taps;
use core::ops::Range;

/// The bytes of tape in a register, in a step, and in one application of `f` to bytes.
const STATE: usize = 16;
const STEP: usize = 4;
const CHUNK: usize = 32;
/// The bytes of `s` before its present state that `f` on bytes reaches back to.
const HISTORY: usize = 128 - STATE;
/// The most that one fill advances. A byte of input takes two of tape.
const SPAN: usize = 2 * PAD;
/// The widest vector is two chunks. The second half of it is not used.
const SLACK: usize = CHUNK;

#[repr(C, align(32))]
pub struct Tapes {
    s: [u8; HISTORY + STATE + SPAN + SLACK],
    b: [u8; STATE + SPAN],
    /// The state of `b` between fills.
    waiting: [u64; 2],
    /// How much of the history is filled, and how far the last fill advanced.
    history: usize,
    advance: usize,
}

impl Tapes {
    pub const EMPTY: Self = Self { s: [0; _], b: [0; _], waiting: [0; 2], history: 0, advance: 0 };

    /// `earlier_s` is `s` 128 clocks ago, if it is known and only `f` has fed it since.
    #[inline(always)]
    pub fn set_state(&mut self, s: [u64; 2], b: [u64; 2], earlier_s: Option<[u64; 2]>) {
        set_halves(&mut self.s[HISTORY..], s);
        self.waiting = b;
        if let Some(earlier_s) = earlier_s {
            set_halves(&mut self.s[HISTORY - STATE..], earlier_s);
            self.history = STATE;
        }
    }

    /// Fills `pad` for at least `wanted` bytes of input, or as many as it holds, and says how many.
    #[inline(always)]
    pub fn fill<I: Isa>(&mut self, isa: I, pad: &mut Pad, wanted: usize) -> usize {
        let end = 2 * wanted.min(PAD).next_multiple_of(STEP / 2);
        let previous = core::mem::replace(&mut self.advance, end);
        if previous > 0 {
            *array_mut::<{ HISTORY + STATE }>(&mut self.s, 0) = *array(&self.s, previous);
        }
        if self.history == HISTORY && end == SPAN {
            isa.enter(Fill::<true>(self, pad));
        } else {
            isa.enter(Fill::<false>(self, pad));
            self.history = HISTORY.min(self.history + end);
        }
        end / 2
    }

    /// `STEADY` says that the history is whole and the whole pad is wanted, as for most of a long
    /// message. The loop then has no conditions to keep in registers.
    #[inline(always)]
    fn run<I: Isa, const STEADY: bool>(&mut self, isa: I, pad: &mut Pad) {
        let (history, end) =
            if STEADY { (HISTORY, SPAN) } else { (self.history, self.advance.min(SPAN)) };
        let mut b = Windows::new(isa, self.waiting);
        set_halves(&mut self.b, b.halves());

        // `s` runs a chunk ahead of `b` and the output a chunk behind, so no load waits on a store.
        // The vector work comes in short bursts, which the CPU overlaps with the steps around them.
        let width = I::Vector::BYTES;
        let (mut at, mut emitted) = (0, 0);
        self.extend_s(isa, history, 0..end);
        while at + CHUNK <= end {
            macro_rules! steps {
                ($($step:literal)*) => {$( self.step_b(isa, &mut b, at + STEP * $step); )*};
            }
            // Narrower vectors do better in the plain loop below, which a compiler may widen.
            let due = width >= CHUNK && at > 0 && at.is_multiple_of(width);
            steps!(0);
            self.extend_s(isa, history, at + CHUNK..end);
            steps!(1 2);
            let output = if due { self.output(isa, at - width) } else { isa.splat(0) };
            steps!(3 4 5);
            if due {
                pad.deal(isa, output, (at - width) / 2);
                emitted = at;
            }
            steps!(6 7);
            at += CHUNK;
        }
        while at < end {
            self.step_b(isa, &mut b, at);
            at += STEP;
        }
        for index in emitted / width..end.div_ceil(width) {
            pad.deal(isa, self.output(isa, index * width), index * width / 2);
        }

        self.waiting = b.halves();
    }

    /// Writes the chunk of `s` that begins the `rest` of this fill.
    #[inline(always)]
    fn extend_s<I: Isa>(&mut self, isa: I, history: usize, rest: Range<usize>) {
        let at = rest.start;
        if rest.is_empty() {
            return;
        }
        let tape: &mut [u8; HISTORY + STATE + CHUNK + SLACK] = array_mut(&mut self.s, at);
        if history + at >= HISTORY {
            for at in (0..CHUNK).step_by(I::Vector::BYTES) {
                f(&ByteTaps(isa, &tape[at..])).store(&mut tape[HISTORY + STATE + at..]);
            }
        } else {
            let mut s = Windows::new(isa, halves(&tape[HISTORY..]));
            let steps = rest.len() / STEP;
            for word in tape[HISTORY + STATE..][..CHUNK].as_chunks_mut().0.iter_mut().take(steps) {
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
    fn output<I: Isa>(&self, isa: I, at: usize) -> I::Vector {
        let reach = I::Vector::BYTES + STATE;
        y(&BitTaps(isa, &self.s[HISTORY + at..][..reach]), &BitTaps(isa, &self.b[at..][..reach]))
    }
}

/// The loop needs every register, so it gets a function to itself.
struct Fill<'a, const STEADY: bool>(&'a mut Tapes, &'a mut Pad);

impl<const STEADY: bool> Task for Fill<'_, STEADY> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        self.0.run::<I, STEADY>(isa, self.1);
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

//! The engine for 64-bit hosts. It runs the generator ahead into a pad, then applies the pad to the
//! input. [`stepwise`] fills the pad of a short message, [`tape`] those of a longer one, and
//! [`slices`] those of 64 messages at once.

pub mod bytes;
pub mod isa;
mod lanes;
mod pad;
mod slices;
mod sorting;
mod stepwise;
mod tape;
mod transpose;
mod whole;
mod windows;

pub use sorting::run_batch;
pub use whole::{open, seal};

use crate::backend::dispatch;
use crate::generator::Schedule;
use crate::piece::Piece;
use crate::session::Keying;
use isa::{Isa, Task};
use pad::Pad;
use stepwise::{Initialize, Initialized};
use tape::Tapes;
use zeroize::optimization_barrier;

/// The stack that a call may leave secrets in, when the engine is held elsewhere. It costs time, so
/// it is cut close where `.ci/wiping` checks it: in builds for speed, on Linux.
pub const PIECE_STACK: usize = if cfg!(small) || !cfg!(target_os = "linux") { 2304 } else { 704 };
/// The same, for a call that makes the engine.
pub const MESSAGE_STACK: usize = size_of::<Engine>() + PIECE_STACK + 256;

/// The state of one message.
pub struct Engine {
    tapes: Tapes,
    pad: Pad,
    /// The input bytes that the pad covers, and how many of them have passed.
    ready: usize,
    used: usize,
    /// The input bytes beyond the pad that are known to come.
    expected: usize,
}

impl Engine {
    #[inline(always)]
    pub fn new() -> Self {
        Self { tapes: Tapes::EMPTY, pad: Pad::EMPTY, ready: 0, used: 0, expected: 0 }
    }

    /// Initializes a new engine, for `expected` bytes of input or more.
    #[inline]
    pub fn start(&mut self, schedule: Schedule, key: &[u8; 16], nonce: &[u8; 12], expected: usize) {
        dispatch(Start { engine: self, keying: &Keying { schedule, key, nonce }, expected });
    }

    #[inline]
    pub fn absorb(&mut self, mut piece: Piece<'_>) {
        dispatch(Absorb { engine: self, piece: &mut piece, done: 0 });
    }

    #[inline]
    pub fn tag(&mut self) -> u64 {
        self.pad.tag(self.used)
    }

    #[inline(always)]
    fn begin<I: Isa>(&mut self, isa: I, keying: &Keying<'_>, expected: usize) {
        let mut initialized = Initialized::EMPTY;
        isa.enter(Initialize { keying, input_len: 0, into: &mut initialized });
        self.tapes.set_state(isa, initialized.s, initialized.b);
        self.pad.set_authenticator(initialized.authenticator());
        self.expected = expected;
    }

    /// Processes `piece` from byte `done` on.
    #[inline(always)]
    fn feed<I: Isa>(&mut self, isa: I, piece: &mut Piece<'_>, mut done: usize) {
        let length = piece.input().len();
        while done < length {
            if self.used == self.ready {
                let wanted = self.expected.max(length - done);
                self.pad.restart(self.used);
                self.ready = self.tapes.fill(isa, &mut self.pad, wanted);
                self.expected = self.expected.saturating_sub(self.ready);
                self.used = 0;
            }
            let count = (length - done).min(self.ready - self.used);
            self.pad.apply(isa, self.used, piece, done..done + count);
            self.used += count;
            done += count;
        }
    }
}

impl Drop for Engine {
    #[inline(always)]
    fn drop(&mut self) {
        (self.tapes, self.pad) = (Tapes::EMPTY, Pad::EMPTY);
        optimization_barrier(self);
    }
}

struct Start<'a> {
    engine: &'a mut Engine,
    keying: &'a Keying<'a>,
    expected: usize,
}

impl Task for Start<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        self.engine.begin(isa, self.keying, self.expected);
    }
}

struct Absorb<'a, 'p> {
    engine: &'a mut Engine,
    piece: &'a mut Piece<'p>,
    done: usize,
}

impl Task for Absorb<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        self.engine.feed(isa, self.piece, self.done);
    }
}

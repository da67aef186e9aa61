//! The engine for 64-bit hosts. It runs the generator ahead into a pad, then applies the pad to the
//! input. [`tape`] fills pads for one message, and [`slices`] for 64 at once.

pub mod bytes;
pub mod isa;
pub mod lanes;
mod pad;
mod slices;
mod tape;
mod windows;

use crate::backend::dispatch;
use crate::generator::{Generator, Schedule, padded_nonce};
use crate::piece::Piece;
use bytes::halves;
use isa::{Isa, Task};
use pad::Pad;
use tape::Tapes;
use windows::{KeyTaps, Windows};
use zeroize::Zeroize;

/// The stack that a whole message, and one piece of one, may leave secrets in.
pub const MESSAGE_STACK: usize = size_of::<Engine>() + PIECE_STACK + 256;
pub const PIECE_STACK: usize = 768;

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
        self.expected = expected;
        dispatch(Start { engine: self, schedule, key, nonce });
    }

    #[inline]
    pub fn absorb(&mut self, mut piece: Piece<'_>) {
        self.absorb_from(&mut piece, 0);
    }

    #[inline]
    fn absorb_from(&mut self, piece: &mut Piece<'_>, done: usize) {
        if done < piece.input().len() {
            dispatch(Absorb { engine: self, piece, done });
        }
    }

    #[inline]
    pub fn tag(&mut self) -> u64 {
        self.pad.tag(self.used)
    }
}

impl Drop for Engine {
    #[inline]
    fn drop(&mut self) {
        self.tapes.wipe();
        self.pad.zeroize();
    }
}

struct Start<'a> {
    engine: &'a mut Engine,
    schedule: Schedule,
    key: &'a [u8; 16],
    nonce: &'a [u8; 12],
}

impl Task for Start<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let mut generator = Generator {
            s: Windows::new(isa, halves(&padded_nonce(self.nonce))),
            b: Windows::new(isa, halves(self.key)),
        };
        let mut authenticator = Windows::new(isa, [0; 2]);
        generator.initialize(self.schedule, &KeyTaps(isa, self.key), &mut authenticator);
        self.engine.tapes.set_state(generator.s.halves(), generator.b.halves());
        self.engine.pad.set_authenticator(authenticator.halves());
    }
}

struct Fill<'a> {
    engine: &'a mut Engine,
    wanted: usize,
}

impl Task for Fill<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> usize {
        self.engine.tapes.fill(isa, &mut self.engine.pad, self.wanted)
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
        let Self { engine, piece, mut done } = self;
        let length = piece.input().len();
        while done < length {
            if engine.used == engine.ready {
                let wanted = engine.expected.max(length - done);
                engine.pad.restart(engine.used);
                engine.ready = isa.enter(Fill { engine, wanted });
                engine.expected = engine.expected.saturating_sub(engine.ready);
                engine.used = 0;
            }
            let count = (length - done).min(engine.ready - engine.used);
            engine.pad.apply(isa, engine.used, piece, done..done + count);
            engine.used += count;
            done += count;
        }
    }
}

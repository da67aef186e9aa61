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
use crate::length::Prefix;
use crate::piece::Piece;
use crate::session::{Keying, scrubbed};
use bytes::halves;
use isa::{Isa, Task};
use pad::Pad;
use tape::Tapes;
use windows::{KeyTaps, Windows};
use zeroize::optimization_barrier;

/// The stack that a call may leave secrets in, if the engine is in it and if it is not.
pub const MESSAGE_STACK: usize = size_of::<Engine>() + PIECE_STACK + 256;
pub const PIECE_STACK: usize = 768;

/// Processes a whole message, and passes its tag to `conclude` before the stack is wiped.
#[inline(always)]
pub fn whole<T>(
    keying: Keying<'_>,
    associated_data: &[u8],
    mut text: Piece<'_>,
    conclude: impl FnOnce(u64) -> T,
) -> T {
    let mut engine = Engine::new();
    scrubbed::<PIECE_STACK, _>(|| {
        engine.start(keying.schedule, keying.key, keying.nonce, 0);
        dispatch(Whole { engine: &mut engine, associated_data, text: &mut text });
        conclude(engine.tag())
    })
}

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
        dispatch(Absorb { engine: self, piece: &mut piece, done: 0 });
    }

    #[inline]
    pub fn tag(&mut self) -> u64 {
        self.pad.tag(self.used)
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
    schedule: Schedule,
    key: &'a [u8; 16],
    nonce: &'a [u8; 12],
}

impl Task for Start<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self { engine, schedule, key, nonce } = self;
        let mut generator = Generator {
            s: Windows::new(isa, halves(&padded_nonce(nonce))),
            b: Windows::new(isa, halves(key)),
        };
        let key = KeyTaps(isa, key);
        // The last 128 clocks of output fill the authenticator.
        let filling = schedule.clocks() - 128;
        let mut clock = 0;
        while clock < filling {
            generator.step(schedule, clock, &key);
            generator.step(schedule, clock + 32, &key);
            clock += 64;
        }
        if matches!(schedule, Schedule::V2) {
            engine.tapes.set_history(generator.s.halves());
        }
        let mut authenticator = [0; 2];
        for half in &mut authenticator {
            let low = generator.step(schedule, clock, &key).word();
            let high = generator.step(schedule, clock + 32, &key).word();
            *half = u64::from(low) | u64::from(high) << 32;
            clock += 64;
        }
        engine.tapes.set_state(generator.s.halves(), generator.b.halves());
        engine.pad.set_authenticator(authenticator);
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

struct Whole<'a, 'p> {
    engine: &'a mut Engine,
    associated_data: &'a [u8],
    text: &'a mut Piece<'p>,
}

impl Task for Whole<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self { engine, associated_data, text } = self;
        let prefix = Prefix::new(associated_data.len() as u64);
        engine.expected = prefix.as_bytes().len() + associated_data.len() + text.input().len();
        engine.feed(isa, &mut Piece::Associated(prefix.as_bytes()), 0);
        engine.feed(isa, &mut Piece::Associated(associated_data), 0);
        engine.feed(isa, text, 0);
    }
}

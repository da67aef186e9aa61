//! A message that is all there at once.

use super::isa::{Isa, Task, Vector};
use super::pad::{Pad, Pads};
use super::stepwise::{Initialize, Initialized, SHORT};
use super::{Engine, PIECE_STACK};
use crate::backend::dispatch;
use crate::length::Prefix;
use crate::piece::Piece;
use crate::session::{Keying, scrubbed, verify};
use crate::{GrainError, Tag};
use zeroize::zeroize_bytes;

pub fn seal(keying: Keying<'_>, associated_data: &[u8], text: &mut [u8]) -> Tag {
    run(keying, associated_data, Piece::Seal(text), |tag| tag).to_le_bytes().into()
}

pub fn open(
    keying: Keying<'_>,
    associated_data: &[u8],
    text: &mut [u8],
    tag: &Tag,
) -> Result<(), GrainError> {
    // The right tag for a forgery is a secret too, so it never leaves the wiped frames.
    run(keying, associated_data, Piece::Open(text), |computed| verify(computed, tag))
        .inspect_err(|_| zeroize_bytes(text))
}

/// Processes a whole message, and passes its tag to `conclude` before the stack is wiped.
#[inline(always)]
fn run<T>(
    keying: Keying<'_>,
    associated_data: &[u8],
    text: Piece<'_>,
    conclude: impl FnOnce(u64) -> T,
) -> T {
    let prefix = Prefix::new(associated_data.len() as u64);
    let length = prefix.as_bytes().len() + associated_data.len() + text.input().len();
    let message =
        &mut Message { keying, header: [prefix.as_bytes(), associated_data], text, length };
    if length <= SHORT {
        let Pads([pad]) = &mut Pads([Pad::EMPTY]);
        return scrubbed::<PIECE_STACK, _>(|| conclude(dispatch(Short(message, pad))));
    }
    let mut engine = Engine::new();
    scrubbed::<PIECE_STACK, _>(|| conclude(dispatch(Long(message, &mut engine))))
}

struct Message<'a> {
    keying: Keying<'a>,
    header: [&'a [u8]; 2],
    text: Piece<'a>,
    length: usize,
}

struct Short<'a, 'm>(&'a mut Message<'m>, &'a mut Pad);

impl Task for Short<'_, '_> {
    type Output = u64;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> u64 {
        let Self(Message { keying, header, text, length }, pad) = self;
        let mut initialized = Initialized::EMPTY;
        isa.enter(Initialize { keying, input_len: *length, into: &mut initialized });
        pad.set_authenticator(initialized.authenticator());
        for at in (0..2 * *length).step_by(I::Vector::BYTES) {
            pad.deal(isa, isa.load(&initialized.output()[at..]), at / 2);
        }
        let mut at = 0;
        for bytes in header.iter().filter(|bytes| !bytes.is_empty()) {
            pad.apply(isa, at, &mut Piece::Associated(bytes), 0..bytes.len());
            at += bytes.len();
        }
        pad.apply(isa, at, text, 0..*length - at);
        pad.tag(*length)
    }
}

struct Long<'a, 'm>(&'a mut Message<'m>, &'a mut Engine);

impl Task for Long<'_, '_> {
    type Output = u64;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> u64 {
        let Self(Message { keying, header, text, length }, engine) = self;
        engine.begin(isa, keying, *length);
        for bytes in header {
            engine.feed(isa, &mut Piece::Associated(bytes), 0);
        }
        engine.feed(isa, text, 0);
        engine.tag()
    }
}

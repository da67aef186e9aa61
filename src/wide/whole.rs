//! A message that is all there at once.

use super::isa::{Isa, Task, Vector};
use super::pad::Pad;
use super::stepwise::{Initialize, Initialized, SHORT};
use super::{Engine, PIECE_STACK};
use crate::backend::dispatch;
use crate::length::Prefix;
use crate::piece::Piece;
use crate::session::{Keying, scrubbed};

/// Processes a whole message, and passes its tag to `conclude` before the stack is wiped.
#[inline(always)]
pub fn whole<T>(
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
        return scrubbed::<{ PIECE_STACK + size_of::<Pad>() }, _>(|| {
            conclude(dispatch(Short(message)))
        });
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

struct Short<'a, 'm>(&'a mut Message<'m>);

impl Task for Short<'_, '_> {
    type Output = u64;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> u64 {
        let Message { keying, header, text, length } = self.0;
        let (mut initialized, mut pad) = (Initialized::EMPTY, Pad::EMPTY);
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

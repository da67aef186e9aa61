//! The engines for 8-, 16- and 32-bit cores. They keep no buffers.
//!
//! `build.rs` picks one. `serial` takes the least flash, and suits the `narrow` cores, AVR and
//! MSP430. `wordwise` is about twice as fast on the others.

#[cfg_attr(narrow, path = "../backend/word16.rs")]
#[cfg_attr(not(narrow), path = "../backend/word32.rs")]
mod instructions;
mod registers;
mod terms;

#[cfg(any(serial, test))]
mod serial;
#[cfg(serial)]
pub use serial::Engine;

#[cfg(not(serial))]
mod product;
#[cfg(not(serial))]
mod split;
#[cfg(not(serial))]
mod wordwise;
#[cfg(not(serial))]
pub use wordwise::Engine;

use crate::length::Prefix;
use crate::piece::Piece;
use crate::session::{Keying, verify};
use crate::{GrainError, Tag};
use core::mem::{self, MaybeUninit};
use zeroize::Zeroize;

/// The stack that `run` may leave secrets in. It is cut close where it can be, since wiping it sets
/// the depth of a call.
const RUN_STACK: usize = match () {
    _ if !cfg!(optimized) => 1024 * size_of::<usize>(),
    _ if !cfg!(measured_frames) => 1024,
    _ if cfg!(narrow) => 144,
    _ if cfg!(all(thumb2, serial)) => 128,
    _ if cfg!(thumb2) => 200,
    _ if cfg!(target_arch = "arm") => 240,
    _ => 320,
};

/// The stack that starting a message in pieces, and one piece of it, may leave secrets in.
pub const MESSAGE_STACK: usize = RUN_STACK + 128;
pub const PIECE_STACK: usize = RUN_STACK;

#[inline(always)]
pub fn seal(keying: Keying<'_>, associated_data: &[u8], text: &mut [u8]) -> Tag {
    let tag = run(keying, associated_data, text, None);
    wipe_stack();
    tag.to_le_bytes().into()
}

#[inline(always)]
pub fn open(
    keying: Keying<'_>,
    associated_data: &[u8],
    text: &mut [u8],
    tag: &Tag,
) -> Result<(), GrainError> {
    let accepted = run(keying, associated_data, text, Some(tag)) as u8 == 1;
    wipe_stack();
    if accepted { Ok(()) } else { Err(GrainError::InvalidTag) }
}

/// Seals a message and returns its tag, or opens one and returns 1 if `received` is its tag.
///
/// One function does both, to spare flash. The right tag for a forgery is a secret too, so it never
/// leaves this frame.
#[inline(never)]
fn run(keying: Keying<'_>, associated_data: &[u8], text: &mut [u8], received: Option<&Tag>) -> u64 {
    let mut engine = Engine::new();
    engine.start(keying.schedule, keying.key, keying.nonce, 0);
    engine.absorb(Piece::Associated(Prefix::new(associated_data.len() as u64).as_bytes()));
    engine.absorb(Piece::Associated(associated_data));
    engine.absorb(if received.is_some() { Piece::Open(text) } else { Piece::Seal(text) });
    let computed = engine.tag();
    if cfg!(measured_frames) {
        // The caller wipes the whole frame, so this spares the flash of a second wipe.
        mem::forget(engine);
    }
    let Some(received) = received else { return computed };
    verify(computed, received).inspect_err(|_| text.iter_mut().zeroize()).is_ok().into()
}

/// `zeroize_stack`, without the flash and the extra frame of the `memset` that it calls.
#[inline(never)]
fn wipe_stack() {
    const WORDS: usize = RUN_STACK / size_of::<usize>();
    // Unrolled, the loop would be a sixth of a narrow core's flash.
    let count = if cfg!(narrow) { instructions::opaque(WORDS as _) as usize } else { WORDS };
    [MaybeUninit::<usize>::uninit(); WORDS].iter_mut().take(count).for_each(Zeroize::zeroize);
}

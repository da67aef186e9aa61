//! One message: length prefix, associated data, text, tag. Whole and piecewise calls share it.

use crate::engine::Engine;
use crate::generator::Schedule;
use crate::length::Prefix;
use crate::piece::Piece;
use crate::{GrainError, Tag};
use subtle::ConstantTimeEq;
use zeroize::zeroize_stack;

// Each engine runs a whole message its own way: for speed on a host, for size on a microcontroller.
pub use crate::engine::{open, seal};

/// What a message is sealed under.
#[derive(Clone, Copy)]
pub struct Keying<'a> {
    pub schedule: Schedule,
    pub key: &'a [u8; 16],
    pub nonce: &'a [u8; 12],
}

/// Initializes `engine` and feeds it the length prefix. `expected` is how many more bytes are known
/// to follow: a hint, which lets the engine work ahead.
#[inline(always)]
pub fn start(engine: &mut Engine, keying: Keying<'_>, associated_len: u64, expected: usize) {
    let prefix = Prefix::new(associated_len);
    let expected = expected.saturating_add(prefix.as_bytes().len());
    engine.start(keying.schedule, keying.key, keying.nonce, expected);
    engine.absorb(Piece::Associated(prefix.as_bytes()));
}

/// Compares tags in constant time. The verdict is the one value that may steer a branch.
#[inline]
pub fn verify(computed: u64, received: &Tag) -> Result<(), GrainError> {
    // Folded first, as a comparison wider than the core's word can branch between its words.
    let difference = computed ^ u64::from_le_bytes(received.0);
    let difference = difference as u32 | (difference >> 32) as u32;
    let equal = (difference as u16 | (difference >> 16) as u16).ct_eq(&0);
    if equal.into() { Ok(()) } else { Err(GrainError::InvalidTag) }
}

/// Runs `work` in frames of its own, then wipes the `DEPTH` bytes of stack where they were.
/// This reaches the registers that the compiler spilled, which no destructor can.
#[inline(always)]
pub fn scrubbed<const DEPTH: usize, T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    // A guard, so that the result goes straight to the caller and no copy of it stays here.
    struct Wipe<const DEPTH: usize>;
    impl<const DEPTH: usize> Drop for Wipe<DEPTH> {
        #[inline(always)]
        fn drop(&mut self) {
            zeroize_stack::<DEPTH>();
        }
    }
    let _wipe = Wipe::<DEPTH>;
    below(work)
}

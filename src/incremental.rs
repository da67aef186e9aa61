//! Messages that arrive in pieces. Nothing is buffered or allocated, and every way of splitting a
//! message gives the bytes of the one-shot calls.
//!
//! | Start with | To |
//! |---|---|
//! | [`Grain::encryptor`] | Seal pieces in place |
//! | [`Grain::decryptor`] | Collect plaintext in your buffer, which comes back once the tag holds |
//! | [`Grain::verifier`] | Check a tag in constant memory, with no output |
//! | [`Grain::begin`] | Do any of these with associated data that is in pieces too |
//!
//! ```
//! use grain_128aead::{Grain128Aead, KeyInit};
//!
//! let cipher = Grain128Aead::new(&[7; 16].into());
//! let nonce = [4; 12].into();
//!
//! let mut image = *b"firmware, one page at a time";
//! let mut encryptor = cipher.encryptor(&nonce, b"version 9");
//! image.chunks_mut(8).for_each(|page| encryptor.update(page));
//! let tag = encryptor.finish();
//!
//! let mut verifier = cipher.verifier(&nonce, b"version 9");
//! image.chunks(5).for_each(|page| verifier.update(page));
//! verifier.finish(&tag)?;
//!
//! let mut header = cipher.begin(&nonce, 9);
//! header.update(b"version")?;
//! header.update(b" 9")?;
//! let mut buffer = [0; 64];
//! let mut decryptor = header.decryptor(&mut buffer)?;
//! image.chunks(3).try_for_each(|page| decryptor.update(page))?;
//! assert_eq!(decryptor.finish(&tag)?, b"firmware, one page at a time");
//! # Ok::<(), grain_128aead::GrainError>(())
//! ```
//!
//! None of the states can be cloned or reset, since that would reuse a nonce. Each is wiped when it is
//! dropped or finished. A move, even the one into `finish`, can leave a copy in the caller's own frame:
//! `docs/security.md` shows how to wipe that too.

use crate::engine::{Engine, MESSAGE_STACK, PIECE_STACK};
use crate::piece::Piece;
use crate::session::{self, Keying, scrubbed};
use crate::{Grain, GrainError, Nonce, Tag, Version};
use core::{fmt, mem};
use zeroize::{ZeroizeOnDrop, zeroize_bytes};

impl<V: Version> Grain<V> {
    /// Starts sealing a message [in pieces](crate::incremental).
    #[inline]
    pub fn encryptor(&self, nonce: &Nonce, associated_data: &[u8]) -> Encryptor {
        State::after(self.keying(nonce), associated_data, Encryptor)
    }

    /// Starts opening a message [in pieces](crate::incremental). The plaintext collects in `buffer`.
    #[inline]
    pub fn decryptor<'b>(
        &self,
        nonce: &Nonce,
        associated_data: &[u8],
        buffer: &'b mut [u8],
    ) -> Decryptor<'b> {
        State::after(self.keying(nonce), associated_data, |state| Decryptor {
            state,
            buffer,
            filled: 0,
        })
    }

    /// Starts checking a ciphertext [in pieces](crate::incremental), with no output.
    #[inline]
    pub fn verifier(&self, nonce: &Nonce, associated_data: &[u8]) -> Verifier {
        State::after(self.keying(nonce), associated_data, Verifier)
    }

    /// Starts a message whose associated data comes [in pieces](crate::incremental). Grain
    /// authenticates the total length first, so it must be declared here.
    #[inline]
    pub fn begin(&self, nonce: &Nonce, associated_len: u64) -> AssociatedData {
        let wrap = |state| AssociatedData { state, missing: associated_len };
        State::start(self.keying(nonce), associated_len, &[], wrap)
    }
}

/// A message under way, whose calls clean the stack behind them.
pub(crate) struct State(Engine);

impl State {
    /// Each move of a state leaves a copy, so `wrap` gives it its public type in the wiped frames.
    #[inline(always)]
    fn start<T>(
        keying: Keying<'_>,
        associated_len: u64,
        first_piece: &[u8],
        wrap: impl FnOnce(Self) -> T,
    ) -> T {
        scrubbed::<MESSAGE_STACK, _>(|| {
            let mut state = Self(Engine::new());
            session::start(&mut state.0, keying, associated_len, first_piece.len());
            state.0.absorb(Piece::Associated(first_piece));
            wrap(state)
        })
    }

    #[inline(always)]
    pub(crate) fn after<T>(
        keying: Keying<'_>,
        associated_data: &[u8],
        wrap: impl FnOnce(Self) -> T,
    ) -> T {
        Self::start(keying, associated_data.len() as u64, associated_data, wrap)
    }

    pub(crate) fn absorb(&mut self, piece: Piece<'_>) {
        scrubbed::<PIECE_STACK, _>(|| self.0.absorb(piece));
    }

    pub(crate) fn verify(&mut self, tag: &Tag) -> Result<(), GrainError> {
        scrubbed::<PIECE_STACK, _>(|| session::verify(self.0.tag(), tag))
    }

    fn tag(&mut self) -> Tag {
        scrubbed::<PIECE_STACK, _>(|| self.0.tag()).to_le_bytes().into()
    }

    /// Hands the state on and wipes its old place, which a plain move would not.
    #[inline(always)]
    fn take(&mut self) -> Self {
        mem::replace(self, Self(Engine::new()))
    }
}

impl fmt::Debug for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

/// A message that is taking in its associated data. Made by [`Grain::begin`].
///
/// Once all of it is in, turn this into the state for the text. Doing so earlier fails with
/// [`GrainError::AssociatedDataLength`].
#[derive(Debug)]
#[must_use]
pub struct AssociatedData {
    state: State,
    missing: u64,
}

impl AssociatedData {
    /// Authenticates the next piece.
    ///
    /// # Errors
    /// [`GrainError::AssociatedDataLength`] if it goes past the declared length. None of it is used.
    pub fn update(&mut self, piece: &[u8]) -> Result<(), GrainError> {
        self.missing =
            self.missing.checked_sub(piece.len() as u64).ok_or(GrainError::AssociatedDataLength)?;
        self.state.absorb(Piece::Associated(piece));
        Ok(())
    }

    /// Goes on to seal the text.
    #[inline]
    pub fn encryptor(mut self) -> Result<Encryptor, GrainError> {
        self.complete().map(Encryptor)
    }

    /// Goes on to open the text into `buffer`.
    #[inline]
    pub fn decryptor(mut self, buffer: &mut [u8]) -> Result<Decryptor<'_>, GrainError> {
        self.complete().map(|state| Decryptor { state, buffer, filled: 0 })
    }

    /// Goes on to check the ciphertext.
    #[inline]
    pub fn verifier(mut self) -> Result<Verifier, GrainError> {
        self.complete().map(Verifier)
    }

    #[inline(always)]
    pub(crate) fn complete(&mut self) -> Result<State, GrainError> {
        if self.missing == 0 {
            Ok(self.state.take())
        } else {
            Err(GrainError::AssociatedDataLength)
        }
    }
}

/// Seals a message in pieces. Made by [`Grain::encryptor`].
#[derive(Debug)]
#[must_use = "the message is not sealed until `finish` gives its tag"]
pub struct Encryptor(State);

impl Encryptor {
    /// Encrypts the next piece in place.
    #[inline]
    pub fn update(&mut self, piece: &mut [u8]) {
        self.0.absorb(Piece::Seal(piece));
    }

    /// Returns the tag, which goes after the ciphertext.
    #[inline]
    #[must_use]
    pub fn finish(mut self) -> Tag {
        self.0.tag()
    }
}

/// Opens a message in pieces. Made by [`Grain::decryptor`].
///
/// It holds the buffer until the tag is checked, and zeroes all of it on failure or drop.
/// ([`mem::forget`] skips that, and would leave unverified plaintext there.)
#[must_use = "the plaintext is only available from `finish`"]
pub struct Decryptor<'b> {
    state: State,
    buffer: &'b mut [u8],
    filled: usize,
}

impl<'b> Decryptor<'b> {
    /// Decrypts the next piece of ciphertext into the buffer. The tag is not part of it.
    ///
    /// # Errors
    /// [`GrainError::BufferTooSmall`] if the piece does not fit. None of it is used.
    pub fn update(&mut self, piece: &[u8]) -> Result<(), GrainError> {
        let free = self.buffer.get_mut(self.filled..).unwrap_or_default();
        let text = free.get_mut(..piece.len()).ok_or(GrainError::BufferTooSmall)?;
        text.copy_from_slice(piece);
        self.state.absorb(Piece::Open(text));
        self.filled += piece.len();
        Ok(())
    }

    /// Checks the tag, and returns the part of the buffer that holds the plaintext.
    ///
    /// # Errors
    /// [`GrainError::InvalidTag`], after zeroing the buffer.
    #[inline]
    pub fn finish(mut self, tag: &Tag) -> Result<&'b mut [u8], GrainError> {
        self.state.verify(tag)?;
        Ok(mem::take(&mut self.buffer).get_mut(..self.filled).unwrap_or_default())
    }
}

impl fmt::Debug for Decryptor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Decryptor").field("filled", &self.filled).finish_non_exhaustive()
    }
}

impl Drop for Decryptor<'_> {
    fn drop(&mut self) {
        zeroize_bytes(self.buffer);
    }
}

/// Checks a ciphertext in pieces, and outputs nothing. Made by [`Grain::verifier`].
///
/// The ciphertext is left as it was, so a receiver can try another key. If you decrypt it after
/// checking, be sure that nobody can change it in between.
#[derive(Debug)]
#[must_use = "nothing is checked until `finish`"]
pub struct Verifier(State);

impl Verifier {
    /// Takes in the next piece of ciphertext. The tag is not part of it.
    #[inline]
    pub fn update(&mut self, piece: &[u8]) {
        self.0.absorb(Piece::Verify(piece));
    }

    /// Checks the tag.
    ///
    /// # Errors
    /// [`GrainError::InvalidTag`].
    #[inline]
    pub fn finish(mut self, tag: &Tag) -> Result<(), GrainError> {
        self.0.verify(tag)
    }
}

impl ZeroizeOnDrop for AssociatedData {}
impl ZeroizeOnDrop for Encryptor {}
impl ZeroizeOnDrop for Decryptor<'_> {}
impl ZeroizeOnDrop for Verifier {}

//! The generator's output for a stretch of one message, and its use on the input there.

use super::bytes::{array, array_mut, word};
use super::isa::{Isa, OVERREAD, Vector, swap_bits};
use crate::piece::Piece;
use core::ops::Range;
use zeroize::optimization_barrier;

/// The most input bytes that one pad covers.
pub const PAD: usize = 128;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Pad {
    /// The even-numbered output bits.
    keystream: [u8; PAD],
    /// The authenticator's shift register as the stretch begins, then the odd-numbered output bits.
    /// The register at any later byte is the 8 bytes from there.
    stream: [u8; PAD + OVERREAD],
    accumulator: u64,
}

impl Pad {
    pub const EMPTY: Self =
        Self { keystream: [0; PAD], stream: [0; PAD + OVERREAD], accumulator: 0 };

    #[inline(always)]
    pub fn set_authenticator(&mut self, [accumulator, register]: [u64; 2]) {
        self.accumulator = accumulator;
        *array_mut(&mut self.stream, 0) = register.to_le_bytes();
    }

    /// The accumulator and the shift register, when the input has reached byte `at`.
    #[inline(always)]
    pub fn authenticator(&self, at: usize) -> [u64; 2] {
        [self.accumulator, word(&self.stream, at)]
    }

    /// The tag of a message that ends at byte `at`: the final padding bit adds the register.
    #[inline(always)]
    pub fn tag(&self, at: usize) -> u64 {
        let [accumulator, register] = self.authenticator(at);
        accumulator ^ register
    }

    /// Begins the stretch that follows the first `used` bytes of this one.
    #[inline(always)]
    pub fn restart(&mut self, used: usize) {
        *array_mut::<8>(&mut self.stream, 0) = *array(&self.stream, used);
    }

    /// Where the even and the odd output bits go, from input byte `at` on.
    #[inline(always)]
    pub fn outputs(&mut self, at: usize) -> (&mut [u8], &mut [u8]) {
        (&mut self.keystream[at..], &mut self.stream[8 + at..])
    }

    /// Deals the bits of `output` alternately to the two streams, from input byte `at` on.
    #[inline(always)]
    pub fn deal<I: Isa>(&mut self, isa: I, output: I::Vector, at: usize) {
        let (even, odd) = self.outputs(at);
        swap_bits(isa, isa.unzip_bits(output), 0x00f0_00f0_00f0_00f0, 4).store_unzipped(even, odd);
    }

    /// Processes the bytes of `piece` in `range`, with the pad from byte `at`.
    #[inline(always)]
    pub fn apply<I: Isa>(&mut self, isa: I, at: usize, piece: &mut Piece<'_>, range: Range<usize>) {
        let keystream = &mut self.keystream[at..at + range.len()];
        let plaintext = match piece {
            Piece::Associated(bytes) => &bytes[range.clone()],
            Piece::Seal(bytes) => &bytes[range.clone()],
            Piece::Open(bytes) => {
                isa.xor(&mut bytes[range.clone()], keystream);
                &bytes[range.clone()]
            }
            Piece::Verify(bytes) => {
                isa.xor(keystream, &bytes[range.clone()]);
                &*keystream
            }
        };
        self.accumulator ^= isa.authenticate(plaintext, &self.stream[at..]);
        if let Piece::Seal(bytes) = piece {
            isa.xor(&mut bytes[range], keystream);
        }
    }
}

/// Pads that are wiped on drop.
pub struct Pads<const N: usize>(pub [Pad; N]);

impl<const N: usize> Drop for Pads<N> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.fill(Pad::EMPTY);
        optimization_barrier(self);
    }
}

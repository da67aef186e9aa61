//! What the wide engine asks of an instruction set. The defaults serve any of them.

use super::bytes::{load_short, store_short};
use crate::{Backend, word::Word};
use core::ops::{BitOr, Shl, Shr};

/// A row of little-endian 64-bit words. Shifts act on each word alone.
pub trait Vector:
    Word + BitOr<Output = Self> + Shl<usize, Output = Self> + Shr<usize, Output = Self>
{
    /// The size: 64, or a divisor of it.
    const BYTES: usize;

    /// Writes to the start of `bytes`.
    fn store(self, bytes: &mut [u8]);

    /// Writes the even-numbered bytes to the start of `even`, and the rest to `odd`.
    fn store_unzipped(self, even: &mut [u8], odd: &mut [u8]);
}

/// An instruction set. Holding a value of the type proves that the CPU has it.
pub trait Isa: Copy {
    type Vector: Vector;

    const BACKEND: Backend;

    /// With fewer messages than this, single calls are faster than the 64 lanes.
    const FEWEST_LANES: usize;

    /// Runs `task` in a function of its own, compiled for this instruction set.
    fn enter<T: Task>(self, task: T) -> T::Output;

    /// Reads from the start of `bytes`.
    fn load(self, bytes: &[u8]) -> Self::Vector;

    fn splat(self, word: u64) -> Self::Vector;

    /// The 64 bits whose bit `j` is the sum of `message[i] * stream[i + j]` over every bit `i`.
    /// `stream` is at least [`OVERREAD`] bytes longer than `message`.
    ///
    /// This is the middle of a carry-less product. Take a word `m` of the message and the words
    /// `r0` and `r1` of the stream from the same place. Reversing `m` turns `m[i] * r[i + j]` into
    /// bit `63 + j` of `reverse(m) * (r0, r1)`, so the answer is bits 63 to 126 of that.
    fn authenticate(self, message: &[u8], stream: &[u8]) -> u64;

    /// Reads from the `index`th 64-bit word of `bytes`, which has a vector to spare after that.
    #[inline(always)]
    fn load_from_word(self, bytes: &[u8], index: usize) -> Self::Vector {
        self.load(&bytes[8 * index..])
    }

    /// Returns `word`, hiding how it was made if the compiler would otherwise pick slower code.
    #[inline(always)]
    fn opaque(self, word: u64) -> u64 {
        word
    }

    /// The same, and keeps such words in the order of the source, so that few are live at once.
    #[inline(always)]
    fn in_order(self, word: u64) -> u64 {
        word
    }

    /// Moves `word` down by `distance` bits. The bits that come in at the top do not matter.
    #[inline(always)]
    fn rotate(self, word: u64, distance: u32) -> u64 {
        word >> distance
    }

    /// Moves the even-numbered bits of each byte to its low half, and the rest to its high half.
    #[inline(always)]
    fn unzip_bits(self, vector: Self::Vector) -> Self::Vector {
        let pairs = swap_bits(self, vector, 0x2222_2222_2222_2222, 1);
        swap_bits(self, pairs, 0x0c0c_0c0c_0c0c_0c0c, 2)
    }

    /// XORs the start of `source` into `target`.
    #[inline(always)]
    fn xor(self, target: &mut [u8], source: &[u8]) {
        let (blocks, tail) = target.as_chunks_mut::<16>();
        let (source_blocks, source_tail) =
            source[..16 * blocks.len() + tail.len()].as_chunks::<16>();
        for (block, source) in blocks.iter_mut().zip(source_blocks) {
            *block = core::array::from_fn(|index| block[index] ^ source[index]);
        }
        for (target, source) in tail.chunks_mut(8).zip(source_tail.chunks(8)) {
            store_short(load_short(target) ^ load_short(source), target);
        }
    }
}

/// How far past the end of a message a back end may read the authenticator's stream.
pub const OVERREAD: usize = 72;

/// Work that is compiled once for each instruction set. Its `run` must be `#[inline(always)]`.
pub trait Task {
    type Output;

    fn run<I: Isa>(self, isa: I) -> Self::Output;
}

/// Exchanges the bits under `mask` with those `distance` places above them.
#[inline(always)]
pub fn swap_bits<I: Isa>(isa: I, vector: I::Vector, mask: u64, distance: usize) -> I::Vector {
    let difference = (vector ^ (vector >> distance)) & isa.splat(mask);
    vector ^ difference ^ (difference << distance)
}

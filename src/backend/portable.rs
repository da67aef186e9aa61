//! Safe Rust on 64-bit words.

use super::Backend;
use crate::engine::bytes::{array, array_mut, halves, load_short, word};
use crate::engine::isa::{Isa, Task, Vector, swap_bits};

#[derive(Clone, Copy)]
pub struct Portable;

impl Vector for u64 {
    const BYTES: usize = 8;

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        *array_mut(bytes, 0) = self.to_le_bytes();
    }

    #[inline(always)]
    fn store_unzipped(self, even: &mut [u8], odd: &mut [u8]) {
        let pairs = swap_bits(Portable, self, 0x0000_ff00_0000_ff00, 8);
        let halves = swap_bits(Portable, pairs, 0x0000_0000_ffff_0000, 16);
        *array_mut(even, 0) = (halves as u32).to_le_bytes();
        *array_mut(odd, 0) = ((halves >> 32) as u32).to_le_bytes();
    }
}

impl Isa for Portable {
    type Vector = u64;
    const BACKEND: Backend = Backend::Portable;
    const FEWEST_LANES: usize = 48;

    #[inline(never)]
    fn enter<T: Task>(self, task: T) -> T::Output {
        task.run(self)
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> u64 {
        word(bytes, 0)
    }

    #[inline(always)]
    fn splat(self, word: u64) -> u64 {
        word
    }

    #[inline(always)]
    fn authenticate(self, message: &[u8], stream: &[u8]) -> u64 {
        // Intel lists its multiplier as constant-time. Some other 64-bit cores finish early.
        if cfg!(target_arch = "x86_64") {
            by_multiplying(message, stream)
        } else {
            by_parity(message, stream)
        }
    }
}

/// Calls `each` on every word of the message, with the word of the stream in the same place.
#[inline(always)]
fn for_each_word(message: &[u8], stream: &[u8], mut each: impl FnMut(u64, &[u8; 16])) {
    let (words, tail) = message.as_chunks();
    for (index, word) in words.iter().enumerate() {
        each(u64::from_le_bytes(*word), array(stream, 8 * index));
    }
    if !tail.is_empty() {
        each(load_short(tail), array(stream, 8 * words.len()));
    }
}

/// A multiply gives only the low half of a carry-less product. The high half is the low half of the
/// reversed operands' product, reversed.
fn by_multiplying(message: &[u8], stream: &[u8]) -> u64 {
    let high = low_products(
        message,
        stream,
        #[inline(always)]
        |message, stream| (message, word(stream, 0).reverse_bits()),
    );
    let low = low_products(
        message,
        stream,
        #[inline(always)]
        |message, stream| (message.reverse_bits(), word(stream, 8)),
    );
    high.reverse_bits() ^ low << 1
}

/// The low half of a sum of carry-less products. Only every fourth bit takes part in each multiply,
/// so the carries land in the holes between them, and are masked away at the end.
#[inline(always)]
fn low_products(
    message: &[u8],
    stream: &[u8],
    factors: impl Fn(u64, &[u8; 16]) -> (u64, u64),
) -> u64 {
    const COMB: u64 = 0x1111_1111_1111_1111;
    let mut sums = [0; 4];
    for_each_word(
        message,
        stream,
        #[inline(always)]
        |message, stream| {
            let (a, b) = factors(message, stream);
            for i in 0..4 {
                for j in 0..4 {
                    sums[(i + j) % 4] ^= (a & COMB << i).wrapping_mul(b & COMB << j);
                }
            }
        },
    );
    (0..4).fold(0, |product, i| product | sums[i] & COMB << i)
}

/// Bit `j` is the parity of the message ANDed with the stream shifted by `j`. No single secret bit is
/// ever made into a mask, which a compiler could turn into a branch.
fn by_parity(message: &[u8], stream: &[u8]) -> u64 {
    let mut sums = [0; 64];
    for_each_word(message, stream, |message, stream| {
        let [first, second] = halves(stream);
        for (shift, sum) in sums.iter_mut().enumerate() {
            *sum ^= message & (first >> shift | second << 1 << (63 - shift));
        }
    });
    // Fold the sums in half, six times over, until each is one bit in its own place.
    for half in [32, 16, 8, 4, 2, 1] {
        let low = u64::MAX / ((1 << half) + 1);
        for index in 0..half {
            let (lower, upper) = (sums[index], sums[index + half]);
            sums[index] = (lower ^ lower >> half) & low | (upper ^ upper << half) & !low;
        }
    }
    sums[0]
}

#[cfg(test)]
mod tests {
    use super::{by_multiplying, by_parity};

    /// A target uses only one of the two, so the vectors alone would leave the other untested.
    #[test]
    fn both_authenticators_agree() {
        let noise: [u8; 128] =
            core::array::from_fn(|index| ((index * index * 73 + 41) % 251) as u8);
        for bytes in [noise, [0xff; 128]] {
            for length in 0..=40 {
                let (message, stream) = (&bytes[..length], &bytes[48..]);
                assert_eq!(by_multiplying(message, stream), by_parity(message, stream));
            }
        }
    }
}

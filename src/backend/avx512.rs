//! x86-64 with AVX-512, GFNI and VPCLMULQDQ. The compiler fuses pairs of shifts into `vpshrdq`, and
//! pairs of logic operations into `vpternlogq`.
//!
//! Only detection makes an [`Avx512`], and only an [`Avx512`] makes a [`Zmm`]. So a value of either
//! proves that the CPU has the instructions, which is what each "proof" below refers to.

use super::{Backend, product::middle};
use crate::engine::bytes::{array, array_mut};
use crate::engine::isa::{Isa, Task, Vector};
use core::arch::x86_64::*;

cpufeatures::new!(
    cpu,
    "avx512f",
    "avx512bw",
    "avx512vl",
    "avx512vbmi",
    "avx512vbmi2",
    "gfni",
    "vpclmulqdq",
    "bmi1",
    "bmi2"
);

#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        cpu::get().then_some(Self(()))
    }

    /// Reads up to 64 bytes, padded with zeros.
    #[inline(always)]
    fn load_short(self, bytes: &[u8]) -> Zmm {
        // SAFETY: `self` is the proof, and the mask covers no byte outside the slice.
        Zmm(unsafe { _mm512_maskz_loadu_epi8(covering(bytes), bytes.as_ptr().cast()) })
    }

    /// Makes bit `i` of each byte from the bit that `sources[i]` has set.
    #[inline(always)]
    fn permute_bits(self, vector: Zmm, sources: [u8; 8]) -> Zmm {
        let matrix = self.splat(u64::from_be_bytes(sources));
        // SAFETY: `self` is the proof.
        Zmm(unsafe { _mm512_gf2p8affine_epi64_epi8::<0>(vector.0, matrix.0) })
    }
}

/// A mask with a bit for each of the first 64 bytes.
#[inline(always)]
fn covering(bytes: &[u8]) -> u64 {
    if bytes.len() < 64 { (1 << bytes.len()) - 1 } else { u64::MAX }
}

#[derive(Clone, Copy)]
pub struct Zmm(__m512i);

operators! { Zmm:
    // SAFETY: the operand is the proof.
    BitXor::bitxor(a, b: Zmm) { unsafe { _mm512_xor_si512(a, b.0) } }
    // SAFETY: the operand is the proof.
    BitAnd::bitand(a, b: Zmm) { unsafe { _mm512_and_si512(a, b.0) } }
    // SAFETY: the operand is the proof.
    BitOr::bitor(a, b: Zmm) { unsafe { _mm512_or_si512(a, b.0) } }
    // SAFETY: the operand is the proof.
    Shl::shl(a, count: usize) { unsafe { _mm512_sll_epi64(a, _mm_cvtsi64_si128(count as i64)) } }
    // SAFETY: the operand is the proof.
    Shr::shr(a, count: usize) { unsafe { _mm512_srl_epi64(a, _mm_cvtsi64_si128(count as i64)) } }
}

impl Vector for Zmm {
    const BYTES: usize = 64;

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` is the proof, and the array has the vector's size.
        unsafe { _mm512_storeu_si512(array_mut::<64>(bytes, 0).as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_unzipped(self, even: &mut [u8], odd: &mut [u8]) {
        const ORDER: [u8; 64] = {
            let (mut order, mut index) = ([0; 64], 0);
            while index < 64 {
                order[index] = (index % 32 * 2 + index / 32) as u8;
                index += 1;
            }
            order
        };
        let (even, odd) = (array_mut::<32>(even, 0), array_mut::<32>(odd, 0));
        // SAFETY: `self` is the proof, and each array has the size that is read or written.
        unsafe {
            let halves = _mm512_permutexvar_epi8(_mm512_loadu_si512(ORDER.as_ptr().cast()), self.0);
            _mm256_storeu_si256(even.as_mut_ptr().cast(), _mm512_castsi512_si256(halves));
            _mm256_storeu_si256(odd.as_mut_ptr().cast(), _mm512_extracti64x4_epi64::<1>(halves));
        }
    }
}

impl Isa for Avx512 {
    type Vector = Zmm;
    const BACKEND: Backend = Backend::Avx512;
    const FEWEST_LANES: usize = 26;

    #[inline(always)]
    fn enter<T: Task>(self, task: T) -> T::Output {
        #[inline(never)]
        #[target_feature(
            enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,gfni,vpclmulqdq,bmi1,bmi2"
        )]
        fn run<T: Task>(isa: Avx512, task: T) -> T::Output {
            task.run(isa)
        }
        // SAFETY: `self` is the proof.
        unsafe { run(self, task) }
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Zmm {
        // SAFETY: `self` is the proof, and the array has the vector's size.
        Zmm(unsafe { _mm512_loadu_si512(array::<64>(bytes, 0).as_ptr().cast()) })
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Zmm {
        // SAFETY: `self` is the proof.
        Zmm(unsafe { _mm512_set1_epi64(word as i64) })
    }

    /// Every unaligned load would straddle two cache lines, so join two aligned ones instead.
    #[inline(always)]
    fn load_from_word(self, bytes: &[u8], index: usize) -> Zmm {
        let (low, high) =
            (self.load(&bytes[index / 8 * 64..]), self.load(&bytes[index / 8 * 64 + 64..]));
        // SAFETY: `self` is the proof.
        Zmm(unsafe {
            let words = _mm512_add_epi64(
                _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7),
                self.splat(index as u64 % 8).0,
            );
            _mm512_permutex2var_epi64(low.0, words, high.0)
        })
    }

    #[inline(always)]
    fn unzip_bits(self, vector: Zmm) -> Zmm {
        self.permute_bits(vector, [1, 4, 16, 64, 2, 8, 32, 128])
    }

    #[inline(always)]
    fn xor(self, target: &mut [u8], source: &[u8]) {
        for (target, source) in target.chunks_mut(64).zip(source.chunks(64)) {
            let sum = self.load_short(target) ^ self.load_short(source);
            // SAFETY: `self` is the proof, and the mask covers no byte outside the slice.
            unsafe { _mm512_mask_storeu_epi8(target.as_mut_ptr().cast(), covering(target), sum.0) }
        }
    }

    #[inline(always)]
    fn opaque(self, word: u64) -> u64 {
        super::x86::opaque(word)
    }

    #[inline(always)]
    fn in_order(self, word: u64) -> u64 {
        super::x86::in_order(word)
    }

    #[inline(always)]
    fn rotate(self, word: u64, distance: u32) -> u64 {
        super::x86::opaque(word.rotate_right(distance))
    }

    #[inline(always)]
    fn authenticate(self, message: &[u8], stream: &[u8]) -> u64 {
        let mut sums = [self.splat(0); 2];
        for (index, block) in message.chunks(64).enumerate() {
            let stream = array::<72>(stream, 64 * index);
            let bytes = self.permute_bits(self.load_short(block), [128, 64, 32, 16, 8, 4, 2, 1]);
            // SAFETY: `self` is the proof.
            unsafe {
                // As with AVX2, this reverses each word and exchanges the words of each pair.
                let backwards = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
                let reversed = _mm512_shuffle_epi8(bytes.0, _mm512_broadcast_i32x4(backwards));
                for (sum, at) in sums.iter_mut().zip([0, 8]) {
                    let stream = self.load(&stream[at..]).0;
                    let first = Zmm(_mm512_clmulepi64_epi128::<0x01>(reversed, stream));
                    *sum = *sum ^ first ^ Zmm(_mm512_clmulepi64_epi128::<0x10>(reversed, stream));
                }
            }
        }
        // SAFETY: the types have one size, and every bit pattern is valid in both.
        let quarters: [[u128; 4]; 2] = unsafe { core::mem::transmute([sums[0].0, sums[1].0]) };
        middle(quarters.map(|[a, b, c, d]| a ^ b ^ c ^ d))
    }
}

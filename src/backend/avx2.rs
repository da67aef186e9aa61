//! x86-64 with AVX2, BMI2 and PCLMULQDQ.
//!
//! Only detection makes an [`Avx2`], and only an [`Avx2`] makes the other types here. So any value of
//! them proves that the CPU has the instructions, which is what each "proof" below refers to.

use super::{Backend, product::BlockSum};
use crate::engine::bytes::{array, array_mut};
use crate::engine::isa::{Isa, Task, Vector};
use core::arch::x86_64::*;

cpufeatures::new!(cpu, "avx2", "bmi1", "bmi2", "pclmulqdq");

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        cpu::get().then_some(Self(()))
    }
}

#[derive(Clone, Copy)]
pub struct Ymm(__m256i);

operators! { Ymm:
    // SAFETY: the operand is the proof.
    BitXor::bitxor(a, b: Ymm) { unsafe { _mm256_xor_si256(a, b.0) } }
    // SAFETY: the operand is the proof.
    BitAnd::bitand(a, b: Ymm) { unsafe { _mm256_and_si256(a, b.0) } }
    // SAFETY: the operand is the proof.
    BitOr::bitor(a, b: Ymm) { unsafe { _mm256_or_si256(a, b.0) } }
    // SAFETY: the operand is the proof.
    Shl::shl(a, count: usize) { unsafe { _mm256_sll_epi64(a, _mm_cvtsi64_si128(count as i64)) } }
    // SAFETY: the operand is the proof.
    Shr::shr(a, count: usize) { unsafe { _mm256_srl_epi64(a, _mm_cvtsi64_si128(count as i64)) } }
}

impl Vector for Ymm {
    const BYTES: usize = 32;

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` is the proof, and the array has the vector's size.
        unsafe { _mm256_storeu_si256(array_mut::<32>(bytes, 0).as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_unzipped(self, even: &mut [u8], odd: &mut [u8]) {
        let (even, odd) = (array_mut::<16>(even, 0), array_mut::<16>(odd, 0));
        // SAFETY: `self` is the proof, and each array has the size of half the vector.
        unsafe {
            let order = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
            let words = _mm256_shuffle_epi8(self.0, _mm256_broadcastsi128_si256(order));
            let halves = _mm256_permute4x64_epi64::<0b11_01_10_00>(words);
            _mm256_storeu2_m128i(odd.as_mut_ptr().cast(), even.as_mut_ptr().cast(), halves);
        }
    }
}

impl Isa for Avx2 {
    type Vector = Ymm;
    const BACKEND: Backend = Backend::Avx2;
    const FEWEST_LANES: usize = 26;

    #[inline(always)]
    fn enter<T: Task>(self, task: T) -> T::Output {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,pclmulqdq")]
        fn run<T: Task>(isa: Avx2, task: T) -> T::Output {
            task.run(isa)
        }
        // SAFETY: `self` is the proof.
        unsafe { run(self, task) }
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Ymm {
        // SAFETY: `self` is the proof, and the array has the vector's size.
        Ymm(unsafe { _mm256_loadu_si256(array::<32>(bytes, 0).as_ptr().cast()) })
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Ymm {
        // SAFETY: `self` is the proof.
        Ymm(unsafe { _mm256_set1_epi64x(word as i64) })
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
    fn unzip_bits(self, vector: Ymm) -> Ymm {
        // SAFETY: `self` is the proof.
        unsafe {
            let table = _mm_setr_epi8(0, 1, 16, 17, 2, 3, 18, 19, 32, 33, 48, 49, 34, 35, 50, 51);
            let table = Ymm(_mm256_broadcastsi128_si256(table));
            let nibble = self.splat(0x0f0f_0f0f_0f0f_0f0f);
            Ymm(_mm256_shuffle_epi8(table.0, (vector & nibble).0))
                | Ymm(_mm256_shuffle_epi8((table << 2).0, (vector >> 4 & nibble).0))
        }
    }

    #[inline(always)]
    fn authenticate(self, message: &[u8], stream: &[u8]) -> u64 {
        // SAFETY: `self` is the proof.
        Products([unsafe { _mm_setzero_si128() }; 2]).over(message, stream)
    }
}

/// The sums of the products with each first word of the stream, and with each second word.
struct Products([__m128i; 2]);

impl BlockSum for Products {
    #[inline(always)]
    fn add(&mut self, message: &[u8; 16], stream: &[u8; 24]) {
        // SAFETY: `self` is the proof, and each load is from an array of the vector's size.
        unsafe {
            // Reversing all 128 bits reverses each word and exchanges the two. The table is in a
            // register, so looking up a secret in it touches no address.
            let backwards = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
            let table = _mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15);
            let bytes = _mm_shuffle_epi8(_mm_loadu_si128(message.as_ptr().cast()), backwards);
            let low = _mm_and_si128(bytes, _mm_set1_epi8(15));
            let high = _mm_and_si128(_mm_srli_epi16::<4>(bytes), _mm_set1_epi8(15));
            let reversed = _mm_or_si128(
                _mm_shuffle_epi8(_mm_slli_epi16::<4>(table), low),
                _mm_shuffle_epi8(table, high),
            );

            for (sum, at) in self.0.iter_mut().zip([0, 8]) {
                let stream = _mm_loadu_si128(array::<16>(stream, at).as_ptr().cast());
                *sum = _mm_xor_si128(*sum, _mm_clmulepi64_si128::<0x01>(reversed, stream));
                *sum = _mm_xor_si128(*sum, _mm_clmulepi64_si128::<0x10>(reversed, stream));
            }
        }
    }

    #[inline(always)]
    fn sums(self) -> [u128; 2] {
        // SAFETY: the types have one size, and every bit pattern is valid in both.
        unsafe { core::mem::transmute(self.0) }
    }
}

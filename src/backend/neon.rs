//! Little-endian AArch64 with NEON and PMULL.
//!
//! This file is built only for targets that have NEON. PMULL is detected, and only detection makes
//! a [`Neon`].

use super::{Backend, product::BlockSum};
use crate::engine::bytes::{array, array_mut};
use crate::engine::isa::{Isa, Task, Vector};
use core::arch::aarch64::*;

// Rust's `aes` feature includes PMULL.
cpufeatures::new!(cpu, "aes");

#[derive(Clone, Copy)]
pub struct Neon(());

impl Neon {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        cpu::get().then_some(Self(()))
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(uint64x2_t);

operators! { Quad:
    // SAFETY: the target has NEON.
    BitXor::bitxor(a, b: Quad) { unsafe { veorq_u64(a, b.0) } }
    // SAFETY: the target has NEON.
    BitAnd::bitand(a, b: Quad) { unsafe { vandq_u64(a, b.0) } }
    // SAFETY: the target has NEON.
    BitOr::bitor(a, b: Quad) { unsafe { vorrq_u64(a, b.0) } }
    // SAFETY: the target has NEON.
    Shl::shl(a, count: usize) { unsafe { vshlq_u64(a, vdupq_n_s64(count as i64)) } }
    // SAFETY: the target has NEON.
    Shr::shr(a, count: usize) { unsafe { vshlq_u64(a, vdupq_n_s64(-(count as i64))) } }
}

impl Vector for Quad {
    const BYTES: usize = 16;

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: the target has NEON, and the array has the vector's size.
        unsafe { vst1q_u8(array_mut::<16>(bytes, 0).as_mut_ptr(), vreinterpretq_u8_u64(self.0)) }
    }

    #[inline(always)]
    fn store_unzipped(self, even: &mut [u8], odd: &mut [u8]) {
        // SAFETY: the target has NEON, and each array has the size of half the vector.
        unsafe {
            let pairs = vreinterpretq_u16_u64(self.0);
            vst1_u8(array_mut::<8>(even, 0).as_mut_ptr(), vmovn_u16(pairs));
            vst1_u8(array_mut::<8>(odd, 0).as_mut_ptr(), vshrn_n_u16::<8>(pairs));
        }
    }
}

impl Isa for Neon {
    type Vector = Quad;
    const BACKEND: Backend = Backend::Neon;
    const FEWEST_LANES: usize = 48;

    #[inline(always)]
    fn enter<T: Task>(self, task: T) -> T::Output {
        #[inline(never)]
        #[target_feature(enable = "aes")]
        fn run<T: Task>(isa: Neon, task: T) -> T::Output {
            task.run(isa)
        }
        // SAFETY: `self` proves that the CPU has the feature.
        unsafe { run(self, task) }
    }

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Quad {
        // SAFETY: the target has NEON, and the array has the vector's size.
        Quad(unsafe { vreinterpretq_u64_u8(vld1q_u8(array::<16>(bytes, 0).as_ptr())) })
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Quad {
        // SAFETY: the target has NEON.
        Quad(unsafe { vdupq_n_u64(word) })
    }

    #[inline(always)]
    fn authenticate(self, message: &[u8], stream: &[u8]) -> u64 {
        Products(self, [self.splat(0); 2]).over(message, stream)
    }
}

/// The sums of the products with each first word of the stream, and with each second word.
struct Products(Neon, [Quad; 2]);

impl BlockSum for Products {
    #[inline(always)]
    fn add(&mut self, message: &[u8; 16], stream: &[u8; 24]) {
        #[inline]
        #[target_feature(enable = "aes")]
        fn products(message: uint64x2_t, stream: uint64x2_t) -> uint64x2_t {
            let reversed =
                vreinterpretq_p64_u8(vrev64q_u8(vrbitq_u8(vreinterpretq_u8_u64(message))));
            let stream = vreinterpretq_p64_u64(stream);
            let first = vmull_p64(vgetq_lane_p64::<0>(reversed), vgetq_lane_p64::<0>(stream));
            let second = vmull_high_p64(reversed, stream);
            veorq_u64(vreinterpretq_u64_p128(first), vreinterpretq_u64_p128(second))
        }
        let Self(isa, sums) = self;
        for (sum, at) in sums.iter_mut().zip([0, 8]) {
            // SAFETY: `isa` proves that the CPU has PMULL.
            *sum = *sum ^ Quad(unsafe { products(isa.load(message).0, isa.load(&stream[at..]).0) });
        }
    }

    #[inline(always)]
    fn sums(self) -> [u128; 2] {
        // SAFETY: the types have one size, and every bit pattern is valid in both.
        unsafe { core::mem::transmute(self.1) }
    }
}

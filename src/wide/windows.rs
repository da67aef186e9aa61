//! A register in three overlapping 64-bit windows, so that any 32-bit tap is a single shift.

use crate::generator::Register;
use crate::word::Taps;

/// Bits 0 to 63, 32 to 95 and 64 to 127.
#[derive(Clone, Copy, Default)]
pub struct Windows([u64; 3]);

impl Windows {
    #[inline(always)]
    pub fn new(bits: u128) -> Self {
        Self([bits as u64, (bits >> 32) as u64, (bits >> 64) as u64])
    }

    #[inline(always)]
    pub fn halves(&self) -> [u64; 2] {
        [self.0[0], self.0[2]]
    }

    #[inline(always)]
    pub fn bits(&self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[2]) << 64
    }
}

impl Taps for Windows {
    type Word = u32;

    #[inline(always)]
    fn tap(&self, index: usize) -> u32 {
        let window = index.saturating_sub(1) / 32;
        self.0[window].rotate_right((index - 32 * window) as u32) as u32
    }
}

impl Register for Windows {
    const WIDTH: usize = 32;

    #[inline(always)]
    fn shift_in(&mut self, word: u32) {
        self.0 = [self.0[1], self.0[2], self.0[2] >> 32 | u64::from(word) << 32];
    }
}

//! Where the two shares of a message's state lie, and the safe way to work on one of them.

use super::gadgets::scrub;
use core::cell::Cell;
use core::{hint::black_box, mem::MaybeUninit};
use zeroize::Zeroize;

/// Steps of 32 clocks in a block. The registers are tapes that grow by a word a step, so no step
/// moves any data, and they are rewound after each block.
pub const BLOCK_STEPS: usize = 8;

// The fields of a share, as word offsets. `S`, `B` and `Y` have one spare word, for `gadgets::store`.
pub const KEY: usize = 0;
pub const S: usize = KEY + 4;
pub const B: usize = S + 4 + BLOCK_STEPS + 1;
pub const Y: usize = B + 4 + BLOCK_STEPS + 1;
pub const ACCUMULATOR: usize = Y + BLOCK_STEPS + 1;
/// The shift register, followed by a block of the bits that will enter it.
pub const STREAM: usize = ACCUMULATOR + 2;
pub const SHARE_WORDS: usize = STREAM + 2 + BLOCK_STEPS / 2;

pub type Share = [u32; SHARE_WORDS];

/// Both shares from some step of a block onwards, as far as word 32 of the second.
pub type View = [Cell<u32>; SHARE_WORDS + 33];

/// One word for each AND in a step.
pub type RandomWords = [[u8; 4]; 19];

pub struct Memory {
    shares: [Share; 2],
    pub random: RandomWords,
}

impl Memory {
    pub const fn new() -> Self {
        Self { shares: [[0; SHARE_WORDS]; 2], random: [[0; 4]; _] }
    }

    /// Runs linear `work` on one share and then on the other, which is safe in plain Rust.
    #[inline(always)]
    pub fn each_share(&mut self, mut work: impl FnMut(usize, &mut Share)) {
        each_isolated(|index| work(index, &mut self.shares[index]));
    }

    /// Opens both shares to the gadgets.
    #[inline(always)]
    pub fn cells(&mut self) -> (Cells<'_>, &RandomWords) {
        (Cells(Cell::from_mut(self.shares.as_flattened_mut()).as_slice_of_cells()), &self.random)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.shares.zeroize();
        zeroize::zeroize_bytes(self.random.as_flattened_mut());
    }
}

#[derive(Clone, Copy)]
pub struct Cells<'a>(&'a [Cell<u32>]);

impl<'a> Cells<'a> {
    /// The view in which every field starts `step` words later.
    #[inline(always)]
    pub fn view(self, step: usize) -> &'a View {
        self.0[step % BLOCK_STEPS..]
            .first_chunk()
            .expect("the last view ends inside the second share")
    }
}

/// Runs `work` for share 0 and share 1, with no value of one left in the core when the other arrives.
#[inline(always)]
pub fn each_isolated(mut work: impl FnMut(usize)) {
    let mut work = |second: bool| work(second.into());
    isolated(false, &mut work);
    deeper(|| isolated(true, &mut work));
}

/// Runs `work` in a call that the compiler cannot see into. Its return restores the callee-saved
/// registers, and `scrub` clears the rest.
#[inline(always)]
pub fn isolated<T, F: FnMut(T)>(argument: T, work: &mut F) {
    black_box::<fn(&mut F, T)>(|work, argument| work(argument))(work, argument);
    scrub();
}

/// Keeps one share's spills off the stack that holds the other's: overwriting those would leak too.
#[inline(never)]
fn deeper(work: impl FnOnce()) {
    let gap = MaybeUninit::<[usize; 48]>::uninit();
    black_box(&gap);
    work();
    black_box(&gap);
}

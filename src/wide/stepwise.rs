//! The generator run 32 clocks at a time, all in scalar registers. Initialization must run this way,
//! because the output feeds back. A short message stays with it, and so has no tapes to fill or wipe.

use super::bytes::halves;
use super::isa::{Isa, Task};
use super::windows::{KeyTaps, Windows};
use crate::feedback::y;
use crate::generator::{Generator, padded_nonce};
use crate::session::Keying;
use zeroize::optimization_barrier;

/// The most input that is generated for in this way. Beyond it the tapes are faster.
pub const SHORT: usize = 32;

/// The first clock whose output any version uses, and the first after which only `f` and `g` feed
/// the registers.
const FIRST_OUTPUT: usize = 256;
const FREE_RUNNING: usize = 384;

/// What initialization leaves.
pub struct Initialized {
    /// The output from [`FIRST_OUTPUT`] on, and the byte of it where the input begins.
    output: [[u8; 4]; 8 + SHORT / 2],
    input_at: usize,
    /// The registers, which are of use only if no input was asked for.
    pub s: [u64; 2],
    pub b: [u64; 2],
}

impl Initialized {
    pub const EMPTY: Self = Self { output: [[0; 4]; _], input_at: 0, s: [0; 2], b: [0; 2] };

    /// The accumulator and its shift register: the last 128 bits of output before the input.
    #[inline(always)]
    pub fn authenticator(&self) -> [u64; 2] {
        halves(&self.output.as_flattened()[self.input_at - 16..])
    }

    /// The output for the input, two bytes for each.
    #[inline(always)]
    pub fn output(&self) -> &[u8] {
        &self.output.as_flattened()[self.input_at..]
    }
}

impl Drop for Initialized {
    #[inline(always)]
    fn drop(&mut self) {
        (self.output, self.s, self.b) = ([[0; 4]; _], [0; 2], [0; 2]);
        optimization_barrier(self);
    }
}

/// Initializes, and runs on for `input_len` bytes of input, at most [`SHORT`].
pub struct Initialize<'a> {
    pub keying: &'a Keying<'a>,
    pub input_len: usize,
    pub into: &'a mut Initialized,
}

impl Task for Initialize<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self { keying: &Keying { schedule, key, nonce }, input_len, into } = self;
        let (s, b) = (halves(&padded_nonce(nonce)), halves(key));
        let mut generator = Generator { s: Windows::new(isa, s), b: Windows::new(isa, b) };
        let key = KeyTaps(isa, key);
        into.input_at = (schedule.clocks() - FIRST_OUTPUT) / 8;
        let (keyed, free) = into.output.split_at_mut((FREE_RUNNING - FIRST_OUTPUT) / 32);
        let free = &mut free[..(schedule.clocks() - FREE_RUNNING) / 32 + input_len.div_ceil(2)];

        // Each loop takes two steps, which then share products. The first and last name one clock
        // for all their steps, as the schedule does not change there, and so have no branches.
        let mut two_steps = {
            #[inline(always)]
            |clocks: [usize; 2]| {
                let first = generator.step(schedule, clocks[0], &key).word().to_le_bytes();
                [first, generator.step(schedule, clocks[1], &key).word().to_le_bytes()]
            }
        };
        for _ in 0..FIRST_OUTPUT / 64 {
            two_steps([0; 2]);
        }
        for (index, pair) in keyed.as_chunks_mut().0.iter_mut().enumerate() {
            let clock = FIRST_OUTPUT + 64 * index;
            *pair = two_steps([clock, clock + 32]);
        }
        let (pairs, odd_one) = free.as_chunks_mut();
        for pair in pairs {
            *pair = two_steps([FREE_RUNNING; 2]);
        }
        if let [last] = odd_one {
            *last = y(&generator.s, &generator.b).word().to_le_bytes();
        }
        (into.s, into.b) = (generator.s.halves(), generator.b.halves());
    }
}

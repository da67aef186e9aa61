//! One message in shares: the generator through the gadgets, and all that is linear share by share.

use super::key::SharedKey;
use super::linear::{product::middle, split::split};
use super::memory::{
    ACCUMULATOR, B, BLOCK_STEPS, Cells, KEY, Memory, S, STREAM, Share, Y, isolated,
};
use super::shared::{Context, Shared};
use crate::feedback::{f, g, y};
use crate::generator::{Schedule, padded_nonce};
use crate::length::Prefix;
use crate::word::Taps;
use crate::{Nonce, Tag};
use aead::rand_core::CryptoRng;
use subtle::{Choice, ConstantTimeEq};
use zeroize::zeroize_bytes;

const SCHEDULE: Schedule = Schedule::V2;
/// A step yields keystream and authentication stream for two bytes.
const BLOCK_BYTES: usize = 2 * BLOCK_STEPS;
const BLOCK_WORDS: usize = BLOCK_BYTES / 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Seal,
    Open,
}

pub struct State<'a> {
    memory: Memory,
    rng: &'a mut dyn CryptoRng,
    plaintext: [[u8; 4]; BLOCK_WORDS],
}

impl<'a> State<'a> {
    pub fn new(rng: &'a mut dyn CryptoRng) -> Self {
        Self { memory: Memory::new(), rng, plaintext: [[0; 4]; _] }
    }

    /// Refreshes the key's shares, and runs the initialization on them.
    pub fn start(&mut self, key: &mut SharedKey, nonce: &Nonce) {
        let mut fresh = [0; 16];
        self.rng.fill_bytes(&mut fresh);
        // The nonce is public, so its second share is zero. Four steps later it has been masked.
        let nonce = [padded_nonce(&nonce.0), [0; 16]];
        self.memory.each_share(|index, share| {
            for word in 0..4 {
                share[KEY + word] = key.refresh(index, word, fresh.tap(32 * word));
                share[B + word] = share[KEY + word];
                share[S + word] = nonce[index].tap(32 * word);
            }
        });
        for clock in (0..SCHEDULE.clocks()).step_by(32 * BLOCK_STEPS) {
            self.generate(clock, BLOCK_STEPS);
            self.memory.each_share(|_, share| {
                rewind(share);
                // The last four words of output fill the accumulator and the shift register.
                copy::<4>(share, Y + BLOCK_STEPS - 4, ACCUMULATOR);
            });
        }
    }

    /// Encrypts or decrypts `text` in place, and leaves the tag in the accumulator.
    pub fn process(&mut self, associated_data: &[u8], mut text: &mut [u8], direction: Direction) {
        let prefix = Prefix::new(associated_data.len() as u64);
        let mut headers = [prefix.as_bytes(), associated_data];
        loop {
            self.plaintext = [[0; 4]; _];
            let mut start = 0;
            for header in &mut headers {
                let room = self.plaintext.as_flattened_mut().get_mut(start..).unwrap_or_default();
                let taken = xor_into(room, header);
                *header = &header[taken..];
                start += taken;
            }
            let chunk =
                text.split_off_mut(..text.len().min(BLOCK_BYTES - start)).unwrap_or_default();
            let end = start + chunk.len();

            self.generate(SCHEDULE.clocks(), end.div_ceil(2));
            self.apply_keystream(chunk, start, direction);
            self.authenticate(end);
            if end < BLOCK_BYTES {
                return;
            }
        }
    }

    /// Joins the shares of a tag that is about to be published.
    pub fn release_tag(&mut self) -> Tag {
        let mut tag = 0;
        self.memory.each_share(|_, share| {
            tag ^= u64::from(share[ACCUMULATOR]) | u64::from(share[ACCUMULATOR + 1]) << 32;
        });
        tag.to_le_bytes().into()
    }

    /// Compares the tag with `received` by a tree of masked ANDs, and joins the shares of one bit only.
    pub fn tag_equals(&mut self, received: &Tag) -> Choice {
        // Adding the complement to one share leaves a one wherever the tags agree.
        let complement = [!u64::from_le_bytes(received.0), 0];
        self.memory.each_share(|index, share| {
            share[Y] = share[ACCUMULATOR] ^ complement[index] as u32;
            share[Y + 1] = share[ACCUMULATOR + 1] ^ (complement[index] >> 32) as u32;
        });
        self.rng.fill_bytes(self.memory.random[..6].as_flattened_mut());
        isolated((), &mut |()| {
            let (cells, random) = self.memory.cells();
            let context = Context::new(cells.view(0), random);
            and_halves(&context, 32);
            and_halves(&context, 16);
            and_halves(&context, 8);
            and_halves(&context, 4);
            and_halves(&context, 2);
            and_halves(&context, 1);
        });
        let mut verdict = 0;
        self.memory.each_share(|_, share| verdict ^= share[Y] & 1);
        verdict.ct_eq(&1)
    }

    /// Runs `steps` steps of a block that begins at `clock`. Their output is left in `Y`.
    fn generate(&mut self, clock: usize, steps: usize) {
        for index in 0..steps {
            self.rng.fill_bytes(self.memory.random.as_flattened_mut());
            isolated(clock / 32 + index, &mut |number| step(&mut self.memory, number));
        }
    }

    /// Adds the keystream to `chunk`, which lies `start` bytes into the block, and notes its plaintext.
    fn apply_keystream(&mut self, chunk: &mut [u8], start: usize, direction: Direction) {
        let plaintext = self.plaintext.as_flattened_mut().get_mut(start..).unwrap_or_default();
        if direction == Direction::Seal {
            isolated((), &mut |()| _ = xor_into(plaintext, chunk));
        }
        self.memory.each_share(|_, share| {
            let mut keystream = [[0; 4]; BLOCK_WORDS];
            for (word, bytes) in keystream.iter_mut().enumerate() {
                let (even, odd) = split(share[Y + 2 * word], share[Y + 2 * word + 1]);
                (*bytes, share[STREAM + 2 + word]) = (even.to_le_bytes(), odd);
            }
            xor_into(chunk, keystream.as_flattened().get(start..).unwrap_or_default());
        });
        if direction == Direction::Open {
            isolated((), &mut |()| _ = xor_into(plaintext, chunk));
        }
    }

    /// Authenticates the block's first `len` bytes. The plaintext is not shared, so this is linear.
    fn authenticate(&mut self, len: usize) {
        // A block that is not full is the last, and takes the padding bit.
        if let Some(padding) = self.plaintext.as_flattened_mut().get_mut(len) {
            *padding = 1;
        }
        self.memory.each_share(|_, share| {
            for (word, bytes) in self.plaintext.iter().enumerate().take(len / 4 + 1) {
                let (m, r) = (u32::from_le_bytes(*bytes), STREAM + word);
                share[ACCUMULATOR] ^= middle(m, share[r], share[r + 1]);
                share[ACCUMULATOR + 1] ^= middle(m, share[r + 1], share[r + 2]);
            }
            copy::<2>(share, STREAM + BLOCK_WORDS, STREAM);
            rewind(share);
        });
    }
}

impl Drop for State<'_> {
    fn drop(&mut self) {
        zeroize_bytes(self.plaintext.as_flattened_mut());
    }
}

/// Step `number` of the generator. Its order keeps the shares in flight within the registers.
#[inline(always)]
fn step(memory: &mut Memory, number: usize) {
    let (cells, random) = memory.cells();
    let context = Context::new(cells.view(number), random);
    let (s, b) = (context.field(S), context.field(B));
    let y = context.store(Y, y(&s, &b));
    let g = g(s.tap(0), &b);
    let [into_s, into_b] =
        SCHEDULE.feed(32 * number, [f(&s), g, y], &Key { context: &context, cells });
    context.store(S + 4, into_s);
    context.store(B + 4, into_b);
}

struct Key<'a> {
    context: &'a Context<'a>,
    cells: Cells<'a>,
}

impl<'a> Taps for Key<'a> {
    type Word = Shared<'a>;

    #[inline(always)]
    fn tap(&self, index: usize) -> Shared<'a> {
        self.context.read(self.cells.view(index / 32), KEY)
    }
}

/// Replaces the low `width` bits of `Y` by their AND with the next `width`.
#[inline(always)]
fn and_halves<'a>(context: &'a Context<'a>, width: usize) {
    let bits = context.field(Y);
    context.store(Y, bits.tap(0) & bits.tap(width));
}

/// Moves the registers back to the start of their tapes, after a whole block.
#[inline(always)]
fn rewind(share: &mut Share) {
    copy::<4>(share, S + BLOCK_STEPS, S);
    copy::<4>(share, B + BLOCK_STEPS, B);
}

/// `copy_within`, which at opt-level z would be a call with a panic path.
#[inline(always)]
fn copy<const WORDS: usize>(share: &mut Share, from: usize, to: usize) {
    for word in 0..WORDS {
        share[to + word] = share[from + word];
    }
}

/// Adds as many bytes of `from` as fit to `to`, and says how many.
#[inline(always)]
fn xor_into(to: &mut [u8], from: &[u8]) -> usize {
    if let (Some(to), Some(from)) = (to.first_chunk_mut::<BLOCK_BYTES>(), from.first_chunk()) {
        *to = (u128::from_ne_bytes(*to) ^ u128::from_ne_bytes(*from)).to_ne_bytes();
        return BLOCK_BYTES;
    }
    to.iter_mut().zip(from).for_each(|(to, from)| *to ^= from);
    to.len().min(from.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A random word that no AND took, or that two ANDs took and so cancelled, would change nothing.
    #[test]
    fn each_random_word_remasks_a_step_once() {
        for index in 0..Memory::new().random.len() {
            let (mut memory, mut masks) = (Memory::new(), [0; 2]);
            // All ones, so that each product hands its mask on to the next.
            memory.each_share(|index, share| share.fill([u32::MAX, 0][index]));
            memory.random[index] = [0xff; 4];
            step(&mut memory, 16);
            memory.each_share(|_, share| masks = [share[B + 4], share[Y]]);
            assert_eq!(masks[0] ^ masks[1], u32::MAX, "word {index}");
        }
    }
}

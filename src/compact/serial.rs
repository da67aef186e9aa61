//! The smallest engine: a byte of input at a time, authenticated bit by bit.

#[cfg(any(narrow, thumb2))]
use super::instructions::authenticate;
use super::instructions::in_order;
use super::registers::{Registers, WORD_BITS, Word, Words, words, zeros};
use crate::generator::Schedule;
use crate::piece::Piece;
use zeroize::Zeroize;

#[repr(C)]
pub struct Engine {
    registers: Registers,
    /// The accumulator, then its shift register.
    authenticator: Words,
    /// A byte of input takes 16 bits of output, so a 32-bit step leaves some over.
    spare: u16,
    has_spare: bool,
}

impl Engine {
    #[inline(always)]
    pub fn new() -> Self {
        Self { registers: Registers::new(), authenticator: zeros(), spare: 0, has_spare: false }
    }

    #[inline(always)]
    pub fn start(
        &mut self,
        schedule: Schedule,
        key: &[u8; 16],
        nonce: &[u8; 12],
        _expected: usize,
    ) {
        self.registers.initialize(schedule, key, nonce, &mut self.authenticator);
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn absorb(&mut self, mut piece: Piece<'_>) {
        let encrypted = matches!(piece, Piece::Open(_) | Piece::Verify(_));
        for at in 0..piece.input().len() {
            let output = self.next_output();
            let byte = self.absorb_byte(piece.input()[at], output, encrypted);
            if let Piece::Seal(bytes) | Piece::Open(bytes) = &mut piece {
                bytes[at] = byte;
            }
        }
    }

    #[inline(always)]
    fn next_output(&mut self) -> u16 {
        if WORD_BITS == 32 {
            self.has_spare ^= true;
            if !self.has_spare {
                return self.spare;
            }
        }
        let output = self.registers.step();
        self.spare = output.unbounded_shr(16) as u16;
        output as u16
    }

    /// Authenticates the plaintext of `input`, and returns `input` XOR the keystream.
    #[inline(never)]
    fn absorb_byte(&mut self, input: u8, output: u16, encrypted: bool) -> u8 {
        let crypted = input ^ even_bits(output);
        authenticate(&mut self.authenticator, if encrypted { crypted } else { input }, output);
        crypted
    }

    /// The padding is a single one bit, which adds the shift register to the accumulator.
    #[cfg_attr(optimized, inline(always))]
    pub fn tag(&mut self) -> u64 {
        let mut tag = 0;
        words!(index => tag ^= u64::from(self.authenticator[index]) << (index * WORD_BITS % 64));
        tag
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.authenticator.zeroize();
        self.spare.zeroize();
    }
}

/// Clocks the authenticator once for each bit of `plain`, and feeds it the odd bits of `output`.
#[cfg(not(any(narrow, thumb2)))]
#[cfg_attr(optimized, inline(always))]
fn authenticate(state: &mut Words, plain: u8, output: u16) {
    let (mut plain, mut stream) = (u32::from(plain), u32::from(output) >> 1);
    let [mut a0, mut a1, mut r0, mut r1] = *state;
    for _ in 0..8 {
        let mask = super::instructions::opaque((plain & 1).wrapping_neg());
        (a0, a1) = (a0 ^ r0 & mask, a1 ^ r1 & mask);
        (r0, r1) = (r0 >> 1 | r1 << 31, r1 >> 1 | stream << 31);
        (plain, stream) = (plain >> 1, stream >> 2);
    }
    *state = [a0, a1, r0, r1];
}

/// The barriers keep the compiler from trading these masks for costlier ones.
#[inline(always)]
fn even_bits(bits: u16) -> u8 {
    let bits = in_order(Word::from(bits) & 0x5555_5555_u32 as Word);
    let bits = in_order(in_order(bits | bits >> 1) & 0x3333_3333_u32 as Word);
    let bits = in_order(in_order(bits | bits >> 2) & 0x0f0f_0f0f_u32 as Word);
    (bits | bits >> 4) as u8
}

#[cfg(all(test, not(serial)))]
mod tests {
    use super::{super::wordwise, Engine, Piece, Schedule};

    /// The crate's other tests check `wordwise`, which is what a host runs.
    #[test]
    fn agrees_with_the_wordwise_engine() {
        macro_rules! run {
            ($engine:ty, $length:expr) => {{
                let mut texts = [[0x3c; 20], [0xd9; 20]];
                let mut engine = <$engine>::new();
                engine.start(Schedule::V2, b"sixteen key byte", b"twelve bytes", 0);
                engine.absorb(Piece::Associated(&b"some associated data"[..$length]));
                engine.absorb(Piece::Seal(&mut texts[0][..$length]));
                engine.absorb(Piece::Open(&mut texts[1][..$length]));
                engine.absorb(Piece::Verify(b"odd"));
                (texts, engine.tag())
            }};
        }
        for length in 0..=20 {
            assert_eq!(run!(Engine, length), run!(wordwise::Engine, length));
        }
    }
}

//! The engine for 8-, 16- and 32-bit cores: one word at a time, with no buffers.

use crate::generator::{Generator, Register, Schedule, evaluate, padded_nonce};
use crate::piece::Piece;
use crate::session::{Keying, scrubbed, start};
use crate::word::Taps;
use zeroize::Zeroize;

/// The stack that a whole message, and one piece of one, may leave secrets in.
pub const MESSAGE_STACK: usize = 256;
pub const PIECE_STACK: usize = 160;

pub fn whole<T>(
    keying: Keying<'_>,
    associated_data: &[u8],
    text: Piece<'_>,
    conclude: impl FnOnce(u64) -> T,
) -> T {
    scrubbed::<MESSAGE_STACK, _>(|| {
        let mut engine = Engine::new();
        start(&mut engine, keying, associated_data.len() as u64, 0);
        engine.absorb(Piece::Associated(associated_data));
        engine.absorb(text);
        conclude(engine.tag())
    })
}

#[derive(Default)]
struct Words([u32; 4]);

impl Words {
    fn new(bytes: &[u8; 16]) -> Self {
        Self(core::array::from_fn(|index| bytes.tap(32 * index)))
    }
}

impl Taps for Words {
    type Word = u32;

    #[inline(always)]
    fn tap(&self, index: usize) -> u32 {
        match (index / 32, index % 32) {
            (word, 0) => self.0[word],
            (word, shift) => self.0[word] >> shift | self.0[word + 1] << (32 - shift),
        }
    }
}

impl Register for Words {
    const WIDTH: usize = 32;

    #[inline(always)]
    fn shift_in(&mut self, word: u32) {
        self.0 = [self.0[1], self.0[2], self.0[3], word];
    }
}

pub struct Engine {
    generator: Generator<Words>,
    accumulator: u64,
    register: u64,
    output: u32,
    output_bits: u8,
}

impl Engine {
    pub fn new() -> Self {
        let generator = Generator { s: Words::default(), b: Words::default() };
        Self { generator, accumulator: 0, register: 0, output: 0, output_bits: 0 }
    }

    pub fn start(
        &mut self,
        schedule: Schedule,
        key: &[u8; 16],
        nonce: &[u8; 12],
        _expected: usize,
    ) {
        self.generator = Generator { s: Words::new(&padded_nonce(nonce)), b: Words::new(key) };
        let mut filled = Words::default();
        self.generator.initialize(schedule, key, &mut filled);
        self.accumulator = u64::from(filled.0[0]) | u64::from(filled.0[1]) << 32;
        self.register = u64::from(filled.0[2]) | u64::from(filled.0[3]) << 32;
    }

    pub fn absorb(&mut self, piece: Piece<'_>) {
        match piece {
            Piece::Associated(bytes) => bytes.iter().for_each(|&byte| _ = self.byte(byte, false)),
            Piece::Verify(bytes) => bytes.iter().for_each(|&byte| _ = self.byte(byte, true)),
            Piece::Seal(bytes) => bytes.iter_mut().for_each(|byte| *byte = self.byte(*byte, false)),
            Piece::Open(bytes) => bytes.iter_mut().for_each(|byte| *byte = self.byte(*byte, true)),
        }
    }

    pub fn tag(&mut self) -> u64 {
        self.accumulator ^ self.register
    }

    fn byte(&mut self, input: u8, encrypted: bool) -> u8 {
        if self.output_bits == 0 {
            let [f, g, y] = evaluate(&self.generator.s, &self.generator.b);
            self.generator.s.shift_in(f);
            self.generator.b.shift_in(g);
            (self.output, self.output_bits) = (y, 32);
        }
        let mut output = input;
        for bit in 0..8 {
            output ^= (self.output as u8 & 1) << bit;
            let plain = if encrypted { output } else { input };
            self.accumulator ^= self.register & u64::from(plain >> bit & 1).wrapping_neg();
            self.register = self.register >> 1 | u64::from(self.output >> 1) << 63;
            self.output >>= 2;
        }
        self.output_bits -= 16;
        output
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.generator.s.0.zeroize();
        self.generator.b.0.zeroize();
        self.accumulator.zeroize();
        self.register.zeroize();
        self.output.zeroize();
    }
}

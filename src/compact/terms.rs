//! Runs the formulas with as few shifts as a 32-bit core allows.
//!
//! A tap is `low >> i | high << (32 - i)`, and Thumb-2 shifts an operand for free. So XORing a tap
//! into a sum takes two instructions, one for each half. ANDing it would take three, as the halves
//! must be joined first. Therefore the registers are stored complemented: by De Morgan's law a
//! product is then an OR of halves, and a tap costs two there as well.
//!
//! Taps with the same `i` are combined before they are shifted.
//!
//! Only a term's words exist at run time. The compiler resolves the rest.

use super::instructions::in_order;
use super::registers::{WORD_BITS, Word, Words};
use crate::generator;
use crate::word::Taps;
use core::ops::{BitAnd, BitOr, BitXor};

/// RISC-V has no free shifts, but has the registers to keep whole taps for the next step.
const SHARE_TAPS: bool = cfg!(target_arch = "riscv32");

/// Takes complemented registers. Returns `f` and `g` complemented, and `y` as it is.
#[cfg_attr(optimized, inline(always))]
pub fn evaluate(s: &Words, b: &Words) -> [Word; 3] {
    let [f, g, y] = generator::evaluate(&Complemented(s), &Complemented(b));
    [f.complement().joined(), g.complement().joined(), !y.complement().joined()]
}

struct Complemented<'a>(&'a Words);

impl Taps for Complemented<'_> {
    type Word = Term;

    #[cfg_attr(optimized, inline(always))]
    fn tap(&self, index: usize) -> Term {
        #[cfg(narrow)]
        let bits = Bits::whole(super::instructions::tap(self.0, index));
        #[cfg(not(narrow))]
        let bits = match (index / WORD_BITS, index % WORD_BITS) {
            (word, 0) => Bits::whole(self.0[word]),
            (word, shift) => Bits { low: self.0[word], high: self.0[word + 1], shift },
        };
        Term { bits, complemented: true }
    }
}

/// The word that starts at bit `shift` of `low || high`.
#[derive(Clone, Copy)]
struct Bits {
    low: Word,
    high: Word,
    shift: usize,
}

impl Bits {
    #[cfg_attr(optimized, inline(always))]
    fn whole(low: Word) -> Self {
        Self { low, high: 0, shift: 0 }
    }

    #[cfg_attr(optimized, inline(always))]
    fn joined(self) -> Word {
        match self.shift {
            0 => self.low,
            shift => {
                let word = self.low >> shift | self.high << (WORD_BITS - shift);
                if SHARE_TAPS { word } else { in_order(word) }
            }
        }
    }

    /// `operation` is XOR or OR, for which the two halves can come one after the other.
    #[cfg_attr(optimized, inline(always))]
    fn combine(self, other: Self, operation: impl Fn(Word, Word) -> Word) -> Self {
        let (whole, Self { low, high, shift }) = match (self.shift, other.shift) {
            (0, 0) => return Self::whole(in_order(operation(self.low, other.low))),
            (shift, same) if shift == same => {
                let (low, high) =
                    (operation(self.low, other.low), operation(self.high, other.high));
                return Self { low, high, shift };
            }
            _ if SHARE_TAPS => {
                return Self::whole(in_order(operation(self.joined(), other.joined())));
            }
            (_, 0) => (other.low, self),
            _ => (self.joined(), other),
        };
        let half = in_order(operation(whole, low >> shift));
        Self::whole(in_order(operation(half, high << (WORD_BITS - shift))))
    }
}

#[derive(Clone, Copy)]
struct Term {
    bits: Bits,
    complemented: bool,
}

impl Term {
    #[cfg_attr(optimized, inline(always))]
    fn complement(self) -> Bits {
        if self.complemented { self.bits } else { Bits::whole(!self.bits.joined()) }
    }
}

impl BitXor for Term {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn bitxor(self, other: Self) -> Self {
        let bits = self.bits.combine(other.bits, Word::bitxor);
        Self { bits, complemented: self.complemented != other.complemented }
    }
}

impl BitAnd for Term {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn bitand(self, other: Self) -> Self {
        let bits = self.complement().combine(other.complement(), Word::bitor);
        Self { bits, complemented: true }
    }
}

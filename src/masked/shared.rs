//! A word in two shares, for the formulas to run on.
//!
//! Only the shares exist at run time. Once the formulas are inlined, the compiler resolves which kind
//! each word is, which fetches can be skipped, and which random word goes to which AND.

use super::gadgets;
use super::memory::{RandomWords, View};
use crate::word::Taps;
use core::cell::Cell;
use core::ops::{BitAnd, BitXor};

/// What the words of one step have in common.
pub struct Context<'a> {
    view: &'a View,
    random: &'a RandomWords,
    random_used: Cell<usize>,
    /// The last fetch and its place. It stays in registers, and neighbouring taps often share it.
    fetched: Cell<Option<(usize, [[u32; 2]; 2])>>,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn new(view: &'a View, random: &'a RandomWords) -> Self {
        Self { view, random, random_used: Cell::new(0), fetched: Cell::new(None) }
    }

    /// The bits that start at word `offset` of each share.
    #[inline(always)]
    pub fn field(&'a self, offset: usize) -> Field<'a> {
        Field { context: self, offset }
    }

    /// Reads a word through another view, for a place that is known only at run time.
    #[inline(always)]
    pub fn read(&'a self, view: &View, word: usize) -> Shared<'a> {
        self.fetched.set(None);
        self.value(gadgets::right(gadgets::fetch(view, word), 0))
    }

    /// Writes `value` to memory, which frees its registers, and returns it as a tap.
    #[inline(always)]
    pub fn store(&'a self, word: usize, value: Shared<'a>) -> Shared<'a> {
        gadgets::store(self.view, word, value.left());
        self.fetched.set(None);
        self.field(word).tap(0)
    }

    /// Both shares of the two words that a tap at `bit` lies in.
    #[inline(always)]
    pub fn fetch(&self, bit: usize) -> [[u32; 2]; 2] {
        let words = match self.fetched.get() {
            Some((word, words)) if word == bit / 32 => words,
            _ => gadgets::fetch(self.view, bit / 32),
        };
        self.fetched.set(Some((bit / 32, words)));
        words
    }

    #[inline(always)]
    fn value(&'a self, shares: [u32; 2]) -> Shared<'a> {
        Shared { context: self, tap: None, shares }
    }
}

pub struct Field<'a> {
    context: &'a Context<'a>,
    offset: usize,
}

impl<'a> Taps for Field<'a> {
    type Word = Shared<'a>;

    #[inline(always)]
    fn tap(&self, index: usize) -> Shared<'a> {
        Shared { context: self.context, tap: Some(32 * self.offset + index), shares: [0; 2] }
    }
}

/// A word whose value is the XOR of two shares.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    context: &'a Context<'a>,
    /// A tap stays in memory, at this bit, until it is used. Were there more shares in flight than
    /// registers, the compiler would spill them side by side.
    tap: Option<usize>,
    shares: [u32; 2],
}

impl Shared<'_> {
    #[inline(always)]
    fn left(self) -> [u32; 2] {
        match self.tap {
            Some(bit) => gadgets::left(self.context.fetch(bit), bit % 32),
            None => self.shares,
        }
    }

    /// Both operators commute, and a value that is in registers already should stay where it is.
    #[inline(always)]
    fn value_first(self, other: Self) -> (Self, Self) {
        if self.tap.is_some() && other.tap.is_none() { (other, self) } else { (self, other) }
    }
}

impl BitXor for Shared<'_> {
    type Output = Self;

    #[inline(always)]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "the remainder is of an index")]
    fn bitxor(self, other: Self) -> Self {
        let (context, (x, y)) = (self.context, self.value_first(other));
        context.value(match y.tap {
            Some(bit) => gadgets::xor_tap(x.left(), context.fetch(bit), bit % 32),
            None => gadgets::xor(x.shares, y.shares),
        })
    }
}

impl BitAnd for Shared<'_> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        let (context, (x, y)) = (self.context, self.value_first(other));
        let x = x.left();
        let y = match y.tap {
            Some(bit) => gadgets::right(context.fetch(bit), bit % 32),
            None => y.shares,
        };
        let fresh = context.random_used.replace(context.random_used.get() + 1);
        context.value(gadgets::and(x, y, context.random, fresh))
    }
}

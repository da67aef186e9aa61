//! A word in two shares, for the formulas to run on.
//!
//! Only the shares exist at run time. Once the formulas are inlined, the compiler resolves which kind
//! each word is, which fetches can be skipped, and which random word goes to which AND.

use super::gadgets;
use super::memory::{KEY, RandomWords, View};
use crate::word::Taps;
use Term::{Product, Tap, Value};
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
        self.word(Value(gadgets::right(gadgets::fetch(view, word), 0)))
    }

    /// Writes `value` to memory, which frees its registers, and returns it as a tap.
    #[inline(always)]
    pub fn store(&'a self, word: usize, value: Shared<'a>) -> Shared<'a> {
        let shares = self.evaluate(value.term);
        if let Product(..) = value.term {
            // The AND's random word is still on the bus, where it would unmask a share of a bare product.
            gadgets::fetch(self.view, KEY);
        }
        gadgets::store(self.view, word, shares);
        self.fetched.set(None);
        self.field(word).tap(0)
    }

    /// Both shares of the two words that a tap at `bit` lies in.
    #[inline(always)]
    fn fetch(&self, bit: usize) -> [[u32; 2]; 2] {
        let words = match self.fetched.get() {
            Some((word, words)) if word == bit / 32 => words,
            _ => gadgets::fetch(self.view, bit / 32),
        };
        self.fetched.set(Some((bit / 32, words)));
        words
    }

    /// The shares of `term`, computed if need be.
    #[inline(always)]
    fn evaluate(&self, term: Term) -> [u32; 2] {
        match term {
            Tap(a) => gadgets::left(self.fetch(a), a % 32),
            Product(a, b) => self.and_tap(gadgets::left(self.fetch(a), a % 32), b),
            Value(shares) => shares,
        }
    }

    #[inline(always)]
    fn and_tap(&self, x: [u32; 2], bit: usize) -> [u32; 2] {
        self.and(x, gadgets::right(self.fetch(bit), bit % 32))
    }

    #[inline(always)]
    fn and(&self, x: [u32; 2], y: [u32; 2]) -> [u32; 2] {
        gadgets::and(x, y, self.random, self.random_used.replace(self.random_used.get() + 1))
    }

    #[inline(always)]
    fn word(&'a self, term: Term) -> Shared<'a> {
        Shared { context: self, term }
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
        self.context.word(Tap(32 * self.offset + index))
    }
}

/// A word whose value is the XOR of two shares.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    context: &'a Context<'a>,
    term: Term,
}

/// Taps stay in memory until they are needed, however the formulas are bracketed. Were there more
/// shares in flight than registers, the compiler would spill them side by side.
#[derive(Clone, Copy)]
enum Term {
    Tap(usize),
    Product(usize, usize),
    Value([u32; 2]),
}

impl Shared<'_> {
    /// Both operators commute. The operand that is further along goes first, and so stays in place.
    #[inline(always)]
    fn ordered(self, other: Self) -> (Term, Term) {
        match (self.term, other.term) {
            (Tap(_), Product(..) | Value(_)) | (Product(..), Value(_)) => (other.term, self.term),
            terms => terms,
        }
    }
}

impl BitXor for Shared<'_> {
    type Output = Self;

    #[inline(always)]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "the remainder is of an index")]
    fn bitxor(self, other: Self) -> Self {
        let (context, (x, y)) = (self.context, self.ordered(other));
        let x = context.evaluate(x);
        context.word(Value(match y {
            Tap(bit) => gadgets::xor_tap(x, context.fetch(bit), bit % 32),
            _ => gadgets::xor(x, context.evaluate(y)),
        }))
    }
}

impl BitAnd for Shared<'_> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        let context = self.context;
        context.word(match self.ordered(other) {
            (Tap(a), Tap(b)) => Product(a, b),
            (x, Tap(a)) => Value(context.and_tap(context.evaluate(x), a)),
            (x, Product(a, b)) => {
                Value(context.and_tap(context.and_tap(context.evaluate(x), a), b))
            }
            (x, Value(y)) => Value(context.and(context.evaluate(x), y)),
        })
    }
}

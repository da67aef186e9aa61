//! 64 generators, bit-sliced: bit `lane` of a 64-bit slice belongs to message `lane`.
//!
//! A register is a tape of slices, one for each clock, so a tap is a load and needs no shift. A vector
//! holds the slices of a few successive clocks. Transposing 64 slices gives each lane a word.

use super::bytes::{array, array_mut, halves, set_halves, word};
use super::isa::{Isa, Vector};
use super::transpose::{Matrices, ROW, transpose};
use crate::generator::{Schedule, evaluate};
use crate::word::Taps;
use zeroize::zeroize_bytes;

pub const LANES: usize = 64;
/// The most input bytes in one run, at 16 clocks a byte.
pub const RUN: usize = 32;
const CLOCKS: usize = 16 * RUN;

/// The bytes in a slice, and in a register's slices.
const SLICE: usize = LANES / 8;
const STATE: usize = SLICE * 128;
/// The bytes in a tape, and in a cache line.
const TAPE: usize = STATE + SLICE * CLOCKS;
const LINE: usize = 64;

#[repr(C, align(64))]
pub struct Slices {
    s: Tape,
    b: Tape,
    y: [u8; SLICE * CLOCKS],
    key: [u8; STATE + ROW],
    /// A row for each lane on one side of a transposition, and for each bit on the other.
    matrix: Matrices,
}

impl Slices {
    pub const EMPTY: Self =
        Self { s: Tape::EMPTY, b: Tape::EMPTY, y: [0; _], key: [0; _], matrix: [[0; _]; _] };

    /// Gives a lane the registers that it starts initialization with.
    #[inline(always)]
    pub fn load(&mut self, lane: usize, s: &[u8; 16], b: &[u8; 16]) {
        set_halves(&mut self.matrix[lane], halves(s));
        set_halves(&mut self.matrix[lane][16..], halves(b));
    }

    /// Initializes every lane, ready for [`Self::authenticator`].
    #[inline(always)]
    pub fn initialize<I: Isa>(&mut self, isa: I, schedule: Schedule) {
        transpose(isa, &mut self.matrix, 32);
        for (bit, row) in self.matrix.iter().enumerate() {
            for half in 0..2 {
                let at = SLICE * (64 * half + bit);
                copy_slice(isa, &row[8 * half..], &mut self.s.slices[at..]);
                copy_slice(isa, &row[16 + 8 * half..], &mut self.b.slices[at..]);
            }
        }
        *array_mut::<STATE>(&mut self.key, 0) = *array(&self.b.slices, 0);
        self.advance(isa, schedule, 0, schedule.clocks());
        let filled = array(&self.y, SLICE * schedule.clocks() - STATE);
        unslice(isa, &mut self.matrix, [filled]);
    }

    /// A lane's accumulator and shift register, straight after initialization.
    #[inline(always)]
    pub fn authenticator(&self, lane: usize) -> [u64; 2] {
        halves(&self.matrix[lane])
    }

    /// Runs for `length` bytes of input, a multiple of 8 up to [`RUN`], ready for [`Self::outputs`].
    #[inline(always)]
    pub fn run<I: Isa>(&mut self, isa: I, schedule: Schedule, length: usize) {
        self.advance(isa, schedule, CLOCKS, 16 * length);
        // Even clocks go to the first half of a row and odd clocks to the second, which is all that
        // it takes to part the two streams.
        let matrix = self.matrix.as_flattened_mut().as_chunks_mut::<{ 4 * SLICE }>().0;
        for (clock, half_row) in matrix.iter_mut().enumerate() {
            for quarter in 0..4 {
                *array_mut::<SLICE>(half_row, SLICE * quarter) =
                    *array(&self.y, SLICE * (128 * quarter + clock));
            }
        }
        transpose(isa, &mut self.matrix, ROW);
    }

    /// A lane's even-numbered and odd-numbered output bits from the last run.
    #[inline(always)]
    pub fn outputs(&self, lane: usize) -> (&[u8; RUN], &[u8; RUN]) {
        (array(&self.matrix[lane], 0), array(&self.matrix[lane], RUN))
    }

    /// Takes the registers out of the slices, ready for [`Self::registers`].
    #[inline(always)]
    pub fn unload<I: Isa>(&mut self, isa: I) {
        unslice(isa, &mut self.matrix, [array(&self.s.slices, 0), array(&self.b.slices, 0)]);
    }

    /// A lane's `s` and `b`.
    #[inline(always)]
    pub fn registers(&self, lane: usize) -> [[u64; 2]; 2] {
        [halves(&self.matrix[lane]), halves(&self.matrix[lane][16..])]
    }

    /// Runs `clocks` clocks from clock `first`, and moves the state back to the start of the tapes.
    #[inline(always)]
    fn advance<I: Isa>(&mut self, isa: I, schedule: Schedule, first: usize, clocks: usize) {
        let (end, width) = (SLICE * clocks.min(CLOCKS), I::Vector::BYTES);
        self.s.prepare::<I>();
        self.b.prepare::<I>();
        // Two vectors at a time, because taps that are a vector apart then share their loads.
        for at in (0..end).step_by(2 * width) {
            let evaluated = [
                (at, evaluate(&self.s.taps(isa, at, 0), &self.b.taps(isa, at, 0))),
                (at + width, evaluate(&self.s.taps(isa, at, width), &self.b.taps(isa, at, width))),
            ];
            for (at, values) in evaluated {
                let [into_s, into_b] =
                    schedule.feed(first + at / SLICE, values, &KeyTaps(isa, &self.key));
                self.s.store::<I>(into_s, at + STATE);
                self.b.store::<I>(into_b, at + STATE);
                values[2].store(&mut self.y[at..]);
            }
        }
        self.s.slices.copy_within(end..end + STATE, 0);
        self.b.slices.copy_within(end..end + STATE, 0);
    }
}

impl Drop for Slices {
    fn drop(&mut self) {
        for secret in [
            &mut self.s.slices[..],
            &mut self.s.copy,
            &mut self.b.slices,
            &mut self.b.copy,
            &mut self.y,
            &mut self.key,
            self.matrix.as_flattened_mut(),
        ] {
            zeroize_bytes(secret);
        }
    }
}

/// A register's slices. Loads bound the speed, and one that straddles two cache lines costs double.
/// So where a vector is half a line, there is a second copy half a line out of step, and each tap
/// reads from the copy in which it does not straddle.
#[repr(C, align(64))]
struct Tape {
    slices: [u8; TAPE],
    copy: [u8; LINE / 2 + TAPE],
}

impl Tape {
    const EMPTY: Self = Self { slices: [0; _], copy: [0; _] };

    #[inline(always)]
    fn is_copied<I: Isa>() -> bool {
        I::Vector::BYTES == LINE / 2
    }

    #[inline(always)]
    fn prepare<I: Isa>(&mut self) {
        if Self::is_copied::<I>() {
            *array_mut::<STATE>(&mut self.copy, LINE / 2) = *array(&self.slices, 0);
        }
    }

    #[inline(always)]
    fn store<I: Isa>(&mut self, vector: I::Vector, at: usize) {
        vector.store(&mut self.slices[at..]);
        if Self::is_copied::<I>() {
            vector.store(&mut self.copy[LINE / 2 + at..]);
        }
    }

    /// The state at byte `at + offset`. If there is a copy, `at` is the start of a line.
    #[inline(always)]
    fn taps<I: Isa>(&self, isa: I, at: usize, offset: usize) -> SliceTaps<'_, I> {
        SliceTaps {
            isa,
            copies: [array(&self.slices, at), array(&self.copy, LINE / 2 + at)],
            offset,
        }
    }
}

struct SliceTaps<'a, I> {
    isa: I,
    copies: [&'a [u8; STATE]; 2],
    offset: usize,
}

impl<I: Isa> Taps for SliceTaps<'_, I> {
    type Word = I::Vector;

    #[inline(always)]
    fn tap(&self, index: usize) -> I::Vector {
        let at = self.offset + SLICE * index;
        let straddles = Tape::is_copied::<I>() && at % LINE > LINE / 2;
        self.isa.load_from_word(self.copies[usize::from(straddles)], at / SLICE)
    }
}

struct KeyTaps<'a, I>(I, &'a [u8]);

impl<I: Isa> Taps for KeyTaps<'_, I> {
    type Word = I::Vector;

    #[inline(always)]
    fn tap(&self, index: usize) -> I::Vector {
        self.0.load(&self.1[SLICE * index..])
    }
}

/// Turns sliced registers into 16 bytes each, at the start of every lane's row.
#[inline(always)]
fn unslice<I: Isa, const N: usize>(isa: I, matrix: &mut Matrices, registers: [&[u8; STATE]; N]) {
    for (bit, row) in matrix.iter_mut().enumerate() {
        for column in 0..2 * N {
            let slice = &registers[column / 2][SLICE * (64 * (column % 2) + bit)..];
            copy_slice(isa, slice, &mut row[8 * column..]);
        }
    }
    transpose(isa, matrix, 16 * N);
}

/// In a loop, a plain copy would become gathers and scatters, which are far slower.
#[inline(always)]
fn copy_slice<I: Isa>(isa: I, from: &[u8], to: &mut [u8]) {
    isa.opaque(word(from, 0)).store(to);
}

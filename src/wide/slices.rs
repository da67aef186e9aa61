//! 64 generators, bit-sliced: bit `lane` of a 64-bit slice belongs to message `lane`.
//!
//! A register is a tape of slices, one for each clock, so a tap is a load and needs no shift. A vector
//! holds the slices of a few successive clocks. Transposing 64 slices gives each lane a word.

use super::bytes::{array, array_mut, halves, set_halves, word};
use super::isa::{Isa, Vector};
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
/// The bytes in a row of the matrix: a word from each of eight 64-by-64 bit matrices.
const ROW: usize = 64;

#[repr(C, align(64))]
pub struct Slices {
    s: [u8; STATE + SLICE * CLOCKS],
    b: [u8; STATE + SLICE * CLOCKS],
    y: [u8; SLICE * CLOCKS],
    key: [u8; STATE + ROW],
    /// A row for each lane on one side of a transposition, and for each bit on the other.
    matrix: [[u8; ROW]; LANES],
}

impl Slices {
    pub const EMPTY: Self =
        Self { s: [0; _], b: [0; _], y: [0; _], key: [0; _], matrix: [[0; _]; _] };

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
                copy_slice(isa, &row[8 * half..], &mut self.s[at..]);
                copy_slice(isa, &row[16 + 8 * half..], &mut self.b[at..]);
            }
        }
        *array_mut::<STATE>(&mut self.key, 0) = *array(&self.b, 0);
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
        unslice(isa, &mut self.matrix, [array(&self.s, 0), array(&self.b, 0)]);
    }

    /// A lane's `s` and `b`.
    #[inline(always)]
    pub fn registers(&self, lane: usize) -> [[u64; 2]; 2] {
        [halves(&self.matrix[lane]), halves(&self.matrix[lane][16..])]
    }

    /// Runs `clocks` clocks from clock `first`, and moves the state back to the start of the tapes.
    #[inline(always)]
    fn advance<I: Isa>(&mut self, isa: I, schedule: Schedule, first: usize, clocks: usize) {
        let end = SLICE * clocks.min(CLOCKS);
        // Two vectors at a time, because taps that are a vector apart then share their loads.
        for first_at in (0..end).step_by(2 * I::Vector::BYTES) {
            let second_at = first_at + I::Vector::BYTES;
            let evaluated = [
                (first_at, self.evaluate(isa, first_at)),
                (second_at, self.evaluate(isa, second_at)),
            ];
            for (at, values) in evaluated {
                let [into_s, into_b] =
                    schedule.feed(first + at / SLICE, values, &KeyTaps(isa, &self.key));
                into_s.store(&mut self.s[at + STATE..]);
                into_b.store(&mut self.b[at + STATE..]);
                values[2].store(&mut self.y[at..]);
            }
        }
        self.s.copy_within(end..end + STATE, 0);
        self.b.copy_within(end..end + STATE, 0);
    }

    #[inline(always)]
    fn evaluate<I: Isa>(&self, isa: I, at: usize) -> [I::Vector; 3] {
        evaluate(&SliceTaps(isa, &self.s[at..]), &SliceTaps(isa, &self.b[at..]))
    }
}

impl Drop for Slices {
    fn drop(&mut self) {
        for secret in [
            &mut self.s[..],
            &mut self.b,
            &mut self.y,
            &mut self.key,
            self.matrix.as_flattened_mut(),
        ] {
            zeroize_bytes(secret);
        }
    }
}

struct SliceTaps<'a, I>(I, &'a [u8]);

impl<I: Isa> Taps for SliceTaps<'_, I> {
    type Word = I::Vector;

    #[inline(always)]
    fn tap(&self, index: usize) -> I::Vector {
        self.0.load_from_word(array::<STATE>(self.1, 0), index)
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
fn unslice<I: Isa, const N: usize>(
    isa: I,
    matrix: &mut [[u8; ROW]; LANES],
    registers: [&[u8; STATE]; N],
) {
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

/// Transposes the 64-by-64 bit matrices in the first `width` bytes of the rows.
///
/// Each of six rounds exchanges one bit of the row number with that bit of the column number. Eight
/// rows fit in registers, so two passes do three rounds each.
#[inline(always)]
fn transpose<I: Isa>(isa: I, matrix: &mut [[u8; ROW]; LANES], width: usize) {
    for at in (0..width).step_by(I::Vector::BYTES) {
        for first in 0..8 {
            three_rounds::<I, 8>(isa, &mut matrix[first..], at);
        }
        for first in 0..8 {
            three_rounds::<I, 1>(isa, &mut matrix[8 * first..], at);
        }
    }
}

#[inline(always)]
fn three_rounds<I: Isa, const STRIDE: usize>(isa: I, matrix: &mut [[u8; ROW]], at: usize) {
    let mut rows = [isa.splat(0); 8];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = isa.load(&matrix[STRIDE * index][at..]);
    }
    round(isa, &mut rows, 1, STRIDE);
    round(isa, &mut rows, 2, 2 * STRIDE);
    round(isa, &mut rows, 4, 4 * STRIDE);
    for (index, row) in rows.iter().enumerate() {
        row.store(&mut matrix[STRIDE * index][at..]);
    }
}

/// Exchanges runs of `run` bits between the rows that are `apart` apart.
#[inline(always)]
fn round<I: Isa>(isa: I, rows: &mut [I::Vector; 8], apart: usize, run: usize) {
    let alternate_runs = isa.splat(u64::MAX / ((1 << run) + 1));
    for pair in 0..4 {
        let upper = pair / apart * 2 * apart + pair % apart;
        let difference = ((rows[upper] >> run) ^ rows[upper + apart]) & alternate_runs;
        rows[upper] = rows[upper] ^ (difference << run);
        rows[upper + apart] = rows[upper + apart] ^ difference;
    }
}

//! Transposes 64-by-64 bit matrices, up to eight at once.

use super::isa::{Isa, Vector};

/// The bytes in a row: a word from each of the eight matrices.
pub const ROW: usize = 64;

pub type Matrices = [[u8; ROW]; 64];

/// Transposes the matrices in the first `width` bytes of the rows.
///
/// Each of six rounds exchanges one bit of the row number with that bit of the column number. Eight
/// rows fit in registers, so two passes do three rounds each.
#[inline(always)]
pub fn transpose<I: Isa>(isa: I, matrix: &mut Matrices, width: usize) {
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

//! Runs packets in the 64 bit-sliced lanes. When too few lanes are still busy, their states are
//! handed to the single-message engine.

use super::isa::{Isa, Task};
use super::pad::{PAD, Pad, Pads};
use super::slices::{LANES, RUN, Slices};
use super::{Absorb, Engine, MESSAGE_STACK};
use crate::backend::{Portable, dispatch};
use crate::generator::padded_nonce;
use crate::job::{Goal, Job};
use crate::length::Prefix;
use crate::piece::Piece;
use crate::session::{scrubbed, verify};
use core::ops::Range;
use zeroize::zeroize_bytes;

/// The stack that a group may leave secrets in.
const GROUP_STACK: usize =
    size_of::<Slices>() + size_of::<Pads<LANES>>() + 2 * MESSAGE_STACK + 4096;

/// Runs lanes that are sorted from longest to shortest, 64 at a time. The last group must have at
/// least [`Isa::FEWEST_LANES`].
pub fn run_lanes(lanes: &mut [Lane<'_, '_>]) {
    scrubbed::<GROUP_STACK, _>(|| dispatch(Groups(lanes)));
}

/// A job and the length of its whole input: prefix, associated data and text.
pub struct Lane<'w, 'a> {
    pub length: usize,
    pub job: Option<&'w mut Job<'a>>,
}

struct Groups<'l, 'w, 'a>(&'l mut [Lane<'w, 'a>]);

impl Task for Groups<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let mut slices = Slices::EMPTY;
        let mut pads = const { Pads([Pad::EMPTY; LANES]) };
        for group in self.0.chunks_mut(LANES) {
            run_group(isa, group, &mut slices, &mut pads.0);
        }
    }
}

#[inline(always)]
fn run_group<I: Isa>(
    isa: I,
    group: &mut [Lane<'_, '_>],
    slices: &mut Slices,
    pads: &mut [Pad; LANES],
) {
    // A batch has one version of the cipher.
    let Some(schedule) = group[0].job.as_ref().map(|job| job.keying.schedule) else { return };
    for (index, job) in group.iter().filter_map(|lane| lane.job.as_ref()).enumerate() {
        slices.load(index, &padded_nonce(job.keying.nonce), job.keying.key);
    }
    slices.initialize(isa, schedule);
    for (index, pad) in pads.iter_mut().enumerate() {
        pad.set_authenticator(slices.authenticator(index));
    }

    let stop = group[I::FEWEST_LANES - 1].length.next_multiple_of(8);
    let mut busy = group;
    for start in (0..stop).step_by(PAD) {
        let length = PAD.min(stop - start);
        for at in (0..length).step_by(RUN) {
            slices.run(isa, schedule, RUN.min(length - at));
            for (index, pad) in pads[..busy.len()].iter_mut().enumerate() {
                let (from, to) = (slices.outputs(index), pad.outputs(at));
                to.0[..RUN].copy_from_slice(from.0);
                to.1[..RUN].copy_from_slice(from.1);
            }
        }
        for (lane, pad) in busy.iter_mut().zip(&mut *pads) {
            let Some(job) = &mut lane.job else { continue };
            for_each_piece(
                job,
                start..start + length,
                #[inline(always)]
                |at, piece, range| pad.apply(isa, at, piece, range),
            );
            if lane.length <= start + length {
                conclude(job, pad.tag(lane.length - start));
            }
            pad.restart(length);
        }
        let still_busy = busy.partition_point(|lane| lane.length > start + length);
        busy = &mut busy[..still_busy];
    }

    if !busy.is_empty() {
        slices.unload(isa);
    }
    for (index, (lane, pad)) in busy.iter_mut().zip(pads).enumerate() {
        finish_alone(lane, stop, slices.registers(index), pad);
    }
}

/// Continues a lane from input byte `start` on the single-message engine.
#[inline(never)]
fn finish_alone(lane: &mut Lane<'_, '_>, start: usize, [s, b]: [[u64; 2]; 2], pad: &Pad) {
    let Some(job) = &mut lane.job else { return };
    let mut engine = Engine::new();
    engine.tapes.set_state(Portable, s, b);
    engine.pad.set_authenticator(pad.authenticator(0));
    for_each_piece(job, start..lane.length, |_, piece, range| {
        dispatch(Absorb { engine: &mut engine, piece, done: range.start })
    });
    conclude(job, engine.tag());
}

/// Calls `each` on the pieces of a job's input that meet `stretch`: with where in the stretch they
/// do, and with the part of the piece that lies in it.
#[inline(always)]
fn for_each_piece(
    job: &mut Job<'_>,
    stretch: Range<usize>,
    mut each: impl FnMut(usize, &mut Piece<'_>, Range<usize>),
) {
    let prefix = Prefix::new(job.associated_data.len() as u64);
    let text = match job.goal {
        Goal::Seal(_) => Piece::Seal(job.text),
        Goal::Open(_) | Goal::Opened => Piece::Open(job.text),
    };
    let mut start = 0;
    for piece in
        &mut [Piece::Associated(prefix.as_bytes()), Piece::Associated(job.associated_data), text]
    {
        let end = start + piece.input().len();
        let (from, to) = (start.max(stretch.start), end.min(stretch.end));
        if from < to {
            each(from - stretch.start, piece, from - start..to - start);
        }
        start = end;
    }
}

#[inline(always)]
fn conclude(job: &mut Job<'_>, computed: u64) {
    match &mut job.goal {
        Goal::Seal(tag) => **tag = computed.to_le_bytes().into(),
        Goal::Open(tag) => match verify(computed, tag) {
            Ok(()) => job.goal = Goal::Opened,
            Err(_) => zeroize_bytes(job.text),
        },
        Goal::Opened => {}
    }
}

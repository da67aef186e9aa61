//! Deals a batch's packets into the 64 bit-sliced lanes.
//!
//! Lanes start together and move in step, so a lane whose packet has ended is wasted. Packets are
//! therefore taken a window at a time and sorted by length. When too few lanes are still busy, their
//! states are handed to the single-message engine. All of this depends on lengths alone.

use super::isa::{Isa, Task};
use super::pad::{PAD, Pad};
use super::slices::{LANES, RUN, Slices};
use super::{Absorb, Engine, MESSAGE_STACK};
use crate::backend::{Portable, dispatch, inspect};
use crate::generator::padded_nonce;
use crate::job::{Goal, Job};
use crate::length::Prefix;
use crate::piece::Piece;
use crate::session::{scrubbed, verify};
use core::ops::Range;
use zeroize::{optimization_barrier, zeroize_bytes};

/// The packets that are sorted together.
const WINDOW: usize = 8 * LANES;
/// No back end gains on fewer packets than this, so they need not pay for setting up a window.
const FEW: usize = 20;
/// The stack that a group may leave secrets in.
const GROUP_STACK: usize = size_of::<Slices>() + size_of::<Pads>() + 2 * MESSAGE_STACK + 4096;

/// Runs every job, and passes each to `done` in order. No lane holds state while the iterator or
/// `done` runs, so a panic in either leaves none behind.
#[inline]
pub fn run_batch<'a>(jobs: impl Iterator<Item = Job<'a>>, mut done: impl FnMut(Job<'a>)) {
    let mut jobs = jobs.fuse();
    let mut few = [const { None }; FEW];
    let count = gather(&mut few, &mut jobs);
    let few = few[..count].iter_mut().filter_map(Option::take);
    if count == FEW {
        return run_windows(few.chain(jobs), done);
    }
    for mut job in few {
        job.run_alone();
        done(job);
    }
}

#[inline(never)]
fn run_windows<'a>(mut jobs: impl Iterator<Item = Job<'a>>, mut done: impl FnMut(Job<'a>)) {
    let mut window = [const { None }; WINDOW];
    while let count @ 1.. = gather(&mut window, &mut jobs) {
        run_window(&mut window[..count]);
        window[..count].iter_mut().filter_map(Option::take).for_each(&mut done);
    }
}

#[inline(always)]
fn gather<'a>(slots: &mut [Option<Job<'a>>], jobs: impl Iterator<Item = Job<'a>>) -> usize {
    slots.iter_mut().zip(jobs).fold(0, |count, (slot, job)| {
        *slot = Some(job);
        count + 1
    })
}

fn run_window(window: &mut [Option<Job<'_>>]) {
    let mut lanes = [const { Lane { length: 0, job: None } }; WINDOW];
    let lanes = &mut lanes[..window.len()];
    for (lane, job) in lanes.iter_mut().zip(window.iter_mut().flatten()) {
        let associated_len = job.associated_data.len();
        let length =
            Prefix::new(associated_len as u64).as_bytes().len() + associated_len + job.text.len();
        *lane = Lane { length, job: Some(job) };
    }
    lanes.sort_unstable_by_key(|lane| core::cmp::Reverse(lane.length));

    let (_, fewest) = inspect();
    let (together, alone) = match lanes.len() % LANES {
        left_over if left_over < fewest => lanes.split_at_mut(lanes.len() - left_over),
        _ => (lanes, Default::default()),
    };
    if !together.is_empty() {
        scrubbed::<GROUP_STACK, _>(|| dispatch(Groups(together)));
    }
    alone.iter_mut().filter_map(|lane| lane.job.as_mut()).for_each(|job| job.run_alone());
}

/// A job and the length of its whole input: prefix, associated data and text.
struct Lane<'w, 'a> {
    length: usize,
    job: Option<&'w mut Job<'a>>,
}

struct Pads([Pad; LANES]);

impl Drop for Pads {
    fn drop(&mut self) {
        self.0.fill(Pad::EMPTY);
        optimization_barrier(self);
    }
}

/// Lanes from longest to shortest, where each group of 64 or fewer is worth running together.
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

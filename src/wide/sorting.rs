//! Decides which packets of a batch run together.
//!
//! Lanes start together and move in step, so a lane whose packet has ended is wasted. Packets are
//! therefore taken a window at a time and sorted by length, which is public.

use super::lanes::{Lane, run_lanes};
use super::slices::LANES;
use crate::backend::inspect;
use crate::job::Job;
use crate::length::Prefix;

/// The packets that are sorted together.
const WINDOW: usize = 8 * LANES;
/// No back end gains on fewer packets than this, so they need not pay for setting up a window.
const FEW: usize = 20;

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
        run_lanes(together);
    }
    alone.iter_mut().filter_map(|lane| lane.job.as_mut()).for_each(|job| job.run_alone());
}

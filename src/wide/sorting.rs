//! Decides which packets of a batch run together.
//!
//! Lanes start together and move in step, so a lane whose packet has ended is wasted. Packets are
//! therefore taken a window at a time and sorted by length, which is public.

use super::lanes::{Lane, run_lanes};
use super::slices::LANES;
use crate::backend::inspect;
use crate::job::Job;
use crate::length::Prefix;
use core::cmp::Reverse;

/// Runs every job, and passes each to `done` in order. No lane holds state while the iterator or
/// `done` runs, so a panic in either leaves none behind.
#[inline]
pub fn run_batch<'a>(jobs: impl Iterator<Item = Job<'a>>, done: impl FnMut(Job<'a>)) {
    // A window costs time to set up, so each size is tried only once the one before has filled.
    start_with::<8, _>(jobs.fuse(), done, |jobs, done| {
        start_with::<LANES, _>(jobs, done, |jobs, done| run_windows::<{ 8 * LANES }>(jobs, done));
    });
}

/// Runs a batch of fewer than `N` jobs, or passes a larger one on.
#[inline(always)]
fn start_with<'a, const N: usize, D: FnMut(Job<'a>)>(
    mut jobs: impl Iterator<Item = Job<'a>>,
    mut done: D,
    larger: impl FnOnce(&mut dyn Iterator<Item = Job<'a>>, D),
) {
    let mut window = [const { None }; N];
    match gather(&mut window, &mut jobs) {
        count if count < N => run_window::<N>(&mut window[..count], &mut done),
        _ => larger(&mut window.iter_mut().filter_map(Option::take).chain(jobs), done),
    }
}

#[inline(never)]
fn run_windows<'a, const N: usize>(
    mut jobs: impl Iterator<Item = Job<'a>>,
    mut done: impl FnMut(Job<'a>),
) {
    let mut window = [const { None }; N];
    while let count @ 1.. = gather(&mut window, &mut jobs) {
        run_window::<N>(&mut window[..count], &mut done);
    }
}

#[inline(always)]
fn gather<'a>(slots: &mut [Option<Job<'a>>], jobs: impl Iterator<Item = Job<'a>>) -> usize {
    slots.iter_mut().zip(jobs).map(|(slot, job)| *slot = Some(job)).count()
}

#[inline(always)]
fn run_window<'a, const N: usize>(window: &mut [Option<Job<'a>>], done: impl FnMut(Job<'a>)) {
    if N >= LANES && window.len() >= inspect().1 {
        run_sorted::<N>(window);
    } else {
        window.iter_mut().flatten().for_each(Job::run_alone);
    }
    window.iter_mut().filter_map(Option::take).for_each(done);
}

#[inline(never)]
fn run_sorted<const N: usize>(window: &mut [Option<Job<'_>>]) {
    let mut lanes = [const { Lane { length: 0, job: None } }; N];
    let lanes = &mut lanes[..window.len()];
    for (lane, job) in lanes.iter_mut().zip(window.iter_mut().flatten()) {
        let associated_len = job.associated_data.len();
        let length =
            Prefix::new(associated_len as u64).as_bytes().len() + associated_len + job.text.len();
        *lane = Lane { length, job: Some(job) };
    }
    lanes.sort_unstable_by_key(|lane| Reverse(lane.length));

    let left_over = lanes.len() % LANES;
    let alone = if left_over < inspect().1 { left_over } else { 0 };
    let (together, alone) = lanes.split_at_mut(lanes.len() - alone);
    run_lanes(together);
    alone.iter_mut().filter_map(|lane| lane.job.as_deref_mut()).for_each(Job::run_alone);
}

//! Runs each call on different secrets, and compares the addresses of all its instructions and
//! memory accesses. This reaches the instruction sets that Valgrind cannot run here.

mod digest;
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod tracer;

use digest::Trace;
use machine_checks::Report;
use machine_checks::calls::{CALLS, Call, FIRST_BYTE, Forgery, LAST_BYTE, Run};
use machine_checks::leaks::LEAKS;
use machine_checks::packet::{Contents, Packet, uneven_lengths};
use std::process::ExitCode;

struct Plan {
    /// Each is compared with a run on random contents.
    contents: &'static [Contents],
    singles: Vec<Vec<(usize, usize)>>,
    batches: Vec<Vec<(usize, usize)>>,
}

fn main() -> ExitCode {
    let mut report = Report::for_backend_in_arguments();
    let plan = if std::env::args().nth(2).is_some_and(|word| word == "full") {
        Plan {
            contents: &[Contents::Zeros, Contents::Ones, Contents::Random(2)],
            singles: vec![vec![(0, 16)], vec![(131, 531)]],
            batches: vec![uneven_lengths(66, 150)],
        }
    } else {
        Plan {
            contents: &[Contents::Zeros],
            singles: vec![vec![(5, 150)]],
            batches: vec![uneven_lengths(64, 12)],
        }
    };
    for (calls, should_differ) in [(&CALLS[..], false), (&LEAKS, true)] {
        for call in calls {
            let (differs, instructions) = compare(call, &plan);
            let finding = if differs { "traces differ" } else { "one trace" };
            let detail = format_args!("{finding}, {instructions} instructions");
            report.check(differs == should_differ, call.name, detail);
        }
    }
    report.exit_code()
}

/// Whether any two runs with the same verdicts differ, and how many instructions were traced.
fn compare(call: &Call, plan: &Plan) -> (bool, u64) {
    let (mut differs, mut instructions) = (false, 0);
    let mut pairs: Vec<(Forgery, Forgery)> = vec![(None, None)];
    if call.sealed_by.is_some() {
        // A forged batch holds genuine packets too, so it covers both verdicts.
        pairs.truncate(usize::from(!call.batch));
        pairs.push((FIRST_BYTE, LAST_BYTE));
    }
    for shape in if call.batch { &plan.batches } else { &plan.singles } {
        let mut packets: Vec<_> = shape.iter().copied().map(Packet::new).collect();
        for &(first, other) in &pairs {
            let others = plan.contents.iter().map(|&contents| (contents, other));
            let mut expected = None;
            // One call site, so that the stack is at one address.
            for (contents, forgery) in [(Contents::Random(1), first)].into_iter().chain(others) {
                let trace = call.perform(&mut packets, contents, forgery, record);
                differs |= *expected.get_or_insert(trace) != trace;
                instructions += trace.instructions;
            }
        }
    }
    (differs, instructions)
}

#[inline(never)]
fn record(run: Run, packets: &mut [Packet]) -> Trace {
    tracer::record(&mut || run(packets))
}

//! The calls that the checks watch, and the packets that they run on.

pub mod calls;
pub mod leaks;
pub mod packet;

use grain_128aead::Backend;
use std::process::ExitCode;

/// Prints a line for each check, and remembers whether all passed.
pub struct Report {
    failed: bool,
}

impl Report {
    /// A pinned back end gives way silently on a processor that lacks it, so name the one to check.
    pub fn for_backend_in_arguments() -> Self {
        let expected = std::env::args().nth(1).expect("name the back end that should run");
        assert_eq!(Backend::current().to_string(), expected, "the wrong back end is running");
        Self { failed: false }
    }

    pub fn check(&mut self, passed: bool, name: &str, detail: std::fmt::Arguments<'_>) {
        let verdict = if passed { "ok" } else { "FAILED" };
        println!("{verdict:6} {:8} {name:36} {detail}", Backend::current());
        self.failed |= !passed;
    }

    pub fn exit_code(&self) -> ExitCode {
        u8::from(self.failed).into()
    }
}

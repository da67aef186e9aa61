//! What is kept of a trace. Shared with the QEMU plugin.
#![allow(dead_code, reason = "the tracers and the plugin each use a part")]

/// An unassigned system call, with which a guest asks the plugin for its trace.
pub const COLLECT: i64 = 0x6772;

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Trace {
    pub instructions: u64,
    /// A hash of the instructions' addresses, in order.
    pub path: u64,
    /// A hash of the addresses read and written, in order.
    pub accesses: u64,
}

impl Trace {
    pub const EMPTY: Self = Self { instructions: 0, path: 0, accesses: 0 };

    pub fn instruction(&mut self, address: u64) {
        self.instructions += 1;
        self.path = mix(self.path, address);
    }

    pub fn access(&mut self, address: u64) {
        self.accesses = mix(self.accesses, address);
    }
}

/// A bijection in each argument, so a single changed address always shows.
fn mix(hash: u64, address: u64) -> u64 {
    (hash ^ address).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

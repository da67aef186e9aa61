//! Traces under `qemu-aarch64` with the plugin in `examples/`.

use crate::digest::{COLLECT, Trace};
use std::os::fd::AsRawFd;

pub fn record(call: &mut dyn FnMut()) -> Trace {
    let (reader, writer) = std::io::pipe().unwrap();
    // SAFETY: the kernel has no such call; only the plugin acts on it.
    let collect = || unsafe { libc::syscall(COLLECT, writer.as_raw_fd()) };
    collect();
    call();
    collect();
    drop(writer);

    let mut traces = [Trace::EMPTY; 2];
    // SAFETY: reads into `traces`, for which any bytes are valid.
    let read =
        unsafe { libc::read(reader.as_raw_fd(), traces.as_mut_ptr().cast(), size_of_val(&traces)) };
    assert_eq!(read, size_of_val(&traces) as isize, "QEMU's plugin is not loaded");
    traces[1]
}

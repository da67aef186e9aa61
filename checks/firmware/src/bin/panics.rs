//! The control of the link check: this image can panic, so it must not link.
#![no_std]
#![no_main]

use firmware_checks::Call;

#[unsafe(no_mangle)]
extern "C" fn seal(call: &mut Call) -> bool {
    call.seal() && call.buffers().1[100] == 0
}

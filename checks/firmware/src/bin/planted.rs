//! The controls: sealing with one fault each, in the order of `Fault` in `images.py`.
#![no_std]
#![no_main]

use core::{hint::black_box, mem, ptr};
use firmware_checks::Call;

#[unsafe(no_mangle)]
extern "C" fn seal(call: &mut Call) -> bool {
    let sealed = call.seal();
    match call.fault {
        1 => flip_a_tag_bit(call),
        2 => branch_on_the_key(call),
        3 => index_by_the_key(call),
        4 => leave_the_key(call),
        5 => leave_the_state(call),
        6 => multiply_the_key(call),
        _ => {}
    }
    sealed
}

#[unsafe(no_mangle)]
extern "C" fn open(call: &mut Call) -> bool {
    call.open()
}

fn flip_a_tag_bit(call: &mut Call) {
    if let Some(last) = call.buffers().1.last_mut() {
        *last ^= 0x80;
    }
}

fn branch_on_the_key(call: &Call) {
    if call.key[0] & 1 == 1 {
        black_box(call);
    }
}

fn index_by_the_key(call: &Call) {
    // SAFETY: a reference is valid to read.
    unsafe { ptr::read_volatile(&call.nonce[usize::from(call.key[0] & 7)]) };
}

#[inline(never)]
fn leave_the_key(call: &Call) {
    black_box(&call.key.first_chunk::<8>().copied());
}

#[inline(never)]
fn leave_the_state(call: &Call) {
    let encryptor = call.cipher().encryptor(call.nonce, &[]);
    black_box(&encryptor);
    mem::forget(encryptor);
}

fn multiply_the_key(call: &Call) {
    // The narrow cores have no such instruction.
    if usize::BITS == 32 {
        let word = u64::from(black_box(u32::from(call.key[0])));
        black_box(word * word);
    }
}

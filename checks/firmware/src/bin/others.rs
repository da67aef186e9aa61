//! The other ways in: messages in pieces, and the `aead` traits.
#![no_std]
#![no_main]

use firmware_checks::Call;
use grain_128aead::{AeadInOut, TAG_LEN, Tag};

#[unsafe(no_mangle)]
extern "C" fn seal(call: &mut Call) -> bool {
    let (associated_data, packet) = call.buffers();
    let Some((text, tag)) = packet.split_last_chunk_mut::<TAG_LEN>() else { return false };
    start_encryptor(call, associated_data);
    // SAFETY: it has just been written.
    let encryptor = unsafe { call.encryptor.assume_init_mut() };
    let (first, rest) = text.split_at_mut(text.len() / 4);
    encryptor.update(first);
    encryptor.update(rest);
    // SAFETY: it is not used again.
    *tag = unsafe { call.encryptor.assume_init_read() }.finish().0;
    true
}

/// Apart, so that the next call wipes any copy that this move leaves.
#[inline(never)]
fn start_encryptor(call: &mut Call, associated_data: &[u8]) {
    call.encryptor.write(call.cipher().encryptor(call.nonce, associated_data));
}

#[inline(never)]
fn start_verifier(call: &mut Call, associated_data: &[u8]) {
    call.verifier.write(call.cipher().verifier(call.nonce, associated_data));
}

/// The verdict is the verifier's. The trait's shows in the text, which it opens or zeroes.
#[unsafe(no_mangle)]
extern "C" fn open(call: &mut Call) -> bool {
    let (associated_data, packet) = call.buffers();
    let Some((text, tag)) = packet.split_last_chunk_mut::<TAG_LEN>() else { return false };
    let tag: &Tag = (&*tag).into();
    start_verifier(call, associated_data);
    // SAFETY: it has just been written.
    unsafe { call.verifier.assume_init_mut() }.update(text);
    // SAFETY: it is not used again.
    let verdict = unsafe { call.verifier.assume_init_read() }.finish(tag);
    _ = call.cipher().decrypt_inout_detached(call.nonce, associated_data, text.into(), tag);
    verdict.is_ok()
}

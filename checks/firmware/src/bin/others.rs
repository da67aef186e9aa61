//! The other ways in: messages in pieces, and the `aead` traits.
#![no_std]
#![no_main]

use firmware_checks::Call;
use grain_128aead::{AeadInOut, GrainError, TAG_LEN, Tag};

#[unsafe(no_mangle)]
extern "C" fn seal(call: &mut Call) -> bool {
    let (associated_data, packet) = call.buffers();
    let Some((text, tag)) = packet.split_last_chunk_mut::<TAG_LEN>() else { return false };
    let seal = || {
        let mut header = call.cipher().begin(call.nonce, associated_data.len() as u64);
        for byte in associated_data {
            header.update(&[*byte])?;
        }
        let mut encryptor = header.encryptor()?;
        let (pieces, rest) = text.as_chunks_mut::<7>();
        pieces.iter_mut().for_each(|piece| encryptor.update(piece));
        encryptor.update(rest);
        Ok::<_, GrainError>(encryptor.finish())
    };
    {
        seal
    }
    ().map(|computed| *tag = computed.0).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn open(call: &mut Call) -> bool {
    let (associated_data, packet) = call.buffers();
    let Some((text, tag)) = packet.split_last_chunk_mut::<TAG_LEN>() else { return false };
    let tag: &Tag = (&*tag).into();
    let mut verifier = call.cipher().verifier(call.nonce, associated_data);
    verifier.update(text);
    let verified = verifier.finish(tag).is_ok();
    _ = call.cipher().decrypt_inout_detached(call.nonce, associated_data, text.into(), tag);
    // The verdict is the verifier's, and the trait's shows in the text: opened, or zeroed.
    verified
}

//! Grain-128AEADv2 for C. `include/grain128aead.h` is generated from this crate.
//!
//! Each function checks all of its arguments before it writes anything. Nothing unwinds into C: a
//! panic in an `extern "C"` function aborts.

#![cfg_attr(target_os = "none", no_std)]

mod encryptor;
#[cfg(feature = "nist")]
mod nist;
mod region;

use grain_128aead::{AeadInOut, Grain128Aead, Key, KeyInit, Nonce, Tag};
use region::Region;

/// The bytes in a key.
pub const GRAIN128AEAD_KEY_LEN: usize = 16;
/// The bytes in a nonce. A nonce must never repeat under one key.
pub const GRAIN128AEAD_NONCE_LEN: usize = 12;
/// The bytes in a tag, which follows the ciphertext.
pub const GRAIN128AEAD_TAG_LEN: usize = 8;

const _: () = assert!(
    GRAIN128AEAD_KEY_LEN == size_of::<Key>()
        && GRAIN128AEAD_NONCE_LEN == size_of::<Nonce>()
        && GRAIN128AEAD_TAG_LEN == size_of::<Tag>()
);

/// The outcome of a call. Every error except a wrong tag leaves all memory as it was.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Status {
    /// Success.
    Ok = 0,
    /// The packet is forged or damaged. The output is zeroed.
    InvalidTag = -1,
    /// The packet is shorter than a tag.
    PacketTooShort = -2,
    /// The output has too little room.
    BufferTooSmall = -3,
    /// A pointer is null though its length is not zero, or a state is misaligned.
    BadPointer = -4,
    /// A length is more than any object can have, as a negative number is when cast.
    BadLength = -5,
    /// Memory to be written overlaps another argument, and is not exactly in place.
    Overlap = -6,
    /// The state is not started, is finished or wiped, or is a copy.
    BadState = -7,
}

fn status(call: impl FnOnce() -> Result<(), Status>) -> Status {
    call().err().unwrap_or(Status::Ok)
}

/// Seals a message, writing `message_len + GRAIN128AEAD_TAG_LEN` bytes of ciphertext and tag to
/// `packet`. To seal in place, pass the same pointer as `packet` and `message`.
///
/// # Safety
/// Each pointer is null or valid for its length.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn grain128aead_seal(
    packet: *mut u8,
    packet_capacity: usize,
    message: *const u8,
    message_len: usize,
    associated_data: *const u8,
    associated_len: usize,
    nonce: *const u8,
    key: *const u8,
) -> Status {
    status(|| {
        let message = Region::new(message, message_len)?;
        let packet = Region::new(packet, packet_capacity)?
            .first(message_len + GRAIN128AEAD_TAG_LEN)?
            .apart_or_at(message)?;
        let (text, tag) = packet.split_tag()?;
        // SAFETY: the caller vouches for the memory, and `packet` overlaps nothing that is borrowed.
        unsafe {
            let (ad, nonce, key) = borrow(packet, associated_data, associated_len, nonce, key)?;
            let sealed =
                Grain128Aead::new(key).encrypt_inout_detached(nonce, ad, text.fill(message).into());
            tag.write(sealed.map_err(|_| Status::BadLength)?);
        }
        Ok(())
    })
}

/// Opens a packet of ciphertext and tag, writing `packet_len - GRAIN128AEAD_TAG_LEN` bytes to
/// `message`, or zeros if the tag is wrong. To open in place, pass the same pointer as both.
///
/// # Safety
/// Each pointer is null or valid for its length.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn grain128aead_open(
    message: *mut u8,
    message_capacity: usize,
    packet: *const u8,
    packet_len: usize,
    associated_data: *const u8,
    associated_len: usize,
    nonce: *const u8,
    key: *const u8,
) -> Status {
    status(|| {
        let packet = Region::new(packet, packet_len)?;
        let (text, tag) = packet.split_tag()?;
        let message =
            Region::new(message, message_capacity)?.first(text.len())?.apart_or_at(packet)?;
        // SAFETY: the caller vouches for the memory, and `message` overlaps nothing that is borrowed.
        unsafe {
            let (ad, nonce, key) = borrow(message, associated_data, associated_len, nonce, key)?;
            Grain128Aead::new(key)
                .decrypt_inout_detached(nonce, ad, message.fill(text).into(), &*tag)
                .map_err(|_| Status::InvalidTag)
        }
    })
}

/// Borrows the arguments that start a message, none of which may overlap `output`.
///
/// # Safety
/// Each pointer is null, or readable for its length during `'a`.
#[inline(never)]
unsafe fn borrow<'a>(
    output: Region,
    associated_data: *const u8,
    associated_len: usize,
    nonce: *const u8,
    key: *const u8,
) -> Result<(&'a [u8], &'a Nonce, &'a Key), Status> {
    let associated_data = Region::new(associated_data, associated_len)?.apart(output)?;
    Region::new(nonce, GRAIN128AEAD_NONCE_LEN)?.apart(output)?;
    Region::new(key, GRAIN128AEAD_KEY_LEN)?.apart(output)?;
    // SAFETY: all three are readable and not null, and keys and nonces are plain byte arrays.
    Ok(unsafe { (associated_data.bytes(), &*nonce.cast(), &*key.cast()) })
}

#[cfg(target_os = "none")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

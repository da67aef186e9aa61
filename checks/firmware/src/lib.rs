//! What the images share. Each exports `seal` and `open`, which an emulator calls directly.
#![no_std]

use core::{mem::MaybeUninit, slice};
use grain_128aead::incremental::{Encryptor, Verifier};
use grain_128aead::{Grain128Aead, Key, Nonce, aead::KeyInit};

/// The argument of `seal` and `open`, as `images.py` lays it out.
#[repr(C)]
pub struct Call {
    pub key: &'static Key,
    pub nonce: &'static Nonce,
    associated_data: *const u8,
    associated_data_len: usize,
    packet: *mut u8,
    packet_len: usize,
    /// The length of the message to seal.
    pub message_len: usize,
    /// Selects the fault in the `planted` image.
    pub fault: usize,
    cipher: MaybeUninit<Grain128Aead>,
    /// Off the stack, where the check of wiping would find the caller's own copies.
    pub encryptor: MaybeUninit<Encryptor>,
    pub verifier: MaybeUninit<Verifier>,
}

const _: () = assert!(size_of::<Call>() <= 176, "a state has outgrown 64 bytes");

impl Call {
    #[inline(always)]
    pub fn cipher(&self) -> &Grain128Aead {
        // SAFETY: the emulator calls `set_key` first.
        unsafe { self.cipher.assume_init_ref() }
    }

    /// The associated data and the packet.
    #[inline(always)]
    pub fn buffers<'a>(&mut self) -> (&'a [u8], &'a mut [u8]) {
        // SAFETY: the emulator passes two separate buffers of these lengths, which outlive the call.
        unsafe {
            (
                slice::from_raw_parts(self.associated_data, self.associated_data_len),
                slice::from_raw_parts_mut(self.packet, self.packet_len),
            )
        }
    }

    #[inline(always)]
    pub fn seal(&mut self) -> bool {
        let (associated_data, packet) = self.buffers();
        let cipher = self.cipher();
        let sealed = cipher.encrypt_slice(self.nonce, associated_data, packet, self.message_len);
        sealed.is_ok()
    }

    #[inline(always)]
    pub fn open(&mut self) -> bool {
        let (associated_data, packet) = self.buffers();
        let cipher = self.cipher();
        let opened = cipher.decrypt_slice(self.nonce, associated_data, packet);
        opened.is_ok()
    }
}

/// Firmware makes its cipher once and keeps it, so the key is not part of a call's stack.
#[unsafe(no_mangle)]
extern "C" fn set_key(call: &mut Call) {
    call.cipher.write(Grain128Aead::new(call.key));
}

/// Nothing defines the symbol, so an image links only if the compiler removed every panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}

//! Calls the crate as an application would, once masked and once not.
#![no_std]
#![no_main]

use core::{arch::naked_asm, convert::Infallible, hint::black_box, mem::MaybeUninit};
use grain_128aead::aead::KeyInit;
use grain_128aead::aead::rand_core::{TryCryptoRng, TryRng, utils::next_word_via_fill};
use grain_128aead::{Grain128Aead, Key, Nonce, masked::MaskedGrain128Aead};

/// The emulator fills the buffer on entry. Saving the registers, as a real generator would, shows
/// up any shares left in them.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn entropy(buffer: *mut u8, len: usize) {
    naked_asm!("push {{r2-r12, lr}}", "pop {{r2-r12, pc}}")
}

struct Entropy;

impl TryRng for Entropy {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, buffer: &mut [u8]) -> Result<(), Infallible> {
        entropy(buffer.as_mut_ptr(), buffer.len());
        Ok(())
    }
}

impl TryCryptoRng for Entropy {}

#[repr(C)]
struct Call {
    ad_len: usize,
    packet_len: usize,
    nonce: Nonce,
    /// The associated data, then the packet.
    data: [u8; 2048],
}

impl Call {
    fn parts(&mut self) -> (&Nonce, &[u8], &mut [u8]) {
        let (ad, rest) = self.data.split_at_mut(self.ad_len);
        (&self.nonce, ad, &mut rest[..self.packet_len])
    }
}

#[unsafe(no_mangle)]
extern "C" fn masked_load(cipher: &mut MaybeUninit<MaskedGrain128Aead>, shares: &[Key; 2]) {
    cipher.write(MaskedGrain128Aead::from_shares(&shares[0], &shares[1]));
}

#[unsafe(no_mangle)]
extern "C" fn masked_seal(cipher: &mut MaskedGrain128Aead, call: &mut Call) -> bool {
    let (nonce, ad, packet) = call.parts();
    cipher.encrypt_slice(&mut Entropy, nonce, ad, packet, packet.len() - 8).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn masked_open(cipher: &mut MaskedGrain128Aead, call: &mut Call) -> bool {
    let (nonce, ad, packet) = call.parts();
    cipher.decrypt_slice(&mut Entropy, nonce, ad, packet).is_ok()
}

/// A planted fault: checks an empty message by unmasking its right tag.
#[unsafe(no_mangle)]
extern "C" fn careless_open(cipher: &mut MaskedGrain128Aead, call: &mut Call) -> bool {
    let (nonce, ad, packet) = call.parts();
    let tag = cipher.encrypt_detached(&mut Entropy, nonce, ad, &mut []);
    tag.iter().zip(packet).fold(0, |difference, (a, b)| difference | a ^ *b) == 0
}

#[unsafe(no_mangle)]
extern "C" fn unmasked_load(cipher: &mut MaybeUninit<Grain128Aead>, shares: &[Key; 2]) {
    cipher.write(Grain128Aead::new(&Key::from_fn(|i| shares[0][i] ^ shares[1][i])));
}

#[unsafe(no_mangle)]
extern "C" fn unmasked_seal(cipher: &Grain128Aead, call: &mut Call) -> bool {
    let (nonce, ad, packet) = call.parts();
    cipher.encrypt_slice(nonce, ad, packet, packet.len() - 8).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn unmasked_open(cipher: &Grain128Aead, call: &mut Call) -> bool {
    let (nonce, ad, packet) = call.parts();
    cipher.decrypt_slice(nonce, ad, packet).is_ok()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: an undefined instruction only stops the emulator, with an error.
    unsafe { core::arch::asm!("udf #0", options(noreturn)) }
}

/// Never run: the emulator calls the functions above by name, and this keeps them in the image.
#[unsafe(no_mangle)]
extern "C" fn _start() {
    black_box([masked_load as *const (), masked_seal as _, masked_open as _, careless_open as _]);
    black_box([unmasked_load as *const (), unmasked_seal as _, unmasked_open as _]);
}

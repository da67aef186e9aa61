//! A sensor that seals its readings and opens commands, with no heap.
//!
//! A frame is `nonce || ciphertext || tag`. The two directions share a key, and are kept apart by
//! the sender that starts each nonce.
#![no_std]
#![no_main]

mod board;

use board::Stored;
use core::num::NonZeroU32;
use grain_128aead::{Grain128Aead, aead::KeyInit, nonce::NonceCounter};
use semihosting::{println, process};

const UPLINK: [u8; 4] = *b"up  ";
const DOWNLINK: [u8; 4] = *b"down";
/// Authenticated with every frame, and never sent.
const PROTOCOL: &[u8] = b"thermometer 1";

const NONCES_PER_WRITE: NonZeroU32 = NonZeroU32::new(1000).unwrap();
const NONCE_RESERVATION: Stored = Stored(c"nonces.stored");
const LAST_COMMAND: Stored = Stored(c"command.stored");

#[cortex_m_rt::entry]
fn main() -> ! {
    let cipher = Grain128Aead::new(&board::KEY.into());
    let stored = NONCE_RESERVATION.load().expect("no stored reservation");
    let mut nonces = NonceCounter::resume(UPLINK, stored, NONCES_PER_WRITE);

    for temperature in board::temperatures() {
        if let Err(reason) = report(&cipher, &mut nonces, temperature) {
            println!("reading dropped: {reason}");
        }
    }
    for mut frame in board::received() {
        match open_command(&cipher, &mut frame) {
            Ok(command) => println!("obeyed: {}", command.escape_ascii()),
            Err(reason) => println!("refused: {reason}"),
        }
    }
    process::exit(0)
}

fn report(
    cipher: &Grain128Aead,
    nonces: &mut NonceCounter,
    temperature: i16,
) -> Result<(), &'static str> {
    let nonce = nonces.next(|end| NONCE_RESERVATION.store(end)).map_err(|_| "no fresh nonce")?;

    let mut frame = [0; 12 + 2 + 8];
    let (header, body) = frame.split_at_mut(12);
    header.copy_from_slice(&nonce);
    body[..2].copy_from_slice(&temperature.to_be_bytes());
    cipher.encrypt_slice(&nonce, PROTOCOL, body, 2).map_err(|_| "no room for the tag")?;
    board::transmit(&frame);
    Ok(())
}

fn open_command<'a>(cipher: &Grain128Aead, frame: &'a mut [u8]) -> Result<&'a [u8], &'static str> {
    let (&mut nonce, packet) = frame.split_first_chunk_mut::<12>().ok_or("too short")?;
    let [a, b, c, d, count @ ..] = nonce;
    if [a, b, c, d] != DOWNLINK {
        return Err("not from the gateway");
    }
    let command = cipher.decrypt_slice(&nonce.into(), PROTOCOL, packet).map_err(|_| "forged")?;

    // A tag proves who sent a command, not when. The gateway counts from 1.
    let count = u64::from_be_bytes(count);
    if count <= LAST_COMMAND.load().map_err(|_| "storage failed")? {
        return Err("replayed");
    }
    LAST_COMMAND.store(count).map_err(|_| "storage failed")?;
    Ok(command)
}

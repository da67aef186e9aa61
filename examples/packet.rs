//! Seals a packet, opens it, and sees a tampered copy refused.

use grain_128aead::{Grain128Aead, GrainError, Key, KeyInit, Nonce, aead::Generate};

fn main() -> Result<(), GrainError> {
    let cipher = Grain128Aead::new(&Key::generate());
    // A nonce must never repeat under one key. Devices count them: see the `nonce` module.
    let nonce = Nonce::generate();
    let (header, reading) = (b"sensor 4", b"21.5 C");

    let mut buffer = [0; 64];
    buffer[..reading.len()].copy_from_slice(reading);
    let packet = cipher.encrypt_slice(&nonce, header, &mut buffer, reading.len())?;
    println!("sealed:   {}", hex::encode(&packet));

    let mut tampered = packet.to_vec();
    tampered[0] ^= 1;

    let opened = cipher.decrypt_slice(&nonce, header, packet)?;
    println!("opened:   {}", opened.escape_ascii());

    let refusal = cipher.decrypt_slice(&nonce, header, &mut tampered).unwrap_err();
    println!("tampered: refused, as {refusal}; the buffer is now {}", hex::encode(tampered));
    Ok(())
}

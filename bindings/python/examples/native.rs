//! The Rust side of `bench.py`. For each line `CALL AD_LEN MESSAGE_LEN COUNT` that it reads, it does
//! what Python's `CALL` does to so many packets, in place, and prints the nanoseconds for one.

use grain_128aead::{AeadInOut, Grain128Aead, KeyInit, batch};
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let keying = (Grain128Aead::new(&[1; 16].into()), [2; 12].into());
    let (cipher, nonce) = black_box(&keying);
    for line in std::io::stdin().lines() {
        let line = line?;
        let [call, ad_len, message_len, count] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err("expected four words".into());
        };
        let associated_data = &vec![3; ad_len.parse()?][..];
        let mut text = vec![4; message_len.parse()?];
        let tag =
            cipher.encrypt_inout_detached(nonce, associated_data, text.as_mut_slice().into())?;
        let mut packets = vec![(text, tag); count.parse()?];
        let mut each = packets.iter_mut().map(|(text, tag)| (text.as_mut_slice(), tag));

        let start = Instant::now();
        match call {
            "encrypt" => each.try_for_each(|(text, tag)| {
                cipher
                    .encrypt_inout_detached(nonce, associated_data, text.into())
                    .map(|new| *tag = new)
            })?,
            "decrypt" => each.try_for_each(|(text, tag)| {
                cipher.decrypt_inout_detached(nonce, associated_data, text.into(), tag)
            })?,
            "encrypt_many" => batch::seal(each.map(|(buffer, tag)| batch::Seal {
                cipher,
                nonce,
                associated_data,
                buffer,
                tag,
            })),
            "decrypt_many" => batch::open(
                each.map(|(buffer, tag)| batch::Open {
                    cipher,
                    nonce,
                    associated_data,
                    buffer,
                    tag,
                }),
                |_, verdict| assert!(verdict.is_ok()),
            ),
            _ => return Err("unknown call".into()),
        }
        println!("{}", start.elapsed().as_secs_f64() * 1e9 / black_box(packets).len() as f64);
    }
    Ok(())
}

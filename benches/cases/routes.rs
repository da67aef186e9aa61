//! Every way to call the cipher on one message, at lengths that nothing was tuned to.

use super::{Direction, Packet, Rows, UNTUNED, peers, row, subject};
use grain_128aead::aead::{Aead, Payload};
use grain_128aead::{AeadInOut, Grain128Aead, KeyInit, Nonce, TAG_LEN, Tag};
use std::hint::black_box;

const ASSOCIATED: usize = 5;

pub fn rows(direction: Direction) -> Rows {
    Box::new(UNTUNED.into_iter().map(move |length| {
        let packets = [Packet::new(0, ASSOCIATED, length)];
        let mut subjects = vec![peers::rust::<Grain128Aead>("inout", direction, &packets)];
        for &(name, route) in if direction == Direction::Seal { SEALING } else { OPENING } {
            let mut call = Call::new(&packets[0]);
            subjects.push(subject(name, move || route(black_box(&mut call))));
        }
        #[cfg(feature = "v1")]
        subjects.push(peers::rust::<grain_128aead::Grain128AeadV1>("v1", direction, &packets));
        #[cfg(feature = "masked")]
        subjects.push(masked(direction, &packets[0]));
        subjects.extend(peers::libraries(direction, &packets));
        row(length.to_string(), &packets, subjects)
    }))
}

struct Call {
    cipher: Grain128Aead,
    nonce: Nonce,
    associated: Vec<u8>,
    length: usize,
    sealed: Vec<u8>,
    tag: Tag,
    /// Room for a packet. The slice calls start at byte 1 of it, so that they are unaligned.
    buffer: Vec<u8>,
}

impl Call {
    fn new(packet: &Packet) -> Self {
        let (sealed, length) = (packet.sealed(), packet.message.len());
        Self {
            cipher: Grain128Aead::new(&packet.key),
            nonce: packet.nonce,
            associated: packet.associated.clone(),
            length,
            tag: Tag::try_from(&sealed[length..]).unwrap(),
            sealed,
            buffer: vec![0; 1 + length + TAG_LEN],
        }
    }

    fn seal_in_pieces(&mut self, size: usize) {
        let mut encryptor = self.cipher.encryptor(&self.nonce, &self.associated);
        self.buffer[1..=self.length].chunks_mut(size).for_each(|piece| encryptor.update(piece));
        self.tag = encryptor.finish();
    }

    fn open_in_pieces(&mut self, size: usize) {
        let mut decryptor =
            self.cipher.decryptor(&self.nonce, &self.associated, &mut self.buffer[1..]);
        self.sealed[..self.length].chunks(size).for_each(|piece| decryptor.update(piece).unwrap());
        decryptor.finish(&self.tag).unwrap();
    }
}

type Route = (&'static str, fn(&mut Call));

const SEALING: &[Route] = &[
    ("encrypt", |call| {
        let payload = Payload { msg: &call.buffer[..call.length], aad: &call.associated };
        black_box(call.cipher.encrypt(&call.nonce, payload).unwrap());
    }),
    ("in place", |call| {
        call.buffer.truncate(call.length);
        call.cipher.encrypt_in_place(&call.nonce, &call.associated, &mut call.buffer).unwrap();
    }),
    ("slice", |call| {
        call.cipher
            .encrypt_slice(&call.nonce, &call.associated, &mut call.buffer[1..], call.length)
            .unwrap();
    }),
    ("4 KiB pieces", |call| call.seal_in_pieces(4096)),
    ("64 B pieces", |call| call.seal_in_pieces(64)),
];

/// The calls that work in place include a copy that puts the ciphertext back.
const OPENING: &[Route] = &[
    ("decrypt", |call| {
        let payload = Payload { msg: &call.sealed, aad: &call.associated };
        black_box(call.cipher.decrypt(&call.nonce, payload).unwrap());
    }),
    ("in place", |call| {
        call.buffer.clone_from(&call.sealed);
        call.cipher.decrypt_in_place(&call.nonce, &call.associated, &mut call.buffer).unwrap();
    }),
    ("slice", |call| {
        call.buffer[1..].copy_from_slice(&call.sealed);
        call.cipher.decrypt_slice(&call.nonce, &call.associated, &mut call.buffer[1..]).unwrap();
    }),
    ("4 KiB pieces", |call| call.open_in_pieces(4096)),
    ("64 B pieces", |call| call.open_in_pieces(64)),
    ("verifier", |call| {
        let mut verifier = call.cipher.verifier(&call.nonce, &call.associated);
        verifier.update(&call.sealed[..call.length]);
        verifier.finish(&call.tag).unwrap();
    }),
];

/// The time includes ChaCha8 as the source of randomness.
#[cfg(feature = "masked")]
fn masked(direction: Direction, packet: &Packet) -> super::Subject {
    use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};

    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut cipher = grain_128aead::masked::MaskedGrain128Aead::new(&mut random, &packet.key);
    let Call { nonce, associated, length, sealed, mut buffer, .. } = Call::new(packet);
    subject("masked", move || {
        let packet = &mut buffer[1..];
        packet.copy_from_slice(&sealed);
        let result = match direction {
            Direction::Seal => {
                cipher.encrypt_slice(&mut random, &nonce, &associated, packet, length)
            }
            Direction::Open => cipher.decrypt_slice(&mut random, &nonce, &associated, packet),
        };
        black_box(result.unwrap());
    })
}

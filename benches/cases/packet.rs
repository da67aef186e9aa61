//! Input for the benchmarks.

use grain_128aead::aead::{Aead, Payload};
use grain_128aead::{Grain128Aead, Key, KeyInit, Nonce};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

#[derive(Clone)]
pub struct Packet {
    pub key: Key,
    pub nonce: Nonce,
    pub associated: Vec<u8>,
    pub message: Vec<u8>,
}

impl Packet {
    pub fn new(seed: usize, associated: usize, message: usize) -> Self {
        let (associated, message) = (vec![0; associated], vec![0; message]);
        let mut packet = Self { key: Key::default(), nonce: Nonce::default(), associated, message };
        let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
        for bytes in
            [&mut packet.key[..], &mut packet.nonce, &mut packet.associated, &mut packet.message]
        {
            random.fill_bytes(bytes);
        }
        packet
    }

    /// A message of 20 to 1400 bytes.
    pub fn uneven(seed: usize) -> Self {
        Self::new(seed, 0, 20 + ChaCha8Rng::seed_from_u64(!seed as u64).next_u32() as usize % 1381)
    }

    pub fn cipher(&self) -> Grain128Aead {
        Grain128Aead::new(&self.key)
    }

    /// `ciphertext || tag`.
    pub fn sealed(&self) -> Vec<u8> {
        let payload = Payload { msg: &self.message, aad: &self.associated };
        self.cipher().encrypt(&self.nonce, payload).unwrap()
    }
}

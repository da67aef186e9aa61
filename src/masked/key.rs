//! The key at rest.

use super::memory::each_isolated;
use crate::Key;
use crate::word::Taps;
use zeroize::Zeroize;

/// Two shares, with the words of share `n` rotated by `n` bits. The compiler moves this as it likes,
/// and the rotation keeps the shares of each bit from ever lining up in a register or on the bus.
pub struct SharedKey([[u32; 4]; 2]);

impl SharedKey {
    #[inline]
    pub fn new(shares: [&Key; 2]) -> Self {
        let mut key = Self([[0; 4]; 2]);
        each_isolated(|index| {
            for word in 0..4 {
                key.refresh(index, word, shares[index].0.tap(32 * word));
            }
        });
        key
    }

    /// Adds `mask` to one word of one share, and returns that word.
    #[inline(always)]
    pub fn refresh(&mut self, index: usize, word: usize, mask: u32) -> u32 {
        let stored = &mut self.0[index][word];
        *stored ^= mask.rotate_left(index as u32);
        stored.rotate_right(index as u32)
    }
}

impl Drop for SharedKey {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

#[cfg(test)]
mod tests {
    use crate::masked::MaskedGrain128Aead;
    use aead::rand_core::SeedableRng;

    #[test]
    fn every_message_changes_every_word_of_both_shares() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut cipher = MaskedGrain128Aead::new(&mut rng, &[0; 16].into());
        let mut history = [[[0; 4]; 2], cipher.key.0, [[0; 4]; 2], [[0; 4]; 2]];
        let tag = cipher.encrypt_detached(&mut rng, &[0; 12].into(), &[], &mut []);
        history[2] = cipher.key.0;
        assert_eq!(cipher.decrypt_detached(&mut rng, &[0; 12].into(), &[], &mut [], &tag), Ok(()));
        history[3] = cipher.key.0;
        for pair in history.windows(2) {
            assert!(
                pair[0]
                    .as_flattened()
                    .iter()
                    .zip(pair[1].as_flattened())
                    .all(|(old, new)| old != new)
            );
        }
    }
}

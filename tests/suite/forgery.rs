//! Whatever was not sealed is refused, and leaves no plaintext behind.

use crate::case::{Case, Modelled, flip, split};
use grain_128aead::{Grain, KeyInit, TAG_LEN, V2};
use proptest::prelude::*;

for_each_version!(every_single_bit_change, random_changes);

fn every_single_bit_change<V: Modelled>() {
    let case = Case::<V>::seeded(1, 19, 37);
    let packet = case.sealed();
    let everything = [&case.key[..], &case.nonce, &case.ad, &packet].concat();
    let open = |everything: &[u8]| {
        let (key, rest) = everything.split_first_chunk().unwrap();
        let (nonce, rest) = rest.split_first_chunk().unwrap();
        let (ad, packet) = rest.split_at(case.ad.len());
        Case::<V>::new(*key, *nonce, ad, b"").opened(packet)
    };
    assert_eq!(open(&everything).as_ref(), Some(&case.message));
    for bit in 0..8 * everything.len() {
        let mut changed = everything.clone();
        flip(&mut changed, bit);
        assert_eq!(open(&changed), None, "bit {bit} of key, nonce, AD, ciphertext and tag");
    }
}

fn random_changes<V: Modelled>() {
    let inputs = (any::<u32>(), 1..300usize, 0..300usize, 0..4, any::<usize>());
    proptest!(crate::seeded(32), |((seed, ad_len, message_len, part, bit) in inputs)| {
        let mut case = Case::<V>::seeded(seed, ad_len, message_len);
        let mut packet = case.sealed();
        flip([&mut case.key[..], &mut case.nonce, &mut case.ad, &mut packet][part as usize], bit);
        case.cipher = Grain::new(&case.key.into());
        case.assert_refuses(&packet);
    });
}

/// Wycheproof's changes, which catch a comparison that skips bytes or lets differences cancel.
#[test]
fn changed_tags() {
    let case = Case::<V2>::seeded(2, 4, 21);
    let packet = case.sealed();
    let (ciphertext, tag) = split(&packet);
    let tag = u64::from_le_bytes(tag.0);
    let one_bit = (0..64).map(|bit| 1 << bit);
    let two_bits = [8, 16, 32, 56].map(|distance| 1 | 1 << distance);
    let patterns = [u64::MAX, 0x0101_0101_0101_0101, 0x8080_8080_8080_8080, 1 << 31 | 1 << 63];
    let changed = one_bit.chain(two_bits).chain(patterns).map(|change| tag ^ change);
    for wrong in changed.chain([0, u64::MAX, tag.swap_bytes(), tag.rotate_left(32)]) {
        case.assert_refuses(&[ciphertext, &wrong.to_le_bytes()].concat());
    }
}

#[test]
fn an_empty_message_with_a_zero_tag() {
    Case::<V2>::seeded(3, 0, 0).assert_refuses(&[0; TAG_LEN]);
    Case::<V2>::new([0; 16], [0; 12], b"", b"").assert_refuses(&[0; TAG_LEN]);
}

#[test]
fn shortened_and_lengthened_packets() {
    let case = Case::<V2>::seeded(4, 4, 21);
    let packet = case.sealed();
    let (ciphertext, tag) = split(&packet);
    for length in 0..ciphertext.len() {
        case.assert_refuses(&packet[..length + TAG_LEN]);
        case.assert_refuses(&[&ciphertext[..length], tag].concat());
    }
    for byte in [0x00, 0x01, 0x80] {
        case.assert_refuses(&[ciphertext, &[byte], tag].concat());
    }
}

/// Zero bytes add nothing to the accumulator. Only the length prefix and the padding bit count them.
#[test]
fn zero_bytes_moved_between_associated_data_and_message() {
    let cases = [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)]
        .map(|(ad, message)| Case::<V2>::new([5; 16], [6; 12], &[0; 2][..ad], &[0; 2][..message]));
    for (index, case) in cases.iter().enumerate() {
        for earlier in &cases[..index] {
            assert_ne!(split(&case.sealed()).1, split(&earlier.sealed()).1, "{case}; {earlier}");
        }
    }
}

#[test]
#[cfg(feature = "v1")]
fn packets_of_the_other_version() {
    let (old, new) = (Case::<grain_128aead::V1>::seeded(6, 4, 21), Case::<V2>::seeded(6, 4, 21));
    old.assert_refuses(&new.sealed());
    new.assert_refuses(&old.sealed());
}

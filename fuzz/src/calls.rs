//! Any sequence of piecewise calls, including the ones that must fail.

use crate::case::{Case, Modelled, UNTOUCHED, flip, is_zero, split};
use crate::input::Input;
use grain_128aead::GrainError;
use grain_128aead::incremental::AssociatedData;

pub fn pieces<V: Modelled>(input: &mut Input<'_>) {
    let (whole_header, forged, abandoned) = (input.flag(), input.flag(), input.flag());
    let (spare, bit, ad_calls) = (input.up_to(9), input.up_to(63), input.up_to(15));
    let case = Case::<V>::seeded(input.any(), input.up_to(600), input.up_to(1000));
    let ad_sizes: Vec<_> = (0..ad_calls).map(|_| size(input)).collect();
    let short_header = input.up_to(15) == 1;
    let text_sizes = input.list(64, size);

    let Case { cipher, nonce, ad, message, .. } = &case;
    let packet = case.sealed();
    let (ciphertext, tag) = split(&packet);
    let mut buffer = vec![UNTOUCHED; message.len() + spare];

    if short_header && !ad.is_empty() {
        let header = || header(&case, &ad_sizes, ad.len() - 1);
        let errors = [
            header().encryptor().err(),
            header().verifier().err(),
            header().decryptor(&mut buffer).err(),
        ];
        assert_eq!(errors, [Some(GrainError::AssociatedDataLength); 3]);
        return assert!(buffer.iter().all(|&byte| byte == UNTOUCHED));
    }
    let (mut encryptor, mut verifier, mut decryptor) = if whole_header {
        let decryptor = cipher.decryptor(nonce, ad, &mut buffer);
        (cipher.encryptor(nonce, ad), cipher.verifier(nonce, ad), decryptor)
    } else {
        let header = || header(&case, &ad_sizes, ad.len());
        let decryptor = header().decryptor(&mut buffer).unwrap();
        (header().encryptor().unwrap(), header().verifier().unwrap(), decryptor)
    };

    let mut done = 0;
    for size in text_sizes.into_iter().chain([message.len()]) {
        if done + size > message.len() + spare {
            assert_eq!(decryptor.update(&vec![1; size]), Err(GrainError::BufferTooSmall));
        }
        // Each piece is an allocation of its own, so that AddressSanitizer guards both its ends.
        let range = done..message.len().min(done + size);
        let mut piece = message[range.clone()].to_vec();
        encryptor.update(&mut piece);
        assert_eq!(piece, ciphertext[range]);
        verifier.update(&piece);
        decryptor.update(&piece).unwrap();
        done += piece.len();
    }

    let mut received = encryptor.finish();
    assert_eq!(&received, tag);
    if forged {
        flip(&mut received, bit);
    }
    let expected = if forged { Err(&GrainError::InvalidTag) } else { Ok(&message[..]) };
    assert_eq!(verifier.finish(&received).as_ref().err(), expected.err());
    if abandoned {
        drop(decryptor);
    } else {
        assert_eq!(decryptor.finish(&received).as_deref(), expected);
    }
    assert!(!(forged || abandoned) || is_zero(&buffer));
}

/// Half of all pieces are shorter than 16 bytes.
fn size(input: &mut Input<'_>) -> usize {
    match input.up_to(255) {
        short @ ..128 => short % 16,
        long => 3 * (long - 128),
    }
}

/// Gives the first `length` bytes of the associated data, and tries each piece that is too long.
fn header<V: Modelled>(case: &Case<V>, sizes: &[usize], length: usize) -> AssociatedData {
    let mut header = case.cipher.begin(&case.nonce, case.ad.len() as u64);
    let mut done = 0;
    for &size in sizes.iter().chain([&length]) {
        if done + size > case.ad.len() {
            assert_eq!(header.update(&vec![1; size]), Err(GrainError::AssociatedDataLength));
        }
        let piece = case.ad[done..length.min(done + size)].to_vec();
        header.update(&piece).unwrap();
        done += piece.len();
    }
    header
}

//! `aead-stream` on top of the cipher, and its segments through a batch.

use crate::case::Case;
use crate::packets::{assert_batch_agrees, seal_jobs, unsealed};
use aead_stream::{DecryptorBE32, EncryptorBE32};
use grain_128aead::{Grain128Aead, V2, batch};

const KEY: [u8; 16] = *b"a key of sixteen";
const PREFIX: [u8; 7] = *b"stream1";

/// 70 segments of 100 bytes and a shorter last one, each under its nonce in the STREAM.
fn segments() -> Vec<Case<V2>> {
    let data = Case::<V2>::seeded(1, 0, 7033).message;
    let segment = |(index, text): (u32, &[u8])| {
        let nonce = [&PREFIX[..], &index.to_be_bytes(), &[u8::from(index == 70)]].concat();
        Case::new(KEY, nonce.try_into().unwrap(), b"", text)
    };
    (0..).zip(data.chunks(100)).map(segment).collect()
}

fn seal_stream(segments: &[Case<V2>]) -> Vec<Vec<u8>> {
    let mut stream = EncryptorBE32::<Grain128Aead>::new(&KEY.into(), &PREFIX.into());
    let (last, rest) = segments.split_last().unwrap();
    let mut packets: Vec<_> =
        rest.iter().map(|segment| stream.encrypt_next(&segment.message[..]).unwrap()).collect();
    packets.push(stream.encrypt_last(&last.message[..]).unwrap());
    packets
}

fn open_stream(packets: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let mut stream = DecryptorBE32::<Grain128Aead>::new(&KEY.into(), &PREFIX.into());
    let (last, rest) = packets.split_last().unwrap();
    let texts = rest.iter().map(|packet| stream.decrypt_next(&packet[..]).ok());
    let mut texts = texts.collect::<Option<Vec<_>>>()?;
    texts.push(stream.decrypt_last(&last[..]).ok()?);
    Some(texts)
}

#[test]
fn a_stream_opens_only_whole_and_in_order() {
    let segments = segments();
    let mut packets = seal_stream(&segments);
    assert_eq!(packets[70], segments[70].modelled());
    assert_eq!(open_stream(&packets), Some(segments.into_iter().map(|it| it.message).collect()));
    assert_eq!(open_stream(&packets[..70]), None);
    packets.swap(3, 4);
    assert_eq!(open_stream(&packets), None);
}

#[test]
fn segments_go_through_a_batch_with_identical_bytes() {
    let segments = segments();
    let mut packets = unsealed(&segments);
    batch::seal(seal_jobs(&segments, &mut packets));
    assert_eq!(packets, seal_stream(&segments));
    assert_batch_agrees(&segments, &|_| None);
}

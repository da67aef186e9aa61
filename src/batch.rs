//! Many independent packets at once, each with its own key, nonce and length.
//!
//! One Grain stream is serial, but packets can run side by side in bit slices. The output is byte for
//! byte that of the single calls, for any number of packets. The gain starts at a few dozen packets
//! and is complete by a few hundred; smaller batches run one by one, as do all batches on 32-bit and
//! smaller targets.
//!
//! Nothing is allocated. A batch uses at most 120 KiB of stack on a 64-bit host, whatever its size.
//!
//! ```
//! use grain_128aead::{Grain128Aead, KeyInit, Nonce, Tag, batch};
//!
//! struct Packet {
//!     device: usize,
//!     nonce: Nonce,
//!     text: [u8; 6],
//!     tag: Tag,
//! }
//! let ciphers = [1, 2, 3].map(|key| Grain128Aead::new(&[key; 16].into()));
//! let mut packets = [0, 1, 2].map(|device| Packet { device, nonce: [9; 12].into(), text: *b"21.5 C", tag: Tag::default() });
//!
//! batch::seal(packets.iter_mut().map(|packet| batch::Seal {
//!     cipher: &ciphers[packet.device],
//!     nonce: &packet.nonce,
//!     associated_data: b"",
//!     buffer: &mut packet.text,
//!     tag: &mut packet.tag,
//! }));
//! packets[1].text[0] ^= 1;
//!
//! let jobs = packets.iter_mut().map(|packet| batch::Open {
//!     cipher: &ciphers[packet.device],
//!     nonce: &packet.nonce,
//!     associated_data: b"",
//!     buffer: &mut packet.text,
//!     tag: &packet.tag,
//! });
//! batch::open(jobs, |index, verdict| match verdict {
//!     Ok(plaintext) => assert_eq!(plaintext, b"21.5 C"),
//!     Err(_) => assert_eq!(index, 1),
//! });
//! assert_eq!(packets[1].text, [0; 6]);
//! ```
//!
//! # One large message
//!
//! The segments of a STREAM are independent packets too. This seals the same bytes as `aead-stream`'s
//! `EncryptorBE32`, whose nonce is a 7-byte prefix, a big-endian counter and a flag on the last segment.
//!
//! ```
//! use grain_128aead::{Grain128Aead, KeyInit, Nonce, Tag, batch};
//!
//! const SEGMENT: usize = 1024;
//! let cipher = Grain128Aead::new(&[7; 16].into());
//! let prefix = [5; 7]; // Never the same twice under one key.
//! let mut data = vec![0; 100_000];
//!
//! let count = u32::try_from(data.len().div_ceil(SEGMENT))?;
//! let nonces: Vec<Nonce> = (0..count)
//!     .map(|index| {
//!         let last = [u8::from(index == count - 1)];
//!         prefix.into_iter().chain(index.to_be_bytes()).chain(last).collect()
//!     })
//!     .collect();
//! let mut tags = vec![Tag::default(); nonces.len()];
//! let segments = data.chunks_mut(SEGMENT).zip(&nonces).zip(&mut tags);
//! batch::seal(segments.map(|((buffer, nonce), tag)| {
//!     batch::Seal { cipher: &cipher, nonce, associated_data: b"", buffer, tag }
//! }));
//! // Store each segment followed by its tag.
//! # let mut stream = aead_stream::EncryptorBE32::from_aead(cipher, &prefix.into());
//! # let first = stream.encrypt_next(&[0; SEGMENT][..]).unwrap();
//! # assert_eq!(first, [&data[..SEGMENT], &tags[0]].concat());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::job::{Goal, Job};
use crate::{Grain, GrainError, Nonce, Tag, V2, Version};
use core::fmt;

#[cfg(wide)]
use crate::engine::run_batch;

#[cfg(not(wide))]
fn run_batch<'a>(jobs: impl Iterator<Item = Job<'a>>, mut done: impl FnMut(Job<'a>)) {
    for mut job in jobs {
        job.run_alone();
        done(job);
    }
}

/// A packet for [`seal`].
pub struct Seal<'a, V: Version = V2> {
    /// The packet's key.
    pub cipher: &'a Grain<V>,
    /// The packet's nonce, which must never repeat under its key.
    pub nonce: &'a Nonce,
    /// Bytes to authenticate but not encrypt.
    pub associated_data: &'a [u8],
    /// The plaintext, which becomes the ciphertext.
    pub buffer: &'a mut [u8],
    /// Receives the tag.
    pub tag: &'a mut Tag,
}

/// A packet for [`open`].
pub struct Open<'a, V: Version = V2> {
    /// The packet's key.
    pub cipher: &'a Grain<V>,
    /// The nonce that it was sealed under.
    pub nonce: &'a Nonce,
    /// The associated data that it was sealed with.
    pub associated_data: &'a [u8],
    /// The ciphertext without its tag. It becomes the plaintext, or zeros if the tag is wrong.
    pub buffer: &'a mut [u8],
    /// The received tag.
    pub tag: &'a Tag,
}

/// Seals every packet in place.
///
/// Packets are taken from the iterator some hundreds ahead. If it panics, each packet is either
/// sealed or untouched.
pub fn seal<'a, V: Version>(jobs: impl IntoIterator<Item = Seal<'a, V>>) {
    let jobs = jobs.into_iter().map(|Seal { cipher, nonce, associated_data, buffer, tag }| Job {
        keying: cipher.keying(nonce),
        associated_data,
        text: buffer,
        goal: Goal::Seal(tag),
    });
    run_batch(jobs, |_| {});
}

/// Opens every packet in place, and calls `on_verdict` for each, in order, with its index and either
/// its plaintext or [`GrainError::InvalidTag`]. A forged packet is zeroed, and affects no other.
///
/// Packets are taken from the iterator some hundreds ahead of their verdicts. If it or `on_verdict`
/// panics, each packet is verified plaintext, zeros or untouched.
pub fn open<'a, V: Version>(
    jobs: impl IntoIterator<Item = Open<'a, V>>,
    mut on_verdict: impl FnMut(usize, Result<&'a mut [u8], GrainError>),
) {
    let jobs = jobs.into_iter().map(|Open { cipher, nonce, associated_data, buffer, tag }| Job {
        keying: cipher.keying(nonce),
        associated_data,
        text: buffer,
        goal: Goal::Open(tag),
    });
    let mut index = 0;
    run_batch(jobs, |job| {
        let opened = matches!(job.goal, Goal::Opened);
        on_verdict(index, opened.then_some(job.text).ok_or(GrainError::InvalidTag));
        index = index.wrapping_add(1);
    });
}

// The buffers may hold plaintext, so they are left out.
impl<V: Version> fmt::Debug for Seal<'_, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Seal").field("nonce", self.nonce).finish_non_exhaustive()
    }
}

impl<V: Version> fmt::Debug for Open<'_, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Open").field("nonce", self.nonce).finish_non_exhaustive()
    }
}
